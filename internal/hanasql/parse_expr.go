package hanasql

import (
	"slices"
	"strings"
	"time"

	"dspgen/internal/cqn"
)

// flat is an expression as the tree has it: operands and words in one list. The parser checks the grammar
// as it adds to one, and leaves precedence to cqn.Nest.
type flat = []cqn.Expr

var comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}

func (p *parser) expression() flat {
	var out flat
	p.condition(&out)
	return out
}

// keep adds the next token as a word if it is one of those given.
func (p *parser) keep(out *flat, words ...string) bool {
	if !p.peek().Is(words...) {
		return false
	}
	token := p.next()
	*out = append(*out, cqn.Expr{Kind: cqn.KindWord, Text: strings.ToLower(token.Text), Offset: token.Offset})
	return true
}

func (p *parser) mustKeep(out *flat, words ...string) {
	if !p.keep(out, words...) {
		p.expected(strings.Join(words, " or "))
	}
}

func (p *parser) condition(out *flat) {
	for p.predicate(out); p.keep(out, "AND", "OR"); {
		p.predicate(out)
	}
}

func (p *parser) predicate(out *flat) {
	defer p.ascend(p.depth)
	for p.keep(out, "NOT") {
		p.descend()
	}
	if p.keep(out, "EXISTS") {
		if !p.startsQuery(p.at) {
			p.expected("a SELECT in brackets")
		}
		*out = append(*out, p.brackets())
		return
	}
	p.value(out)
	negated := p.keep(out, "NOT")
	switch {
	case p.keep(out, "BETWEEN"):
		p.value(out)
		p.mustKeep(out, "AND")
		p.value(out)
	case p.keep(out, "IN"):
		*out = append(*out, p.brackets())
	case p.keep(out, "LIKE"):
		if p.value(out); p.keep(out, "ESCAPE") {
			p.value(out)
		}
	case p.keep(out, "LIKE_REGEXPR"):
		if p.value(out); p.keep(out, "FLAG") {
			p.value(out)
		}
	case p.peek().Is("MEMBER") && p.ahead(1).Is("OF"):
		p.keep(out, "MEMBER")
		p.keep(out, "OF")
		p.value(out)
	case negated:
		p.expected("IN, BETWEEN or LIKE")
	case p.keep(out, "IS"):
		p.keep(out, "NOT")
		p.mustKeep(out, "NULL")
	case !p.keep(out, comparisons...):
	case p.keep(out, "ANY", "SOME", "ALL"):
		*out = append(*out, p.brackets())
	default:
		p.value(out)
	}
}

func (p *parser) value(out *flat) {
	for p.signed(out); p.keep(out, "+", "-", "*", "/", "||"); {
		p.signed(out)
	}
}

func (p *parser) signed(out *flat) {
	defer p.ascend(p.depth)
	for p.peek().Is("-", "+") {
		if sign, number := p.peek(), p.ahead(1); sign.Is("-") && number.Kind == Number && number.Offset == sign.End && !isHex(number) {
			p.next()
			*out = append(*out, cqn.Expr{Kind: cqn.KindValue, Literal: cqn.LiteralNumber, Text: "-" + p.next().Text, Offset: sign.Offset})
			return
		}
		p.keep(out, "-", "+")
		p.descend()
	}
	p.operand(out)
}

func (p *parser) operand(out *flat) {
	token, next := p.peek(), p.ahead(1)
	switch {
	case token.Is("("):
		*out = append(*out, p.brackets())
	case token.Is("CASE"):
		p.caseOf(out)
	case token.Is("CAST") && next.Is("("):
		*out = append(*out, p.cast())
	case token.Kind == String, token.Kind == Number, token.Kind == Parameter, token.Is("NULL", "TRUE", "FALSE"):
		*out = append(*out, p.literal())
	case token.Is("DATE", "TIME", "TIMESTAMP", "X") && next.Kind == String:
		*out = append(*out, p.typedLiteral())
	case next.Is("(") && (isPlainName(token) || token.Is("LEFT", "RIGHT")):
		p.call(out)
	case token.Kind == Word && !next.Is(".") && cqn.LookupFunction(token.Text).Bare:
		*out = append(*out, cqn.Expr{Kind: cqn.KindFunc, Text: p.next().Text, Bare: true, Offset: token.Offset})
	default:
		*out = append(*out, cqn.Expr{Kind: cqn.KindRef, Path: p.path("a column or a value"), Offset: token.Offset})
	}
}

