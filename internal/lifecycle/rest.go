package lifecycle

import "time"

// planRest sets the one deadline that a running process can have.
func (m *Machine) planRest() {
	switch {
	case m.phase != running:
	case m.hosts == 0 && m.policy.Linger > 0:
		m.arm(m.leftAt + m.policy.Linger)
	case m.policy.Idle > 0 && !m.load.Engaged:
		m.arm(m.usedAt + m.policy.Idle)
	default:
		m.armed = false
	}
}

// rest stops a process that nobody is using.
func (m *Machine) rest(now time.Duration) []Effect {
	if m.hosts == 0 {
		return m.Stop(now, Linger)
	}
	m.want, m.trigger = wantRested, IdleTimeout
	return append([]Effect{Hold{}}, m.closeStdin(now)...)
}
