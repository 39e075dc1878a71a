package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// What is kept of ended servers. The oldest go first.
const (
	maxAge   = 14 * 24 * time.Hour
	maxEnded = 500
	maxBytes = 128 << 20

	pruneEvery = time.Minute
	pruneStamp = "pruned"
)

// Prune removes ended servers' files beyond the limits. Servers tend to start
// together, so it does nothing if that has just been done.
func (s Store) Prune(now time.Time) {
	if info, err := os.Stat(s.path(pruneStamp)); s == "" || err == nil && now.Sub(info.ModTime()).Abs() < pruneEvery {
		return
	}
	_ = os.WriteFile(s.path(pruneStamp), nil, privateFile) // at worst we prune again

	ended := s.names(serversFolder) // first: a keeper that begins meanwhile locks before it makes its folder
	live := s.liveIDs()
	var folders []usage
	for _, id := range ended {
		if !live[id] && isID(id) {
			folders = append(folders, measure(s.path(serversFolder, id)))
		}
	}
	slices.SortFunc(folders, func(a, b usage) int { return b.changed.Compare(a.changed) })
	var total int64
	for rank, folder := range folders {
		if total += folder.bytes; rank >= maxEnded || total > maxBytes || now.Sub(folder.changed) > maxAge {
			os.RemoveAll(folder.path)
		}
	}
	for _, name := range s.names(habitsFolder) {
		if path := s.path(habitsFolder, name); olderThan(path, maxAge, now) {
			os.Remove(path)
		}
	}
}

func (s Store) liveIDs() map[string]bool {
	live := map[string]bool{}
	for _, name := range s.names(liveFolder) {
		_, id, _ := strings.Cut(name, ".")
		live[id] = true
	}
	return live
}

// ClearStillborn removes what is left of keepers that were killed before they
// had a record, and so before they had a server.
func (s Store) ClearStillborn() {
	for _, name := range s.names(liveFolder) {
		_, id, _ := strings.Cut(name, ".")
		record := s.path(serversFolder, id, recordFile)
		if !isID(id) || !isMissing(record) {
			continue
		}
		lock, kept := existingLock(s.path(liveFolder, name)), false
		if locked, _ := lock.TryLock(); locked && isCurrent(lock) && isMissing(record) {
			os.Remove(s.path(socketsFolder, id))
			os.RemoveAll(s.path(serversFolder, id))
			kept = os.Remove(lock.Path()) != nil // while we hold it, for a keeper that is about to
		}
		if lock.Close(); kept { // Windows removes no open file, and so not such a keeper's
			os.Remove(lock.Path())
		}
	}
}

// isCurrent reports whether a held lock's file has not been removed or replaced.
func isCurrent(lock *flock.Flock) bool {
	held, err := lock.Stat()
	named, noName := os.Stat(lock.Path())
	return err == nil && noName == nil && os.SameFile(held, named)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// IDLength is the number of hex digits in a record's id.
const IDLength = 8

// isID keeps Prune off anything that is not ours, should MCPTEND_HOME name a
// folder that has other uses.
func isID(name string) bool {
	return len(name) == IDLength && strings.Trim(name, "0123456789abcdef") == ""
}

func olderThan(path string, age time.Duration, now time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && now.Sub(info.ModTime()) > age
}

type usage struct {
	path    string
	bytes   int64
	changed time.Time
}

func measure(path string) usage {
	u := usage{path: path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			u.add(info)
		}
	}
	return u
}

func (u *usage) add(info fs.FileInfo) {
	if u.bytes += info.Size(); info.ModTime().After(u.changed) {
		u.changed = info.ModTime()
	}
}
