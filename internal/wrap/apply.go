package wrap

import (
	"cmp"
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

// Outcome is a change that was made to a file.
type Outcome struct {
	Plan *Plan
	// Backup is where the old file is kept, unless NoBackup tells why it is not.
	Backup   string
	NoBackup error
}

// Apply carries out a plan, and returns nil if there was nothing to write. If the
// file has changed it starts over, and if that gives changes that the user has not
// seen, it asks agree first. When ctx ends it waits for no lock, but finishes a write.
func (p *Planner) Apply(ctx context.Context, plan *Plan, state store.Store, agree func(*Plan) bool) (*Outcome, error) {
	for range maxAttempts {
		if err := cmp.Or(plan.Err, plan.Misuse); err != nil || len(plan.Changes) == 0 {
			return nil, err
		}
		if outcome, err := p.write(ctx, plan, state); !errors.Is(err, safefile.ErrChanged) {
			return outcome, err
		}
		document, err := hosts.Read(plan.Document.Source)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", safefile.ErrChanged, err)
		} else if len(document.Entries) == 0 { // as it has halfway through a write in place
			return nil, fmt.Errorf("%w, and it has no servers now; try again", safefile.ErrChanged)
		}
		fresh := p.plan(document, nil)
		if fresh.Err == nil && fresh.Misuse == nil && !plan.includes(fresh) && !agree(fresh) {
			return nil, safefile.ErrChanged
		}
		plan = fresh
	}
	return nil, errors.New("another program keeps changing it; quit that and try again")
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

// write lets an unwrap go on without a backup, since the way out must always be open.
func (p *Planner) write(ctx context.Context, plan *Plan, state store.Store) (*Outcome, error) {
	d, backup := plan.Document, ""
	old := d.File.Encoding.Encode(d.File.Text)
	shelf, err := openShelf(ctx, state)
	if err == nil {
		defer shelf.close()
		backup, err = shelf.keep(d.Path, old)
	}
	if err != nil && !p.Undo {
		return nil, fmt.Errorf("cannot keep a backup: %w; %s chooses another folder", err, store.HomeVariable)
	} else if noBackup := err; noBackup != nil {
		if err := plan.replace(ctx, old); err != nil {
			return nil, err
		}
		return &Outcome{Plan: plan, NoBackup: noBackup}, nil
	}
	if err := plan.replace(ctx, old); err != nil {
		shelf.discard(backup)
		return nil, err
	}
	shelf.prune(backup)
	return &Outcome{Plan: plan, Backup: backup}, nil
}

func (p *Plan) replace(ctx context.Context, old []byte) error {
	waiting, cancel := context.WithTimeout(ctx, hostPatience)
	defer cancel()
	var held []string
	for _, name := range p.Aliases {
		isLock := func(path string) bool { return hosts.SamePath(path+".lock", name.Path+".lock") } // through a linked folder
		if name.Host.Lock != hosts.NoLock && name.Scope == hosts.User && !slices.ContainsFunc(held, isLock) {
			unlock, err := safefile.Lock(waiting, name.Path, name.Host.Lock == hosts.MarkedLock)
			if err != nil {
				return err
			}
			defer unlock()
			held = append(held, name.Path)
		}
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return safefile.Replace(p.Document.Path, old, p.result)
}
