package relay

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the effects in testdata")

// In a transcript "== title" begins a scene, with one host and no process, and
// "#" a comment. Any other line is an event (see play), and the indented lines
// below it are its effects. These abbreviations hold in both.
var (
	expand     = strings.NewReplacer("@{", `{"jsonrpc":"2.0",`, "$SUB", `"`+wire.SubscriptionKey+`"`, "$VERSION", `"`+wire.VersionKey+`"`)
	abbreviate = strings.NewReplacer(`{"jsonrpc":"2.0",`, "@{", `"`+wire.SubscriptionKey+`"`, "$SUB", `"`+wire.VersionKey+`"`, "$VERSION")
)

// preludes are events that stand for several, whose effects are not shown.
var preludes = map[string][]string{
	"handshake": {
		"start",
		`host @{"id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`,
		`server @{"id":0,"result":{"capabilities":{"tools":{"listChanged":true}}}}`,
		`host @{"method":"notifications/initialized"}`,
	},
	"answer-a-cancelled-call": {
		`host @{"id":99,"method":"tools/call"}`,
		`host @{"method":"notifications/cancelled","params":{"requestId":99}}`,
		`server @{"id":99,"error":{"code":0}}`,
	},
}

func TestTranscripts(t *testing.T) {
	files := must(filepath.Glob("testdata/*.txt"))
	if len(files) == 0 {
		t.Fatal("no transcripts")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want := string(must(os.ReadFile(file)))
			got := transcribe(want)
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
				return
			}
			gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
			for i := range min(len(gotLines), len(wantLines)) {
				if gotLines[i] != wantLines[i] {
					t.Fatalf("%s:%d:\n got %s\nwant %s\nIf that is right, run with -update.", file, i+1, gotLines[i], wantLines[i])
				}
			}
		})
	}
}

func transcribe(script string) string {
	var out strings.Builder
	var s *scene
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		out.WriteString(line)
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "=="):
			s = newScene()
		case line != "" && line[0] != '#':
			for _, effect := range s.play(line) {
				fmt.Fprintf(&out, "    %s\n", abbreviate.Replace(show(effect)))
			}
		}
	}
	return out.String()
}

// scene drives a relay as the keeper does.
type scene struct {
	*Relay
	clock    time.Duration
	speaker  HostID
	pipe     bytes.Buffer
	buffer   *bufio.Reader // large enough for wire to use, which saves making one a line
	lastSent int64         // the size of the last line to the process
}

func newScene() *scene {
	s := &scene{Relay: New(Options{MaxMessage: 300}), speaker: 1}
	s.buffer = bufio.NewReaderSize(&s.pipe, 64<<10)
	s.Join(1)
	return s
}

// report is the answer to a question in a transcript.
type report string

func (report) effect() {}

func (s *scene) play(event string) []Effect {
	for _, step := range preludes[event] {
		s.play(step)
	}
	if preludes[event] != nil {
		return nil
	}
	verb, arg, _ := strings.Cut(event, " ")
	effects := s.apply(verb, strings.ReplaceAll(expand.Replace(arg), "$HUGE", strings.Repeat("x", 300)))
	for _, effect := range effects {
		if e, ok := effect.(ToServer); ok {
			s.lastSent = int64(len(e.Line)) + 1
		}
	}
	return effects
}

func (s *scene) apply(verb, arg string) (effects []Effect) {
	switch verb {
	case "host":
		return s.FromHost(s.clock, s.speaker, s.read(arg+"\n"))
	case "server":
		return s.hear(arg + "\n")
	case "server-unfinished":
		return s.hear(arg)
	case "start":
		return s.Started(s.clock)
	case "crash":
		return s.crash(arg)
	case "refuse":
		return s.Refuse(s.clock, Loss{What: "was given up"})
	case "wait":
		s.clock += must(time.ParseDuration(arg))
		if at, armed := s.Deadline(); armed && at <= s.clock {
			return s.Tick(s.clock)
		}
	case "load":
		return []Effect{report(fmt.Sprintf("waiting=%t unsent=%t in-flight=%d", s.Waiting(), s.Unsent(), s.InFlight()))}
	case "as": // the host that speaks from now on
		if s.speaker = HostID(must(strconv.Atoi(arg))); s.hosts[s.speaker] == nil {
			s.Join(s.speaker)
		}
	case "leave":
		return s.Leave(s.clock, s.speaker)
	case "hold":
		s.Hold()
	case "close-stdin":
		s.StdinClosed()
	case "congest":
		s.SetCongested(true)
	case "--cancel":
		s.options.HideCancels = arg == "hide"
	case "--call-timeout":
		s.options.CallTimeout = must(time.ParseDuration(arg))
	default:
		panic("unknown event: " + verb)
	}
	return nil
}

func (s *scene) read(text string) wire.Line {
	s.pipe.WriteString(text)
	return must(wire.NewReader(s.buffer, s.options.MaxMessage).Next())
}

func (s *scene) hear(text string) (effects []Effect) {
	for _, piece := range s.read(text).Salvage() {
		effects = append(effects, s.FromServer(s.clock, piece)...)
	}
	return effects
}

func (s *scene) crash(how string) []Effect {
	loss := Loss{What: "exited with status 3", Blameless: how == "blameless"}
	switch how {
	case "last-line-unread":
		loss.Unread = s.lastSent
	case "last-line-half-read":
		loss.Unread = s.lastSent / 2
	case "loudly":
		loss.Stderr = "out of cheese"
	}
	was := report(fmt.Sprintf("%+v", s.Examine(loss.Unread)))
	return append([]Effect{was}, s.Lost(s.clock, loss)...)
}

func show(effect Effect) string {
	switch e := effect.(type) {
	case ToServer:
		return "> server " + string(e.Line)
	case ToHost:
		return fmt.Sprintf("> host%d %s", e.Host, e.Line)
	case Noise:
		return fmt.Sprintf("noise: %s", strings.TrimSpace(string(e.Text)))
	case Note:
		return fmt.Sprintf("%s: %s", e.Kind, e.Text)
	case report:
		return string(e)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T%+v", effect, effect), "relay.")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
