package partition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

const vouch = "pass --allow-non-key only if all rows for one key, deletes too, have the same value in it"

// checkDelta refuses a column by which a change could miss the target, or reach it out of order.
func (ch choice) checkDelta(c *column) error {
	if ch.describesChange(c) {
		return errors.New("it describes the change and not the row, so one row would move from slice to slice")
	}
	for i, branch := range ch.branches {
		if err := ch.checkNoLookup(branch, c.values[i]); err != nil {
			return err
		}
	}
	const overtakes = "a delete that carries only keys can overtake the insert that follows it"
	switch {
	case c.key || ch.options.AllowNonKey:
		return nil
	case ch.ReadsBridge():
		return fmt.Errorf("it is not a key of %s, and from a BW bridge source %s; %s", ch.targetTable, overtakes, vouch)
	case ch.options.Lanes > 1:
		return fmt.Errorf("it is not a key of %s, and in lanes %s; leave out --lanes, or %s", ch.targetTable, overtakes, vouch)
	case !slices.ContainsFunc(ch.sources.views[ch.Input.Entity.Name].reads, ch.isLocalDelta):
		return fmt.Errorf("it is not a key of %s, and unless the source is a local delta table, %s; %s", ch.targetTable, overtakes, vouch)
	}
	if dropped := ch.droppedKey(); dropped != "" {
		return fmt.Errorf("it is not a key of %s, whose key lacks the source's %s, so the delete of one source row can overtake the insert of another; %s", ch.targetTable, dropped, vouch)
	}
	return nil
}

// droppedKey gives a key column of the delta table that has no part in the target's key, or "".
// The table then holds several images for one row of the target.
func (f *flow) droppedKey() string {
	if !f.mayRepeatKeys() {
		return ""
	}
	var kept []string
	for _, name := range f.keys {
		position := f.query.Position(name)
		if position < 0 {
			return ""
		}
		for _, origin := range f.query.Origins(position) {
			kept = append(kept, origin.Column)
		}
	}
	for _, source := range f.query.Query.SourceNames() {
		if entity := f.sources.entities[source]; entity != nil && entity.Changes != nil {
			for _, key := range cqn.KeyNames(entity.Columns) {
				if !slices.Contains(kept, key) {
					return key
				}
			}
		}
	}
	return ""
}

// isLocalDelta reports whether the source holds one image per key.
func (f *flow) isLocalDelta(name string) bool {
	if entity := f.sources.entities[name]; entity != nil {
		return entity.Changes != nil && entity.Type == object.LocalTable
	}
	return strings.HasSuffix(name, object.DeltaSuffix) && !strings.Contains(name, ".")
}

// changeColumns names the two columns of a delta table, whose definition may be missing.
func changeColumns(entity *object.Entity) object.ChangeColumns {
	if entity == nil || entity.Changes == nil {
		return object.ChangeColumns{Type: object.ChangeType, Date: object.ChangeDate}
	}
	return *entity.Changes
}

// mappedTo gives the output column that feeds a column of the target, or "".
func (f *flow) mappedTo(target string) string {
	if i := slices.IndexFunc(f.Mappings, func(m object.Mapping) bool { return m.Target == target }); i >= 0 {
		return f.Mappings[i].Source
	}
	return ""
}

func (f *flow) describesChange(c *column) bool {
	if changes := changeColumns(f.target); c.output && (c.Name == f.mappedTo(changes.Type) || c.Name == f.mappedTo(changes.Date)) {
		return true
	}
	return slices.ContainsFunc(c.origins(), func(origin cqn.Origin) bool {
		changes := changeColumns(nil)
		if origin.Input != nil {
			changes = changeColumns(f.sources.entities[origin.Input.Source.Name])
		}
		return origin.Column == changes.Type || origin.Column == changes.Date
	})
}

// checkNoLookup refuses a value from a joined table. Its changes bring no delta, and a deleted row may find no partner.
func (f *flow) checkNoLookup(branch *cqn.Resolved, value *cqn.Node) error {
	read := branch.Query.SourceNames()
	if slices.Contains(read, f.Input.Entity.Name) { // a script that we cannot follow
		if read = f.sources.views[f.Input.Entity.Name].reads; len(read) > 1 {
			return errors.New("in a delta flow it must come from the delta source, which this script does not show; write it as SELECTs alone")
		}
	}
	deltas := f.deltaSources()
	if len(read) <= 1 || len(deltas) > 0 && !slices.ContainsFunc(read, func(name string) bool { return deltas[name] }) {
		return nil
	}
	for _, origin := range value.Origins() {
		switch {
		case origin.Input == nil || len(deltas) == 0:
			return fmt.Errorf("in a delta flow it must come from the delta source, and that cannot be told; %s", addDefinitions)
		case !deltas[origin.Input.Source.Name] && (origin.NullSupplying || isJoined(branch, origin.Input)):
			return fmt.Errorf("it comes from the lookup table %s, whose changes bring no delta, and where a deleted row may find no partner", origin.Input.Source.Name)
		}
	}
	return nil
}

// isJoined is false for a table that a UNION below merely adds to the delta.
func isJoined(in *cqn.Resolved, table *cqn.Input) bool {
	if len(in.Inputs) > 1 {
		return true
	}
	only := in.Inputs[0]
	if only.Query == nil {
		return only != table
	}
	return !slices.ContainsFunc(branchesOf(only.Query), func(branch *cqn.Resolved) bool { return !isJoined(branch, table) })
}

// deltaSources are known by their definition, their parameters or their name, or else by where the change type comes from.
func (f *flow) deltaSources() map[string]bool {
	deltas := map[string]bool{}
	cqn.Visitor{Source: func(source *cqn.Source) {
		entity := f.sources.entities[source.Name]
		if entity != nil && entity.Changes != nil || entity == nil && strings.HasSuffix(source.Name, object.DeltaSuffix) ||
			slices.ContainsFunc(source.Args, func(arg cqn.NamedArg) bool { return object.IsBridgeParameter(arg.Name) }) {
			deltas[source.Name] = true
		}
	}}.Walk(f.query.Query)
	changeType := changeColumns(f.target).Type
	if position := f.query.Position(cmp.Or(f.mappedTo(changeType), changeType)); len(deltas) == 0 && position >= 0 {
		if origins := f.query.Origins(position); len(origins) == 1 && origins[0].Input != nil {
			deltas[origins[0].Input.Source.Name] = true
		}
	}
	return deltas
}
