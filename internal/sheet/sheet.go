// Package sheet reads workbooks and CSV files as people save them, and the values in their cells.
package sheet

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
