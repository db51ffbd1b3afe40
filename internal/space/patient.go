package space

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"dspgen/internal/compare"
	"dspgen/internal/object"
)

// The bounds of one call's patience.
const (
	maxOutages      = 6
	maxThrottleWait = 10 * time.Minute
)

// Wait passes time, or fails with the context's error.
type Wait func(ctx context.Context, d time.Duration) error

// Sleep is the Wait that takes real time.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Patience adjusts Patient. Its zero value is ready for use.
type Patience struct {
	// Wait is Sleep unless a test replaces it.
	Wait Wait
	// Retrying is told of each failure that will be tried again.
	Retrying func(cause error, after time.Duration)
}

// Patient gives a space whose calls outlast throttling and short outages. Once the tenant throttles
// one call, all wait. A write or a start is repeated only after a look at whether it landed.
func Patient(inner Space, patience Patience) Space {
	if patience.Wait == nil {
		patience.Wait = Sleep
	}
	return &patient{inner: inner, Patience: patience}
}

// Persist repeats a call that changes nothing, such as a login, as a Patient space repeats its reads.
func Persist[T any](ctx context.Context, patience Patience, call func() (T, error)) (T, error) {
	return read(ctx, Patient(nil, patience).(*patient), call)
}

type patient struct {
	inner Space
	Patience

	mu       sync.Mutex
	resumeAt time.Time
}

// persist repeats a call. landed, which reads have none of, tells whether a call with no clear answer took effect.
func (p *patient) persist(ctx context.Context, call func() error, landed func() (bool, error)) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: time.Second, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: 30 * time.Second}
	var throttledFor time.Duration
	for outages := 0; ; {
		if err := p.holdBack(ctx); err != nil {
			return err
		}
		err := call()
		var failed *Error
		if !errors.As(err, &failed) {
			return err
		}
		pause := max(failed.RetryAfter, pauses.NextBackOff())
		switch failed.Kind {
		case Throttled:
			if throttledFor += pause; throttledFor > maxThrottleWait {
				return err
			}
			p.tell(err, pause)
			p.holdAll(pause)
			continue
		case Unavailable:
			if outages++; outages == maxOutages || pause > maxThrottleWait {
				return err
			}
			p.tell(err, pause)
			if err := p.Wait(ctx, pause); err != nil {
				return err
			}
		}
		// A refusal after an outage may be the tenant's answer to our own earlier attempt, which landed late.
		if outages > 0 && landed != nil {
			if done, err := landed(); done || err != nil {
				return err
			}
		}
		if failed.Kind != Unavailable {
			return err
		}
	}
}

func (p *patient) tell(cause error, after time.Duration) {
	if p.Retrying != nil {
		p.Retrying(cause, after)
	}
}

func (p *patient) holdAll(pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(pause); until.After(p.resumeAt) {
		p.resumeAt = until
	}
}

func (p *patient) holdBack(ctx context.Context) error {
	for waitedFor := (time.Time{}); ; {
		p.mu.Lock()
		until := p.resumeAt
		p.mu.Unlock()
		if until.Equal(waitedFor) || time.Until(until) <= 0 {
			return ctx.Err()
		}
		if err := p.Wait(ctx, time.Until(until)); err != nil {
			return err
		}
		waitedFor = until
	}
}

func read[T any](ctx context.Context, p *patient, call func() (T, error)) (result T, err error) {
	err = p.persist(ctx, func() (err error) { result, err = call(); return err }, nil)
	return result, err
}

func (p *patient) List(ctx context.Context, t object.Type) ([]Entry, error) {
	return read(ctx, p, func() ([]Entry, error) { return p.inner.List(ctx, t) })
}

func (p *patient) DeployTimes(ctx context.Context, t object.Type) (map[string]time.Time, error) {
	return read(ctx, p, func() (map[string]time.Time, error) { return p.inner.DeployTimes(ctx, t) })
}

func (p *patient) Read(ctx context.Context, t object.Type, name string) (object.Object, error) {
	return read(ctx, p, func() (object.Object, error) { return p.inner.Read(ctx, t, name) })
}

func (p *patient) Logs(ctx context.Context, name string) ([]Log, error) {
	return read(ctx, p, func() ([]Log, error) { return p.inner.Logs(ctx, name) })
}

func (p *patient) Log(ctx context.Context, id LogID) (Log, error) {
	return read(ctx, p, func() (Log, error) { return p.inner.Log(ctx, id) })
}

func (p *patient) Consent(ctx context.Context) (Consent, error) {
	return read(ctx, p, func() (Consent, error) { return p.inner.Consent(ctx) })
}

func (p *patient) Create(ctx context.Context, o object.Object) error {
	return p.persist(ctx, func() error { return p.inner.Create(ctx, o) }, func() (bool, error) { return p.isSaved(ctx, o) })
}

func (p *patient) Update(ctx context.Context, o object.Object) error {
	return p.persist(ctx, func() error { return p.inner.Update(ctx, o) }, func() (bool, error) {
		if saved, err := p.isSaved(ctx, o); !saved {
			return false, err
		}
		// An update may be there only to deploy what was saved before.
		entries, err := p.List(ctx, o.Type)
		return slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == o.Name && e.Status == Deployed }), err
	})
}

func (p *patient) isSaved(ctx context.Context, o object.Object) (bool, error) {
	found, err := p.Read(ctx, o.Type, o.Name)
	if Is(err, NotFound) {
		return false, nil
	}
	return err == nil && compare.Same(o, found), err
}

func (p *patient) Delete(ctx context.Context, t object.Type, name string) error {
	return p.persist(ctx, func() error { return p.inner.Delete(ctx, t, name) }, func() (bool, error) {
		_, err := p.Read(ctx, t, name)
		if Is(err, NotFound) {
			return true, nil
		}
		return false, err
	})
}

func (p *patient) CancelRun(ctx context.Context, id LogID) error {
	return p.persist(ctx, func() error { return p.inner.CancelRun(ctx, id) }, func() (bool, error) {
		run, err := p.Log(ctx, id)
		return err == nil && run.Status != Running, err
	})
}

func (p *patient) RunChain(ctx context.Context, chain string) (LogID, error) {
	return p.start(ctx, chain, p.inner.RunChain, func(before, now Log) bool { return now.ID != before.ID })
}

// A retry keeps its log, so it shows as a change to the newest one.
func (p *patient) RetryChain(ctx context.Context, chain string) (LogID, error) {
	return p.start(ctx, chain, p.inner.RetryChain, func(before, now Log) bool { return now.ChangedSince(before) })
}

func (p *patient) start(ctx context.Context, chain string, call func(context.Context, string) (LogID, error), started func(before, now Log) bool) (LogID, error) {
	before, err := p.newest(ctx, chain)
	if err != nil {
		return 0, err
	}
	var id LogID
	err = p.persist(ctx, func() (err error) { id, err = call(ctx, chain); return err }, func() (bool, error) {
		now, err := p.newest(ctx, chain)
		if err != nil || !started(before, now) {
			return false, err
		}
		id = now.ID
		return true, nil
	})
	return id, err
}

func (p *patient) newest(ctx context.Context, chain string) (Log, error) {
	runs, err := Runs(ctx, p, chain)
	return Newest(runs), err
}
