package hanasql

import (
	"cmp"
	"strings"

	"dspgen/internal/cqn"
)

func (p *parser) from() *cqn.Source {
	defer p.ascend(p.depth)
	source := p.joins()
	for p.accept(",") {
		p.descend()
		source = &cqn.Source{Join: &cqn.Join{Kind: "cross", Left: source, Right: p.joins()}, Offset: source.Offset}
	}
	return source
}

func (p *parser) startsJoin() bool {
	return p.peek().Is("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS") || p.startsCardinality()
}

func (p *parser) startsCardinality() bool {
	return p.peek().Is("MANY", "ONE") && p.ahead(1).Is("TO") || p.peek().Is("EXACT") && p.ahead(1).Is("ONE")
}

func (p *parser) joins() *cqn.Source {
	defer p.ascend(p.depth)
	source := p.source()
	for p.startsJoin() {
		p.descend()
		join := &cqn.Join{Kind: "inner", Left: source}
		if p.peek().Is("INNER", "CROSS") {
			join.Kind = strings.ToLower(p.next().Text)
		} else if p.peek().Is("LEFT", "RIGHT", "FULL") {
			join.Kind = strings.ToLower(p.next().Text)
			p.accept("OUTER")
		}
		if p.startsCardinality() {
			c := &join.Cardinality
			c.SrcMin, c.Src = p.multiplicity()
			p.expect("TO")
			c.Min, c.Max = p.multiplicity()
			c.Max = cmp.Or(c.Max, "*")
		}
		p.expect("JOIN")
		join.Right = p.source()
		if join.Kind != "cross" {
			p.expect("ON")
			join.On = p.expression()
		}
		source = &cqn.Source{Join: join, Offset: source.Offset}
	}
	return source
}

// multiplicity gives no bounds for MANY, as the editor writes MANY TO ONE as {"max": 1}.
func (p *parser) multiplicity() (least, most string) {
	if p.accept("MANY") {
		return "", ""
	}
	if p.accept("EXACT") {
		least = "1"
	}
	p.expect("ONE")
	return least, "1"
}

func (p *parser) source() *cqn.Source {
	first := p.peek()
	source := &cqn.Source{Offset: first.Offset}
	switch {
	case p.startsQuery(p.at):
		source.Query = p.subquery()
	case first.Is("("):
		p.bracketed(func() { source = p.joins() })
		return source
	default:
		path := p.path("a table or view")
		if entry := p.findWith(first); entry != nil && len(path) == 1 {
			source.Query, source.As = p.inline(entry), entry.name.Text
			break
		}
		source.Name = strings.Join(path, ".") // an object shared from another space is the one name SPACE.NAME
		if p.peek().Is("(") {
			p.bracketed(func() { source.Args = p.namedArguments() })
		}
	}
	source.As = cmp.Or(p.alias(), source.As)
	return source
}
