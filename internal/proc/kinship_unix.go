//go:build unix

package proc

import "slices"

// kinship picks a tree's members out of a list of all processes.
type kinship struct {
	ref       Ref
	ownsGroup bool
	self      int
	adopts    bool // orphans of the tree become children of self
	markers   func(pid int) []string
}

func (k kinship) members(all []Info) []Info {
	if k.ref.Marker == "" {
		return nil
	}
	ours, foreign := map[int]bool{}, map[int]bool{}
	ownGroup, groupHolds := 0, k.ownsGroup
	if at := slices.IndexFunc(all, func(p Info) bool { return p.PID == k.self }); at >= 0 {
		ownGroup = all[at].group
	}
	// Nothing older than the main process descends from it.
	all = slices.DeleteFunc(all, func(p Info) bool { return isOlder(p.Start, k.ref.Main.Start) || p.PID == k.self || p.PID <= 1 })
	for _, p := range all {
		env := k.markers(p.PID)
		marker, _ := variable(env, ServerMarker)
		_, isKeeper := variable(env, KeeperMarker)
		known := p.ID == k.ref.Main || slices.Contains(k.ref.Seen, p.ID)
		// The helpers that we run ourselves stay in our own group.
		adopted := k.adopts && p.parent == k.self && p.group != ownGroup
		if isKeeper && p.ID != k.ref.Main {
			foreign[p.PID] = true
		} else if known || adopted || marker == k.ref.Marker {
			ours[p.PID] = true
			groupHolds = groupHolds || p.group == k.ref.Main.PID
		}
	}
	reused := slices.ContainsFunc(all, func(p Info) bool { return p.PID == k.ref.Main.PID && p.ID != k.ref.Main })
	for _, p := range all {
		if groupHolds && !reused && k.ref.Main.PID != 0 && p.group == k.ref.Main.PID {
			ours[p.PID] = true
		}
	}
	addDescendants(all, ours)
	addDescendants(all, foreign)
	return slices.DeleteFunc(all, func(p Info) bool { return !ours[p.PID] || foreign[p.PID] || p.dead })
}

func isOlder(start, than uint64) bool { return stampsAreOrdered && start < than }

// addDescendants grows set by the descendants of its members.
func addDescendants(all []Info, set map[int]bool) {
	starts := make(map[int]uint64, len(all))
	for _, p := range all {
		starts[p.PID] = p.Start
	}
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			// A list is not taken in one instant, so a parent's pid may have been reused.
			if !set[p.PID] && set[p.parent] && !isOlder(p.Start, starts[p.parent]) {
				set[p.PID], grown = true, true
			}
		}
	}
}
