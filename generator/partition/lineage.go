package partition

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// lineage is what happens to a value on its way up from the tables, through views and subselects.
type lineage struct {
	// unstable says why one row may have another value in the next clone's run, and so be lost or doubled.
	unstable string
	// blocked names the step that a filter on the value cannot be pushed through.
	blocked string
}

func (l *lineage) add(other lineage) {
	l.unstable, l.blocked = cmp.Or(l.unstable, other.unstable), cmp.Or(l.blocked, other.blocked)
}

// tracer works each column out once, or nested subselects would double the work per level.
type tracer struct {
	*sources
	known map[inputColumn]lineage
}

type inputColumn struct {
	in    *cqn.Resolved
	input *cqn.Input
	name  string
}

func (t tracer) node(n *cqn.Node, in *cqn.Resolved) lineage {
	var l lineage
	n.Walk(func(each *cqn.Node) bool {
		switch {
		case each.IsVolatile():
			l.add(lineage{unstable: "it comes from " + each.Text})
		case each.Op == cqn.OpParam && object.IsBridgeParameter(each.Text):
			l.add(lineage{unstable: "it comes from the parameter " + each.Text})
		case each.Query != nil:
			l.add(unknownWay(wordsOf(each.Query.Query), "a subquery"))
			for _, name := range each.Query.Query.SourceNames() {
				l.add(unknownWay(t.views[name].words(), "a subquery"))
			}
			for _, branch := range branchesOf(each.Query) {
				for _, output := range branch.Columns {
					l.add(t.node(output.Node, branch))
				}
			}
		case each.Op == cqn.OpColumn && each.Binding != nil:
			l.add(t.column(in, each.Binding.Input, each.Binding.Name))
		case each.Op == cqn.OpColumn:
			l.add(t.anyInput(in, each.Token.Path[len(each.Token.Path)-1]))
		}
		return true
	})
	return l
}

func (t tracer) anyInput(in *cqn.Resolved, name string) lineage {
	var l lineage
	for _, input := range in.Inputs {
		l.add(t.column(in, input, name))
	}
	return l
}

func (t tracer) column(in *cqn.Resolved, input *cqn.Input, name string) lineage {
	key := inputColumn{in, input, name}
	l, known := t.known[key]
	if known {
		return l
	}
	t.known[key] = l // views may read each other in a circle
	if main := mainInput(in); input != main {
		l.add(t.joined(in, main, input))
	}
	if below := t.below(input); below != nil {
		l.add(t.result(below, name))
	} else if v := t.views[input.Source.Name]; v != nil && v.script != nil {
		l.add(t.script(v))
	}
	t.known[key] = l
	return l
}

// mainInput is the source whose rows a SELECT adds to, as far as its text tells.
func mainInput(in *cqn.Resolved) *cqn.Input {
	return in.Inputs[max(0, slices.IndexFunc(in.Inputs, func(input *cqn.Input) bool { return !input.NullSupplying }))]
}

func (t tracer) below(input *cqn.Input) *cqn.Resolved {
	if v := t.views[input.Source.Name]; v != nil && input.Query == nil {
		return v.query
	}
	return input.Query
}

func (t tracer) result(query *cqn.Resolved, name string) lineage {
	var l lineage
	position := query.Position(name)
	for _, branch := range branchesOf(query) {
		value := &cqn.Node{Op: cqn.OpColumn, Token: new(cqn.Ref(name))}
		if position >= 0 && position < len(branch.Columns) {
			value = branch.Columns[position].Node
		} else if !branch.Open {
			continue
		}
		l.add(t.node(value, branch))
		l.blocked = cmp.Or(l.blocked, dividedStep(branch, value))
		for _, window := range tiedWindows(branch) {
			if !determinedBy(value, window.Window.PartitionBy) {
				l.add(lineage{unstable: tiedReason(window)})
			}
		}
		folds := value.Contains(func(n *cqn.Node) bool { return n.IsAggregate() || n.IsWindow() })
		picks := slices.ContainsFunc(windowsOf(branch), func(n *cqn.Node) bool { return !determinedBy(value, n.Window.PartitionBy) })
		if clock := clockIn(conditionsOf(branch)...); clock != "" && (folds || picks) {
			l.add(lineage{unstable: "it depends on the rows that pass a condition on " + clock})
		}
	}
	return l
}

