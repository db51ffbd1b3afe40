package partition

import (
	"slices"
	"strings"
)

// Answer is the result of a Check's query. A nil value is NULL.
type Answer struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}

// HistogramCSV is a profile as --histogram reads it. Quotes keep each value as it is, and tell empty text from NULL.
func (a *Answer) HistogramCSV() []byte {
	text := []byte(strings.Join(a.Columns, ",") + "\n")
	for _, row := range a.Rows {
		if value := row[0]; value != nil {
			text = append(text, `"`+strings.ReplaceAll(*value, `"`, `""`)+`"`...)
		}
		text = append(text, ","+*row[1]+"\n"...)
	}
	return text
}

// SourcePrefix starts a verification's column for the source. That for the target follows it.
const SourcePrefix = "SOURCE_"

// Differs reports whether source and target differ in a row of a verification.
func Differs(row []*string) bool { return *row[len(row)-1] != same }

// Differs reports whether they do in any row.
func (a *Answer) Differs() bool { return slices.ContainsFunc(a.Rows, Differs) }

// InChainOrder sorts a verification's rows as the chain runs them, and adds the slices that have no rows on either side.
func (c Check) InChainOrder(a *Answer) {
	found := map[string][]*string{}
	for _, row := range a.Rows {
		found[*row[0]] = row
	}
	a.Rows = a.Rows[:0]
	for _, slice := range c.slices {
		if found[slice] == nil {
			found[slice] = slices.Concat([]*string{&slice}, slices.Repeat([]*string{new("0")}, len(a.Columns)-2), []*string{new(same)})
		}
		a.Rows = append(a.Rows, found[slice])
	}
	if stray := found[noSlice]; stray != nil {
		a.Rows = append(a.Rows, stray)
	}
}
