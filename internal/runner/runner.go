// Package runner starts task chains, follows them, and reports on their runs.
package runner

import (
	"context"
	"errors"
	"fmt"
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

// Run starts the chain, or attaches to its run under way, and follows that to its end.
func (r *Runner) Run(ctx context.Context, chain string) (Run, error) {
	last, err := space.Newest(ctx, r.Space, chain)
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
	if last, lookErr := space.Newest(ctx, r.Space, chain); lookErr == nil && underWay(last) {
		return r.attach(ctx, chain, last.ID)
	}
	return Run{}, err
}

// ErrNothingToRetry is in the error of Retry for a chain whose last run did not fail.
var ErrNothingToRetry = errors.New("has no failed run to resume")

// Retry resumes the chain's last run at its failed task.
func (r *Runner) Retry(ctx context.Context, chain string) (Run, error) {
	last, err := space.Newest(ctx, r.Space, chain)
	switch {
	case err != nil:
		return Run{}, err
	case underWay(last):
		return r.attach(ctx, chain, last.ID)
	case last.ID == 0 || last.Status == space.Completed:
		return Run{}, problem.New("%s %w; run it without --retry", chain, ErrNothingToRetry)
	}
	failed, err := r.Space.Log(ctx, last.ID)
	if err != nil {
		return Run{}, err
	}
	if err := r.refuseIfChanged(ctx, chain, failed, 0); err != nil {
		return Run{}, err
	}
	if err := r.refuseWhileRunning(ctx, HelperChain(chain)); err != nil {
		return Run{}, err
	}
	id, err := r.Space.RetryChain(ctx, chain)
	if err != nil {
		return Run{}, err
	}
	return r.follow(ctx, chain, id, &failed)
}

// Resuming a changed chain would skip slices that are new, at places that completed in the old one.
func (r *Runner) refuseIfChanged(ctx context.Context, chain string, log space.Log, depth int) error {
	definition, err := r.chain(ctx, chain)
	if err != nil {
		return err
	}
	unseen := map[attempt]bool{}
	for _, node := range inNodeOrder(definition, nil) {
		unseen[attempt{node.NodeID, node.Task}] = true
	}
	changed, listsAllTasks := false, false
	for _, child := range log.Children {
		key := attempt{child.NodeID, child.Task}
		if _, inChain := unseen[key]; !inChain {
			changed = true
			break
		}
		unseen[key] = false
		listsAllTasks = listsAllTasks || child.Status == space.NotTriggered
		if child.Type() == object.TaskChain && child.ID != 0 && depth < deepestNesting {
			nested, err := r.Space.Log(ctx, child.ID)
			if err == nil {
				err = r.refuseIfChanged(ctx, child.Object, nested, depth+1)
			}
			if err != nil && !space.Is(err, space.NotFound) {
				return err
			}
		}
	}
	for _, isNew := range unseen {
		changed = changed || isNew && listsAllTasks
	}
	if changed {
		return problem.New("%s has changed since run %d, so resuming could skip rows; run it without --retry", chain, log.ID)
	}
	return nil
}

func (r *Runner) refuseWhileRunning(ctx context.Context, chain string) error {
	last, err := space.Newest(ctx, r.Space, chain)
	if err == nil && underWay(last) {
		return problem.New("%s is running (log %d) and loads the same target; wait for it with `dspgen run %[1]s`, or stop it with --cancel", chain, last.ID)
	}
	return err
}

// Cancel stops the chain's run under way and waits for it to end. The run's ID is 0 where there was none.
func (r *Runner) Cancel(ctx context.Context, chain string) (Run, error) {
	last, err := space.Newest(ctx, r.Space, chain)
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
		select {
		case <-ctx.Done():
			return run, detached(ctx, run, ctx.Err())
		case <-time.After(pace.NextBackOff()):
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
