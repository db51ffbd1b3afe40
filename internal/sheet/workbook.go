package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"dspgen/internal/problem"
)

// workbook streams a tab's cells itself. excelize tells a cell's type and format only from a whole tab in memory,
// which a small file with far-flung cells can blow up, and looks through all merged ranges for each cell.
type workbook struct {
	*excelize.File
	partOfTab map[string]string
	shared    []string
	formats   map[int]format
	from1904  bool
}

func damaged(err error) error {
	return problem.New("is damaged, or is no Excel workbook (%w); open it and save it as .xlsx", err)
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(err)
	}
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, MaxUnpacked+1); unpacked > MaxUnpacked {
			return nil, problem.New("unpacks to more than the limit of %d MiB; copy the rows that are needed to a new workbook, or save them as CSV", MaxUnpacked>>20)
		}
	}
	// With equal limits nothing goes to temporary files, so there is nothing to close.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: MaxUnpacked, UnzipXMLSizeLimit: MaxUnpacked})
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{File: file, partOfTab: map[string]string{}, formats: map[int]format{}}
	if err := w.readIndex(); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

func (w *workbook) partBytes(name string) []byte {
	stored, _ := w.Pkg.Load(name)
	content, _ := stored.([]byte)
	return content
}

func (w *workbook) part(name string) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(w.partBytes(name)))
	decoder.CharsetReader = w.CharsetReader
	return decoder
}

func (w *workbook) readIndex() error {
	properties, err := w.GetWorkbookProps()
	if err != nil {
		return err
	}
	w.from1904 = properties.Date1904 != nil && *properties.Date1904
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if len(w.GetSheetList()) == 0 || w.part("xl/_rels/workbook.xml.rels").Decode(&links) != nil {
		return errors.New("it lists no tabs")
	}
	parts := map[string]string{}
	var table struct {
		Items []richText `xml:"si"`
	}
	for _, link := range links.Relationship {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		parts[link.ID] = name
		if strings.EqualFold(name, "xl/sharedStrings.xml") {
			name = "xl/sharedStrings.xml" // as excelize files it
		}
		if strings.HasSuffix(link.Type, "/sharedStrings") && table.Items == nil {
			if err := w.part(name).Decode(&table); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
	}
	for _, item := range table.Items {
		w.shared = append(w.shared, item.String())
	}
	for _, tab := range w.WorkBook.Sheets.Sheet {
		w.partOfTab[tab.Name] = parts[tab.ID]
	}
	return nil
}

type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

var escapedCharacter = lazyRegexp(`_x[0-9A-Fa-f]{4}_`)

func (t richText) String() string {
	text := t.Plain + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

// storedCell is a <c> element.
type storedCell struct {
	kind, value          string
	style                int
	hasValue, hasFormula bool
	inline               richText
}

// tabReader turns a tab's XML into rows.
type tabReader struct {
	*workbook
	grid
	decoder *xml.Decoder

	row, column int
	current     []Cell
	stored      storedCell
	inValue     bool
}

func (w *workbook) rows(tab, origin string, limit int) ([]Row, error) {
	// Counting is far quicker than reading up to the limit.
	if limit == 0 && bytes.Count(w.partBytes(w.partOfTab[tab]), []byte("</row>")) > MaxRows {
		return nil, errTooLarge
	}
	r := tabReader{workbook: w, grid: grid{origin: &origin}, decoder: w.part(w.partOfTab[tab])}
	for limit == 0 || len(r.grid.rows) < limit {
		token, err := r.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = r.start(token)
		case xml.CharData:
			if r.inValue {
				r.stored.value += string(token)
			}
		case xml.EndElement:
			err = r.end(token.Name.Local)
		}
		switch {
		case errors.Is(err, io.EOF):
			return r.grid.rows, nil
		case problem.Is(err):
			return nil, err
		case err != nil:
			return nil, damaged(err)
		}
	}
	return r.grid.rows, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *tabReader) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		r.row, r.column, r.current = max(r.row+1, min(toInt(attribute(element, "r")), MaxRows)), 0, r.current[:0]
	case "c":
		r.stored = storedCell{kind: attribute(element, "t"), style: toInt(attribute(element, "s"))}
		r.column++
		if name := attribute(element, "r"); name != "" {
			r.column, _, err = excelize.CellNameToCoordinates(name)
		}
	case "v":
		r.inValue, r.stored.hasValue = true, true
	case "f":
		r.stored.hasFormula = true
	case "is":
		r.stored.hasValue = true
		return r.decoder.DecodeElement(&r.stored.inline, &element)
	case "mergeCell":
		return r.merge(attribute(element, "ref"))
	case "extLst":
		return r.decoder.Skip()
	}
	return err
}

