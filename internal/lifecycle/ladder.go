package lifecycle

import "time"

// killPatience bounds the wait for processes that even SIGKILL does not end:
// those stuck in the kernel, or another user's.
const killPatience = 3 * time.Second

// Stop ends the server for good. The first trigger is the one recorded.
func (m *Machine) Stop(now time.Duration, trigger Trigger) []Effect {
	if m.phase == over {
		return nil
	}
	if m.owed = trigger == HostEOF && m.load.Waiting && m.want == wantRested && m.phase != resting; m.owed {
		return nil
	}
	// What a host sent before its EOF is delivered first. So is an answer that we
	// owe, since a Node server outlives EOF while it has a question open.
	deliver := (trigger == HostEOF && m.load.Unsent || m.load.Asking) && m.want != wantReplaced && m.want != wantRested
	if m.want != wantStopped {
		m.want, m.trigger = wantStopped, trigger
	}
	switch {
	case m.phase == stopping || m.phase == sweeping, (m.phase == queueing || m.phase == draining) && deliver:
		return nil
	case m.alive() && deliver:
		if m.drain(now); m.trigger != HostEOF {
			return []Effect{Hold{}}
		}
		return nil
	case m.alive():
		return m.closeStdin(now)
	}
	return m.finish()
}

// Replace swaps the process for a new one, once its calls in flight have
// finished or had the grace period.
func (m *Machine) Replace(now time.Duration) []Effect {
	if m.Leaving() {
		return nil
	}
	m.history.failures = 0
	switch m.phase {
	case resting, backingOff:
		return m.spawn(false)
	case running:
		m.want, m.trigger = wantReplaced, Command
		m.drain(now)
		return []Effect{Hold{}}
	case draining, stopping, sweeping:
		m.want, m.trigger, m.next = wantReplaced, Command, plan{action: restart}
	case queueing, over:
	}
	return nil
}

// Broke reports that the process runs but is of no use. It is stopped, and
// counts as crashed. The fault reads like "closed its stdout".
func (m *Machine) Broke(now time.Duration, fault string) []Effect {
	if !m.alive() {
		return nil
	}
	if m.want == wantUp {
		m.process.fault = fault
	}
	return append([]Effect{Settle{Ending: Ending{Kind: Crashed, ExitCode: -1, Cause: fault}}}, m.closeStdin(now)...)
}

// Hurry skips the rest of the grace period of a server that is known to ignore EOF.
func (m *Machine) Hurry(now time.Duration) []Effect {
	if m.phase != stopping || m.process.step != StepEOF {
		return nil
	}
	return m.climb(now)
}

func (m *Machine) drain(now time.Duration) {
	m.enter(draining)
	m.arm(now + m.policy.Grace)
}

func (m *Machine) drained() bool {
	if m.want == wantStopped {
		return (m.trigger != HostEOF || !m.load.Unsent) && !m.load.Asking
	}
	return !m.load.InFlight && !m.load.Asking
}

func (m *Machine) closeStdin(now time.Duration) []Effect {
	m.enter(stopping)
	m.process.step, m.process.closedAt, m.process.closedBy = StepEOF, now, m.trigger
	m.arm(now + m.policy.Grace)
	return []Effect{CloseStdin{}}
}

// climb takes the next rung.
func (m *Machine) climb(now time.Duration) []Effect {
	switch step := m.process.step; {
	case step == StepTerm, step != StepKill && m.policy.SkipTerm:
		m.process.step = StepKill
		m.arm(now + killPatience + m.policy.SweepPatience)
	case step == StepKill:
		if m.phase == stopping {
			return m.Exited(now, Exit{Code: 1, Cause: "could not be killed"})
		}
		return m.Swept(now)
	default:
		m.process.step = StepTerm
		m.arm(now + m.policy.TermGrace)
	}
	return []Effect{Signal{m.process.step}}
}

// sweep puts what is left of the tree on the ladder, or keeps it there.
func (m *Machine) sweep(now time.Duration) []Effect {
	m.phase = sweeping
	if step := m.process.step; step == StepTerm || step == StepKill {
		if !m.armed {
			m.arm(now)
		}
		return []Effect{Signal{step}, Sweep{}}
	}
	return append(m.climb(now), Sweep{})
}
