package engine

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
)

// A stored value is nil, or by its type's family: a string for text, decimals, dates and times;
// an int64 for integers and booleans; a float64; or a []byte.

// The types that values are converted to where only the family matters.
var (
	textType      = cqn.Type{Name: "cds.LargeString"}
	integerType   = cqn.Type{Name: "cds.Integer64"}
	decimalType   = cqn.Type{Name: "cds.DecimalFloat"}
	floatType     = cqn.Type{Name: "cds.Double"}
	dateType      = cqn.Type{Name: "cds.Date"}
	timeType      = cqn.Type{Name: "cds.Time"}
	timestampType = cqn.Type{Name: "cds.Timestamp"}
	booleanType   = cqn.Type{Name: "cds.Boolean"}
	binaryType    = cqn.Type{Name: "cds.LargeBinary"}
)

func quoted(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		text = string(runes[:60]) + "..."
	}
	return cqn.QuoteText(text)
}

// textLength counts as HANA does, in UTF-16 units.
func textLength(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

// format is a stored value as HANA writes it. Reading that text as the same type gives the same value.
func format(value any, t cqn.Type) string {
	switch value := value.(type) {
	case int64:
		if t.Family() == cqn.FamilyBoolean {
			return strings.ToUpper(strconv.FormatBool(value != 0))
		}
		return strconv.FormatInt(value, 10)
	case float64:
		if size := math.Abs(value); size == 0 || size >= 1e-6 && size < 1e21 {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
		return strconv.FormatFloat(value, 'e', -1, 64)
	case []byte:
		return strings.ToUpper(hex.EncodeToString(value))
	case string:
		switch {
		case t.Family() == cqn.FamilyDecimal && t.Precision > 0:
			return decodeDecimal(value).StringFixed(int32(t.Scale))
		case t.Family() == cqn.FamilyDecimal:
			return decodeDecimal(value).String()
		case t.Name == "cds.DateTime":
			value, _, _ = strings.Cut(value, ".")
		}
		return value
	}
	return ""
}

// parse reads text as a type, as HANA's conversion does.
func parse(text string, to cqn.Type) (any, error) {
	switch to.Family() {
	case cqn.FamilyInteger:
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not a whole number that fits %s", quoted(text), to)
		}
		return fitInteger(n, to)
	case cqn.FamilyDecimal, cqn.FamilyFloat:
		d, err := parseDecimal(text)
		if err != nil {
			return nil, err
		}
		return fitNumber(d, to)
	case cqn.FamilyDate, cqn.FamilyTime, cqn.FamilyTimestamp:
		return parseMoment(text, to)
	case cqn.FamilyBoolean:
		if value, known := map[string]any{"TRUE": int64(1), "1": int64(1), "FALSE": int64(0), "0": int64(0), "UNKNOWN": nil}[strings.ToUpper(text)]; known {
			return value, nil
		}
		return nil, fmt.Errorf("%s is neither TRUE nor FALSE", quoted(text))
	case cqn.FamilyBinary:
		data, err := hex.DecodeString(text)
		if err != nil {
			return nil, fmt.Errorf("%s is not hexadecimal", quoted(text))
		}
		return fitBinary(data, to)
	default:
		if to.Length > 0 && len(text) > to.Length && textLength(text) > to.Length {
			return nil, fmt.Errorf("%s is too long for %s", quoted(text), to)
		}
		return text, nil
	}
}

func fitBinary(data []byte, to cqn.Type) (any, error) {
	if to.Length > 0 && len(data) > to.Length {
		return nil, fmt.Errorf("%d bytes are too long for %s", len(data), to)
	}
	return data, nil
}

func fitInteger(n int64, to cqn.Type) (any, error) {
	fits := true
	switch to.Name {
	case "cds.Integer":
		fits = n == int64(int32(n))
	case "cds.hana.SMALLINT":
		fits = n == int64(int16(n))
	case "cds.hana.TINYINT":
		fits = n == int64(uint8(n))
	case "cds.Boolean":
		fits = n == 0 || n == 1
	}
	if !fits {
		return nil, fmt.Errorf("%d does not fit %s", n, to)
	}
	return n, nil
}

// fitNumber stores an exact number as any numeric type.
func fitNumber(d decimal.Decimal, to cqn.Type) (any, error) {
	switch to.Family() {
	case cqn.FamilyDecimal:
		return fitDecimal(d, to)
	case cqn.FamilyFloat:
		return fitFloat(d.InexactFloat64())
	default:
		if whole := d.BigInt(); whole.IsInt64() {
			return fitInteger(whole.Int64(), to)
		}
		return nil, fmt.Errorf("%.50s does not fit %s", d, to)
	}
}

func fitFloat(f float64) (any, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("a number is out of range for %s", floatType)
	}
	return f, nil
}

// exact is a stored number of any type. A float counts as its shortest spelling.
func exact(value any) decimal.Decimal {
	switch value := value.(type) {
	case int64:
		return decimal.NewFromInt(value)
	case float64:
		return decimal.NewFromFloat(math.Max(-math.MaxFloat64, math.Min(value, math.MaxFloat64)))
	}
	return decodeDecimal(value)
}

func isNumber(t cqn.Type) bool {
	family := t.Family()
	return family == cqn.FamilyInteger || family == cqn.FamilyDecimal || family == cqn.FamilyFloat
}

func isMoment(t cqn.Type) bool {
	family := t.Family()
	return family == cqn.FamilyDate || family == cqn.FamilyTime || family == cqn.FamilyTimestamp
}

// convert gives a stored value, which is not nil, in another type.
func convert(value any, from, to cqn.Type) (any, error) {
	data, isBinary := value.([]byte)
	switch {
	case from.Family() == cqn.FamilyText && to.Family() == cqn.FamilyBinary:
		return fitBinary([]byte(format(value, from)), to)
	case isBinary && to.Family() == cqn.FamilyBinary:
		return fitBinary(data, to)
	case (isNumber(from) || from.Family() == cqn.FamilyBoolean) && (isNumber(to) || to.Family() == cqn.FamilyBoolean):
		return fitNumber(exact(value), to)
	case isMoment(from) && isMoment(to), from.Family() == cqn.FamilyText, to.Family() == cqn.FamilyText, from.Family() == to.Family():
		return parse(format(value, from), to)
	}
	return nil, fmt.Errorf("%s cannot be converted to %s", from, to)
}
