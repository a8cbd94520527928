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

func encode(value any) []byte { return must(json.Marshal(value)) }

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// server is an atrium process on SQLite, with its default durability.
type server struct {
	cmd                     *exec.Cmd
	env                     []string
	data, url, token, space string
}

// start serves an empty organisation. Its only settings are env, so that no
// real model is ever called.
func start(dir string, env ...string) *server {
	s := &server{data: must(os.MkdirTemp(dir, "data")), env: env}
	s.token = strings.TrimSpace(string(must(s.command("admin", "token", "--email", "bench@example.com").Output())))
	s.serve()
	s.space = s.call("user.me", object{}).Get("space").Str
	return s
}

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(*binary, append(args, "--data", s.data)...)
	cmd.Env, cmd.Stderr = append([]string{"HOME=" + s.data}, s.env...), os.Stderr
	return cmd
}

func (s *server) serve() {
	s.cmd = s.command("serve", "--listen", "127.0.0.1:0")
	greeting := bufio.NewReader(must(s.cmd.StdoutPipe()))
	check(s.cmd.Start())
	s.url = regexp.MustCompile(`http://\S+`).FindString(must(greeting.ReadString('\n')))
}

func (s *server) stop() {
	check(s.cmd.Process.Signal(os.Interrupt))
	check(s.cmd.Wait())
}

func (s *server) post(path string, body io.Reader) gjson.Result {
	request := must(http.NewRequest(http.MethodPost, s.url+path, body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := client.Do(request)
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
	return s.send(action, encode(input))
}

// What Linux tells of a process's memory.
const (
	resident = "VmRSS"
	peak     = "VmHWM" // The most that has been resident.
)

// memory is in bytes.
func (s *server) memory(kind string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(kind + `:\s*(\d+)`).FindSubmatch(status)[1]))) * 1024
}
