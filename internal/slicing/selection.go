package slicing

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// selection is what one row of a sheet says about one column.
type selection struct {
	axis     *axis
	excludes bool
	values   *set
	// zeros is what a # means besides the empty text; nil for other values.
	zeros *set
}

// unite gives a group's set. With zeros, it gives the set in which # also means zeros.
func (p *partitionSheet) unite(g group, selections [][]selection, withZeros bool) *set {
	valuesOf := func(each selection) *set {
		if withZeros && each.zeros != nil {
			return p.or(each.values, each.zeros)
		}
		return each.values
	}
	var rows []*set
	var fields []*axis
	included, excluded := map[*axis][]*set{}, map[*axis][]*set{}
	for _, index := range g.rows {
		row := everything
		for _, each := range selections[index] {
			if !slices.Contains(fields, each.axis) {
				fields = append(fields, each.axis)
			}
			if row = p.and(row, valuesOf(each)); each.excludes {
				excluded[each.axis] = append(excluded[each.axis], each.values, cmp.Or(each.zeros, nothing))
			} else {
				included[each.axis] = append(included[each.axis], valuesOf(each))
			}
		}
		// A row with a name alone is a heading for the rows below.
		if selections[index] != nil {
			rows = append(rows, row)
		}
	}
	if !p.isSelectOptions() || rows == nil {
		return p.anyOf(rows)
	}
	result := everything
	for _, a := range fields {
		if included[a] == nil {
			included[a] = []*set{p.anyValue(a)}
		}
		result = p.and(result, p.without(p.anyOf(included[a]), p.anyOf(excluded[a])))
	}
	return result
}

// selections reads every row.
func (p *partitionSheet) selections() ([][]selection, error) {
	var problems problem.List
	readers := p.fieldReaders(&problems)
	var columns []reader
	for _, name := range p.columns {
		a, err := p.axis(name)
		if !problems.Add(problem.At(p.Cell(p.Header, columnPrefix+name).Place(), err)) {
			columns = append(columns, reader{a, a.notationOf(p.Rows, p.Column(columnPrefix+name)), p.scheme.Pad})
		}
	}
	if len(columns) < len(p.columns) {
		return nil, problems.Err()
	}
	styles := p.rangeStyles(readers)
	selections := make([][]selection, len(p.Rows))
	for i, row := range p.Rows {
		add := func(each selection, err error) {
			if !problems.Add(err) {
				selections[i] = append(selections[i], each)
			}
		}
		for c, r := range columns {
			if cell := p.Cell(row, columnPrefix+p.columns[c]); !cell.IsBlank() {
				add(p.single(r, cell))
			}
		}
		if r := readers[i]; r != nil {
			add(p.selectOption(*r, row, styles[r]))
		}
		if sheet.Enough(&problems) {
			break
		}
	}
	return selections, problems.Err()
}

// fieldReaders gives each row the reader for its value or bounds; nil where it has none.
func (p *partitionSheet) fieldReaders(problems *problem.List) []*reader {
	readers := make([]*reader, len(p.Rows))
	byField, byAxis, rowsOf := map[string]*reader{}, map[*axis]*reader{}, map[*reader][]sheet.Row{}
	field := ""
	for i, row := range p.Rows {
		cell := p.Cell(row, headField)
		if !slices.ContainsFunc([]string{p.lower, p.upper, headSign, headOption}, func(h string) bool { return !p.Cell(row, h).IsBlank() }) {
			field = cmp.Or(cell.Text(), field)
			continue
		}
		if cell.IsBlank() && field != "" && p.input.Column != "" && !strings.EqualFold(field, p.input.Column) {
			problems.Add(cell.Place().Errorf("the field is missing, and may be %s or %s; fill it in", field, p.input.Column))
			continue
		}
		field = cmp.Or(cell.Text(), field)
		r, known := byField[field]
		if !known {
			a, err := p.fieldAxis(field)
			if field != "" {
				err = problem.At(cell.Place(), err)
			}
			if !problems.Add(err) {
				r = cmp.Or(byAxis[a], &reader{axis: a, pad: p.scheme.Pad})
				byAxis[a] = r
			}
			byField[field] = r
		}
		if readers[i], rowsOf[r] = r, append(rowsOf[r], row); len(*problems) >= sheet.MaxProblems {
			break
		}
	}
	for _, r := range byAxis {
		r.notation = r.notationOf(rowsOf[r], p.Column(p.lower), p.Column(p.upper))
	}
	return readers
}

