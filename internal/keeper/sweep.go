package keeper

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/proc"
	"github.com/mcptend/mcptend/internal/store"
)

// processes is a tree, or a part of one.
type processes interface {
	Ref() proc.Ref
	Members() []proc.Info
	Signal(proc.Force) []proc.Info
}

func (k *Keeper) signal(step lifecycle.Step) {
	s := k.server
	if s == nil {
		return
	}
	if s.container != nil {
		k.signalContainer(s, step)
		return
	}
	force := proc.Terminate
	if s.killing = step == lifecycle.StepKill; s.killing {
		force = proc.Kill
	}
	for _, event := range signalTree(s.tree, force) {
		k.log(event)
	}
}

// signalTree applies a rung, and returns what to log of it.
func signalTree(tree processes, force proc.Force) (events []store.Event) {
	step := lifecycle.StepTerm
	if force == proc.Kill {
		step = lifecycle.StepKill
	}
	for _, member := range tree.Signal(force) {
		event := store.Event{Kind: store.KindLeftover, Step: step, PID: member.PID, Target: fmt.Sprintf("%s (pid %d)", member.Name, member.PID)}
		event.Text = force.Verb() + " " + event.Target
		if member.ID == tree.Ref().Main {
			event.Kind = store.KindStep
		} else {
			event.Text += ", which the server started"
		}
		events = append(events, event)
	}
	return events
}

// sweep watches what is left of the tree until it has gone.
func (k *Keeper) sweep() {
	s := k.server
	if s == nil {
		k.perform(k.life.Swept(k.now))
		return
	}
	if s.exited = true; s.container != nil {
		k.signalContainer(s, lifecycle.StepTerm) // unless the ladder has begun
	}
	k.work.Go(func() {
		defer s.process.Close()
		if s.container != nil {
			<-s.container.ended
		}
		poll(forever, func() bool { return len(s.tree.Members()) == 0 || !k.keepSweeping(s) })
		awaitQuiet(s.stderr)
		k.do(func() {
			if k.server == s {
				k.server = nil
				k.perform(k.life.Swept(k.now))
			}
		})
	})
}

// keepSweeping reports false once lifecycle has given up on the tree.
func (k *Keeper) keepSweeping(s *server) (current bool) {
	k.do(func() {
		if current = k.server == s; current && s.killing {
			k.signal(lifecycle.StepKill) // one may have forked as it was killed
		}
	})
	return current
}

// poll waits for something that gives no notice, and reports whether it came.
func poll(patience time.Duration, met func() bool) bool {
	// Counting the pauses leaves out time spent suspended.
	for pause := 2 * time.Millisecond; !met(); pause = min(2*pause, 50*time.Millisecond) {
		if patience <= 0 {
			return false
		}
		time.Sleep(pause)
		patience -= pause
	}
	return true
}

// The least time from a server's first message to a look at its tree, and
// between later looks.
const (
	observeFirst = 100 * time.Millisecond
	observeEvery = 3 * time.Second
)

// observe remembers the members of a tree that could otherwise lose them now.
func (k *Keeper) observe(s *server) {
	if s.process.Leaky() {
		s.process.Members()
		k.recordTree(s)
	}
}

// observeSoon keeps the record's list of members fresh, for whoever takes over
// from a killed keeper. It follows activity, so an idle server costs nothing.
func (k *Keeper) observeSoon(s *server, delay time.Duration) {
	if s.observing {
		return
	}
	s.observing = true
	k.work.Go(func() {
		select {
		case <-s.gone:
		case <-k.finished:
		case <-time.After(delay):
			s.process.Members()
			k.do(func() {
				if s.observing = false; k.server == s {
					k.recordTree(s)
				}
			})
		}
	})
}

func (k *Keeper) recordTree(s *server) {
	if ref := s.process.Ref(); !slices.Equal(ref.Seen, k.diary.record.Tree.Seen) {
		k.edit().Tree = ref
	}
}
