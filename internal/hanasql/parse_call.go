package hanasql

import (
	"slices"
	"strings"

	"dspgen/internal/cqn"
)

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
