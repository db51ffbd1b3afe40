package partition

import (
	"slices"

	"dspgen/internal/cqn"
)

// determinedBy reports whether rows that agree in the keys agree in the value, and so fall into one slice.
func determinedBy(value *cqn.Node, keys []*cqn.Node) bool {
	determined := true
	value.Walk(func(n *cqn.Node) bool {
		if slices.ContainsFunc(keys, n.Same) {
			return false
		}
		if n.Op == cqn.OpColumn || n.Op == cqn.OpSubquery || n.IsAggregate() || n.IsWindow() {
			determined = false
		}
		return determined
	})
	return determined
}

// The steps of a SELECT that make one row depend on others.
const (
	stepAggregate = "an aggregate without GROUP BY"
	stepGroupBy   = "a GROUP BY"
	stepDistinct  = "a DISTINCT"
	stepWindow    = "a window"
)

// dividedStep gives the step of a SELECT whose rows a filter on the value would tear apart, or "".
func dividedStep(in *cqn.Resolved, value *cqn.Node) string {
	switch {
	case in.Aggregates && len(in.GroupBy) == 0:
		return stepAggregate
	case in.Aggregates && !determinedBy(value, in.GroupBy):
		return stepGroupBy
	case slices.ContainsFunc(windowsOf(in), func(n *cqn.Node) bool { return !determinedBy(value, n.Window.PartitionBy) }):
		return stepWindow
	case in.Query.Select.Distinct && !determinedBy(value, outputsOf(in)):
		return stepDistinct
	}
	return ""
}

func outputsOf(in *cqn.Resolved) []*cqn.Node {
	nodes := make([]*cqn.Node, len(in.Columns))
	for i := range in.Columns {
		nodes[i] = in.Columns[i].Node
	}
	return nodes
}

// windowsOf gives the window functions among a SELECT's columns. One in ORDER BY changes no row.
func windowsOf(in *cqn.Resolved) []*cqn.Node {
	var windows []*cqn.Node
	for i := range in.Columns {
		if node := in.Columns[i].Node; node.Op != cqn.OpColumn {
			node.Walk(func(n *cqn.Node) bool {
				if n.IsWindow() {
					windows = append(windows, n)
				}
				return true
			})
		}
	}
	return windows
}

// orderedFunctions tell rows apart that their ORDER BY does not.
var orderedFunctions = []string{"ROW_NUMBER", "NTILE", "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE"}

// tiedWindows gives the windows that may put equal rows in another order each time they run.
func tiedWindows(in *cqn.Resolved) []*cqn.Node {
	return slices.DeleteFunc(windowsOf(in), func(n *cqn.Node) bool {
		byPosition := slices.Contains(orderedFunctions, n.Text) || n.Window.Frame != nil && n.Window.Frame.Unit == "rows"
		return !byPosition || ordersAllRows(in, n.Window)
	})
}

func ordersAllRows(in *cqn.Resolved, window *cqn.Window) bool {
	sorted := slices.Clone(window.PartitionBy)
	for _, key := range window.OrderBy {
		sorted = append(sorted, key.Node)
	}
	if in.Aggregates {
		return !slices.ContainsFunc(in.GroupBy, func(group *cqn.Node) bool { return !determinedBy(group, sorted) })
	}
	key := in.RowKey()
	return len(key) > 0 && !slices.ContainsFunc(key, func(column *cqn.Node) bool { return !determinedBy(column, sorted) })
}

func tiedReason(window *cqn.Node) string {
	return "the ORDER BY of " + window.Text + " does not hold a whole key, so each partition may break its ties another way"
}

// keepsDuplicates reports whether the query is one SELECT, or UNION ALL alone.
func keepsDuplicates(query *cqn.Resolved) bool {
	set := query.Query.Set
	return set == nil || set.Op == "union" && set.All && !slices.ContainsFunc(query.Branches, func(branch *cqn.Resolved) bool { return !keepsDuplicates(branch) })
}
