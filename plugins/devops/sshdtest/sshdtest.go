// Package sshdtest gives a test a server of its own: OpenSSH's sshd on
// loopback, with fresh keys and a temporary home.
package sshdtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// Host is a running server.
type Host struct {
	// Home is the HOME of its sessions. Its folder bin comes first on their PATH.
	Home string
	// PrivateKey signs in to it.
	PrivateKey string

	t             testing.TB
	user, hostKey string
	listener      net.Listener

	mu      sync.Mutex
	sockets []*net.TCPConn
}

// Start serves until the test ends. Each of env, NAME=VALUE, is set in its sessions.
func Start(t testing.TB, env ...string) *Host {
	t.Helper()
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd, err = exec.LookPath("/usr/sbin/sshd")
	}
	require.NoError(t, err, "these tests need OpenSSH's sshd, which scripts/tools.sh installs")
	account, err := user.Current()
	require.NoError(t, err)
	if os.Geteuid() == 0 {
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755)) // Run by root, it confines itself there.
	}

	h := &Host{t: t, Home: t.TempDir(), user: account.Username}
	var authorized, hostSecret string
	h.PrivateKey, authorized = NewKey(t)
	hostSecret, h.hostKey = NewKey(t)
	env = append(env, "HOME="+h.Home, "PATH="+h.Path("bin")+":"+os.Getenv("PATH"))
	settings := `"` + strings.Join(env, `" "`) + `"`
	config := h.Write(".sshd/config", fmt.Sprintf(
		"HostKey %q\nAuthorizedKeysFile %q\nAuthenticationMethods publickey\nStrictModes no\nPermitUserRC no\nDisableForwarding yes\nSetEnv %s\n",
		h.Write(".sshd/host_key", hostSecret), h.Write(".sshd/authorized_keys", authorized), settings))

	h.listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		for socket, err := h.listener.Accept(); err == nil; socket, err = h.listener.Accept() {
			running.Go(func() { h.serve(socket.(*net.TCPConn), exec.Command(sshd, "-i", "-e", "-f", config)) })
		}
	})
	t.Cleanup(func() {
		h.Stop()
		running.Wait()
	})
	return h
}

// serve hands one socket to an sshd of its own, as inetd does.
func (h *Host) serve(socket *net.TCPConn, sshd *exec.Cmd) {
	defer socket.Close()
	h.mu.Lock()
	h.sockets = append(h.sockets, socket)
	h.mu.Unlock()
	file, err := socket.File()
	if err == nil {
		defer file.Close()
		sshd.Stdin, sshd.Stdout = file, file
		err = sshd.Start()
	}
	if err != nil {
		h.t.Error(err)
		return
	}
	_ = sshd.Wait() // It fails whenever a client hangs up.
}

// Drop cuts every open connection.
func (h *Host) Drop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, socket := range h.sockets {
		_, _ = socket.CloseRead(), socket.CloseWrite() // Most have ended already.
	}
}

// Stop takes the server off the network.
func (h *Host) Stop() {
	_ = h.listener.Close()
	h.Drop()
}

// Connection is the input of the connection.create that reaches it.
func (h *Host) Connection(name string) map[string]any {
	return map[string]any{"name": name, "baseUrl": "ssh://" + h.listener.Addr().String(), "auth": map[string]any{
		"type": "ssh", "user": h.user, "secret": h.PrivateKey, "hostKey": h.hostKey,
	}}
}

// Path is where something under the home is.
func (h *Host) Path(name string) string { return filepath.Join(h.Home, name) }

// Write makes an executable file under the home, and returns its path.
func (h *Host) Write(name, content string) string {
	h.t.Helper()
	require.NoError(h.t, os.MkdirAll(filepath.Dir(h.Path(name)), 0o700))
	require.NoError(h.t, os.WriteFile(h.Path(name), []byte(content), 0o700))
	return h.Path(name)
}

// Read is a file under the home, or nothing if there is none.
func (h *Host) Read(name string) string {
	content, _ := os.ReadFile(h.Path(name))
	return string(content)
}

// NewKey makes a pair of keys, in OpenSSH's forms.
func NewKey(t testing.TB) (private, public string) {
	t.Helper()
	open, secret, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(secret, "")
	require.NoError(t, err)
	key, err := ssh.NewPublicKey(open)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(block)), string(ssh.MarshalAuthorizedKey(key))
}
