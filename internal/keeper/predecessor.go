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
// After a failed start those that only linger count too, as one may hold a lock.
func (k *Keeper) predecessors(failed bool) []store.Record {
	return slices.DeleteFunc(k.store.Unfinished(k.spec.key()), func(r store.Record) bool {
		leaving := r.State == lifecycle.Stopping || failed && lingers(&r)
		// One whose keeper was killed is about to be stopped by keepHouse.
		return r.Address == k.Address() || r.Over() || !leaving && k.store.Tended(&r)
	})
}

func lingers(r *store.Record) bool { return r.Share != "" && r.Attached == 0 && r.PID != 0 }

func (k *Keeper) awaitTurn(patience time.Duration) {
	failed := k.spawns > 0
	ahead := k.predecessors(failed)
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
		if failed {
			command(ahead, link.Yield)
		}
		if k.store.IgnoresEOF(k.spec.key()) {
			command(ahead, link.Hurry)
		}
		// One that has since begun to linger was not asked to yield.
		isAhead := func(r store.Record) bool {
			return slices.ContainsFunc(ahead, func(a store.Record) bool { return a.ID == r.ID })
		}
		gone := poll(wait, func() bool { return !slices.ContainsFunc(k.predecessors(failed), isAhead) || k.hasFinished() })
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

func command(predecessors []store.Record, kind link.Kind) {
	for _, r := range predecessors {
		if conn, err := link.Dial(r.Address, link.Message{Kind: kind}); err == nil {
			_ = conn.SetDeadline(time.Now().Add(callerPatience))
			_, _ = conn.Receive() // so that it acts on commands in their order
			conn.Close()
		}
	}
}
