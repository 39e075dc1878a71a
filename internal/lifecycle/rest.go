package lifecycle

import "time"

// planRest sets the one deadline that a running process can have.
func (m *Machine) planRest() {
	if m.phase != running {
		return
	}
	if m.armed = false; m.policy.Idle > 0 && !m.load.Engaged {
		m.arm(m.usedAt + m.policy.Idle)
	}
	if end := m.leftAt + m.policy.Linger; m.hosts == 0 && m.policy.Linger > 0 && (!m.armed || end < m.deadline) {
		m.arm(end)
	}
}

// rest stops a process that nobody is using.
func (m *Machine) rest(now time.Duration) []Effect {
	switch {
	case m.hosts == 0 && now < m.leftAt+m.policy.Linger:
		return m.Stop(now, IdleTimeout)
	case m.hosts == 0:
		return m.Stop(now, Linger)
	}
	m.want, m.trigger = wantRested, IdleTimeout
	return append([]Effect{Hold{}}, m.closeStdin(now)...)
}
