package main

import (
	"errors"

	"dspgen/internal/space"
)

func (a *app) openSandbox() (space.Space, error) { return nil, errors.ErrUnsupported }
