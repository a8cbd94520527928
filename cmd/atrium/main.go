// Command atrium is the server and its client.
package main

import (
	"os"

	"atrium/internal/cli"
)

func main() { os.Exit(cli.Main()) }
