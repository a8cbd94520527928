//go:build !linux

package script

import "os"

func ownProgram() (string, error) { return os.Executable() }

// Elsewhere than on Linux, the engine's own count is what bounds memory.
func boundMemory() error { return nil }

func filterSystemCalls() error { return nil }
