package engine

import (
	"errors"
	"math"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
)

var errDivisionByZero = errors.New("division by zero")

func numberFunctions() map[string]function {
	type exactly = func(x, y decimal.Decimal) decimal.Decimal
	arithmetic := func(exact exactly, inexact func(x, y float64) float64) function {
		return total("nn", func(a arguments) any {
			if a.result.Family() == cqn.FamilyFloat {
				return inexact(a.float(0), a.float(1))
			}
			return exact(a.number(0), a.number(1))
		})
	}
	unary := func(do func(decimal.Decimal) decimal.Decimal) function {
		return total("n", func(a arguments) decimal.Decimal { return do(a.number(0)) })
	}
	bitwise := func(do func(x, y int) int) function {
		return total("ii", func(a arguments) decimal.Decimal { return decimal.NewFromInt(int64(do(a.integer(0), a.integer(1)))) })
	}
	all := map[string]function{
		"+": arithmetic(decimal.Decimal.Add, func(x, y float64) float64 { return x + y }),
		"-": arithmetic(decimal.Decimal.Sub, func(x, y float64) float64 { return x - y }),
		"*": arithmetic(decimal.Decimal.Mul, func(x, y float64) float64 { return x * y }),
		"/": {"nn", divide},
		"NDIV0": {"nn", func(a arguments) (any, error) {
			if a.number(1).IsZero() {
				return decimal.Zero, nil
			}
			return divide(a)
		}},
		"MOD": {"nn", func(a arguments) (any, error) {
			if a.number(1).IsZero() {
				return nil, errDivisionByZero
			}
			return a.number(0).Mod(a.number(1)), nil
		}},
		"ROUND":   {"n it", round},
		"UMINUS":  unary(decimal.Decimal.Neg),
		"ABS":     unary(decimal.Decimal.Abs),
		"CEIL":    unary(decimal.Decimal.Ceil),
		"CEILING": unary(decimal.Decimal.Ceil),
		"FLOOR":   unary(decimal.Decimal.Floor),
		"SIGN":    total("n", func(a arguments) int { return a.number(0).Sign() }),
		"BITAND":  bitwise(func(x, y int) int { return x & y }),
		"BITOR":   bitwise(func(x, y int) int { return x | y }),
		"BITXOR":  bitwise(func(x, y int) int { return x ^ y }),
		"POWER":   total("nn", func(a arguments) float64 { return math.Pow(a.float(0), a.float(1)) }),
		"LOG":     total("nn", func(a arguments) float64 { return math.Log(a.float(1)) / math.Log(a.float(0)) }),
		"ATAN2":   total("nn", func(a arguments) float64 { return math.Atan2(a.float(0), a.float(1)) }),
	}
	for name, do := range map[string]func(float64) float64{
		"SQRT": math.Sqrt, "EXP": math.Exp, "LN": math.Log, "SIN": math.Sin, "COS": math.Cos, "TAN": math.Tan,
		"ASIN": math.Asin, "ACOS": math.Acos, "ATAN": math.Atan, "SINH": math.Sinh, "COSH": math.Cosh, "TANH": math.Tanh,
	} {
		all[name] = total("n", func(a arguments) float64 { return do(a.float(0)) })
	}
	return all
}

// divide never divides as whole numbers do: 7/2 is 3.5. A fixed decimal is cut off after its places.
func divide(a arguments) (any, error) {
	x, y := a.number(0), a.number(1)
	switch {
	case y.IsZero():
		return nil, errDivisionByZero
	case a.result.Family() == cqn.FamilyFloat:
		return a.float(0) / a.float(1), nil
	}
	places := a.result.Scale
	if a.result.Precision == 0 {
		places = floatingDigits + 2 - wholeDigits(x) + wholeDigits(y)
	}
	quotient, _ := x.QuoRem(y, int32(places))
	return quotient, nil
}

func round(a arguments) (any, error) {
	d, places := a.number(0), int32(0)
	if a.has(1) {
		places = int32(max(-mostExponent, min(a.integer(1), mostExponent)))
	}
	switch mode := a.textOr(2, "round_half_up"); mode {
	case "round_half_up":
		return d.Round(places), nil
	case "round_half_even":
		return d.RoundBank(places), nil
	case "round_half_down":
		if down := d.RoundDown(places); d.Sub(down).Abs().Equal(decimal.New(5, -places-1)) {
			return down, nil
		}
		return d.Round(places), nil
	case "round_up":
		return d.RoundUp(places), nil
	case "round_down":
		return d.RoundDown(places), nil
	case "round_ceiling":
		return d.RoundCeil(places), nil
	case "round_floor":
		return d.RoundFloor(places), nil
	default:
		return nil, Unsupportedf("the rounding mode %s", quoted(mode))
	}
}
