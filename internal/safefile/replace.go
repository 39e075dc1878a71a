// Package safefile replaces a file that other programs read and write, so that at
// every moment it is either the old one or the new one.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrChanged means that the file no longer holds what the new content was made from.
var ErrChanged = errors.New("another program changed it meanwhile")

const (
	stagedPrefix = ".mcptend-staged-"
	// abandonedAfter is far longer than a write takes.
	abandonedAfter = time.Minute
)

// Check tells why a file cannot be replaced, as far as that shows beforehand.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Mode().Perm()&0o200 == 0 || !mayWrite(path):
		return errors.New("it is read-only; make it writable, or edit it where it comes from")
	case links(path, info) > 1:
		return errors.New("it has other hard links, which replacing it would cut off; make them symbolic links")
	}
	return nil
}

// Replace changes a file's content from old to fresh. Its permissions and owner
// stay, and so do symbolic links to it.
func Replace(path string, old, fresh []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = Check(target)
	}
	if err != nil {
		return err
	}
	return publish(target, fresh, func(staged *os.File) error { return imitate(staged, target) }, func() error { return holds(path, old) })
}

// Create writes a whole file that only its owner can read, or none.
func Create(path string, data []byte) error {
	return publish(path, data, func(*os.File) error { return nil }, func() error { return nil })
}

// publish stages data beside a path. It calls prepare before anything is written,
// and ready at the last moment before the staged file takes the path.
func publish(path string, data []byte, prepare func(*os.File) error, ready func() error) error {
	folder := filepath.Dir(path)
	removeAbandoned(folder)
	staged, err := os.CreateTemp(folder, stagedPrefix)
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", folder, cause(err))
	}
	defer os.Remove(staged.Name())
	if err = prepare(staged); err == nil {
		_, err = staged.Write(data)
	}
	if err == nil {
		err = staged.Sync()
	}
	if closeErr := staged.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = rename(staged.Name(), path, ready)
	}
	return cause(err)
}

// cause drops the name of a staged file, which means nothing to the user.
func cause(err error) error {
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func holds(path string, want []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	got := make([]byte, len(want)+1)
	n, err := io.ReadFull(file, got)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	same := bytes.Equal(got[:n], want)
	// A large file takes long enough to compare for a write to slip in.
	if after, err := os.Stat(path); !same || err != nil || !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		return ErrChanged
	}
	return nil
}

// removeAbandoned clears what a killed write left, since it may hold credentials.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagedPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
