package flows

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// MaxRows is the most rows that a flow sheet may have.
const MaxRows = 20_000

// column is a heading of the flow sheet.
type column = string

const (
	sourceColumn      = "Source"
	targetColumn      = "Target"
	flowColumn        = "Flow"
	loadColumn        = "Load"
	chainColumn       = "Chain"
	keysColumn        = "Keys"
	truncateColumn    = "Truncate"
	activeColumn      = "Active"
	descriptionColumn = "Description"
	filterColumn      = "Filter"
	templateColumn    = "Template"
	waveColumn        = "Wave"
	partitionColumn   = "Partition Column"
	valuesColumn      = "Values"
	cutsColumn        = "Cuts"
	rangesColumn      = "Ranges"
	everyColumn       = "Every"
	betweenColumn     = "Between"
	allowNonKeyColumn = "Allow Non-Key"
	padColumn         = "Pad"
	asColumn          = "Compare As"
	lanesColumn       = "Lanes"
	generationColumn  = "Generation"
)

var flowLayout = sheet.Layout{Tabs: []string{"Flows"}, Headings: []sheet.Heading{
	{Name: sourceColumn, Also: []string{"Quelle", "Source Table", "Quelltabelle"}, Required: true},
	{Name: targetColumn, Also: []string{"Ziel", "Target Table", "Zieltabelle"}, Required: true},
	{Name: flowColumn, Also: []string{"Name", "Flow Name"}},
	{Name: loadColumn, Also: []string{"Ladeart", "Load Type", "Ladetyp"}},
	{Name: chainColumn, Also: []string{"Kette", "Task Chain", "Aufgabenkette"}},
	{Name: keysColumn, Also: []string{"Key", "Schlüssel"}},
	{Name: truncateColumn, Also: []string{"Leeren"}},
	{Name: activeColumn, Also: []string{"Aktiv"}},
	{Name: descriptionColumn, Also: []string{"Beschreibung"}},
	{Name: filterColumn, Also: []string{"Where", "Bedingung"}},
	{Name: templateColumn, Also: []string{"Vorlage"}},
	{Name: waveColumn, Also: []string{"Reihenfolge", "Welle"}},
	{Name: partitionColumn, Also: []string{"Partitionsspalte"}},
	{Name: valuesColumn, Also: []string{"Werte"}},
	{Name: cutsColumn}, {Name: rangesColumn}, {Name: everyColumn}, {Name: betweenColumn},
	{Name: allowNonKeyColumn}, {Name: padColumn}, {Name: asColumn}, {Name: lanesColumn}, {Name: generationColumn},
}}

// readSheet gives the sheet's rows, inactive ones too, and the book for its Mappings tab.
func (b *builder) readSheet(spec Spec) ([]*row, *sheet.Book, error) {
	book, err := sheet.Open(spec.Sheet, b.env.ReadFile)
	if err != nil {
		return nil, nil, err
	}
	table, err := book.Table(flowLayout)
	if err != nil {
		return nil, book, err
	}
	if len(table.Rows) > MaxRows {
		return nil, book, book.Place().Errorf("has %d rows, and the limit is %d; split it into projects", len(table.Rows), MaxRows)
	}
	b.noteIgnored(table)
	rows := make([]*row, len(table.Rows))
	for i, line := range table.Rows {
		rows[i] = cells{b, table, line}.row()
	}
	if !slices.ContainsFunc(rows, (*row).active) {
		b.note("%s has no active row.", book.Place())
	}
	return rows, book, nil
}

func (b *builder) noteIgnored(table *sheet.Table) {
	for _, header := range table.Others {
		if !sheet.IsComment(header.Text()) {
			b.note("The column %.60q at %s is taken as a comment.", header.Text(), header.Place())
		}
	}
}

// cells reads one line of the sheet, and records what is wrong with it.
type cells struct {
	*builder
	table *sheet.Table
	line  sheet.Row
}

