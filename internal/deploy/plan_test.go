package deploy_test

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/deploy"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
	"dspgen/internal/space/spacetest"
	"dspgen/internal/terminal"
)

func printed(plan *deploy.Plan) string {
	var text bytes.Buffer
	plan.Print(terminal.Piped(&text, io.Discard).Out, "Space")
	return text.String()
}

var (
	id   = cqn.Field{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true}
	name = cqn.Field{Name: "NAME", Type: cqn.Type{Name: "cds.String", Length: 10}}
)

func table(columns ...cqn.Field) generator.Generated {
	return generator.Table{Name: "T", Owner: project, Columns: columns}.Generate()
}

func view(name, from string) generator.Generated {
	columns := []cqn.Field{id}
	return generator.View{Name: name, Owner: project, Logic: generator.Logic{Columns: columns, Query: generator.SelectAll(from, columns)}}.Generate()
}

func TestObjectsAreCreatedInOrderAndDeletedInReverse(t *testing.T) {
	w := newWorld(t)
	w.apply(generated(view("A", "B"), view("B", "C"), view("C", "T"), table(id)), deploy.Consent{})
	w.equal(w.writes(), []string{"T", "C", "B", "A"})

	w.says(w.apply(generated(view("A", "B")), deploy.Consent{Prune: true}), "nothing to do")
	w.says(w.apply(generated(), deploy.Consent{}), "no longer wanted", "--prune")
	w.equal(w.writes(), []string(nil))
	w.says(w.apply(generated(), deploy.Consent{Prune: true}), "tables are never deleted")
	w.equal(w.writes(), []string{"A", "B", "C"})

	w.refused(w.try(generated(view("A", "B"), view("B", "A")), deploy.Consent{}), "A, B", "cycle")
}

func TestPartitionsGoWithTheProjectsFlow(t *testing.T) {
	w := newWorld(t)
	flow := generator.Generated{Object: renamed(t, original, "OURS"), Owner: project}
	flow.Object, _ = flow.With(object.LabelKey, []byte(`"`+project.Label("OURS", "Ours")+`"`))
	w.apply(generated(flow), deploy.Consent{})
	w.apply(split("OURS", cuts("10")), deploy.Consent{})
	w.apply(byID("10"), deploy.Consent{})
	w.says(w.apply(generated(flow), deploy.Consent{Prune: true}), "nothing to do", "`dspgen destroy OURS`")
	w.writes()
	w.apply(generated(), deploy.Consent{Prune: true})
	deleted := w.writes()
	w.equal([]any{len(deleted), deleted[0], deleted[3]}, []any{4, "OURS_CHAIN", "OURS"})
}

func TestAStrangersObjectIsNeverTouched(t *testing.T) {
	theirs := generator.View{Name: "A", Owner: "project:other", Logic: generator.Logic{Columns: []cqn.Field{id}, Query: generator.SelectAll(source, []cqn.Field{id})}}
	ours := view("B", source)
	copied := object.Object{Type: object.View, Name: "COPY", JSON: bytes.Replace(ours.JSON, []byte(`"B"`), []byte(`"COPY"`), 1)}
	w := newWorld(t, theirs.Generate().Object, ours.Object, copied)
	w.refused(w.try(generated(view("A", source), view("NEW", source)), deploy.Consent{Overwrite: []string{"NEW"}}), "--overwrite=A")
	w.refused(w.try(generated(view(source, target)), deploy.Consent{OverwriteAll: true}), "name of a local table")
	edited, _ := copied.With(object.SQLKey, []byte(`"SELECT \"ID\"  FROM \"UC2_DLT_SRC\""`))
	w.refused(w.try(handMade(edited), deploy.Consent{}), "--overwrite=COPY")
	w.equal(w.writes(), []string(nil))

	w.destroy(project)
	w.equal(w.writes(), []string{"B"})
	w.apply(generated(view("A", source)), deploy.Consent{Overwrite: []string{"A"}})
	w.equal(w.writes(), []string{"A"})
}

func TestATableMayOnlyGrow(t *testing.T) {
	with := func(change func(*cqn.Field)) cqn.Field {
		changed := name
		change(&changed)
		return changed
	}
	w := newWorld(t, table(id, name).Object)
	for loss, wanted := range map[string]generator.Generated{
		"lose the column NAME":           table(id),
		"from String(10) to String(5)":   table(id, with(func(f *cqn.Field) { f.Type.Length = 5 })),
		"from String(10) to Integer":     table(id, with(func(f *cqn.Field) { f.Type = id.Type })),
		"its key from (ID) to (ID, NAME": table(id, with(func(f *cqn.Field) { f.Key = true })),
		"delta capture":                  generator.Table{Name: "T", Owner: project, Columns: []cqn.Field{id, name}, DeltaCapture: true}.Generate(),
	} {
		w.refused(w.try(generated(wanted), deploy.Consent{OverwriteAll: true}), loss)
	}
	grown := table(id, with(func(f *cqn.Field) { f.Type.Length = 20 }), with(func(f *cqn.Field) { f.Name = "CITY" }))
	w.says(w.apply(generated(grown), deploy.Consent{}), "column NAME; column CITY added")
}

