package slicing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// The headings of a partition sheet, besides the flow's columns.
const (
	headPartition = "Partition"
	headValue     = "Value"
	headFrom      = "From"
	headTo        = "To"
	headBelow     = "Below"
	headThrough   = "Through"
	headSign      = "Sign"
	headOption    = "Option"
	headField     = "Field"
)

var (
	formHeadings = []sheet.Heading{
		{Name: headPartition, Also: []string{"Name", "Partition Name"}},
		{Name: headValue, Also: []string{"Wert", "Values", "Werte"}},
		{Name: headFrom, Also: []string{"Von", "Low"}},
		{Name: headTo, Also: []string{"Bis", "High"}},
		{Name: headBelow},
		{Name: headThrough},
		{Name: headSign, Also: []string{"Vz", "Vorzeichen"}},
		{Name: headOption, Also: []string{"Opt"}},
		{Name: headField, Also: []string{"Feld", "InfoObject", "Column", "Spalte", "Fieldname", "Feldname"}},
	}
	upperHeadings = []string{headTo, headBelow, headThrough}
)

// columnPrefix keeps a flow's column apart from a heading of the same name.
const columnPrefix = "column "

// maxSheetRows bounds the rows of a partition sheet, many of which may make one slice.
const maxSheetRows = 100_000

// columnNamed is the flow's column that a user means, or "".
func (s *splitter) columnNamed(written string) string {
	if name, found := cqn.Spelling(written, s.input.Names); found {
		return name
	}
	return ""
}

// layout takes the column that --column names as another word for Value.
// Only in that way is a header such as Name or Description a column of the flow.
func (s *splitter) layout() sheet.Layout {
	layout := sheet.Layout{
		Tabs:    []string{"Partitions", "Partitionen"},
		Example: "start with a row such as Value; From, To; Sign, Option, Low, High; or the names of the flow's columns",
		Rank:    rankHeader,
	}
	chosen := sheet.Key(s.input.Column)
	taken := map[string]bool{chosen: true}
	for _, heading := range formHeadings {
		heading.Also = slices.Clone(heading.Also)
		switch {
		case heading.Name == headValue && chosen != "":
			heading.Also = append(heading.Also, s.input.Column)
		case heading.Name == headPartition:
			heading.Also = slices.DeleteFunc(heading.Also, func(also string) bool { return sheet.Key(also) == chosen })
		}
		for _, spelling := range append(slices.Clip(heading.Also), heading.Name) {
			taken[sheet.Key(spelling)] = true
		}
		layout.Headings = append(layout.Headings, heading)
	}
	for _, name := range s.input.Names {
		if !taken[sheet.Key(name)] && !sheet.IsComment(name) {
			layout.Headings = append(layout.Headings, sheet.Heading{Name: columnPrefix + name, Also: []string{name}})
		}
	}
	return layout
}

// rankHeader prefers more headings, then Value to a column's name, and either to a stray word: a title or a value may be any of them.
func rankHeader(headings []string) int {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(headings, name) })
	}
	hasColumn := slices.ContainsFunc(headings, func(heading string) bool { return strings.HasPrefix(heading, columnPrefix) })
	const perHeading = 10
	switch {
	case has(headValue), has(headFrom) && len(headings) > 1:
		return perHeading*len(headings) + 1
	case hasColumn && !has(headField):
		return perHeading * len(headings)
	case has(headFrom), has(upperHeadings...):
		return 1
	}
	return 0
}

// partitionSheet is a sheet whose header has been checked.
type partitionSheet struct {
	*splitter
	*sheet.Table
	// lower and upper are the headings of the values or bounds, or "".
	lower, upper string
	// columns are the flow's columns that have a header of their own.
	columns []string
}

// group is the rows of one slice, by their index.
type group struct {
	label string
	rows  []int
}

func (s *splitter) fromSheet() ([]draft, error) {
	book, err := sheet.Open(s.scheme.Sheet, s.input.ReadFile)
	if err != nil {
		return nil, err
	}
	table, err := book.Table(s.layout())
	if err != nil {
		return nil, err
	}
	p := &partitionSheet{splitter: s, Table: table}
	if err := p.checkHeader(); err != nil {
		return nil, err
	}
	if len(p.Rows) == 0 || len(p.Rows) > maxSheetRows {
		return nil, book.Place().Errorf("has %d rows below its header; give it from 1 to 100,000", len(p.Rows))
	}
	if err := p.checkEnds(); err != nil {
		return nil, err
	}
	groups := p.groups()
	if err := checkCount(book.Place(), len(groups)); err != nil {
		return nil, err
	}
	selections, err := p.selections()
	if err != nil {
		return nil, err
	}
	drafts := make([]draft, len(groups))
	for i, g := range groups {
		d := &drafts[i]
		d.place, d.name, d.label = p.placeOf(p.Rows[g.rows[0]]), "the slice", g.label
		if g.label != "" {
			d.name = fmt.Sprintf("the slice %q", g.label)
		}
		d.set = p.unite(g, selections, false)
		d.extra = p.without(p.unite(g, selections, true), d.set)
	}
	p.noteUnused()
	return drafts, nil
}

