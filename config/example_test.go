package config_test

import (
	"fmt"
	"log"

	"github.com/mcptend/mcptend/config"
)

func ExampleLoad() {
	servers, err := config.Load("testdata/mcp.json")
	if err != nil {
		log.Print(err) // the good entries are there all the same
	}
	for _, server := range servers {
		if server.Transport == config.Stdio {
			fmt.Println(server.Name, "runs", server.Command, server.Args)
		} else {
			fmt.Println(server.Name, "is at", server.URL)
		}
	}
	// Output:
	// notes runs python [notes.py --port 8080]
	// search is at https://example.com/mcp
}

func ExampleDiscover() {
	servers, err := config.Discover("")
	if err != nil {
		log.Print(err)
	}
	for _, server := range servers {
		if !server.Disabled && !server.Project { // a project's server needs the user's consent
			fmt.Println(server.Name, "from", server.File)
		}
	}
}
