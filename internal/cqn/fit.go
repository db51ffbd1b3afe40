package cqn

// Fit tells what becomes of the values of one type in a column of another.
type Fit uint8

// The answers of FitInto, from best to worst.
const (
	// Fits keeps every value. It is also the answer for a type that we do not know.
	Fits Fit = iota
	// Converts keeps the values that can be read as the other type, such as text as a date. Any other fails the run.
	Converts
	// Cuts has no room for some values: they are shortened or rounded, or fail the run.
	Cuts
	// Clashes has no conversion at all, such as a date into a number.
	Clashes
)

// The length of a large object, and the digits of a decimal without a precision.
const (
	unlimited      = 1 << 31
	floatingDigits = 34
)

// room is the digits that a numeric type holds before and after the point.
type room struct {
	whole, fraction int
	// floating types hold so many digits wherever the point is.
	floating int
}

// The digits of the largest value of each integer type. Not all numbers of that many digits fit into it.
var integerDigits = map[string]int{"cds.hana.TINYINT": 3, "cds.hana.SMALLINT": 5, "cds.Integer": 10, "cds.Integer64": 19}

// FitInto tells whether every value of the type arrives unchanged in a column of the target type.
func (t Type) FitInto(target Type) Fit {
	from, to := t.Family(), target.Family()
	switch {
	case t == target, from == FamilyOther, to == FamilyOther:
		return Fits
	case to == FamilyText && from == FamilyBinary, from == FamilyText && to != FamilyText:
		return Converts
	case to == FamilyText, from == FamilyBinary && to == FamilyBinary:
		return fitsIf(t.longest() <= target.longest())
	case from.isNumeric() && to.isNumeric():
		return fitsIf(t.numberFits(target))
	case from == FamilyTimestamp && to == FamilyTimestamp:
		return fitsIf(target.Name == "cds.Timestamp" || t.Name == target.Name)
	case from == to, from == FamilyDate && to == FamilyTimestamp:
		return Fits
	case from == FamilyTimestamp && (to == FamilyDate || to == FamilyTime):
		return Cuts
	case from == FamilyInteger && to == FamilyBoolean, from == FamilyBoolean && to == FamilyInteger:
		return Converts
	}
	return Clashes
}

func fitsIf(enoughRoom bool) Fit {
	if enoughRoom {
		return Fits
	}
	return Cuts
}

func (f Family) isNumeric() bool { return f == FamilyInteger || f == FamilyDecimal || f == FamilyFloat }

func (t Type) numberFits(target Type) bool {
	from, to := t.digits(), target.digits()
	switch {
	case t.Family() == FamilyFloat && target.Family() == FamilyDecimal:
		return to.floating > from.floating
	case to.floating > 0:
		return max(from.floating, from.whole+from.fraction) <= to.floating
	case from.floating > 0:
		return false
	case t.Family() == FamilyDecimal && target.Family() == FamilyInteger:
		return from.fraction == 0 && from.whole < to.whole && target.Name != "cds.hana.TINYINT" // which has no sign
	}
	return from.whole <= to.whole && from.fraction <= to.fraction
}

func (t Type) digits() room {
	switch {
	case t.Family() == FamilyInteger:
		return room{whole: integerDigits[t.Name]}
	case t.Name == "cds.Double":
		return room{floating: 15}
	case t.Name == "cds.hana.REAL":
		return room{floating: 6}
	case t.Name == "cds.hana.SMALLDECIMAL":
		return room{floating: 16}
	case t.Precision == 0:
		return room{floating: floatingDigits}
	}
	return room{whole: t.Precision - t.Scale, fraction: t.Scale}
}

// longest is the length of the type's longest value, written as text.
func (t Type) longest() int {
	switch t.Name {
	case "cds.LargeString", "cds.LargeBinary":
		return unlimited
	case "cds.UUID":
		return 36
	case "cds.Date":
		return len("2024-12-31")
	case "cds.Time":
		return len("23:59:59")
	case "cds.DateTime":
		return len("2024-12-31 23:59:59")
	case "cds.Timestamp":
		return len("2024-12-31 23:59:59.9999999")
	case "cds.Boolean":
		return len("FALSE")
	case "cds.hana.TINYINT":
		return len("255")
	}
	if !t.Family().isNumeric() {
		if t.Length == 0 {
			return MaxTextLength
		}
		return t.Length
	}
	digits := t.digits()
	switch {
	case digits.floating > 0:
		return digits.floating + len("-.E+6144")
	case digits.fraction > 0:
		return len("-.") + max(digits.whole, 1) + digits.fraction
	}
	return len("-") + digits.whole
}
