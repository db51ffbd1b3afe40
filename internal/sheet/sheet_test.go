package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"dspgen/internal/problem"
)

var flows = Layout{Tabs: []string{"Flows"}, Headings: []Heading{
	{Name: "Source", Also: []string{"Quelle"}, Required: true}, {Name: "Target", Also: []string{"Ziel"}, Required: true}, {Name: "Filter"},
}}

func readTable(name string, data []byte, layout Layout) (*Table, error) {
	book, err := Parse(name, data)
	if err != nil {
		return nil, err
	}
	return book.Table(layout)
}

// outcome is the rows as "source>target", or the problem.
func outcome(t *testing.T, name string, data []byte) string {
	t.Helper()
	table, err := readTable(name, data, flows)
	if err != nil {
		if !problem.Is(err) {
			t.Errorf("%v is no problem", err)
		}
		return err.Error()
	}
	var rows []string
	for _, row := range table.Rows {
		rows = append(rows, table.Cell(row, "Source").Text()+">"+table.Cell(row, "Target").Text())
	}
	return strings.Join(rows, " ")
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Source\tTarget\r\nÄ\tB\r\nC\tD\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"plain":            "Source,Target\nÄ,B\nC,D",
		"German Excel":     "Quelle;Ziel\r\n\xC4;B\r\nC;D\r\n;\r\n",
		"byte order mark":  "\ufeffSource,Target\nÄ,B\nC,D\n",
		"UTF-16":           utf16,
		"late UTF-8":       strings.Repeat("a title, ", 200) + "\nSource,Target\nÄ,B\nC,D\n",
		"Mac":              "Source,Target\rÄ,B\rC,D\r",
		"sep line":         "sep=|\nSource|Target\nÄ|B\nC|D\n",
		"titles":           "Source\nFlows, as of May; draft\n\n;Ziel;Note;SOURCE\n;B;x, y;Ä\n;;only a note;\n;D;;C\n",
		"blanks":           " Source\u00a0, Target \n\u00a0Ä , \"B\"\n\"\",\" \"\nC,D\n",
		"repeated header":  "Source,Target\nÄ,B\nSource,Target\nC,D\n",
		"lines in a cell":  "Note,Source,Target\n\"a\n\"\"b\"\"\",\"Ä\",B\n5\" disk,C,\"D\"",
		"text as formulas": "Source,Target\n=\"Ä\",B\n\"=\"\"C\"\"\",D\n",
	} {
		if got := outcome(t, "f.csv", []byte(file)); got != "Ä>B C>D" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCSVRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"Source,Target,Fitler\nA,B,C":       `f.csv, C1: "Fitler" is not a known header; did you mean "Filter"?`,
		"Source,Target,Filter (off)\nA,B,C": `did you mean "Filter"?`,
		"Source,Quelle,Target\nA,B,C":       `f.csv, B1: "Quelle" means the same as the header at f.csv, A1`,
		"Source,Comment\nA,B":               `the header has no column "Target"`,
		"A,B\nC,D":                          "f.csv: no header row was found; start with a row that has Source and Target",
		"":                                  "no header row was found",
		"Source,Target\nA,\"B\nC,D\n":       "f.csv, B2: a quote is not closed",
		"Source,Target\n\nA,B,C\n":          `f.csv, C3: "C" is beyond the last header`,
		"Source;Target\n#NV;B\nA;#REF!":     "f.csv, A2: \"#NV\" is an error value; mend the formula, or type the value\nf.csv, B3",
		"Source,Target\n" + strings.Repeat(strings.Repeat(",", 999)+"x\n", MaxCells/999+1): "10,000,000 cells",
		"S\x00o\x00":                    "neither a workbook nor text",
		"\xD0\xCF\x11\xE0":              "old .xls workbook",
		"PK\x03\x04":                    "is damaged",
		strings.Repeat("\n", MaxRows+1): "limit of 2,000,000 rows",
	} {
		if got := outcome(t, "f.csv", []byte(file)); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", file, got, want)
		}
	}
}

func TestVerbatimRowsKeepNullEmptyAndBlanks(t *testing.T) {
	table, err := readTable("t.csv", []byte("A,B\n,\"\"\n x ,1,\n"), Layout{Headings: []Heading{{Name: "A"}, {Name: "B"}}, Verbatim: true})
	if err != nil {
		t.Fatal(err)
	}
	if first := table.Rows[0]; !first.Cell(0).IsNull() || first.Cell(1).IsNull() || table.Rows[1].Cell(0).Raw != " x " {
		t.Errorf("got %+v", table.Rows)
	}
}

