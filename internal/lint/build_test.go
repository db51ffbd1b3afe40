package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

const owner = generator.Owner("project:test")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func text(length int) cqn.Type { return cqn.Type{Name: "cds.String", Length: length} }

var (
	id     = cqn.Field{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true}
	code   = cqn.Field{Name: "CODE", Type: text(4)}
	amount = cqn.Field{Name: "AMOUNT", Type: cqn.Type{Name: "cds.Decimal", Precision: 15, Scale: 2}}
)

func retyped(column cqn.Field, t cqn.Type) cqn.Field {
	column.Type = t
	return column
}

func table(name string, columns ...cqn.Field) generator.Generated {
	return generator.Table{Name: name, Owner: owner, Columns: columns}.Generate()
}

func deltaTable(name string, columns ...cqn.Field) generator.Generated {
	return generator.Table{Name: name, Owner: owner, Columns: columns, DeltaCapture: true}.Generate()
}

func view(name, sql string) generator.Generated {
	return generator.View{Name: name, Owner: owner, Logic: generator.Logic{Columns: []cqn.Field{id, code}, Query: must(hanasql.Parse(sql)), SQL: sql}}.Generate()
}

// surroundings are the objects that the checked ones read and fill.
func surroundings() *object.Catalog {
	return object.NewCatalog(nil, generator.Result{Objects: []generator.Generated{
		table("SRC", id, code, amount), table("TGT", id, code, amount), table("OTHER", id, code, amount), table("KEYLESS", code, amount),
		table("NARROW", id, retyped(code, text(2)), retyped(amount, cqn.Type{Name: "cds.Decimal", Precision: 9, Scale: 1})),
		table("DATES", id, retyped(code, cqn.Type{Name: "cds.Date"}), retyped(amount, cqn.Type{Name: "cds.Date"})),
		table("STRICT", id, cqn.Field{Name: "CODE", Type: text(4), NotNull: true}, cqn.Field{Name: "FLAG", Type: text(1), NotNull: true, Default: new(cqn.String("X"))}),
		table("LOOKUP", cqn.Field{Name: "K", Type: text(4), Key: true}, cqn.Field{Name: "LAND", Type: text(4)}),
		deltaTable("DSRC", id, code, amount), deltaTable("DSRC2", id, code, amount), deltaTable("DTGT", id, code, amount),
		view("V_SRC", `SELECT ID, CODE FROM SRC`), view("V_TGT", `SELECT ID, CODE FROM TGT`),
	}}.Definitions()...)
}

type option func(*generator.Flow)

func delta(f *generator.Flow)      { f.Delta = true }
func truncating(f *generator.Flow) { f.Truncate = true }

func named(name string) option { return func(f *generator.Flow) { f.Name = name } }

func mapping(source, target string) option {
	return func(f *generator.Flow) {
		f.Mappings = append(f.Mappings, object.Mapping{Source: source, Target: target})
	}
}

func parameter(name string) option {
	return func(f *generator.Flow) { f.Parameters = append(f.Parameters, object.Parameter{Name: name}) }
}

// flow maps each of the query's columns to the target's of the same name, where it has one.
func flow(sql, target string, options ...option) generator.Generated {
	catalog, query := surroundings(), must(hanasql.Parse(sql))
	resolved := must(cqn.Resolve(query, cqn.Definitions{Fields: catalog.Fields, Lenient: true}))
	f := generator.Flow{Name: "TF", Owner: owner, Logic: generator.Logic{Columns: resolved.Fields(), Query: query}}
	f.Target = cmp.Or(must(catalog.FindEntity(target)), &object.Entity{Name: target, Columns: f.Logic.Columns})
	for _, column := range f.Logic.Columns {
		if _, found := cqn.FindField(f.Target.Columns, column.Name); found {
			f.Mappings = append(f.Mappings, object.Mapping{Source: column.Name, Target: column.Name})
		}
	}
	for _, apply := range options {
		apply(&f)
	}
	return f.Generate()
}

func deltaFlow(sql string, options ...option) generator.Generated {
	return flow(sql, "DTGT_Delta", append(options, delta)...)
}

func with(o generator.Generated, path string, value jsontext.Raw) generator.Generated {
	o.Object = must(o.With(path, value))
	return o
}

