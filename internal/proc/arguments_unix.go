//go:build unix

package proc

func isMarked(pid int) bool {
	_, marked := variable(environ(pid), ServerMarker)
	return marked
}
