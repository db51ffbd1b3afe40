package flows

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// leaveOut, in place of an expression, leaves a column unmapped.
const leaveOut = "-"

// draft is a row on its way to a flow. It is parsed, then settled against its tables, then generated.
type draft struct {
	*row
	name      string
	nameTaken bool
	delta     bool
	template  *template
	filter    []cqn.Expr
	formulas  []formula

	readsTarget  bool
	settled      bool
	deltaRefused bool
	source       *object.Entity
	from         *cqn.Source
	where        []cqn.Expr
	outputs      []output
	fill         generator.Fill

	task object.Task
}

// formula is a parsed rule. It has no tokens where it leaves its column out, or could not be parsed.
type formula struct {
	rule
	tokens []cqn.Expr
}

func (r *row) flowName() string {
	if r.Flow != "" || r.Target == "" {
		return r.Flow
	}
	return generator.Name(object.TransformationFlow, "TF_"+generator.TableOf(r.Target), "")
}

// draft checks all that needs no table.
func (b *builder) draft(r *row, templates map[string]*template) *draft {
	d := &draft{row: r, name: r.flowName()}
	if r.Source == "" {
		b.fault(r, sourceColumn, problem.New("the source is missing; name the table or view to read"))
	}
	if r.Target == "" {
		b.fault(r, targetColumn, problem.New("the target is missing; name the table to fill"))
	}
	b.fault(r, flowColumn, generator.CheckName(object.TransformationFlow, cmp.Or(r.Flow, "TF")))
	r.chain = cmp.Or(r.chain, generator.Name(object.TaskChain, b.env.Project, "ALL"))
	b.fault(r, chainColumn, generator.CheckName(object.TaskChain, r.chain))
	if r.Template != "" {
		b.useTemplate(d, templates)
	}
	if r.Load != "" {
		var err error
		d.delta, err = isDelta(r.Load)
		b.fault(r, loadColumn, err)
	}
	if r.Filter != "" {
		var err error
		d.filter, err = hanasql.ParseExpr(r.Filter)
		b.fault(r, filterColumn, err)
	}
	for _, each := range r.rules {
		f := formula{rule: each}
		if each.expression == "" {
			b.refuse(each.expressionPlace, problem.New("the expression for %q is missing; write one, or %s to leave the column out", each.column, leaveOut))
		} else if strings.HasSuffix(each.expression, "'") && strings.Count(each.expression, "'") == 1 {
			b.refuse(each.expressionPlace, problem.New("%.60q lacks its first apostrophe, which Excel hides; write ('%.60s)", each.expression, each.expression))
		} else if each.expression != leaveOut {
			var err error
			f.tokens, err = hanasql.ParseExpr(each.expression)
			b.refuse(each.expressionPlace, err)
		}
		d.formulas = append(d.formulas, f)
	}
	b.checkSplit(r)
	return d
}

func isDelta(load string) (bool, error) {
	switch strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(load, "_", " "))), " ") {
	case "full", "f", "initial only", "voll":
		return false, nil
	case "delta", "d", "initial and delta":
		return true, nil
	}
	return false, problem.New("%.60q is not a load type; write Full or Delta", load)
}

// reads lists the source, and the tables of all subqueries.
func (d *draft) reads() []string {
	var names []string
	if d.Source != "" {
		names = append(names, d.Source)
	}
	visitor := cqn.Visitor{Source: func(s *cqn.Source) {
		if s.Name != "" && !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}}
	visitor.WalkTokens(d.filter)
	for _, f := range d.formulas {
		visitor.WalkTokens(f.tokens)
	}
	if d.template != nil {
		for _, name := range d.template.flow.Sources() {
			if name != d.template.source {
				names = append(names, name)
			}
		}
	}
	return names
}

// settle finds the source, works out the columns, and claims the target. It reports whether the target is known now.
func (b *builder) settle(d *draft) bool {
	if d.Source == "" || !b.findSource(d) {
		b.checkTargetAlone(d)
		return false
	}
	b.yieldSourceColumns(d)
	b.applyTemplate(d)
	b.applyFormulas(d)
	b.applyFilter(d)
	if d.Target == "" || d.nameTaken {
		return false
	}
	load := generator.Load{
		Flow: d.name, Table: d.Target, Place: d.at(targetColumn), Columns: d.fields(), Keys: d.Keys,
		Delta: d.delta, Truncate: d.Truncate, ReadsTarget: d.readsTarget, Replace: d.template != nil && d.template.flow.Truncate,
	}
	fill, err := b.targets.Add(load)
	if b.fault(d.row, columnOf(err, d), err) {
		return false
	}
	d.fill, d.settled = fill, true
	return true
}

// checkTargetAlone finds what is wrong with a target whatever its source, so that one run reports both.
func (b *builder) checkTargetAlone(d *draft) {
	if d.Target != "" {
		b.fault(d.row, targetColumn, b.targets.Check(d.Target))
	}
}

// columnOf tells which cell a target's refusal is about.
func columnOf(err error, d *draft) column {
	if _, found := errors.AsType[generator.KeysError](err); found && len(d.Keys) > 0 {
		return keysColumn
	}
	if _, found := errors.AsType[generator.DeltaError](err); found && d.Load != "" {
		return loadColumn
	}
	return targetColumn
}
