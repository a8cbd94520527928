package connection_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

func sshKey(t *testing.T) (signer ssh.Signer, private string) {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err = ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	require.NoError(t, err)
	return signer, string(pem.EncodeToMemory(block))
}

func TestSSHTrustsOnlyThePinnedHostKey(t *testing.T) {
	f := start(t)
	host, _ := sshKey(t)
	ours, private := sshKey(t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), ours.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(host)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_, _, _, _ = ssh.NewServerConn(socket, config)
		}
	}()
	check := func(name, scope string, pinned ssh.Signer) string {
		f.must(f.admin, "connection.create", in{"name": name, "scope": scope, "baseUrl": "ssh://" + listener.Addr().String(), "auth": in{
			"type": "ssh", "user": "deploy", "secret": private, "hostKey": "example.com " + string(ssh.MarshalAuthorizedKey(pinned.PublicKey())),
		}})
		return f.must(f.admin, "connection.check", in{"id": name}).Raw
	}
	assert.Contains(t, check("right", "company", host), `"ok":true`)
	assert.Contains(t, check("wrong", "company", ours), "not the pinned")
	assert.Contains(t, check("own", "personal", host), "not a public address")
}
