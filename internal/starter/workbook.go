package starter

import (
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

const (
	flowsTab, mappingsTab, listsTab = "Flows", "Mappings", "Lists"
	// textFormat keeps Excel from turning 0100 into 100, or an expression into a formula.
	textFormat = 49
)

// lists are the names that the drop-downs offer.
type lists struct{ tables, sources, flows []string }

func listsOf(catalog *object.Catalog) (l lists, err error) {
	if l.tables, err = catalog.Names(object.LocalTable); err != nil {
		return l, err
	}
	if l.sources, err = catalog.Names(object.LocalTable, object.View); err != nil {
		return l, err
	}
	l.flows, err = catalog.Names(object.TransformationFlow)
	return l, err
}

// heading is a column of a tab, with the hint that Excel shows in its cells.
type heading struct {
	title string
	width float64
	hint  string
	// choices are all that it takes; offers are the space's names, beside which others may be typed.
	choices, offers []string
}

func flowHeadings(l lists) []heading {
	yesOrNo := []string{"yes", "no"}
	return []heading{
		{title: "Active", width: 10, choices: yesOrNo, hint: "Only rows with yes become flows."},
		{title: "Source", width: 32, offers: l.sources, hint: "The table or view to read. A shared one is SPACE.NAME."},
		{title: "Target", width: 32, offers: l.tables, hint: "The local table to fill. A missing one is created."},
		{title: "Load", width: 10, choices: []string{"Full", "Delta"}, hint: "Delta needs a source with delta capture, or a Template."},
		{title: "Flow", width: 24, hint: "The flow's name. Empty: TF_<target>."},
		{title: "Description", width: 28, hint: "The flow's business name."},
		{title: "Chain", width: 18, hint: "The chain that runs it. Empty: <project>_ALL."},
		{title: "Wave", width: 10, hint: "Its order in the chain: 1, 2, 3."},
		{title: "Keys", width: 18, hint: "For a target that is created: BUKRS, BELNR. Empty: the source's keys."},
		{title: "Truncate", width: 12, choices: yesOrNo, hint: "yes empties the target before each run."},
		{title: "Filter", width: 32, hint: "An SQL condition: GJAHR >= '2024'"},
		{title: "Template", width: 22, offers: l.flows, hint: "A flow to clone, with its settings and parameters."},
		{title: "Partition Column", width: 20, hint: "Splits the flow, with Values, Cuts, Ranges, or Every and Between."},
		{title: "Values", width: 18, hint: "One partition for each: 2024, 2025"},
		{title: "Cuts", width: 18, hint: "Where each next partition starts: 1000, 2500"},
		{title: "Ranges", width: 18, hint: "The upper bound is excluded: 1..5, 5..10"},
		{title: "Every", width: 10, hint: "A number, day, week, month, quarter, year or period."},
		{title: "Between", width: 24, hint: "The span that Every divides: 2020-01-01..2026-01-01"},
		{title: "Allow Non-Key", width: 17, choices: yesOrNo, hint: "yes accepts a partition column that is not a key of a delta target."},
	}
}

var mappingHeadings = []heading{
	{title: "Flow", width: 32, hint: "The flow's name, such as TF_<target>."},
	{title: "Target Column", width: 28, hint: "A column that is not simply mapped by name."},
	{title: "Expression", width: 60, hint: "SQL on the source's columns, or - to leave the column out. Excel hides a leading apostrophe: write ('EUR')."},
}

// book keeps the errors of the many small steps that make a workbook.
type book struct {
	*excelize.File
	failures     problem.List
	text, header int
	listed       int
}

func workbook(l lists) ([]byte, error) {
	b := &book{File: excelize.NewFile()}
	defer b.Close()
	b.failures.Add(b.SetSheetName(b.GetSheetName(0), flowsTab))
	for _, name := range []string{mappingsTab, listsTab} {
		_, err := b.NewSheet(name)
		b.failures.Add(err)
	}
	b.failures.Add(b.SetSheetVisible(listsTab, false))
	b.text = b.style(excelize.Style{NumFmt: textFormat})
	b.header = b.style(excelize.Style{
		NumFmt: textFormat, Font: &excelize.Font{Bold: true, Color: "FFFFFF"},
		Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"1F4E79"}},
	})
	b.layOut(flowsTab, flowHeadings(l))
	b.layOut(mappingsTab, mappingHeadings)
	for i, table := range l.tables {
		target := generator.Name(object.LocalTable, table, "COPY")
		if _, taken := slices.BinarySearch(l.sources, target); taken {
			target = ""
		}
		b.failures.Add(b.SetSheetRow(flowsTab, fmt.Sprint("A", i+2), &[]string{"no", table, target, "Full"}))
	}
	saved, err := b.WriteToBuffer()
	if b.failures.Add(err); len(b.failures) > 0 {
		return nil, b.failures
	}
	return saved.Bytes(), nil
}

func (b *book) style(style excelize.Style) int {
	id, err := b.NewStyle(&style)
	b.failures.Add(err)
	return id
}

func (b *book) layOut(tab string, headings []heading) {
	for i, h := range headings {
		column := string(rune('A' + i))
		b.failures.Add(b.SetColWidth(tab, column, column, h.width))
		b.failures.Add(b.SetColStyle(tab, column, b.text))
		b.failures.Add(b.SetCellStr(tab, column+"1", h.title))
		b.failures.Add(b.SetCellStyle(tab, column+"1", column+"1", b.header))

		rule := excelize.NewDataValidation(true)
		rule.SetSqref(fmt.Sprintf("%s2:%[1]s%d", column, excelize.TotalRows))
		rule.SetInput(h.title, h.hint)
		if len(h.choices) > 0 {
			b.failures.Add(rule.SetDropList(h.choices))
			rule.SetError(excelize.DataValidationErrorStyleWarning, h.title, "Choose from the list.")
		} else if len(h.offers) > 0 {
			rule.SetSqrefDropList(b.list(h.offers))
		}
		b.failures.Add(b.AddDataValidation(tab, rule))
	}
	b.failures.Add(b.SetPanes(tab, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
}

// list puts names on the hidden tab, since a list inside a rule holds only 255 characters, and gives their range.
func (b *book) list(names []string) string {
	column := string(rune('A' + b.listed))
	b.listed++
	b.failures.Add(b.SetSheetCol(listsTab, column+"1", &names))
	return fmt.Sprintf("%s!$%s$1:$%[2]s$%d", listsTab, column, len(names))
}
