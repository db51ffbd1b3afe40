package space_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
	"dspgen/internal/space/spacetest"
)

var (
	reset    = &space.Error{Kind: space.Unavailable, Reason: "connection reset"}
	table    = generator.Table{Name: "T", Columns: []cqn.Field{{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}}}}.Generate().Object
	emptying = generator.Chain{Name: "C", Before: []object.Task{object.TaskFor(object.LocalTable, "T")}}.Generate()[0].Object
)

func newBox(t *testing.T, options sandbox.Options, objects ...object.Object) *sandbox.Sandbox {
	box := sandbox.InMemory(options, objects...)
	t.Cleanup(func() { _ = box.Close() })
	return box
}

func TestAWriteHappensOnceWhetherOrNotItsFirstAttemptLanded(t *testing.T) {
	renamed, _ := emptying.With(object.LabelKey, []byte(`"New"`))
	other := generator.Chain{Name: "D", Before: emptying.Chain().Tasks()}.Generate()[0].Object
	calls := map[string]func(context.Context, space.Space) error{
		"create": func(ctx context.Context, s space.Space) error { return s.Create(ctx, other) },
		"update": func(ctx context.Context, s space.Space) error { return s.Update(ctx, renamed) },
		"delete": func(ctx context.Context, s space.Space) error { return s.Delete(ctx, object.TaskChain, "C") },
		"run":    func(ctx context.Context, s space.Space) error { return wantLog(s.RunChain(ctx, "C")) },
		"retry":  func(ctx context.Context, s space.Space) error { return wantLog(s.RetryChain(ctx, "C")) },
	}
	for verb, call := range calls {
		for _, lands := range []bool{true, false} {
			failure := errors.New("out of memory")
			box := newBox(t, sandbox.Options{BeforeTask: func(context.Context, object.Task) error { return failure }}, table, emptying)
			if _, err := box.RunChain(t.Context(), "C"); err != nil {
				t.Fatal(err)
			}
			failure = nil
			attempts, carriedOut := 0, 0
			flaky := spacetest.Intercepted{Space: box, Around: func(c spacetest.Call, proceed func() error) error {
				if c.Verb != verb {
					return proceed()
				}
				if attempts++; attempts == 1 && !lands {
					return reset
				}
				carriedOut++
				if err := proceed(); err != nil || attempts > 1 {
					return err
				}
				return reset
			}}
			if err := call(t.Context(), space.Patient(flaky, space.Patience{Wait: spacetest.NoWait})); err != nil || carriedOut != 1 {
				t.Errorf("%s, landing at first: %v: carried out %d times, error %v", verb, lands, carriedOut, err)
			}
		}
	}
}

func wantLog(id space.LogID, err error) error {
	if err == nil && id == 0 {
		return errors.New("no log id")
	}
	return err
}

func TestACreateThatLandsLateIsNoFailure(t *testing.T) {
	attempts := 0
	late := spacetest.Intercepted{Space: newBox(t, sandbox.Options{}), Around: func(c spacetest.Call, proceed func() error) error {
		if c.Verb == "create" {
			if attempts++; attempts == 1 {
				return reset
			}
			_ = proceed()
		}
		return proceed()
	}}
	if err := space.Patient(late, space.Patience{Wait: spacetest.NoWait}).Create(t.Context(), table); err != nil {
		t.Fatal(err)
	}
}

func TestPatienceIsBounded(t *testing.T) {
	for kind, want := range map[space.Kind]int{space.Unavailable: 6, space.Throttled: 11, space.Rejected: 1, space.NotLoggedIn: 1} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			down := spacetest.Intercepted{Around: func(spacetest.Call, func() error) error {
				attempts++
				return &space.Error{Kind: kind, RetryAfter: time.Minute}
			}}
			if _, err := space.Patient(down, space.Patience{}).List(t.Context(), object.View); !space.Is(err, kind) || attempts != want {
				t.Errorf("kind %d: %d attempts, want %d; error %v", kind, attempts, want, err)
			}
		})
	}
}

func TestOneThrottledCallHoldsAllBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var mu sync.Mutex
		var at []time.Duration
		patient := space.Patient(spacetest.Intercepted{Around: func(spacetest.Call, func() error) error {
			mu.Lock()
			defer mu.Unlock()
			if at = append(at, time.Since(start)); len(at) == 1 {
				return &space.Error{Kind: space.Throttled, RetryAfter: 42 * time.Second}
			}
			return nil
		}}, space.Patience{})
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() { _, _ = patient.List(t.Context(), object.View) })
			synctest.Wait()
		}
		calls.Wait()
		if want := []time.Duration{0, 42 * time.Second, 42 * time.Second, 42 * time.Second}; !slices.Equal(at, want) {
			t.Errorf("calls at %v, want %v", at, want)
		}
	})
}

func TestCancellingEndsAWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	throttled := spacetest.Intercepted{Around: func(spacetest.Call, func() error) error {
		cancel()
		return &space.Error{Kind: space.Throttled, RetryAfter: 5 * time.Minute}
	}}
	if _, err := space.Patient(throttled, space.Patience{}).List(ctx, object.View); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
