package test

import (
	"bufio"
	"fmt"
	"image/color"
	"mime"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/workspace/file/filetest"
	"atrium/test/rig"
	"atrium/test/scripted"
)

func TestAFileComesBackAsItWentIn(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	ann, bob := org.Admin, org.Invite("bob", "member")
	content := strings.Repeat("\x00\xff0123456789", 500_000) // More than an action takes.
	id := ann.File(ann.Space, "big.bin", content)
	ann.Must("file.replace", in{"id": id, "baseVersion": 1, "text": "newer"})
	ann.Share(id, bob.ID, "viewer")

	first := strings.TrimPrefix(bob.Must("file.get", in{"id": id, "version": 1}).Get("downloadUrl").Str, org.URL)
	whole := bob.Do(http.MethodGet, first, nil)
	assert.Zero(t, strings.Compare(content, whole.Body))
	assert.Equal(t, "newer", bob.Do(http.MethodGet, "/api/files/"+id, nil).Body)
	part := bob.Do(http.MethodGet, first, nil, "Range", "bytes=14-16")
	assert.Equal(t, []any{http.StatusPartialContent, "012"}, []any{part.Status, part.Body})
	assert.Equal(t, http.StatusBadRequest, bob.Do(http.MethodGet, "/api/files/"+id+"?version=old", nil).Status)

	again := func() int {
		return bob.Do(http.MethodGet, first, nil, "If-None-Match", whole.Header.Get("ETag")).Status
	}
	assert.Equal(t, http.StatusNotModified, again())
	ann.Must("access.revoke", in{"resource": id, "principal": bob.ID})
	assert.Equal(t, http.StatusNotFound, again())
}

func TestAnUploadThatIsTooLargeOrCutShortIsRefused(t *testing.T) {
	t.Parallel()
	org := rig.Start(t)
	for length, want := range map[int64]int{3 << 30: http.StatusRequestEntityTooLarge, 100: http.StatusBadRequest} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(org.URL, "http://"))
		require.NoError(t, err)
		fmt.Fprintf(conn, "POST /api/uploads?name=a HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\nonly this", org.Admin.Token, length)
		require.NoError(t, conn.(*net.TCPConn).CloseWrite())
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		assert.Equal(t, want, response.StatusCode)
		require.NoError(t, response.Body.Close())
		require.NoError(t, conn.Close())
	}
	assert.Contains(t, org.Admin.Do(http.MethodPost, "/api/uploads", "no name").Message(), "name")
}