// joined finds what could pair a row of the main input with another row of this input next time.
func (t tracer) joined(in *cqn.Resolved, main, input *cqn.Input) lineage {
	var deciding []*cqn.Node
	for _, condition := range conditionsOf(in) {
		if condition.Contains(func(n *cqn.Node) bool { return n.Op == cqn.OpColumn && (n.Binding == nil || n.Binding.Input == input) }) {
			deciding = append(deciding, condition)
		}
	}
	for _, inner := range t.selectsBelow(input, map[*cqn.Resolved]bool{}) {
		deciding = append(deciding, conditionsOf(inner)...)
	}
	if clock := clockIn(deciding...); clock != "" {
		return lineage{unstable: "it comes from a row that is looked up by " + clock}
	}
	for _, inner := range t.selectsBelow(main, map[*cqn.Resolved]bool{}) {
		if tied := tiedWindows(inner); len(tied) > 0 {
			return lineage{unstable: tiedReason(tied[0])}
		}
	}
	return lineage{}
}

func (t tracer) selectsBelow(input *cqn.Input, seen map[*cqn.Resolved]bool) []*cqn.Resolved {
	query := t.below(input)
	if query == nil || seen[query] {
		return nil
	}
	seen[query] = true
	selects := branchesOf(query)
	for _, branch := range selects {
		for _, inner := range branch.Inputs {
			selects = append(selects, t.selectsBelow(inner, seen)...)
		}
	}
	return selects
}

// script judges a script that we cannot follow by all that it and its views mention.
func (t tracer) script(v *view) lineage {
	l := unknownWay(v.words(), "a script")
	for queue, seen := slices.Clone(v.reads), map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if read := t.views[queue[0]]; read != nil && read.fault == nil && !seen[queue[0]] {
			seen[queue[0]] = true
			l.add(unknownWay(read.words(), "a script"))
			queue = append(queue, read.reads...)
		}
	}
	return l
}

// unknownWay judges a step by its words alone.
func unknownWay(words []string, step string) lineage {
	for _, word := range words {
		if cqn.LookupFunction(word).Volatile || slices.Contains(orderedFunctions, word) {
			return lineage{blocked: step, unstable: "it comes from " + step + " that uses " + word}
		}
	}
	return lineage{blocked: step}
}

// wordsOf gives the functions that a query calls at any depth, and LIMIT where it has one.
func wordsOf(query *cqn.Query) []string {
	var words []string
	cqn.Visitor{
		Query: func(q *cqn.Query) {
			if q.Select != nil && q.Select.Limit != nil || q.Set != nil && q.Set.Limit != nil {
				words = append(words, "LIMIT")
			}
		},
		Expr: func(e *cqn.Expr) {
			if e.Kind == cqn.KindFunc {
				words = append(words, strings.ToUpper(e.Text))
			}
		},
	}.Walk(query)
	return words
}

// conditionsOf gives the conjuncts of a SELECT's ON, WHERE and HAVING.
func conditionsOf(in *cqn.Resolved) []*cqn.Node {
	conditions := append(in.Where.Conjuncts(), in.Having.Conjuncts()...)
	for joins := []*cqn.Input{in.From}; len(joins) > 0; joins = joins[1:] {
		if join := joins[0]; join.Left != nil {
			conditions, joins = append(conditions, join.On.Conjuncts()...), append(joins, join.Left, join.Right)
		}
	}
	return conditions
}

// clockIn gives a function in the conditions whose value changes between runs, or "".
func clockIn(conditions ...*cqn.Node) string {
	clock := ""
	for _, condition := range conditions {
		condition.Walk(func(n *cqn.Node) bool {
			if n.IsVolatile() {
				clock = cmp.Or(clock, n.Text)
			}
			return clock == ""
		})
	}
	return clock
}
