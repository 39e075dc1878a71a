//go:build unix

package proc

const homeVariable = "HOME"

var systemPlaces = []place{
	"$HOME/Library/Application Support/fnm/aliases/default/bin",
	"$HOME/Library/Application Support/fnm/node-versions/*/installation/bin",
	"$HOME/.docker/bin", "$HOMEBREW_PREFIX/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "$HOME/.linuxbrew/bin",
	"/usr/local/bin", "/opt/local/bin", "/snap/bin",
}
