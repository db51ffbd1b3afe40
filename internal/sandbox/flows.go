package sandbox

import (
	"context"

	"dspgen/internal/object"
	"dspgen/internal/sandbox/engine"
)

func (s *Sandbox) refresh() error { return s.shelf.scan() }

func (s *Sandbox) execute(_ context.Context, task object.Task) (string, error) {
	return "", engine.Unsupportedf("the task %s/%s", task.Application, task.Activity)
}
