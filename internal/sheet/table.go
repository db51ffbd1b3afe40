package sheet

import (
	"slices"
	"strings"
	"unicode"

	"dspgen/internal/problem"
)

// Heading is a column that a sheet may have. Case, blanks and punctuation in its header do not count.
type Heading struct {
	Name     string
	Also     []string
	Required bool
}

// Layout describes a kind of sheet.
type Layout struct {
	Headings []Heading
	// Tabs are taken, in this order, where the user names none. Failing these, it is the one tab that has the header.
	Tabs []string
	// Rank says how good a header a row with these headings is; 0 for none. By default, more is better.
	Rank func(headings []string) int
	// Example completes "no header row was found; " where no heading is required.
	Example string
	// Verbatim keeps the rows whose cells are all empty text or blanks, and those that repeat the header.
	Verbatim bool
}

// Table is the rows below a header.
type Table struct {
	Header Row
	// Rows are those that have something under a known heading.
	Rows []Row
	// Headings are those that the header has, by their names in the layout, from left to right.
	Headings []string
	// Others are the header's cells that are no heading, such as "Comment".
	Others []Cell

	columns map[string]int
}

// Has reports whether the header has the heading.
func (t *Table) Has(heading string) bool { return t.Column(heading) >= 0 }

// Column is the heading's column, or -1.
func (t *Table) Column(heading string) int { return t.columns[heading] - 1 }

// Cell is a row's cell under a heading; it is empty where the sheet lacks the heading.
func (t *Table) Cell(row Row, heading string) Cell { return row.Cell(t.Column(heading)) }

// Table finds the header, below any title rows, and gives the rows under it.
func (b *Book) Table(layout Layout) (*Table, error) {
	known := newVocabulary(layout)
	rows, err := b.Find(layout.Tabs, known.rank)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, b.Place().Errorf("no header row was found; %s", known.example())
	}
	t := &Table{Header: rows[0], columns: map[string]int{}}
	problems := t.readHeader(known)
	if problems != nil {
		return nil, problems.Err()
	}
	columns := make([]int, len(t.Headings))
	for i, heading := range t.Headings {
		columns[i] = t.Column(heading)
	}
	t.Rows = rows[1:1]
	for _, row := range rows[1:] {
		if b.workbook == nil {
			problems.Add(row.CheckWidth(t.Header))
		}
		if !layout.Verbatim && t.addsNothing(row, columns, known) {
			continue
		}
		for _, column := range columns {
			problems.Add(row.Cell(column).Err())
		}
		if t.Rows = append(t.Rows, row); Enough(&problems) {
			break
		}
	}
	if problems != nil {
		return nil, problems.Err()
	}
	return t, nil
}

// CheckWidth refuses a CSV row that runs past its header, as it does when a value holds the delimiter.
func (r Row) CheckWidth(header Row) error {
	for _, cell := range r.cells[min(header.Width(), r.Width()):] {
		if !cell.IsBlank() && cell.Kind <= KindQuoted {
			return cell.errorf("is beyond the last header; put quotes round a value that holds the delimiter, or give the column a header")
		}
	}
	return nil
}

// MaxProblems is how many problems of one sheet are worth listing.
const MaxProblems = 100

// Enough reports whether the list is long enough to stop reading at, and then says so in it.
func Enough(problems *problem.List) bool {
	if len(*problems) < MaxProblems {
		return false
	}
	problems.Add(problem.New("there may be more problems than these; mend them and try again"))
	return true
}

// addsNothing reports a row that is blank or merged under every heading, or that is the header again in any of its spellings.
func (t *Table) addsNothing(row Row, columns []int, known *vocabulary) bool {
	continues, repeatsHeader := true, true
	for i, column := range columns {
		cell := row.Cell(column)
		continues = continues && (cell.merged || cell.IsBlank())
		repeatsHeader = repeatsHeader && known.loose[Key(cell.Raw)] == t.Headings[i]
	}
	return continues || repeatsHeader
}