func TestADecimalCommaInOneColumnIsNoDelimiter(t *testing.T) {
	table, err := readTable("t.csv", []byte("A\n1.000,50\n"), Layout{Headings: []Heading{{Name: "A"}}})
	if err != nil || table.Rows[0].Cell(0).Raw != "1.000,50" {
		t.Errorf("got %+v, %v", table, err)
	}
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string]string{"a.XLSX#Tab #1": "a.XLSX|Tab #1", `C#\a.xlsx`: `C#\a.xlsx|`, "#1.csv": "#1.csv|"} {
		if file, tab := SplitName(name); file+"|"+tab != want {
			t.Errorf("%s: got %s and %s", name, file, tab)
		}
	}
}

type testBook struct {
	*excelize.File
	t testing.TB
}

func newBook(t testing.TB) testBook { return testBook{excelize.NewFile(), t} }

func (b testBook) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b testBook) with(tab string, rows ...[]any) testBook {
	_, err := b.NewSheet(tab)
	b.must(err)
	for i, row := range rows {
		b.must(b.SetSheetRow(tab, fmt.Sprint("A", i+1), &row))
	}
	return b
}

func (b testBook) bytes() []byte {
	buffer, err := b.WriteToBuffer()
	b.must(err)
	return buffer.Bytes()
}

var header = []any{"Source", "Target"}

func TestChoosingATab(t *testing.T) {
	book := newBook(t).with("Read me", []any{"Source", "is where rows come from"}).with("One", header, []any{"A", "B"})
	expect := func(name, want string) {
		t.Helper()
		if got := outcome(t, name, book.bytes()); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	expect("f.xlsx", "A>B")
	book.with("Two", header, []any{"C", "D"})
	expect("f.xlsx", `the tabs ["One" "Two"] could each be meant; name one, as in f.xlsx#One`)
	expect("f.xlsx#two", "C>D")
	expect("f.xlsx#Three", `has no tab "Three"`)
	book.must(book.SetSheetVisible("One", false))
	expect("f.xlsx", "C>D")
	book.with("flows", header, []any{"E", "F"})
	expect("f.xlsx", "E>F")
}

func TestMergedCells(t *testing.T) {
	book := newBook(t).with("T", []any{"Source"}, []any{"Source", "Target", nil, "Note"}, nil,
		[]any{"A", "B"}, []any{nil, "C"}, []any{nil, nil, nil, "second line"})
	for _, corners := range [][2]string{{"A1", "D1"}, {"A2", "A3"}, {"B2", "C3"}, {"A4", "A6"}, {"B5", "B6"}} {
		book.must(book.MergeCell("T", corners[0], corners[1]))
	}
	if got := outcome(t, "f.xlsx", book.bytes()); got != "A>B A>C" {
		t.Errorf("got %s", got)
	}
}

func TestAFormulaWithNoResultMattersOnlyUnderAHeading(t *testing.T) {
	book := newBook(t).with("T", header, []any{"A", "B"})
	book.must(book.SetCellFormula("T", "C2", "A2"))
	if got := outcome(t, "f.xlsx", book.bytes()); got != "A>B" {
		t.Errorf("got %s", got)
	}
	book.must(book.SetCellFormula("T", "B3", "A2"))
	if got := outcome(t, "f.xlsx", book.bytes()); !strings.HasPrefix(got, "f.xlsx, T!B3: the formula was saved with no result") {
		t.Errorf("got %s", got)
	}
}

func TestCellKinds(t *testing.T) {
	for _, c := range []struct {
		value        any
		format, want string
		kind         Kind
	}{
		{"0100", "", "0100", KindText},
		{100, "", "100", KindNumber},
		{100, "0000", "0100", KindDigits},
		{0.30000000000000004, `0.00 "days"`, "0.3", KindNumber},
		{1e-7, "", "0.0000001", KindNumber},
		{true, "", "TRUE", KindBoolean},
		{45657, "dd.mm.yyyy", "2024-12-31", KindDate},
		{2958465, "[$-409]mmm-yy;@", "9999-12-31", KindDate},
		{1, "yyyy-mm-dd", "1900-01-01", KindDate},
		{0.5, "hh:mm", "12:00:00", KindDate},
		{time.Date(2024, 12, 31, 23, 59, 59, 0, time.UTC), "", "2024-12-31 23:59:59", KindDate},
	} {
		book := newBook(t).with("T", header, []any{c.value})
		if c.format != "" {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
			book.must(err)
			book.must(book.SetCellStyle("T", "A2", "A2", style))
		}
		table, err := readTable("f.xlsx", book.bytes(), flows)
		book.must(err)
		if got := table.Rows[0].Cell(0); got.Raw != c.want || got.Kind != c.kind {
			t.Errorf("%v as %q: got %q of kind %d", c.value, c.format, got.Raw, got.Kind)
		}
	}
}

const tabPart = "xl/worksheets/sheet1.xml"

// withTab gives a workbook whose one tab has this XML.
func withTab(t testing.TB, content string) []byte {
	return withPart(t, newBook(t).bytes(), tabPart, "<worksheet>"+content+"</worksheet>")
}

func withPart(t testing.TB, data []byte, name, content string) []byte {
	book := testBook{t: t}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	book.must(err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range archive.File {
		if part.Name != name {
			book.must(writer.Copy(part))
		}
	}
	tab, err := writer.CreateHeader(&zip.FileHeader{Name: name})
	book.must(err)
	_, err = io.WriteString(tab, content)
	book.must(err)
	book.must(writer.Close())
	return out.Bytes()
}

const headerXML = `<row><c t="inlineStr"><is><r><t>Sou</t></r><r><t>rce</t></r></is></c><c t="str"><f>X</f><v>Target</v></c></row>`

func TestWorkbookLimits(t *testing.T) {
	farFlung := withTab(t, "<sheetData>"+headerXML+strings.Repeat(`<row><c r="XFD2"><v>1</v></c></row>`, 2000)+"</sheetData>")
	if got := outcome(t, "f.xlsx", farFlung); !strings.Contains(got, "10,000,000 cells") {
		t.Errorf("far-flung cells: got %s", got)
	}
	if got := outcome(t, "f.xlsx", withTab(t, strings.Repeat(headerXML, headerRows)+strings.Repeat("<row></row>", MaxRows))); !strings.Contains(got, "2,000,000 rows") {
		t.Errorf("too many rows: got %s", got)
	}
	var bomb bytes.Buffer
	writer := zip.NewWriter(&bomb)
	if _, err := writer.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: MaxUnpacked + 1}); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	if got := outcome(t, "f.xlsx", bomb.Bytes()); !strings.Contains(got, "unpacks to more than the limit of 256 MiB") {
		t.Errorf("a large part: got %s", got)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("sep=;\nTitle\nSource;Target\n\"a\n\"\"b\"; \"c\"\n=\"01\";#NV"))
	f.Fuzz(func(t *testing.T, data []byte) { outcome(t, "f.csv", data) })
}

