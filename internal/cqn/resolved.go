package cqn

import "slices"

// Resolved is a query with every name bound and every expression nested and typed.
//
// To run it, print From, Where, GroupBy, Having, Columns and OrderBy, or else Branches: each Node has its Type.
// To learn where a column comes from, ask Origins, or follow Node.Binding one step at a time.
// For the columns of its result, ask Fields.
type Resolved struct {
	// Query has what needs no resolving: Distinct, Limit, Path, and the Op and All of a set operation.
	Query *Query
	// Columns are the result's, with `*` expanded and associations left out.
	Columns []Output
	// Open tells that `*` covers a source without a definition, so Columns lacks some, and positions mean nothing.
	Open bool
	// OrderBy has the column's own Node for a key that names a column of the result, by alias or by position.
	OrderBy []SortKey

	// Branches are those of a set operation. A SELECT has none, and has the fields below.
	Branches []*Resolved

	From *Input
	// Inputs are the tables, views and subselects of From, from left to right.
	Inputs  []*Input
	Where   *Node
	GroupBy []*Node
	Having  *Node
	// Aggregates tells that rows are folded: by GROUP BY, HAVING or an aggregate function.
	Aggregates bool
}

// Output is a column of a result. Its Name is "" for an expression without an alias.
// The columns with Key together tell the rows apart, and are never NULL; there may be none.
type Output struct {
	Field
	// Node computes it. In a set operation, it is an OpColumn without a Binding: see the branches, at the same position.
	Node *Node
	// Expr is the same as flat tokens, valid within that SELECT's WHERE, and to be put in brackets there if it is a group.
	Expr Expr
}

// Input is an entry of FROM: a named entity, a subselect, or a join of two inputs.
type Input struct {
	Source *Source
	// Fields are the columns of an entity or subselect.
	Fields []Field
	// Open tells that it may have further columns, since a definition is missing.
	Open bool
	// NullSupplying tells that an outer join of this SELECT can put NULL in place of its columns.
	NullSupplying bool
	// Args are the values of Source.Args, in their order.
	Args []*Node
	// Query is set for a subselect.
	Query *Resolved

	// Left, Right and On are set for a join, whose kind is in Source.Join. On is nil for a cross join.
	Left, Right *Input
	On          *Node

	positions map[string][]int // by name in upper case
}

// Binding is the column that a reference stands for.
type Binding struct {
	Input *Input
	Name  string
	// Index is the position in Input.Fields, and in Input.Query.Columns; -1 for a column assumed of an open input.
	Index int
	// Outer counts the SELECTs between a correlated reference and its input; 0 for an ordinary one.
	Outer int
}

// Fields gives the columns of the result.
func (r *Resolved) Fields() []Field {
	fields := make([]Field, len(r.Columns))
	for i := range r.Columns {
		fields[i] = r.Columns[i].Field
	}
	return fields
}

// Position finds a column of the result by its exact name, or gives -1.
func (r *Resolved) Position(name string) int {
	return slices.IndexFunc(r.Columns, func(column Output) bool { return column.Name == name })
}

// Nodes gives every expression of this SELECT itself: columns, arguments of sources, ON, WHERE, GROUP BY, HAVING and ORDER BY.
func (r *Resolved) Nodes() []*Node {
	var nodes []*Node
	for _, column := range r.Columns {
		nodes = append(nodes, column.Node)
	}
	r.From.walk(func(in *Input) { nodes = append(append(nodes, in.Args...), in.On) })
	nodes = append(append(append(nodes, r.Where), r.GroupBy...), r.Having)
	for _, key := range r.OrderBy {
		nodes = append(nodes, key.Node)
	}
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n == nil })
}

func (in *Input) walk(visit func(*Input)) {
	if in != nil {
		in.Left.walk(visit)
		in.Right.walk(visit)
		visit(in)
	}
}

// Origin is a column of a table or view that a value is taken or computed from.
type Origin struct {
	// Input is the entity as it stands in its own FROM; Input.Source.Name names it.
	// It is nil where a lenient Resolve could not tell which source has the column.
	Input  *Input
	Column string
	// Computed is false where the value arrives as it is, under whatever name.
	Computed bool
	// NullSupplying tells that the value passes the null-supplying side of an outer join on its way.
	NullSupplying bool
}

// Origins follows the node's columns through subselects, subqueries and each branch of a set operation, down to
// tables and views. Each is listed once. A constant has none.
func (n *Node) Origins() []Origin {
	t := tracer{seen: map[traced]bool{}}
	t.node(n, Origin{})
	return t.origins
}

// Origins is Node.Origins for the column of the result at a position, also of a set operation.
func (r *Resolved) Origins(position int) []Origin {
	t := tracer{seen: map[traced]bool{}}
	t.output(r, position, Origin{})
	return t.origins
}

// tracer visits each column once per kind of way to it, or `a + a` in nested subselects would double the work per level.
type tracer struct {
	origins []Origin
	seen    map[traced]bool
}

type traced struct {
	way   Origin
	index int
}

func (t *tracer) output(r *Resolved, position int, way Origin) {
	for _, branch := range r.Branches {
		t.output(branch, position, way)
	}
	switch {
	case len(r.Branches) > 0:
	case position < len(r.Columns):
		t.node(r.Columns[position].Node, way)
	default:
		t.origins = append(t.origins, Origin{Computed: way.Computed, NullSupplying: way.NullSupplying})
	}
}

func (t *tracer) node(n *Node, way Origin) {
	way.Computed = way.Computed || n.Op != OpColumn
	n.Walk(func(each *Node) bool {
		switch {
		case each.Op == OpColumn && each.Binding == nil:
			t.column(nil, each.Token.Path[len(each.Token.Path)-1], -1, way)
		case each.Op == OpColumn:
			t.column(each.Binding.Input, each.Binding.Name, each.Binding.Index, way)
		case each.Query != nil:
			for i := range each.Query.Columns {
				t.output(each.Query, i, way)
			}
		}
		return true
	})
}

func (t *tracer) column(in *Input, name string, index int, way Origin) {
	way.Input, way.Column = in, name
	way.NullSupplying = way.NullSupplying || in != nil && in.NullSupplying
	if t.seen[traced{way, index}] {
		return
	}
	t.seen[traced{way, index}] = true
	switch {
	case in == nil || in.Query == nil:
		t.origins = append(t.origins, way)
	case index >= 0:
		t.output(in.Query, index, way)
	default: // through a `*` that could not be expanded
		t.column(onlyOpen(in.Query.Inputs), name, -1, way)
	}
}

func onlyOpen(inputs []*Input) *Input {
	var only *Input
	for _, in := range inputs {
		if in.Open && only != nil {
			return nil
		} else if in.Open {
			only = in
		}
	}
	return only
}
