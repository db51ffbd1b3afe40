package engine

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"modernc.org/sqlite"

	"dspgen/internal/cqn"
)

// SQLite has no exact decimals. Ours are stored as text that sorts as the numbers do, and is the same for
// 1.5 and 1.50, so that comparing, grouping, keys and indexes need no help: a sign, the number of digits
// before the point plus a bias, and the digits. Those of a negative number are mirrored.
const (
	negative, zero, positive = '0', "1", '2'

	exponentBias   = 50000
	mostExponent   = 6144
	floatingDigits = 34
)

func encodeDecimal(d decimal.Decimal) string {
	if d.IsZero() {
		return zero
	}
	digits := strings.TrimPrefix(d.Coefficient().String(), "-")
	code := strconv.AppendInt([]byte{positive}, int64(exponentBias+len(digits))+int64(d.Exponent()), 10)
	code = append(code, strings.TrimRight(digits, "0")...)
	if d.IsNegative() {
		code[0] = negative
		mirror(code[1:])
		code = append(code, '~') // -1 is above -1.5
	}
	return string(code)
}

func decodeDecimal(stored any) decimal.Decimal {
	text, _ := stored.(string)
	if len(text) < len("2500011") {
		return decimal.Zero
	}
	code := []byte(strings.TrimSuffix(text[1:], "~"))
	if text[0] == negative {
		mirror(code)
	}
	whole, _ := strconv.Atoi(string(code[:5]))
	exponent := int32(whole - exponentBias - len(code[5:]))
	var d decimal.Decimal
	if small, err := strconv.ParseInt(string(code[5:]), 10, 64); err == nil {
		d = decimal.New(small, exponent)
	} else if large, ok := new(big.Int).SetString(string(code[5:]), 10); ok {
		d = decimal.NewFromBigInt(large, exponent)
	}
	if text[0] == negative {
		return d.Neg()
	}
	return d
}

func mirror(digits []byte) {
	for i := range digits {
		digits[i] = '0' + '9' - digits[i]
	}
}

func wholeDigits(d decimal.Decimal) int { return d.NumDigits() + int(d.Exponent()) }

func parseDecimal(text string) (decimal.Decimal, error) {
	d, err := decimal.NewFromString(strings.TrimSpace(text))
	if err != nil || max(wholeDigits(d), -wholeDigits(d)) > mostExponent {
		return d, fmt.Errorf("%s is not a number", quoted(text))
	}
	return d, nil
}

// fitDecimal stores a number as a type. As in HANA, spare decimal places are cut off, and never rounded.
func fitDecimal(d decimal.Decimal, t cqn.Type) (any, error) {
	most := mostExponent
	if t.Precision > 0 {
		d, most = d.Truncate(int32(t.Scale)), t.Precision-t.Scale
	} else if d.NumDigits() > floatingDigits {
		d = d.Round(int32(floatingDigits - wholeDigits(d)))
	}
	if !d.IsZero() && (wholeDigits(d) > most || wholeDigits(d) < -mostExponent) {
		return nil, fmt.Errorf("%.50s does not fit %s", d, t)
	}
	return encodeDecimal(d), nil
}

// decimalSum is SUM over stored decimals, as an aggregate and in a window.
type decimalSum struct {
	total decimal.Decimal
	count int
}

func (s *decimalSum) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	if args[0] != nil {
		s.total, s.count = s.total.Add(decodeDecimal(args[0])), s.count+1
	}
	return nil
}

func (s *decimalSum) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	if args[0] != nil {
		s.total, s.count = s.total.Sub(decodeDecimal(args[0])), s.count-1
	}
	return nil
}

func (s *decimalSum) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if s.count == 0 {
		return nil, nil
	}
	return encodeDecimal(s.total), nil
}

func (s *decimalSum) Final(*sqlite.FunctionContext) {}
