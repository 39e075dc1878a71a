//go:build unix

package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReplaceKeepsLinksModeOwnerAndAttributes(t *testing.T) {
	path, link := newFile(t), filepath.Join(t.TempDir(), "link")
	must(t, errors.Join(os.Symlink(path, link), os.Chmod(path, 0o664)))
	_ = os.Chown(path, 1234, 5678) // which only root may
	attributed := unix.Setxattr(path, "user.note", []byte("n"), 0) == nil
	var before, after unix.Stat_t
	must(t, errors.Join(unix.Stat(path, &before), Replace(link, []byte("old"), []byte("new")), unix.Stat(path, &after)))
	expect(t, path, "new")
	expect(t, link, "new")
	if before.Mode != after.Mode || before.Uid != after.Uid || before.Gid != after.Gid {
		t.Errorf("%+v became %+v", before, after)
	}
	if _, err := unix.Getxattr(path, "user.note", make([]byte, 1)); attributed && err != nil {
		t.Error(err)
	}
}

func TestLinksToNowhereStayAsTheyAre(t *testing.T) {
	for _, target := range []string{"absent", "link"} {
		link := filepath.Join(t.TempDir(), "link")
		must(t, os.Symlink(target, link))
		err := Replace(link, nil, []byte("new"))
		if got, _ := os.Readlink(link); err == nil || got != target {
			t.Errorf("%s: got %q, %v", target, got, err)
		}
	}
}
