package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	eventsFile      = "events.jsonl"
	olderEventsFile = "events.1.jsonl"

	// LogSize and TraceLogSize cap each of a log's two files.
	LogSize      = 2 << 20
	TraceLogSize = 16 << 20
)

// Journal writes one record and its event log. Holding it is what shows that
// the record is tended. A nil Journal discards everything.
type Journal struct {
	folder  string
	socket  string
	lock    *flock.Flock
	maxSize int64

	log     *os.File
	size    int64
	pending bytes.Buffer
}

// Begin takes a new keeper's lock. That comes before its socket and its first
// Save, so that whatever a kill leaves can be found by the lock.
func (s Store) Begin(r *Record, logSize int64) (*Journal, error) {
	for _, name := range []string{liveFolder, serversFolder} {
		if _, err := s.Folder(name); err != nil {
			return nil, err
		}
	}
	j := s.journal(r, flock.New(s.lockPath(r)), logSize)
	err := j.lock.Lock()
	for err == nil && isMissing(j.lock.Path()) { // ClearStillborn took it before we did
		j.lock.Close()
		err = j.lock.Lock()
	}
	if err == nil {
		err = os.MkdirAll(j.folder, privateFolder)
	}
	if err != nil {
		j.unlock()
		return nil, err
	}
	return j, nil
}

func (s Store) journal(r *Record, lock *flock.Flock, logSize int64) *Journal {
	return &Journal{folder: s.path(serversFolder, r.ID), socket: s.path(socketsFolder, r.ID), lock: lock, maxSize: logSize}
}

// Claim takes over from a keeper that was killed, and returns the record as
// that left it. The journal is nil if the record is tended or has been closed.
func (s Store) Claim(r *Record) (*Journal, Record) {
	lock := existingLock(s.lockPath(r))
	// A look by Tended holds the lock for a moment, and so does a dying keeper.
	for range 20 {
		locked, err := lock.TryLock()
		if err != nil {
			break
		}
		if locked {
			j := s.journal(r, lock, TraceLogSize)
			if last, err := s.Read(r.ID); err == nil && !last.Over() {
				return j, last
			}
			j.Close()
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil, *r
}

// Save replaces the record.
func (j *Journal) Save(r *Record) error {
	if j == nil {
		return nil
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	path := filepath.Join(j.folder, recordFile)
	draft := path + ".new"
	if err = os.WriteFile(draft, content, privateFile); err == nil {
		err = os.Rename(draft, path)
	}
	if err == nil {
		return nil
	}
	// On a full disk the old file's own space is all there is, and on Windows
	// a reader prevents the rename.
	os.Remove(draft)
	file, noOld := os.OpenFile(path, os.O_WRONLY, privateFile)
	if noOld != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Truncate(int64(len(content))), file.Close())
}

// Log adds an event, which Flush writes.
func (j *Journal) Log(event Event) {
	if j != nil {
		appendEvent(&j.pending, event)
	}
}

func appendEvent(to *bytes.Buffer, event Event) {
	event.Time = Time{time.Now()}
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(event) // every Event can be encoded
}

// Flush writes the events added so far. On an error they are lost, and later
// ones are tried again.
func (j *Journal) Flush() error {
	if j == nil || j.pending.Len() == 0 {
		return nil
	}
	lines := j.pending.Bytes()
	j.pending = bytes.Buffer{}
	if j.log != nil && j.size+int64(len(lines)) > j.maxSize {
		// On Windows a reader keeps the file from being renamed, for a moment.
		if err := j.rotate(); err != nil && j.size > 2*j.maxSize {
			return err
		}
	}
	if j.log == nil {
		if err := j.openLog(); err != nil {
			return err
		}
	}
	if j.size == 0 {
		lines = append(header(lines), lines...)
	}
	if _, err := j.log.WriteAt(lines, j.size); err != nil {
		_ = j.log.Truncate(j.size) // leave no half line
		return err
	}
	j.size += int64(len(lines))
	return nil
}

// header is a file's first line, dated like the first of lines.
func header(lines []byte) []byte {
	var first Event
	_ = json.NewDecoder(bytes.NewReader(lines)).Decode(&first) // we wrote it
	// Readers know a file by this line, and some systems' clocks are coarse.
	line, _ := json.Marshal(Event{Time: first.Time, Kind: KindLog, Text: "part " + rand.Text()[:6], Format: Format})
	return append(line, '\n')
}

func (j *Journal) openLog() error {
	file, err := os.OpenFile(filepath.Join(j.folder, eventsFile), os.O_WRONLY|os.O_CREATE, privateFile)
	if err != nil {
		return err
	}
	j.log, j.size = file, 0
	if info, err := file.Stat(); err == nil {
		j.size = info.Size()
	}
	return nil
}

func (j *Journal) rotate() error {
	j.log.Close()
	j.log = nil
	return os.Rename(filepath.Join(j.folder, eventsFile), filepath.Join(j.folder, olderEventsFile))
}

// Close ends the journal, and with it the record's claim to be live.
func (j *Journal) Close() {
	if j == nil {
		return
	}
	_ = j.Flush()
	if j.log != nil {
		j.log.Close()
	}
	os.Remove(j.socket) // nothing would lead to it once the lock has gone
	j.unlock()
}

func (j *Journal) unlock() {
	j.lock.Close()
	os.Remove(j.lock.Path())
}
