package deploy_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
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
)

func (w *world) pull(names ...string) []object.Object {
	w.t.Helper()
	pulled, err := deploy.Pull(w.inventory(), names)
	w.must(err)
	return pulled.Objects
}

func namesOf(objects []object.Object) (names []string) {
	for _, o := range objects {
		names = append(names, o.Name)
	}
	return names
}

func roundTrip(t *testing.T, from *world) {
	t.Helper()
	first, dir := from.pull(), t.TempDir()
	from.must(object.Write(dir, first))
	to := openWorld(t, t.TempDir(), sandbox.Options{}, nil)
	to.apply(handMade(fixture.Objects(t, dir)...), deploy.Consent{})
	if len(first) == 0 || !slices.EqualFunc(to.pull(), first, func(a, b object.Object) bool { return bytes.Equal(a.Pretty(), b.Pretty()) }) {
		t.Fatalf("the second pull of %v differs", namesOf(first))
	}
}

func TestPullPushPullGivesTheSameBytes(t *testing.T) {
	w := newWorld(t)
	w.apply(inLanes("10"), deploy.Consent{})
	roundTrip(t, w)
}

func TestRealExportsSurvivePushAndPull(t *testing.T) {
	files, _ := filepath.Glob(fixture.Export(t, "*", "*.json"))
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.Contains(file, "responses") }) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			objects := fixture.Objects(t, file)
			roundTrip(t, openWorld(t, t.TempDir(), sandbox.Options{}, append(objects, standIns(objects)...)))
		})
	}
}

// standIns gives what an export that was cut refers to and no longer has.
func standIns(objects []object.Object) []object.Object {
	catalog := object.NewCatalog(nil, objects...)
	var made []object.Object
	for _, o := range objects {
		for _, name := range o.Dependencies() {
			if _, found, _ := catalog.Find(name); found || strings.Contains(name, ".") {
				continue
			}
			standIn := generator.Table{Name: name, Columns: []cqn.Field{id}}.Generate().Object
			if flow, err := o.Flow(); err == nil {
				standIn = generator.Table{Name: name, Columns: flow.Target.Entity.Columns}.Generate().Object
			}
			for _, task := range o.Chain().Tasks() {
				if task.Object == name {
					standIn = taskStandIn(task)
					made = append(made, table(id).Object, generator.Table{Name: "S", Columns: []cqn.Field{id}}.Generate().Object)
				}
			}
			made = append(made, standIn)
			catalog.Add(standIn)
		}
	}
	return made
}

func taskStandIn(task object.Task) object.Object {
	if task.Type() == object.View {
		return view(task.Object, "T").Object
	}
	columns := []cqn.Field{id}
	return generator.Flow{
		Name: task.Object, Logic: generator.Logic{Columns: columns, Query: generator.SelectAll("S", columns)},
		Target: table(id).Entities()[0], Mappings: []object.Mapping{{Source: "ID", Target: "ID"}},
	}.Generate().Object
}

func TestPullFollowsDependencies(t *testing.T) {
	w := newWorld(t, view("V", "OTHER.SHARED").Object)
	w.equal(namesOf(w.pull(original)), []string{source, target, original})
	pulled, err := deploy.Pull(w.inventory(), []string{"V"})
	w.must(err)
	w.equal(pulled.Outside, []string{"OTHER.SHARED"})
	_, err = deploy.Pull(w.inventory(), []string{"UC2_FT", "NOTHING"})
	w.refused(err, `did you mean "UC2_TF"`, `"NOTHING" was not found`)
}

func TestPullIgnoresTheTenantsOrderOfKeysButNotOfColumns(t *testing.T) {
	pull := func(body string) string {
		o := object.Object{Type: object.LocalTable, Name: "T", JSON: json.RawMessage(`{"definitions":{"T":` + body + `}}`)}
		return string(openWorld(t, "", sandbox.Options{}, []object.Object{o}).pull()[0].JSON)
	}
	const want = `{"definitions":{"T":{"elements":{"_meta":{"key":true,"type":"cds.Integer"},"A":{"type":"cds.Date"}},"kind":"entity"}}}`
	if got := pull(`{"kind":"entity","_meta":{"folder":1},"elements":{"_meta":{"type":"cds.Integer","key":true},"A":{"type":"cds.Date"}}}`); got != want {
		t.Error(got)
	}
}

func TestInventoryAsksForEachThingOnce(t *testing.T) {
	w := newWorld(t)
	inventory := w.inventory()
	for range 2 {
		objects, err := inventory.Fetch([]string{original, source + object.DeltaSuffix, source})
		w.must(err)
		w.equal(namesOf(objects), []string{source, original})
	}
	w.equal(len(w.calls), 4)

	w.around = func(call spacetest.Call, proceed func() error) error {
		if call.Name == string(object.ReplicationFlow) {
			return &space.Error{Kind: space.Unsupported}
		}
		return proceed()
	}
	objects, err := inventory.Fetch([]string{"NOTHING"})
	w.must(err)
	w.equal(len(objects), 0)
}

func TestASharedSourceIsReadFromItsOwnSpace(t *testing.T) {
	here, there := newWorld(t), newWorld(t)
	inventory := here.inventory()
	inventory.OtherSpace = func(id string) (space.Space, error) {
		if id == "BW" {
			return there.box, nil
		}
		return spacetest.Intercepted{Around: func(spacetest.Call, func() error) error { return &space.Error{Kind: space.Forbidden} }}, nil
	}
	catalog := object.NewCatalog(inventory)
	entity, err := catalog.Entity("BW." + source)
	here.must(err)
	here.equal(entity.DeltaTable, "BW."+source+object.DeltaSuffix)
	changes, err := catalog.Entity(entity.DeltaTable)
	here.must(err)
	here.equal(changes.Changes.Type, object.ChangeType)
	_, err = catalog.Entity("SECRET." + source)
	here.refused(err, "was not found")
}
