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

func (p *parser) call(out *flat) {
	name := p.next()
	if name.Kind != Word || !cqn.IsPlainName(name.Text) {
		p.failAt(name, "%q is followed by a bracket; add the missing comma or operator, or write the function's name without quotes", name.Text)
	} else if advice := adviceOnFunction(name.Text); advice != "" {
		p.failAt(name, "HANA has no function %s; %s", strings.ToUpper(name.Text), advice)
	}
	call := cqn.Expr{Kind: cqn.KindFunc, Text: name.Text, Offset: name.Offset}
	keywords := cqn.LookupFunction(name.Text).Keywords
	p.bracketed(func() {
		switch {
		case p.peek().Is(")"):
		case p.peek().Is("*") && p.ahead(1).Is(")"):
			p.keep(&call.Items, "*")
		case p.ahead(1).Is("=>"):
			call.Named = p.namedArguments()
		default:
			p.commaSeparated(func() { call.Items = append(call.Items, p.argument(keywords, call.Items == nil)) })
		}
	})
	*out = append(*out, call)
	if p.peek().Is("FILTER", "IGNORE", "WITHIN") && p.ahead(1).Is("(", "NULLS", "GROUP") {
		p.expected("OVER, a comma or an operator")
	}
	if p.keep(out, "OVER") {
		*out = append(*out, p.window())
	}
}

// argument reads what stands between two commas of a call. Some functions put keywords there: TRIM(LEADING '0' FROM x).
func (p *parser) argument(keywords []string, first bool) cqn.Expr {
	var out flat
	quantified := first && p.keep(&out, "DISTINCT", "ALL")
	read, takesIn := p.condition, slices.Contains(keywords, "in")
	if takesIn {
		read = p.value
	}
	for wantsValue := quantified; ; wantsValue = out[len(out)-1].Kind == cqn.KindWord && slices.Contains(takeValues, out[len(out)-1].Text) {
		if wantsValue || !p.keep(&out, keywords...) {
			if read(&out); p.err != nil || !p.peek().Is(keywords...) {
				break
			}
		} else if p.peek().Is(",", ")") {
			break
		}
	}
	p.sortKeys(&out)
	if only := out[0]; len(out) == 1 && len(only.Items) > 1 && only.Kind == cqn.KindGroup && only.Cast == nil && takesIn {
		return cqn.Group(only) // or an IN within the brackets would pass for the function's keyword
	}
	return cqn.Operand(out)
}

// takeValues are the keywords within a call that a value must follow, even one that is spelled like a keyword.
var takeValues = []string{"from", "in", "with", "flag", "group"}

func (p *parser) namedArguments() (args []cqn.NamedArg) {
	if p.peek().Is(")") {
		return nil
	}
	p.commaSeparated(func() {
		token := p.peek()
		name := p.anyName("the name of a parameter")
		if slices.ContainsFunc(args, func(arg cqn.NamedArg) bool { return arg.Name == name }) {
			p.failAt(token, "%s is given twice; remove one", name)
		}
		p.spent += len(args)
		if !p.accept(":", "=>") {
			p.failAt(token, "a parameter is passed by name, with a blank after the colon: %s: 'value' or %s: :PARAMETER", name, name)
		}
		args = append(args, cqn.NamedArg{Name: name, Value: cqn.Operand(p.expression())})
	})
	return args
}

func (p *parser) window() cqn.Expr {
	window := cqn.Expr{Kind: cqn.KindGroup, Offset: p.peek().Offset}
	if p.peek().IsName() {
		p.failAt(p.peek(), "HANA has no named windows; write the window in brackets after OVER")
	}
	out := &window.Items
	p.bracketed(func() {
		if p.keep(out, "PARTITION") {
			p.mustKeep(out, "BY")
			for p.condition(out); p.keep(out, ","); {
				p.condition(out)
			}
		}
		p.sortKeys(out)
		if !p.keep(out, "ROWS", "RANGE", "GROUPS") {
			return
		}
		between := p.keep(out, "BETWEEN")
		if p.frameBound(out); between {
			p.mustKeep(out, "AND")
			p.frameBound(out)
		}
	})
	return window
}

// sortKeys reads an ORDER BY within an expression, where it stays a run of tokens.
func (p *parser) sortKeys(out *flat) {
	if !p.keep(out, "ORDER") {
		return
	}
	p.mustKeep(out, "BY")
	for more := true; more; more = p.keep(out, ",") {
		p.condition(out)
		p.keep(out, "ASC", "DESC")
		if p.keep(out, "NULLS") {
			p.mustKeep(out, "FIRST", "LAST")
		}
	}
}

func (p *parser) frameBound(out *flat) {
	if p.keep(out, "CURRENT") {
		p.mustKeep(out, "ROW")
		return
	}
	if !p.keep(out, "UNBOUNDED") {
		*out = append(*out, p.count())
	}
	p.mustKeep(out, "PRECEDING", "FOLLOWING")
}
