package dataflow

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// reads names the tables and views, before any is looked at. Mistakes are left for compile to report.
func (f *flow) reads() []string {
	if f.statement != "" {
		if query, err := hanasql.ParseOver(f.statement, cmp.Or(f.Source...)); err == nil {
			return query.SourceNames()
		}
	}
	names := slices.Clone(f.Source)
	if len(f.Source) > 0 {
		query, _ := f.assemble(&cqn.Source{Name: f.Source[0]}) // for its joins and subqueries
		names = append(names, query.SourceNames()...)
	}
	return names
}

// compile gives the logic as one query, from the user's SQL or from the pieces.
func (f *flow) compile() (generator.Logic, error) {
	s := generator.Statement{SQL: f.statement, Catalog: f.env.Catalog, Parameters: f.parameters()}
	if f.SQL != "" || f.SQLFile != "" {
		s.Inputs = f.Source
		logic, err := generator.Compile(s)
		return logic, within(cmp.Or(f.SQLFile, "sql"), err)
	}
	var problems problem.List
	from, err := f.union()
	problems.Add(err)
	query, err := f.assemble(from)
	if problems.Add(err); len(problems) > 0 {
		return generator.Logic{}, problems.Err()
	}
	return generator.CompileTree(s, query)
}

// within says which key or file the problems are in.
func within(what string, err error) error {
	if !problem.Is(err) {
		return err
	}
	var problems problem.List
	for _, each := range problem.Split(err) {
		problems.Add(problem.New("%s, %w", what, each))
	}
	return problems.Err()
}

// assemble parses each piece by itself, so that a filter can be nothing but a condition.
func (f *flow) assemble(from *cqn.Source) (*cqn.Query, error) {
	var problems problem.List
	condition := func(key, text string) []cqn.Expr {
		if strings.TrimSpace(text) == "" {
			return nil
		}
		tokens, err := hanasql.ParseExpr(text)
		problems.Add(within(key, err))
		return tokens
	}
	for _, join := range f.Joins {
		kind, on := strings.ToLower(cmp.Or(join.Type, "inner")), condition("on", join.On)
		switch {
		case !slices.Contains([]string{"inner", "left", "right", "full", "cross"}, kind):
			problems.Add(problem.New("%q is not a type of join; write inner, left, right, full or cross", join.Type))
		case (kind == "cross") != (strings.TrimSpace(join.On) == ""):
			problems.Add(problem.New("the join of %s needs `on:` with a condition, or else `type: cross` without one", join.Source))
		}
		from = &cqn.Source{Join: &cqn.Join{Kind: kind, Left: from, Right: &cqn.Source{Name: join.Source, As: join.As}, On: on}}
	}
	s := &cqn.Select{From: from, Where: condition("filter", f.Filter)}
	for _, item := range f.Columns {
		columns, err := selectList("columns", item)
		problems.Add(err)
		s.Columns = append(s.Columns, columns...)
	}
	if len(f.Columns) == 0 {
		s.Columns = []cqn.Column{{Expr: cqn.Word("*")}}
	}
	for _, item := range f.GroupBy {
		keys, err := selectList("group_by", item)
		problems.Add(err)
		for _, key := range keys {
			s.GroupBy = append(s.GroupBy, key.Expr)
		}
	}
	return &cqn.Query{Select: s}, problems.Err()
}

// union reads each source by the first one's column names, since two tables rarely have their columns in one order.
func (f *flow) union() (*cqn.Source, error) {
	if len(f.Source) == 1 {
		return &cqn.Source{Name: f.Source[0], As: f.As}, nil
	}
	first, err := generator.EntityInAnyCase(f.env.Catalog, f.Source[0])
	if err != nil {
		return nil, err
	}
	set := &cqn.Set{Op: "union", All: true}
	for _, name := range f.Source {
		branch := &cqn.Select{From: &cqn.Source{Name: name}}
		for _, column := range first.Columns {
			branch.Columns = append(branch.Columns, cqn.Column{Expr: cqn.Ref(column.Name)})
		}
		set.Args = append(set.Args, &cqn.Query{Select: branch})
	}
	return &cqn.Source{Query: &cqn.Query{Set: set}, As: cmp.Or(f.As, first.Name)}, nil
}

// selectList reads what may stand between SELECT and FROM.
func selectList(key, item string) ([]cqn.Column, error) {
	query, err := hanasql.Parse("SELECT " + item + "\nFROM DUMMY")
	if fault, found := errors.AsType[*hanasql.Error](err); found {
		advice := ""
		if strings.Count(item, "(") != strings.Count(item, ")") {
			advice = "; inside [ ], put an expression that has a comma in quotes"
		}
		return nil, problem.New("%s, %q: %s%s", key, item, fault.Message, advice)
	}
	if err != nil {
		return nil, err
	}
	if s := query.Select; s == nil || s.From.Name != cqn.Dummy || !reflect.DeepEqual(s, &cqn.Select{Columns: s.Columns, From: s.From}) {
		return nil, problem.New("%s, %q: this is more than a column; write the whole SELECT under sql", key, item)
	}
	return query.Select.Columns, nil
}
