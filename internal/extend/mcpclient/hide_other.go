//go:build !linux

package mcpclient

func hideOwnProcess() error { return nil }
