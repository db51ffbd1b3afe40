package deploy_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
	"dspgen/internal/space"
	"dspgen/internal/space/spacetest"
)

const (
	original = "UC2_TF"
	chain    = "UC2_TF_CHAIN"
	source   = "UC2_DLT_SRC"
	target   = "UC2_DLT_TGT"
	querySQL = `contents.processes.sqltransform1.metadata.config.definition.`
)

var (
	reload      = deploy.Consent{Reload: true}
	reloadPrune = deploy.Consent{Reload: true, Prune: true}
)

// reporter is what testing.T and rapid.T share.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// world is a sandbox with the cases in it, and the calls that dspgen has made to it.
type world struct {
	t       reporter
	ctx     context.Context
	box     *sandbox.Sandbox
	backups string
	jobs    int
	// around, if set, disturbs dspgen's calls. failTask fails the tasks of a run.
	around   func(call spacetest.Call, proceed func() error) error
	failTask func(name string) bool

	mu    sync.Mutex
	calls []spacetest.Call
}

func cases(tb testing.TB) []object.Object {
	all := fixture.Objects(tb, fixture.Root(tb, "testdata", "space"))
	return slices.DeleteFunc(all, func(o object.Object) bool { return o.Name == "TF_BRIDGE" }) // it comes without its tables
}

func newWorld(t *testing.T, more ...object.Object) *world {
	return openWorld(t, t.TempDir(), sandbox.Options{}, append(cases(t), more...))
}

func openWorld(t reporter, backups string, options sandbox.Options, objects []object.Object) *world {
	w := &world{t: t, ctx: context.Background(), backups: backups, jobs: 4}
	options.BeforeTask = func(_ context.Context, task object.Task) error {
		if w.failTask != nil && w.failTask(task.Object) {
			return errors.New("out of memory")
		}
		return nil
	}
	w.box = sandbox.InMemory(options, objects...)
	t.Cleanup(func() { _ = w.box.Close() })
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

// refused wants a refusal that says all the words.
func (w *world) refused(err error, words ...string) {
	w.t.Helper()
	if !problem.Is(err) {
		w.t.Fatalf("want a refusal, got %v", err)
	}
	w.says(err.Error(), words...)
}

// failed wants a failure that is no refusal.
func (w *world) failed(err error, words ...string) {
	w.t.Helper()
	if err == nil || problem.Is(err) {
		w.t.Fatalf("want a failure, got %v", err)
	}
	w.says(err.Error(), words...)
}

func (w *world) says(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Fatalf("%q is not in:\n%s", word, text)
		}
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Fatalf("got  %v\nwant %v", got, want)
	}
}

// inventory is the space as a fresh command sees it.
func (w *world) inventory() *deploy.Inventory {
	watched := spacetest.Intercepted{Space: w.box, Around: func(call spacetest.Call, proceed func() error) error {
		w.mu.Lock()
		w.calls = append(w.calls, call)
		w.mu.Unlock()
		if w.around != nil {
			return w.around(call, proceed)
		}
		return proceed()
	}}
	return deploy.NewInventory(w.ctx, space.Patient(watched, space.Patience{Wait: spacetest.NoWait}), w.jobs)
}

// writes gives the objects written since it was last called.
func (w *world) writes() []string {
	var names []string
	for _, call := range w.calls {
		if call.Writes() {
			names = append(names, call.Name)
		}
	}
	w.calls = nil
	return names
}

// wish is what a command would generate.
type wish func(env generator.Env) (generator.Result, error)

func split(flow string, options partition.Options) wish {
	return func(env generator.Env) (generator.Result, error) {
		return partition.Generate(env, partition.Spec{Flow: flow, Options: options})
	}
}

func cuts(at ...string) partition.Options {
	return partition.Options{Column: "ID", Scheme: slicing.Scheme{Cuts: at}}
}

func byID(at ...string) wish { return split(original, cuts(at...)) }

func handMade(objects ...object.Object) wish {
	return func(generator.Env) (generator.Result, error) { return generator.HandMade(objects, ""), nil }
}

const project = generator.Owner("project:sales")

func generated(objects ...generator.Generated) wish {
	return func(generator.Env) (generator.Result, error) { return generator.Result{Objects: objects}, nil }
}

