package slicing

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
	"time"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

// mode is how values compare. Its words are part of every identity.
type mode string

const (
	modeText      mode = "text"
	modeInteger   mode = "integer"
	modeAsInteger mode = "text as integer"
	modeDecimal   mode = "decimal"
	modeDate      mode = "date"
	modeTime      mode = "time"
	modeTimestamp mode = "timestamp"
	modeBoolean   mode = "boolean"
	modeBinary    mode = "binary"
	modeLike      mode = "like"
)

// axis is a column with its order. Values are strings in the one spelling that the sheet package gives them.
// In modeLike it is the yes or no of whether the column matches a pattern.
type axis struct {
	Column
	mode mode

	like    string
	matcher *regexp.Regexp
}

// defaultAxis is the column that the user named.
func (s *splitter) defaultAxis() (*axis, error) {
	if s.input.Column == "" {
		return nil, problem.New("no column is named to slice by; give --column")
	}
	return s.axis(s.input.Column)
}

func (s *splitter) axis(name string) (*axis, error) {
	column, err := s.input.Resolve(name)
	if err != nil {
		return nil, err
	}
	if known := s.axes[column.Name]; known != nil {
		return known, nil
	}
	a := &axis{Column: column, mode: modeOf(column.Type)}
	// In a sheet of several columns, --as is for the one that --column names, else for all text columns.
	asInteger := s.scheme.As != "" && (s.input.Column == "" || strings.EqualFold(name, s.input.Column))
	switch {
	case a.mode == "":
		return nil, problem.New("%s is of type %s, whose values HANA cannot compare; choose another column", column.Name, column.Type)
	case asInteger && a.mode == modeText:
		a.mode, a.NeverNull = modeAsInteger, false
		s.note("TO_BIGINT of " + a.Name + " stands for a guarded cast: text that is no whole number counts as NULL, and goes to the remainder.")
	case asInteger && a.mode != modeInteger && s.input.Column != "":
		return nil, problem.New("--as integer is for text columns, and %s is of type %s; leave it out", column.Name, column.Type)
	}
	s.axes[column.Name] = a
	return a, nil
}

// CanSlice reports whether HANA can compare values of the type.
func CanSlice(t cqn.Type) bool { return modeOf(t) != "" }

func modeOf(t cqn.Type) mode {
	if t.Name == "cds.LargeString" || t.Name == "cds.LargeBinary" {
		return ""
	}
	return map[cqn.Family]mode{
		cqn.FamilyText: modeText, cqn.FamilyInteger: modeInteger, cqn.FamilyDecimal: modeDecimal, cqn.FamilyFloat: modeDecimal,
		cqn.FamilyDate: modeDate, cqn.FamilyTime: modeTime, cqn.FamilyTimestamp: modeTimestamp,
		cqn.FamilyBoolean: modeBoolean, cqn.FamilyBinary: modeBinary,
	}[t.Family()]
}

// precedes orders the axes of a set. Patterns come last, so that the values of their columns are known by then.
func (a *axis) precedes(b *axis) bool {
	if (a.mode == modeLike) != (b.mode == modeLike) {
		return b.mode == modeLike
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.like, b.like)) < 0
}

func (a *axis) isNumeric() bool { return a.isWhole() || a.mode == modeDecimal }

func (a *axis) isWhole() bool { return a.mode == modeInteger || a.mode == modeAsInteger }

func (a *axis) compare(x, y string) int {
	if a.isNumeric() {
		return compareNumbers(x, y)
	}
	return compareText(x, y)
}

// compareText orders by UTF-16 code units, as HANA does.
func compareText(x, y string) int {
	alike := commonPrefix(x, y)
	return cmp.Compare(rankAt(x, alike), rankAt(y, alike))
}

func commonPrefix(x, y string) (length int) {
	for length < min(len(x), len(y)) && x[length] == y[length] {
		length++
	}
	return length
}

// rankBits hold what rankAt gives.
const rankBits = 9

// rankAt orders the bytes of UTF-8 so that U+E000 to U+FFFF come after all longer characters. The end of the text comes first.
func rankAt(text string, i int) int {
	switch {
	case i >= len(text):
		return 0
	case text[i] == 0xEE || text[i] == 0xEF:
		return 0x100 + int(text[i])
	}
	return 1 + int(text[i])
}

func compareNumbers(x, y string) int {
	switch xNegative, yNegative := x[0] == '-', y[0] == '-'; {
	case xNegative && yNegative:
		x, y = y[1:], x[1:]
	case xNegative:
		return -1
	case yNegative:
		return 1
	}
	if order := cmp.Compare(wholeDigits(x), wholeDigits(y)); order != 0 {
		return order
	}
	return strings.Compare(x, y)
}

func wholeDigits(number string) int {
	if point := strings.IndexByte(number, '.'); point >= 0 {
		return point
	}
	return len(number)
}

// least is the lowest value, where there is one. A type's size plays no part, so widening a column renames no flow.
func (a *axis) least() (string, bool) {
	switch a.mode {
	case modeText, modeBinary:
		return "", true
	case modeAsInteger:
		return "0", true
	case modeBoolean, modeLike:
		return "false", true
	case modeTime:
		return "00:00:00", true
	}
	return "", false
}

// cut is a place between values.
type cut struct {
	value string
	side  side
}

type side int8

const (
	belowAll side = iota
	justBefore
	justAfter
	aboveAll
)

var bottom, top = cut{side: belowAll}, cut{side: aboveAll}

// before and after give each place one spelling: after the integer 4 is before 5.
func (a *axis) before(value string) cut {
	if least, found := a.least(); found && a.compare(value, least) <= 0 {
		return bottom
	}
	return cut{value, justBefore}
}

func (a *axis) after(value string) cut {
	switch a.mode {
	case modeInteger, modeAsInteger:
		number, _ := new(big.Int).SetString(value, 10)
		return a.before(number.Add(number, big.NewInt(1)).String())
	case modeDate:
		return afterDay(value, "")
	case modeBoolean, modeLike:
		if value == "true" {
			return top
		}
		return a.before("true")
	}
	return cut{value, justAfter}
}

const lastYear = 9999

func afterDay(day, suffix string) cut {
	date, _ := time.Parse(time.DateOnly, day)
	if date = date.AddDate(0, 0, 1); date.Year() > lastYear {
		return top
	}
	return cut{date.Format(time.DateOnly) + suffix, justBefore}
}

func (a *axis) compareCuts(x, y cut) int {
	if x != bottom && x != top && y != bottom && y != top {
		if order := a.compare(x.value, y.value); order != 0 {
			return order
		}
	}
	return cmp.Compare(x.side, y.side)
}

// span is the values between two cuts.
type span struct{ from, to cut }

func (a *axis) point(value string) span { return span{a.before(value), a.after(value)} }

// first is the lowest value of a span, where it has one.
func (a *axis) first(s span) (string, bool) {
	if s.from == bottom {
		return a.least()
	}
	return s.from.value, s.from.side == justBefore
}

// only is the value of a span that has just one.
func (a *axis) only(s span) (string, bool) {
	value, found := a.first(s)
	return value, found && a.after(value) == s.to
}
