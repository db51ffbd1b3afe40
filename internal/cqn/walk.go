package cqn

// Visitor is called for the parts of a query, at every depth. Any of its functions may be nil.
type Visitor struct {
	Query  func(*Query)
	Source func(*Source)
	Expr   func(*Expr)
}

// Walk visits the query and all that is in it, parents first.
func (v Visitor) Walk(q *Query) {
	if v.Query != nil {
		v.Query(q)
	}
	if q.Set != nil {
		for _, arg := range q.Set.Args {
			v.Walk(arg)
		}
		v.orderAndLimit(q.Set.OrderBy, q.Set.Limit)
		return
	}
	s := q.Select
	v.source(s.From)
	for i := range s.Columns {
		v.expr(&s.Columns[i].Expr)
	}
	v.WalkTokens(s.Where)
	v.WalkTokens(s.GroupBy)
	v.WalkTokens(s.Having)
	v.orderAndLimit(s.OrderBy, s.Limit)
}

// WalkTokens visits the tokens and all that is in them.
func (v Visitor) WalkTokens(tokens []Expr) {
	for i := range tokens {
		v.expr(&tokens[i])
	}
}

func (v Visitor) orderAndLimit(orderBy []Order, limit *Limit) {
	for i := range orderBy {
		v.expr(&orderBy[i].Expr)
	}
	if limit != nil {
		v.expr(&limit.Rows)
		if limit.Offset != nil {
			v.expr(limit.Offset)
		}
	}
}

func (v Visitor) source(s *Source) {
	if v.Source != nil {
		v.Source(s)
	}
	v.named(s.Args)
	if s.Query != nil {
		v.Walk(s.Query)
	}
	if s.Join != nil {
		v.source(s.Join.Left)
		v.source(s.Join.Right)
		v.WalkTokens(s.Join.On)
	}
}

func (v Visitor) named(args []NamedArg) {
	for i := range args {
		v.expr(&args[i].Value)
	}
}

func (v Visitor) expr(e *Expr) {
	if v.Expr != nil {
		v.Expr(e)
	}
	v.WalkTokens(e.Items)
	v.named(e.Named)
	if e.Query != nil {
		v.Walk(e.Query)
	}
}

// SourceNames lists the entities that the query reads at any depth, each once.
func (q *Query) SourceNames() []string {
	var names []string
	seen := map[string]bool{"": true}
	Visitor{Source: func(s *Source) {
		if !seen[s.Name] {
			seen[s.Name], names = true, append(names, s.Name)
		}
	}}.Walk(q)
	return names
}

// Branches gives the SELECTs that yield the query's rows: itself, or each branch of its set operations, in order.
func (q *Query) Branches() []*Select {
	if q.Set == nil {
		return []*Select{q.Select}
	}
	var branches []*Select
	for _, arg := range q.Set.Args {
		branches = append(branches, arg.Branches()...)
	}
	return branches
}
