package dataflow

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// The column and value by which a filter with a parameter marks the rows that it keeps.
const (
	keepColumn = "DSPGEN_KEEP"
	kept       = "X"
)

// author builds the operators up to the target. No export shows the JSON of a filter, a union or an
// aggregation, and a wrong guess could be ignored without a word, so all such logic goes into a view.
func (f *flow) author() error {
	logic, err := f.compile()
	if err != nil {
		return err
	}
	f.sources = logic.Query.SourceNames()
	inner, d, err := f.divide(logic)
	if err != nil {
		return err
	}
	source, err := f.sourceFor(inner, d)
	if err != nil {
		return err
	}
	var formulas []object.Formula
	for _, column := range d.outer {
		formulas = append(formulas, object.Formula{Target: column.As, Expression: cqn.SQL(column.Expr)})
	}
	f.columns, f.diagram = logic.Columns, newDiagram()
	if f.last = f.diagram.source(source); len(d.filter) == 0 {
		f.last = f.diagram.projection(f.last, formulas, f.columns)
	} else {
		f.filter(source, formulas, d.filter)
	}
	if f.Python != nil {
		if f.columns, err = scriptColumns(f.Python.Columns, f.columns); err != nil {
			return err
		}
		f.last = f.diagram.script(f.last, f.script, f.columns)
	}
	var problems problem.List
	for _, column := range slices.Concat(inner.Columns, f.columns) {
		if object.PortTemplate(column.Type) == "" {
			problems.Add(problem.New("a data flow cannot carry %q, which is %s; leave it out with `* EXCLUDE`, or convert it", column.Name, column.Type))
			break
		}
	}
	return problems.Err()
}

// sourceFor gives the table itself where the query only picks its columns, and else a view of the query.
func (f *flow) sourceFor(inner generator.Logic, d *division) (*object.Entity, error) {
	if s := inner.Query.Select; s != nil && picksColumns(s) {
		table, err := f.env.Catalog.FindEntity(s.From.Name)
		if err != nil {
			return nil, err
		}
		if table != nil && len(table.Params) == 0 && table.Changes == nil {
			d.readDirectly(s.Columns)
			return table, nil
		}
	}
	return f.view("V", "Logic of ", inner), nil
}

func picksColumns(s *cqn.Select) bool {
	return s.From.Name != "" && !s.Distinct && s.Limit == nil && len(s.Where)+len(s.GroupBy)+len(s.Having) == 0 &&
		!slices.ContainsFunc(s.Columns, func(c cqn.Column) bool { return c.Expr.Kind != cqn.KindRef || c.Expr.Cast != nil })
}

// readDirectly puts the table's own column names in place of those that the view would have had.
func (d *division) readDirectly(columns []cqn.Column) {
	original := make(map[string]string, len(columns))
	for _, column := range columns {
		original[column.Name()] = column.Expr.Path[len(column.Expr.Path)-1]
	}
	rename := cqn.Visitor{Expr: func(e *cqn.Expr) {
		if e.Kind == cqn.KindRef {
			e.Path = []string{original[e.Path[0]]}
		}
	}}
	rename.WalkTokens(d.filter)
	for i := range d.outer {
		tokens := []cqn.Expr{d.outer[i].Expr}
		rename.WalkTokens(tokens)
		d.outer[i].Expr = tokens[0]
	}
}

func (f *flow) view(suffix, title string, logic generator.Logic) *object.Entity {
	name := generator.Name(object.View, f.name, suffix)
	f.views = append(f.views, generator.View{Name: name, Label: title + f.name, Owner: f.env.Owner, Place: f.Place, Logic: logic}.Generate())
	return &object.Entity{Name: name, Type: object.View, Columns: logic.Columns}
}

// filter keeps rows by operators whose JSON is known: the projection marks them, and an inner join with one row drops the rest.
func (f *flow) filter(source *object.Entity, formulas []object.Formula, condition []cqn.Expr) {
	mark := cqn.Field{Name: keepColumn, Type: cqn.Type{Name: "cds.String", Length: 1}}
	formulas = append(formulas, object.Formula{
		Target: keepColumn, Expression: "CASE WHEN " + cqn.SQL(condition...) + " THEN " + cqn.QuoteText(kept) + " ELSE '-' END",
	})
	marked := f.diagram.projection(f.last, formulas, append(slices.Clone(f.columns), mark))
	oneRow := &cqn.Select{Distinct: true, Columns: []cqn.Column{{Expr: cqn.String(kept), As: keepColumn}}, From: &cqn.Source{Name: source.Name}}
	keeper := f.view("KEEP_V", "Filter of ", generator.Logic{Query: &cqn.Query{Select: oneRow}, Columns: []cqn.Field{mark}})
	f.last = f.diagram.join(marked, f.diagram.source(keeper), keepColumn, f.columns)
}

// scriptColumns reads the declared columns of a script. None is a key, as a script may add or repeat rows.
func scriptColumns(declared []Column, input []cqn.Field) ([]cqn.Field, error) {
	if len(declared) == 0 {
		declared = []Column{{Name: "*"}}
	}
	var columns []cqn.Field
	var problems problem.List
	index := generator.IndexColumns(input)
	for _, column := range declared {
		switch i, passesThrough := index.Find(column.Name); {
		case column == Column{Name: "*"}:
			columns = append(columns, input...)
		case strings.Trim(column.Name, " *") == "":
			problems.Add(problem.New("a column of the script has no name; give it one"))
		case column.Type != "":
			t, err := hanasql.ParseType(column.Type)
			if err == nil && t.Length == 0 && (t.Name == "cds.String" || t.Name == "cds.Binary") {
				err = problem.New("it has no length; write it like %s(10)", column.Type)
			}
			problems.Add(within("the type of "+column.Name, err))
			columns = append(columns, cqn.Field{Name: column.Name, Type: t})
		case passesThrough:
			columns = append(columns, input[i])
		default:
			problems.Add(problem.New("%q does not reach the script, so it needs a type%s", column.Name,
				cmp.Or(problem.DidYouMean(column.Name, cqn.FieldNames(input)), "; add one")))
		}
	}
	seen := map[string]bool{}
	for i, column := range columns {
		if seen[strings.ToUpper(column.Name)] {
			problems.Add(problem.New("the script has two columns named %q; list each once", column.Name))
		}
		seen[strings.ToUpper(column.Name)], columns[i].Key, columns[i].NotNull = true, false, false
	}
	return columns, problems.Err()
}
