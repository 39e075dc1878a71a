package proc

const homeVariable = "USERPROFILE"

var systemPlaces = []place{
	"$NVM_SYMLINK", "$APPDATA/fnm/aliases/default", "$APPDATA/fnm/node-versions/*/installation",
	"$LOCALAPPDATA/Volta/bin", "$LOCALAPPDATA/mise/shims", "$LOCALAPPDATA/Microsoft/WinGet/Links", "$HOME/scoop/shims",
	"$PROGRAMFILES/Volta", "$PROGRAMFILES/nodejs", "$APPDATA/npm", "$PROGRAMFILES/Docker/Docker/resources/bin",
}
