package proc

// Group returns the whole tree, since a job ends as one.
func (t *Tree) Group() *Tree { return t }
