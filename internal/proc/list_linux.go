package proc

import (
	"bytes"
	"os"
	"strconv"
	"sync"
)

// Scope names where this process's IDs hold.
var Scope = sync.OnceValue(func() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(bytes.TrimSpace(boot)) + " " + namespace
})

// Fields of /proc/PID/stat, counted from the one after the name. See proc(5).
const (
	statState   = 0
	statParent  = 1
	statGroup   = 2
	statFlags   = 6
	statThreads = 17
	statStart   = 19
)

const flagExiting = 0x4 // PF_EXITING

// stampsAreOrdered is true because a start stamp counts from boot.
const stampsAreOrdered = true

func inspect(pid int) (info Info, ok bool) {
	withProcFile(pid, "stat", func(stat []byte) { info, ok = parseStat(pid, stat) })
	return info, ok
}

func parseStat(pid int, stat []byte) (Info, bool) {
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')') // the name may hold either
	if open < 0 || end < open {
		return Info{}, false
	}
	var fields [statStart + 1][]byte
	rest := bytes.TrimSpace(stat[end+1:])
	for i := range fields {
		fields[i], rest, _ = bytes.Cut(rest, []byte(" "))
	}
	if len(fields[statStart]) == 0 {
		return Info{}, false
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(string(fields[field]), 10, 64)
		return n
	}
	state := fields[statState][0]
	return Info{
		ID: ID{pid, uint64(number(statStart))}, Name: string(stat[open+1 : end]),
		parent: int(number(statParent)), group: int(number(statGroup)),
		// A process whose first thread has left shows as a zombie while the rest run.
		dead:    (state == 'Z' || state == 'X') && number(statThreads) <= 1,
		exiting: number(statFlags)&flagExiting != 0,
	}, true
}

func snapshot() []Info {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	all := make([]Info, 0, len(names))
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if info, ok := inspect(pid); ok {
				all = append(all, info)
			}
		}
	}
	return all
}

// markers returns our own variables in a process's environment.
func markers(pid int) (entries []string) {
	withProcFile(pid, "environ", func(environ []byte) {
		for entry := range bytes.SplitSeq(environ, []byte{0}) {
			if bytes.HasPrefix(entry, []byte(markerPrefix)) {
				entries = append(entries, string(entry))
			}
		}
	})
	return entries
}
