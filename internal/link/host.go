package link

import (
	"crypto/rand"

	"github.com/mcptend/mcptend/internal/store"
)

// Host is either end of one host's connections.
type Host struct {
	Control, Stdin, Stdout, Stderr *Conn
	Info                           store.Host
}

// DialHost attaches a host to a keeper.
func DialHost(address string, info store.Host) (*Host, error) {
	host, ticket := &Host{Info: info}, rand.Text()
	for _, kind := range []Kind{Attach, Stdin, Stdout, Stderr} {
		conn, err := Dial(address, Message{Kind: kind, Ticket: ticket, Host: &info})
		if err != nil {
			host.Close()
			return nil, err
		}
		*host.slot(kind) = conn
	}
	return host, nil
}

// slot returns the place of the connection that kind opens, if a host has one.
func (h *Host) slot(kind Kind) **Conn {
	return map[Kind]**Conn{Attach: &h.Control, Stdin: &h.Stdin, Stdout: &h.Stdout, Stderr: &h.Stderr}[kind]
}

func (h *Host) complete() bool {
	return h.Control != nil && h.Stdin != nil && h.Stdout != nil && h.Stderr != nil
}

// Close closes all of the host's connections.
func (h *Host) Close() {
	for _, conn := range []*Conn{h.Control, h.Stdin, h.Stdout, h.Stderr} {
		if conn != nil {
			conn.Close()
		}
	}
}
