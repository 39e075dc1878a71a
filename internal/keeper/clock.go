package keeper

import "time"

const (
	// lateness is how overdue a timer may be before we conclude that this
	// process, or the whole machine, was suspended.
	lateness    = 250 * time.Millisecond
	shortestNap = 100 * time.Millisecond
)

// clock tells how long the keeper has been awake, and wakes it. While a
// deadline is pending it naps in short stretches, so that a suspension shows
// as a late timer and can be left out. With none pending it never wakes.
type clock struct {
	origin    time.Time
	suspended time.Duration
	timer     *time.Timer
	due       time.Duration
	armed     bool
}

func newClock(wake func()) *clock {
	c := &clock{origin: time.Now(), timer: time.AfterFunc(time.Hour, wake)}
	c.timer.Stop()
	return c
}

func (c *clock) now() time.Duration {
	now := time.Since(c.origin) - c.suspended
	if limit := c.due + lateness; c.armed && now > limit {
		c.suspended += now - limit
		return limit
	}
	return now
}

// wakeBy makes sure of a wake-up no later than the deadline.
func (c *clock) wakeBy(now, deadline time.Duration) {
	left := deadline - now
	nap := min(left, max(left/8, shortestNap))
	if !c.armed || now+nap < c.due {
		c.due, c.armed = now+nap, true
		c.timer.Reset(nap)
	}
}

func (c *clock) woke() { c.armed = false }