func (r *tabReader) end(name string) error {
	switch name {
	case "v":
		r.inValue = false
	case "c":
		raw, kind, err := r.content(r.stored)
		if err != nil || raw == "" && kind == KindPlain {
			return err
		}
		if r.column > MaxColumns {
			return errTooLarge
		}
		r.current = r.widened(r.current, r.row, r.column)
		r.current[r.column-1].Raw, r.current[r.column-1].Kind = raw, kind
	case "row":
		return r.add(r.current)
	}
	return nil
}

func (g *grid) widened(cells []Cell, row, width int) []Cell {
	for cells = slices.Grow(cells, max(0, width-len(cells))); len(cells) < width; {
		cells = append(cells, Cell{origin: g.origin, row: int32(row), column: uint16(len(cells) + 1)})
	}
	return cells
}

func (w *workbook) content(c storedCell) (string, Kind, error) {
	switch {
	case c.hasFormula && (!c.hasValue || c.value == "" && c.kind != "str" && c.kind != "inlineStr"):
		return uncalculated, kindBroken, nil
	case c.kind == "inlineStr" && c.value == "":
		return c.inline.String(), KindText, nil
	case c.kind == "str", c.kind == "inlineStr":
		return richText{Plain: c.value}.String(), KindText, nil
	}
	value := strings.TrimSpace(c.value)
	switch {
	case value == "":
		return "", KindPlain, nil
	case c.kind == "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(w.shared) {
			return "", 0, errors.New("a cell's text is missing")
		}
		return w.shared[index], KindText, nil
	case c.kind == "e":
		return value, kindBroken, nil
	case c.kind == "b":
		return strings.ToUpper(strconv.FormatBool(value == "1" || value == "true")), KindBoolean, nil
	case c.kind == "d":
		return strings.TrimSuffix(strings.Replace(strings.TrimSuffix(value, "Z"), "T", " ", 1), " "+Midnight), KindDate, nil
	}
	raw, kind := w.formatOf(c.style).read(value, w.from1904)
	return raw, kind, nil
}

// merge gives every cell of a range the content of the first.
func (g *grid) merge(reference string) error {
	first, last, _ := strings.Cut(reference, ":")
	left, upper, err := excelize.CellNameToCoordinates(first)
	if err != nil || last == "" {
		return err
	}
	right, lower, err := excelize.CellNameToCoordinates(last)
	if err != nil {
		return err
	}
	numberOf := func(i int) int { return int(g.rows[i].cells[0].row) }
	start, found := sort.Find(len(g.rows), func(i int) int { return upper - numberOf(i) })
	if !found || right < left || g.rows[start].Cell(left-1).IsNull() {
		return nil
	}
	cell := g.rows[start].Cell(left - 1)
	for i := start; i < len(g.rows) && numberOf(i) <= lower; i++ {
		if err := g.count(right - min(left-1, g.rows[i].Width())); err != nil {
			return err
		}
		g.rows[i].cells = g.widened(g.rows[i].cells, numberOf(i), right)
		for column := left; column <= right; column++ {
			g.rows[i].cells[column-1].Raw, g.rows[i].cells[column-1].Kind = cell.Raw, cell.Kind
			g.rows[i].cells[column-1].merged = i > start || column > left
		}
	}
	return nil
}