func TestAChainKeepsItsSettingsAndABackupRestoresIt(t *testing.T) {
	w := newWorld(t)
	w.apply(values("B"), deploy.Consent{})
	w.edit(object.TaskChain, chain, "nodes.1.retries", "3")
	w.edit(object.TaskChain, chain, "options.notify", `"always"`)
	w.says(w.apply(values("B"), deploy.Consent{}), "nothing to do")
	w.edit(object.TaskChain, chain, "nodes.1.ignoreError", "true")
	w.says(w.apply(values("B"), deploy.Consent{}), "ignoreError from true to false")
	before := w.snapshot()

	plan, err := w.plan(values("A", "B"), reloadPrune)
	w.must(err)
	backup, err := w.carryOut(plan)
	w.must(err)
	w.equal(w.read(object.TaskChain, chain).Get("[nodes.1.retries,nodes.2.retries,options.notify]").Raw, `[3,"always"]`)
	w.equal(w.read(object.TaskChain, chain).Get("nodes.2.retries").Raw, "3")

	w.apply(handMade(fixture.Objects(t, backup)...), deploy.Consent{})
	for name, definition := range before {
		w.equal(w.snapshot()[name], definition)
	}
}

func TestNothingChangesWhileAChainRuns(t *testing.T) {
	w := openWorld(t, t.TempDir(), sandbox.Options{Background: true}, cases(t))
	w.apply(byID("10"), deploy.Consent{})
	started, release := make(chan bool, 9), make(chan bool)
	w.failTask = func(string) bool { started <- true; return <-release }
	w.run(chain)
	<-started
	w.writes()
	clone, _ := w.read(object.TransformationFlow, w.flowsOf(chain)[0]).With("contents.description", []byte(`"new"`))
	w.refused(w.try(handMade(clone), deploy.Consent{}), clone.Name+" is running")
	w.refused(w.try(byID("20"), reload), chain+" is running")
	w.filter(0)
	w.refused(w.try(byID("10"), reload), chain+" is running")
	removal, err := deploy.NewRemoval(w.inventory(), generator.FlowOwner(original))
	w.must(err)
	_, err = w.carryOut(removal)
	w.refused(err, chain+" is running")
	w.equal(w.writes(), []string(nil))
	close(release)
}

// lagging shows what was written in another status, for a number of lists.
type lagging struct {
	space.Space
	status string
	lists  *int
}

func (l lagging) List(ctx context.Context, t object.Type) ([]space.Entry, error) {
	entries, err := l.Space.List(ctx, t)
	if i := slices.IndexFunc(entries, func(e space.Entry) bool { return e.Name == "T" }); i >= 0 && *l.lists > 0 {
		entries[i].Status = l.status
		*l.lists--
	}
	return entries, err
}

func TestDeploymentIsAwaitedWithinABound(t *testing.T) {
	for _, c := range []struct {
		status string
		lists  int
		fails  bool
	}{{"Deploying", 20, false}, {"Deploying", 1000, true}, {"Design-Time Error", 1, true}} {
		w := newWorld(t)
		inventory := deploy.NewInventory(w.ctx, lagging{w.box, c.status, &c.lists}, 1)
		result := generator.Result{Objects: []generator.Generated{table(id), view("V", "T")}}
		plan, err := deploy.NewPlan(inventory, deploy.Request{Result: result, Catalog: object.NewCatalog(nil)})
		w.must(err)
		_, err = w.carryOut(plan)
		if _, made := w.snapshot()["V"]; made == c.fails {
			t.Errorf("%s: the view was made: %v", c.status, made)
		}
		if c.fails {
			w.failed(err, "T was saved but has not deployed", c.status)
		} else {
			w.must(err)
			w.equal(c.lists, 0)
		}
	}
}

func TestOnlyWhatIsReadBackIsBelieved(t *testing.T) {
	w := newWorld(t)
	w.apply(generated(view("V", source)), deploy.Consent{})
	const where = "query.SELECT.where"
	w.edit(object.View, "V", where, `[{"ref":["ID"]},">",{"val":1}]`)
	w.around = func(call spacetest.Call, proceed func() error) error {
		if call.Verb == "delete" {
			return nil
		}
		err := proceed()
		if call.Verb == "update" { // a tenant that merges
			w.edit(object.View, "V", where, `[{"ref":["ID"]},">",{"val":1}]`)
		}
		return err
	}
	w.failed(w.try(generated(view("V", source)), deploy.Consent{}), "V was not saved as it was sent: query differs")
	w.failed(w.try(generated(), deploy.Consent{Prune: true}), "V is still there")
}

func TestANumberThatTheCLIWouldRoundIsRefused(t *testing.T) {
	rounded, _ := view("V", source).With("query.SELECT.where", []byte(`[{"ref":["ID"]},">",{"val":9007199254740993}]`))
	w := newWorld(t)
	w.refused(w.try(handMade(rounded), deploy.Consent{}), "9007199254740993")
}

func TestLintStopsOnlyWhatIsWritten(t *testing.T) {
	broken := generator.Chain{Name: "C", Owner: project, Before: []object.Task{object.TaskFor(object.TransformationFlow, original)}}.Generate()[0]
	broken.Object, _ = broken.With("links.0.endNode.nodeId", []byte("7"))
	w := newWorld(t)
	w.refused(w.try(generated(broken), deploy.Consent{}), "node 7")
	w = newWorld(t, broken.Object)
	w.apply(generated(broken, table(id)), deploy.Consent{})
}

func TestPrint(t *testing.T) {
	w := newWorld(t, view("OLD", source).Object, view("SAME", source).Object, view("V", source).Object)
	large, small := view("LARGE", source), view("SMALL", source)
	large.Rows, small.Rows = new(int64(12000)), new(int64(3))
	plan, err := w.plan(generated(large, small, view("SAME", source), view("V", target)), deploy.Consent{Prune: true})
	w.must(err)
	w.equal(printed(plan), strings.TrimPrefix(`
Space
  + create  LARGE  ██████████ 12000  1 column
  + create  SMALL  █              3  1 column
  ~ update  V                        SQL
  - delete  OLD                      view

SQL of V:
    SELECT "ID"
  - FROM "UC2_DLT_SRC"
  + FROM "UC2_DLT_TGT"

2 to create, 1 to update, 1 to delete, 1 unchanged
`, "\n"))
}
