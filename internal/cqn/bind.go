package cqn

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/internal/problem"
)

// scope has the inputs that a name may come from; outer has those of the enclosing SELECT.
type scope struct {
	inputs []*Input
	outer  *scope
	// columns are the SELECT's own, whose aliases are not in scope; they serve to say so.
	columns []Column
}

// expression nests, binds and types tokens. It gives nil for none, and for those that do not nest.
func (r *resolver) expression(tokens []Expr, s *scope) *Node {
	node, err := Nest(tokens)
	if !r.problems.Add(err) && node != nil {
		r.node(node, s)
	}
	return node
}

// single is expression for a token that stands alone, such as a column.
func (r *resolver) single(token *Expr, s *scope) *Node {
	var err error
	node := (&nester{err: &err}).single(token)
	if r.problems.Add(err) {
		return nil
	}
	r.node(node, s)
	return node
}

func (r *resolver) node(n *Node, s *scope) {
	n.eachOperand(func(operand *Node) {
		r.node(operand, s)
		n.size += 1 + operand.size
	})
	switch n.Op {
	case OpColumn:
		r.reference(n, s)
	case OpParam:
		r.param(n)
	case OpSubquery:
		if n.Query = r.query(n.Token.Query, s); len(n.Query.Columns) == 1 {
			n.Type = n.Query.Columns[0].Type
		}
	case OpCall:
		if n.Text == "CONCAT" && len(n.Args) != 2 {
			r.refuse(n.Offset, "HANA's CONCAT takes two values; join more with ||")
		}
		if n.Window == nil && LookupFunction(n.Text).Window {
			r.refuse(n.Offset, "%s needs a window; add OVER (PARTITION BY ... ORDER BY ...)", n.Text)
		}
	}
	n.infer()
}

func (r *resolver) param(n *Node) {
	names := FieldNames(r.Params)
	found := matchName(names, n.Text)
	if len(found) != 1 {
		n.Type = textType(MaxTextLength)
		r.refuse(n.Offset, "the parameter :%s is not declared%s", n.Text, cmp.Or(problem.DidYouMean(n.Text, names), "; add it under parameters"))
		return
	}
	n.Text, n.Type = names[found[0]], r.Params[found[0]].Type
	n.Token.Text = n.Text
}

