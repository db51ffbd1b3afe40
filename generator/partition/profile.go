package partition

import (
	"cmp"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// Candidate is a column that a flow is safe to split on.
type Candidate struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Key tells that it is, or follows from, a key of the target, which makes it safe in lanes too.
	Key bool `json:"key"`
	// Caveat says why memory may not shrink.
	Caveat string `json:"caveat,omitempty"`
}

// Candidates lists the columns that a flow is safe to split on in one sequence, keys first.
func Candidates(catalog *object.Catalog, flow string) ([]Candidate, error) {
	f, err := analyse(catalog, flow)
	if err != nil {
		return nil, err
	}
	var candidates []Candidate
	for _, c := range f.choose(Options{}).safeColumns() {
		candidates = append(candidates, Candidate{Name: c.Name, Type: c.Type.String(), Key: c.key, Caveat: f.reach(c)})
	}
	if len(candidates) == 0 {
		return nil, cmp.Or(f.firstRefusal(), f.refuse("it has no column whose values differ and can be compared"))
	}
	return candidates, nil
}

func (f *flow) firstRefusal() error {
	for _, name := range f.columnNames() {
		if _, err := f.choose(Options{}).column(name); err != nil {
			return err
		}
	}
	return nil
}

// The columns of a histogram.
const (
	valueColumn = "VALUE"
	rowsColumn  = "ROW_COUNT"
)

// Profile gives the histogram of a column: each value, and how many rows of the flow's sources pass its filter with it.
// Rows are counted before they are grouped, since those take the memory.
func Profile(catalog *object.Catalog, flow, name string) (Check, error) {
	f, err := analyse(catalog, flow)
	if err != nil {
		return Check{}, err
	}
	c, err := f.choose(Options{AllowNonKey: true}).column(name)
	if err != nil {
		return Check{}, err
	}
	if !slicing.CanSlice(c.Type) {
		return Check{}, problem.New("%s is of type %s, whose values HANA cannot count; choose another column", c.Name, c.Type)
	}
	rows, err := f.rows()
	if err != nil {
		return Check{}, err
	}
	var values []*cqn.Query
	for i, branch := range rows.Branches() {
		columns := []cqn.Column{cqn.ColumnOf(c.operands[i:i+1], valueColumn)}
		values = append(values, &cqn.Query{Select: &cqn.Select{Columns: columns, From: branch.From, Where: branch.Where}})
	}
	histogram := values[0].Select
	if operand := c.operands[0]; len(values) > 1 || operand.Kind != cqn.KindRef || operand.Cast != nil {
		histogram = &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Ref(valueColumn)}}, From: &cqn.Source{Query: unionAll(values), As: "ALL_VALUES"}}
	}
	histogram.GroupBy = []cqn.Expr{histogram.Columns[0].Expr}
	histogram.Columns = append(histogram.Columns, cqn.Column{Expr: cqn.Call("COUNT", cqn.Number("1")), As: rowsColumn})
	fields := []cqn.Field{{Name: valueColumn, Label: c.Name, Type: c.Type}, {Name: rowsColumn, Label: "Rows", Type: countType}}
	// A long suffix would leave the name no room.
	suffix := "PROFILE_" + c.Name[:min(len(c.Name), 60)]
	return f.asCheck(suffix, "Rows of "+f.name+" by "+c.Name, &cqn.Query{Select: histogram}, fields)
}