func (w *world) plan(wanted wish, consent deploy.Consent) (*deploy.Plan, error) {
	inventory := w.inventory()
	catalog := object.NewCatalog(inventory)
	result, err := wanted(generator.Env{Catalog: catalog})
	if err != nil {
		return nil, err
	}
	request := deploy.Request{Result: result, Catalog: catalog, Consent: consent}
	if len(result.Splits) == 0 {
		request.Project = project
	}
	catalog.Add(result.Definitions()...)
	return deploy.NewPlan(inventory, request)
}

func (w *world) carryOut(plan *deploy.Plan) (backup string, err error) {
	return plan.Apply(w.ctx, deploy.ApplyOptions{Backups: w.backups, Wait: spacetest.NoWait})
}

func (w *world) try(wanted wish, consent deploy.Consent) error {
	plan, err := w.plan(wanted, consent)
	if err == nil {
		_, err = w.carryOut(plan)
	}
	return err
}

// apply deploys, checks that nothing is left to do, and gives what the plan said.
func (w *world) apply(wanted wish, consent deploy.Consent) string {
	w.t.Helper()
	plan, err := w.plan(wanted, consent)
	w.must(err)
	_, err = w.carryOut(plan)
	w.must(err)
	calls := w.calls
	again, err := w.plan(wanted, deploy.Consent{Prune: consent.Prune})
	w.must(err)
	if w.calls = calls; again.Writes() {
		w.t.Fatalf("a second apply would write:\n%s", printed(again))
	}
	return printed(plan)
}

func (w *world) destroy(owners ...generator.Owner) {
	w.t.Helper()
	plan, err := deploy.NewRemoval(w.inventory(), owners...)
	w.must(err)
	_, err = w.carryOut(plan)
	w.must(err)
}

func (w *world) read(t object.Type, name string) object.Object {
	w.t.Helper()
	o, err := w.box.Read(w.ctx, t, name)
	w.must(err)
	return o
}

// edit changes an object as a user of Datasphere's editor would.
func (w *world) edit(t object.Type, name, path, value string) {
	w.t.Helper()
	o, err := w.read(t, name).With(path, []byte(value))
	w.must(err)
	w.must(w.box.Update(w.ctx, o))
}

// filter gives the original another logic.
func (w *world) filter(above int) {
	w.edit(object.TransformationFlow, original, querySQL+"query.SELECT.where", fmt.Sprintf(`[{"ref":["ID"]},">",{"val":%d}]`, above))
	w.edit(object.TransformationFlow, original, querySQL+object.SQLKey,
		fmt.Sprintf(`"SELECT \"Change_Type\", \"Change_Date\", \"ID\", \"SOMESTRING\"\nFROM \"UC2_DLT_SRC_Delta\"\nWHERE \"ID\" > %d"`, above))
}

// tasks gives what the chain runs, nested chains written out, without the hashes in the names.
func (w *world) tasks(name string) string {
	var names []string
	for _, flow := range w.flowsOf(name) {
		if hint, isClone := strings.CutPrefix(flow, original+"_"); isClone {
			flow = hint[:strings.LastIndex(hint, "_")]
		}
		names = append(names, flow)
	}
	return strings.Join(names, " ")
}

func (w *world) flowsOf(name string) []string {
	var flows []string
	for _, task := range w.read(object.TaskChain, name).Chain().Tasks() {
		if task.Type() == object.TaskChain {
			flows = append(flows, w.flowsOf(task.Object)...)
		} else {
			flows = append(flows, task.Object)
		}
	}
	return flows
}

// snapshot gives every object's status and definition.
func (w *world) snapshot() map[string]string {
	all := map[string]string{}
	for _, t := range object.Types {
		entries, err := w.box.List(w.ctx, t)
		w.must(err)
		for _, entry := range entries {
			all[entry.Name] = entry.Status + string(w.read(t, entry.Name).Pretty())
		}
	}
	return all
}

func (w *world) run(name string) {
	w.t.Helper()
	_, err := w.box.RunChain(w.ctx, name)
	w.must(err)
}

func (w *world) put(id int, text any) {
	w.must(w.box.Upsert(w.ctx, source, []string{"ID", "SOMESTRING"}, sandbox.RowOf(id, text)))
}

func (w *world) remove(id int) {
	w.must(w.box.DeleteRows(w.ctx, source, []string{"ID"}, sandbox.RowOf(id)))
}

func (w *world) rows(table string) string {
	rows, err := w.box.Rows(w.ctx, table)
	w.must(err)
	return fmt.Sprint(rows.Rows)
}

func (w *world) caughtUp() {
	w.t.Helper()
	w.equal(w.rows(target), w.rows(source))
}
