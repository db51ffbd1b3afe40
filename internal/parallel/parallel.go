// Package parallel works through a list side by side.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Cores is the number of jobs for work that computes.
func Cores() int { return runtime.GOMAXPROCS(0) }

// Map gives f of each item, in their order. It makes at most jobs calls at once, and starts no more after a failure.
func Map[In, Out any](jobs int, items []In, f func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(jobs)
	for i, item := range items {
		group.Go(func() (err error) {
			if failed.Err() == nil {
				results[i], err = f(item)
			}
			return err
		})
	}
	return results, group.Wait()
}

// Each is Map for calls with no result.
func Each[In any](jobs int, items []In, f func(In) error) error {
	_, err := Map(jobs, items, func(item In) (struct{}, error) { return struct{}{}, f(item) })
	return err
}

// Outcome is what one call gave.
type Outcome[Out any] struct {
	Value Out
	Err   error
}

// All is Map on all cores that goes on after a failure, so that every mistake is reported at once.
func All[In, Out any](items []In, f func(In) (Out, error)) []Outcome[Out] {
	outcomes, _ := Map(Cores(), items, func(item In) (Outcome[Out], error) {
		value, err := f(item)
		return Outcome[Out]{value, err}, nil
	})
	return outcomes
}
