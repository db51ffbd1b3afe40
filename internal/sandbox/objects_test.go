package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func cases(tb testing.TB, options Options) *Sandbox {
	s := InMemory(options, fixture.Objects(tb, fixture.Root(tb, "testdata", "space"))...)
	tb.Cleanup(func() { check(tb, s.Close()) })
	return s
}

func casesFolder(tb testing.TB) string {
	dir := filepath.Join(tb.TempDir(), "my space #1 100%?")
	if filepath.Separator == '\\' {
		dir = strings.TrimSuffix(dir, "?")
	}
	check(tb, os.CopyFS(dir, os.DirFS(fixture.Root(tb, "testdata", "space"))))
	return dir
}

func open(tb testing.TB, dir string, options Options) *Sandbox {
	s := must(Open(dir, options))
	tb.Cleanup(func() { check(tb, s.Close()) })
	return s
}

func flowTask(name string) object.Task { return object.TaskFor(object.TransformationFlow, name) }

func chainOf(name string, tasks ...object.Task) object.Object {
	return generator.Chain{Name: name, Before: tasks}.Generate()[0].Object
}

func tableNamed(name string) object.Object {
	return generator.Table{Name: name, Columns: []cqn.Field{{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true}}}.Generate().Object
}

func statusOf(tb testing.TB, s *Sandbox, t object.Type, name string) string {
	for _, entry := range must(s.List(tb.Context(), t)) {
		if entry.Name == name {
			return entry.Status
		}
	}
	return "absent"
}

func TestCreateRejectsWhatATenantRejects(t *testing.T) {
	two := chainOf("C", flowTask("TF_OR"), flowTask("TF_FULL"))
	link := func(from, to int) object.Object {
		return must(two.With("links.-1", fmt.Appendf(nil, `{"startNode":{"nodeId":%d,"statusRequired":"ANY"},"endNode":{"nodeId":%d}}`, from, to)))
	}
	twin := must(fixture.Cases(t).Object("TF_OR"))
	twin.Name, twin.JSON = "TWIN", []byte(strings.Replace(string(twin.JSON), `"TF_OR"`, `"TWIN"`, 1))
	for name, test := range map[string]struct {
		object         object.Object
		kind           space.Kind
		reason, status string
	}{
		"illegal character":  {chainOf("A-B"), space.Rejected, "letters, digits", "absent"},
		"long name":          {chainOf(strings.Repeat("A", 51)), space.Rejected, "at most 50", "absent"},
		"name of a table":    {chainOf("SALES"), space.Exists, "taken by a local table", "absent"},
		"name of delta half": {chainOf("UC2_DLT_SRC_Delta"), space.Exists, "taken by a local table", "absent"},
		"business name":      {twin, space.Rejected, "business name", "absent"},
		"missing dependency": {chainOf("C", flowTask("NOPE")), space.Rejected, "MISSING_DEPENDENCY", "absent"},
		"wrong kind of task": {chainOf("C", flowTask("SALES")), space.Rejected, "is a local table", NotDeployed},
		"dangling link":      {link(2, 3), space.Rejected, "does not exist", NotDeployed},
		"joining link":       {link(0, 2), space.Rejected, "2 links lead into", NotDeployed},
		"unconnected task":   {must(two.Without("links.1")), space.Rejected, "no links lead", NotDeployed},
	} {
		t.Run(name, func(t *testing.T) {
			s := cases(t, Options{})
			if err := s.Create(t.Context(), test.object); !space.Is(err, test.kind) || !strings.Contains(err.Error(), test.reason) {
				t.Errorf("got %v, want %q", err, test.reason)
			}
			if status := statusOf(t, s, test.object.Type, test.object.Name); status != test.status {
				t.Errorf("status %s, want %s", status, test.status)
			}
		})
	}
}

func TestAFailedDeploymentOutlivesTheProcess(t *testing.T) {
	dir, ctx := casesFolder(t), t.Context()
	failing := open(t, dir, Options{BeforeDeploy: func(object.Object) error { return errors.New("no memory") }})
	inner := chainOf("INNER", flowTask("TF_OR"))
	if err := failing.Create(ctx, inner); !space.Is(err, space.Rejected) {
		t.Fatalf("got %v", err)
	}
	s := open(t, dir, Options{})
	if err := s.Create(ctx, chainOf("OUTER", object.TaskFor(object.TaskChain, "INNER"))); err == nil || !strings.Contains(err.Error(), "INNER is not deployed") {
		t.Fatalf("got %v", err)
	}
	check(t, s.Update(ctx, inner))
	if status := statusOf(t, failing, object.TaskChain, "INNER"); status != space.Deployed {
		t.Errorf("after a good update: %s", status)
	}
	_ = failing.Update(ctx, chainOf("INNER", flowTask("TF_FULL")))
	if status := statusOf(t, s, object.TaskChain, "INNER"); status != ChangesToDeploy {
		t.Errorf("after a failed update: %s", status)
	}
	if err := s.Delete(ctx, object.TransformationFlow, "TF_OR"); err == nil || !strings.Contains(err.Error(), "used by INNER") {
		t.Errorf("deleting what the deployed chain runs: %v", err)
	}
}

func TestDelete(t *testing.T) {
	dir, ctx := casesFolder(t), t.Context()
	s := open(t, dir, Options{})
	if err := s.Delete(ctx, object.LocalTable, "UC2_DLT_SRC"); err == nil || !strings.Contains(err.Error(), "NOT_MODIFY_IN_USE") {
		t.Errorf("in use: %v", err)
	}
	check(t, s.Delete(ctx, object.TransformationFlow, "UC2_TF"))
	check(t, s.Delete(ctx, object.LocalTable, "UC2_DLT_SRC"))
	if _, err := open(t, dir, Options{}).Read(ctx, object.LocalTable, "UC2_DLT_SRC"); !space.Is(err, space.NotFound) {
		t.Errorf("after the delete: %v", err)
	}
}

func TestFilesThatTheUserAddsCountAsDeployed(t *testing.T) {
	dir := casesFolder(t)
	s := open(t, dir, Options{})
	replication := object.Object{Type: object.ReplicationFlow, Name: "RF", JSON: []byte(`{"replicationflows":{"RF":{}}}`)}
	check(t, object.Write(dir, []object.Object{replication, tableNamed("LATE")}))
	must(s.Read(t.Context(), object.LocalTable, "LATE"))
	if status := statusOf(t, s, object.ReplicationFlow, "RF"); status != space.Deployed {
		t.Errorf("status %s", status)
	}
	if _, err := os.Stat(filepath.Join(dir, stateDir)); err == nil {
		t.Error("reading wrote the state")
	}
}

func TestOnlyOneOfSeveralProcessesCreatesAName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	created := make(chan string, 100)
	for range 4 {
		s := open(t, dir, Options{})
		group.Go(func() {
			for i := range 10 {
				name := fmt.Sprint("T", i)
				if err := s.Create(t.Context(), tableNamed(name)); err == nil {
					created <- name
				} else if !space.Is(err, space.Exists) {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if len(created) != 10 {
		t.Errorf("%d creates succeeded, want 10", len(created))
	}
}
