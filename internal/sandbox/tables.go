package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox/engine"
)

type (
	// Table is a query's result, or the content of a table.
	Table = engine.Rows
	// Row is a row of values.
	Row = engine.Row
	// Value is a cell as HANA writes it. The zero value is NULL.
	Value = engine.Value
)

// RowOf makes a row of values as fmt prints them, with NULL for nil.
func RowOf(values ...any) Row {
	row := make(Row, len(values))
	for i, value := range values {
		if value != nil {
			row[i] = Value{Text: fmt.Sprint(value), Valid: true}
		}
	}
	return row
}

// Upsert writes rows into a table as its source system would. Other columns keep their values, or get their defaults.
func (s *Sandbox) Upsert(ctx context.Context, table string, columns []string, rows ...Row) error {
	return s.change(ctx, table, columns, rows, func(w engine.Writer, given Table) error { return w.Upsert(ctx, given) })
}

// DeleteRows deletes the rows that have these values. Delta capture keeps them, marked D.
func (s *Sandbox) DeleteRows(ctx context.Context, table string, columns []string, rows ...Row) error {
	return s.change(ctx, table, columns, rows, func(w engine.Writer, given Table) error {
		return w.Delete(ctx, given, s.options.DeletesCarryKeysOnly)
	})
}

func (s *Sandbox) change(ctx context.Context, name string, columns []string, rows []Row, do func(engine.Writer, Table) error) error {
	return s.transact(ctx, engine.Write, func() error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		writer, table, err := s.writer(name)
		if err != nil {
			return err
		}
		given := Table{Rows: rows}
		for _, name := range columns {
			column, found := cqn.FindField(table.Columns, name)
			if !found {
				return problem.New("%q is not a column of %s", name, table.Name)
			}
			given.Columns = append(given.Columns, column)
		}
		return do(writer, given)
	})
}

func (s *Sandbox) env() engine.Env { return engine.Env{Lookup: s.lookup, Now: s.options.Now()} }

// writer prepares the table that holds the rows of that name: X_Delta for X.
func (s *Sandbox) writer(name string) (engine.Writer, *engine.Table, error) {
	table, err := s.storage(name)
	if err != nil {
		return engine.Writer{}, nil, err
	}
	tick, err := s.tick()
	if err != nil {
		return engine.Writer{}, nil, err
	}
	writer, err := s.db.Writer(table, tick, s.options.Now())
	return writer, table, err
}

func (s *Sandbox) storage(name string) (*engine.Table, error) {
	table, view, err := s.lookup(name)
	if view != nil && view.DeltaTable != "" {
		table, _, err = s.lookup(view.DeltaTable)
	}
	if err == nil && table == nil {
		err = problem.New("%s is a view, and holds no rows of its own; give rows to the tables that it reads", name)
	}
	return table, err
}

// lookup tells a table with rows from a view. The active half of a table with delta capture is a view.
func (s *Sandbox) lookup(name string) (*engine.Table, *object.Entity, error) {
	entity, err := s.entity(name)
	switch {
	case err != nil:
		return nil, nil, err
	case entity.DeltaTable != "", entity.Type == object.View:
		return nil, entity, nil
	}
	table := &engine.Table{Name: name, Columns: entity.Columns}
	changes := entity.Changes
	if _, marked := cqn.FindField(entity.Columns, object.ChangeType); changes == nil && marked && isShared(name) {
		changes = &object.ChangeColumns{Type: object.ChangeType, Date: object.ChangeDate} // stands in for BW bridge
	}
	if changes != nil {
		table.ChangeType, table.ChangeDate = changes.Type, changes.Date
	}
	return table, nil, nil
}

// entity gives the deployed definition.
func (s *Sandbox) entity(name string) (*object.Entity, error) {
	if item := s.shelf.owner(name); item != nil {
		if item = s.shelf.deployed(item); item == nil {
			return nil, fmt.Errorf("%s is not deployed", name)
		}
		if i := slices.IndexFunc(item.entities, func(e *object.Entity) bool { return e.Name == name }); i >= 0 {
			return item.entities[i], nil
		}
	}
	advice := problem.DidYouMean(name, slices.Sorted(maps.Keys(s.shelf.entities)))
	if isShared(name) {
		advice = "; put a table of that name in the folder local-tables, to stand in for what the other space shares"
	}
	return nil, problem.New("the sandbox has no table or view %s%s", name, advice)
}

// entitiesOf completes an export that holds the active half X of a table with delta capture, and not X_Delta.
func entitiesOf(o object.Object) []*object.Entity {
	entities := o.Entities()
	if len(entities) != 1 || entities[0].DeltaTable == "" {
		return entities
	}
	whole := generator.Table{Name: o.Name, Columns: entities[0].Columns, DeltaCapture: true}.Generate()
	return whole.Entities()
}
