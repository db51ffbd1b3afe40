package sheet

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"dspgen/internal/problem"
)

// Kind is how a cell was stored.
type Kind uint8

// The kinds of cell.
const (
	KindPlain   Kind = iota // an unquoted CSV field, or an empty cell: nothing tells its type
	KindQuoted              // a CSV field in quotes
	KindText                // stored as text, so it is as the user typed it
	KindNumber              // Raw has a decimal point, no grouping and no exponent
	KindDigits              // a whole number whose format shows leading zeros, which Raw has too
	KindDate                // Raw is 2024-12-31, 23:59:59 or both
	KindBoolean             // Raw is TRUE or FALSE
	kindBroken              // an error value, or a formula with no result
)

// uncalculated is the content of a formula that was saved with no result.
const uncalculated = "="

// Cell is one cell, which knows its place.
type Cell struct {
	// Raw is the content with its blanks.
	Raw  string
	Kind Kind

	// merged is set where the content is that of another cell.
	merged bool
	column uint16
	row    int32
	origin *string
}

// TextCell is a value that comes from no sheet, such as a flag's.
func TextCell(text string) Cell { return Cell{Raw: text, Kind: KindText} }

// Text is the content without the blanks round it.
func (c Cell) Text() string { return trim(c.Raw) }

// IsBlank reports whether the cell shows nothing.
func (c Cell) IsBlank() bool { return c.Text() == "" }

// IsNull reports whether the cell holds nothing at all, as opposed to an empty text: "" in a CSV file.
func (c Cell) IsNull() bool { return c.Raw == "" && c.Kind == KindPlain }

// Place is "flows.xlsx, Flows!C7" or "flows.csv, C7".
func (c Cell) Place() problem.Place {
	if c.origin == nil {
		return ""
	}
	letters, _ := excelize.ColumnNumberToName(int(c.column)) // no letters for a cell that stands for its row
	if letters == "" {
		letters = "A"
	}
	return problem.Place(*c.origin + letters + strconv.Itoa(int(c.row)))
}

var errorValues = []string{"#N/A", "#NV", "#REF!", "#BEZUG!", "#VALUE!", "#WERT!", "#NAME?", "#DIV/0!", "#NUM!", "#ZAHL!", "#NULL!", "#SPILL!"}

// Err is the problem of a cell that has no usable content, whatever its type.
func (c Cell) Err() error {
	switch {
	case c.Kind == kindBroken && c.Raw == uncalculated:
		return c.Place().Errorf("the formula was saved with no result; open the workbook in Excel and save it, or type the value")
	case c.Kind == kindBroken, c.Kind == KindPlain && strings.HasPrefix(c.Raw, "#") && slices.Contains(errorValues, c.Raw):
		return c.errorf("is an error value; mend the formula, or type the value")
	}
	return nil
}

// Yes reads a yes or a no. An empty cell is no.
func (c Cell) Yes() (bool, error) {
	switch strings.ToLower(c.Text()) {
	case "x", "yes", "y", "ja", "j", "true", "wahr", "1":
		return true, nil
	case "", "no", "n", "nein", "false", "falsch", "0", "-":
		return false, nil
	}
	return false, c.errorf("is neither yes nor no; write yes, X or 1, or no, - or 0")
}

// errorf words a problem that starts with the cell's content.
func (c Cell) errorf(format string, args ...any) error {
	return c.Place().Errorf("%.60q "+format, append([]any{c.Text()}, args...)...)
}

func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}
