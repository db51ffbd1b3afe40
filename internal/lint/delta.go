package lint

import (
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// checkDeltaSources holds a delta flow to exactly one table that gives changes.
func (c *checker) checkDeltaSources(s *subject, flow *object.Flow) error {
	var changing []string
	var view, active, plain *object.Entity
	_, allKnown := s.load.reads()
	for _, name := range s.load.deltaReads {
		source, err := c.catalog.FindEntity(name)
		if source == nil && err == nil && name != generator.TableOf(name) {
			// An export may hold X without X_Delta, or neither.
			if source, err = c.catalog.FindEntity(generator.TableOf(name)); source == nil || source.CapturesDelta() {
				source = &object.Entity{Changes: new(object.ChangeColumns)}
			}
		}
		switch {
		case err != nil:
			return err
		case source == nil, source.Changes == nil && strings.Contains(name, "."): // what a space shares may be a bridge table
			allKnown = false
		case source.Changes != nil:
			changing = append(changing, name)
		case source.DeltaTable != "":
			active = source
		case source.Type == object.View:
			view = source
		default:
			plain = source
		}
	}
	switch {
	case len(changing) > 1:
		s.manySources(changing...)
	case flow.ReadsBridge() && flow.Input.Entity.Script != "":
		s.report(deltaTooComplex, "write it as one SELECT", "it takes a delta from BW bridge in SQLScript, which Datasphere does not support")
	case len(changing) == 1 || flow.ReadsBridge():
		return c.checkDeltaQuery(s, flow, changing)
	case !allKnown:
	case active != nil:
		s.report(deltaSourceMissing, "read "+active.DeltaTable, "it loads delta, and reads only the active records of %s", active.Name)
	case view != nil:
		s.report(deltaSourceView, "read the table with delta capture itself, or load in full", "it loads delta from the view %s, and a view gives no changes", view.Name)
	case plain != nil:
		s.report(deltaSourceMissing, "read a table with delta capture, or load in full", "it loads delta from %s, which has no delta capture", plain.Name)
	}
	return nil
}

// checkChangeDate is for graphical transforms, whose editor refuses Change_Date in a calculated column.
func checkChangeDate(s *subject, transform *object.Entity) {
	if !strings.Contains(transform.Tree.Raw, object.ChangeDate) {
		return
	}
	query, err := transform.Query()
	if err != nil {
		return
	}
	cqn.Visitor{Query: func(q *cqn.Query) {
		if q.Select == nil {
			return
		}
		for _, column := range q.Select.Columns {
			if column.Expr.Kind != cqn.KindRef && namesIn(column.Expr)[object.ChangeDate] {
				s.report(deltaDateCalculated, "calculate it from another column, or use an SQL transform",
					"the calculated column %q uses %s, which a graphical transform does not allow", column.Name(), object.ChangeDate)
			}
		}
	}}.Walk(query)
}

// namesIn gives the columns that the tokens mention, without their qualifiers.
func namesIn(tokens ...cqn.Expr) map[string]bool {
	names := map[string]bool{}
	cqn.Visitor{Expr: func(e *cqn.Expr) {
		if e.Kind == cqn.KindRef {
			names[e.Path[len(e.Path)-1]] = true
		}
	}}.WalkTokens(tokens)
	return names
}
