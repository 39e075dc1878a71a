package keeper

import (
	"github.com/mcptend/mcptend/internal/link"
	"github.com/mcptend/mcptend/internal/store"
)

// command serves a caller that is not a host.
func (k *Keeper) command(conn *link.Conn, opening link.Message) {
	defer conn.Close()
	switch opening.Kind {
	case link.Hurry:
		k.do(func() {
			k.log(store.Event{Kind: store.KindCommand, Text: "a successor is waiting, and this server ignored EOF last time"})
			k.perform(k.life.Hurry(k.now))
		})
	case link.Restart:
		k.do(func() {
			k.log(store.Event{Kind: store.KindCommand, Text: "asked to restart"})
			k.perform(k.life.Replace(k.now))
		})
	default:
		_ = conn.Send(link.Message{Kind: link.Refused, Reason: "this keeper is of an older build, which lacks that command"})
	}
}
