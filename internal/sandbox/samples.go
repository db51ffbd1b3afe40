package sandbox

import "context"

func (s *Sandbox) refresh(_ context.Context) error { return s.shelf.scan() }