func TestNothingUploadedRunsAsOurOrigin(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	const page, opaque = "<!doctype html><script>alert(1)</script>", "application/octet-stream"
	for _, test := range []struct{ name, content, manner, mediaType, savedAs string }{
		{"page.html", page, "attachment", opaque, "page.html"},
		{"disguised.png", page, "attachment", opaque, "disguised.png"},
		{"logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`, "attachment", opaque, "logo.svg"},
		{"script.js", "#!/usr/bin/env node\nalert(1)", "attachment", opaque, "script.js"},
		{"报价单 (终).png", filetest.PNG(t, 1, 1, color.White), "inline", "image/png", "报价单 (终).png"},
		{"a/b\\\"c\"; x=\u202etxt.txt", "plain", "inline", "text/plain", `a_b_"c"; x=_txt.txt`},
	} {
		path := "/api/files/" + ann.File(ann.Space, test.name, test.content)
		assert.Regexp(t, "^attachment;", ann.Do(http.MethodGet, path, nil).Header.Get("Content-Disposition"))

		header := ann.Do(http.MethodGet, path+"?inline=1", nil).Header
		manner, parameters, err := mime.ParseMediaType(header.Get("Content-Disposition"))
		require.NoError(t, err)
		mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
		assert.Equal(t, []string{test.manner, test.mediaType, test.savedAs}, []string{manner, mediaType, parameters["filename"]})
		assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
		assert.Regexp(t, "^sandbox; default-src 'none'", header.Get("Content-Security-Policy"))
	}
}

func TestUndoTakesBackARunsFilesAndKeepsLaterVersions(t *testing.T) {
	t.Parallel()
	org, _ := withModel(t, obeys)
	ann := org.Admin
	twice, contested := ann.File(ann.Space, "twice.txt", "Ann's"), ann.File(ann.Space, "contested.txt", "Ann's")
	replace := func(id string, base int) scripted.ToolCall {
		return act("file.replace", in{"id": id, "baseVersion": base, "text": fmt.Sprint("The agent's ", base)})
	}
	goal := ann.Ask(orders(
		act("file.create", in{"parent": ann.Space, "name": "new.csv", "text": "a,b\n"}), replace(twice, 1), replace(twice, 2), replace(contested, 1)))
	goal.Reach("completed")
	ann.Must("file.replace", in{"id": contested, "baseVersion": 2, "text": "Ann's again"})

	undone := ann.Must("run.undo", in{"id": goal.RunID})
	assert.Equal(t, []string{"twice.txt", "twice.txt", "new.csv"}, rig.Strings(undone.Get("reverted.#.title")))
	assert.Equal(t, []string{"contested.txt"}, rig.Strings(undone.Get("kept.#.title")))
	assert.ElementsMatch(t, []string{"twice.txt", "contested.txt"}, ann.Titles(ann.Space))
	assert.Equal(t, "Ann's", ann.Do(http.MethodGet, "/api/files/"+twice, nil).Body)
	assert.Equal(t, "Ann's again", ann.Do(http.MethodGet, "/api/files/"+contested, nil).Body)
}

func TestUndoKeepsANewFileThatHasComments(t *testing.T) {
	t.Parallel()
	ann := rig.Start(t).Admin
	made := ann.Call("file.create", in{"parent": ann.Space, "name": "quote.txt", "text": "Ten bolts"})
	ann.Must("comment.create", in{"resource": made.Get("data.id").Str, "text": "Too few", "quote": "Ten"})
	assert.Contains(t, ann.Must("execution.undo", in{"id": made.Get("executionId").Str}).Get("kept.0.reason").Str, "commented on")
	assert.Equal(t, []string{"quote.txt"}, ann.Titles(ann.Space))
}

var green = color.RGBA{G: 255, A: 255}

// copiesColours reads the file that its goal names, and adds a row to the table
// that it names for each image that it is shown.
func copiesColours(r request) reply {
	_, goal, _ := strings.Cut(r.Messages[0].Text, "Goal:\n")
	file, table := strings.Fields(goal)[0], strings.Fields(goal)[1]
	var rows []in
	for _, image := range r.Last().Images {
		rows = append(rows, in{"Colour": filetest.Colour(image.Data)})
	}
	return turns(calls(act("file.read", in{"id": file})), calls(act("table.upsert", in{"table": table, "rows": rows})))(r)
}

// coloursOf has an agent that follows [copiesColours] turn a file into rows.
func coloursOf(u *rig.User, file string) []string {
	table := u.Make("table.create", in{"parent": u.Space, "name": "Colours", "columns": []in{{"name": "Colour", "type": "text"}}})
	u.Ask(file + " " + table).Reach("completed")
	return rig.Strings(u.Must("table.query", in{"table": table}).Get("items.#.values.Colour"))
}

func TestAScanBecomesRowsThroughTheVisionModel(t *testing.T) {
	t.Parallel()
	for _, vendor := range scripted.Vendors {
		t.Run(string(vendor), func(t *testing.T) {
			t.Parallel()
			model := scripted.Start(t, vendor, copiesColours)
			ann := rig.Start(t, model.Env("thinker"), rig.Env{"ATRIUM_MODEL_VISION": model.Provider() + "/looker"}).Admin
			assert.Equal(t, []string{"green"}, coloursOf(ann, ann.File(ann.Space, "scan.png", filetest.PNG(t, 30, 40, green))))
			assert.Equal(t, []string{"thinker", "looker"}, []string{model.Requests()[0].Model, model.Requests()[1].Model})
			assert.Empty(t, model.Rejections())
		})
	}
}

func imagesShown(r request) (count int) {
	for _, m := range r.Messages {
		count += len(m.Images)
	}
	return count
}

func TestAModelIsShownOnlyTheImagesThatItsRunMayStillRead(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, obeys)
	ann, bob := org.Admin, org.Invite("bob", "member")
	scan := ann.File(ann.Space, "scan.png", filetest.PNG(t, 30, 40, green))
	inAPlan := scripted.Call("plan", in{"steps": []in{{"id": "look", "capabilityId": "file.read", "input": in{"id": scan}}}})

	for _, takeAway := range []func(){
		func() { ann.Must("access.revoke", in{"resource": scan, "principal": bob.ID}) },
		func() { ann.Must("resource.trash", in{"id": scan}) },
	} {
		ann.Share(scan, bob.ID, "viewer")
		goal := bob.Ask(orders(inAPlan, scripted.Call("ask", in{"question": "Go on?"})))
		goal.Reach("waiting")
		assert.Equal(t, 1, imagesShown(lastRequest(model)))
		asked := len(model.Requests())

		takeAway()
		bob.Must("goal.answer", in{"id": goal.ID, "answer": "Yes"})
		bob.Await("goal.get", in{"id": goal.ID}, func(g gjson.Result) bool {
			return len(model.Requests()) > asked && slices.Contains([]string{"waiting", "completed"}, g.Get("status").Str)
		})
		assert.Zero(t, imagesShown(model.Requests()[asked]))
	}
}

func TestOlderImagesMakeWayForNewerOnes(t *testing.T) {
	t.Parallel()
	org, model := withModel(t, obeys)
	ann := org.Admin
	var reads []scripted.ToolCall
	for i := range 11 {
		reads = append(reads, act("file.read", in{"id": ann.File(ann.Space, "scan.png", filetest.PNG(t, i+1, 1, green))}))
	}
	ann.Ask(orders(reads...)).Reach("completed")
	assert.Equal(t, 10, imagesShown(lastRequest(model)))
	assert.Contains(t, lastRequest(model).Messages[2].Results[0].Text, "dropped to save room")
}
