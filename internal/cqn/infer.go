package cqn

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The largest sizes of Datasphere's types.
const (
	MaxTextLength   = 5000
	MaxBinaryLength = 4000
	MaxPrecision    = 38
)

var (
	integerType      = Type{Name: "cds.Integer"}
	bigintType       = Type{Name: "cds.Integer64"}
	decimalFloatType = Type{Name: "cds.DecimalFloat"}
	doubleType       = Type{Name: "cds.Double"}
	booleanType      = Type{Name: "cds.Boolean"}
	dateType         = Type{Name: "cds.Date"}
	timeType         = Type{Name: "cds.Time"}
	timestampType    = Type{Name: "cds.Timestamp"}
)

func textType(length int) Type {
	return Type{Name: "cds.String", Length: min(max(length, 1), MaxTextLength)}
}

func binaryType(length int) Type { return Type{Name: "cds.Binary", Length: max(length, 1)} }

// decimalType gives a floating decimal where the digits do not fit a fixed one.
func decimalType(precision, scale int) Type {
	if precision > MaxPrecision {
		return decimalFloatType
	}
	return Type{Name: "cds.Decimal", Precision: max(precision, scale, 1), Scale: scale}
}

// fixedDigits gives the digits before and after the point of an integer or a fixed decimal.
func (t Type) fixedDigits() (whole, scale int, fixed bool) {
	digits := t.digits()
	return digits.whole, digits.fraction, digits.floating == 0
}

func (t Type) isNumber() bool { return t.Family().isNumeric() }

// asText is the text type that holds every value of the type.
func (t Type) asText() Type {
	switch {
	case t.Name == "" || t.Name == "cds.LargeString":
		return t
	case t.Name == "cds.Timestamp": // HANA pads the fraction to nine digits
		return textType(t.longest() + len("00"))
	case t.Family() == FamilyBinary:
		return textType(2 * min(t.longest(), MaxTextLength))
	}
	return textType(min(t.longest(), MaxTextLength))
}

// CommonType is the type that values of both types take side by side, as in CASE or UNION.
// It has no Name where either has none, or where HANA converts neither to the other.
func CommonType(a, b Type) Type {
	if a.Family() > b.Family() {
		a, b = b, a
	}
	low, high := a.Family(), b.Family()
	switch {
	case a == b:
		return a
	case low == FamilyOther:
		return Type{}
	case high == FamilyText && (a.Name == "cds.LargeString" || b.Name == "cds.LargeString"):
		return Type{Name: "cds.LargeString"}
	case high == FamilyText:
		return textType(max(a.asText().Length, b.asText().Length))
	case low == FamilyText && high == FamilyDecimal:
		return decimalFloatType
	case low == FamilyText: // HANA converts the text, not the other value
		return b
	case a.isNumber() && b.isNumber():
		return commonNumber(a, b)
	case high == FamilyTimestamp && low == FamilyDate:
		return b
	case low == FamilyTimestamp && high == low:
		return timestampType
	case low == FamilyBinary && min(a.Length, b.Length) > 0:
		return binaryType(max(a.Length, b.Length))
	case low == FamilyBinary:
		return Type{Name: "cds.LargeBinary"}
	}
	return Type{}
}

func commonNumber(a, b Type) Type {
	wholeA, scaleA, fixedA := a.fixedDigits()
	wholeB, scaleB, fixedB := b.fixedDigits()
	switch {
	case a.Family() == FamilyFloat || b.Family() == FamilyFloat:
		return doubleType
	case !fixedA || !fixedB:
		return decimalFloatType
	case a.Family() == FamilyDecimal || b.Family() == FamilyDecimal:
		return decimalType(max(wholeA, wholeB)+max(scaleA, scaleB), max(scaleA, scaleB))
	case wholeA > wholeB:
		return a
	}
	return b
}

// typeBeside is the node's type next to another. Beside a decimal, a whole number counts with the digits that it has.
func (n *Node) typeBeside(other Type) Type {
	if n.Op == OpValue && n.Type.Family() == FamilyInteger && other.Family() == FamilyDecimal {
		return decimalType(len(strings.TrimLeft(n.Text, "-0")), 0)
	}
	return n.Type
}

func commonOfAll(values []*Node) Type {
	values = slices.DeleteFunc(slices.Clone(values), func(value *Node) bool { return value.alwaysNull })
	var decimal, common Type
	if i := slices.IndexFunc(values, func(value *Node) bool { return value.Type.Family() == FamilyDecimal }); i >= 0 {
		decimal = values[i].Type
	}
	for i, value := range values {
		if i == 0 {
			common = value.typeBeside(decimal)
		} else {
			common = CommonType(common, value.typeBeside(decimal))
		}
	}
	return common
}

