package cqn

import "slices"

// inputColumn is one column of one input of a SELECT.
type inputColumn struct {
	input *Input
	index int
}

func (n *Node) inputColumn() (inputColumn, bool) {
	if b := n.Binding; b != nil && b.Index >= 0 && b.Outer == 0 {
		return inputColumn{b.Input, b.Index}, true
	}
	return inputColumn{}, false
}

// markKeys marks columns as keys only where they provably tell the rows apart: a wrong key would merge rows in a target.
func (r *Resolved) markKeys() {
	if r.Open {
		return
	}
	var candidates [][]int
	var distinct bool
	if set := r.Query.Set; set != nil {
		distinct = !set.All
		if set.Op != "union" {
			candidates = append(candidates, r.keptKey())
		}
	} else {
		r.markFilteredNulls()
		distinct = r.Query.Select.Distinct
		candidates = append(candidates, r.selectKey())
	}
	if distinct {
		all := make([]int, len(r.Columns))
		for i := range all {
			all[i] = i
		}
		candidates = append(candidates, all)
	}
	for _, key := range candidates {
		if len(key) > 0 && !slices.ContainsFunc(key, func(i int) bool { return !r.Columns[i].canBeKey() }) {
			for _, i := range key {
				r.Columns[i].Key = true
			}
			return
		}
	}
}

func (o *Output) canBeKey() bool {
	return o.NotNull && o.Type.Name != "cds.LargeString" && o.Type.Name != "cds.LargeBinary"
}

// keptKey is the key of the first branch of an EXCEPT or INTERSECT, unless its values are converted.
func (r *Resolved) keptKey() []int {
	var key []int
	for i, column := range r.Branches[0].Columns {
		if column.Key && column.Type.Family() != r.Columns[i].Type.Family() {
			return nil
		} else if column.Key {
			key = append(key, i)
		}
	}
	return key
}

// markFilteredNulls notes the columns whose NULLs the WHERE keeps out by IS NOT NULL.
func (r *Resolved) markFilteredNulls() {
	for _, condition := range r.Where.Conjuncts() {
		if condition.Op == OpIsNull && condition.Not {
			for i := range r.Columns {
				r.Columns[i].NotNull = r.Columns[i].NotNull || r.Columns[i].Node.Same(condition.Args[0])
			}
		}
	}
}

func (r *Resolved) selectKey() []int {
	carriers := map[inputColumn]int{}
	for i, output := range slices.Backward(r.Columns) {
		if column, carried := output.Node.carries(); carried {
			if other, taken := carriers[column]; !taken || output.Node.Op == OpColumn || r.Columns[other].Node.Op != OpColumn {
				carriers[column] = i
			}
		}
	}
	var key []int
	if r.Aggregates {
		for _, group := range r.GroupBy {
			column, plain := group.inputColumn()
			position, found := carriers[column]
			if !plain {
				position = slices.IndexFunc(r.Columns, func(output Output) bool { return output.Node.Same(group) })
				found = position >= 0
			}
			if !found {
				return nil
			}
			key = append(key, position)
		}
		return key
	}
	fixed := pinned(r.Where, func(value *Node) bool { return value.Op == OpValue })
	for _, column := range r.From.key() {
		if position, found := carriers[column]; found {
			key = append(key, position)
		} else if !fixed[column] {
			return nil
		}
	}
	return key
}

// carries gives the column whose different values stay different in this expression: itself, or with fixed text around it.
func (n *Node) carries() (inputColumn, bool) {
	if n.Op == OpBinary && n.Text == "||" || n.Op == OpCall && n.Text == "CONCAT" && len(n.Args) == 2 {
		for i, arg := range n.Args {
			family := arg.Type.Family()
			if other := n.Args[1-i]; other.Op == OpValue && other.NotNull && (family == FamilyText || family == FamilyInteger) {
				return arg.carries()
			}
		}
	}
	return n.inputColumn()
}

// pinned gives the columns that the condition sets equal to a value that passes the test.
// The two must compare without conversion: as numbers, the texts '1' and '01' are equal.
func pinned(condition *Node, passes func(value *Node) bool) map[inputColumn]bool {
	columns := map[inputColumn]bool{}
	for _, part := range condition.Conjuncts() {
		if part.Op != OpCompare || part.Text != "=" || part.Quantifier != "" {
			continue
		}
		for i, side := range part.Args {
			value := part.Args[1-i]
			if column, plain := side.inputColumn(); plain && side.Type.Family() == value.Type.Family() && passes(value) {
				columns[column] = true
			}
		}
	}
	return columns
}

// key gives columns that tell the input's rows apart, or none. A join's declared cardinality proves nothing.
func (in *Input) key() []inputColumn {
	if in.Left == nil {
		var key []inputColumn
		for i := range in.Fields {
			if in.Fields[i].Key {
				key = append(key, inputColumn{in, i})
			}
		}
		return key
	}
	left, right, kind := in.Left.key(), in.Right.key(), in.Source.Join.Kind
	switch {
	case len(left) == 0 || len(right) == 0:
		return nil
	case (kind == "inner" || kind == "left") && in.findsOneRow(in.Right, right):
		return left
	case (kind == "inner" || kind == "right") && in.findsOneRow(in.Left, left):
		return right
	}
	return append(left, right...)
}

// findsOneRow reports whether the join's condition sets the whole key of one side equal to values from elsewhere.
func (in *Input) findsOneRow(side *Input, key []inputColumn) bool {
	own := map[*Input]bool{}
	side.walk(func(each *Input) { own[each] = true })
	equated := pinned(in.On, func(value *Node) bool {
		return !value.Contains(func(n *Node) bool {
			return n.Op == OpSubquery || n.IsVolatile() || n.Op == OpColumn && (n.Binding == nil || own[n.Binding.Input])
		})
	})
	return !slices.ContainsFunc(key, func(column inputColumn) bool { return !equated[column] })
}

// RowKey gives source columns that tell the rows of a SELECT's FROM apart, or none where that cannot be shown.
func (r *Resolved) RowKey() []*Node {
	var key []*Node
	for _, column := range r.From.key() {
		key = append(key, column.input.Column(column.input.Fields[column.index].Name, true))
	}
	return key
}

// Column is a reference to a column of the input, with its alias where qualified is set. It is nil where the input has no such column.
func (in *Input) Column(name string, qualified bool) *Node {
	node := &Node{Op: OpColumn, Token: new(in.ref(name, qualified))}
	binding := Binding{Input: in, Name: name, Index: slices.IndexFunc(in.Fields, func(field Field) bool { return field.Name == name })}
	switch {
	case binding.Index >= 0:
		node.bind(binding)
	case in.Open:
		node.Binding = &binding
	default:
		return nil
	}
	return node
}
