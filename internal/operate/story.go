package operate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/relay"
	"github.com/mcptend/mcptend/internal/store"
)

// facts is a server's record and log, divided at its last ending. Everything
// that why says comes from here.
type facts struct {
	*Server
	earlier []store.Entry // before the process that ended last
	life    []store.Entry // of that process, up to its ending
	after   []store.Entry
}

func gather(s *Server, log []store.Entry) *facts {
	end := lastIndex(log, store.KindEnding)
	switch {
	case s.Ending == nil:
		return &facts{Server: s, after: log}
	case s.Ending.Kind == lifecycle.Lost && (end < 0 || log[end].Ending.Kind != lifecycle.Lost):
		end = len(log) // nobody has logged it yet
	case end < 0: // it has been rotated away
		return &facts{Server: s, after: log}
	}
	start := lastIndex(log[:end], store.KindEnding) + 1
	return &facts{Server: s, earlier: log[:start], life: log[start:end], after: log[end:]}
}

func lastIndex(log []store.Entry, kind string) int {
	for i, entry := range slices.Backward(log) {
		if entry.Kind == kind && (kind != store.KindEnding || entry.Ending != nil) {
			return i
		}
	}
	return -1
}

func ofKind[Kind ~string](log []store.Entry, kinds ...Kind) (found []store.Entry) {
	for _, entry := range log {
		if slices.Contains(kinds, Kind(entry.Kind)) {
			found = append(found, entry)
		}
	}
	return found
}

// host names the host that spoke last, or else the one on record.
func (f *facts) host() string {
	for _, entry := range slices.Backward(f.life) {
		if entry.Host != "" {
			return entry.Host
		}
	}
	if len(f.Hosts) > 0 {
		return f.Hosts[0].Label()
	}
	return store.Host{}.Label()
}

