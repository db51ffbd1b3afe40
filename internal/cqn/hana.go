package cqn

import "strings"

// QuoteName writes an identifier so that any text stays a name.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteText writes a string literal so that any text stays a value.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// SQL is the query in HANA's dialect, one column and one clause to a line.
func (q *Query) SQL() string {
	var p printer
	p.query(q)
	return p.String()
}

// SQL is an expression or condition in HANA's dialect.
func SQL(tokens ...Expr) string {
	var p printer
	p.tokens(tokens)
	return p.String()
}

type printer struct {
	strings.Builder
	depth int
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) line(start string) { p.write("\n", strings.Repeat("  ", p.depth), start) }

func (p *printer) query(q *Query) {
	if q.Set == nil {
		p.selectOf(q.Select)
		return
	}
	for i, arg := range q.Set.Args {
		if i > 0 {
			p.line(strings.ToUpper(q.Set.Op))
			if q.Set.All {
				p.write(" ALL")
			}
			p.line("")
		}
		if arg.Set != nil || arg.Select.Limit != nil || len(arg.Select.OrderBy) > 0 {
			p.subquery(arg)
		} else {
			p.query(arg)
		}
	}
	p.orderAndLimit(q.Set.OrderBy, q.Set.Limit)
}

func (p *printer) subquery(q *Query) {
	p.write("(")
	p.depth++
	p.line("")
	p.query(q)
	p.depth--
	p.line(")")
}

func (p *printer) selectOf(s *Select) {
	p.write("SELECT ")
	if s.Distinct {
		p.write("DISTINCT ")
	}
	for i, column := range s.Columns {
		if i > 0 {
			p.write(",")
			p.line("  ")
		}
		p.column(column)
	}
	p.line("FROM ")
	p.source(s.From)
	p.clause("WHERE ", s.Where)
	if len(s.GroupBy) > 0 {
		p.line("GROUP BY ")
		p.operands(s.GroupBy)
	}
	p.clause("HAVING ", s.Having)
	p.orderAndLimit(s.OrderBy, s.Limit)
}

func (p *printer) column(column Column) {
	switch e := column.Expr; {
	case e.IsWord("*"):
		for _, source := range e.Path {
			p.write(QuoteName(source), ".")
		}
		p.write("*")
		if len(e.Items) > 0 {
			p.write(" EXCLUDE (")
			p.operands(e.Items)
			p.write(")")
		}
	case e.Kind == KindGroup && e.Cast == nil && len(e.Items) == 1 && e.Items[0].Cast != nil: // as ColumnOf makes it
		p.expr(e.Items[0])
	default:
		p.operand(e)
	}
	p.alias(column.As)
}

func (p *printer) alias(name string) {
	if name != "" {
		p.write(" AS ", QuoteName(name))
	}
}

func (p *printer) clause(keyword string, condition []Expr) {
	if len(condition) > 0 {
		p.line(keyword)
		p.tokens(condition)
	}
}

func (p *printer) orderAndLimit(orderBy []Order, limit *Limit) {
	for i, order := range orderBy {
		if i == 0 {
			p.line("ORDER BY ")
		} else {
			p.write(", ")
		}
		p.operand(order.Expr)
		if order.Sort != "" {
			p.write(" ", strings.ToUpper(order.Sort))
		}
		if order.Nulls != "" {
			p.write(" NULLS ", strings.ToUpper(order.Nulls))
		}
	}
	if limit != nil {
		p.line("LIMIT ")
		p.expr(limit.Rows)
		if limit.Offset != nil {
			p.write(" OFFSET ")
			p.expr(*limit.Offset)
		}
	}
}

func (p *printer) source(s *Source) {
	switch {
	case s.Join != nil:
		p.join(s.Join)
	case s.Query != nil:
		p.subquery(s.Query)
	default:
		p.write(QuoteName(s.Name))
		if len(s.Args) > 0 {
			p.named(s.Args, ": ")
		}
	}
	p.alias(s.As)
}

func (p *printer) join(j *Join) {
	p.source(j.Left)
	p.line(strings.ToUpper(j.Kind) + " ")
	if c := j.Cardinality; c != (Cardinality{}) {
		p.write(multiplicity(c.SrcMin, c.Src), " TO ", multiplicity(c.Min, c.Max), " ")
	}
	p.write("JOIN ")
	if j.Right.Join != nil {
		p.write("(")
		p.source(j.Right)
		p.write(")")
	} else {
		p.source(j.Right)
	}
	if len(j.On) > 0 {
		p.write(" ON ")
		p.tokens(j.On)
	}
}

func multiplicity(least, most string) string {
	switch {
	case most != "1":
		return "MANY"
	case least == "1":
		return "EXACT ONE"
	}
	return "ONE"
}

func (p *printer) named(args []NamedArg, separator string) {
	p.write("(")
	for i, arg := range args {
		if i > 0 {
			p.write(", ")
		}
		p.write(plainOrQuoted(arg.Name), separator)
		p.operand(arg.Value)
	}
	p.write(")")
}

// IsPlainName reports whether a name is of ASCII letters, digits and _ alone, and starts with no digit.
func IsPlainName(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.Trim(name, letters+"0123456789") == "" && strings.Contains(letters, name[:1])
}

// Parameter names are written bare, as the editor does, wherever that is safe.
func plainOrQuoted(name string) string {
	if IsPlainName(name) {
		return name
	}
	return QuoteName(name)
}

func (p *printer) tokens(tokens []Expr) {
	for i, token := range tokens {
		if i > 0 && !token.IsWord(",") {
			p.write(" ")
		}
		p.expr(token)
	}
}

func (p *printer) operands(items []Expr) {
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.operand(item)
	}
}

// operand prints an expression that stands alone, and so needs no brackets of its own.
func (p *printer) operand(e Expr) {
	if e.Kind == KindGroup && e.Cast == nil && len(e.Items) > 1 {
		p.tokens(e.Items)
		return
	}
	p.expr(e)
}

func (p *printer) expr(e Expr) {
	if to := e.Cast; to != nil {
		e.Cast = nil
		p.write("CAST(")
		p.operand(e)
		p.write(" AS ", to.SQL(), ")")
		return
	}
	switch e.Kind {
	case KindWord:
		p.write(strings.ToUpper(e.Text))
	case KindRef:
		for i, segment := range e.Path {
			if i > 0 {
				p.write(".")
			}
			p.write(QuoteName(segment))
		}
	case KindParam:
		p.write(":", plainOrQuoted(e.Text))
	case KindValue:
		p.value(e)
	case KindFunc:
		p.call(e)
	case KindGroup:
		p.write("(")
		p.tokens(e.Items)
		p.write(")")
	case KindList:
		p.write("(")
		p.operands(e.Items)
		p.write(")")
	case KindSubquery:
		p.subquery(e.Query)
	}
}

func (p *printer) value(e Expr) {
	switch e.Literal {
	case LiteralString:
		p.write(QuoteText(e.Text))
	case LiteralNumber:
		p.write(e.Text)
	case LiteralNull, LiteralBoolean:
		p.write(strings.ToUpper(e.Text))
	default:
		p.write(strings.ToUpper(string(e.Literal)), QuoteText(e.Text))
	}
}

func (p *printer) call(e Expr) {
	p.write(plainOrQuoted(e.Text))
	switch {
	case len(e.Named) > 0:
		p.named(e.Named, " => ")
	case !e.Bare:
		p.write("(")
		p.operands(e.Items)
		p.write(")")
	}
}
