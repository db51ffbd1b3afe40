package sandbox

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/sheet"
	"dspgen/internal/userfile"
)

// RowFile is a file with the rows of the table that it is named after.
type RowFile struct{ Path, Table string }

// RowFiles lists a folder's files of rows. A missing folder has none.
func RowFiles(dir string) ([]RowFile, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.Place(dir).Errorf("cannot be read: %w", errors.Unwrap(err))
	}
	var files []RowFile
	for _, entry := range entries {
		name, extension := entry.Name(), filepath.Ext(entry.Name())
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") // Excel has the file open
		if hidden || entry.IsDir() || !slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(extension)) {
			continue
		}
		table := strings.TrimSuffix(name, extension)
		if unescaped, err := url.PathUnescape(table); err == nil { // see object.FileStem
			table = unescaped
		}
		files = append(files, RowFile{filepath.Join(dir, name), table})
	}
	return files, nil
}

// ReadRows reads a file whose header names some of the columns.
func ReadRows(path string, columns []cqn.Field) (Table, error) {
	data, err := userfile.Read(path)
	if err != nil {
		return Table{}, err
	}
	rows, _, err := parseRows(path, data, columns, nil)
	return rows, err
}

func parseRows(path string, data []byte, columns []cqn.Field, required []string) (Table, *sheet.Table, error) {
	var layout sheet.Layout
	for _, column := range columns {
		layout.Headings = append(layout.Headings, sheet.Heading{Name: column.Name, Required: slices.Contains(required, column.Name)})
	}
	book, err := sheet.Parse(path, data)
	if err != nil {
		return Table{}, nil, err
	}
	cells, err := book.Table(layout)
	if err != nil {
		return Table{}, nil, err
	}
	var problems problem.List
	for _, header := range cells.Others {
		if !sheet.IsComment(header.Text()) {
			problems.Add(header.Place().Errorf("%.60q is not a column of the table; remove it, or call it Comment", header.Text()))
		}
	}
	rows := Table{Rows: make([]Row, len(cells.Rows))}
	var positions, typed []int
	for _, column := range columns {
		if position := cells.Column(column.Name); position >= 0 {
			rows.Columns, positions = append(rows.Columns, column), append(positions, position)
			if column.Type.Family() != cqn.FamilyText {
				typed = append(typed, position)
			}
		}
	}
	reader := cellReader{sheet.NotationOf(cells.Rows, typed...), cells.Header.Cell(positions[0]).Kind == sheet.KindQuoted}
	for i, line := range cells.Rows {
		rows.Rows[i] = make(Row, len(positions))
		for j, position := range positions {
			rows.Rows[i][j], err = reader.value(line.Cell(position), rows.Columns[j])
			problems.Add(err)
		}
		if sheet.Enough(&problems) {
			break
		}
	}
	return rows, cells, problems.Err()
}

type cellReader struct {
	notation sheet.Notation
	// quotesAll is set for a file with a quoted header, in which quotes say nothing about a cell.
	quotesAll bool
}

// value reads an empty cell and NULL as NULL, and two apostrophes as the empty text. A cell in quotes is taken as it is.
func (r cellReader) value(cell sheet.Cell, column cqn.Field) (Value, error) {
	isText := column.Type.Family() == cqn.FamilyText
	if verbatim := isText && cell.Kind == sheet.KindQuoted && !r.quotesAll; !verbatim {
		switch cell.Raw = cell.Text(); {
		case isText && cell.Raw == "''", isText && cell.Raw == "" && (column.NotNull || column.Key):
			return Value{Valid: true}, nil
		case cell.Raw == "", cell.Raw == "NULL", !isText && cell.Raw == "?":
			return Value{}, nil
		}
	}
	text, err := r.notation.Value(cell, column.Type)
	if err != nil {
		return Value{}, err
	}
	value, err := engine.Canonical(text, column.Type)
	if err != nil {
		return Value{}, cell.Place().Errorf("%w, the type of %s; mend the value", err, column.Name)
	}
	return value, nil
}

// readSample reads a source's rows, and gives each column that the file leaves out its initial value.
func readSample(path string, data []byte, table *engine.Table) (Table, error) {
	var required []string
	for _, column := range table.Columns {
		if _, hasInitial := initialValue(column); column.Key || !hasInitial && !fillsItself(table, column) {
			required = append(required, column.Name)
		}
	}
	rows, cells, err := parseRows(path, data, table.Columns, required)
	if err != nil {
		return Table{}, err
	}
	if err := checkConstraints(rows, cells, table); err != nil {
		return Table{}, err
	}
	for _, column := range table.Columns {
		if initial, _ := initialValue(column); !cells.Has(column.Name) && !fillsItself(table, column) {
			rows.Columns = append(rows.Columns, column)
			for i := range rows.Rows {
				rows.Rows[i] = append(rows.Rows[i], initial)
			}
		}
	}
	return rows, nil
}

func fillsItself(table *engine.Table, column cqn.Field) bool {
	return column.Default != nil || column.Name == table.ChangeType || column.Name == table.ChangeDate
}

// initialValue is NULL, or else as in ABAP, so that a sample need not list the dozens of NOT NULL columns of an SAP table.
func initialValue(column cqn.Field) (Value, bool) {
	if !column.NotNull {
		return Value{}, true
	}
	text := "0"
	if family := column.Type.Family(); family == cqn.FamilyText || family == cqn.FamilyBinary {
		text = ""
	}
	value, err := engine.Canonical(text, column.Type)
	return value, err == nil && value.Valid
}

// checkConstraints names the cells of what the table would refuse.
func checkConstraints(rows Table, cells *sheet.Table, table *engine.Table) error {
	var problems problem.List
	keys := rows.Pick(cqn.KeyNames(table.Columns))
	marks := rows.Pick([]string{table.ChangeType})
	firstWith := make(map[string]int, len(rows.Rows))
	for i, row := range rows.Rows {
		deleted := len(marks.Columns) > 0 && marks.Rows[i][0].Text == "D"
		for j, column := range rows.Columns {
			if !row[j].Valid && (column.Key || column.NotNull && !deleted) || column.Name == table.ChangeType && row[j].Text == "" {
				problems.Add(cells.Cell(cells.Rows[i], column.Name).Place().Errorf("%s cannot be NULL; give it a value", column.Name))
			}
		}
		key := keys.Rows[i].Key()
		if first, repeated := firstWith[key]; !repeated {
			firstWith[key] = i
		} else if len(keys.Columns) > 0 {
			problems.Add(cells.Rows[i].Place().Errorf("has the same key (%s) as %s; keep one of the two rows",
				strings.Join(keys.Rows[i].Cells(), ", "), cells.Rows[first].Place()))
		}
		if sheet.Enough(&problems) {
			break
		}
	}
	return problems.Err()
}
