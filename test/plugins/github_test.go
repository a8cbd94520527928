package plugins

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"atrium/test/rig"
)

func withGitHub(t *testing.T, handle func(http.ResponseWriter, *http.Request, string)) (*rig.User, *upstream) {
	t.Helper()
	t.Parallel()
	org := rig.Start(t)
	org.Admin.Must("plugin.install", in{"name": "github"})
	return org.Admin, connect(t, org, "github", handle)
}

func TestGitHubListsFollowTheirLinks(t *testing.T) {
	admin, up := withGitHub(t, func(w http.ResponseWriter, r *http.Request, _ string) {
		// As on GitHub, links name the repository by its number, and pull requests are among the issues.
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page = max(page, 1)
		link := func(to int, relation string) string {
			return fmt.Sprintf(`<https://api.github.com/repositories/7/issues?labels=bug%%2Cui&per_page=2&state=all&page=%d&after=Y3Vy%%3D>; rel="%s"`, to, relation)
		}
		links := []string{link(1, "first")}
		if page < 3 {
			links = append(links, link(page+1, "next"), link(3, "last"))
		}
		w.Header().Set("Link", strings.Join(links, ", "))
		const rest = `"title":"T","state":"open","labels":[],"updated_at":"","html_url":""`
		say(w, http.StatusOK, fmt.Sprintf(`[{"number":%d,%s},{"number":99,"pull_request":{},%[2]s}]`, page, rest))
	})
	var numbers []string
	for input := (in{"owner": "acme", "repo": "shop", "limit": 2, "state": "all", "labels": []string{"bug", "ui"}}); input["cursor"] != ""; {
		page := admin.Must("github.issue.list", input)
		numbers = append(numbers, rig.Strings(page.Get("items.#.number"))...)
		input = in{"owner": "acme", "repo": "shop", "cursor": page.Get("next").Str}
	}
	assert.Equal(t, []string{"1", "2", "3"}, numbers)
	assert.Equal(t, []string{
		"GET /repos/acme/shop/issues?labels=bug%2Cui&per_page=2&state=all",
		"GET /repos/acme/shop/issues?after=Y3Vy%3D&labels=bug%2Cui&page=2&per_page=2&state=all",
		"GET /repos/acme/shop/issues?after=Y3Vy%3D&labels=bug%2Cui&page=3&per_page=2&state=all",
	}, up.take())
	assert.Equal(t, "invalid_input", admin.Call("github.issue.list", in{"owner": "acme", "repo": "shop", "cursor": "2"}).Code())
}

func TestGitHubsRateLimitsAreRespected(t *testing.T) {
	var tries atomic.Int32
	admin, up := withGitHub(t, func(w http.ResponseWriter, r *http.Request, _ string) {
		switch now := time.Now(); {
		case strings.HasSuffix(r.URL.Path, "/branches") && tries.Add(1) > 1:
			say(w, http.StatusOK, `[]`)
		case strings.HasSuffix(r.URL.Path, "/branches") || r.Method == http.MethodPost:
			w.Header().Set("Retry-After", "0")
			say(w, http.StatusTooManyRequests, `{}`)
		case strings.HasSuffix(r.URL.Path, "/releases"):
			w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(now.Unix()+1800, 10))
			say(w, http.StatusForbidden, `{"message":"API rate limit exceeded"}`)
		case strings.HasSuffix(r.URL.Path, "/pulls"):
			say(w, http.StatusForbidden, `{"message":"You have exceeded a secondary rate limit."}`)
		default:
			w.Header().Set("X-RateLimit-Remaining", "4999")
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(now.Unix()+1800, 10))
			say(w, http.StatusForbidden, `{"message":"Resource not accessible by personal access token"}`)
		}
	})
	repo := in{"owner": "acme", "repo": "shop"}
	admin.Must("github.repository.branches", repo)
	assert.Len(t, up.take(), 2, "a read waits out a short pause")
	assert.Equal(t, "rate_limited", admin.Call("github.issue.create", in{"owner": "acme", "repo": "shop", "title": "T"}).Code())
	assert.Len(t, up.take(), 1, "a change is not sent again")

	spent := admin.Call("github.release.list", repo)
	assert.Equal(t, http.StatusTooManyRequests, spent.Status)
	assert.Equal(t, int64(1800), spent.Get("error.details.retryAfterSeconds").Int())
	assert.Equal(t, "rate_limited", admin.Call("github.release.list", repo).Code())
	assert.Len(t, up.take(), 1, "GitHub is left alone meanwhile")
	assert.Contains(t, admin.Call("github.pull.list", repo).Message(), "try again in 1m0s")
	assert.Equal(t, "forbidden", admin.Call("github.repository.get", repo).Code())
}

func TestAnOverviewOfAnEmptyRepositoryAndAFileAsText(t *testing.T) {
	admin, _ := withGitHub(t, func(w http.ResponseWriter, r *http.Request, _ string) {
		switch strings.TrimPrefix(r.URL.Path, "/repos/acme/shop") {
		case "":
			say(w, http.StatusOK, `{"id":7,"full_name":"acme/shop","description":null,"private":true,"default_branch":"main",
				"stargazers_count":0,"archived":false,"pushed_at":null,"html_url":"","clone_url":""}`)
		case "/commits":
			say(w, http.StatusConflict, `{"message":"Git Repository is empty."}`)
		case "/issues", "/pulls":
			say(w, http.StatusOK, `[]`)
		case "/contents/web/package.json":
			assert.Equal(t, "application/vnd.github.raw+json", r.Header.Get("Accept"))
			say(w, http.StatusOK, "{ \"a\": 1 }\n")
		default:
			say(w, http.StatusNotFound, `{"message":"Not Found"}`)
		}
	})
	overview := admin.Must("github.repository.overview", in{"owner": "acme", "repo": "shop"})
	assert.Equal(t, `["acme/shop",null,[],[]]`, overview.Get("[repository.fullName,latestRelease,recentCommits,openIssues.items]").Raw)
	assert.Equal(t, "not_found", admin.Call("github.repository.overview", in{"owner": "acme", "repo": "other"}).Code())
	assert.Equal(t, "{ \"a\": 1 }\n", admin.Must("github.repository.file", in{"owner": "acme", "repo": "shop", "path": "web/package.json"}).Get("text").Str)
	assert.Contains(t, admin.Must("plugin.resource.read", in{"uri": "github://repository/acme/shop"}).Get("text").Str, `"acme/shop"`)
}

func TestAFullPageOfLargePatchesIsRead(t *testing.T) {
	file := `{"filename":"a.go","status":"modified","additions":1,"deletions":1,"patch":"` + strings.Repeat("+x", 10_000) + `"}`
	admin, _ := withGitHub(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		say(w, http.StatusOK, "["+strings.Repeat(file+",", 99)+file+"]")
	})
	files := admin.Must("github.pull.files", in{"owner": "acme", "repo": "shop", "number": 1, "limit": 100})
	assert.Len(t, files.Get("items.99.patch").Str, 20_000)
}
