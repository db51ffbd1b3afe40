package slicing

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// initialValue is how BW shows a column's initial value.
const initialValue = "#"

// reader reads what a user wrote as values of one axis.
type reader struct {
	*axis
	notation sheet.Notation
	pad      *bool
}

// flagReader reads flags, where a point is a decimal point wherever the column has room for three decimals.
func (s *splitter) flagReader() (reader, error) {
	a, err := s.defaultAxis()
	r := reader{axis: a, pad: s.scheme.Pad}
	if err == nil && a.mode == modeDecimal && (a.Type.Precision == 0 || a.Type.Scale >= 3) {
		r.notation.DecimalMark = '.'
	}
	return r, err
}

// notationOf looks at a sheet's cells only where the column's values can be ambiguous.
func (a *axis) notationOf(rows []sheet.Row, columns ...int) sheet.Notation {
	if a.mode == modeText && a.Type.Length != len(dayLayout) {
		return sheet.Notation{}
	}
	return sheet.NotationOf(rows, columns...)
}

// value reads a cell, whose blanks do not count.
func (r reader) value(cell sheet.Cell) (string, error) {
	cell.Raw = cell.Text()
	if cell.Raw == initialValue {
		return r.initial(cell)
	}
	if cell.Raw == "" && r.mode != modeText {
		return "", cell.Place().Errorf("a value is missing; %s is of type %s, and NULL always goes to the remainder", r.Name, r.Type)
	}
	if r.mode == modeAsInteger {
		return r.notation.Value(cell, cqn.Type{Name: "cds.Integer64"})
	}
	value, err := r.notation.Value(cell, r.Type)
	if err != nil || r.mode != modeText {
		return value, err
	}
	return r.padded(cell, value)
}

func (r reader) initial(cell sheet.Cell) (string, error) {
	if r.isNumeric() {
		return "0", nil
	}
	if least, found := r.least(); found {
		return least, nil
	}
	return "", cell.Place().Errorf("# is BW's initial value, which %s of type %s does not have; NULL always goes to the remainder", r.Name, r.Type)
}

var errLostZeros = errors.New("Excel drops leading zeros; give --pad to add them, or --pad=false to take all values as they are") //nolint:staticcheck // a name

// withOneShortValue keeps the first of the values that one flag settles.
func withOneShortValue(err error) error {
	var problems problem.List
	for _, each := range problem.Split(err) {
		if !errors.Is(each, errLostZeros) || !errors.Is(problems, errLostZeros) {
			problems.Add(each)
		}
	}
	return problems.Err()
}

func (r reader) padded(cell sheet.Cell, value string) (string, error) {
	missing := r.Type.Length - len(value)
	switch asTyped := r.pad != nil && !*r.pad; {
	case !asTyped && value == cell.Raw && cell.IsFormattedWhole():
		return "", cell.Place().Errorf("%q looks like a formatted number, and %s is text; write the digits alone, or give --pad=false to take all values as they are", value, r.Name)
	case missing <= 0 || !sheet.IsDigits(value):
	case r.pad != nil && *r.pad:
		return strings.Repeat("0", missing) + value, nil
	case r.pad == nil && cell.Kind != sheet.KindText && cell.Kind != sheet.KindDigits:
		return "", cell.Place().Errorf("%s is shorter than the %d characters of %s, and %w",
			value, r.Type.Length, r.Name, errLostZeros)
	}
	return value, nil
}

// bound reads a cell as the values that it stands for: one value, or the whole of a day on a timestamp column.
func (r reader) bound(cell sheet.Cell) (span, error) {
	value, err := r.value(cell)
	if err != nil {
		return span{}, err
	}
	if reason := r.misspelt(value); reason != "" {
		return span{}, r.misfit(cell, reason)
	}
	if r.mode == modeTimestamp {
		if day, clock, _ := r.notation.Moment(cell); clock == "" {
			return span{r.before(value), afterDay(day, " "+sheet.Midnight)}, nil
		}
	}
	return r.point(value), nil
}

// exact is bound for a value that rows must be able to have.
func (r reader) exact(cell sheet.Cell) (span, error) {
	values, err := r.bound(cell)
	if err == nil && !r.canHold(values) {
		return span{}, r.misfit(cell, "is out of range")
	}
	return values, err
}

