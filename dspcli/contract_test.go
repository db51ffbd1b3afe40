package dspcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/pretty"

	"dspgen/generator"
	"dspgen/internal/clitest"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
	"dspgen/internal/space"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		check(tb, err)
		return value
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// wantFailure wants a failed call of that kind, whose message has all the texts.
func wantFailure(tb testing.TB, err error, kind space.Kind, texts ...string) {
	tb.Helper()
	var failure *space.Error
	if !errors.As(err, &failure) || failure.Kind != kind {
		tb.Fatalf("got %#v, want kind %d", err, kind)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			tb.Errorf("%q lacks %q", err, text)
		}
	}
}

func cases(tb testing.TB, options sandbox.Options, more ...object.Object) *sandbox.Sandbox {
	box := sandbox.InMemory(options, append(fixture.Objects(tb, fixture.Root(tb, "testdata", "space")), more...)...)
	tb.Cleanup(func() { box.Close() })
	return box
}

// open gives a client that logs in by a secrets file. It leaves the test's own environment alone.
func open(tb testing.TB, tenant *clitest.Tenant, resident bool, options Options) *Client {
	tb.Helper()
	options.CLI, options.Host, options.SecretsFile = tenant.CLI, tenant.URL, tenant.SecretsFile(tenant.UserSecrets())
	client := must(Open(tb.Context(), options))(tb)
	if !resident {
		client.Close()
		client.pool = nil
	}
	tb.Cleanup(func() { client.Close() })
	tenant.Requests()
	return client
}

func transportName(resident bool) string {
	if resident {
		return "resident"
	}
	return "process"
}

func chainOf(name string, flows ...string) object.Object {
	chain := generator.Chain{Name: name, Owner: generator.ProjectOwner("test")}
	for _, flow := range flows {
		chain.Before = append(chain.Before, object.TaskFor(object.TransformationFlow, flow))
	}
	return chain.Generate()[0].Object
}

func manyChains(count int) (chains []object.Object) {
	for i := range count {
		chains = append(chains, chainOf(fmt.Sprintf("MANY_%03d", i), "TF_OR"))
	}
	return chains
}

// The second task of a chain ends as the test says.
const (
	succeed int32 = iota
	fail
	block
)

// TestContract holds every space.Space to the same behaviour.
func TestContract(t *testing.T) {
	t.Parallel()
	run := func(t *testing.T, reach func(space.Space) space.Space) {
		t.Parallel()
		var second atomic.Int32
		replication := object.Object{Type: object.ReplicationFlow, Name: "RF", JSON: []byte(`{"replicationflows":{"RF":{}}}`)}
		s := reach(cases(t, sandbox.Options{Background: true, BeforeTask: func(ctx context.Context, task object.Task) error {
			switch {
			case task.Object == "TF_FULL" && second.Load() == fail:
				return errors.New("out of memory")
			case task.Object == "TF_FULL" && second.Load() == block:
				<-ctx.Done()
			}
			return ctx.Err()
		}}, append(manyChains(410), replication)...))
		t.Run("lists", func(t *testing.T) { contractOfLists(t, s) })
		t.Run("objects", func(t *testing.T) { contractOfObjects(t, s) })
		t.Run("runs", func(t *testing.T) { contractOfRuns(t, s, &second) })
	}
	t.Run("sandbox", func(t *testing.T) { run(t, func(s space.Space) space.Space { return s }) })
	for _, version := range []string{clitest.Current, clitest.Old} {
		for _, resident := range []bool{true, false} {
			t.Run(version+"/"+transportName(resident), func(t *testing.T) {
				run(t, func(s space.Space) space.Space {
					client := open(t, clitest.Serve(t, version, s, front.Options{}), resident, Options{})
					t.Cleanup(func() {
						if resident && client.pool.limit == 0 {
							t.Error("the calls fell back to processes")
						}
					})
					return client.Space(clitest.Space)
				})
			})
		}
	}
}

func contractOfLists(t *testing.T, s space.Space) {
	chains, last := must(s.List(t.Context(), object.TaskChain))(t), manyChains(410)[409]
	if want := (space.Entry{Name: last.Name, Label: last.Label(), Status: space.Deployed}); len(chains) != 410 || !slices.Contains(chains, want) {
		t.Errorf("got %d chains, want 410 with %v", len(chains), want)
	}
	if flows := must(s.List(t.Context(), object.ReplicationFlow))(t); len(flows) != 1 || flows[0].Name != "RF" {
		t.Errorf("replication flows: %v", flows)
	}
	if flows := must(s.List(t.Context(), object.DataFlow))(t); len(flows) != 0 {
		t.Errorf("data flows: %v", flows)
	}
}