func (p *partitionSheet) placeOf(row sheet.Row) problem.Place {
	return p.Cell(row, cmp.Or(p.lower, p.Headings[0])).Place()
}

func (p *partitionSheet) isSelectOptions() bool {
	return p.Has(headSign) || p.Has(headOption) || p.Has(headField)
}

func (p *partitionSheet) checkHeader() error {
	var lower, upper []string
	for _, heading := range p.Headings {
		if name, isColumn := strings.CutPrefix(heading, columnPrefix); isColumn {
			p.columns = append(p.columns, name)
		} else if heading == headValue || heading == headFrom {
			p.lower, lower = heading, append(lower, p.Cell(p.Header, heading).Text())
		} else if slices.Contains(upperHeadings, heading) {
			p.upper, upper = heading, append(upper, p.Cell(p.Header, heading).Text())
		}
	}
	var fault string
	switch {
	case len(lower) > 1 || len(upper) > 1:
		fault = "the header has " + strings.Join(append(lower, upper...), " and ") + "; keep Value alone, or From with one of To, Below and Through"
	case p.upper != "" && p.lower != headFrom:
		fault = "the header has " + p.upper + " but no From; add it"
	case p.lower == headFrom && p.upper == "" && !p.isSelectOptions():
		fault = "the header has From but no upper bound; add Below to exclude it, or Through to include it"
	case p.isSelectOptions() && p.lower == "":
		fault = "select-options need a column Low; add it"
	case p.isSelectOptions() && p.columns != nil:
		fault = "the header mixes select-options with the column " + p.columns[0] + "; name it under Field, or call it Comment"
	case p.Has(headOption) && p.upper == headBelow:
		fault = "BT includes its upper bound, and Below excludes it; call the column High"
	default:
		return nil
	}
	return p.Header.Place().Errorf("%s", fault)
}

// checkEnds refuses what a report has above and below its rows, and a text column would take as a value.
func (p *partitionSheet) checkEnds() error {
	if len(p.Rows) == 1 {
		return nil
	}
	var problems problem.List
	first, last := p.Rows[0], p.Rows[len(p.Rows)-1]
	if !slices.ContainsFunc(p.Headings, func(heading string) bool { return strings.Trim(p.Cell(first, heading).Text(), "-") != "" }) {
		problems.Add(first.Place().Errorf("a row of dashes below the header may be a rule or a value; delete it, or move it further down"))
	}
	if label := p.Cell(last, headPartition); isTotal(label) {
		problems.Add(label.Place().Errorf("%q may be a row of totals; delete the row, or give the slice another name", label.Text()))
	}
	return problems.Err()
}

func (p *partitionSheet) groups() []group {
	var groups []group
	byLabel, current := map[string]int{}, -1
	for i, row := range p.Rows {
		label := p.Cell(row, headPartition).Text()
		key := strings.ToLower(norm.NFKC.String(label))
		key = cmp.Or(strings.TrimRight(key, "."), key)
		if known, found := byLabel[key]; found {
			current = known
		} else if label != "" || len(byLabel) == 0 {
			current, groups = len(groups), append(groups, group{label: label})
			if label != "" {
				byLabel[key] = current
			}
		}
		groups[current].rows = append(groups[current].rows, i)
	}
	return groups
}

func (p *partitionSheet) noteUnused() {
	var unread []string
	for _, cell := range p.Others {
		if !sheet.IsComment(cell.Text()) {
			unread = append(unread, fmt.Sprintf("%.40q", cell.Text()))
		}
	}
	if unread != nil {
		p.note("The sheet's " + strings.Join(unread, ", ") + " is no column of the flow, and is taken as a comment.")
	}
	if p.lower == "" && p.input.Column != "" {
		p.note("The sheet names its own columns, so --column " + p.input.Column + " plays no part.")
	}
}