func (c cells) row() *row {
	r := &row{at: c.place, chain: c.text(chainColumn)}
	r.Source, r.Target, r.Flow = c.text(sourceColumn), c.text(targetColumn), c.text(flowColumn)
	if c.table.Has(activeColumn) {
		yes, err := c.cell(activeColumn).Yes()
		if r.Active = new(c.refuse("", err) || yes); !r.active() {
			return r
		}
	}
	r.Load, r.Filter, r.Template = c.text(loadColumn), c.text(filterColumn), c.text(templateColumn)
	r.Description = strings.Join(strings.FieldsFunc(norm.NFC.String(c.text(descriptionColumn)), isBlankOrControl), " ")
	r.Keys = strings.FieldsFunc(c.text(keysColumn), func(char rune) bool { return char == ',' || char == ';' || unicode.IsSpace(char) })
	r.Truncate, r.Wave = c.choice(truncateColumn), c.number(waveColumn)

	r.PartitionColumn, r.Every, r.Between, r.As = c.text(partitionColumn), c.text(everyColumn), c.text(betweenColumn), c.text(asColumn)
	r.Values, r.Cuts, r.Ranges = c.list(r, valuesColumn), c.list(r, cutsColumn), c.list(r, rangesColumn)
	r.Pad, r.AllowNonKey = c.choice(padColumn), orZero(c.choice(allowNonKeyColumn))
	r.Lanes, r.Generation = orZero(c.number(lanesColumn)), orZero(c.number(generationColumn))
	return r
}

func isBlankOrControl(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

func (c cells) cell(heading column) sheet.Cell { return c.table.Cell(c.line, heading) }

func (c cells) text(heading column) string { return c.cell(heading).Text() }

// place is the cell's, or that of the nearest to it in meaning where the sheet lacks the column.
func (c cells) place(heading column) problem.Place {
	switch {
	case c.table.Has(heading):
	case heading == flowColumn:
		heading = targetColumn
	default:
		heading = sourceColumn
	}
	return c.cell(heading).Place()
}

// choice is nil for an empty cell.
func (c cells) choice(heading column) *bool {
	yes, err := c.cell(heading).Yes()
	if c.refuse("", err) || c.cell(heading).IsBlank() {
		return nil
	}
	return &yes
}

func (c cells) number(heading column) *int {
	cell := c.cell(heading)
	if cell.IsBlank() {
		return nil
	}
	digits, err := sheet.Notation{}.Value(cell, cqn.Type{Name: "cds.Integer"})
	if c.refuse("", err) {
		return nil
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		c.refuse(cell.Place(), problem.New("%.60q is too large; write a small whole number", cell.Text()))
		return nil
	}
	return &n
}

// list splits a cell at semicolons or line breaks, or else at commas, so that 1,5; 2,5 is two numbers.
func (c cells) list(r *row, heading column) []string {
	cell := c.cell(heading)
	text := cell.Text()
	switch {
	case text == "":
		return nil
	case cell.Kind == sheet.KindDate:
		return []string{text}
	}
	_, err := sheet.Notation{}.Value(cell, cqn.Type{Name: "cds.String"})
	if cell.Kind == sheet.KindNumber && strings.Contains(text, ".") {
		err = problem.New("Excel has read this list as the number %s; format the cell as text, and type it again", text)
	}
	if c.refuse(cell.Place(), err) {
		r.unreadScheme = true
		return nil
	}
	if sheet.IsDigits(text) && cell.Kind != sheet.KindText && cell.Kind != sheet.KindDigits {
		r.loneNumber = loneNumber{heading, text}
	}
	separators := ","
	if strings.ContainsAny(text, ";\n") {
		separators = ";\n"
	}
	var items []string
	for item := range strings.FieldsFuncSeq(text, func(char rune) bool { return strings.ContainsRune(separators, char) }) {
		// A list over several lines often ends each with a comma.
		if item = sheet.TextCell(strings.TrimSuffix(strings.TrimSpace(item), ",")).Text(); item != "" {
			items = append(items, item)
		}
	}
	return items
}
