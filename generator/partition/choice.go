package partition

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// choice is the columns that one split uses, each shown to keep the flow's result.
type choice struct {
	*flow
	options Options
	columns map[string]*column
}

func (f *flow) choose(options Options) choice {
	return choice{flow: f, options: options, columns: map[string]*column{}}
}

func (ch choice) resolve(name string) (slicing.Column, error) {
	c, err := ch.column(name)
	if err != nil {
		return slicing.Column{}, err
	}
	ch.columns[c.Name] = c
	return c.Column, nil
}

// column gives the column, or a refusal that names those that would work.
func (ch choice) column(name string) (*column, error) {
	c, err := ch.check(name)
	switch {
	case err == nil:
		return c, nil
	case !errors.Is(err, errNoColumn):
		return nil, problem.New("%s cannot be split on %s: %w. %s", ch.name, name, err, ch.alternatives())
	case strings.HasSuffix(err.Error(), "?"):
		return nil, err
	case slices.ContainsFunc(ch.branches[0].Inputs, func(input *cqn.Input) bool { return input.Open }) && ch.Input.Entity.Script == "":
		return nil, problem.New("%w; for a source column, %s. %s", err, addDefinitions, ch.alternatives())
	}
	return nil, problem.New("%w. %s", err, ch.alternatives())
}

func (ch choice) alternatives() string {
	var names []string
	for _, c := range ch.safeColumns() {
		names = append(names, c.Name)
	}
	if len(names) == 0 {
		return "No column would work"
	}
	return "These would work: " + listed(names)
}

func listed(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// safeColumns gives those that keep the result and are worth splitting on, keys first.
func (ch choice) safeColumns() []*column {
	var keys, others []*column
	seen := map[string]bool{}
	for _, name := range ch.columnNames() {
		c, err := ch.check(name)
		if err != nil || seen[c.Name] || !slicing.CanSlice(c.Type) || len(c.values) == 1 && determinedBy(c.values[0], nil) {
			continue
		}
		if seen[c.Name] = true; c.key {
			keys = append(keys, c)
		} else {
			others = append(others, c)
		}
	}
	return append(keys, others...)
}

// check gives the column, or the reason why a split on it would change the result.
func (ch choice) check(name string) (*column, error) {
	c, err := ch.find(name)
	if errors.Is(err, errNoColumn) {
		if spelled, found := cqn.Spelling(name, ch.columnNames()); found {
			c, err = ch.find(spelled)
		}
	}
	if err != nil {
		return nil, err
	}
	if !c.output && !keepsDuplicates(ch.query) {
		return nil, errors.New("it is no output column, so rows that the set operation compares could be in different slices")
	}
	for i, branch := range ch.branches {
		if step := dividedStep(branch, c.values[i]); step != "" {
			return nil, errors.New(dividedReasons[step])
		}
		c.add(ch.tracer.node(c.values[i], branch))
	}
	if c.unstable != "" {
		return nil, fmt.Errorf("a row may be in one slice now and in another when that one runs: %s", c.unstable)
	}
	c.key, c.NeverNull = ch.isKey(c), ch.neverNull(c)
	if ch.Delta || ch.ReadsBridge() {
		if err := ch.checkDelta(c); err != nil {
			return nil, err
		}
	}
	if !c.key && !ch.options.AllowNonKey && ch.sorted() && ch.mayRepeatKeys() && !ch.declaresKey() {
		return nil, fmt.Errorf("it is not a key of %s, and where several rows have one key, the order of the slices would decide which stays, not the ORDER BY; %s", ch.targetTable, vouch)
	}
	return c, nil
}

var dividedReasons = map[string]string{
	stepAggregate: "the query aggregates all its rows into one, so each partition would load a part of that result",
	stepGroupBy:   "it is not in the GROUP BY, so each partition would load a part of a group's result",
	stepWindow:    "it is not in the PARTITION BY of every window, so each partition would see a part of a window",
	stepDistinct:  "it is not among the DISTINCT columns, so several partitions could load the same row",
}

func (f *flow) isKey(c *column) bool {
	if c.output && slices.Contains(f.keys, c.Name) {
		return true
	}
	// What follows from the key in each branch alone, such as a constant, may still differ between them.
	if len(f.branches) > 1 || len(f.keys) == 0 {
		return false
	}
	var keys []*cqn.Node
	for _, name := range f.keys {
		if position := f.query.Position(name); position >= 0 {
			keys = append(keys, f.query.Columns[position].Node)
		}
	}
	return determinedBy(c.values[0], keys)
}

func (f *flow) sorted() bool { return len(f.query.OrderBy) > 0 }

// mayRepeatKeys reports whether the target has a key that two rows of the query may share.
func (f *flow) mayRepeatKeys() bool { return len(f.keys) > 0 && !f.mapsToKey(f.query.Fields()) }

// declaresKey reports whether the transform's author says that they do not.
func (f *flow) declaresKey() bool { return f.mapsToKey(f.Input.Entity.Columns) }

func (f *flow) mapsToKey(fields []cqn.Field) bool {
	unique := cqn.KeyNames(fields)
	return len(unique) > 0 && !slices.ContainsFunc(unique, func(name string) bool { return !slices.Contains(f.keys, name) })
}

// filters gives the slice's condition for each branch.
func (ch choice) filters(slice slicing.Slice) [][]cqn.Expr {
	filters := make([][]cqn.Expr, len(ch.branches))
	for i := range filters {
		filters[i] = slice.Predicate(func(name string) cqn.Expr { return ch.columns[name].operands[i] })
	}
	return filters
}

// detail is the filter for the plan: as the first branch has it, but with a computed column by its name.
func (ch choice) detail(slice slicing.Slice) string {
	return slice.Summary(func(name string) cqn.Expr {
		if operand := ch.columns[name].operands[0]; operand.Kind == cqn.KindRef && operand.Cast == nil {
			return operand
		}
		return cqn.Ref(name)
	})
}
