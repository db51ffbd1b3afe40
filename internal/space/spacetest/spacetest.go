// Package spacetest lets a test watch and disturb the calls to a space.
package spacetest

import (
	"context"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/space"
)

// Call is one call to a space. Name is an object's, or a type's for a list.
type Call struct{ Verb, Name string }

// Writes reports whether the call changes an object.
func (c Call) Writes() bool { return c.Verb == "create" || c.Verb == "update" || c.Verb == "delete" }

// Intercepted is a space whose calls go through Around, which decides whether they proceed and what they give.
type Intercepted struct {
	space.Space
	Around func(call Call, proceed func() error) error
}

// NoWait is a space.Wait that takes no time.
func NoWait(ctx context.Context, _ time.Duration) error { return ctx.Err() }

func through[T any](s Intercepted, verb, name string, call func() (T, error)) (T, error) {
	var result, none T
	if err := s.Around(Call{verb, name}, func() (err error) { result, err = call(); return err }); err != nil {
		return none, err
	}
	return result, nil
}

func (s Intercepted) List(ctx context.Context, t object.Type) ([]space.Entry, error) {
	return through(s, "list", string(t), func() ([]space.Entry, error) { return s.Space.List(ctx, t) })
}

func (s Intercepted) Read(ctx context.Context, t object.Type, name string) (object.Object, error) {
	return through(s, "read", name, func() (object.Object, error) { return s.Space.Read(ctx, t, name) })
}

func (s Intercepted) Create(ctx context.Context, o object.Object) error {
	return s.Around(Call{"create", o.Name}, func() error { return s.Space.Create(ctx, o) })
}

func (s Intercepted) Update(ctx context.Context, o object.Object) error {
	return s.Around(Call{"update", o.Name}, func() error { return s.Space.Update(ctx, o) })
}

func (s Intercepted) Delete(ctx context.Context, t object.Type, name string) error {
	return s.Around(Call{"delete", name}, func() error { return s.Space.Delete(ctx, t, name) })
}

func (s Intercepted) RunChain(ctx context.Context, chain string) (space.LogID, error) {
	return through(s, "run", chain, func() (space.LogID, error) { return s.Space.RunChain(ctx, chain) })
}

func (s Intercepted) RetryChain(ctx context.Context, chain string) (space.LogID, error) {
	return through(s, "retry", chain, func() (space.LogID, error) { return s.Space.RetryChain(ctx, chain) })
}

func (s Intercepted) Logs(ctx context.Context, name string) ([]space.Log, error) {
	return through(s, "logs", name, func() ([]space.Log, error) { return s.Space.Logs(ctx, name) })
}

func (s Intercepted) Log(ctx context.Context, id space.LogID) (space.Log, error) {
	return through(s, "log", "", func() (space.Log, error) { return s.Space.Log(ctx, id) })
}
