package devops

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/kerneltest"
)

const imageID = "sha256:5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef"

type engineBuild struct {
	query url.Values
	files []string
}

// engine stands in for the Docker Engine API's POST /build, and builds nothing.
func engine(t *testing.T) (address string, builds chan engineBuild) {
	builds = make(chan engineBuild, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Api-Version", "1.43")
		if !strings.HasSuffix(r.URL.Path, "/build") {
			return
		}
		build, archive := engineBuild{query: r.URL.Query()}, tar.NewReader(r.Body)
		for file, err := archive.Next(); err == nil; file, err = archive.Next() {
			build.files = append(build.files, file.Name)
		}
		builds <- build
		if build.query.Get("target") == "missing" {
			fmt.Fprint(w, `{"errorDetail": {"message": "no such stage"}, "error": "no such stage"}`)
		} else {
			fmt.Fprintf(w, `{"stream": "Step 1/1 : FROM scratch\n"} {"aux": {"ID": %q}}`, imageID)
		}
	}))
	t.Cleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String(), builds
}

func TestBuildDrivesTheRealDockerClient(t *testing.T) {
	if _, err := exec.LookPath("docker"); err != nil {
		t.Skip("there is no docker client")
	}
	address, builds := engine(t)
	f := start(t, "DOCKER_HOST="+address, "DOCKER_BUILDKIT=0")
	f.shop.Commit("README", "Outside the context.")
	commit := f.shop.Commit("my api/Dockerfile", "FROM scratch\n")

	note := "it's $(touch \"$HOME/ran\") `touch \"$HOME/ran\"`\n--pull"
	built := f.must("docker.build", in{"application": "shop", "tag": "shop:1.4", "context": "my api", "args": in{"NOTE": note}})
	assert.Equal(t, imageID, built.Get("id").Str)
	assert.Contains(t, built.Get("log").Str, "FROM scratch")
	build := kerneltest.Await(t, builds)
	assert.Equal(t, []string{"Dockerfile"}, build.files)
	assert.Contains(t, build.query.Get("t"), "shop:1.4")
	assert.Contains(t, build.query.Get("labels"), commit)
	args, _ := json.Marshal(in{"NOTE": note})
	assert.JSONEq(t, string(args), build.query.Get("buildargs"))
	assert.NoFileExists(t, f.host.Path("ran"))

	failure := f.fails("docker.build", in{"application": "shop", "tag": "shop", "dockerfile": "my api/Dockerfile", "target": "missing"}, fault.Conflict)
	assert.Contains(t, string(failure.Details), "no such stage")
	for _, bad := range []in{{"context": "../.."}, {"dockerfile": "/Dockerfile"}, {"tag": "--push"}, {"args": in{"A=B": "c"}}} {
		input := in{"application": "shop", "tag": "shop"}
		maps.Copy(input, bad)
		f.fails("docker.build", input, fault.InvalidInput)
	}
}
