package runner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
	"dspgen/internal/space"
)

const chain = "TF_OR_CHAIN"

// stage is a sandbox with TF_OR split into A, B and the rest, whose tasks can be failed or held.
type stage struct {
	*sandbox.Sandbox
	flows []string

	mu      sync.Mutex
	started []string
	failing string
	hold    chan struct{}
}

func split(t *testing.T, flow string, options partition.Options, values ...string) generator.Result {
	t.Helper()
	options.Column, options.Scheme = "BUKRS", slicing.Scheme{Values: values}
	return must(partition.Generate(generator.Env{Catalog: fixture.Cases(t)}, partition.Spec{Flow: flow, Options: options}))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newStage(t *testing.T, results ...generator.Result) *stage {
	t.Helper()
	s := new(stage)
	objects := fixture.Objects(t, fixture.Root(t, "testdata", "space"))
	for _, result := range results {
		objects = append(objects, result.Definitions()...)
	}
	for _, slice := range results[0].Splits[0].Slices {
		s.flows = append(s.flows, slice.Flow)
	}
	// Each look at the clock finds it later, so that events keep their order however fast they come.
	var ticks atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(ticks.Add(1)) * time.Millisecond) }
	s.Sandbox = sandbox.InMemory(sandbox.Options{Background: true, BeforeTask: s.beforeTask, Now: now}, objects...)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *stage) beforeTask(ctx context.Context, task object.Task) error {
	s.mu.Lock()
	s.started = append(s.started, task.Object)
	hold, failing := s.hold, s.failing
	s.mu.Unlock()
	if hold != nil {
		select {
		case <-hold:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if task.Object == failing {
		return errors.New("out of memory")
	}
	return nil
}

func (s *stage) runner() *runner.Runner { return &runner.Runner{Space: s} }

func statuses(run runner.Run) string {
	var all []string
	for _, task := range run.Tasks {
		all = append(all, task.Status)
	}
	return run.Status + ": " + strings.Join(all, " ")
}

func TestRetryResumesAtTheFailedPartition(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A", "B"))
	s.failing = s.flows[1]
	failed := must(s.runner().Run(t.Context(), chain))(t)
	if got := statuses(failed); got != "FAILED: COMPLETED FAILED NOT_TRIGGERED" || !strings.Contains(failed.Tasks[1].Error, "out of memory") {
		t.Fatalf("%s, with the error %q", got, failed.Tasks[1].Error)
	}
	junit := string(must(runner.JUnit([]runner.Run{failed}))(t))
	if !strings.Contains(junit, `tests="3" failures="1" skipped="1"`) || !strings.Contains(junit, "out of memory") {
		t.Error(junit)
	}
	s.failing, s.started = "", nil
	resumed := must(s.runner().Retry(t.Context(), chain))(t)
	if resumed.Err() != nil || resumed.LogID != failed.LogID || !slices.Equal(s.started, s.flows[1:]) {
		t.Errorf("%s under log %d, having started %v", statuses(resumed), resumed.LogID, s.started)
	}
	if _, err := s.runner().Retry(t.Context(), chain); !errors.Is(err, runner.ErrNothingToRetry) || !problem.Is(err) {
		t.Errorf("a second retry gave %v", err)
	}
}

func TestRetryIsRefusedOnceTheChainHasChanged(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A", "B"))
	s.failing = s.flows[1]
	must(s.runner().Run(t.Context(), chain))(t)
	for _, o := range split(t, "TF_OR", partition.Options{}, "C", "B").Definitions() {
		if err := s.Create(t.Context(), o); space.Is(err, space.Exists) {
			must(0, s.Update(t.Context(), o))(t)
		}
	}
	if _, err := s.runner().Retry(t.Context(), chain); !problem.Is(err) || !strings.Contains(err.Error(), "has changed since") {
		t.Errorf("got %v", err)
	}
}

func (s *stage) redeploy(t *testing.T, flow string) {
	must(0, s.Update(t.Context(), must(s.Read(t.Context(), object.TransformationFlow, flow))(t)))(t)
}

func TestRetryIsRefusedOnceACompletedPartitionHasChanged(t *testing.T) {
	for _, options := range []partition.Options{{}, {Lanes: 2, After: []string{"TF_JOIN"}}} {
		s := newStage(t, split(t, "TF_OR", options, "A", "B"))
		s.failing = s.flows[1]
		s.redeploy(t, s.flows[0])
		must(s.runner().Run(t.Context(), chain))(t)
		s.redeploy(t, s.flows[1])
		must(s.runner().Retry(t.Context(), chain))(t) // to mend the flow that failed is what a retry is for

		s.redeploy(t, s.flows[0])
		if _, err := s.runner().Retry(t.Context(), chain); !problem.Is(err) || !strings.Contains(err.Error(), s.flows[0]+" has changed since") {
			t.Errorf("%d lanes: got %v", options.Lanes, err)
		}
	}
}

type withoutDeployTimes struct{ space.Space }

func (withoutDeployTimes) DeployTimes(context.Context, object.Type) (map[string]time.Time, error) {
	return nil, nil
}

func TestRetryWarnsWhereTheSpaceHidesDeployTimes(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A", "B"))
	s.failing = s.flows[1]
	must(s.runner().Run(t.Context(), chain))(t)
	s.failing = ""
	var warning string
	r := &runner.Runner{Space: withoutDeployTimes{s}, Warn: func(text string) { warning = text }}
	if run := must(r.Retry(t.Context(), chain))(t); run.Status != space.Completed || !strings.Contains(warning, s.flows[0]) {
		t.Errorf("%s, with the warning %q", statuses(run), warning)
	}
}

// lockedOut shows a schedule's attempt to start the chain beside its run.
type lockedOut struct{ space.Space }

func (l lockedOut) Logs(ctx context.Context, name string) ([]space.Log, error) {
	logs, err := l.Space.Logs(ctx, name)
	return append([]space.Log{{ID: 999, Status: space.Failed}}, logs...), err
}

func TestARunIsFoundBehindANewerLog(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A"))
	s.hold = make(chan struct{})
	id := must(s.RunChain(t.Context(), chain))(t)
	r := &runner.Runner{Space: lockedOut{s}, NoWait: true}
	if _, err := r.Only(t.Context(), []string{chain}, "A"); !problem.Is(err) {
		t.Errorf("one partition beside the run gave %v", err)
	}
	for name, act := range map[string]func(context.Context, string) (runner.Run, error){"run": r.Run, "retry": r.Retry} {
		if run, err := act(t.Context(), chain); err != nil || run.LogID != id || !run.Attached {
			t.Errorf("%s gave %+v, %v", name, run, err)
		}
	}
	if run := must(r.Cancel(t.Context(), chain))(t); run.LogID != id {
		t.Errorf("cancelled %+v", run)
	}
}

func TestDetachAttachAndCancel(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A", "B"))
	s.hold = make(chan struct{})
	interrupted, interrupt := context.WithCancel(t.Context())
	first := s.runner()
	first.Progress = func(runner.Run) { interrupt() }
	left, err := first.Run(interrupted, chain)
	if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("detached: run %d of", left.LogID)) {
		t.Fatalf("Ctrl-C gave %v", err)
	}
	if _, err := s.runner().Only(t.Context(), []string{chain}, "A"); !problem.Is(err) {
		t.Errorf("one partition beside the running chain gave %v", err)
	}
	cancelled := must(s.runner().CancelAll(t.Context(), []string{chain}))(t)
	if len(cancelled) != 1 || cancelled[0].LogID != left.LogID || cancelled[0].Status != space.Failed {
		t.Fatalf("cancelled %+v", cancelled)
	}

	started := must((&runner.Runner{Space: s, NoWait: true}).Run(t.Context(), chain))(t)
	second := s.runner()
	release := sync.OnceFunc(func() { close(s.hold) })
	second.Progress = func(runner.Run) { release() }
	attached := must(second.Run(t.Context(), chain))(t)
	if logs := must(s.Logs(t.Context(), chain))(t); !attached.Attached || attached.LogID != started.LogID || attached.Status != space.Completed || len(logs) != 2 {
		t.Errorf("attached to %+v, and there are %d runs", attached, len(logs))
	}
}

// rewritten changes each log, to give replies that tenants are reported to give.
type rewritten struct {
	space.Space
	change func(*space.Log)
}

func (r rewritten) Log(ctx context.Context, id space.LogID) (space.Log, error) {
	log, err := r.Space.Log(ctx, id)
	if log.Type() == object.TaskChain && log.Status != space.Running {
		log.Children = slices.Clone(log.Children)
		r.change(&log)
	}
	return log, err
}

func TestACompletedChainFailsUnlessEveryTaskCompleted(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A", "B"))
	for want, change := range map[string]func(*space.Log){
		s.flows[1] + " failed":      func(log *space.Log) { log.Children[1].Status = space.Failed },
		s.flows[2] + " did not run": func(log *space.Log) { log.Children = log.Children[:2] },
		s.flows[0] + " did not run": func(log *space.Log) { log.Children = nil },
	} {
		_, err := (&runner.Runner{Space: rewritten{s, change}}).RunAll(t.Context(), []string{chain})
		if err == nil || problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNestedLanesAreReportedAndChosenByPartition(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{Lanes: 2, After: []string{"TF_JOIN"}}, "A", "B"))
	run := must(s.runner().Run(t.Context(), chain))(t)
	if got := statuses(run); got != "COMPLETED: COMPLETED COMPLETED COMPLETED COMPLETED" || run.Tasks[3].Name != "TF_JOIN" {
		t.Errorf("%s: %+v", got, run.Tasks)
	}
	for slice, want := range map[string]string{"B": s.flows[1], "REST": s.flows[2], s.flows[0]: s.flows[0]} {
		helper := must(s.runner().Only(t.Context(), []string{chain}, slice))(t)
		if helper.Name != chain+"_ONLY" || len(helper.Before) != 1 || helper.Before[0].Object != want {
			t.Errorf("--only %s planned %+v", slice, helper)
		}
	}
	if _, err := s.runner().Only(t.Context(), []string{chain}, "TF_JOIN"); !problem.Is(err) {
		t.Errorf("a step that is no partition gave %v", err)
	}
}

func TestOnePartitionIsRefusedWhereItWouldDoubleRows(t *testing.T) {
	s := newStage(t, split(t, "TF_TOTALS", partition.Options{}, "A"))
	if _, err := s.runner().Only(t.Context(), []string{"TF_TOTALS_CHAIN"}, "A"); !problem.Is(err) || !strings.Contains(err.Error(), "double") {
		t.Errorf("got %v", err)
	}
}

func TestAFailedChainHoldsBackTheNextUntilItIsRetried(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A"), split(t, "TF_FULL", partition.Options{}, "A"), split(t, "TF_UNION", partition.Options{}, "A"))
	chains := []string{"TF_FULL_CHAIN", chain, "TF_UNION_CHAIN"}
	s.failing = s.flows[0]
	runs, err := s.runner().RunAll(t.Context(), chains)
	if err == nil || len(runs) != 3 || runs[1].Status != space.Failed || runs[2].Status != space.NotTriggered {
		t.Fatalf("%+v, %v", runs, err)
	}
	s.failing = ""
	runs = must(s.runner().RetryAll(t.Context(), chains))(t)
	if len(runs) != 2 || runs[0].Chain != chain || runs[1].Status != space.Completed {
		t.Errorf("%+v", runs)
	}
}

func TestHealthWantsARecentCompletedRun(t *testing.T) {
	s := newStage(t, split(t, "TF_OR", partition.Options{}, "A"))
	check := func(after time.Duration) string {
		return fmt.Sprint(must(s.runner().Health(t.Context(), chain))(t).Check(chain, 26*time.Hour, time.Now().Add(after)))
	}
	never := check(0)
	must(s.runner().Run(t.Context(), chain))(t)
	fresh, stale := check(25*time.Hour), check(27*time.Hour)
	s.failing = s.flows[0]
	must(s.runner().Run(t.Context(), chain))(t)
	if failed := check(0); !strings.Contains(never, "never") || fresh != "<nil>" || !strings.Contains(stale, "27h00m ago") || !strings.Contains(failed, s.flows[0]+" failed") {
		t.Errorf("never: %s\nfresh: %s\nstale: %s\nfailed: %s", never, fresh, stale, failed)
	}
}
