package rig

import (
	"net/http"
	"net/url"

	"github.com/stretchr/testify/require"
)

// SendFile uploads content, and returns the id of the upload.
func (u *User) SendFile(name, content string) string {
	u.org.t.Helper()
	reply := u.Do(http.MethodPost, "/api/uploads?name="+url.QueryEscape(name), content)
	require.Equal(u.org.t, http.StatusOK, reply.Status, reply.Body)
	return reply.Get("id").Str
}

// File uploads content, and saves it as a file.
func (u *User) File(parent, name, content string) string {
	u.org.t.Helper()
	return u.Make("file.create", In{"parent": parent, "upload": u.SendFile(name, content)})
}
