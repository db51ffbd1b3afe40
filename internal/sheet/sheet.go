// Package sheet reads workbooks and CSV files as people save them, and the values in their cells.
// What is ambiguous is refused, and every error is a problem that names its cell.
package sheet

import (
	"bytes"
	"slices"
	"strings"

	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

// The limits of a file. userfile.MaxSize is another.
const (
	MaxUnpacked = 256 << 20
	MaxRows     = 2_000_000
	MaxCells    = 10_000_000
	MaxColumns  = 16_384

	// headerRows is how far down a header is looked for. Empty rows do not count.
	headerRows = 50
)

// Row is a row that has something in it.
type Row struct {
	cells []Cell
}

// Cell is the cell in a column, counted from 0. It is empty past the row's end, and for the column -1.
func (r Row) Cell(column int) Cell {
	if column >= 0 && column < len(r.cells) {
		return r.cells[column]
	}
	return Cell{origin: r.cells[0].origin, row: r.cells[0].row, column: uint16(column + 1)}
}

// Width is the number of columns, some of which may be empty.
func (r Row) Width() int { return len(r.cells) }

// Place is that of the row's first cell.
func (r Row) Place() problem.Place { return r.cells[0].Place() }

// Book is a workbook or a CSV file.
type Book struct {
	file string
	// tab is the one that the user named, or "".
	tab string

	text     string
	workbook *workbook
}

// SplitName takes FILE#Tab apart. Only a workbook has tabs, so any other # belongs to the path.
func SplitName(name string) (file, tab string) {
	for end := len(name); end > 0; {
		if end = strings.LastIndex(name[:end], "#"); end < 0 {
			break
		}
		if extension := strings.ToLower(name[max(0, end-len(".xlsx")):end]); extension == ".xlsx" || extension == ".xlsm" {
			return name[:end], name[end+1:]
		}
	}
	return name, ""
}

// Open reads FILE or FILE#Tab.
func Open(name string, readFile func(path string) ([]byte, error)) (*Book, error) {
	file, _ := SplitName(name)
	data, err := readFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// Parse is Open for a file's content, which tells its format.
func Parse(name string, data []byte) (*Book, error) {
	b := new(Book)
	b.file, b.tab = SplitName(name)
	var err error
	switch {
	case len(data) > userfile.MaxSize:
		err = problem.New("is larger than the limit of %d MiB; split it", userfile.MaxSize>>20)
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		err = problem.New("is an old .xls workbook, or is encrypted; save it as .xlsx with no password or sensitivity label")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		b.workbook, err = openWorkbook(data)
	default:
		b.text, err = decode(data)
	}
	if err == nil && b.tab != "" && b.Tab(b.tab) == nil {
		err = problem.New("has no tab %q; its tabs are %q", b.tab, b.tabNames())
	}
	if err != nil {
		return nil, problem.At(problem.Place(b.file), err)
	}
	if b.tab != "" {
		return b.Tab(b.tab), nil
	}
	return b, nil
}

// Tab is the book narrowed to its first tab of these names, in any case; nil where it has none.
func (b *Book) Tab(names ...string) *Book {
	tabs := b.tabNames()
	for _, name := range names {
		if i := slices.IndexFunc(tabs, func(tab string) bool { return strings.EqualFold(trim(tab), trim(name)) }); i >= 0 {
			return &Book{file: b.file, tab: tabs[i], workbook: b.workbook}
		}
	}
	return nil
}

func (b *Book) tabNames() []string {
	if b.workbook == nil {
		return nil
	}
	return b.workbook.GetSheetList()
}

// Place is the file, and the tab if one is chosen.
func (b *Book) Place() problem.Place {
	if b.tab == "" {
		return problem.Place(b.file)
	}
	return problem.Place(b.file + ", " + b.tab)
}

// source is one way to see a book as rows: a tab, or a CSV file with one of the delimiters.
type source struct {
	tab string
	// read gives the rows, or the first of them where limit is not 0.
	read func(limit int) ([]Row, error)
}

func (b *Book) sources(preferredTabs []string) []source {
	if b.workbook == nil {
		return csvSources(b.file, b.text)
	}
	chosen := b.tab
	if preferred := b.Tab(preferredTabs...); chosen == "" && preferred != nil {
		chosen = preferred.tab
	}
	var sources []source
	for _, tab := range b.tabNames() {
		if visible, _ := b.workbook.GetSheetVisible(tab); tab == chosen || chosen == "" && visible {
			sources = append(sources, source{tab, func(limit int) ([]Row, error) {
				rows, err := b.workbook.rows(tab, b.file+", "+tab+"!", limit)
				return rows, problem.At(problem.Place(b.file+", "+tab), err)
			}})
		}
	}
	return sources
}

// Find gives the rows from the one that ranks highest, which is usually a header; none if no row ranks above 0.
// That row also settles a CSV file's delimiter and, unless one is named or preferred, a workbook's tab.
func (b *Book) Find(preferredTabs []string, rank func(Row) int) ([]Row, error) {
	var best struct {
		source
		rank, index, width int
	}
	var tabs []string
	var failures []error
	sources := b.sources(preferredTabs)
	for _, each := range sources {
		rows, err := each.read(headerRows)
		if err != nil {
			failures = append(failures, err)
		}
		for i, row := range rows {
			r := rank(row)
			if r > best.rank || r > 0 && r == best.rank && i == best.index && row.Width() > best.width {
				best.source, best.rank, best.index, best.width = each, r, i, row.Width()
			}
			if r >= SureRank && each.tab != "" && !slices.Contains(tabs, each.tab) {
				tabs = append(tabs, each.tab)
			}
		}
	}
	if len(tabs) > 1 {
		return nil, b.Place().Errorf("the tabs %q could each be meant; name one, as in %s#%s", tabs, b.file, tabs[0])
	}
	if best.rank == 0 {
		// With the wrong delimiter, sound quotes look broken too.
		if failures != nil && (b.workbook != nil || len(failures) == len(sources)) {
			return nil, failures[0]
		}
		return nil, nil
	}
	rows, err := best.read(0)
	if err != nil {
		return nil, err
	}
	return rows[min(best.index, len(rows)):], nil
}

// SureRank is the rank from which a row surely starts a table, so that two tabs with such a row are ambiguous.
const SureRank = 1000

// grid collects rows within the limits. Their cells share large blocks of memory.
type grid struct {
	origin *string
	rows   []Row
	block  []Cell
	cells  int
}

// add copies a row, unless it holds nothing.
func (g *grid) add(cells []Cell) error {
	if !slices.ContainsFunc(cells, func(c Cell) bool { return !c.IsNull() }) {
		return nil
	}
	if err := g.count(len(cells)); err != nil {
		return err
	}
	if len(cells) > cap(g.block)-len(g.block) {
		g.block = make([]Cell, 0, max(len(cells), min(g.cells, 1<<16)))
	}
	start := len(g.block)
	g.block = append(g.block, cells...)
	g.rows = append(g.rows, Row{slices.Clip(g.block[start:])})
	return nil
}

func (g *grid) count(cells int) error {
	if g.cells += cells; g.cells > MaxCells || len(g.rows) >= MaxRows {
		return errTooLarge
	}
	return nil
}

var errTooLarge = problem.New("is larger than the limit of 2,000,000 rows, 16,384 columns or 10,000,000 cells; split it")
