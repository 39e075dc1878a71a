//go:build unix

package proc

func isMarked(pid int) bool {
	_, marked := variable(markers(pid), ServerMarker)
	return marked
}
