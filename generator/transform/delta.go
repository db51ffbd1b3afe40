package transform

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// addChanges turns the logic of a full load into that of a delta load: it reads X_Delta in place of X,
// and hands the two columns of delta capture up through each subselect.
func addChanges(logic *generator.Logic, inputs []string, catalog *object.Catalog) error {
	source, delta, err := changingSource(logic.Query, inputs, catalog)
	if err != nil {
		return err
	}
	resolved, err := cqn.Resolve(logic.Query, cqn.Definitions{Fields: catalog.Fields, Lenient: true})
	if err != nil {
		return err
	}
	way := wayTo(source, resolved)
	if obstacle := obstacleOn(way); obstacle != "" {
		return problem.New("a delta load sees only the changed rows of %s, so %s would give wrong results; load in full, or move that into a later step", delta.Object, obstacle)
	}
	if source.Name != delta.Name {
		source.As, source.Name = source.Alias(), delta.Name
	}
	for _, pair := range [][2]string{{delta.Changes.Type, object.ChangeType}, {delta.Changes.Date, object.ChangeDate}} {
		name, standard := pair[0], pair[1]
		if resolved.Position(standard) >= 0 {
			continue
		}
		field, _ := cqn.FindField(delta.Columns, name)
		logic.Columns = append(logic.Columns, cqn.Field{Name: standard, Label: field.Label, Type: field.Type})
		for _, level := range way {
			if level.query.Position(standard) < 0 {
				column := cqn.Column{Expr: cqn.Ref(level.input.Source.Alias(), name)}
				if name != standard {
					column.As = standard
				}
				level.query.Query.Select.Columns = append(level.query.Query.Select.Columns, column)
			}
			name = standard
		}
	}
	return nil
}

// changingSource finds the source that the changes come from: the one that the SQL reads as X_Delta,
// or else the first input with delta capture.
func changingSource(query *cqn.Query, inputs []string, catalog *object.Catalog) (*cqn.Source, *object.Entity, error) {
	var candidates []*object.Entity
	for _, name := range slices.Concat(query.SourceNames(), inputs) {
		entity, err := catalog.FindEntity(name)
		if err != nil {
			return nil, nil, err
		}
		if entity != nil && entity.Changes != nil {
			candidates = append(candidates, entity)
		}
	}
	for _, name := range inputs {
		if entity, _ := catalog.FindEntity(name); len(candidates) == 0 && entity != nil && entity.CapturesDelta() {
			candidates = append(candidates, entity)
		}
	}
	if len(candidates) == 0 {
		return nil, nil, problem.New("load is delta, and no input (%s) is a table with delta capture; load in full, or use the pattern watermark", strings.Join(inputs, ", "))
	}
	table := candidates[0]
	if other := slices.IndexFunc(candidates, func(e *object.Entity) bool { return e != table }); other >= 0 {
		return nil, nil, problem.New("a flow takes the changes of one table, and this step names %s and %s; leave %s off one", table.Name, candidates[other].Name, object.DeltaSuffix)
	}
	uses := usesOf(query, table.Name)
	if len(uses) == 0 {
		uses = usesOf(query, table.Object)
	}
	if len(uses) != 1 {
		return nil, nil, problem.New("a delta load must read the changes of %s once, and the SQL reads it %s; write %s at the one place that is to see changes",
			table.Object, problem.Count(len(uses), "time"), cqn.QuoteName(table.Object+object.DeltaSuffix))
	}
	delta, err := generator.DeltaEntity(catalog, table)
	return uses[0], delta, err
}

func usesOf(query *cqn.Query, name string) (uses []*cqn.Source) {
	cqn.Visitor{Source: func(source *cqn.Source) {
		if source.Name == name {
			uses = append(uses, source)
		}
	}}.Walk(query)
	return uses
}

// level is a SELECT that changed rows pass through, and the input by which they enter it.
type level struct {
	query *cqn.Resolved
	input *cqn.Input
}

// wayTo gives the levels from the source outwards; none where it is in a set operation or a subquery.
func wayTo(source *cqn.Source, query *cqn.Resolved) []level {
	for _, input := range query.Inputs {
		if input.Source == source {
			return []level{{query, input}}
		}
		if input.Query != nil {
			if way := wayTo(source, input.Query); way != nil {
				return append(way, level{query, input})
			}
		}
	}
	return nil
}

// obstacleOn names the first thing on the way that needs other rows than the one that changed.
func obstacleOn(way []level) string {
	if way == nil {
		return "a UNION with it, or a subselect on it outside FROM,"
	}
	for _, level := range way {
		s := level.query.Query.Select
		switch {
		case level.query.Aggregates:
			return "GROUP BY or an aggregate function"
		case s.Distinct:
			return "DISTINCT"
		case s.Limit != nil:
			return "LIMIT"
		case slices.ContainsFunc(level.query.Columns, func(column cqn.Output) bool { return column.Node.Contains((*cqn.Node).IsWindow) }):
			return "a window function"
		case level.input.NullSupplying:
			return "an outer join that has it on the optional side"
		}
	}
	return ""
}
