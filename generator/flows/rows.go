package flows

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

const (
	mappedColumn     = "Target Column"
	expressionColumn = "Expression"
)

var mappingLayout = sheet.Layout{Tabs: []string{"Mappings", "Mapping", "Zuordnungen"}, Headings: []sheet.Heading{
	{Name: flowColumn, Also: []string{"Name", "Flow Name"}, Required: true},
	{Name: mappedColumn, Also: []string{"Zielspalte", "Zielfeld"}, Required: true},
	{Name: expressionColumn, Also: []string{"Ausdruck", "Formel"}, Required: true},
}}

// readRows gives the active rows of all entries, each with its mappings.
func (b *builder) readRows(specs []Spec) []*row {
	var all []*row
	var mappings []*sheet.Book
	complete := true
	for _, spec := range specs {
		rows, book, err := b.readEntry(spec)
		complete = !b.refuse(spec.Place, err) && complete
		for _, r := range rows {
			r.chain = cmp.Or(r.chain, spec.Chain)
		}
		all = append(all, rows...)
		if spec.Mappings != "" {
			book, err = sheet.Open(spec.Mappings, b.env.ReadFile)
			b.refuse(spec.Place, err)
		} else if book != nil {
			book = book.Tab(mappingLayout.Tabs...)
		}
		if book != nil && !slices.ContainsFunc(mappings, func(other *sheet.Book) bool { return other.Place() == book.Place() }) {
			mappings = append(mappings, book)
		}
	}
	b.refuse("", b.respell(all))
	for _, book := range mappings {
		b.readMappings(book, all, complete)
	}
	return slices.DeleteFunc(all, func(r *row) bool { return !r.active() })
}

func (b *builder) readEntry(spec Spec) ([]*row, *sheet.Book, error) {
	if err := spec.check(); err != nil {
		return nil, nil, err
	}
	if spec.Sheet != "" {
		return b.readSheet(spec)
	}
	return []*row{spec.writtenOut()}, nil, nil
}

// respell gives each name the letter case that the space has for it, or else the first row that makes it.
func (b *builder) respell(rows []*row) error {
	if !slices.ContainsFunc(rows, (*row).active) {
		return nil
	}
	names, err := b.env.Catalog.Names(object.LocalTable, object.RemoteTable, object.View, object.TransformationFlow)
	spellings := make(map[string][]string, len(names))
	for _, name := range names {
		spellings[strings.ToUpper(name)] = append(spellings[strings.ToUpper(name)], name)
	}
	spell := func(name string, makes bool) string {
		key := strings.ToUpper(name)
		if spellings[key] == nil && makes {
			spellings[key] = []string{name}
		}
		name, _ = cqn.Spelling(name, spellings[key])
		return name
	}
	for _, r := range rows {
		r.Target, r.chain = spell(r.Target, r.active()), spell(r.chain, r.active())
	}
	for _, r := range rows {
		r.Source, r.Template = spell(r.Source, false), spell(r.Template, false)
	}
	return err
}

// readMappings gives each line to the flow that it names. Where rows are missing, an unknown flow proves nothing.
func (b *builder) readMappings(book *sheet.Book, rows []*row, complete bool) {
	if lines, err := book.Find(mappingLayout.Tabs, func(sheet.Row) int { return 1 }); b.refuse("", err) || lines == nil {
		return
	}
	table, err := book.Table(mappingLayout)
	if b.refuse("", err) {
		return
	}
	names, byName := make([]string, len(rows)), make(map[string]*row, len(rows))
	for i, r := range rows {
		names[i] = r.flowName()
		if other := byName[strings.ToUpper(names[i])]; other == nil || !other.active() {
			byName[strings.ToUpper(names[i])] = r
		}
	}
	for _, line := range table.Rows {
		flow, column, expression := table.Cell(line, flowColumn), table.Cell(line, mappedColumn), table.Cell(line, expressionColumn)
		r := byName[strings.ToUpper(flow.Text())]
		switch {
		case r == nil && sheet.Enough(&b.problems):
			return
		case flow.IsBlank():
			b.refuse(flow.Place(), problem.New("the flow is missing; name it in each row"))
		case r == nil && complete:
			advice := cmp.Or(problem.DidYouMean(flow.Text(), names), problem.DidYouMean("TF_"+flow.Text(), names), "; write its name under Flow, or TF_<target>")
			b.refuse(flow.Place(), problem.New("%.60q is not one of the flows%s", flow.Text(), advice))
		case r == nil || !r.active():
		case column.IsBlank():
			b.refuse(column.Place(), problem.New("the target column is missing; name the column that the expression fills"))
		case expression.Kind == sheet.KindDate:
			b.refuse(expression.Place(), problem.New("a date cell is not SQL; write TO_DATE('%s') or ('%s')", expression.Text(), strings.ReplaceAll(expression.Text(), "-", "")))
		default:
			r.rules = append(r.rules, rule{column.Text(), expression.Text(), column.Place(), expression.Place()})
		}
	}
}
