package hanasql

import (
	"slices"
	"strings"

	"dspgen/internal/cqn"
)

// withQuery is one entry of WITH. It is parsed anew at each use, and sees only the entries before it.
type withQuery struct {
	name    Token
	columns []string
	start   int
	earlier *withQuery
}

var setOperators = []string{"UNION", "EXCEPT", "MINUS", "INTERSECT"}

// startsQuery tells whether the bracket at a position holds a query, and not an expression or join that begins with one.
func (p *parser) startsQuery(at int) bool {
	if p.err != nil || !p.tokens[at].Is("(") {
		return false
	}
	if p.tokens[at+1].Is("SELECT", "WITH") {
		return true
	}
	if !p.tokens[at+1].Is("(") {
		return false
	}
	after := p.tokens[p.closers[at+1]+1]
	return (after.Is(")", "ORDER", "LIMIT") || after.Is(setOperators...)) && p.startsQuery(at+1)
}

func (p *parser) subquery() (q *cqn.Query) {
	p.bracketed(func() { q = p.query() })
	return q
}

func (p *parser) query() *cqn.Query {
	defer func(outer *withQuery) { p.with = outer }(p.with)
	if p.accept("WITH") {
		p.withList()
	}
	q := p.setOf([]string{"UNION", "EXCEPT", "MINUS"}, func() *cqn.Query { return p.setOf([]string{"INTERSECT"}, p.branch) })
	if !p.peek().Is("ORDER", "LIMIT") {
		return q
	}
	orderBy, limit := tail(q)
	if *limit != nil { // the brackets had their own
		q = &cqn.Query{Select: &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Word("*")}}, From: &cqn.Source{Query: q}}}
		orderBy, limit = tail(q)
	}
	if p.accept("ORDER") {
		*orderBy = p.orderBy()
	}
	if p.accept("LIMIT") {
		*limit = &cqn.Limit{Rows: p.count()}
		if p.accept("OFFSET") {
			(*limit).Offset = new(p.count())
		}
	}
	return q
}

func tail(q *cqn.Query) (*[]cqn.Order, **cqn.Limit) {
	if q.Set != nil {
		return &q.Set.OrderBy, &q.Set.Limit
	}
	return &q.Select.OrderBy, &q.Select.Limit
}

func (p *parser) count() cqn.Expr {
	if token := p.peek(); token.Kind != Parameter && (token.Kind != Number || strings.Trim(token.Text, "0123456789") != "") {
		p.expected("a whole number")
	}
	return p.literal()
}

func (p *parser) withList() {
	if p.peek().Is("RECURSIVE") && p.ahead(1).IsName() && !p.ahead(1).Is("AS") {
		p.failAt(p.peek(), "Datasphere has no recursive query; use type sqlscript")
	}
	outer := p.with
	p.commaSeparated(func() {
		entry := &withQuery{name: p.peek(), earlier: p.with}
		p.name("a name for the WITH query")
		if p.findWith(entry.name) != outer.find(entry.name) {
			p.failAt(entry.name, "%q is in this WITH twice; rename one", entry.name.Text)
		}
		if p.peek().Is("(") {
			p.bracketed(func() { p.commaSeparated(func() { entry.columns = append(entry.columns, p.name("a column name")) }) })
		}
		p.expect("AS")
		if !p.startsQuery(p.at) {
			p.expected("a SELECT in brackets")
			return
		}
		entry.start, p.at, p.with = p.at, p.closers[p.at]+1, entry
	})
}

// findWith charges for the search, so that a very long WITH is refused and not slow.
func (p *parser) findWith(name Token) *withQuery {
	for each := p.with; each != nil; each = each.earlier {
		p.spent++
	}
	return p.with.find(name)
}

func (w *withQuery) find(name Token) *withQuery {
	for ; w != nil; w = w.earlier {
		if w.name.Text == name.Text || (w.name.Kind == Word || name.Kind == Word) && strings.EqualFold(w.name.Text, name.Text) {
			return w
		}
	}
	return nil
}

func (p *parser) inline(entry *withQuery) *cqn.Query {
	at, with := p.at, p.with
	p.at, p.with = entry.start, entry.earlier
	q := p.subquery()
	p.at, p.with = at, with
	if entry.columns == nil || p.err != nil {
		return q
	}
	first := q.Branches()[0]
	if orderBy, _ := tail(q); *orderBy != nil || first.OrderBy != nil || len(first.Columns) != len(entry.columns) ||
		slices.ContainsFunc(first.Columns, func(column cqn.Column) bool { return column.Expr.IsWord("*") }) {
		p.failAt(entry.name, "these names need a SELECT that lists as many columns, without * or ORDER BY; name the columns with AS instead")
		return q
	}
	for i, name := range entry.columns {
		first.Columns[i].As = name
	}
	return q
}

