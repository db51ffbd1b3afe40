package lint

import (
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
)

// checkErasures finds a step that empties a table which another step has filled, or is filling, before anything reads it.
func (c *checker) checkErasures(s *subject, r *run) error {
	fillers := map[string][]int{}
	for i := range r.steps {
		if table, _, fills := r.steps[i].effect(); fills && table != "" {
			fillers[table] = append(fillers[table], i)
		}
	}
	reported := map[string]bool{}
	for eraser := range r.steps {
		table, empties, _ := r.steps[eraser].effect()
		other := func(filler int) bool { return r.steps[filler].task != r.steps[eraser].task }
		if !empties || reported[table] || !slices.ContainsFunc(fillers[table], other) {
			continue
		}
		before, after := r.reach(eraser, earlier), r.reach(eraser, later)
		for _, filler := range fillers[table] {
			if after[filler] {
				c.emptiedFirst[r.steps[filler].task.Object] = true
			}
		}
		unread, err := c.unreadBefore(r, table, before)
		if err != nil {
			return err
		}
		for _, filler := range fillers[table] {
			if !other(filler) || after[filler] || before[filler] && !unread[filler] {
				continue
			}
			who, when := r.steps[eraser].task.Object, "while %s fills it"
			if r.steps[eraser].load == nil {
				who = "a delete task"
			}
			if before[filler] {
				when = "after %s has filled it, so those rows are lost"
			}
			s.report(chainErases, "empty the table once, before all that fill it", "%s empties %s "+when, who, table, r.steps[filler].task.Object)
			reported[table] = true
			break
		}
	}
	return nil
}

// unreadBefore gives those of the steps that none of the others follows and reads the table.
func (c *checker) unreadBefore(r *run, table string, steps []bool) ([]bool, error) {
	unread := slices.Clone(steps)
	filled := false
	for i, included := range steps {
		name, _, fills := r.steps[i].effect()
		filled = filled || included && fills && name == table
	}
	for i := len(steps) - 1; i >= 0 && filled; i-- {
		if !unread[i] {
			continue
		}
		reads, err := c.mayRead(&r.steps[i], table)
		if err != nil {
			return nil, err
		}
		if reads {
			for j, precedes := range r.reach(i, earlier) {
				unread[j] = unread[j] && !precedes
			}
		}
	}
	return unread, nil
}

// mayRead errs towards yes, since a table that is read in between is a staging table, and is meant to be emptied.
func (c *checker) mayRead(s *step, table string) (bool, error) {
	var sources []string
	switch {
	case s.load != nil:
		var complete bool
		if sources, complete = s.load.reads(); !complete {
			return true, nil
		}
	case s.task.Type() == object.View:
		sources = []string{s.task.Object}
	default:
		return s.task != object.Task{} && s.task.Type() != object.LocalTable, nil
	}
	reads, err := generator.ReadThroughViews(c.catalog, []generator.Step{{Reads: sources}})
	if err != nil {
		return false, err
	}
	for _, name := range reads[0] {
		entity, err := c.catalog.FindEntity(name)
		if name == table || entity == nil || entity.Script != "" {
			return true, err
		}
	}
	return false, nil
}
