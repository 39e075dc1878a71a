// Command mcptend looks after MCP servers' processes.
package main

import (
	"os"

	"github.com/mcptend/mcptend/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
