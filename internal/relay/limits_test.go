package relay

import (
	"fmt"
	"strings"
	"testing"
)

func expect(t *testing.T, effects []Effect, want string) {
	t.Helper()
	var got []string
	for _, effect := range effects {
		got = append(got, show(effect))
	}
	if all := strings.Join(got, "\n"); !strings.Contains(all, want) {
		t.Errorf("got %.300q, want %q in it", all, want)
	}
}

func call(id, padding int) string {
	return fmt.Sprintf(`host @{"id":%d,"method":"tools/call","x":"%s"}`, id, strings.Repeat("x", padding))
}

func TestOpenRequestsAreBounded(t *testing.T) {
	s := newScene()
	s.play("start")
	line := s.read(expand.Replace(`@{"id":1,"method":"ping"}`))
	for range maxOpen {
		s.FromHost(0, 1, line)
	}
	expect(t, s.play(call(2, 0)), `"id":2,"error":{"code":-31004`)
	s.play(`server @{"id":1,"result":{}}`)
	expect(t, s.play(call(2, 0)), "> server")
}

func TestQueuedBytesAreBounded(t *testing.T) {
	s := newScene()
	s.options.MaxMessage = minBacklog
	s.play(call(1, minBacklog/2))
	s.play(call(2, minBacklog/2))
	expect(t, s.play(call(3, 0)), `"id":3,"error":{"code":-31004`)
}

func TestARequestTooLargeToKeepFailsWithItsProcess(t *testing.T) {
	s := newScene()
	s.play("start")
	s.keptBytes = maxKeptBytes
	s.play(call(1, 0))
	expect(t, s.play("crash last-line-unread"), `"id":1,"error":{"code":-31001`)
}

func TestCancelledIDsAreForgottenInTheEnd(t *testing.T) {
	s := newScene()
	s.play("start")
	for id := range maxRetired + 10 {
		s.play(call(id, 0))
		s.play(fmt.Sprintf(`host @{"method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	}
	if got := len(s.server.pending); got != maxRetired {
		t.Errorf("%d ids are reserved, want %d", got, maxRetired)
	}
}
