package partition

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/deploy"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

// asTransform makes a flow F whose transform is the real view, unchanged.
func asTransform(t *testing.T, w *world, view object.Object) *world {
	entity := view.Entities()[0]
	flow := authored{}
	for _, parameter := range entity.Params {
		flow.parameters = append(flow.parameters, object.Parameter{Name: parameter.Name, Default: new("1")})
	}
	logic := generator.Logic{Columns: entity.Columns, Query: generator.SelectAll("X", entity.Columns)}
	return w.flowOf(logic, flow).edited(t, strings.TrimSuffix(transformPath, "."), view.Body().Raw)
}

func TestRealViewsSplit(t *testing.T) {
	var files []string
	for _, folder := range []string{"sql-views", "graphical-views", "sqlscript-views"} {
		found, _ := filepath.Glob(fixture.Export(t, folder, "*.json"))
		files = append(files, found...)
	}
	views := 0
	for _, file := range files {
		export := &world{objects: fixture.Objects(t, file)}
		for _, view := range export.objects {
			if view.Type != object.View {
				continue
			}
			views++
			t.Run(filepath.Base(file)+" "+view.Name, func(t *testing.T) {
				w := asTransform(t, export, view)
				splitsOnAColumn(t, w)
				if view.Entities()[0].Columns[0].Type.Name != "" { // else only its sources have the types
					splitsOnAColumn(t, w.only("F"))
				}
			})
		}
	}
	if views < len(files) || views == 0 {
		t.Errorf("only %d views were found", views)
	}
}

func splitsOnAColumn(t *testing.T, w *world) {
	candidates, err := Candidates(w.catalog(), "F")
	must(t, err)
	value := "1"
	for name, other := range map[string]string{"Date": "2024-01-01", "Timestamp": "2024-01-01", "Boolean": "true"} {
		if strings.HasPrefix(candidates[0].Type, name) {
			value = other
		}
	}
	result, err := w.split("F", values(candidates[0].Name, value))
	must(t, err)
	_, err = deploy.FolderPlan(deploy.Request{Result: result, Catalog: w.catalog()})
	must(t, err)
	clone, err := result.Objects[0].Flow()
	must(t, err)
	if transform := clone.Input.Entity; transform.Script == "" {
		query, err := transform.Query()
		must(t, err)
		wantParts(t, cqn.SQL(query.Select.Where...), " = ")
		if difference, _ := hanasql.Disagreement(transform.SQL, query); difference != "" {
			t.Error(difference)
		}
	}
	_, err = Profile(w.catalog(), "F", candidates[0].Name)
	if err != nil && clone.Input.Entity.Script == "" {
		t.Error(err)
	}
}

func wideFlow(b *testing.B) (generator.Env, Spec) {
	columns := make([]cqn.Field, 300)
	for i := range columns {
		columns[i] = cqn.Field{Name: fmt.Sprintf("COLUMN_%03d", i), Type: cqn.Type{Name: "cds.Integer"}, Key: i == 0}
	}
	w := (&world{}).with(generator.Table{Name: "WIDE", Columns: columns}.Generate().Object)
	w = w.flowOf(generator.Logic{Columns: columns, Query: generator.SelectAll("WIDE", columns)}, authored{keys: []string{"COLUMN_000"}})
	spec := Spec{Flow: "F", Options: Options{Column: "COLUMN_000"}}
	for i := range 999 {
		spec.Cuts = append(spec.Cuts, fmt.Sprint(i*1000))
	}
	b.ReportAllocs()
	return generator.Env{Catalog: w.catalog()}, spec
}

func BenchmarkGenerate1000PartitionsOf300Columns(b *testing.B) {
	env, spec := wideFlow(b)
	for b.Loop() {
		_, err := Generate(env, spec)
		must(b, err)
	}
}

func BenchmarkWrite1000PartitionsOf300Columns(b *testing.B) {
	env, spec := wideFlow(b)
	for b.Loop() {
		result, err := Generate(env, spec)
		must(b, err)
		must(b, object.Write(b.TempDir(), result.Definitions()))
	}
}
