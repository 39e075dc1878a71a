package wrap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcptend/mcptend/internal/hosts"
	"github.com/mcptend/mcptend/internal/safefile"
	"github.com/mcptend/mcptend/internal/store"
)

const (
	maxAttempts = 10
	// hostPatience is the wait for a host's lock, and queuePatience for other wraps.
	hostPatience  = 5 * time.Second
	queuePatience = time.Minute
)

// Apply carries out a plan, and returns the one that it carried out, and where
// the old file is kept. If the file has changed it starts over, and if that gives
// changes that the user has not seen, it asks agree first.
func (p *Planner) Apply(plan *Plan, state store.Store, agree func(*Plan) bool) (done *Plan, backup string, err error) {
	for range maxAttempts {
		if plan.Err != nil || len(plan.Changes) == 0 {
			return plan, "", plan.Err
		}
		if backup, err = write(plan, state); !errors.Is(err, safefile.ErrChanged) {
			return plan, backup, err
		}
		document, err := hosts.Read(plan.Document.Source)
		if err != nil {
			return plan, "", fmt.Errorf("%w: %w", safefile.ErrChanged, err)
		}
		fresh := p.plan(document, nil)
		if fresh.Err == nil && !plan.includes(fresh) && !agree(fresh) {
			return plan, "", safefile.ErrChanged
		}
		plan = fresh
	}
	return plan, "", errors.New("another program keeps changing it; quit that and try again")
}

func (p *Plan) includes(other *Plan) bool {
	known := map[entryKey]Change{}
	for _, c := range p.Changes {
		known[keyOf(c.Entry)] = c
	}
	return !slices.ContainsFunc(other.Changes, func(c Change) bool {
		seen, ok := known[keyOf(c.Entry)]
		return !ok || !slices.Equal(seen.After, c.After) || !slices.Equal(seen.Entry.Argv(), c.Entry.Argv())
	})
}

func write(plan *Plan, state store.Store) (backup string, err error) {
	d := plan.Document
	old := d.File.Encoding.Encode(d.File.Text)
	shelf, err := openShelf(state)
	if err == nil {
		defer shelf.close()
		backup, err = shelf.keep(d.Path, old)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep a backup: %w; %s chooses another folder", err, store.HomeVariable)
	}
	if err := replace(d.Source, old, plan.result); err != nil {
		shelf.discard(backup)
		return "", err
	}
	shelf.prune(backup)
	return backup, nil
}

func replace(source hosts.Source, old, fresh []byte) error {
	if source.Host.Lock != hosts.NoLock && source.Scope == hosts.User {
		ctx, cancel := context.WithTimeout(context.Background(), hostPatience)
		defer cancel()
		unlock, err := safefile.Lock(ctx, source.Path, source.Host.Lock == hosts.MarkedLock)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return safefile.Replace(source.Path, old, fresh)
}
