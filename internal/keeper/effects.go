package keeper

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/mcptend/mcptend/internal/lifecycle"
	"github.com/mcptend/mcptend/internal/link"
	"github.com/mcptend/mcptend/internal/proc"
	"github.com/mcptend/mcptend/internal/relay"
	"github.com/mcptend/mcptend/internal/store"
	"github.com/mcptend/mcptend/internal/wire"
)

// perform carries out what lifecycle decided.
func (k *Keeper) perform(effects []lifecycle.Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case lifecycle.AwaitTurn:
			k.awaitTurn(e.Patience)
		case lifecycle.Spawn:
			k.spawn()
		case lifecycle.Hold:
			k.relay.Hold()
		case lifecycle.CloseStdin:
			k.closeStdin()
		case lifecycle.Signal:
			k.signal(e.Step)
		case lifecycle.Settle:
			k.settle(e)
		case lifecycle.Ended:
			k.ended(e.Ending)
		case lifecycle.Retry:
			k.retry(e.Delay)
		case lifecycle.Sweep:
			k.sweep()
		case lifecycle.Finish:
			k.conclude(e)
		}
	}
}

// route carries out what relay decided.
func (k *Keeper) route(effects []relay.Effect) {
	var faults []string
	var strangers []relay.PassOn
	var replace *relay.Replace
	for _, effect := range effects {
		switch e := effect.(type) {
		case relay.ToServer:
			k.trace(store.KindToServer, e.Line, 0)
			k.server.stdin.putLine(e.Line)
			k.server.sent += int64(len(e.Line)) + 1
			// Hosts' requests are refused long before this; answers to its own are not.
			if k.server.stdin.backlog() > 3*k.spec.relayOptions().Backlog() {
				faults = append(faults, "stopped reading its stdin")
			}
		case relay.ToHost:
			k.trace(store.KindToHost, e.Line, e.Latency)
			k.deliver(k.hosts[e.Host], e.Line)
		case relay.Noise:
			k.noise(e.Text)
		case relay.Note:
			k.log(store.Event{Kind: string(e.Kind), Reason: string(e.Reason), Text: e.Text, Message: k.traced(e.Line)})
		case relay.Identified:
			k.identified(k.hosts[e.Host], e.Name, e.Version)
		case relay.Matched:
			k.hosts[e.Host].control.putLine(link.Message{Kind: link.Matched}.Encode())
		case relay.PassOn:
			strangers = append(strangers, e)
		case relay.Remember:
			k.remember(e.Memory)
		case relay.Replace:
			replace = &e
		case relay.Broke:
			if k.distrustMemory(); e.Final {
				k.life.ForgoRestarts()
			}
			faults = append(faults, e.Fault)
		}
	}
	// Last, so that the lines above go out first.
	for _, fault := range faults {
		k.broke(fault)
	}
	for _, stranger := range strangers {
		k.passOn(stranger)
	}
	if replace != nil {
		k.tell("restarting the server: %s", replace.Why)
		k.log(store.Event{Kind: store.KindCommand, Reason: store.ReasonRoots, Text: "restarting: " + replace.Why})
		k.postponeRestarts()
		k.perform(k.life.Replace(k.now))
	}
}

func (k *Keeper) broke(fault string) {
	k.server.probed = k.server.probed || k.relay.Examine(0).Probed // the relay is about to forget
	k.perform(k.life.Broke(k.now, fault))
}

func (k *Keeper) settle(e lifecycle.Settle) {
	var unread int64
	if k.server != nil {
		e.Ending.Stderr, unread = k.server.lastWords(), k.server.cutInput()
	}
	loss := lossOf(e.Ending)
	loss.Blameless, loss.Unread = e.Blameless, unread
	k.route(k.relay.Lost(k.now, loss))
	if k.life.Leaving() {
		k.route(k.relay.Refuse(k.now, loss))
	}
}

func lossOf(ending lifecycle.Ending) relay.Loss {
	encoded, _ := json.Marshal(ending) // every Ending can be encoded
	loss := relay.Loss{What: ending.Describe(), Stderr: ending.Stderr, Data: wire.Field("ending", encoded)}
	if ending.Kind == lifecycle.Requested {
		loss.What = fmt.Sprintf("was stopped (%s) and %s", ending.Trigger, loss.What)
	}
	return loss
}

func (k *Keeper) ended(ending lifecycle.Ending) {
	record := k.edit()
	k.log(store.Event{Kind: store.KindEnding, PID: record.PID, Ending: &ending, Text: "the server " + ending.Describe()})
	record.PID, record.Ending, record.Ended = 0, &ending, time.Now()
	if ending.Kind == lifecycle.StartFailed {
		k.distrustMemory()
	}
	if ending.Kind == lifecycle.Requested && ending.Step != "" {
		k.store.SetIgnoresEOF(record.Key, ending.Step != lifecycle.StepEOF && k.server.spoke)
	}
}

func (k *Keeper) retry(delay time.Duration) {
	when := "now"
	if delay > 0 {
		when = "in " + delay.String()
	}
	k.log(store.Event{Kind: store.KindRetry, Text: "starting it again " + when})
	k.tell("the server %s; starting it again %s", k.diary.record.Ending.Describe(), when)
}

func (k *Keeper) conclude(finish lifecycle.Finish) {
	k.route(k.relay.Refuse(k.now, lossOf(finish.Ending)))
	k.outcome = &finish
	text := "nothing is left running"
	if k.spec.KillMain {
		text = "the server has gone; under --kill main, what it started is left alone"
	}
	if k.server != nil { // its sweep never finished
		text = "some of the server's processes outlived SIGKILL"
	}
	if finish.Code != 0 {
		text = "giving up: the server " + finish.Ending.Describe()
		if finish.Ending.Kind == lifecycle.StartFailed && finish.Ending.Cause == "" {
			text += " before it sent any message"
		}
		if k.tell("%s", text); len(k.hosts) > 1 && finish.Ending.Stderr != "" {
			k.tell("its last stderr lines:\n%s", finish.Ending.Stderr)
		}
		if strings.Contains(finish.Ending.Cause, proc.NotFound+proc.OnPath) { // said but not stored, like any value of the environment
			k.tell("PATH is %s", proc.SearchPath(k.spec.command().Env))
		}
	}
	k.log(store.Event{Kind: store.KindFinish, Text: text})
}
