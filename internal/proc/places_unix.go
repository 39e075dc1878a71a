//go:build unix

package proc

import "syscall"

const homeVariable = "HOME"

var systemPlaces = []place{
	"$HOME/Library/Application Support/fnm/aliases/default/bin",
	"$HOME/Library/Application Support/fnm/node-versions/*/installation/bin",
	"$HOME/.docker/bin", "$HOMEBREW_PREFIX/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "$HOME/.linuxbrew/bin",
	"/usr/local/bin", "/opt/local/bin", "/snap/bin",
}

// FolderID differs between two folders that have had one path in turn.
func FolderID(path string) uint64 {
	var folder syscall.Stat_t
	_ = syscall.Stat(path, &folder) // a missing one fails the start
	return folder.Ino
}
