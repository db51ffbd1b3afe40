package engine

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"dspgen/internal/cqn"
)

// Value is a cell as HANA writes it: a decimal with all its places, a date as 2024-12-31. The zero value is NULL.
// Within one type, equal values have equal text.
type Value struct {
	Text  string
	Valid bool
}

// String spells the value as a file of sample rows does, but for NULL, which is an empty cell there.
func (v Value) String() string {
	switch {
	case !v.Valid:
		return "NULL"
	case v.Text == "":
		return "''"
	}
	return v.Text
}

// Row is a row of values.
type Row []Value

// Key is a text that is equal for equal rows only.
func (r Row) Key() string {
	var key strings.Builder
	for _, value := range r {
		if value.Valid {
			key.WriteString(cqn.QuoteText(value.Text))
		}
		key.WriteByte(',')
	}
	return key.String()
}

// Rows are a query's result, or the content of a table.
type Rows struct {
	Columns []cqn.Field
	Rows    []Row
}

// Lines gives each row as "1|a|NULL".
func (r Rows) Lines() []string {
	lines := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		cells := make([]string, len(row))
		for j, value := range row {
			cells[j] = value.String()
		}
		lines[i] = strings.Join(cells, "|")
	}
	return lines
}

func valueOf(stored any, t cqn.Type) Value {
	return Value{Text: format(stored, t), Valid: stored != nil}
}

// Canonical reads text as a type, and gives it as a query would.
func Canonical(text string, t cqn.Type) (Value, error) {
	stored, err := parse(text, t)
	return valueOf(stored, t), err
}

// Query runs a query, which it may change as cqn.Resolve does.
func (db *DB) Query(ctx context.Context, q *cqn.Query, env Env) (Rows, error) {
	c := db.compiler(env)
	text, columns := c.compile(q)
	result := Rows{Columns: columns}
	stored, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range stored {
		into[i] = &stored[i]
	}
	err := c.run(func() error {
		return db.Each(ctx, text, nil, func(rows *sql.Rows) error {
			err := rows.Scan(into...)
			row := make(Row, len(columns))
			for i := range row {
				row[i] = valueOf(stored[i], columns[i].Type)
			}
			result.Rows = append(result.Rows, row)
			return err
		})
	})
	return result, err
}

// eachRow runs a statement whose parameters ?1, ?2 ... are a row's values, for every row.
func (db *DB) eachRow(ctx context.Context, statement string, given Rows) error {
	prepared, err := db.conn.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	args := make([]any, len(given.Columns))
	for _, row := range given.Rows {
		if len(row) != len(args) {
			return fmt.Errorf("a row has %d values for %d columns", len(row), len(args))
		}
		for i, value := range row {
			if args[i] = nil; value.Valid {
				if args[i], err = parse(value.Text, given.Columns[i].Type); err != nil {
					return fmt.Errorf("%s: %w", given.Columns[i].Name, err)
				}
			}
		}
		if _, err := prepared.Exec(args...); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
