package object

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"dspgen/internal/cqn"
)

// ErrOpaque is in the error for a data flow whose rows cannot be told by a query.
var ErrOpaque = errors.New("dspgen cannot work out its rows")

// A join may read one operator twice, so a small graph can stand for a huge query.
const maxQuerySteps = 200

var (
	textOrParameter = regexp.MustCompile(`'[^']*'|"[^"]*"|\$\{\w+\}`)
	joinKinds       = map[string]string{"INNER": "inner", "LEFT": "left", "RIGHT": "right", "FULL": "full", "CROSS": "cross"}
)

// Query gives the rows that reach the target, under the names of the target's columns, with each parameter's
// default in its place. parse reads one SQL expression. Python, and any operator or setting whose meaning we
// do not know, give ErrOpaque.
func (g *Graph) Query(parse func(text string) ([]cqn.Expr, error)) (*cqn.Query, error) {
	t := translator{graph: g, parse: parse}
	query := t.projection(g.Target)
	return query, t.err
}

type translator struct {
	graph *Graph
	parse func(string) ([]cqn.Expr, error)
	steps int
	err   error
}

func (t *translator) opaque(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf("%s %s, so %w", t.graph.Object.Name, fmt.Sprintf(format, args...), ErrOpaque)
	}
}

// input is what feeds a port. It takes the port's name, by which a join's condition qualifies columns.
func (t *translator) input(of Step, port string) *cqn.Source {
	source := &cqn.Source{As: port}
	step, connected := t.graph.Input(of, port)
	switch t.steps++; {
	case t.steps > maxQuerySteps:
		t.opaque("has a loop, or over %d operators", maxQuerySteps)
	case !connected:
		t.opaque("has nothing connected to %s", of.ID)
	case step.Component == DataSource && step.Table() != "":
		source.Name = step.Table()
	case step.Component == DataProjection:
		t.only(step, "attributeMappings")
		source.Query = t.projection(step)
	case step.Component == DataJoin:
		t.only(step, "tableMappings", "joinDefinitions")
		source.Query = t.join(step)
	case step.Component == DataScript:
		t.opaque("has a Python script")
	default:
		t.opaque("has the operator %s (%s)", step.ID, step.Component)
	}
	return source
}

// only refuses other settings: one of them could be a filter, whose key no export has shown.
func (t *translator) only(step Step, known ...string) {
	for key, value := range step.Config.ForEach {
		if !slices.Contains(known, key.Str) && !slices.Contains([]string{`""`, "false", "null", "[]", "{}"}, value.Raw) {
			t.opaque("has the setting %q in %s", key.Str, step.ID)
		}
	}
}

func (t *translator) projection(step Step) *cqn.Query {
	s := &cqn.Select{From: t.input(step, "inTable")}
	for _, formula := range step.Formulas() {
		value := cqn.Ref(formula.Column())
		if formula.Column() == "" {
			value = cqn.Group(t.expression(formula.Expression)...)
		}
		s.Columns = append(s.Columns, cqn.Column{Expr: value, As: formula.Target})
	}
	if len(s.Columns) == 0 {
		t.opaque("has no columns in %s", step.ID)
	}
	return &cqn.Query{Select: s}
}

func (t *translator) join(step Step) *cqn.Query {
	s := new(cqn.Select)
	definitions := step.Config.Get("joinDefinitions").Array()
	if len(definitions) != 1 {
		t.opaque("has %d join definitions in %s", len(definitions), step.ID)
		return nil
	}
	definition := definitions[0].Map()
	kind, known := joinKinds[strings.TrimRight(strings.TrimSuffix(strings.ToUpper(definition["type"].Str), "OUTER"), "_ ")]
	if !known {
		t.opaque("has a join of the type %q", definition["type"].Str)
	}
	join := &cqn.Join{Kind: kind, Left: t.input(step, definition["left"].Str), Right: t.input(step, definition["right"].Str)}
	if kind != "cross" {
		join.On = t.expression(definition["condition"].Str)
	}
	s.From = &cqn.Source{Join: join}
	for _, table := range step.Config.Get("tableMappings").ForEach {
		for _, mapping := range table.Get("attributeMappings").ForEach {
			s.Columns = append(s.Columns, cqn.Column{Expr: cqn.Ref(table.Get("source").Str, mapping.Get("source").Str), As: mapping.Get("target").Str})
		}
	}
	return &cqn.Query{Select: s}
}

func (t *translator) expression(text string) []cqn.Expr {
	text = textOrParameter.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] != '$' {
			return match
		}
		for _, parameter := range t.graph.Parameters {
			if match == "${"+parameter.Name+"}" && parameter.Default != nil {
				return *parameter.Default
			}
		}
		t.opaque("has no default for %s", match)
		return "NULL"
	})
	tokens, err := t.parse(text)
	if err != nil {
		t.opaque("has the expression %.80q, which cannot be read (%v)", text, err)
	}
	return tokens
}
