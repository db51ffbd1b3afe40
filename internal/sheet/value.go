package sheet

import (
	"encoding/hex"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
)

// Notation is how a column of cells writes what one cell alone leaves open. The zero value refuses all such cells.
type Notation struct {
	// DecimalMark is '.' or ',', and settles 1.000.
	DecimalMark byte
	// dateOrder settles 01/02/2024.
	dateOrder dateOrder
}

// NotationOf learns from the cells that are clear, such as 1.000,50 or 31/12/2024. Where they disagree, it learns nothing.
func NotationOf(rows []Row, columns ...int) Notation {
	var point, comma bool
	var orders dateOrder
	for _, row := range rows {
		for _, column := range columns {
			cell := row.Cell(column)
			if cell.Kind > KindText || !strings.ContainsAny(cell.Raw, ".,/-") {
				continue
			}
			if len(cell.Raw) > 4 && cell.Raw[4] == '-' {
				continue // a date that starts with its year
			}
			if parts := looseDate().FindStringSubmatch(cell.Text()); parts != nil {
				orders |= orderShownBy(parts)
				continue
			}
			mark := markShownBy(cell.Text())
			point, comma = point || mark == '.', comma || mark == ','
		}
	}
	var n Notation
	if orders != dayFirst|monthFirst {
		n.dateOrder = orders
	}
	if point && !comma {
		n.DecimalMark = '.'
	} else if comma && !point {
		n.DecimalMark = ','
	}
	return n
}

// Value reads a cell as a value of the type, and gives the one spelling that the value has:
// -1000.5, 2024-12-31, 23:59:59, 2024-12-31 23:59:59.5, true, or upper-case hex digits.
// Text keeps its blanks. NULL is the caller's to look for, and so is whether the value fits the type's size.
func (n Notation) Value(c Cell, t cqn.Type) (string, error) {
	if err := c.Err(); err != nil {
		return "", err
	}
	switch t.Family() {
	case cqn.FamilyInteger:
		number, err := n.Number(c)
		if err == nil && strings.Contains(number, ".") {
			return "", c.errorf("is not a whole number")
		}
		return number, err
	case cqn.FamilyDecimal, cqn.FamilyFloat:
		return n.Number(c)
	case cqn.FamilyDate:
		return n.Date(c)
	case cqn.FamilyTime:
		return timeOf(c)
	case cqn.FamilyTimestamp:
		day, clock, err := n.Moment(c)
		if clock == "" {
			clock = Midnight
		}
		return day + " " + clock, err
	case cqn.FamilyBoolean:
		yes, err := c.Yes()
		return strconv.FormatBool(yes), err
	case cqn.FamilyBinary:
		digits := strings.TrimPrefix(strings.ToUpper(c.Text()), "0X")
		if _, err := hex.DecodeString(digits); err != nil {
			return "", c.errorf("is not binary; write two hex digits for each byte")
		}
		return digits, nil
	}
	return n.text(c, t.Length)
}

// SAP keeps dates and times in text columns of these lengths.
const (
	datsLength     = 8
	calmonthLength = 6
	timsLength     = 6
	fiscperLength  = 7
)

func (n Notation) text(c Cell, length int) (string, error) {
	if IsDigits(c.Raw) && len(c.Raw) <= excelDigits {
		return c.Raw, nil
	}
	if err := lostDigits(c); err != nil {
		if digits, _ := n.Number(c); c.Kind <= KindQuoted && IsDigits(digits) {
			return digits, nil // as in 3.000E+03
		}
		return "", err
	}
	switch text := c.Text(); {
	case length == datsLength && text == "00.00.0000":
		return "00000000", nil
	case length == datsLength && !IsDigits(text) && looksLikeDate(c):
		day, err := n.Date(c)
		return strings.ReplaceAll(day, "-", ""), err
	case length == timsLength && len(text) == len(Midnight) && text[2] == ':':
		clock, err := timeOf(c)
		return strings.ReplaceAll(clock, ":", ""), err
	case length == calmonthLength && c.Kind == KindDate && strings.HasSuffix(text, "-01"):
		// Excel makes the first of the month out of 12.2024.
		return strings.ReplaceAll(strings.TrimSuffix(text, "-01"), "-", ""), nil
	case c.Kind == KindDate:
		return "", c.errorf("is a date cell, and its column holds text; format the cell as text, and type the value as the column has it")
	}
	if period, found := periodOf(c, length); found {
		return period, nil
	}
	return c.Raw, nil
}

// IsDigits reports whether the text is one or more of 0 to 9.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
