package main

import (
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
)

// openSandbox opens the folder that --sandbox names, once. Commands that read rows find it in a.sandbox.
func (a *app) openSandbox() (space.Space, error) {
	if a.sandbox == nil {
		box, err := sandbox.Open(a.sandboxDir, sandbox.Options{})
		if err != nil {
			return nil, err
		}
		a.sandbox = box
		a.closeAtExit(box)
	}
	return a.sandbox, nil
}
