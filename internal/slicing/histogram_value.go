package slicing

import (
	"slices"
	"strings"
	"sync"

	"dspgen/internal/sheet"
)

// histogramReader reads the values of a histogram, which a database wrote and Excel may have changed.
type histogramReader struct {
	reader
	// quotesText is set for a CSV file that puts text in quotes and counts in none, as `dspgen profile` does and Excel does not.
	quotesText bool
	// learnNotation looks at every value, so it waits for one that needs it.
	learnNotation func() sheet.Notation
}

func newHistogramReader(plain reader, rows []sheet.Row, columns histogramColumns) histogramReader {
	r := histogramReader{reader: plain, learnNotation: sync.OnceValue(func() sheet.Notation { return plain.notationOf(rows, columns.value) })}
	if r.mode != modeText {
		return r
	}
	r.quotesText = slices.ContainsFunc(rows, func(row sheet.Row) bool {
		cell := row.Cell(columns.value)
		return cell.Kind == sheet.KindQuoted && !strings.ContainsAny(cell.Raw, ",;|\t\n\"") && row.Cell(columns.count).Kind == sheet.KindPlain
	})
	// One leading zero shows that the file has lost none.
	if r.pad == nil && slices.ContainsFunc(rows, func(row sheet.Row) bool { return keepsZeros(row.Cell(columns.value)) }) {
		r.pad = new(false)
	}
	return r
}

func keepsZeros(cell sheet.Cell) bool {
	text := cell.Text()
	return len(text) > 1 && text[0] == '0' && sheet.IsDigits(text) && cell.Kind <= sheet.KindQuoted
}

// read reports false for a value that is in no range.
func (r *histogramReader) read(cell sheet.Cell) (value string, ranged bool, err error) {
	switch text := cell.Text(); {
	case text == "?", text == "NULL", text == "(blank)", text == "(Leer)":
		return "", false, nil
	case r.quotesText && cell.Kind == sheet.KindQuoted && !sheet.IsDigits(cell.Raw) && !r.tooLong(cell.Raw):
		return cell.Raw, true, nil
	case text == "":
		return "", false, nil
	case r.mode == modeAsInteger && !sheet.IsDigits(text):
		return "", false, cell.Err()
	case cell.Kind == sheet.KindQuoted && sheet.IsDigits(text):
		cell.Kind = sheet.KindText // Excel puts no quotes round digits
	}
	if value, err = r.value(cell); err != nil {
		r.notation = r.learnNotation()
		if value, err = r.value(cell); err != nil {
			return "", false, err
		}
	}
	if r.mode == modeText && r.tooLong(value) {
		return "", false, r.misfit(cell, "is too long")
	}
	return value, r.mode != modeAsInteger || len(value) <= bigintDigits, nil
}
