//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func links(_ string, info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}

// imitate changes only what differs, since some mounts refuse any change.
func imitate(staged *os.File, original string) error {
	var want, got unix.Stat_t
	if err := errors.Join(unix.Stat(original, &want), unix.Stat(staged.Name(), &got)); err != nil {
		return err
	}
	if (want.Uid != got.Uid || want.Gid != got.Gid) && staged.Chown(int(want.Uid), int(want.Gid)) != nil {
		if want.Uid == got.Uid {
			return errors.New("its group cannot be kept, since you are not in it; change that with chgrp")
		}
		return errors.New("its owner cannot be kept; run this as its owner")
	}
	copyAttributes(int(staged.Fd()), original)
	if want.Mode == got.Mode {
		return nil
	}
	return staged.Chmod(fs.FileMode(want.Mode).Perm())
}

// copyAttributes carries over what it may of the extended attributes, which on
// Linux hold access lists and security labels.
func copyAttributes(staged int, original string) {
	const maxSize = 64 << 10 // Linux's limit
	buffer := make([]byte, maxSize)
	size, err := unix.Listxattr(original, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		if size, err := unix.Getxattr(original, name, buffer); err == nil {
			_ = unix.Fsetxattr(staged, name, buffer[:size], 0)
		}
	}
}

func rename(from, to string, ready func() error) error {
	if err := ready(); err != nil {
		return err
	}
	if err := os.Rename(from, to); errors.Is(err, unix.EBUSY) {
		return errors.New("it is a mount of its own, which cannot be replaced in one step; mount its folder, or change it where it comes from")
	} else if err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(to)); err == nil {
		_ = folder.Sync() // at worst, a power cut brings the old file back
		folder.Close()
	}
	return nil
}
