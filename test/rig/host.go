package rig

import "atrium/plugins/devops/sshdtest"

// AddHost starts a real sshd, and gives the user a connection to it.
func (u *User) AddHost(name string) *sshdtest.Host {
	u.org.t.Helper()
	host := sshdtest.Start(u.org.t)
	u.Must("connection.create", host.Connection(name))
	return host
}
