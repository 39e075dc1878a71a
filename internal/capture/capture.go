// Package capture hands a caller a result as the server sent it. The SDK's
// types drop unknown fields and round large numbers.
package capture

import (
	"context"
	"encoding/json"
	"sync/atomic"
)

// Slot holds the last result of the requests made with its context.
type Slot struct {
	result atomic.Pointer[json.RawMessage]
}

type key struct{}

// With returns a context whose requests fill the slot.
func With(ctx context.Context) (context.Context, *Slot) {
	slot := new(Slot)
	return context.WithValue(ctx, key{}, slot), slot
}

// From returns the context's slot, or nil.
func From(ctx context.Context) *Slot {
	slot, _ := ctx.Value(key{}).(*Slot)
	return slot
}

// Put stores a result. A nil slot ignores it.
func (s *Slot) Put(result json.RawMessage) {
	if s != nil {
		s.result.Store(&result)
	}
}

// Get returns the result, or nil if none came.
func (s *Slot) Get() json.RawMessage {
	if result := s.result.Load(); result != nil {
		return *result
	}
	return nil
}
