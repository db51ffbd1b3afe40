package partition

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Check is a query that answers a question about a flow's rows. SAP's CLI reads no rows, so on a tenant it is deployed as a view.
type Check struct {
	Query *cqn.Query
	// View is owned by the flow, so `destroy FLOW` deletes it. Applying partitions prunes no views.
	View  generator.Generated
	Notes []string

	// slices are those of a verification.
	slices []string
}

// rows gives a fresh copy of the query whose result is the flow's.
func (f *flow) rows() (*cqn.Query, error) {
	own := f.sources.views[f.Input.Entity.Name]
	if own.script == nil {
		return f.Input.Entity.Query()
	}
	if own.query == nil {
		return nil, problem.New("the script of %s does more than SELECT, so no view can read its rows; load them, then query %s", f.name, f.targetTable)
	}
	all := cqn.Select{Columns: []cqn.Column{{Expr: cqn.Word("*")}}, From: &cqn.Source{Query: queryOfScript(own.script), As: "ALL_ROWS"}}
	return &cqn.Query{Select: &all}, nil
}

// asCheck makes a view of a query over the flow's sources.
func (f *flow) asCheck(suffix, label string, query *cqn.Query, columns []cqn.Field) (Check, error) {
	var notes []string
	if f.ReadsBridge() {
		notes = append(notes, "A BW bridge delta has no preview, so the query reads the source without the bridge's parameters.")
	}
	f.standAlone(query)
	if err := f.fillParameters(query); err != nil {
		return Check{}, err
	}
	// Resolving spells each * out, as the editor does.
	if _, err := cqn.Resolve(query, cqn.Definitions{Fields: f.sources.catalog.Fields, Lenient: true}); err != nil && !problem.Is(err) {
		return Check{}, err
	}
	view := generator.View{
		Name: generator.Name(object.View, f.name, suffix), Label: label, Owner: generator.FlowOwner(f.name),
		Logic: generator.Logic{Columns: columns, Query: query},
	}
	return Check{Query: query, View: view.Generate(), Notes: notes}, nil
}

// standAlone takes from a query what only a flow may have. In place of a delta, it reads the rows that are active now.
func (f *flow) standAlone(query *cqn.Query) {
	var deltas []*cqn.Source
	named := map[string]bool{}
	cqn.Visitor{
		Query: func(q *cqn.Query) {
			if s := q.Select; s != nil {
				s.Columns = slices.DeleteFunc(s.Columns, func(column cqn.Column) bool {
					return column.Expr.Kind == cqn.KindRef && slices.Contains(s.Associations, column.Expr.Path[len(column.Expr.Path)-1])
				})
			}
		},
		Source: func(source *cqn.Source) {
			source.Args = slices.DeleteFunc(source.Args, func(arg cqn.NamedArg) bool { return object.IsBridgeParameter(arg.Name) })
			if f.Delta && f.isLocalDelta(source.Name) {
				deltas = append(deltas, source)
			}
		},
		Expr: func(e *cqn.Expr) {
			if e.Kind == cqn.KindRef {
				named[e.Path[len(e.Path)-1]] = true
			} else if e.IsWord("*") {
				named["*"] = true
			}
		},
	}.Walk(query)
	for _, source := range deltas {
		entity := f.sources.entities[source.Name]
		changes, active := changeColumns(entity), generator.TableOf(source.Name)
		if entity != nil {
			active = entity.Object
		}
		*source = cqn.Source{Name: active, As: source.Alias()}
		if named[changes.Type] || named[changes.Date] || named["*"] {
			source.Name, source.Query = "", &cqn.Query{Select: &cqn.Select{From: &cqn.Source{Name: active}, Columns: []cqn.Column{
				{Expr: cqn.Word("*")}, {Expr: cqn.String("I"), As: changes.Type},
				{Expr: cqn.Expr{Kind: cqn.KindFunc, Text: "CURRENT_UTCTIMESTAMP", Bare: true}, As: changes.Date},
			}}}
		}
	}
}

// fillParameters puts in the defaults, which are what the chain runs with.
func (f *flow) fillParameters(query *cqn.Query) error {
	defaults := f.defaults()
	var unset string
	cqn.Visitor{Expr: func(e *cqn.Expr) {
		if e.Kind != cqn.KindParam {
			return
		}
		if defaults[e.Text] == nil {
			unset = cmp.Or(unset, e.Text)
			return
		}
		value := cqn.String(*defaults[e.Text])
		if slices.ContainsFunc(f.Input.Entity.Params, func(p object.Parameter) bool { return p.Name == e.Text && isNumeric(p.Type) }) &&
			value.Text != "" && strings.Trim(strings.TrimPrefix(value.Text, "-"), "0123456789.") == "" {
			value.Literal = cqn.LiteralNumber
		}
		value.Cast = e.Cast
		*e = value
	}}.Walk(query)
	if unset != "" {
		return problem.New("the rows of %s depend on the parameter %s, which only a run has; query its source instead", f.name, unset)
	}
	return nil
}

func isNumeric(t cqn.Type) bool {
	return slices.Contains([]cqn.Family{cqn.FamilyInteger, cqn.FamilyDecimal, cqn.FamilyFloat}, t.Family())
}

func unionAll(selects []*cqn.Query) *cqn.Query {
	if len(selects) == 1 {
		return selects[0]
	}
	return &cqn.Query{Set: &cqn.Set{Op: "union", All: true, Args: selects}}
}

var countType = cqn.Type{Name: "cds.Integer64"}
