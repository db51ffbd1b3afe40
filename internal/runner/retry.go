package runner

import (
	"context"
	"errors"
	"slices"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// ErrNothingToRetry is in the error of Retry for a chain whose last run did not fail.
var ErrNothingToRetry = errors.New("has no failed run to resume")

// Retry resumes the chain's last run at its failed task.
func (r *Runner) Retry(ctx context.Context, chain string) (Run, error) {
	last, err := r.current(ctx, chain)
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
	skipped, err := r.skippedByRetry(ctx, chain, failed, 0)
	if err != nil {
		return Run{}, err
	}
	if err := r.refuseIfRedeployed(ctx, chain, skipped); err != nil {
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

// skippedByRetry gives the tasks that have completed, at any depth. It refuses a chain whose tasks
// have changed: resuming it would skip slices that are new, at places that completed in the old one.
func (r *Runner) skippedByRetry(ctx context.Context, chain string, log space.Log, depth int) ([]space.Log, error) {
	definition, err := r.chain(ctx, chain)
	if err != nil {
		return nil, err
	}
	if tasksDiffer(definition, log.Children) {
		return nil, problem.New("%s has changed since run %d, so resuming could skip rows; run it without --retry", chain, log.ID)
	}
	var skipped []space.Log
	for _, child := range inNodeOrder(definition, log.Children) {
		if child.Status == space.Completed {
			skipped = append(skipped, child)
		}
		if child.Type() != object.TaskChain || child.ID == 0 || depth >= deepestNesting {
			continue
		}
		var inner []space.Log
		nested, err := r.Space.Log(ctx, child.ID)
		if err == nil {
			inner, err = r.skippedByRetry(ctx, child.Object, nested, depth+1)
		}
		if err != nil && !space.Is(err, space.NotFound) {
			return nil, err
		}
		skipped = append(skipped, inner...)
	}
	return skipped, nil
}

// A task that the log lacks is new only where the log lists those that were not triggered too.
func tasksDiffer(chain object.Chain, logged []space.Log) bool {
	tasks := inNodeOrder(chain, logged)
	inChain := make(map[attempt]bool, len(tasks))
	for _, task := range tasks {
		inChain[attempt{task.NodeID, task.Task}] = true
	}
	hasStatus := func(status string) bool {
		return slices.ContainsFunc(tasks, func(task space.Log) bool { return task.Status == status })
	}
	return hasStatus("") && hasStatus(space.NotTriggered) ||
		slices.ContainsFunc(logged, func(task space.Log) bool { return !inChain[attempt{task.NodeID, task.Task}] })
}

// refuseIfRedeployed keeps the rows of an old logic from passing as loaded. Changing the flow that failed is no obstacle.
func (r *Runner) refuseIfRedeployed(ctx context.Context, chain string, skipped []space.Log) error {
	unknown := ""
	for _, t := range []object.Type{object.TransformationFlow, object.DataFlow, object.View} {
		tasks := slices.DeleteFunc(slices.Clone(skipped), func(task space.Log) bool { return task.Type() != t })
		if len(tasks) == 0 {
			continue
		}
		times, err := r.Space.DeployTimes(ctx, t)
		if err != nil && !space.Is(err, space.Unsupported) {
			return err
		}
		for _, task := range tasks {
			if deployed, known := times[task.Object]; !known || task.Start.IsZero() {
				unknown = task.Object
			} else if deployed.After(task.Start) {
				return problem.New("%s has changed since it completed in the failed run, so resuming would keep its old rows; run %s without --retry", task.Object, chain)
			}
		}
	}
	if unknown != "" && r.Warn != nil {
		r.Warn("the space does not say when " + unknown + " was deployed; if it has changed since the failed run, run " + chain + " without --retry")
	}
	return nil
}
