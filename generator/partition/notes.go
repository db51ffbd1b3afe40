package partition

import (
	"fmt"
	"slices"

	"dspgen/internal/cqn"
	"dspgen/internal/slicing"
)

// notes gives what the user must know before the chain runs.
func (ch choice) notes(used []slicing.Column, chain string, handMade bool) []string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(handMade, "Schedule %s, and stop scheduling %s: both load the same rows.", chain, ch.name)
	// These two name no flow, so that a plan with many has each once.
	note(ch.Delta, "Each new partition of a delta flow has its own watermark, so it loads in full once.")
	note(!ch.Delta, "A full load in partitions is no longer one transaction: its sources must hold still while the chain runs.")
	note(ch.Truncate, "The chain empties %s once, before the first partition. After a failure the table is incomplete until the chain has finished.", ch.targetTable)
	note(ch.hasDiagram(), "The partitions have no diagram, as it would lack the filter. Make changes in %s, and split it again.", ch.name)
	unchecked := ch.sources.unchecked()
	note(len(unchecked) > 0, "dspgen could not look into %s. A view there must not read %s, nor use LIMIT or RAND.", listed(unchecked), ch.targetTable)
	for _, each := range used {
		c := ch.columns[each.Name]
		note(!c.key && ch.mayRepeatKeys() && len(unchecked) == 0,
			"%s is not a key of %s. If the query gives several rows for one key, the partition that runs last decides which stays.", c.Name, ch.targetTable)
	}
	if !slices.ContainsFunc(used, func(each slicing.Column) bool { return ch.reach(ch.columns[each.Name]) == "" }) && len(used) > 0 {
		notes = append(notes, ch.reach(ch.columns[used[0].Name])+ch.betterColumn())
	}
	return notes
}

// reach says why a filter on the column may not get to the large source; "" where it does.
func (f *flow) reach(c *column) string {
	if c.blocked != "" {
		return fmt.Sprintf("Memory will not shrink: the filter on %s applies only after %s, which each partition computes in full.", c.Name, c.blocked)
	}
	for i, branch := range f.branches {
		origins, main := c.values[i].Origins(), mainTables(branch)
		if len(origins) == 0 || slices.ContainsFunc(origins, func(origin cqn.Origin) bool { return origin.Input == nil }) {
			continue
		}
		from, large := origins[0].Input.Source.Name, main[0].Source.Name
		switch {
		case !slices.ContainsFunc(origins, func(origin cqn.Origin) bool { return !origin.NullSupplying }):
			return fmt.Sprintf("Memory will not shrink: %s comes from %s, on the optional side of an outer join, so each partition reads all of %s.", c.Name, from, large)
		case !slices.ContainsFunc(origins, func(origin cqn.Origin) bool { return slices.Contains(main, origin.Input) }):
			return fmt.Sprintf("Memory may not shrink: the filter on %s is on %s, so each partition may still read all of %s.", c.Name, from, large)
		}
	}
	return ""
}

func mainTables(in *cqn.Resolved) []*cqn.Input {
	main := mainInput(in)
	if main.Query == nil {
		return []*cqn.Input{main}
	}
	var tables []*cqn.Input
	for _, branch := range branchesOf(main.Query) {
		tables = append(tables, mainTables(branch)...)
	}
	return tables
}

func (ch choice) betterColumn() string {
	var better []string
	for _, c := range ch.safeColumns() {
		if ch.reach(c) == "" {
			better = append(better, c.Name)
		}
	}
	if len(better) == 0 {
		return ""
	}
	return " Better: " + listed(better) + "."
}
