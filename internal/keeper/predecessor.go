package keeper

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/link"
	"github.com/mcptend/mcptend/internal/store"
)

// predecessors returns the copies of this server that are on their way out.
func (k *Keeper) predecessors() []store.Record {
	return slices.DeleteFunc(k.store.Unfinished(k.spec.key()), func(r store.Record) bool {
		// One whose keeper was killed is about to be stopped by keepHouse.
		return r.Address == k.Address() || r.Over() || r.State != lifecycle.Stopping && k.store.Tended(&r)
	})
}

func (k *Keeper) awaitTurn(patience time.Duration) {
	ahead := k.predecessors()
	if len(ahead) == 0 {
		k.perform(k.life.Turn(false))
		return
	}
	var wait time.Duration
	for _, r := range ahead {
		k.log(store.Event{Kind: store.KindWait, PID: r.PID, Text: fmt.Sprintf("waiting for the previous server (%s), which is stopping", r.ID)})
		wait = max(wait, patience-stoppingFor(&r))
	}
	k.work.Go(func() {
		if k.store.IgnoresEOF(k.spec.key()) {
			hurry(ahead)
		}
		gone := poll(wait, func() bool { return len(k.predecessors()) == 0 || k.hasFinished() })
		k.do(func() { k.perform(k.life.Turn(!gone)) })
	})
}

func stoppingFor(r *store.Record) time.Duration {
	if r.State != lifecycle.Stopping {
		return 0
	}
	return max(0, time.Since(r.Stopping))
}

func (k *Keeper) hasFinished() bool { return isClosed(k.finished) }

func hurry(predecessors []store.Record) {
	for _, r := range predecessors {
		if conn, err := link.Dial(r.Address, link.Message{Kind: link.Hurry}); err == nil {
			conn.Close()
		}
	}
}
