package doctor

import (
	"slices"

	"dspgen/generator"
	"dspgen/generator/dataflow"
	"dspgen/generator/partition"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

const (
	prefix      = "DSPGEN_PROBE_"
	source      = prefix + "SOURCE"
	target      = prefix + "TARGET"
	deltaSource = prefix + "CHANGES"
	deltaTarget = prefix + "COPY"
	plainFlow   = prefix + "FLOW"
	deltaFlow   = prefix + "DELTA_FLOW"
	plainView   = prefix + "VIEW"

	allColumns = `SELECT "ID", "CODE", "AMOUNT", "POSTED" FROM `
	script     = `return ` + allColumns + `"` + source + `";`
)

// No project can have this name.
var owner = generator.ProjectOwner("doctor --probe")

func owners() []generator.Owner { return []generator.Owner{owner, generator.FlowOwner(plainFlow)} }

var columns = []cqn.Field{
	{Name: "ID", Type: cqn.Type{Name: "cds.Integer64"}, Key: true, NotNull: true},
	{Name: "CODE", Type: cqn.Type{Name: "cds.String", Length: 4}},
	{Name: "AMOUNT", Type: cqn.Type{Name: "cds.Decimal", Precision: 15, Scale: 2}},
	{Name: "POSTED", Type: cqn.Type{Name: "cds.Date"}},
}

// shape is one thing that dspgen writes. Where its last object is a chain, that is run too.
type shape struct {
	name string
	generator.Result
	// known are the objects of the shapes before it.
	known []object.Object
}

// workshop makes the shapes with the generators that users' objects come from.
type workshop struct {
	shapes   []shape
	made     []object.Object
	problems problem.List
}

// shapes are listed by these names in docs/compatibility.md.
func shapes() ([]shape, error) {
	w := new(workshop)
	w.add("local table", table(source, false), table(target, false))
	w.add("delta capture table", table(deltaSource, true), table(deltaTarget, true))

	w.add("SQL view", w.view(plainView, allColumns+source))
	w.add("exact literals", w.view(prefix+"LITERALS", allColumns+source+` WHERE ID = 9007199254740993 OR AMOUNT < 1.50 OR POSTED >= DATE'2024-01-01'`))
	w.add("BETWEEN, LIKE and CAST", w.view(prefix+"PREDICATES", `SELECT CAST(ID AS NVARCHAR(20)) AS T FROM `+source+` WHERE ID BETWEEN 1 AND 9 AND CODE LIKE 'A%'`))
	w.add("HAVING and COUNT(*)", w.view(prefix+"GROUPS", `SELECT CODE, COUNT(*) AS N FROM `+source+` GROUP BY CODE HAVING SUM(AMOUNT) > 0`))
	w.add("window function", w.view(prefix+"WINDOW", `SELECT ID, ROW_NUMBER() OVER (PARTITION BY CODE ORDER BY POSTED DESC) AS N FROM `+source))
	w.add("UNION", w.view(prefix+"UNION", `SELECT CODE FROM `+source+` UNION ALL SELECT CODE FROM `+target))
	w.add("subquery", w.view(prefix+"SUBQUERY", `SELECT S.ID FROM `+source+` S WHERE S.ID IN (SELECT ID FROM `+target+`) OR EXISTS (SELECT T.ID FROM `+target+` T WHERE T.CODE = S.CODE)`))
	w.add("EXCEPT", w.view(prefix+"EXCEPT", `SELECT CODE FROM `+source+` EXCEPT SELECT 'A' AS CODE FROM DUMMY`))
	w.add("ORDER BY and LIMIT", w.view(prefix+"LIMIT", allColumns+source+` ORDER BY POSTED DESC LIMIT 1`))
	w.add("other joins", w.view(prefix+"JOINS", `SELECT S.CODE FROM `+source+` S FULL JOIN `+target+` F ON F.ID = S.ID RIGHT JOIN `+target+` R ON R.ID = S.ID`+
		` INNER MANY TO MANY JOIN `+target+` M ON M.CODE = S.CODE CROSS JOIN `+target+` C`))
	w.add("keywords in a call", w.view(prefix+"CALLS", `SELECT COUNT(DISTINCT TRIM(LEADING '0' FROM CODE)) AS N, MAX(EXTRACT(YEAR FROM POSTED)) AS Y, SUM(ROUND(AMOUNT, 1, ROUND_DOWN)) AS A FROM `+source))
	w.add("SQLScript view", generator.View{Name: prefix + "SCRIPT_VIEW", Owner: owner, Logic: generator.Logic{Columns: columns, Script: script}}.Generate())

	w.add("SQL transform", w.flow(generator.Flow{Name: plainFlow, Truncate: true}, target, allColumns+source+` WHERE CODE = 'A'`))
	w.add("update that drops a filter", w.flow(generator.Flow{Name: plainFlow}, target, allColumns+source))
	w.add("delta flow", w.flow(generator.Flow{Name: deltaFlow, Delta: true}, deltaTarget+object.DeltaSuffix, `SELECT * FROM "`+deltaSource+object.DeltaSuffix+`"`))
	parameters := []object.Parameter{{Name: "P_CODE", Default: new("A")}}
	w.add("flow parameter", w.flow(generator.Flow{Name: prefix + "PARAMETER", Parameters: parameters}, target, allColumns+source+` WHERE CODE = :P_CODE`))
	w.add("SQLScript transform", w.flow(generator.Flow{Name: prefix + "SCRIPT_FLOW", Logic: generator.Logic{Columns: columns, Script: script}}, target, ""))

	load, loadChanges := object.TaskFor(object.TransformationFlow, plainFlow), object.TaskFor(object.TransformationFlow, deltaFlow)
	w.add("flow task", sequence("CHAIN", load)...)
	w.add("task that empties a table", sequence("EMPTY", object.TaskFor(object.LocalTable, target))...)
	w.add("task that persists a view", sequence("PERSIST", object.TaskFor(object.View, plainView))...)
	w.add("lanes", generator.Chain{Name: prefix + "LANES", Owner: owner, Lanes: [][]object.Task{{load}, {loadChanges}}}.Generate()...)
	w.add("nested chain", sequence("NESTED", object.TaskFor(object.TaskChain, prefix+"CHAIN"))...)
	w.partitions("partitions by --as integer", slicing.Scheme{Cuts: []string{"10"}, As: "integer"})

	w.dataFlow("data flow", "APPEND", dataflow.Spec{Target: target})
	w.dataFlow("data flow from a view", "FILTER", dataflow.Spec{Target: target, Filter: "CODE = 'A'"})
	w.dataFlow("data flow that truncates", "TRUNCATE", dataflow.Spec{Target: prefix + "KEYLESS", Columns: []string{"CODE"}, Mode: "truncate"})
	w.dataFlow("data flow that deletes", "DELETE", dataflow.Spec{Target: target, Columns: []string{"ID"}, Mode: "delete"})
	w.dataFlow("data flow parameter", "PARAMETER", dataflow.Spec{Target: target, Filter: "CODE = :P_CODE", Parameters: map[string]string{"P_CODE": "A"}})
	w.dataFlow("data flow script", "PYTHON", dataflow.Spec{Target: target, Python: &dataflow.Python{File: "probe.py"}})
	return w.shapes, w.problems.Err()
}

func (w *workshop) env(project string) generator.Env {
	python := func(string) ([]byte, error) { return []byte("def transform(data):\n    return data\n"), nil }
	return generator.Env{Catalog: w.catalog(), Project: project, Owner: owner, ReadFile: python}
}

func (w *workshop) partitions(name string, scheme slicing.Scheme) {
	result, err := partition.Generate(w.env(prefix), partition.Spec{Flow: plainFlow, Options: partition.Options{Column: "CODE", Scheme: scheme}})
	w.problems.Add(err)
	w.addResult(name, result)
}

func (w *workshop) dataFlow(name, stem string, spec dataflow.Spec) {
	spec.Name, spec.Source = prefix+"DF_"+stem, []string{source}
	result, err := dataflow.Generate(w.env(spec.Name), []dataflow.Spec{spec})
	if !w.problems.Add(err) && spec.Python != nil { // without its chain, since a sandbox runs no Python
		result.Objects = result.Objects[:len(result.Objects)-1]
	}
	w.addResult(name, result)
}

func (w *workshop) add(name string, objects ...generator.Generated) {
	w.addResult(name, generator.Result{Objects: objects})
}

func (w *workshop) addResult(name string, result generator.Result) {
	w.shapes = append(w.shapes, shape{name: name, Result: result, known: slices.Clone(w.made)})
	w.made = append(w.made, result.Definitions()...)
}

func (w *workshop) catalog() *object.Catalog { return object.NewCatalog(nil, w.made...) }

func table(name string, deltaCapture bool) generator.Generated {
	return generator.Table{Name: name, Owner: owner, Columns: columns, DeltaCapture: deltaCapture}.Generate()
}

func sequence(name string, tasks ...object.Task) []generator.Generated {
	return generator.Chain{Name: prefix + name, Owner: owner, Before: tasks}.Generate()
}

func (w *workshop) compile(sql string, parameters []object.Parameter) generator.Logic {
	logic, err := generator.Compile(generator.Statement{SQL: sql, Catalog: w.catalog(), Parameters: parameters})
	w.problems.Add(err)
	return logic
}

func (w *workshop) view(name, sql string) generator.Generated {
	return generator.View{Name: name, Owner: owner, Logic: w.compile(sql, nil)}.Generate()
}

// flow completes a flow, with the statement unless that is empty.
func (w *workshop) flow(flow generator.Flow, into, sql string) generator.Generated {
	if sql != "" {
		flow.Logic = w.compile(sql, flow.Parameters)
	}
	for _, column := range flow.Logic.Columns {
		flow.Mappings = append(flow.Mappings, object.Mapping{Source: column.Name, Target: column.Name})
	}
	var err error
	if flow.Target, err = w.catalog().Entity(into); w.problems.Add(err) {
		return generator.Generated{}
	}
	flow.Owner = owner
	return flow.Generate()
}
