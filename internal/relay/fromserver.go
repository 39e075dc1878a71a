package relay

import (
	"bytes"
	"fmt"
	"time"

	"github.com/mcptend/mcptend/internal/wire"
)

// FromServer takes a line that the current process wrote to its stdout.
func (r *Relay) FromServer(now time.Duration, line wire.Line) []Effect {
	r.now = now
	switch {
	case line.Fault != wire.Sound:
		r.faultFromServer(line)
	case r.server == nil:
		r.drop(line.Raw, "a message from a process that was given up")
	case line.Glued && r.server.isEcho(line):
		r.effects = append(r.effects, Noise{line.Raw})
	case r.server.echoes.repeats(line):
		r.drop(line.Raw, "a message that the server had just printed as part of a log line")
	default:
		batch := r.serverBatch(line)
		for i := range line.Messages {
			r.messageFromServer(&line.Messages[i], batch)
		}
	}
	return r.done()
}

func (r *Relay) serverBatch(line wire.Line) *wire.Packet {
	if r.options.Shared {
		return nil // its members may be for different hosts, and none sent a batch
	}
	return batchOf(line.Packet)
}

func (r *Relay) messageFromServer(m *wire.Message, batch *wire.Packet) {
	switch m.Kind {
	case wire.Response:
		if m.Result != nil || m.Error.IsObject() {
			r.answerFromServer(m, batch)
			return
		}
		r.dropAs(Invalid, m.Raw, "an answer whose error is not an object")
		r.spoil(m, batch, wire.Malformed, fmt.Sprintf("%s Its error was %.1000s", malformed, m.Error))
	case wire.Request:
		r.askHost(m, batch)
	case wire.Notification:
		r.noticeFromServer(m, batch)
	case wire.Invalid:
		r.dropAs(Invalid, m.Raw, "a member of a batch that is not JSON-RPC")
		r.spoil(m, batch, wire.Malformed, malformed)
	}
}

const malformed = "the server's answer is not valid JSON-RPC, and was dropped. The outcome of this request is unknown."

func (r *Relay) faultFromServer(line wire.Line) {
	switch {
	case line.Fault == wire.Cut:
		r.dropAs(Invalid, line.Raw, "half a message, cut off by the end of the server's output")
	case line.Fault == wire.Oversize:
		r.dropAs(Invalid, line.Raw, "a line from the server over --max-message")
		r.spoilAll(line, wire.TooLarge, r.tooLarge("the server's message"))
	case meantAsProtocol(line):
		r.dropAs(Invalid, line.Raw, "a message from the server that is not valid JSON-RPC")
		r.spoilAll(line, wire.Malformed, malformed)
	default:
		r.effects = append(r.effects, Noise{line.Raw})
	}
}

// meantAsProtocol tells a faulty message from a log line that quotes one.
func meantAsProtocol(line wire.Line) bool {
	return len(line.Messages) > 0 && line.Messages[0].Tagged && bytes.HasPrefix(bytes.TrimLeft(line.Raw, "[ \t"), []byte("{"))
}

func (r *Relay) spoilAll(line wire.Line, code wire.Code, text string) {
	batch := r.serverBatch(line)
	for i := range line.Messages {
		r.spoil(&line.Messages[i], batch, code, text)
	}
}

// spoil ends the request that an unusable message was, or answered.
func (r *Relay) spoil(m *wire.Message, batch *wire.Packet, code wire.Code, text string) {
	if r.server == nil || !m.Tagged || m.ID.Key() == "" {
		return
	}
	failure := wire.NewError(m.ID, code, text)
	if m.Method != "" {
		r.toServer(failure, batch)
	} else if r.server.answered(m.ID) != nil {
		packet, _ := wire.Scan(failure)
		r.answerFromServer(&packet.Messages[0], batch)
	}
}

func (r *Relay) answerFromServer(m *wire.Message, batch *wire.Packet) {
	s := r.server
	req := s.answered(m.ID)
	if req == nil {
		r.dropAs(Invalid, m.Raw, "an answer that nobody awaits")
		return
	}
	s.forget(req)
	switch {
	case req.then != nil:
		req.then(m)
	case !req.awaited():
		r.dropAs(LateAnswer, m.Raw, "a late answer to the cancelled "+req.String())
		s.suspect = s.suspect || req.cancelSent && r.session.hello != nil
		if r.claimTask(req, m) {
			r.noteTaskStatus(m.Task, m.Result)
			r.abandonTask(m.Task.Text())
		}
	case r.options.Shared && req.item != nil && r.namesAnothersTask(req.host, &req.item.message): // a new process gave the name to another's
		r.fail(req, wire.InvalidParams, noSuchTask)
	case req.listening() && req.item != nil && s.held && s.closed: // it ends because we stop the process, and the next takes it up
		r.requeue(req)
	default:
		s.served = true
		r.learn(req, m)
		r.trackTask(req, m)
		r.noteInputs(req, m)
		if r.options.Shared {
			r.noteElicitations(req.host, m)
		}
		r.answer(req, m.Raw.Replace(translate(m.ID, req.id), req.listenEdit(m), r.ownTasksOnly(req, m)), batch)
	}
}

// answered returns the request that an answer's id names. Some servers quote
// every number, which some hosts accept.
func (s *server) answered(id wire.Value) *request {
	req := s.pending[id.Key()]
	if s.keepsNumbers = s.keepsNumbers || req != nil && !id.IsString(); req == nil && !s.keepsNumbers {
		if quoted := s.pending[wire.Key(id.Text())]; quoted != nil && !quoted.wireID.IsString() {
			return quoted
		}
	}
	return req
}

func (r *Relay) noticeFromServer(m *wire.Message, batch *wire.Packet) {
	switch {
	case m.Method == wire.Progress:
		r.progressFromServer(m, batch)
	case m.Method == wire.Cancelled:
		r.cancelFromServer(m, batch)
	case m.Subscription() != nil:
		r.listenEvent(m, batch)
	default:
		hosts := r.recipients(m)
		for _, h := range hosts {
			r.toHost(h, m.Raw, batch)
		}
		if len(hosts) == 0 && m.Method != wire.Log {
			r.drop(m.Raw, fmt.Sprintf("%.100s, which is not certainly any one host's", m.Method))
		}
		r.noteTaskStatus(m.Task, m.Params)
	}
}

func (r *Relay) progressFromServer(m *wire.Message, batch *wire.Packet) {
	token := m.Params.Get("progressToken")
	req := r.server.tokens[token.Key()]
	if req == nil || !req.awaited() && req.task == "" || r.hosts[req.host.id] == nil {
		r.dropAs(StrayProgress, m.Raw, "progress that nobody awaits")
		return
	}
	if req.inTimed != nil {
		req.deadline = r.now + r.options.CallTimeout
		r.timed.MoveToBack(req.inTimed)
	}
	value := m.Params.Get("progress").Float()
	if req.resent && req.progress != nil && value <= *req.progress {
		r.drop(m.Raw, "progress that the host saw before the restart")
		return
	}
	req.progress = &value
	r.toHost(req.host, m.Raw.Replace(translate(token, req.token)), batch)
}
