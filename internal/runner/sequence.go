package runner

import (
	"context"
	"errors"
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// Outermost lists the chains that no other of the wanted chains runs, each after those that fill what it reads.
func Outermost(wanted generator.Result, catalog *object.Catalog) ([]string, error) {
	nested := map[string]bool{}
	for _, o := range wanted.Objects {
		if o.Type == object.TaskChain {
			for _, name := range o.Dependencies() {
				nested[name] = true
			}
		}
	}
	var steps []generator.Step
	for _, o := range wanted.Objects {
		if o.Type == object.TaskChain && !nested[o.Name] {
			steps = append(steps, generator.Step{Name: o.Name, Place: o.Place})
		}
	}
	if len(steps) == 1 {
		return []string{steps[0].Name}, nil
	}
	for i := range steps {
		if err := steps[i].AddTablesOf(catalog, steps[i].Name); err != nil {
			return nil, err
		}
	}
	order, err := generator.Order(catalog, steps)
	names := make([]string, len(order))
	for i, position := range order {
		names[i] = steps[position].Name
	}
	return names, err
}

// RunAll runs the chains one after the other. A later one may need an earlier one's rows, so a failure ends it.
func (r *Runner) RunAll(ctx context.Context, chains []string) ([]Run, error) {
	return r.inSequence(ctx, chains, r.Run)
}

// RetryAll resumes the first chain whose last run failed, and then runs those after it.
func (r *Runner) RetryAll(ctx context.Context, chains []string) ([]Run, error) {
	for i := range chains {
		runs, err := r.inSequence(ctx, chains[i:], r.Retry)
		if !errors.Is(err, ErrNothingToRetry) || len(chains) == 1 {
			return runs, err
		}
	}
	return nil, problem.New("the project %w; run it without --retry", ErrNothingToRetry)
}

func (r *Runner) inSequence(ctx context.Context, chains []string, start func(context.Context, string) (Run, error)) ([]Run, error) {
	if r.NoWait && len(chains) > 1 {
		return nil, problem.New("--no-wait starts one chain, and the project has %d that must follow each other; name one, or join them under `chains:`", len(chains))
	}
	var runs []Run
	var err error
	for _, chain := range chains {
		if err != nil {
			runs = append(runs, Run{Chain: chain, Status: space.NotTriggered, Tasks: []Task{}})
			continue
		}
		var run Run
		run, err = start(ctx, chain)
		switch {
		case run.LogID != 0:
			runs = append(runs, run)
		case len(runs) == 0:
			return nil, err
		default:
			// Rows were loaded, so this is no longer a refusal that changed nothing.
			return runs, errors.New(err.Error())
		}
		if start = r.Run; err == nil {
			err = run.Err()
		}
	}
	return runs, err
}

// CancelAll stops whichever of the chains, or of their helper chains, is running.
func (r *Runner) CancelAll(ctx context.Context, chains []string) ([]Run, error) {
	var runs []Run
	for _, chain := range chains {
		for _, name := range []string{chain, HelperChain(chain)} {
			run, err := r.Cancel(ctx, name)
			if err != nil {
				return runs, err
			}
			runs = append(runs, run)
		}
	}
	return slices.DeleteFunc(runs, func(run Run) bool { return run.LogID == 0 }), nil
}
