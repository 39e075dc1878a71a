package proc

const homeVariable = "USERPROFILE"

var systemPlaces = []place{
	"$NVM_SYMLINK", "$APPDATA/fnm/aliases/default", "$APPDATA/fnm/node-versions/*/installation",
	"$LOCALAPPDATA/Volta/bin", "$LOCALAPPDATA/mise/shims", "$LOCALAPPDATA/Microsoft/WinGet/Links", "$HOME/scoop/shims",
	"$PROGRAMFILES/Volta", "$PROGRAMFILES/nodejs", "$APPDATA/npm", "$PROGRAMFILES/Docker/Docker/resources/bin",
}

// FolderID is 0, since a folder cannot be moved or removed while a process works in it.
func FolderID(string) uint64 { return 0 }
