// Package runner starts task chains, follows them, and reports on their runs.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

const (
	firstPoll   = 20 * time.Millisecond
	slowestPoll = 10 * time.Second
	// How long a log may take to appear, or to show a retry.
	logDelay = time.Minute
)

// Runner runs chains in one space. It serves one command, and is not for concurrent use.
type Runner struct {
	Space space.Space
	// Steps gives the user's own name for a flow.
	Steps map[string]string
	// Progress, if set, sees the run after each look at its log.
	Progress func(Run)
	// Warn, if set, is told of a check that the space gives no facts for.
	Warn func(text string)
	// NoWait returns as soon as a run has started.
	NoWait bool

	definitions map[string]object.Chain
}

func (r *Runner) chain(ctx context.Context, name string) (object.Chain, error) {
	if chain, known := r.definitions[name]; known {
		return chain, nil
	}
	o, err := r.Space.Read(ctx, object.TaskChain, name)
	if err != nil {
		return object.Chain{}, err
	}
	if r.definitions == nil {
		r.definitions = map[string]object.Chain{}
	}
	r.definitions[name] = o.Chain()
	return r.definitions[name], nil
}

func underWay(log space.Log) bool { return log.ID != 0 && !ended(log) }

// current is the chain's run under way, or else its last. A start beside a run leaves a newer log, which has failed.
func (r *Runner) current(ctx context.Context, chain string) (space.Log, error) {
	logs, err := space.Runs(ctx, r.Space, chain)
	if len(logs) == 0 {
		return space.Log{}, err
	}
	return logs[max(0, slices.IndexFunc(logs, func(log space.Log) bool { return log.Status == space.Running }))], err
}

// Run starts the chain, or attaches to its run under way, and follows that to its end.
func (r *Runner) Run(ctx context.Context, chain string) (Run, error) {
	last, err := r.current(ctx, chain)
	if err != nil {
		return Run{}, err
	}
	if underWay(last) {
		return r.attach(ctx, chain, last.ID)
	}
	if err := r.refuseWhileRunning(ctx, HelperChain(chain)); err != nil {
		return Run{}, err
	}
	id, err := r.Space.RunChain(ctx, chain)
	if err == nil {
		return r.follow(ctx, chain, id, nil)
	}
	// Someone else may have started it since we looked.
	if last, lookErr := r.current(ctx, chain); lookErr == nil && underWay(last) {
		return r.attach(ctx, chain, last.ID)
	}
	return Run{}, err
}

func (r *Runner) refuseWhileRunning(ctx context.Context, chain string) error {
	last, err := r.current(ctx, chain)
	if err == nil && underWay(last) {
		return problem.New("%s is running (log %d) and loads the same target; wait for it with `dspgen run %[1]s`, or stop it with --cancel", chain, last.ID)
	}
	return err
}

// Cancel stops the chain's run under way and waits for it to end. The run's ID is 0 where there was none.
func (r *Runner) Cancel(ctx context.Context, chain string) (Run, error) {
	last, err := r.current(ctx, chain)
	if err != nil || !underWay(last) {
		return Run{}, err
	}
	if err := r.Space.CancelRun(ctx, last.ID); err != nil {
		return Run{}, err
	}
	return r.attach(ctx, chain, last.ID)
}

func (r *Runner) attach(ctx context.Context, chain string, id space.LogID) (Run, error) {
	run, err := r.follow(ctx, chain, id, nil)
	run.Attached = true
	return run, err
}

// follow polls until the run ends. A retry keeps its log, which shows the old failure until the tenant takes it up.
func (r *Runner) follow(ctx context.Context, chain string, id space.LogID, retried *space.Log) (Run, error) {
	run := Run{Chain: chain, LogID: id, Status: space.Running, Tasks: []Task{}}
	if r.NoWait {
		return run, nil
	}
	observer, began := r.observer(true), time.Now()
	pace := backoff.ExponentialBackOff{InitialInterval: firstPoll, Multiplier: 1.3, MaxInterval: slowestPoll}
	for {
		log, err := r.Space.Log(ctx, id)
		late := space.Is(err, space.NotFound) || err == nil && retried != nil && log.Status == retried.Status && log.End.Equal(retried.End)
		if !late || time.Since(began) > logDelay {
			var seen Run
			if err == nil {
				log.ID, retried = id, nil
				seen, err = observer.report(ctx, chain, log)
			}
			if err != nil {
				return run, detached(ctx, run, err)
			}
			if run = seen; r.Progress != nil {
				r.Progress(run)
			}
			if run.Status != space.Running {
				return run, nil
			}
		}
		if err := space.Sleep(ctx, pace.NextBackOff()); err != nil {
			return run, detached(ctx, run, err)
		}
	}
}

func detached(ctx context.Context, run Run, cause error) error {
	advice := fmt.Sprintf("run %d of %s goes on in the space; `dspgen run %[2]s` attaches to it while it lasts, and --cancel stops it", run.LogID, run.Chain)
	if ctx.Err() != nil {
		return errors.New("detached: " + advice)
	}
	return fmt.Errorf("%w\n%s", cause, advice)
}
