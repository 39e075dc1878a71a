package remote

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"strings"
	"sync/atomic"
)

// maxOffers is how often a POST is offered to a server that turns it away unread.
const maxOffers = 3

// errUnsent marks the failure of a POST that the server cannot have acted on.
var errUnsent = errors.New("the request was not sent")

// atMostOnce keeps net/http from repeating a POST that may have run. Given a way
// to rewind the body, that does so after an HTTP/2 PROTOCOL_ERROR, without
// limit, and after any hang-up if there is an Idempotency-Key header.
type atMostOnce struct{ next http.RoundTripper }

func (t atMostOnce) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if req.GetBody == nil {
		return t.next.RoundTrip(req)
	}
	req.Body.Close()
	for range maxOffers {
		if resp, err = t.offer(req); err == nil || !wasTurnedAway(err) {
			return resp, err
		}
	}
	return nil, mark(err, errUnsent)
}

func (t atMostOnce) offer(original *http.Request) (_ *http.Response, err error) {
	var connecting, unanswered atomic.Bool
	req := original.WithContext(httptrace.WithClientTrace(original.Context(), &httptrace.ClientTrace{
		GetConn:              func(string) { connecting.Store(true) },
		GotConn:              func(httptrace.GotConnInfo) { connecting.Store(false); unanswered.Store(true) },
		GotFirstResponseByte: func() { unanswered.Store(false) },
	}))
	if req.Body, err = original.GetBody(); err != nil {
		return nil, err
	}
	// A caller's own RoundTripper may need the body again, to sign it or to meet a challenge.
	req.GetBody = func() (io.ReadCloser, error) {
		if unanswered.Load() {
			return nil, errors.New("the server gave no answer")
		}
		return original.GetBody()
	}
	if _, bare := t.next.(*http.Transport); bare { // which then says why it would have tried again
		req.GetBody = nil
	}
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		return resp, nil
	} else if connecting.Load() {
		return nil, mark(err, errUnsent)
	}
	// net/http wraps the cause in advice for programmers.
	text, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "http2: Transport: cannot retry err ["), "] after Request.Body")
	return nil, &marked{text, []error{err}}
}

// wasTurnedAway knows net/http's errors for a connection that the server was closing
// or found too busy. It exports none of them, and others may quote the server.
func wasTurnedAway(err error) bool {
	return regexp.MustCompile(`^(stream error: stream ID \d+; REFUSED_STREAM; received from peer` +
		`|http2: Transport received Server's graceful shutdown GOAWAY` +
		`|http2: client conn could not be established` +
		`|http: server closed idle connection)$`).MatchString(err.Error())
}
