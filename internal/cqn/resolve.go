package cqn

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/problem"
)

// MaxColumns bounds a select list. Without it, `*` over subselects could double one at each level.
const MaxColumns = 4000

// maxExpanded bounds what all the stars of a statement stand for together.
const maxExpanded = 250_000

// Definitions is what Resolve may know of the world outside the query.
type Definitions struct {
	// Fields gives the columns of a table or view, or nil where it is unknown. It may be nil itself.
	Fields func(source string) ([]Field, error)
	// Params are the input parameters, with their types.
	Params []Field
	// Lenient is for trees that a tenant has accepted, whose sources may be unknown. Nothing is then wrong but tokens
	// that do not nest: a column that cannot be placed has no Binding and no Type, and an undeclared parameter is text.
	Lenient bool
}

// Resolve binds the query's names and infers its types and keys.
// It changes the query in place: `*` is expanded, and a name in the wrong letter case is corrected where only one fits.
// The error lists all problems, each with an offset (see OffsetOf), or is that of Fields.
func Resolve(q *Query, definitions Definitions) (*Resolved, error) {
	r := resolver{Definitions: definitions}
	resolved := r.query(q, nil)
	if r.failure != nil {
		return nil, r.failure
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	return resolved, nil
}

type resolver struct {
	Definitions
	problems problem.List
	failure  error
	expanded int
}

// MaxProblems keeps the list of a statement's problems readable, and the search for suggestions short.
const MaxProblems = 20

func (r *resolver) listening() bool { return !r.Lenient && len(r.problems) < MaxProblems }

func (r *resolver) refuse(offset int, format string, args ...any) {
	if r.listening() {
		r.problems.Add(ProblemAt(offset, format, args...))
	}
}

func (r *resolver) query(q *Query, outer *scope) *Resolved {
	if q.Set != nil {
		return r.set(q, outer)
	}
	s, resolved := q.Select, &Resolved{Query: q}
	resolved.From = r.input(s.From, &resolved.Inputs, outer)
	own := &scope{inputs: resolved.Inputs, outer: outer, columns: s.Columns}
	resolved.Where = r.expression(s.Where, own)
	r.columns(resolved, own)
	for i := range s.GroupBy {
		if key := &s.GroupBy[i]; key.Literal == LiteralNumber && r.listening() {
			r.refuse(key.Offset, "HANA's GROUP BY takes no position such as %s; repeat the column's expression", key.Text)
		} else if node := r.single(key, own); node != nil {
			resolved.GroupBy = append(resolved.GroupBy, node)
		}
	}
	resolved.Having = r.expression(s.Having, own)
	r.orderAndLimit(resolved, s.OrderBy, s.Limit, own)
	resolved.Aggregates = len(s.GroupBy) > 0 || len(s.Having) > 0 ||
		slices.ContainsFunc(resolved.Columns, func(column Output) bool { return column.Node.Contains((*Node).IsAggregate) })
	if r.listening() && len(r.problems) == 0 {
		r.checkGrouping(resolved)
	}
	resolved.markKeys()
	return resolved
}

func (r *resolver) input(source *Source, leaves *[]*Input, outer *scope) *Input {
	in := &Input{Source: source}
	if join := source.Join; join != nil {
		first := len(*leaves)
		in.Left = r.input(join.Left, leaves, outer)
		middle := len(*leaves)
		in.Right = r.input(join.Right, leaves, outer)
		in.On = r.expression(join.On, &scope{inputs: (*leaves)[first:], outer: outer})
		for i, leaf := range (*leaves)[first:] {
			onRight := first+i >= middle
			leaf.NullSupplying = leaf.NullSupplying || join.Kind == "full" || join.Kind == "left" && onRight || join.Kind == "right" && !onRight
		}
		return in
	}
	if source.Query != nil {
		in.Query = r.query(source.Query, outer)
		in.Fields, in.Open = in.Query.Fields(), in.Query.Open
		r.checkNames(in.Query)
	} else {
		r.entity(in, outer)
	}
	if alias := source.Alias(); alias != "" && slices.ContainsFunc(*leaves, func(other *Input) bool { return other.Source.Alias() == alias }) {
		r.refuse(source.Offset, "%q stands for two sources; give each an alias of its own", alias)
	}
	*leaves = append(*leaves, in)
	return in
}

func (r *resolver) entity(in *Input, outer *scope) {
	source := in.Source
	if r.Fields != nil && r.failure == nil {
		in.Fields, r.failure = r.Fields(source.Name)
	}
	if in.Fields == nil && source.Name == Dummy {
		in.Fields = []Field{{Name: Dummy, Type: textType(1), NotNull: true}}
	}
	if in.Open = in.Fields == nil; in.Open {
		r.refuse(source.Offset, "the table or view %q was not found", source.Name)
	}
	for i := range source.Args {
		in.Args = append(in.Args, r.single(&source.Args[i].Value, &scope{outer: outer}))
	}
}

func (r *resolver) columns(resolved *Resolved, own *scope) {
	s := resolved.Query.Select
	if slices.ContainsFunc(s.Columns, func(column Column) bool { return column.Expr.IsWord("*") }) {
		r.expandStars(resolved, own)
		return
	}
	resolved.Columns = make([]Output, 0, len(s.Columns))
	for i := range s.Columns {
		r.column(resolved, &s.Columns[i], own)
	}
}

func (r *resolver) column(resolved *Resolved, column *Column, own *scope) {
	if e := column.Expr; e.Kind == KindRef && slices.Contains(resolved.Query.Select.Associations, e.Path[len(e.Path)-1]) {
		return
	}
	node := r.single(&column.Expr, own)
	if node == nil {
		node = &Node{Op: OpKeyword}
	}
	resolved.addColumn(*column, node)
}

func (r *Resolved) addColumn(column Column, node *Node) {
	field := Field{Name: column.Name(), Type: node.Type, NotNull: node.NotNull}
	if b := node.Binding; b != nil && b.Index >= 0 && b.Name == field.Name {
		field.Label = b.Input.Fields[b.Index].Label
	}
	r.Columns = append(r.Columns, Output{Field: field, Node: node, Expr: column.Expr})
}

// expandStars resolves a select list that has `*`, `T.*` (the word's Path) or `* EXCLUDE` (the word's Items).
func (r *resolver) expandStars(resolved *Resolved, own *scope) {
	s := resolved.Query.Select
	var expanded []Column
	for _, column := range s.Columns {
		star := column.Expr
		if !star.IsWord("*") {
			r.column(resolved, &column, own)
			expanded = append(expanded, column)
			continue
		}
		covered := &scope{inputs: own.inputs}
		if len(star.Path) > 0 {
			in := r.qualifier(star.Path[0], star.Offset, covered)
			if in == nil {
				continue
			}
			covered.inputs = []*Input{in}
		}
		excluded := r.excluded(star.Items, covered)
		for _, in := range covered.inputs {
			resolved.Open = resolved.Open || in.Open
			for i, field := range in.Fields {
				if excluded[Binding{Input: in, Name: field.Name, Index: i}] {
					continue
				}
				if r.expanded++; len(expanded) >= MaxColumns || r.expanded > maxExpanded {
					r.failure = cmp.Or(r.failure, ProblemAt(star.Offset,
						"* stands for more than %d columns, or %d in the whole statement; name those that you need", MaxColumns, maxExpanded))
					return
				}
				ref := in.ref(field.Name, len(own.inputs) > 1)
				ref.Offset = star.Offset
				node := &Node{Op: OpColumn, Token: &ref, Offset: star.Offset}
				node.bind(Binding{Input: in, Name: field.Name, Index: i})
				expanded = append(expanded, Column{Expr: ref})
				resolved.addColumn(Column{Expr: ref}, node)
			}
		}
	}
	if len(expanded) == 0 && !resolved.Open && len(r.problems) == 0 {
		r.refuse(s.Columns[0].Expr.Offset, "EXCLUDE leaves no column; keep one, or add one after it")
	}
	if !resolved.Open {
		s.Columns = expanded
	}
}

// A name without a qualifier is left out of every source that has it, as the key of a join is in two.
func (r *resolver) excluded(refs []Expr, covered *scope) map[Binding]bool {
	excluded := map[Binding]bool{}
	for _, ref := range refs {
		var found []Binding
		if len(ref.Path) == 1 {
			found = covered.matches(ref.Path[0])
		}
		if len(found) == 0 {
			if node := r.single(&ref, covered); node != nil && node.Binding != nil {
				found = append(found, *node.Binding)
			}
		}
		for _, binding := range found {
			excluded[binding] = true
		}
	}
	return excluded
}

// named finds the column of the result that a token of ORDER BY names, or gives -1.
func (r *Resolved) named(token Expr) int {
	if position, err := strconv.Atoi(token.Text); err == nil && token.Literal == LiteralNumber && position >= 1 && position <= len(r.Columns) {
		return position - 1
	}
	if token.Kind != KindRef || len(token.Path) != 1 || token.Cast != nil {
		return -1
	}
	if exact := r.Position(token.Path[0]); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(r.Columns, func(column Output) bool { return strings.EqualFold(column.Name, token.Path[0]) })
}

func (r *resolver) orderAndLimit(resolved *Resolved, orderBy []Order, limit *Limit, own *scope) {
	for i := range orderBy {
		order := &orderBy[i]
		key := SortKey{Descending: order.Sort == "desc", Nulls: order.Nulls}
		if position := resolved.named(order.Expr); position >= 0 {
			key.Node = resolved.Columns[position].Node
			if order.Expr.Kind == KindRef {
				order.Expr.Path = []string{resolved.Columns[position].Name}
			}
		} else {
			key.Node = r.single(&order.Expr, own)
		}
		if key.Node != nil {
			resolved.OrderBy = append(resolved.OrderBy, key)
		}
	}
	if limit != nil {
		for _, bound := range []*Expr{&limit.Rows, limit.Offset} {
			if bound != nil && bound.Kind == KindParam {
				r.param(&Node{Text: bound.Text, Token: bound, Offset: bound.Offset})
			}
		}
	}
}

func (r *resolver) set(q *Query, outer *scope) *Resolved {
	resolved := &Resolved{Query: q}
	starred := false
	for _, arg := range q.Set.Args {
		starred = starred || arg.Select != nil && slices.ContainsFunc(arg.Select.Columns, func(column Column) bool { return column.Expr.IsWord("*") })
		branch := r.query(arg, outer)
		resolved.Branches, resolved.Open = append(resolved.Branches, branch), resolved.Open || branch.Open
	}
	if !resolved.Open && len(r.problems) == 0 {
		r.checkBranches(resolved, starred)
	}
	for i, first := range resolved.Branches[0].Columns {
		var values []*Node
		for _, branch := range resolved.Branches {
			if i < len(branch.Columns) {
				values = append(values, branch.Columns[i].Node)
			}
		}
		ref := Ref(first.Name)
		node := &Node{Op: OpColumn, Token: &ref, Offset: first.Node.Offset, Type: commonOfAll(values)}
		node.NotNull = !resolved.Open && !slices.ContainsFunc(values, func(value *Node) bool { return !value.NotNull })
		node.alwaysNull = !slices.ContainsFunc(values, func(value *Node) bool { return !value.alwaysNull })
		field := Field{Name: first.Name, Label: first.Label, Type: node.Type, NotNull: node.NotNull}
		resolved.Columns = append(resolved.Columns, Output{Field: field, Node: node, Expr: ref})
	}
	result := &Input{Source: &Source{Query: q}, Query: resolved, Fields: resolved.Fields(), Open: resolved.Open}
	r.orderAndLimit(resolved, q.Set.OrderBy, q.Set.Limit, &scope{inputs: []*Input{result}})
	resolved.markKeys()
	return resolved
}
