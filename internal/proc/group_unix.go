//go:build unix

package proc

import "slices"

// Group is the part of a tree that is still in the main process's group. It
// leaves out daemons, for a program whose daemons serve others too.
type Group struct {
	*Tree
	alone map[ID]*Tree // each remembers what its one process has been told
}

// Group returns that part of the tree.
func (t *Tree) Group() *Group { return &Group{t, map[ID]*Tree{}} }

// Members lists the running processes of the group.
func (g *Group) Members() []Info {
	main := g.Ref().Main
	return slices.DeleteFunc(g.Tree.Members(), func(p Info) bool { return p.ID != main && p.group != main.PID })
}

// Signal is Tree.Signal for the group's members.
func (g *Group) Signal(force Force) (told []Info) {
	members := g.Members()
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, member := range members {
		if g.alone[member.ID] == nil {
			g.alone[member.ID] = &Tree{ref: Ref{Main: member.ID, MainOnly: true}}
		}
		told = append(told, g.alone[member.ID].Signal(force)...)
	}
	return told
}
