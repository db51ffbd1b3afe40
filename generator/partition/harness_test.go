package partition

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/pretty"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
	"dspgen/internal/space"
)

// failer is a test, or a property's run.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func cuts(column string, values ...string) Options {
	return Options{Column: column, Scheme: slicing.Scheme{Cuts: values}}
}

func values(column string, values ...string) Options {
	return Options{Column: column, Scheme: slicing.Scheme{Values: values}}
}

// world is the objects of a space, and the rows of its tables.
type world struct {
	objects []object.Object
	rows    map[string][]sandbox.Row
}

// cases is testdata/space, with NULL, empty text and values outside every range.
func cases(tb testing.TB) *world {
	w := &world{objects: fixture.Objects(tb, fixture.Root(tb, "testdata", "space")), rows: map[string][]sandbox.Row{}}
	companies := []any{nil, "", "0100", "1000", "1500", "2500", "9999", "A"}
	texts := []any{nil, "", "1", "10", "15", "2", "25", "3", "5", "x"}
	for i := range 60 {
		add := func(table string, values ...any) { w.rows[table] = append(w.rows[table], sandbox.RowOf(values...)) }
		add("SALES", i*13, companies[i%8], "202400"+"123"[i%3:i%3+1], "2024-0"+"1369"[i%4:i%4+1]+"-15", []any{"K1", "K2", "K3", "K4", nil}[i%5], i*7%50, i%4, "T")
		add("SALES_OLD", 1000+i, companies[i%7], i)
		add("UC2_DLT_SRC", i-5, texts[i%10])
	}
	w.rows["CUSTOMER"] = []sandbox.Row{sandbox.RowOf("K1", "DE", "1000"), sandbox.RowOf("K2", "US", "2500"), sandbox.RowOf("K3", nil, nil), sandbox.RowOf("K9", "FR", "A")}
	return w
}

func (w *world) catalog() *object.Catalog { return object.NewCatalog(nil, w.objects...) }

func (w *world) with(objects ...object.Object) *world {
	return &world{objects: slices.Concat(w.objects, objects), rows: w.rows}
}

// only leaves out the definitions of all but the named objects, as --from may.
func (w *world) only(names ...string) *world {
	return &world{objects: slices.DeleteFunc(slices.Clone(w.objects), func(o object.Object) bool { return !slices.Contains(names, o.Name) })}
}

// edited sets JSON within the flow F.
func (w *world) edited(t failer, path, json string) *world {
	flow, err := w.catalog().Object("F")
	must(t, err)
	flow, err = flow.With(path, []byte(json))
	must(t, err)
	return (&world{objects: slices.DeleteFunc(slices.Clone(w.objects), func(o object.Object) bool { return o.Name == "F" }), rows: w.rows}).with(flow)
}

const transformPath = "contents.processes.sqltransform1.metadata.config.definition."

// authored describes a flow F into a table T.
type authored struct {
	sql string
	// script replaces the SQL, which then only gives the columns.
	script     string
	keys       []string
	delta      bool
	graphical  bool
	parameters []object.Parameter
}

func (w *world) logic(t failer, sql string) generator.Logic {
	t.Helper()
	query, err := hanasql.Parse(sql)
	must(t, err)
	resolved, err := cqn.Resolve(query, cqn.Definitions{Fields: w.catalog().Fields, Lenient: true})
	must(t, err)
	logic := generator.Logic{Columns: resolved.Fields(), SQL: sql}
	for i, column := range logic.Columns {
		logic.Columns[i] = cqn.Field{Name: column.Name, Type: cmp.Or(column.Type, cqn.Type{Name: "cds.String", Length: 100})}
	}
	logic.Query, _ = hanasql.Parse(sql) // as typed, with each *
	return logic
}

func (w *world) view(t failer, name, sql string) *world {
	return w.with(generator.View{Name: name, Logic: w.logic(t, sql)}.Generate().Object)
}

func (w *world) flow(t failer, a authored) *world {
	t.Helper()
	logic := w.logic(t, a.sql)
	if a.script != "" {
		logic.Query, logic.Script = nil, a.script
	}
	w = w.flowOf(logic, a)
	if a.graphical {
		flow, err := w.objects[len(w.objects)-1].Without(transformPath + object.SQLKey)
		must(t, err)
		w.objects[len(w.objects)-1] = flow
	}
	return w
}

