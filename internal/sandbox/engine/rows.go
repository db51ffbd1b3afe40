package engine

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
)

// Value is a cell as HANA writes it: a decimal with all its places, a date as 2024-12-31. The zero value is NULL.
// Within one type, equal values have equal text.
type Value struct {
	Text  string
	Valid bool
}

// String spells the value as a file of sample rows does.
func (v Value) String() string {
	switch {
	case !v.Valid:
		return "NULL"
	case v.Text == "":
		return "''"
	case v.Text == "NULL", v.Text == "''", v.Text != strings.TrimSpace(v.Text):
		return cqn.QuoteName(v.Text)
	}
	return v.Text
}

// MarshalJSON gives a string or null, so that no reader passes a decimal through a float.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Valid {
		return []byte("null"), nil
	}
	return jsontext.String(v.Text), nil
}

// Row is a row of values.
type Row []Value

// Cells spells each value.
func (r Row) Cells() []string {
	cells := make([]string, len(r))
	for i, value := range r {
		cells[i] = value.String()
	}
	return cells
}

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
		lines[i] = strings.Join(row.Cells(), "|")
	}
	return lines
}

// Pick gives those of the named columns that there are.
func (r Rows) Pick(names []string) Rows {
	picked := Rows{Rows: make([]Row, len(r.Rows))}
	var positions []int
	for _, name := range names {
		if i := slices.IndexFunc(r.Columns, func(column cqn.Field) bool { return column.Name == name }); i >= 0 {
			picked.Columns, positions = append(picked.Columns, r.Columns[i]), append(positions, i)
		}
	}
	for i, row := range r.Rows {
		picked.Rows[i] = make(Row, len(positions))
		for j, position := range positions {
			picked.Rows[i][j] = row[position]
		}
	}
	return picked
}

// Without gives the rows that the other lacks. A row that is here twice and there once is given once.
func (r Rows) Without(other Rows) Rows {
	if len(other.Rows) == 0 {
		return r
	}
	counts := make(map[string]int, len(other.Rows))
	for _, row := range other.Rows {
		counts[row.Key()]++
	}
	rest := Rows{Columns: r.Columns}
	for _, row := range r.Rows {
		if key := row.Key(); counts[key] > 0 {
			counts[key]--
		} else {
			rest.Rows = append(rest.Rows, row)
		}
	}
	return rest
}

func valueOf(stored any, t cqn.Type) Value {
	return Value{Text: format(stored, t), Valid: stored != nil}
}

// Canonical reads text as a type, and gives it as a query would. Unlike a load, it cuts off no decimal places.
func Canonical(text string, t cqn.Type) (Value, error) {
	stored, err := parse(text, t)
	if _, places, _ := strings.Cut(text, "."); t.Precision > 0 && len(strings.TrimRight(places, "0")) > t.Scale {
		err = fmt.Errorf("%s has more decimal places than %s", text, t)
	}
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