func isHex(number Token) bool { return strings.ContainsAny(number.Text, "xX") }

func (p *parser) literal() cqn.Expr {
	token := p.next()
	var value cqn.Expr
	switch {
	case token.Kind == String:
		value = cqn.String(token.Text)
	case token.Kind == Parameter:
		value = cqn.Param(token.Text)
	case token.Kind == Number && isHex(token):
		value = cqn.Value(cqn.LiteralBinary, strings.Repeat("0", len(token.Text)%2)+token.Text[len("0x"):])
	case token.Kind == Number:
		value = cqn.Number(token.Text)
	case token.Is("NULL"):
		value = cqn.Null()
	default:
		value = cqn.Value(cqn.LiteralBoolean, strings.ToLower(token.Text))
	}
	value.Offset = token.Offset
	return value
}

func (p *parser) typedLiteral() cqn.Expr {
	keyword, text := p.next(), p.next()
	literal := cqn.Literal(strings.ToLower(keyword.Text))
	parses := func(layouts ...string) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool {
			_, err := time.Parse(layout, text.Text)
			return err == nil
		})
	}
	var valid bool
	var example string
	switch literal {
	case cqn.LiteralDate:
		valid, example = parses(time.DateOnly), "2024-12-31"
	case cqn.LiteralTime:
		valid, example = parses(time.TimeOnly), "23:59:00"
	case cqn.LiteralTimestamp:
		valid, example = parses(time.DateTime, time.DateOnly, "2006-01-02T15:04:05"), "2024-12-31 23:59:00"
	default:
		valid, example = len(text.Text)%2 == 0 && strings.Trim(text.Text, "0123456789abcdefABCDEF") == "", "00FF"
	}
	if !valid {
		p.failAt(text, "%.40s is not valid here; write it like %s'%s'", cqn.QuoteText(text.Text), strings.ToUpper(keyword.Text), example)
	}
	return cqn.Expr{Kind: cqn.KindValue, Literal: literal, Text: text.Text, Offset: keyword.Offset}
}

// brackets reads a subselect, a list, or one expression in brackets, which is also how the editor writes IN with one value.
func (p *parser) brackets() cqn.Expr {
	e := cqn.Expr{Kind: cqn.KindGroup, Offset: p.peek().Offset}
	if p.startsQuery(p.at) {
		e.Kind, e.Query = cqn.KindSubquery, p.subquery()
		return e
	}
	p.bracketed(func() {
		if e.Items = p.expression(); !p.peek().Is(",") {
			return
		}
		e.Kind, e.Items = cqn.KindList, flat{cqn.Operand(e.Items)}
		for p.accept(",") {
			e.Items = append(e.Items, cqn.Operand(p.expression()))
		}
	})
	return e
}

func (p *parser) caseOf(out *flat) {
	defer p.ascend(p.descend())
	if p.keep(out, "CASE"); !p.peek().Is("WHEN") {
		p.condition(out)
	}
	p.mustKeep(out, "WHEN")
	for more := true; more; more = p.keep(out, "WHEN") {
		p.condition(out)
		p.mustKeep(out, "THEN")
		p.condition(out)
	}
	if p.keep(out, "ELSE") {
		p.condition(out)
	}
	p.mustKeep(out, "END")
}

func (p *parser) cast() (e cqn.Expr) {
	p.next()
	p.bracketed(func() {
		if e = cqn.Operand(p.expression()); e.Cast != nil {
			e = cqn.Expr{Kind: cqn.KindGroup, Items: flat{e}, Offset: e.Offset}
		}
		p.expect("AS")
		if e.Cast = new(p.dataType()); e.Cast.Name == "cds.UUID" { // HANA has no such type
			e.Cast = &cqn.Type{Name: "cds.String", Length: 36}
		}
	})
	return e
}