func contractOfObjects(t *testing.T, s space.Space) {
	ctx := t.Context()
	wantSaved := func(want object.Object) {
		t.Helper()
		got := must(s.Read(ctx, want.Type, want.Name))(t)
		if got.Type != want.Type || got.Name != want.Name || string(pretty.Ugly(got.JSON)) != string(pretty.Ugly(want.JSON)) {
			t.Errorf("read %s\nwant %s", got.JSON, want.JSON)
		}
	}
	wantSaved(must(fixture.Cases(t).Object("UC2_DLT_SRC"))(t))
	chain := must(chainOf("C", "TF_OR").With(object.LabelKey, []byte(`"Größe 100% %s \"日本\"\n200 OK"`)))(t)
	check(t, s.Create(ctx, chain))
	wantSaved(chain)
	wantFailure(t, s.Create(ctx, chain), space.Exists, "create task chain C", "HTTP 409, ObjectAlreadyExists")
	chain = chainOf("C", "TF_OR", "TF_FULL")
	before := time.Now().Truncate(time.Millisecond)
	check(t, s.Update(ctx, chain))
	wantSaved(chain)
	check(t, s.Update(ctx, must(fixture.Cases(t).Object("TF_OR"))(t)))
	if times := must(s.DeployTimes(ctx, object.TransformationFlow))(t); times["TF_OR"].Before(before) || !times["TF_FULL"].Before(before) {
		t.Errorf("TF_OR alone was deployed after %v, but the times are %v", before, times)
	}
	wantFailure(t, s.Delete(ctx, object.TransformationFlow, "TF_FULL"), space.Rejected, "NOT_MODIFY_IN_USE")
	check(t, s.Delete(ctx, object.TaskChain, "C"))
	_, err := s.Read(ctx, object.TaskChain, "C")
	wantFailure(t, err, space.NotFound, "read task chain C", "RepoObjNotFound")
	_, err = s.Read(ctx, object.TransformationFlow, "TF_OR --force")
	wantFailure(t, err, space.NotFound, "has no transformation flow TF_OR --force")
}

func contractOfRuns(t *testing.T, s space.Space, second *atomic.Int32) {
	ctx := t.Context()
	wantEnd := func(id space.LogID, statuses ...string) {
		t.Helper()
		log := must(s.Log(ctx, id))(t)
		for ; log.Status == space.Running; log = must(s.Log(ctx, id))(t) {
			time.Sleep(10 * time.Millisecond)
		}
		got := []string{log.Status}
		for _, child := range log.Children {
			got = append(got, child.Object+" "+child.Status)
		}
		if !slices.Equal(got[:min(len(got), len(statuses))], statuses) || log.End.IsZero() || log.Object != "RUN" {
			t.Errorf("got %+v, want %v", log, statuses)
		}
	}
	check(t, s.Create(ctx, chainOf("RUN", "TF_OR", "TF_FULL")))
	if consent := must(s.Consent(ctx))(t); !consent.Given {
		t.Error("no consent")
	}
	second.Store(fail)
	first := must(s.RunChain(ctx, "RUN"))(t)
	wantEnd(first, space.Failed, "TF_OR COMPLETED", "TF_FULL FAILED")
	second.Store(succeed)
	if id := must(s.RetryChain(ctx, "RUN"))(t); id != first {
		t.Errorf("the retry has log %d, want %d", id, first)
	}
	wantEnd(first, space.Completed, "TF_OR COMPLETED", "TF_FULL COMPLETED")
	second.Store(block)
	next := must(s.RunChain(ctx, "RUN"))(t)
	if logs := must(s.Logs(ctx, "RUN"))(t); len(logs) != 2 || logs[0].ID != next || logs[0].Status != space.Running {
		t.Errorf("logs: %+v", logs)
	}
	check(t, s.CancelRun(ctx, next))
	wantEnd(next, space.Failed)
}

// become gives this process the home and temporary folder of the tenant's user.
func become(t *testing.T, tenant *clitest.Tenant) {
	for _, variable := range tenant.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if left := must(os.ReadDir(tenant.Temp))(t); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
}
