package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

func outline(tb testing.TB, s *Sandbox, id space.LogID) string {
	log := must(s.Log(tb.Context(), id))
	parts := []string{log.Status}
	for _, child := range log.Children {
		parts = append(parts, child.Object+"="+child.Status)
	}
	return strings.Join(parts, " ")
}

func wantOutline(tb testing.TB, s *Sandbox, id space.LogID, want string) {
	tb.Helper()
	if got := outline(tb, s, id); got != want {
		tb.Errorf("the log is %q, want %q", got, want)
	}
}

// failOnce fails the first run of a task, and lists the tasks that start.
func failOnce(name string, started *[]string) Options {
	return Options{BeforeTask: func(_ context.Context, task object.Task) error {
		if *started = append(*started, task.Object); task.Object == name {
			name = ""
			return errors.New("out of memory")
		}
		return nil
	}}
}

func TestARetryResumesAtTheFailedTaskOfANestedChain(t *testing.T) {
	var started []string
	s, ctx := cases(t, failOnce("TF_JOIN", &started)), t.Context()
	plan := generator.Chain{
		Name: "C", Before: []object.Task{object.TaskFor(object.LocalTable, "T_OR")}, After: []object.Task{flowTask("TF_TOTALS")},
		Lanes: [][]object.Task{{flowTask("TF_JOIN"), flowTask("TF_UNION")}, {flowTask("TF_FULL")}},
	}
	for _, chain := range plan.Generate() {
		check(t, s.Create(ctx, chain.Object))
	}
	_, err := s.RetryChain(ctx, "C")
	wantError(t, err, "only a chain whose last run failed")

	id := must(s.RunChain(ctx, "C"))
	wantOutline(t, s, id, "FAILED T_OR=COMPLETED C_LANES=FAILED TF_TOTALS=NOT_TRIGGERED")
	lanes := must(s.Log(ctx, id)).Children[1].ID
	wantOutline(t, s, lanes, "FAILED TF_JOIN=FAILED TF_UNION=NOT_TRIGGERED TF_FULL=COMPLETED")
	if failed := must(s.Log(ctx, must(s.Logs(ctx, "TF_JOIN"))[0].ID)); failed.Messages[0].Text != "out of memory" {
		t.Errorf("the task's messages are %v", failed.Messages)
	}

	started = nil
	if again := must(s.RetryChain(ctx, "C")); again != id {
		t.Errorf("the retry has the log %d, not %d", again, id)
	}
	wantOutline(t, s, id, "COMPLETED T_OR=COMPLETED C_LANES=COMPLETED TF_TOTALS=COMPLETED")
	wantOutline(t, s, lanes, "COMPLETED TF_JOIN=COMPLETED TF_UNION=COMPLETED TF_FULL=COMPLETED")
	if got := strings.Join(started, " "); got != "C_LANES TF_JOIN TF_UNION TF_TOTALS" {
		t.Errorf("the retry ran %s", got)
	}
	if logs := must(s.Logs(ctx, "TF_JOIN")); len(logs) != 2 || logs[0].Status != space.Completed || logs[1].Status != space.Failed {
		t.Errorf("the flow's own runs are %v", logs)
	}
}

func TestLinksAndIgnoredErrors(t *testing.T) {
	for _, test := range []struct{ required, ignore, want string }{
		{"COMPLETED", "true", "COMPLETED TF_OR=FAILED TF_FULL=NOT_TRIGGERED"},
		{"ANY", "true", "COMPLETED TF_OR=FAILED TF_FULL=COMPLETED"},
		{"FAILED", "false", "FAILED TF_OR=FAILED TF_FULL=COMPLETED"},
	} {
		s := cases(t, failOnce("TF_OR", new([]string)))
		chain := must(chainOf("C", flowTask("TF_OR"), flowTask("TF_FULL")).With("nodes.1.ignoreError", []byte(test.ignore)))
		check(t, s.Create(t.Context(), must(chain.With("links.1.startNode.statusRequired", fmt.Appendf(nil, "%q", test.required)))))
		wantOutline(t, s, must(s.RunChain(t.Context(), "C")), test.want)
	}
}

func TestDeleteDataAndPersist(t *testing.T) {
	s, ctx := cases(t, Options{}), t.Context()
	view := generator.View{Name: "V", Logic: generator.Logic{Query: selectAll("UC2_DLT_SRC")}}.Generate().Object
	check(t, s.Create(ctx, view))
	check(t, s.Create(ctx, chainOf("C", object.TaskFor(object.View, "V"), object.TaskFor(object.LocalTable, "UC2_DLT_SRC"))))
	check(t, s.Upsert(ctx, "UC2_DLT_SRC", idOnly, RowOf(1)))
	wantOutline(t, s, must(s.RunChain(ctx, "C")), "COMPLETED V=COMPLETED UC2_DLT_SRC=COMPLETED")
	wantRows(t, s, "V", "")
	if marked := must(s.Rows(ctx, "UC2_DLT_SRC_Delta")).Lines(); len(marked) != 1 || !strings.HasPrefix(marked[0], "1|NULL|D|") {
		t.Errorf("delta capture has %v", marked)
	}
}

// held runs the chain C in the background, and returns once its first task waits for release.
func held(t *testing.T, dir string) (s *Sandbox, id space.LogID, release chan struct{}) {
	waiting, release := make(chan struct{}), make(chan struct{})
	s = open(t, dir, Options{Background: true, BeforeTask: func(ctx context.Context, task object.Task) error {
		if task.Object == "TF_OR" {
			close(waiting)
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return nil
	}})
	check(t, s.Create(t.Context(), chainOf("C", flowTask("TF_OR"), flowTask("TF_FULL"), flowTask("TF_JOIN"))))
	id = must(s.RunChain(t.Context(), "C"))
	<-waiting
	return s, id, release
}

func TestCancel(t *testing.T) {
	s, id, _ := held(t, casesFolder(t))
	wantOutline(t, s, id, "RUNNING TF_OR=RUNNING")
	check(t, s.CancelRun(t.Context(), id))
	s.Wait()
	wantOutline(t, s, id, "FAILED TF_OR=FAILED TF_FULL=NOT_TRIGGERED TF_JOIN=NOT_TRIGGERED")
	wantError(t, s.CancelRun(t.Context(), id), "has ended")
}

func TestAnotherProcessSeesAndCancelsARun(t *testing.T) {
	dir := casesFolder(t)
	s, id, release := held(t, dir)
	other := open(t, dir, Options{})
	wantOutline(t, other, id, "RUNNING TF_OR=RUNNING")
	_, err := other.RunChain(t.Context(), "C")
	wantError(t, err, "running already")
	wantError(t, other.RunFlow(t.Context(), "TF_OR"), "running already")
	check(t, other.CancelRun(t.Context(), id))
	close(release)
	s.Wait()
	wantOutline(t, other, id, "FAILED TF_OR=COMPLETED TF_FULL=FAILED TF_JOIN=NOT_TRIGGERED")
}

func TestTheRunOfAKilledProcessHasFailed(t *testing.T) {
	dir := casesFolder(t)
	s, id, _ := held(t, dir)
	check(t, s.runnerLock.Unlock()) // all that the system does for a process that is killed
	other := open(t, dir, Options{})
	wantOutline(t, other, id, "FAILED TF_OR=FAILED")
	must(other.RetryChain(t.Context(), "C"))
	wantOutline(t, other, id, "COMPLETED TF_OR=COMPLETED TF_FULL=COMPLETED TF_JOIN=COMPLETED")
}