func concatType(parts []*Node) Type {
	length := 0
	for _, part := range parts {
		text := part.Type.asText()
		if text.Length == 0 && !part.alwaysNull {
			return text
		}
		length += text.Length
	}
	return textType(length)
}

func arithmeticType(operator string, left, right *Node) Type {
	if left.alwaysNull || right.alwaysNull {
		return commonOfAll([]*Node{left, right})
	}
	a, b := left.typeBeside(right.Type), right.typeBeside(left.Type)
	if operator == "/" {
		a, b = left.typeBeside(decimalFloatType), right.typeBeside(decimalFloatType)
	}
	for _, t := range []*Type{&a, &b} {
		if t.Family() == FamilyText {
			*t = decimalFloatType
		}
	}
	if !a.isNumber() || !b.isNumber() {
		return Type{}
	}
	wholeA, scaleA, fixedA := a.fixedDigits()
	wholeB, scaleB, fixedB := b.fixedDigits()
	switch common := commonNumber(a, b); {
	case !fixedA || !fixedB:
		return common
	case operator == "/": // never a whole-number division
		scale := max(6, scaleA+wholeB+scaleB+1)
		return decimalType(wholeA+scaleB+scale, scale)
	case common.Family() == FamilyInteger:
		return commonNumber(common, integerType)
	case operator == "*":
		return decimalType(wholeA+scaleA+wholeB+scaleB, scaleA+scaleB)
	case common.Precision > 0:
		return decimalType(min(common.Precision+1, MaxPrecision), common.Scale)
	}
	return decimalFloatType
}

func literalType(value *Expr) Type {
	switch value.Literal {
	case LiteralString:
		return textType(len(utf16.Encode([]rune(value.Text)))) // HANA counts UTF-16 units
	case LiteralNumber:
		return numberType(value.Text)
	case LiteralBoolean:
		return booleanType
	case LiteralDate:
		return dateType
	case LiteralTime:
		return timeType
	case LiteralTimestamp:
		return timestampType
	case LiteralBinary:
		return binaryType(len(value.Text) / 2)
	}
	return Type{}
}

func numberType(number string) Type {
	if strings.ContainsAny(number, "eE") {
		return doubleType
	}
	if n, err := strconv.ParseInt(number, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return integerType
		}
		return bigintType
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "-0"), ".")
	return decimalType(len(whole)+len(fraction), len(fraction))
}

// infer sets Type and NotNull from those of the operands. Columns, parameters and subqueries have theirs from binding.
func (n *Node) infer() {
	allNotNull := func(nodes []*Node) bool { return !slices.ContainsFunc(nodes, func(n *Node) bool { return !n.NotNull }) }
	switch n.Op {
	case OpColumn, OpParam, OpSubquery, OpKeyword:
	case OpValue:
		n.Type, n.alwaysNull = literalType(n.Token), n.Token.Literal == LiteralNull
		n.NotNull = !n.alwaysNull
	case OpCall:
		n.inferCall()
	case OpCast:
		readsDate := n.Args[0].Type.Family() == FamilyText && (n.Type.Family() == FamilyDate || n.Type.Family() == FamilyTimestamp)
		n.NotNull = n.Args[0].NotNull && !readsDate // as with TO_DATE
		if n.Type.Name == "cds.String" && n.Type.Length == 0 {
			n.Type = toTextType(n.Args)
		}
	case OpNegate:
		n.Type, n.NotNull = n.Args[0].Type, n.Args[0].NotNull
		if family := n.Type.Family(); family == FamilyInteger || family == FamilyText {
			n.Type = arithmeticType("-", n.Args[0], n.Args[0])
		}
	case OpBinary:
		if n.NotNull = allNotNull(n.Args); n.Text == "||" {
			n.Type = concatType(n.Args)
		} else {
			n.Type = arithmeticType(n.Text, n.Args[0], n.Args[1])
		}
	case OpCase:
		var results []*Node
		for i := 1; i < len(n.Args); i += 2 {
			results = append(results, n.Args[i])
		}
		if n.Else != nil {
			results = append(results, n.Else)
		}
		n.Type, n.NotNull = commonOfAll(results), n.Else != nil && allNotNull(results)
	case OpList:
		n.Type, n.NotNull = commonOfAll(n.Args), allNotNull(n.Args)
	default:
		n.Type, n.NotNull = booleanType, n.Op == OpIsNull || n.Op == OpExists || allNotNull(n.Args)
	}
}

func (n *Node) inferCall() {
	function := LookupFunction(n.Text)
	if !function.Known {
		return
	}
	n.Type = function.result(n.Args)
	switch function.nulls {
	case neverNull:
		n.NotNull = true
	case nullIfAnyIs:
		n.NotNull = !slices.ContainsFunc(n.Args, func(arg *Node) bool { return !arg.NotNull && arg.Op != OpKeyword })
	case nullIfAllAre:
		n.NotNull = slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.NotNull })
	}
}