func (s *splitter) fieldAxis(field string) (*axis, error) {
	if field == "" {
		return s.defaultAxis()
	}
	return s.axis(cmp.Or(s.columnNamed(field), field))
}

// single reads a cell that holds one value, or * for any.
func (s *splitter) single(r reader, cell sheet.Cell) (selection, error) {
	switch text := cell.Text(); {
	case text == "*":
		return selection{axis: r.axis, values: everything}, nil
	case strings.Contains(text, "*"):
		return selection{}, cell.Place().Errorf("%.60q may be a pattern or a value; use select-options, with the Option CP or EQ", text)
	}
	return s.equal(r, cell)
}

func (s *splitter) equal(r reader, cell sheet.Cell) (selection, error) {
	if cell.IsBlank() && r.mode == modeText {
		cell.Raw = initialValue
	}
	values, err := r.exact(cell)
	if err != nil {
		return selection{}, err
	}
	return selection{axis: r.axis, values: s.within(r.axis, values), zeros: s.zeros(r.axis, cell)}, nil
}

func (p *partitionSheet) selectOption(r reader, row sheet.Row, style rangeStyle) (selection, error) {
	result, err := p.option(r, row, style)
	var problems problem.List
	problems.Add(err)
	switch sign := p.Cell(row, headSign); strings.ToUpper(sign.Text()) {
	case "", "I":
	case "E":
		result.excludes = true
	default:
		problems.Add(sign.Place().Errorf("%.60q is not a sign; write I to include, or E to exclude", sign.Text()))
	}
	return result, problems.Err()
}

var options = []string{"EQ", "NE", "GT", "GE", "LT", "LE", "BT", "NB", "CP", "NP"}

func (p *partitionSheet) option(r reader, row sheet.Row, style rangeStyle) (selection, error) {
	cell, low, high := p.Cell(row, headOption), p.Cell(row, p.lower), p.Cell(row, p.upper)
	option, isRange := strings.ToUpper(cell.Text()), false
	result := selection{axis: r.axis}
	var values span
	var err error
	switch option {
	case "":
		if high.IsBlank() && !style.openEnded {
			return p.single(r, low)
		}
		isRange = true
		values, err = r.interval(low, high, !style.excludesHigh)
	case "BT", "NB":
		if high.IsBlank() || low.IsBlank() && r.mode != modeText {
			return result, low.Place().Errorf("%s needs both Low and High; for an open end, use GE or LE", option)
		}
		isRange = true
		values, err = r.interval(low, high, true)
	case "GT", "GE", "LT", "LE":
		values, err = r.bound(low)
		values = map[string]span{"GT": {values.to, top}, "GE": {values.from, top}, "LT": {bottom, values.from}, "LE": {bottom, values.to}}[option]
	case "EQ", "NE":
		result, err = p.equal(r, low)
	case "CP", "NP":
		result.values, err = p.matching(r, low)
	default:
		return result, cell.Place().Errorf("%.60q is not an option; write one of %s", cell.Text(), strings.Join(options, " "))
	}
	// SAP's exports fill an unused High with the initial value.
	if err == nil && !isRange && strings.Trim(high.Text(), "0.,:#") != "" && high.Text() != low.Text() {
		err = high.Place().Errorf("%s takes no High; empty the cell, or use BT", option)
	}
	if err != nil {
		return result, err
	}
	if result.values == nil {
		result.values = p.within(r.axis, values)
	}
	if strings.HasPrefix(option, "N") {
		result.values, result.zeros = p.without(p.anyValue(r.axis), p.or(result.values, cmp.Or(result.zeros, nothing))), nil
	}
	return result, nil
}
