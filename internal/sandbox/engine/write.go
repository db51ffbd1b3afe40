package engine

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// Action is what a load does with each of its rows.
type Action uint8

// The actions. In a table with no key, the first three all just insert.
const (
	Upsert     Action = iota // as one statement does: two rows with one key fail it
	UpsertEach               // row by row: the last with a key wins
	Insert                   // a key that is there already fails the load
	Delete                   // removes the rows that match in all mapped columns
)

// Writer changes one table at one tick, which must be above all those before it.
type Writer struct {
	db    *DB
	table *Table
	tick  int64
	now   time.Time
}

// Writer prepares a table for a change.
func (db *DB) Writer(table *Table, tick int64, now time.Time) (Writer, error) {
	return Writer{db, table, tick, now}, db.ensure(table)
}

// Load writes the rows of a query, and counts them.
func (w Writer) Load(ctx context.Context, q *cqn.Query, env Env, mappings []object.Mapping, action Action) (count int64, err error) {
	c := w.db.compiler(env)
	query, fields := c.compile(q)
	values := map[string]string{}
	for _, mapping := range mappings {
		from := slices.IndexFunc(fields, func(field cqn.Field) bool { return field.Name == mapping.Source })
		column, found := cqn.FindField(w.table.Columns, mapping.Target)
		if from < 0 || !found {
			c.fail(fmt.Errorf("the mapping of %s to %s.%s names a column that does not exist", mapping.Source, w.table.Name, mapping.Target))
			break
		}
		values[column.Name] = c.convert(operand{fmt.Sprint("c", from), fields[from].Type}, column.Type, w.place(column.Name))
	}
	var statement string
	if from := " FROM (" + query + ")"; action == Delete {
		statement = w.deleteMatching(c, values, from)
	} else {
		statement = w.insert(c, values, from, action, "'I'")
	}
	err = c.run(func() error {
		result, err := w.db.conn.ExecContext(ctx, statement)
		if err == nil {
			count, err = result.RowsAffected()
		}
		return err
	})
	return count, err
}

func (w Writer) place(column string) string { return w.table.Name + "." + column + ": " }

// Upsert writes rows as a source system does. Unless they say otherwise, delta capture marks them I or U.
func (w Writer) Upsert(ctx context.Context, given Rows) error {
	c := w.db.compiler(Env{Now: w.now})
	values := map[string]string{}
	for i, column := range given.Columns {
		values[column.Name] = fmt.Sprint("?", i+1)
	}
	statement := w.insert(c, values, "", UpsertEach, "iif("+isDeleted(identifier(w.table.ChangeType))+", 'I', 'U')")
	return c.run(func() error { return w.db.eachRow(ctx, statement, given) })
}

// insert writes the values, by column. An update leaves other columns alone, and marks the row as changed gives it.
func (w Writer) insert(c *compiler, values map[string]string, from string, action Action, changed string) string {
	t := w.table
	var updates []string
	deleted := "0"
	if mark, given := values[t.ChangeType]; given {
		deleted = isDeleted(mark)
	}
	row := joinEach(t.Columns, func(column cqn.Field) string {
		name := identifier(column.Name)
		value, given := values[column.Name]
		switch {
		case column.Name == t.ChangeDate && (!given || from != ""):
			value, given = w.changeDate(c, column), true
		case column.Name == t.ChangeType && !given:
			value, updates = "'I'", append(updates, name+" = "+changed)
		case !given:
			value = c.initial(column)
		}
		if given && !column.Key {
			updates = append(updates, name+" = excluded."+name)
		}
		if !column.Key && !column.NotNull {
			return value
		}
		refusal := c.raise("%sNULL is not allowed", w.place(column.Name))
		if !column.Key {
			refusal = "iif(" + deleted + ", NULL, " + refusal + ")" // a delete may carry its keys alone
		}
		return "coalesce(" + value + ", " + refusal + ")"
	})
	statement := fmt.Sprintf("INSERT INTO %s SELECT %s, %d%s WHERE 1", t.identifier(), row, w.tick, from)
	keys := slices.DeleteFunc(slices.Clone(t.Columns), func(column cqn.Field) bool { return !column.Key })
	if len(keys) == 0 {
		return statement
	}
	tick := fmt.Sprint(w.tick)
	switch action {
	case Upsert:
		tick = fmt.Sprintf("iif(%s = %s, %s, %[2]s)", tickColumn, tick, w.raiseDuplicate(c, keys))
	case Insert:
		tick = w.raiseDuplicate(c, keys)
	case UpsertEach, Delete:
	}
	return statement + " ON CONFLICT DO UPDATE SET " + strings.Join(append(updates, tickColumn+" = "+tick), ", ")
}

func (w Writer) changeDate(c *compiler, column cqn.Field) string {
	return c.convert(operand{literal(Timestamp(w.now)), timestampType}, column.Type, w.place(column.Name))
}

func (w Writer) raiseDuplicate(c *compiler, keys []cqn.Field) string {
	return c.callback(func(values []driver.Value) (any, error) {
		parts := make([]string, len(keys))
		for i, key := range keys {
			parts[i] = key.Name + " = " + valueOf(values[i], key.Type).String()
		}
		return nil, fmt.Errorf("%s would get two rows with the key %s", w.table.Name, strings.Join(parts, ", "))
	}, joinEach(cqn.FieldNames(keys), identifier))
}

func (w Writer) deleteMatching(c *compiler, values map[string]string, from string) string {
	var names, sought []string
	for _, column := range w.table.Columns {
		if value, given := values[column.Name]; given {
			names = append(names, identifier(column.Name))
			sought = append(sought, "coalesce("+value+", "+c.raise("%sNULL matches no row to delete", w.place(column.Name))+")")
		}
	}
	return w.delete(c, "("+strings.Join(names, ", ")+") IN (SELECT "+strings.Join(sought, ", ")+from+")", false)
}

// Delete removes the rows that have the given values. With keysOnly, a row that stays as a marker loses its other values.
func (w Writer) Delete(ctx context.Context, given Rows, keysOnly bool) error {
	conditions := []string{"1"}
	for i, column := range given.Columns {
		conditions = append(conditions, fmt.Sprintf("%s IS ?%d", identifier(column.Name), i+1))
	}
	c := w.db.compiler(Env{})
	statement := w.delete(c, strings.Join(conditions, " AND "), keysOnly)
	return c.run(func() error { return w.db.eachRow(ctx, statement, given) })
}

// Empty deletes every row.
func (w Writer) Empty(ctx context.Context) error { return w.Delete(ctx, Rows{Rows: []Row{{}}}, false) }

// delete only marks the rows of a table with delta capture.
func (w Writer) delete(c *compiler, condition string, keysOnly bool) string {
	t := w.table
	if t.ChangeType == "" {
		return "DELETE FROM " + t.identifier() + " WHERE " + condition
	}
	updates := fmt.Sprintf("%s = %d", tickColumn, w.tick)
	for _, column := range t.Columns {
		switch name := identifier(column.Name); {
		case column.Name == t.ChangeType:
			updates += ", " + name + " = 'D'"
		case column.Name == t.ChangeDate:
			updates += ", " + name + " = " + w.changeDate(c, column)
		case keysOnly && !column.Key:
			updates += ", " + name + " = NULL"
		}
	}
	return "UPDATE " + t.identifier() + " SET " + updates + " WHERE " + condition + " AND NOT " + isDeleted(identifier(t.ChangeType))
}
