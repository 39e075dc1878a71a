package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
)

// Scope names where this process's IDs hold.
var Scope = sync.OnceValue(func() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(bytes.TrimSpace(boot)) + " " + namespace
})

// procIsOurs is false if /proc is missing or shows another pid namespace, whose
// numbers would name strangers here.
var procIsOurs = sync.OnceValue(func() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
})

func procFile(pid int, name string) []byte {
	if !procIsOurs() {
		return nil
	}
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return content
}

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

type stat []string

func (s stat) number(field int) uint64 {
	n, _ := strconv.ParseUint(s[field], 10, 64)
	return n
}

func readStat(pid int) (name string, fields stat, ok bool) {
	text := string(procFile(pid, "stat"))
	open, end := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')') // the name may hold either
	if open < 0 || end < open {
		return "", nil, false
	}
	fields = strings.Fields(text[end+1:])
	return text[open+1 : end], fields, len(fields) > statStart
}

func inspect(pid int) (Info, bool) {
	name, s, ok := readStat(pid)
	if !ok {
		return Info{}, false
	}
	return Info{
		ID: ID{pid, s.number(statStart)}, Name: name,
		parent: int(s.number(statParent)), group: int(s.number(statGroup)),
		// A process whose first thread has left shows as a zombie while the rest run.
		dead:    (s[statState] == "Z" || s[statState] == "X") && s.number(statThreads) <= 1,
		exiting: s.number(statFlags)&flagExiting != 0,
	}, true
}

func snapshot() []Info {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	var all []Info
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if info, ok := inspect(pid); ok {
				all = append(all, info)
			}
		}
	}
	return all
}

func environ(pid int) []string { return strings.Split(string(procFile(pid, "environ")), "\x00") }
