package mcptend

import (
	"context"
	"errors"
)

func (r *run) liveRemote(context.Context) { r.fail(errors.New("remote servers are not supported yet")) }
