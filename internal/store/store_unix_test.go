//go:build unix

package store

import (
	"os"
	"strings"
	"testing"
)

func TestSudoKeepsOutOfTheUsersHome(t *testing.T) {
	home := t.TempDir()
	if os.Geteuid() == 12345 || os.Chown(home, 12345, -1) != nil {
		t.Skip("only root can give a folder to another user")
	}
	t.Setenv(HomeVariable, "")
	t.Setenv("HOME", home)
	// A container's root may be given a home that another user owns.
	for invoker, want := range map[string]bool{"12345": false, "": true, "500": true} {
		t.Setenv("SUDO_UID", invoker)
		if got := Default(); strings.HasPrefix(string(got), home) != want {
			t.Errorf("with SUDO_UID=%s the state folder is %s", invoker, got)
		}
	}
}
