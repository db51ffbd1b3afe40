package sheet

import (
	"regexp"
	"strings"
	"sync"

	"github.com/shopspring/decimal"
)

const (
	// excelDigits is how many digits Excel keeps of a number.
	excelDigits = 15
	// maxNumberLength is above the longest number of any column type.
	maxNumberLength = 400
)

var scientific = lazyRegexp(`^[-+]?\d(?:[.,](\d+))?[eE]([-+]\d{1,3})$`)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Number reads a number exactly, and spells it as -1000.5.
func (n Notation) Number(c Cell) (string, error) {
	text := c.Text()
	if c.Kind == KindDate {
		return "", c.errorf("is a date, where a number belongs; format the cell as a number and type it again")
	}
	if err := lostDigits(c); err != nil && !hasAllDigits(text) {
		return "", err
	}
	mark := n.DecimalMark
	switch {
	case len(text) > maxNumberLength:
		return "", c.errorf("is too long for a number")
	case IsDigits(text):
		return spellNumber(false, text, ""), nil
	case c.Kind == KindNumber:
		mark = '.'
	case strings.ContainsAny(text, "eE") && scientific().MatchString(text):
		number, err := decimal.NewFromString(strings.Replace(text, ",", ".", 1))
		return number.String(), err
	}
	byPoint, isPoint := readNumber(text, '.')
	if isPoint && mark == '.' {
		return byPoint, nil
	}
	byComma, isComma := readNumber(text, ',')
	switch {
	case isPoint && (!isComma || byPoint == byComma):
		return byPoint, nil
	case isComma && (!isPoint || mark == ','):
		return byComma, nil
	case isPoint:
		return "", c.errorf("is ambiguous: it may be %s or %s; write it with no thousands separator, or with a fourth decimal", byPoint, byComma)
	}
	return "", c.errorf("is not a number; write it like 1000 or -1000.50")
}

// lostDigits refuses a long number that Excel has rounded.
func lostDigits(c Cell) error {
	var lost bool
	switch c.Kind {
	case KindNumber, KindDigits:
		whole, _, _ := strings.Cut(strings.TrimLeft(c.Raw, "-0"), ".")
		lost = len(whole) > excelDigits
	default:
		lost = strings.Contains(c.Raw, "+") && scientific().MatchString(c.Text())
	}
	if lost {
		return c.errorf("may have lost digits, as Excel rounds long numbers; format the cell as text and type the value in full")
	}
	return nil
}

// hasAllDigits reports whether a number with an exponent spells out every digit before its point, as 1.0005E+03 does.
func hasAllDigits(text string) bool {
	parts := scientific().FindStringSubmatch(text)
	return parts != nil && toInt(parts[2]) <= len(parts[1]) && toInt(parts[2]) < excelDigits
}

var formattedWhole = lazyRegexp(`^(\d+[.,]00?|[1-9]\d{0,2}([.,' \x{a0}\x{202f}]\d{3})+|[０-９]+)$`)

// IsFormattedWhole reports a value such as 1,000 or 1000.0, which a number format may have made out of the code 1000 in a sheet.
func (c Cell) IsFormattedWhole() bool {
	return c.Kind <= KindText && c.origin != nil && !IsDigits(c.Raw) && formattedWhole().MatchString(c.Text())
}

// markShownBy gives the decimal mark of a number that can be read in one way only, else 0.
func markShownBy(text string) byte {
	_, isPoint := readNumber(text, '.')
	_, isComma := readNumber(text, ',')
	switch {
	case isPoint == isComma:
		return 0
	case isPoint:
		return '.'
	}
	return ','
}

func readNumber(text string, mark byte) (string, bool) {
	text, negative := withoutSign(text)
	whole, fraction, hasMark := strings.Cut(text, string(rune(mark)))
	if hasMark && !IsDigits(fraction) {
		return "", false
	}
	if !IsDigits(whole) && (whole != "" || !hasMark) {
		var grouped bool
		if whole, grouped = withoutGrouping(whole); !grouped {
			return "", false
		}
	}
	return spellNumber(negative, whole, fraction), true
}

// SAP writes the minus last, and accountants write brackets.
func withoutSign(text string) (digits string, negative bool) {
	for _, sign := range [][2]string{{"-", ""}, {"\u2212", ""}, {"", "-"}, {"(", ")"}} {
		if rest, found := strings.CutPrefix(text, sign[0]); found && strings.HasSuffix(rest, sign[1]) {
			return trim(strings.TrimSuffix(rest, sign[1])), true
		}
	}
	return strings.TrimPrefix(text, "+"), false
}

// withoutGrouping takes groups of three, and India's groups of two before the last.
func withoutGrouping(whole string) (string, bool) {
	for _, separator := range []string{".", ",", " ", "\u00a0", "\u202f", "'", "\u2019"} {
		if !strings.Contains(whole, separator) {
			continue
		}
		groups := strings.Split(whole, separator)
		last := len(groups) - 1
		for i, group := range groups {
			fits := len(group) == 3 || i == 0 && len(group) < 3 || i < last && len(group) == 2 && separator == ","
			if !fits || !IsDigits(group) {
				return "", false
			}
		}
		return strings.Join(groups, ""), whole[0] != '0'
	}
	return "", false
}

func spellNumber(negative bool, whole, fraction string) string {
	number := strings.TrimLeft(whole, "0")
	if number == "" {
		number = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		number += "." + fraction
	}
	if negative && number != "0" {
		return "-" + number
	}
	return number
}