func (w *world) flowOf(logic generator.Logic, a authored) *world {
	flow := generator.Flow{Name: "F", Logic: logic, Delta: a.delta, Parameters: a.parameters}
	table := generator.Table{Name: "T", DeltaCapture: a.delta}
	for _, column := range logic.Columns {
		flow.Mappings = append(flow.Mappings, object.Mapping{Source: column.Name, Target: column.Name})
		if !a.delta || column.Name != object.ChangeType && column.Name != object.ChangeDate {
			table.Columns = append(table.Columns, cqn.Field{Name: column.Name, Type: column.Type, Key: slices.Contains(a.keys, column.Name)})
		}
	}
	target := table.Generate().Object
	flow.Target = target.Entities()[len(target.Entities())-1]
	return w.with(target, flow.Generate().Object)
}

func (w *world) split(flow string, options Options) (generator.Result, error) {
	return Generate(generator.Env{Catalog: w.catalog()}, Spec{Flow: flow, Options: options})
}

func (w *world) sandbox(t failer, options sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	box, catalog := sandbox.InMemory(options, w.objects...), w.catalog()
	for table, rows := range w.rows {
		fields, err := catalog.Fields(table)
		must(t, err)
		must(t, box.Upsert(context.Background(), table, cqn.FieldNames(fields), rows...))
	}
	return box
}

func runChain(t failer, box *sandbox.Sandbox, chain string) {
	t.Helper()
	id, err := box.RunChain(context.Background(), chain)
	must(t, err)
	log, err := box.Log(context.Background(), id)
	if must(t, err); log.Status != space.Completed {
		t.Fatalf("the chain ended as %+v", log)
	}
}

func linesOf(t failer, box *sandbox.Sandbox, table string) []string {
	t.Helper()
	rows, err := box.Rows(context.Background(), generator.TableOf(table))
	must(t, err)
	return rows.Lines()
}

// savedAgain is the flow as the editor stores it at the next save: with the tree made from its text.
func savedAgain(t failer, o object.Object) object.Object {
	flow, err := o.Flow()
	if err != nil || flow.Input.Entity.SQL == "" && flow.Input.Entity.Script == "" {
		return o
	}
	path, text := flow.Input.ConfigPath()+".definition.", flow.Input.Entity.SQL
	if script := flow.Input.Entity.Script; script != "" {
		read, err := hanasql.ReadScript(script)
		must(t, err)
		text = queryOfScript(read).SQL()
		o, err = o.Without(path + object.ScriptKey)
		must(t, err)
	}
	query, err := hanasql.Parse(text)
	must(t, err)
	o, err = o.With(path+"query", query.JSON())
	must(t, err)
	return o
}

// keepsRows holds the chain's rows against the original's, by tree and by text. It gives the number of rows.
func (w *world) keepsRows(t failer, result generator.Result) int {
	t.Helper()
	for _, o := range result.Objects {
		if got, want := pretty.Ugly(o.Pretty()), pretty.Ugly(o.JSON); !bytes.Equal(got, want) {
			t.Fatalf("the file of %s is\n%s\nand its JSON\n%s", o.Name, got, want)
		}
	}
	split := result.Splits[0]
	scripted, target := split.Flow.Input.Entity.Script != "", split.Flow.Target.Entity.Name
	original := w.with()
	if scripted {
		original = w.with(savedAgain(t, split.Flow.Object))
	}
	box := original.sandbox(t, sandbox.Options{})
	defer box.Close()
	must(t, box.RunFlow(context.Background(), split.Flow.Object.Name))
	want := linesOf(t, box, target)
	for _, by := range []string{"tree", "text"} {
		objects := result.Definitions()
		if by == "text" {
			for i := range objects {
				objects[i] = savedAgain(t, objects[i])
			}
		} else if scripted {
			continue
		}
		box := w.with(objects...).sandbox(t, sandbox.Options{})
		defer box.Close()
		runChain(t, box, split.Chain.Name)
		if got := linesOf(t, box, target); !slices.Equal(got, want) {
			t.Fatalf("by %s the chain loads\n%v\nand the original\n%v\nslices: %+v", by, got, want, split.Slices)
		}
	}
	return len(want)
}

func textOf(t failer, o object.Object) string {
	flow, err := o.Flow()
	must(t, err)
	return flow.Input.Entity.SQL + flow.Input.Entity.Script
}

func wantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	if !problem.Is(err) {
		t.Fatalf("got %v, want a refusal with %q", cmp.Or(err, errors.New("no error")), parts)
	}
	wantParts(t, err.Error()+"$", parts...)
}

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}
