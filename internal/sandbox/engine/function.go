package engine

import (
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
)

// function is one of HANA's, which gives NULL where any argument is NULL.
type function struct {
	// params has a letter for each argument: t text (or any value, as text), i integer, n number, m date or time, b binary.
	// Those after a blank may be left out.
	params string
	// do gives a string, an int, an int64, a decimal, a float64, a bool, a time, bytes or nil.
	do func(a arguments) (any, error)
}

var functions = sync.OnceValue(func() map[string]function {
	all := numberFunctions()
	maps.Copy(all, textFunctions())
	maps.Copy(all, momentFunctions())
	return all
})

// total is a function that cannot fail.
func total[T any](params string, do func(a arguments) T) function {
	return function{params, func(a arguments) (any, error) { return do(a), nil }}
}

// arguments are the stored values of one call.
type arguments struct {
	values   []driver.Value
	operands []operand
	result   cqn.Type
}

func (a arguments) has(i int) bool               { return i < len(a.values) }
func (a arguments) text(i int) string            { return format(a.values[i], a.operands[i].Type) }
func (a arguments) number(i int) decimal.Decimal { return exact(a.values[i]) }
func (a arguments) moment(i int) time.Time       { return momentOf(a.values[i]) }

func (a arguments) integer(i int) int {
	n, _ := a.values[i].(int64)
	return int(n)
}

func (a arguments) float(i int) float64 {
	if f, isFloat := a.values[i].(float64); isFloat {
		return f
	}
	return a.number(i).InexactFloat64()
}

func (a arguments) bytes(i int) []byte {
	data, _ := a.values[i].([]byte)
	return data
}

func (a arguments) textOr(i int, otherwise string) string {
	if a.has(i) {
		return a.text(i)
	}
	return otherwise
}

// apply calls a function or an arithmetic operator.
func (c *compiler) apply(name string, result cqn.Type, operands ...operand) string {
	f, known := functions()[name]
	required, optional, _ := strings.Cut(f.params, " ")
	if !known {
		return c.fail(Unsupportedf("the function %s", name))
	}
	if len(operands) < len(required) || len(operands) > len(required+optional) {
		return c.fail(Unsupportedf("%s with this number of arguments (%d)", name, len(operands)))
	}
	if slices.ContainsFunc(operands, func(o operand) bool { return o.Name == "" }) {
		return "NULL"
	}
	sql := make([]string, len(operands))
	for i, o := range operands {
		to := o.Type
		switch kind := (required + optional)[i]; {
		case kind == 'i':
			to = integerType
		case kind == 'b':
			to = binaryType
		case kind == 'n' && !isNumber(to):
			to = decimalType
		case kind == 'm' && !isMoment(to):
			to = timestampType
		}
		sql[i], operands[i].Type = c.widen(o, to), to
	}
	return c.callback(func(values []driver.Value) (any, error) {
		if slices.Contains(values, nil) {
			return nil, nil
		}
		value, err := f.do(arguments{values, operands, result})
		if err != nil {
			return nil, err
		}
		return store(value, result)
	}, sql...)
}

// store gives a function's result as its type is stored.
func store(value any, t cqn.Type) (any, error) {
	switch value := value.(type) {
	case int:
		return int64(value), nil
	case decimal.Decimal:
		if t.Family() == cqn.FamilyText { // such as ABS of a text
			return value.String(), nil
		}
		return fitNumber(value, t)
	case float64:
		return fitFloat(value)
	case time.Time:
		return fitMoment(value, t)
	case string:
		if len(value) > longestText {
			return nil, fmt.Errorf("a text of %d bytes is too long", len(value))
		}
	}
	return value, nil
}
