package lint

import (
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// deltaQuery follows the changed rows through a transform. A delta run sees them alone,
// so the result is right only where each source row makes its target rows by itself.
type deltaQuery struct {
	*subject
	changing  []string
	graphical bool
	// source is the input that gives the changes.
	source *cqn.Input
}

func (c *checker) checkDeltaQuery(s *subject, flow *object.Flow, changing []string) error {
	if !flow.Input.Entity.Tree.Exists() {
		return nil
	}
	query, err := flow.Input.Entity.Query()
	if err != nil {
		return nil //nolint:nilerr // a tree that we cannot read is no finding
	}
	// The sources are in the catalog already, so only tokens that do not nest can fail.
	if resolved, err := cqn.Resolve(query, cqn.Definitions{Fields: c.catalog.Fields, Lenient: true}); err == nil {
		d := deltaQuery{subject: s, changing: changing, graphical: flow.Input.Component == object.ViewTransform}
		d.query(resolved)
	}
	return nil
}

// query reports whether changed rows pass through it.
func (d *deltaQuery) query(r *cqn.Resolved) (changes bool) {
	if set := r.Query.Set; set != nil {
		for _, branch := range r.Branches {
			changes = d.query(branch) || changes
		}
		switch {
		case !changes:
		case set.Op != "union" || !set.All || d.graphical:
			d.tooComplex(strings.ToUpper(set.Op), nil)
		case set.Limit != nil:
			d.tooComplex("LIMIT", nil)
		}
		return changes
	}
	changes = d.input(r.From)
	for _, node := range r.Nodes() {
		node.Walk(func(n *cqn.Node) bool {
			if n.Query != nil && d.query(n.Query) {
				d.tooComplex("a subquery", nil)
			}
			if changes && n.IsWindow() {
				d.tooComplex("the window function "+n.Text, n.Window.PartitionBy)
			}
			return true
		})
	}
	if !changes {
		return false
	}
	if r.Aggregates {
		d.tooComplex("an aggregation", r.GroupBy)
	}
	if r.Query.Select.Distinct {
		d.tooComplex("DISTINCT", r.Nodes()[:len(r.Columns)])
	}
	if r.Query.Select.Limit != nil {
		d.tooComplex("LIMIT", nil)
	}
	for _, condition := range r.Where.Conjuncts() {
		d.checkFilter(condition)
	}
	return true
}

func (d *deltaQuery) input(in *cqn.Input) (changes bool) {
	join := in.Source.Join
	switch {
	case in.Query != nil:
		return d.query(in.Query)
	case join == nil:
		fromBridge := slices.ContainsFunc(in.Source.Args, func(arg cqn.NamedArg) bool { return object.IsBridgeParameter(arg.Name) })
		if !fromBridge && !slices.Contains(d.changing, in.Source.Name) {
			return false
		}
		if d.source != nil && d.source.Source.Name != in.Source.Name {
			d.manySources(d.source.Source.Name, in.Source.Name)
		}
		d.source = in
		return true
	}
	left, right := d.input(in.Left), d.input(in.Right)
	switch {
	case left && right:
		d.tooComplex("both sides of a join", nil)
	case right && join.Kind == "left", left && join.Kind == "right", (left || right) && join.Kind == "full":
		d.tooComplex("the optional side of an outer join", nil)
	case (left || right) && join.Kind == "inner":
		d.report(deltaJoin, "use a LEFT JOIN", "an inner join drops a deleted row of %s that no longer finds its match, so the row stays in the target", d.source.Source.Name)
	}
	return left || right
}

// checkFilter finds a condition that turns a left join into an inner one.
func (d *deltaQuery) checkFilter(condition *cqn.Node) {
	if condition.Contains(func(n *cqn.Node) bool {
		return n.Op == cqn.OpIsNull && !n.Not || n.Op == cqn.OpCall && (n.Text == "COALESCE" || n.Text == "IFNULL")
	}) {
		return
	}
	for _, origin := range condition.Origins() {
		if origin.NullSupplying && origin.Input != nil && origin.Input.Source.Name != d.source.Source.Name {
			d.report(deltaJoin, "move the condition into the join's ON", "the filter on %q of %s drops a deleted row that no longer finds its match, so the row stays in the target",
				origin.Column, origin.Input.Source.Name)
			return
		}
	}
}

// tooComplex reports something that combines the rows that are equal in the groups, unless those hold the source's whole key.
func (d *deltaQuery) tooComplex(what string, groups []*cqn.Node) {
	keys, broken := cqn.KeyNames(d.source.Fields), deltaTooComplex
	if len(keys) == 0 && len(groups) > 0 {
		broken = broken.asWarning()
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !d.holds(groups, key) }) {
		d.report(broken, "load in full, or do that in a view on the target",
			"the changes of %s pass through %s, which a delta run computes from the changed rows alone", d.source.Source.Name, what)
	}
}

func (d *deltaQuery) holds(groups []*cqn.Node, key string) bool {
	return slices.ContainsFunc(groups, func(group *cqn.Node) bool {
		return slices.ContainsFunc(group.Origins(), func(o cqn.Origin) bool {
			return !o.Computed && o.Column == key && o.Input != nil && o.Input.Source.Name == d.source.Source.Name
		})
	})
}

func (s *subject) manySources(names ...string) {
	s.report(deltaSourcesMany, "read the active records of all but one", "it reads the changes of %s, and delta can come from one table only", strings.Join(names, " and "))
}
