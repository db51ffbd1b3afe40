package main

import (
	"context"
	"errors"

	"dspgen/internal/space"
)

func (a *app) openTenant(context.Context, string) (space.Space, error) {
	return nil, errors.ErrUnsupported
}