func (t *Table) readHeader(known *vocabulary) problem.List {
	var problems problem.List
	var misspelt []string
	for column, cell := range t.Header.cells {
		if cell.IsBlank() || cell.merged && column > 0 && cell.Raw == t.Header.cells[column-1].Raw {
			continue
		}
		heading, near := known.match(cell.Text())
		switch {
		case heading == "":
			t.Others = append(t.Others, cell)
		case near != "":
			misspelt = append(misspelt, heading)
			problems.Add(cell.errorf("is not a known header; did you mean %q? If it is a comment, call it Comment", near))
		case t.Has(heading):
			problems.Add(cell.errorf("means the same as the header at %s; keep one", t.Cell(t.Header, heading).Place()))
		default:
			t.columns[heading], t.Headings = column+1, append(t.Headings, heading)
		}
	}
	for _, heading := range known.Headings {
		if heading.Required && !t.Has(heading.Name) && !slices.Contains(misspelt, heading.Name) {
			problems.Add(t.Header.Place().Errorf("the header has no column %q; add it", heading.Name))
		}
	}
	return problems
}

// vocabulary matches a header's cells to a layout's headings.
type vocabulary struct {
	Layout
	spellings []string
	exact     map[string]string
	loose     map[string]string
}

func newVocabulary(layout Layout) *vocabulary {
	v := &vocabulary{Layout: layout, exact: map[string]string{}, loose: map[string]string{}}
	for _, heading := range layout.Headings {
		for _, spelling := range append([]string{heading.Name}, heading.Also...) {
			v.spellings, v.exact[spelling] = append(v.spellings, spelling), heading.Name
			if key := Key(spelling); key != "" && v.loose[key] == "" {
				v.loose[key] = heading.Name
			}
		}
	}
	return v
}

// Key is a header without what does not count in it: case, blanks and punctuation.
func Key(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// IsComment reports whether a header is a usual one for remarks or row numbers.
func IsComment(header string) bool {
	return slices.Contains([]string{
		"comment", "comments", "note", "notes", "remark", "remarks", "description", "text", "info", "owner", "no", "nr", "row", "rows",
		"kommentar", "bemerkung", "notiz", "hinweis", "beschreibung", "bezeichnung", "zeile",
	}, Key(header))
}

// match gives the heading of a header. For a near miss, it also gives the spelling that is near.
func (v *vocabulary) match(header string) (heading, near string) {
	if heading := v.exact[header]; heading != "" {
		return heading, ""
	}
	const longestHeader = 200
	if len(header) > longestHeader {
		return "", ""
	}
	if heading := v.loose[Key(header)]; heading != "" || IsComment(header) || len(header) < 3 {
		return heading, ""
	}
	// What follows in brackets, as in "To (excluded)", may change the meaning.
	if bare, _, found := strings.Cut(header, "("); found && v.loose[Key(bare)] != "" {
		return v.loose[Key(bare)], trim(bare)
	}
	near, _ = problem.Nearest(header, v.spellings)
	return v.exact[near], near
}

func (v *vocabulary) rank(row Row) int {
	var headings []string
	sure := 0
	for _, cell := range row.cells[:min(row.Width(), len(v.Headings)+100)] {
		if heading, near := v.match(cell.Text()); heading != "" && !slices.Contains(headings, heading) {
			if headings = append(headings, heading); near == "" {
				sure++
			}
		}
	}
	rank := len(headings)
	if v.Rank != nil {
		rank = v.Rank(headings)
	}
	if rank == 0 {
		return 0
	}
	lacks := func(h Heading) bool { return h.Required && !slices.Contains(headings, h.Name) }
	if sure > 0 && !slices.ContainsFunc(v.Headings, lacks) {
		return SureRank + rank + sure
	}
	return min(rank+sure, SureRank-1)
}

func (v *vocabulary) example() string {
	if v.Example != "" {
		return v.Example
	}
	var names []string
	for _, heading := range v.Headings {
		if heading.Required {
			names = append(names, heading.Name)
		}
	}
	if names == nil {
		return "start with a row of names such as " + strings.Join(v.spellings[:min(len(v.spellings), 3)], ", ")
	}
	return "start with a row that has " + strings.Join(names, " and ")
}
