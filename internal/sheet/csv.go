package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dspgen/internal/problem"
)

func decode(data []byte) (string, error) {
	var unmarked transform.Transformer = transform.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252.NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked), data)
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if err != nil || strings.Contains(text, "\x00") {
		return "", problem.New("is neither a workbook nor text; save it as .xlsx, or as CSV in UTF-8")
	}
	if !strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // as Excel for Mac ends lines
	}
	if strings.Count(text, "\n") > MaxRows {
		return "", errTooLarge
	}
	return text, nil
}

var separatorLine = lazyRegexp(`^"?(?i:sep)=([,;|\t])"?[,;\t ]*\n`)

// The comma is last, so that in a file of one column 1,50 stays one value.
const delimiters = ";\t|,"

func csvSources(file, text string) []source {
	candidates := delimiters
	if line := separatorLine().FindStringSubmatch(text[:min(len(text), 200)]); line != nil {
		candidates, text = line[1], text[len(line[0])-1:]
	}
	var sources []source
	for _, delimiter := range candidates {
		sources = append(sources, source{read: func(limit int) ([]Row, error) {
			rows, err := readCSV(text, delimiter, file+", ", limit)
			return rows, problem.At(problem.Place(file), err)
		}})
	}
	return sources
}

// readCSV gives the rows before an error too, since a header may be among them.
func readCSV(text string, delimiter rune, origin string, limit int) ([]Row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = delimiter, -1, true, true
	g := grid{origin: &origin}
	if limit == 0 {
		if strings.Count(text, string(delimiter)) > MaxCells {
			return nil, errTooLarge
		}
		g.rows = make([]Row, 0, strings.Count(text, "\n")+1)
	}
	var cells []Cell
	line, rest := 1, text
	for limit == 0 || len(g.rows) < limit {
		if next, _, _ := strings.Cut(text[reader.InputOffset():], "\n"); len(next) > MaxColumns && strings.Count(next, string(delimiter)) >= MaxColumns {
			return g.rows, errTooLarge
		}
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return g.rows, problem.New("is not CSV: %w", err)
		} else if len(fields) > MaxColumns {
			return g.rows, errTooLarge
		}
		cells = cells[:0]
		row, _ := reader.FieldPos(0)
		for i, field := range fields {
			fieldLine, offset := reader.FieldPos(i)
			for ; line < fieldLine; line++ {
				_, rest, _ = strings.Cut(rest, "\n")
			}
			cell := Cell{Raw: field, origin: g.origin, row: int32(row), column: uint16(i + 1)}
			if !cell.readQuotes(rest[min(offset-1, len(rest)):]) {
				return g.rows, cell.Place().Errorf(`a quote is not closed where the cell ends; put the whole cell in quotes, and double each " inside it`)
			}
			cells = append(cells, cell)
		}
		if err := g.add(cells); err != nil {
			return g.rows, err
		}
	}
	return g.rows, nil
}

// readQuotes sets the kind from the text at which the field starts. It reports whether the quotes are sound:
// the lenient reader would let a stray one swallow the following rows.
func (c *Cell) readQuotes(written string) bool {
	sound := true
	if strings.HasPrefix(written, `"`) {
		c.Kind = KindQuoted
		rest, found := strings.CutPrefix(written[1:], strings.ReplaceAll(c.Raw, `"`, `""`))
		sound = found && strings.HasPrefix(rest, `"`)
	} else if inner, found := strings.CutPrefix(strings.TrimLeft(c.Raw, " "), `"`); found {
		inner, sound = strings.CutSuffix(strings.TrimRight(inner, " "), `"`)
		c.Kind, c.Raw = KindQuoted, strings.ReplaceAll(inner, `""`, `"`)
	}
	// ="0100" is how exports keep Excel from dropping zeros.
	if inner, found := strings.CutPrefix(c.Raw, `="`); found && strings.Count(inner, `"`) == 1 && strings.HasSuffix(inner, `"`) {
		c.Kind, c.Raw = KindText, strings.TrimSuffix(inner, `"`)
	}
	return sound
}
