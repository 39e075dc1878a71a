package main

import (
	"fmt"
	"time"
)

func npx(server string, args ...string) []string {
	return append([]string{"npx", "-y", "--prefer-offline", "@modelcontextprotocol/server-" + server + "@2026.8.31"}, args...)
}

func (h *host) listTools() *host {
	h.send("tools/list", "{}")
	h.expect(500)
	return h
}

func (b *bench) sharing() {
	servers := [][]string{npx("everything", "stdio"), npx("filesystem", "."), npx("memory")}
	var used []int64
	for _, w := range []way{direct, b.with("--share", "--linger", "0")} {
		home := b.newHome()
		var hosts []*host
		for range 10 {
			for _, server := range servers {
				hosts = append(hosts, home.start(w, server).open().listTools())
			}
		}
		time.Sleep(2 * time.Second)
		used = append(used, total(home.processes(""), "smaps_rollup", "Pss")<<10)
		b.row("10 hosts, 3 Node servers (PSS)", w.name, mebibytes(used[len(used)-1]), fmt.Sprintf("%.1fx less", ratio(used[0], used[len(used)-1])))
		for _, h := range hosts {
			h.close()
		}
		home.settle()
	}

	home, ways := b.newHome(), []way{direct, b.with("--lazy")}
	home.start(ways[1], servers[0]).open().listTools().close() // warms the memory
	b.compare("npx server's tool list", ways, 1, 9, func(i int) []time.Duration {
		var h *host
		defer func() { h.close(); home.settle() }()
		return timed(1, func() { h = home.start(ways[i], servers[0]).open().listTools() })
	})
}
