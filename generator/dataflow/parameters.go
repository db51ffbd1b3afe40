package dataflow

import (
	"slices"
	"strconv"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

// division shares a query between a view and the data flow's projection. A data flow cannot read a view that has
// parameters, so the projection computes whatever has one, and the view all else.
type division struct {
	// inner is the view's query, which is free of parameters.
	inner *cqn.Query
	// outer computes each of the logic's columns from those of inner, and filter keeps the rows.
	outer  []cqn.Column
	filter []cqn.Expr

	helpers    map[string]string // the name of each column that inner has for outer's sake, by its SQL
	aggregates bool
	unplaced   bool
}

func parametersIn(walk func(cqn.Visitor)) []string {
	var names []string
	walk(cqn.Visitor{Expr: func(e *cqn.Expr) {
		if e.Kind == cqn.KindParam {
			names = append(names, e.Text)
		}
	}})
	return names
}

func queryParameters(query *cqn.Query) []string {
	return parametersIn(func(v cqn.Visitor) { v.Walk(query) })
}

func hasParameter(tokens ...cqn.Expr) bool {
	return len(parametersIn(func(v cqn.Visitor) { v.WalkTokens(tokens) })) > 0
}

// divide gives the view's logic, and the division.
func (f *flow) divide(logic generator.Logic) (generator.Logic, *division, error) {
	used := queryParameters(logic.Query)
	var problems problem.List
	for _, parameter := range f.parameters() {
		if !slices.Contains(used, parameter.Name) {
			problems.Add(problem.New("the parameter %s is not used, which Datasphere refuses; write :%[1]s in the filter or a column, or remove it", parameter.Name))
		}
	}
	d := &division{inner: logic.Query, helpers: map[string]string{}}
	for _, column := range logic.Columns {
		d.outer = append(d.outer, cqn.Column{Expr: cqn.Ref(column.Name), As: column.Name})
	}
	if len(used) == 0 || len(problems) > 0 {
		return logic, d, problems.Err()
	}
	if s := logic.Query.Select; s != nil && !s.Distinct && s.Limit == nil {
		resolved, err := cqn.Resolve(logic.Query, cqn.Definitions{Fields: f.env.Catalog.Fields, Lenient: true})
		if err != nil {
			return logic, nil, err
		}
		d.split(resolved)
	}
	if !d.unplaced && len(queryParameters(d.inner)) == 0 {
		// This fails where the filter is on a column that the view has aggregated away.
		if view, err := generator.CompileTree(generator.Statement{Catalog: f.env.Catalog}, d.inner); !problem.Is(err) {
			return view, d, err
		}
	}
	return logic, nil, problem.New("a data flow applies parameters to the finished rows, so they cannot be in a join, subselect, aggregate or window, "+
		"beside DISTINCT, LIMIT or UNION, or filter what is not in GROUP BY; use :%s only in the outermost filter and columns, or write a transformation", used[0])
}

func (d *division) split(resolved *cqn.Resolved) {
	whole := resolved.Query.Select
	inner := *whole
	inner.Columns, inner.Where, inner.OrderBy = nil, nil, nil
	d.inner, d.aggregates = &cqn.Query{Select: &inner}, resolved.Aggregates
	for _, column := range whole.Columns {
		if !hasParameter(column.Expr) {
			inner.Columns, d.helpers[cqn.SQL(column.Expr)] = append(inner.Columns, column), column.Name()
		}
	}
	for i, column := range whole.Columns {
		if hasParameter(column.Expr) {
			d.outer[i].Expr = d.lift(column.Expr)
		}
	}
	for _, condition := range conjuncts(whole.Where) {
		if hasParameter(condition...) {
			d.filter = cqn.And(d.filter, d.lift(cqn.Group(condition...)).Items)
		} else {
			inner.Where = cqn.And(inner.Where, condition)
		}
	}
	if len(inner.Columns) == 0 {
		d.helper(cqn.String(kept))
	}
	// A window or a grand total would see the rows that the filter should have taken away.
	seesAllRows := resolved.Aggregates && len(resolved.GroupBy) == 0 ||
		slices.ContainsFunc(resolved.Columns, func(c cqn.Output) bool { return c.Node.Contains((*cqn.Node).IsWindow) })
	d.unplaced = d.unplaced || seesAllRows && len(d.filter) > 0
}

// lift rewrites an expression for the projection, with its columns and aggregates taken from the view.
// Other calls stay, since the view would compute them also for rows that a CASE guards against.
func (d *division) lift(e cqn.Expr) cqn.Expr {
	switch {
	case e.Kind == cqn.KindSubquery, e.IsWord("over"):
		d.unplaced = true
	case e.Kind == cqn.KindParam:
		e.Kind, e.Text = cqn.KindWord, "${"+e.Text+"}"
	case e.Kind == cqn.KindValue && strings.Contains(e.Text, "${"), // the tenant would take it for a parameter
		e.Kind == cqn.KindRef, e.Kind == cqn.KindFunc && d.aggregates && !hasParameter(e):
		return cqn.Ref(d.helper(e))
	case e.Kind == cqn.KindFunc && (cqn.LookupFunction(e.Text).Aggregate || len(e.Named) > 0):
		d.unplaced = true
	default:
		e.Items = slices.Clone(e.Items)
		for i := range e.Items {
			e.Items[i] = d.lift(e.Items[i])
		}
	}
	return e
}

func (d *division) helper(e cqn.Expr) string {
	sql, s := cqn.SQL(e), d.inner.Select
	if d.helpers[sql] == "" {
		d.helpers[sql] = "DSPGEN_" + strconv.Itoa(len(s.Columns)+1)
		s.Columns = append(s.Columns, cqn.ColumnOf([]cqn.Expr{e}, d.helpers[sql]))
	}
	return d.helpers[sql]
}

// conjuncts cuts a condition at each AND that all of it depends on.
func conjuncts(tokens []cqn.Expr) [][]cqn.Expr {
	var parts [][]cqn.Expr
	start, cases, between := 0, 0, false
	for i, token := range tokens {
		switch {
		case token.IsWord("case"):
			cases++
		case token.IsWord("end"):
			cases--
		case cases > 0:
		case token.IsWord("or"):
			return [][]cqn.Expr{tokens}
		case token.IsWord("between"):
			between = true
		case token.IsWord("and") && between:
			between = false
		case token.IsWord("and"):
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}