// setOf joins operands from left to right. A run of one operator is one set, as the editor writes it.
func (p *parser) setOf(operators []string, operand func() *cqn.Query) *cqn.Query {
	defer p.ascend(p.depth)
	q := operand()
	var run *cqn.Set
	for p.peek().Is(operators...) {
		op := strings.Replace(strings.ToLower(p.next().Text), "minus", "except", 1)
		all := op == "union" && p.accept("ALL")
		if !all {
			p.accept("DISTINCT")
		}
		if run == nil || run.Op != op || run.All != all {
			if run != nil {
				p.descend()
			}
			run = &cqn.Set{Op: op, All: all, Args: []*cqn.Query{q}}
			q = &cqn.Query{Set: run}
		}
		run.Args = append(run.Args, operand())
	}
	return q
}

func (p *parser) branch() *cqn.Query {
	if p.peek().Is("(") {
		return p.subquery()
	}
	start := p.peek()
	p.expect("SELECT")
	s := &cqn.Select{Distinct: p.peek().Is("DISTINCT")}
	p.accept("DISTINCT", "ALL")
	if p.peek().Is("TOP") && p.ahead(1).Kind == Number {
		p.failAt(p.peek(), "Datasphere has no TOP; end the statement with LIMIT %s", p.ahead(1).Text)
	}
	p.columnList(func() { s.Columns = append(s.Columns, p.column()) })
	if p.accept("FROM") {
		s.From = p.from()
	} else {
		s.From = p.impliedSource(start, s.Columns)
	}
	if p.accept("WHERE") {
		s.Where = p.expression()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		p.columnList(func() { s.GroupBy = append(s.GroupBy, p.groupKey()) })
	}
	if p.accept("HAVING") {
		s.Having = p.expression()
	}
	return &cqn.Query{Select: s}
}

func (p *parser) impliedSource(start Token, columns []cqn.Column) *cqn.Source {
	readsRows := false
	visitor := cqn.Visitor{Expr: func(e *cqn.Expr) { readsRows = readsRows || e.Kind == cqn.KindRef || e.IsWord("*") }}
	for i := 0; i < len(columns) && p.err == nil; i++ {
		visitor.WalkTokens([]cqn.Expr{columns[i].Expr})
	}
	switch next := p.peek(); {
	case next.Kind != EOF && !next.Is(";", ")", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT") && !next.Is(setOperators...):
		p.expected("a comma or FROM")
	case !readsRows:
		p.failAt(start, "this SELECT has no FROM; add one, or FROM DUMMY for a single row")
	case p.defaultSource == "":
		p.failAt(start, "this SELECT has no FROM; it may be left out only where a step has one input")
	}
	return &cqn.Source{Name: p.defaultSource, Offset: start.Offset}
}

func (p *parser) groupKey() cqn.Expr {
	if token := p.peek(); token.Is("ROLLUP", "CUBE") && p.ahead(1).Is("(") || token.Is("GROUPING") && p.ahead(1).Is("SETS") {
		p.failAt(token, "the query tree has no place for %s; write one SELECT per level, joined by UNION ALL", strings.ToUpper(token.Text))
	}
	return cqn.Operand(p.expression())
}

func (p *parser) column() cqn.Column {
	segments := 0
	for p.ahead(2*segments).IsName() && p.ahead(2*segments+1).Is(".") {
		segments++
	}
	if !p.ahead(2 * segments).Is("*") {
		tokens := p.expression()
		return cqn.ColumnOf(tokens, p.alias())
	}
	star := cqn.Word("*")
	star.Offset = p.peek().Offset
	if segments > 0 {
		star.Path = []string{strings.Join(p.path("a source"), ".")}
		p.expect(".")
	}
	p.next()
	exclude := func() {
		offset := p.peek().Offset
		star.Items = append(star.Items, cqn.Expr{Kind: cqn.KindRef, Path: p.path("a column to leave out"), Offset: offset})
	}
	switch {
	case !p.accept("EXCLUDE"):
	case p.peek().Is("("):
		p.bracketed(func() { p.commaSeparated(exclude) })
	default:
		exclude()
	}
	return cqn.Column{Expr: star}
}

// path reads names with dots between them, and stops before `.*`.
func (p *parser) path(what string) []string {
	path := []string{p.name(what)}
	for p.peek().Is(".") && !p.ahead(1).Is("*") {
		p.next()
		path = append(path, p.anyName("a name after the dot"))
	}
	return path
}

func (p *parser) orderBy() (keys []cqn.Order) {
	p.expect("BY")
	p.columnList(func() {
		key := cqn.Order{Expr: cqn.Operand(p.expression())}
		key.Sort, key.Nulls = p.direction()
		keys = append(keys, key)
	})
	return keys
}

func (p *parser) direction() (sort, nulls string) {
	if p.peek().Is("ASC", "DESC") {
		sort = strings.ToLower(p.next().Text)
	}
	if p.accept("NULLS") {
		if !p.peek().Is("FIRST", "LAST") {
			p.expected("FIRST or LAST")
		}
		nulls = strings.ToLower(p.next().Text)
	}
	return sort, nulls
}
