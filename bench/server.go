package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// server is an atrium process on SQLite, with its default durability.
type server struct {
	cmd               *exec.Cmd
	url, token, space string
}

func start(dir string) *server {
	data := must(os.MkdirTemp(dir, "data"))
	token := must(exec.Command(*binary, "admin", "token", "--data", data, "--email", "bench@example.com").Output())
	s := &server{cmd: exec.Command(*binary, "serve", "--data", data, "--listen", "127.0.0.1:0"), token: strings.TrimSpace(string(token))}
	s.cmd.Stderr = os.Stderr
	greeting := bufio.NewReader(must(s.cmd.StdoutPipe()))
	check(s.cmd.Start())
	s.url = regexp.MustCompile(`http://\S+`).FindString(must(greeting.ReadString('\n')))
	s.space = s.call("user.me", object{}).Get("space").Str
	return s
}

func (s *server) stop() {
	check(s.cmd.Process.Signal(os.Interrupt))
	check(s.cmd.Wait())
}

func (s *server) post(path string, body io.Reader) gjson.Result {
	request := must(http.NewRequest(http.MethodPost, s.url+path, body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	answer := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s: %s: %s", path, response.Status, answer))
	}
	return gjson.ParseBytes(answer)
}

func (s *server) send(action string, body []byte) gjson.Result {
	return s.post("/api/actions/"+action+"?wait=10m", bytes.NewReader(body)).Get("data")
}

func (s *server) call(action string, input object) gjson.Result {
	return s.send(action, must(json.Marshal(input)))
}

// peakMemory is the most that the process has had resident, in MB. It needs Linux.
func (s *server) peakMemory() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))) * 1024 / 1e6
}