func FuzzTab(f *testing.F) {
	f.Add(`<sheetData>` + headerXML + `<row r="3"><c r="A3" s="0"><v>1e3</v></c><c t="s"><v>0</v></c></row></sheetData><mergeCell ref="A3:B4"/>`)
	book, err := Parse("f.xlsx", withTab(f, ""))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, content string) {
		book.workbook.Pkg.Store(tabPart, []byte(content))
		if _, err := book.Table(flows); err != nil && !problem.Is(err) {
			t.Errorf("%v is no problem", err)
		}
	})
}

// The parts around a tab are read by excelize.
func FuzzWorkbookPart(f *testing.F) {
	parts := []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/sharedStrings.xml", "_rels/.rels", "xl/theme/theme1.xml"}
	book := newBook(f).with("Flows", header, []any{time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC), 1.5})
	data := book.bytes()
	for i, name := range parts {
		f.Add(uint8(i), string((&workbook{File: book.File}).partBytes(name)))
	}
	f.Add(uint8(2), `<styleSheet><cellXfs><xf/><xf numFmtId="164" fontId="-1" fillId="9" borderId="9" applyFont="1" applyFill="1" applyBorder="1"/></cellXfs></styleSheet>`)
	f.Fuzz(func(t *testing.T, part uint8, content string) {
		outcome(t, "f.xlsx", withPart(t, data, parts[int(part)%len(parts)], content))
	})
}

func FuzzNumberFormat(f *testing.F) {
	f.Add(`[$-409]d.m.yyyy\ h:mm;"x"@`, "45657.5")
	f.Add("0000", "1e2")
	f.Fuzz(func(t *testing.T, code, stored string) {
		if raw, kind := customFormat(code).read(stored, false); kind == KindDigits && !IsDigits(raw) {
			t.Errorf("%q as %q gives the digits %q", stored, code, raw)
		}
	})
}

func BenchmarkCSV100000Rows(b *testing.B) {
	data := []byte("Source,Target,Filter,Note\n" + strings.Repeat("0000012345,\"some text\",2024-12-31,1000.50\n", 100_000))
	for b.Loop() {
		if _, err := readTable("f.csv", data, flows); err != nil {
			b.Fatal(err)
		}
	}
}
