package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	gap = 2
	// With less room than this, a table's last column moves to a line of its own.
	narrowestColumn = 28
)

// Row is a line of a table. Its colour goes to the first cell.
type Row struct {
	Colour Colour
	Cells  []string
}

// Table writes aligned columns, indented by two. The header may be nil. On a terminal the last column wraps.
func (s *Stream) Table(header []string, rows []Row) {
	if header != nil {
		rows = append([]Row{{Cells: header}}, rows...)
	}
	cells := make([][]string, len(rows))
	var widths []int
	for r, row := range rows {
		for c, cell := range row.Cells {
			cell = oneLine(cell)
			cells[r] = append(cells[r], cell)
			if c == len(widths) {
				widths = append(widths, 0)
			}
			widths[c] = max(widths[c], ansi.StringWidth(cell))
		}
	}
	var table strings.Builder
	for r, row := range rows {
		line := s.tableLine(row.Colour, cells[r], widths)
		if r == 0 && header != nil {
			line = s.paint(Faint, line)
		}
		table.WriteString(line + "\n")
	}
	s.raw(table.String())
}

func (s *Stream) tableLine(colour Colour, cells []string, widths []int) string {
	line, column := strings.Repeat(" ", gap), gap
	for c, cell := range cells {
		width := ansi.StringWidth(cell)
		switch room := s.Width - column; {
		case widths[c] == 0:
		case c == 0:
			line += s.paint(colour, cell)
		case c < len(widths)-1 || s.Width == 0 || width <= room || cell == "":
			line += cell
		case room >= narrowestColumn:
			line += s.hanging(cell, column)
		default:
			line = strings.TrimRight(line, " ") + "\n" + strings.Repeat(" ", 3*gap) + s.hanging(cell, 3*gap)
		}
		if widths[c] > 0 {
			line += strings.Repeat(" ", widths[c]-width+gap)
			column += widths[c] + gap
		}
	}
	return strings.TrimRight(line, " ")
}