// matches is matchName for the columns of the scope's own inputs.
func (s *scope) matches(name string) []Binding {
	var exact, folded []Binding
	key := strings.ToUpper(name)
	for _, in := range s.inputs {
		for _, i := range in.lookup(key) {
			if binding := (Binding{Input: in, Name: in.Fields[i].Name, Index: i}); binding.Name == name {
				exact = append(exact, binding)
			} else {
				folded = append(folded, binding)
			}
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return folded
}

// spelledSo gives the nearest columns, in the scope or around it, that have exactly this name.
func (s *scope) spelledSo(name string) []Binding {
	for ; s != nil; s = s.outer {
		if found := s.matches(name); len(found) > 0 && found[0].Name == name {
			return found
		}
	}
	return nil
}

func (in *Input) lookup(upperName string) []int {
	if in.positions == nil {
		in.positions = make(map[string][]int, len(in.Fields))
		for i := range in.Fields {
			key := strings.ToUpper(in.Fields[i].Name)
			in.positions[key] = append(in.positions[key], i)
		}
	}
	return in.positions[upperName]
}

func (in *Input) ref(column string, qualified bool) Expr {
	if alias := in.Source.Alias(); qualified && alias != "" {
		return Ref(alias, column)
	}
	return Ref(column)
}

func (s *scope) aliases() []string {
	aliases := make([]string, len(s.inputs))
	for i, in := range s.inputs {
		aliases[i] = in.Source.Alias()
	}
	return aliases
}

// qualifier finds the input of that alias, in the scope or around it, and says what is wrong where there is none.
func (r *resolver) qualifier(alias string, offset int, s *scope) *Input {
	var known []string
	for each := s; each != nil; each = each.outer {
		aliases := each.aliases()
		if found := matchName(aliases, alias); len(found) == 1 || len(found) > 1 && aliases[found[0]] == alias {
			return each.inputs[found[0]]
		}
		known = append(known, aliases...)
	}
	if !r.listening() {
		return nil
	}
	advice := cmp.Or(problem.DidYouMean(alias, known), "; name it in FROM")
	for _, in := range s.inputs {
		if in.Source.As != "" && strings.EqualFold(in.Source.Name, alias) {
			advice = "; it has the alias " + QuoteName(in.Source.As) + ", so use that"
		}
	}
	r.refuse(offset, "%q is not a source here%s", alias, advice)
	return nil
}

func (r *resolver) reference(n *Node, s *scope) {
	path := n.Token.Path
	name := path[len(path)-1]
	var named *Input
	if len(path) > 1 {
		// An object shared from another space has dots in its name.
		if named = r.qualifier(strings.Join(path[:len(path)-1], "."), n.Offset, s); named == nil {
			return
		}
	}
	for depth, each := 0, s; each != nil; depth, each = depth+1, each.outer {
		searched := each
		if named != nil {
			if !slices.Contains(each.inputs, named) {
				continue
			}
			searched = &scope{inputs: []*Input{named}}
		}
		found := searched.matches(name)
		open := slices.ContainsFunc(searched.inputs, func(in *Input) bool { return in.Open })
		if open && (len(found) == 0 || found[0].Name != name) {
			if in := onlyOpen(searched.inputs); in != nil && len(found) == 0 {
				n.Binding = &Binding{Input: in, Name: name, Index: -1, Outer: depth}
			}
			return
		}
		if len(found) == 1 && named == nil && found[0].Name != name && !r.Lenient {
			found = append(found, each.outer.spelledSo(name)...)
		}
		if len(found) > 1 {
			r.refuse(n.Offset, "%q is ambiguous; write %s or %s", name, SQL(found[0].Input.ref(found[0].Name, true)), SQL(found[1].Input.ref(found[1].Name, true)))
			return
		}
		if len(found) == 1 {
			found[0].Outer = depth
			if spelled := found[0].Input.ref(found[0].Name, named != nil).Path; !slices.Equal(spelled, path) {
				n.Token.Path = spelled
			}
			n.bind(found[0])
			return
		}
	}
	if named != nil {
		s = &scope{inputs: []*Input{named}}
	}
	r.unknownColumn(name, n.Offset, s)
}

func (n *Node) bind(binding Binding) {
	in := binding.Input
	field := &in.Fields[binding.Index]
	n.Binding, n.Type, n.NotNull = &binding, field.Type, (field.NotNull || field.Key) && !in.NullSupplying
	n.alwaysNull = in.Query != nil && in.Query.Columns[binding.Index].Node.alwaysNull
}

// holds reports whether the token at that offset is part of the column's own expression.
func holds(column Column, offset int) (found bool) {
	Visitor{Expr: func(e *Expr) { found = found || e.Offset == offset }}.WalkTokens([]Expr{column.Expr})
	return found
}

func (r *resolver) unknownColumn(name string, offset int, s *scope) {
	if !r.listening() {
		return
	}
	if slices.ContainsFunc(s.columns, func(column Column) bool { return strings.EqualFold(column.As, name) && !holds(column, offset) }) {
		r.refuse(offset, "%q is an alias, which HANA knows only in ORDER BY; repeat its expression, or compute it in a subselect", name)
		return
	}
	var columns, sources []string
	for _, in := range s.inputs {
		columns = append(columns, FieldNames(in.Fields)...)
		sources = append(sources, cmp.Or(in.Source.Name, in.Source.As, "the subselect"))
	}
	if len(columns) == 0 {
		r.refuse(offset, "the column %q cannot be used here; text goes in single quotes", name)
		return
	}
	listed := strings.Join(columns[:min(len(columns), 8)], ", ")
	if len(columns) > 8 {
		listed += ", ..."
	}
	r.refuse(offset, "%q is not a column of %s%s", name, strings.Join(sources, " or "), cmp.Or(problem.DidYouMean(name, columns), "; text goes in single quotes, and the columns are "+listed))
}
