package cqn

import (
	"slices"
	"strings"

	"dspgen/internal/problem"
)

// checkGrouping refuses what HANA refuses of aggregates, and a laxer engine would answer with arbitrary rows.
func (r *resolver) checkGrouping(resolved *Resolved) {
	perRow := append([]*Node{resolved.Where}, resolved.GroupBy...)
	resolved.From.walk(func(in *Input) { perRow = append(perRow, in.On) })
	for _, root := range perRow {
		root.Walk(func(n *Node) bool {
			if n.IsAggregate() {
				r.refuse(n.Offset, "%s cannot be used in WHERE, ON or GROUP BY; filter on it with HAVING", n.Text)
			}
			return true
		})
	}
	for _, root := range append(perRow, resolved.Having) {
		root.Walk(func(n *Node) bool {
			if n.IsWindow() {
				r.refuse(n.Offset, "a window function can only be a column; compute %s in a subselect, and use it outside", n.Text)
			}
			return true
		})
	}
	if !resolved.Aggregates {
		return
	}
	type column struct {
		input *Input
		name  string
	}
	grouped := map[column]bool{}
	var computed []*Node
	for _, key := range resolved.GroupBy {
		if key.Binding != nil {
			grouped[column{key.Binding.Input, key.Binding.Name}] = true
		} else {
			computed = append(computed, key)
		}
	}
	check := func(n *Node) bool {
		if b := n.Binding; b != nil && b.Outer == 0 && !grouped[column{b.Input, b.Name}] {
			grouped[column{b.Input, b.Name}] = true // said once
			r.refuse(n.Offset, "%q is neither grouped nor aggregated; add it to GROUP BY, or put it in a function such as MAX", b.Name)
		}
		// An unknown function may be an aggregate.
		return !n.IsAggregate() && (n.Op != OpCall || LookupFunction(n.Text).Known) && !slices.ContainsFunc(computed, n.Same)
	}
	for _, output := range resolved.Columns {
		output.Node.Walk(check)
	}
	resolved.Having.Walk(check)
	for _, key := range resolved.OrderBy {
		key.Node.Walk(check)
	}
}

// checkNames refuses a subselect in FROM whose columns cannot be told apart.
func (r *resolver) checkNames(subselect *Resolved) {
	seen := make(map[string]bool, len(subselect.Columns))
	for _, column := range subselect.Columns {
		if column.Name == "" {
			r.refuse(column.Node.Offset, "this column of a subselect has no name; add AS and a name")
		} else if seen[column.Name] {
			r.refuse(column.Node.Offset, "two columns of this subselect are named %q; rename one with AS, or leave one out with * EXCLUDE", column.Name)
		}
		seen[column.Name] = true
	}
}

// checkBranches refuses branches that do not line up. They are matched by position, which `*` hides from the eye.
func (r *resolver) checkBranches(set *Resolved, starred bool) {
	op, first := strings.ToUpper(set.Query.Set.Op), set.Branches[0]
	positions := map[string]int{}
	for i, column := range first.Columns {
		positions[strings.ToUpper(column.Name)] = i
	}
	for _, branch := range set.Branches[1:] {
		if len(branch.Columns) != len(first.Columns) && len(branch.Columns) > 0 {
			r.refuse(branch.Columns[0].Node.Offset, "this branch of the %s has %s, and the first has %d; give each the same columns",
				op, problem.Count(len(branch.Columns), "column"), len(first.Columns))
			continue
		}
		for i, column := range branch.Columns {
			above := first.Columns[i]
			if _, elsewhere := positions[strings.ToUpper(column.Name)]; starred && elsewhere && column.Name != "" && !strings.EqualFold(column.Name, above.Name) {
				r.refuse(column.Node.Offset, "%s matches columns by position, so %q would land in %q; list the columns in place of *, in the same order", op, column.Name, above.Name)
				break
			}
			if column.Type.Name != "" && above.Type.Name != "" && CommonType(column.Type, above.Type).Name == "" {
				r.refuse(column.Node.Offset, "column %d of the %s is %s here and %s in the first branch; CAST one of them", i+1, op, column.Type, above.Type)
			}
		}
	}
}