func (r reader) misfit(cell sheet.Cell, reason string) error {
	return cell.Place().Errorf("%.60q %s for %s, which is %s; check the value and the column", cell.Text(), reason, r.Name, r.typeName())
}

func (a *axis) typeName() string {
	if a.mode == modeAsInteger {
		return "compared as a whole number of up to 18 digits"
	}
	return "of type " + a.Type.String()
}

// misspelt says why a value is not written like those of the column, or "".
func (a *axis) misspelt(value string) string {
	switch a.mode {
	case modeText:
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return "has a character that is not allowed"
		}
		if a.tooLong(value) {
			return "is too long"
		}
	case modeDecimal:
		if _, decimals, _ := strings.Cut(value, "."); a.Type.Precision > 0 && len(decimals) > a.Type.Scale {
			return "has too many decimals"
		}
	case modeAsInteger:
		if value[0] == '-' {
			return "is negative"
		}
	}
	return ""
}

func (a *axis) tooLong(text string) bool {
	return a.Type.Length > 0 && len(text) > a.Type.Length && utf8.RuneCountInString(text) > a.Type.Length
}

// canHold reports whether the column's type has any of the values.
func (a *axis) canHold(values span) bool {
	limits, found := map[string][2]string{
		"cds.hana.TINYINT":  {"0", "255"},
		"cds.hana.SMALLINT": {"-32768", "32767"},
		"cds.Integer":       {"-2147483648", "2147483647"},
		"cds.Integer64":     {"-9223372036854775808", "9223372036854775807"},
	}[a.Type.Name]
	if a.mode == modeAsInteger {
		limits, found = [2]string{"0", strings.Repeat("9", bigintDigits)}, true
	} else if t := a.Type; a.mode == modeDecimal && t.Precision > 0 {
		most := cmp.Or(strings.Repeat("9", max(0, t.Precision-t.Scale)), "0") + strings.TrimSuffix("."+strings.Repeat("9", max(0, t.Scale)), ".")
		limits, found = [2]string{"-" + most, most}, true
	}
	return !found || a.compareCuts(values.to, a.before(limits[0])) > 0 && a.compareCuts(values.from, a.after(limits[1])) < 0
}

// interval reads a range, either of whose cells may be blank for an open end.
func (r reader) interval(low, high sheet.Cell, includesHigh bool) (span, error) {
	lower, upper := span{from: bottom}, span{top, top}
	var problems problem.List
	var err error
	if !low.IsBlank() {
		lower, err = r.bound(low)
		problems.Add(err)
	}
	if !high.IsBlank() {
		upper, err = r.bound(high)
		problems.Add(err)
	}
	if problems != nil {
		return span{}, problems.Err()
	}
	values := span{lower.from, upper.from}
	if includesHigh {
		values.to = upper.to
	}
	name := rangeName(low, high)
	switch {
	case r.compareCuts(lower.from, upper.from) > 0 && r.compareCuts(values.from, values.to) >= 0:
		return span{}, low.Place().Errorf("%s is inverted: %s", name, r.whyInverted(low.Text(), high.Text()))
	case values.from == values.to:
		return span{}, low.Place().Errorf("%s is empty, since its upper bound is excluded; raise that bound", name)
	case !r.canHold(values):
		return span{}, low.Place().Errorf("%s is empty, since %s is %s; check the range and the column", name, r.Name, r.typeName())
	}
	return values, nil
}

func rangeName(low, high sheet.Cell) string {
	return fmt.Sprintf("the range %.60q", low.Text()+".."+high.Text())
}

func (a *axis) whyInverted(low, high string) string {
	if a.mode == modeText && sheet.IsDigits(low) && sheet.IsDigits(high) && len(low) < len(high) {
		return fmt.Sprintf("%s is text, where '%s' sorts before '%s'; give --as integer to compare numbers, or --pad if the values have leading zeros", a.Name, high, low)
	}
	return fmt.Sprintf("%.60q comes before %.60q; put the lower value first", high, low)
}

// zeros is the other spelling of BW's initial value in a text column, NUMC's, for a cell that holds #.
func (s *splitter) zeros(a *axis, cell sheet.Cell) *set {
	if a.mode != modeText || a.Type.Length == 0 || cell.Text() != initialValue {
		return nil
	}
	return s.within(a, a.point(strings.Repeat("0", a.Type.Length)))
}
