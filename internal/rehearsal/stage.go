package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/runner"
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
)

// untested is why rows cannot be judged.
type untested struct{ error }

// stage is a sandbox that passes over what it cannot run, and remembers which tables that leaves in doubt.
type stage struct {
	*sandbox.Sandbox
	catalog *object.Catalog
	// doubts gives, for a table, the task that should have filled it or one of its sources.
	doubts  map[string]string
	skipped []Check
	// failed names a task that has failed, after which no table is as it should be.
	failed string
}

func (r *rehearsal) newStage(objects []object.Object) *stage {
	s := &stage{catalog: r.Catalog, doubts: map[string]string{}}
	options := sandbox.Options{Now: func() time.Time { return r.now }, BeforeTask: s.checkSources, Forgive: s.passOver}
	s.Sandbox = sandbox.InMemory(options, objects...)
	return s
}

func (s *stage) tablesOf(task object.Task) (generator.Step, error) {
	var step generator.Step
	if task.Type() == object.TaskChain {
		return step, nil
	}
	err := step.AddTablesOf(s.catalog, task.Object)
	return step, err
}

// checkSources keeps a task from running on rows that are not what a tenant would have.
func (s *stage) checkSources(_ context.Context, task object.Task) error {
	if len(s.doubts) == 0 {
		return nil
	}
	step, err := s.tablesOf(task)
	if err != nil {
		return err
	}
	return s.doubt(step)
}

func (s *stage) doubt(step generator.Step) error {
	reads, err := generator.ReadThroughViews(s.catalog, []generator.Step{step})
	if err != nil {
		return err
	}
	for _, name := range reads[0] {
		if task := s.doubts[generator.TableOf(name)]; task != "" {
			return untested{fmt.Errorf("it needs the rows of %s, which did not run", task)}
		}
	}
	return nil
}

func isUntested(err error) bool {
	_, unsupported := errors.AsType[*sandbox.Unsupported](err)
	_, doubted := errors.AsType[untested](err)
	return unsupported || doubted
}

func (s *stage) passOver(task object.Task, failure error) bool {
	step, err := s.tablesOf(task)
	if err != nil || !isUntested(failure) {
		return false
	}
	for _, name := range step.Writes {
		s.doubts[generator.TableOf(name)] = task.Object
	}
	s.skipped = append(s.skipped, Check{Name: task.Object, Status: NotTested, Reason: failure.Error()})
	return true
}

func (s *stage) takeSkipped() []Check {
	skipped := s.skipped
	s.skipped = nil
	return skipped
}

// run takes in a load's sample rows and runs the steps. It gives a failed check where one of them fails.
func (s *stage) run(ctx context.Context, load load, steps []object.Object) (*Check, error) {
	if err := s.LoadSamples(ctx, load.dataDir); err != nil || s.failed != "" {
		return nil, err
	}
	for _, step := range steps {
		var failure error
		name := step.Name
		if step.Type != object.TaskChain {
			failure = s.RunFlow(ctx, name)
		} else if run, err := (&runner.Runner{Space: s}).Run(ctx, name); err != nil {
			return nil, err
		} else {
			name, failure = firstFailure(run)
		}
		if failure != nil {
			s.failed = name
			return &Check{Name: name, Status: Failed, Reason: failure.Error()}, ctx.Err()
		}
	}
	return nil, nil
}

func firstFailure(run runner.Run) (string, error) {
	for _, task := range run.Tasks {
		if task.Status == space.Failed {
			return task.Name, errors.New(task.Error)
		}
	}
	return run.Chain, run.Err()
}

// rows gives the rows of a table or view, unless there is a doubt about them.
func (s *stage) rows(ctx context.Context, name string) (sandbox.Table, error) {
	if s.failed != "" {
		return sandbox.Table{}, untested{fmt.Errorf("%s failed", s.failed)}
	}
	if err := s.doubt(generator.Step{Reads: []string{name}}); err != nil {
		return sandbox.Table{}, err
	}
	return s.Rows(ctx, name)
}
