package keeper

import (
	"sync"
	"time"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/link"
	"github.com/mcptend/mcptend/internal/proc"
	"github.com/mcptend/mcptend/internal/store"
)

const (
	// lateGrace caps the grace of an orphan found later. Its stdin closed when
	// its keeper died, probably long ago, and a successor may be waiting.
	lateGrace    = 4 * time.Second
	killPatience = 3 * time.Second
)

func (k *Keeper) keepHouse() {
	sweepOrphans(k.store, &k.spec)
	k.store.Prune(time.Now())
}

// sweepOrphans finishes the job of each keeper that was killed with its front.
// It lends the spec, if there is one, to those that ran the same command.
func sweepOrphans(state store.Store, spec *Spec) {
	state.ClearStillborn()
	var sweeps sync.WaitGroup
	for _, orphan := range state.Orphans() {
		sweeps.Go(func() {
			if journal, record := state.Claim(&orphan); journal != nil {
				grace := min(lateGrace, record.Grace-stoppingFor(&record))
				if state.IgnoresEOF(record.Key) {
					grace = 0
				}
				bury(journal, record, spec, grace)
			}
		})
	}
	sweeps.Wait()
}

// TakeOver finishes the job of a keeper that has just been killed, from the
// last record that it sent. It needs no state folder.
func TakeOver(state store.Store, record store.Record, spec *Spec) {
	journal, stored := state.Claim(&record)
	if journal == nil && record.Share != "" { // another of its fronts came first
		poll(forever, func() bool { return !state.Tended(&record) })
		return
	}
	if record.Hosts = stored.Hosts; record.Tree.Main.PID == 0 { // it was killed before it could tell us
		record = stored
	}
	bury(journal, record, spec, record.Grace-stoppingFor(&record))
}

// LostEnding is the ending of a server whose keeper was killed.
func LostEnding() *lifecycle.Ending {
	return &lifecycle.Ending{Kind: lifecycle.Lost, Step: lifecycle.StepEOF, ExitCode: -1, Cause: "lost its keeper, which was killed"}
}

// bury runs what is left of the ladder: the keeper's death closed stdin.
func bury(journal *store.Journal, record store.Record, spec *Spec, grace time.Duration) {
	defer journal.Close()
	ending := *LostEnding()
	record.Ending, record.Ended = &ending, time.Now()
	record.State, record.Stopping = lifecycle.Stopping, time.Now()
	_ = journal.Save(&record) // the sweep matters more than its record
	journal.Log(store.Event{Kind: store.KindWarning, PID: record.Keeper.PID, Text: "the keeper was killed; finishing its job"})
	_ = journal.Flush()

	var logging sync.Mutex // a ward logs from two goroutines
	buryServer(&record, spec, grace, func(event store.Event) {
		logging.Lock()
		defer logging.Unlock()
		// A container has no pid, and is the server even if its client has gone.
		if journal.Log(event); event.Kind == store.KindStep || event.Kind == store.KindLeftover && event.PID == 0 {
			ending.Step = event.Step
		}
	})

	link.Remove(record.Address)
	journal.Log(store.Event{Kind: store.KindEnding, PID: record.PID, Ending: &ending, Text: "the server " + ending.Describe()})
	record.State, record.PID = lifecycle.Failed, 0
	_ = journal.Save(&record)
}

func buryServer(record *store.Record, spec *Spec, grace time.Duration, log func(store.Event)) {
	whole := proc.Adopt(record.Tree)
	whole.Members() // while the main process still ties them together
	var tree processes = whole
	if record.Container != nil {
		tree = whole.Group()
	}
	if w := adoptContainer(record, spec, tree, log); w != nil {
		w.bury(grace, record.TermGrace)
		record.Container = w.Ref()
		return
	}
	apply := func(force proc.Force) {
		for _, event := range signalTree(tree, force) {
			log(event)
		}
	}
	empty := func() bool { return len(tree.Members()) == 0 }
	poll(grace, func() bool { return !tree.Ref().Main.Alive() })
	if apply(proc.Terminate); !poll(record.TermGrace, empty) {
		poll(killPatience, func() bool { apply(proc.Kill); return empty() })
	}
}
