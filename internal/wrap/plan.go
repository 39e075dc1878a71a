// Package wrap puts "mcptend run" in front of the servers in hosts' config files,
// and takes it away again. The files themselves are all the state that it needs.
package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcptend/mcptend/internal/hosts"
	"github.com/mcptend/mcptend/internal/runflags"
	"github.com/mcptend/mcptend/internal/safefile"
)

// Request is what the user asked for.
type Request struct {
	Undo bool
	// Names chooses servers; none means all.
	Names []string
	// Project takes in projects' files, which get the binary's bare name.
	Project bool
	Flags   []runflags.Flag
	// Binary is mcptend's absolute path.
	Binary string
}

// Plan is what would happen to one file.
type Plan struct {
	Document *hosts.Document
	// Aliases are all the names under which hosts read the file, its own first.
	Aliases []hosts.Source
	Changes []Change
	Skips   []Skip
	// Settled counts the entries that are as asked already.
	Settled int
	// Err is why the changes cannot be made.
	Err error
	// Misuse is set if the given flags do not go with those of an entry.
	Misuse error

	result []byte
}

// Skip is an entry that is left alone.
type Skip struct {
	Entry *hosts.Entry
	Why   error
}

// Planner decides what a request does to a catalog's files.
type Planner struct {
	Request
	catalog *hosts.Catalog
	// disabled has the entries that are switched off from elsewhere, and revived
	// those that are switched on from there.
	disabled, revived map[entryKey]bool
}

// entryKey identifies an entry across readings of its file.
type entryKey struct{ host, file, folder, name string }

func keyOf(e *hosts.Entry) entryKey {
	return entryKey{e.Document.Host.ID, e.Document.Path, e.Folder, e.Name}
}

// NewPlanner takes the catalog's word on which entries are switched off.
func NewPlanner(catalog *hosts.Catalog, request Request) *Planner {
	p := &Planner{Request: request, catalog: catalog, disabled: map[entryKey]bool{}, revived: map[entryKey]bool{}}
	for _, e := range catalog.Entries {
		p.disabled[keyOf(e)] = e.Disabled && !e.OffOnlyHere
		for _, part := range e.Parts() {
			p.revived[keyOf(part)] = !e.Disabled
		}
	}
	return p
}

// Plans returns a plan for each file. An entry that two hosts reach through
// links is in the first one's.
func (p *Planner) Plans() (plans []*Plan) {
	for _, d := range p.catalog.Documents {
		taken := map[int]bool{}
		for _, earlier := range plans {
			if hosts.SamePath(earlier.Document.Path, d.Path) {
				for _, c := range earlier.Changes {
					taken[c.Entry.Node.Start] = true
				}
			}
		}
		plans = append(plans, p.plan(d, taken))
	}
	return plans
}

func (p *Planner) plan(d *hosts.Document, taken map[int]bool) *Plan {
	plan := &Plan{Document: d, Aliases: p.catalog.Machine.Aliases(d.Source)}
	barred, split := p.barred(plan), p.catalog.Machine.SplitCommands(d)
	for _, e := range d.Entries {
		if taken[e.Node.Start] || len(p.Names) > 0 && !slices.Contains(p.Names, e.Name) {
			continue
		}
		switch change, err := p.decide(e, split[e.Name]); {
		case errors.Is(err, errFlags) && barred != nil:
			plan.Skips = append(plan.Skips, Skip{e, barred})
		case errors.Is(err, errFlags):
			plan.Misuse = cmp.Or(plan.Misuse, err)
		case err != nil:
			plan.Skips = append(plan.Skips, Skip{e, err})
		case slices.Equal(change.Before, change.After):
			plan.Settled++
		case barred != nil:
			plan.Skips = append(plan.Skips, Skip{e, barred})
		default:
			plan.Changes = append(plan.Changes, change)
		}
	}
	if len(plan.Changes) > 0 {
		if plan.Err = safefile.Check(d.Path); plan.Err == nil {
			plan.result, plan.Err = rewrite(d, plan.Changes)
		}
	}
	return plan
}

// Covers reports whether the request is about a file.
func (r Request) Covers(source hosts.Source) bool {
	return source.Scope != hosts.Project || source.Named || r.Project
}

// barred tells why a whole file is left alone, under any of its names.
func (p *Planner) barred(plan *Plan) error {
	if !p.Covers(plan.Document.Source) {
		return errors.New("a project's file is usually shared; add --project to change it")
	}
	for _, alias := range plan.Aliases {
		if alias.Scope == hosts.Managed {
			return errors.New("an administrator manages this file")
		}
		if policy := p.catalog.Machine.CommandPolicy(alias.Host); policy != "" && !p.Undo {
			return fmt.Errorf("the policy in %s may list commands, which a wrapped one would not match", policy)
		}
	}
	return nil
}

var errFlags = errors.New("after --")

func (p *Planner) decide(e *hosts.Entry, split bool) (Change, error) {
	before, wrong := prefixOf(e, 0)
	change := Change{Entry: e, Before: before}
	switch {
	case p.Undo && before != nil:
		return Change{Entry: e, Before: everyPrefix(e, before)}, nil
	case p.Undo || before == nil && wrong != nil:
		return change, wrong
	case e.Transport != hosts.Stdio:
		return change, errors.New("it is remote, so there is no process to keep")
	case before == nil && (e.Disabled && !p.revived[keyOf(e)] || p.disabled[keyOf(e)]): // a wrapped one may need repair
		return change, errors.New("it is disabled")
	case split && before == nil:
		return change, errors.New(`its "command" and "args" are merged from several files; give each entry both`)
	case e.Command == "":
		return change, errors.New("it has no command of its own")
	}
	if err := obstacle(p.catalog.Machine, e); err != nil && before == nil {
		return change, err
	}
	binary, err := p.binaryFor(e, before != nil)
	if err != nil {
		return change, err
	}
	if change.After, err = newPrefix(e, before, binary, p.Flags); err == nil { // which may mend a wrong flag
		return change, nil
	} else if wrong != nil || len(p.Flags) == 0 {
		return change, cmp.Or(wrong, err)
	}
	return change, fmt.Errorf("%w, for the server %.80q: %w", errFlags, e.Name, err)
}

func (p *Planner) binaryFor(e *hosts.Entry, wrapped bool) (string, error) {
	switch {
	case p.Project && (e.Scope == hosts.Project || e.Document.Named && e.Document.Host.ID == ""):
		if hidesBareName(p.catalog.Machine, e) {
			return "", errors.New("its host would not find mcptend on the entry's own PATH; add mcptend's folder to that")
		}
		return bareName, nil
	case wrapped && !binaryGone(p.catalog.Machine, e, p.Binary):
		return e.Command, nil
	case e.Document.Host.Expands(p.Binary):
		return "", fmt.Errorf("its host would read a variable into %s; move the binary", p.Binary)
	}
	return p.Binary, nil
}
