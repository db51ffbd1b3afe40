package main

import (
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
)

// openSandbox opens the folder that --sandbox names. The space is a *sandbox.Sandbox.
func (a *app) openSandbox() (space.Space, error) {
	box, err := sandbox.Open(a.sandboxDir, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	a.closeAtExit(box)
	return box, nil
}
