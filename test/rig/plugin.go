package rig

import (
	"io/fs"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"atrium/internal/extend/plugin"
)

// Folder is files by path.
func Folder(files map[string]string) fs.FS {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return folder
}

// SendPlugin uploads a plugin's folder, and returns the input that names it.
func (u *User) SendPlugin(folder fs.FS) In {
	u.org.t.Helper()
	archive, err := plugin.Pack(folder)
	require.NoError(u.org.t, err)
	return In{"upload": u.SendFile("plugin.zip", string(archive))}
}

// InstallPlugin installs a plugin's folder.
func (u *User) InstallPlugin(folder fs.FS) gjson.Result {
	u.org.t.Helper()
	return u.Must("plugin.install", u.SendPlugin(folder))
}