// summary tells the last ending, and what has happened since.
func (f *facts) summary() string {
	sentences := []string{f.ending(), f.leftovers(), f.verdict(), f.present()}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func (f *facts) ending() string {
	e := f.Ending
	switch {
	case e == nil:
		return "It has not ended."
	case e.Kind == lifecycle.Requested:
		return f.request() + " " + ladder(e, &f.Record)
	case e.Kind == lifecycle.Lost:
		return fmt.Sprintf("Its keeper (pid %d) was killed, or the machine went down, so nobody saw how the server ended.", f.Keeper.PID)
	case wasKilled(e):
		return fmt.Sprintf("The server was killed from outside, by %s. mcptend did not send it, and a host's signals do not reach the server.%s", e.Signal, f.casualties())
	case e.Kind == lifecycle.StartFailed && e.Cause != "":
		return "The server failed to start: it " + strings.TrimSuffix(e.Cause, ".") + "."
	case e.Kind == lifecycle.StartFailed:
		return "The server failed to start: it " + e.Describe() + " before it sent any message."
	case e.Kind == lifecycle.Exited:
		return "The server exited 0, though nobody had asked it to." + f.casualties()
	case e.AfterCancel:
		return "The server answered a call that " + f.host() + " had cancelled, and later " + e.Describe() + " at the next message." + f.casualties()
	}
	return "The server crashed: it " + e.Describe() + "." + f.casualties()
}

// wasKilled tells a signal that someone sends from one that a fault raises.
func wasKilled(e *lifecycle.Ending) bool {
	return e.Step == "" && slices.Contains([]string{"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"}, e.Signal)
}

// request says who asked for the stop, and how.
func (f *facts) request() string {
	switch trigger := f.Ending.Trigger; trigger {
	case lifecycle.HostEOF:
		return f.host() + " closed stdin" + f.laterSignals(ofKind(f.life, store.KindEOF, store.KindSignal)) + "."
	case lifecycle.FrontKilled:
		return "The process that " + f.host() + " started was killed outright, with no EOF or other signal first."
	case lifecycle.HostDied:
		if gone := ofKind(f.life, store.KindDetach); len(gone) > 0 && gone[0].Trigger == trigger {
			return gone[0].Text + "."
		}
		return f.host() + " died."
	case lifecycle.Command:
		return f.command()
	case lifecycle.IdleTimeout:
		return "It had no request for as long as --idle allows."
	case lifecycle.Linger:
		return "Its last host left, and no other came within --linger."
	default:
		signal, _ := trigger.Signal()
		return fmt.Sprintf("%s sent %s without closing stdin%s.", f.host(), signal, f.laterSignals(ofKind(f.life, store.KindSignal)))
	}
}

// laterSignals continues a sentence about the first of some events.
func (f *facts) laterSignals(events []store.Entry) (text string) {
	const most = 4
	verb := ""
	for i := 1; i < min(len(events), most); i++ {
		if events[i-1].Kind == store.KindEOF {
			verb = "sent "
		}
		if events[i].Kind == store.KindSignal {
			text += fmt.Sprintf(", then %s%s %s later", verb, events[i].Signal, precisely(events[i].Time.Sub(events[i-1].Time.Time)))
			verb = ""
		}
	}
	return text
}

func (f *facts) command() string {
	for _, entry := range slices.Backward(ofKind(f.life, store.KindCommand)) {
		if verb, ok := strings.CutPrefix(entry.Text, "asked to "); ok {
			return fmt.Sprintf("Someone ran \"mcptend %s\".", verb)
		} else if signal, ok := strings.CutPrefix(entry.Text, "the keeper got "); ok {
			return "Something sent " + signal + " to its keeper, as a logout or a shutdown does."
		}
	}
	return "Its keeper was told to stop it."
}

// ladder says what a requested stop took.
func ladder(e *lifecycle.Ending, r *store.Record) string {
	exit := fmt.Sprintf("exited %d", e.ExitCode)
	if e.Signal != "" || e.Cause != "" {
		exit = e.Describe()
	}
	switch e.Step {
	case lifecycle.StepEOF:
		return fmt.Sprintf("mcptend closed stdin, and the server %s after %s.", exit, precisely(e.Took))
	case lifecycle.StepTerm:
		return fmt.Sprintf("mcptend closed stdin, but the server stayed, so it sent SIGTERM. The server %s, %s after EOF.", exit, precisely(e.Took))
	case lifecycle.StepKill:
		return fmt.Sprintf("mcptend closed stdin, but the server outstayed its grace of %s and had to be killed, %s after EOF.", r.Grace, precisely(e.Took))
	}
	return "The server " + exit + "."
}

// untilNextProcess returns what followed the ending and still concerns it.
func (f *facts) untilNextProcess() []store.Entry {
	if next := slices.IndexFunc(f.after, func(e store.Entry) bool { return e.Kind == store.KindStart }); next >= 0 {
		return f.after[:next]
	}
	return f.after
}

func (f *facts) casualties() string {
	if failed := len(ofKind(slices.Concat(f.life, f.untilNextProcess()), relay.Unserved)); failed > 0 {
		return " That failed " + count(failed, "call") + " in flight."
	}
	return ""
}

func (f *facts) leftovers() string {
	pids := map[int]bool{}
	for _, entry := range ofKind(slices.Concat(f.life, f.untilNextProcess()), store.KindLeftover) {
		pids[entry.PID] = true
	}
	if len(pids) == 0 {
		return ""
	}
	return "mcptend also stopped " + count(len(pids), "process") + " that the server had started."
}

func (f *facts) verdict() string {
	if e := f.Ending; e != nil && !e.IsFailure() && (e.Kind == lifecycle.Requested || f.casualties() == "") {
		return "Not a failure."
	}
	return ""
}

// present says where things stand, unless the ending has said it.
func (f *facts) present() string {
	switch {
	case f.Live && f.State == lifecycle.Idle:
		return "It is idle, and starts again at the next request."
	case f.Live && f.PID != 0 && f.Ending != nil && f.State != lifecycle.Stopping:
		return fmt.Sprintf("It was started again, and is %s as pid %d.%s", f.State, f.PID, interruptions(f.after))
	case f.Live && f.PID != 0:
		return fmt.Sprintf("It is %s as pid %d.%s", f.State, f.PID, interruptions(f.after))
	case f.Live:
		return fmt.Sprintf("It is %s.", f.State)
	case f.State == lifecycle.Failed && f.Restarts > 1 && f.Ending != nil && f.Ending.Kind != lifecycle.Lost:
		return "mcptend gave up after " + count(f.Restarts, "restart") + "."
	}
	return ""
}

// interruptions tells of the cancels that a running process has outlived.
func interruptions(log []store.Entry) string {
	cancels := ofKind(log[lastIndex(log, store.KindStart)+1:], relay.Cancel, relay.Timeout)
	if len(cancels) == 0 {
		return ""
	}
	last := cancels[len(cancels)-1]
	return fmt.Sprintf(" At %s a call was interrupted: %s. An interrupt ends only that call, and the same process carried on.",
		last.Time.Local().Format("15:04:05"), last.Text)
}

// history tells what else the server went through before its last ending.
func (f *facts) history() (notes []string) {
	var failures []store.Entry
	for _, entry := range ofKind(f.earlier, store.KindEnding) {
		if entry.Ending != nil && entry.Ending.IsFailure() {
			failures = append(failures, entry)
		}
	}
	if n := len(failures); n > 0 {
		notes = append(notes, fmt.Sprintf("Before that it had failed %s and been restarted; the last time, it %s.", count(n, "time"), failures[n-1].Ending.Describe()))
	}
	if n := len(ofKind(f.life, relay.Cancel)); n > 0 && !f.Ending.AfterCancel {
		notes = append(notes, fmt.Sprintf("It had outlived %s.", count(n, "interrupted call")))
	}
	if n := len(ofKind(f.life, store.KindNoise)); n > 0 {
		notes = append(notes, fmt.Sprintf("It had printed %s of text on stdout, which mcptend kept from the host.", count(n, "line")))
	}
	return notes
}

// advice says what to do next, if anything.
func (f *facts) advice() string {
	switch e := f.Ending; {
	case e == nil, e.Kind == lifecycle.Requested && (e.Step == lifecycle.StepEOF || e.Step == ""):
		return "Nothing needs doing."
	case e.Kind == lifecycle.Requested:
		return "If the server was still cleaning up, raise --grace. If it ignores EOF, ask its author to exit when stdin closes."
	case e.Kind == lifecycle.Lost:
		return "Reconnect it in its host. mcptend stops whatever the keeper left running."
	case wasKilled(e):
		return "Look for what sent it: the out-of-memory killer (see dmesg), a clean-up script or a person."
	case e.Kind == lifecycle.StartFailed:
		return "Fix that, check it with \"mcptend doctor -- COMMAND\", and reconnect it in its host."
	case e.AfterCancel:
		return "The Python SDK 1.x does this. Add --cancel hide to its run flags, so that it is not told of cancels and keeps its state."
	case e.Kind == lifecycle.Exited && f.casualties() == "":
		return "Nothing needs doing."
	case !f.Live && f.State == lifecycle.Failed:
		return "Fix the fault in the server, and reconnect it in its host."
	}
	return "The fault is the server's. To see the request behind it, add --trace to its run flags."
}