func graphical(o generator.Generated) generator.Generated {
	return with(o, "contents.processes.sqltransform1.component", jsontext.String(object.ViewTransform))
}

func usersOwn(o generator.Generated) generator.Generated {
	o.Owner = ""
	return with(o, object.LabelKey, jsontext.String(o.Name))
}

func clone(o generator.Generated) generator.Generated {
	o.Cloned = true
	return o
}

// dataFlow copies columns of SRC, through a script where one is given.
func dataFlow(target, settings, script string, columns ...string) generator.Generated {
	var formulas []string
	for _, column := range columns {
		formulas = append(formulas, fmt.Sprintf(`{"target": %q, "expression": "\"%[1]s\""}`, column))
	}
	input := fmt.Sprintf(`"component": %q, "metadata": {"config": {"dwcEntity": "SRC"}`, object.DataSource)
	if script != "" {
		input = fmt.Sprintf(`"component": %q, "metadata": {"config": {"script": %s}`, object.DataScript, jsontext.String(script))
	}
	file := fmt.Sprintf(`{"dataflows": {"DF": {"contents": {
		"processes": {
			"input": {%s, "outports": [{"vtype-ID": "$INLINE.rows"}]}},
			"target": {"component": %q, "metadata": {"config": {"dwcEntity": %q, %s, "attributeMappings": [%s]}}}},
		"connections": [{"src": {"process": "input"}, "tgt": {"process": "target", "port": "inTable"}}],
		"vTypes": {
			"scalar": {"string_4": {"template": "string", "value.length": 4}},
			"table": {"rows": {"rows": {"components": [{"ID": {"vtype-ID": "com.sap.core.int32"}}, {"CODE": {"vtype-ID": "$INLINE.string_4"}}]}}}}}}}}`,
		input, object.DataTarget, target, settings, strings.Join(formulas, ","))
	return generator.Generated{Object: object.Object{Type: object.DataFlow, Name: "DF", JSON: []byte(file)}, Owner: owner}
}

const (
	upserts   = `"mode": "append", "upsert": true`
	appends   = `"mode": "append", "upsert": false`
	truncates = `"mode": "truncate"`
	deletes   = `"mode": "delete"`
)

func script(code string) generator.Generated { return dataFlow("TGT", upserts, code, "ID") }

// tasks reads "-T" as emptying the table T, and tells types by their prefixes.
func tasks(names string) []object.Task {
	var all []object.Task
	for name := range strings.FieldsSeq(names) {
		t := map[byte]object.Type{'-': object.LocalTable, 'C': object.TaskChain, 'D': object.DataFlow, 'V': object.View}[name[0]]
		all = append(all, object.TaskFor(cmp.Or(t, object.TransformationFlow), strings.TrimPrefix(name, "-")))
	}
	return all
}

func chain(name, before string, lanes ...string) generator.Generated {
	c := generator.Chain{Name: name, Owner: owner, Before: tasks(before)}
	for _, lane := range lanes {
		c.Lanes = append(c.Lanes, tasks(lane))
	}
	return c.Generate()[0]
}

func link(from, to int) jsontext.Raw {
	return fmt.Appendf(nil, `{"startNode": {"nodeId": %d, "statusRequired": "COMPLETED"}, "endNode": {"nodeId": %d}}`, from, to)
}

// deployedSpace is a space that holds the objects.
type deployedSpace []generator.Generated

func (d deployedSpace) Entries(t object.Type) (map[string]space.Entry, error) {
	entries := map[string]space.Entry{}
	for _, o := range d {
		if o.Type == t {
			entries[o.Name] = space.Entry{Name: o.Name, Label: o.Label(), Status: space.Deployed}
		}
	}
	return entries, nil
}

func (d deployedSpace) Read(_ object.Type, name string) (object.Object, error) {
	return d[slices.IndexFunc(d, func(o generator.Generated) bool { return o.Name == name })].Object, nil
}

func check(tb testing.TB, result generator.Result, deployed Deployed) Findings {
	tb.Helper()
	findings, err := Check(result, surroundings(), deployed)
	if err != nil {
		tb.Fatal(err)
	}
	return findings
}
