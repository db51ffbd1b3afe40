package cqn

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Function is what dspgen knows of a function of HANA. The zero value stands for an unknown one.
type Function struct {
	Known bool
	// Aggregate folds rows into one, unless it has OVER.
	Aggregate bool
	// Window must have OVER.
	Window bool
	// Volatile gives another value in another run: NOW, RAND, SYSUUID.
	Volatile bool
	// Random gives another value for each row too.
	Random bool
	// Bare may be written without brackets: CURRENT_DATE.
	Bare bool
	// Keywords are the words that may stand among its arguments.
	Keywords []string

	result typeRule
	nulls  nullRule
}

// LookupFunction finds a function by name, in any letter case.
func LookupFunction(name string) Function { return functions()[strings.ToUpper(name)] }

// FunctionNames lists the known functions, sorted.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }

type typeRule func(args []*Node) Type

type nullRule uint8

const (
	mayBeNull nullRule = iota
	neverNull
	nullIfAnyIs
	nullIfAllAre
)

var functions = sync.OnceValue(func() map[string]Function {
	table := map[string]Function{}
	add := func(f Function, result typeRule, nulls nullRule, names string) {
		f.Known, f.result, f.nulls = true, result, nulls
		for name := range strings.FieldsSeq(names) {
			table[name] = f
		}
	}
	scalar := func(result typeRule, names string) { add(Function{}, result, nullIfAnyIs, names) }
	withKeywords := func(result typeRule, nulls nullRule, names, keywords string) {
		add(Function{Keywords: strings.Fields(keywords)}, result, nulls, names)
	}
	aggregate, window, clock := Function{Aggregate: true}, Function{Window: true}, Function{Volatile: true, Bare: true}

	add(aggregate, always(bigintType), neverNull, "COUNT")
	add(aggregate, sumType, mayBeNull, "SUM")
	add(aggregate, likeFirst, mayBeNull, "MIN MAX FIRST_VALUE LAST_VALUE NTH_VALUE")
	add(aggregate, fractionType, mayBeNull, "AVG MEDIAN STDDEV STDDEV_POP STDDEV_SAMP VAR VAR_POP VAR_SAMP")
	add(aggregate, always(doubleType), mayBeNull, "CORR CORR_SPEARMAN")
	add(aggregate, always(textType(MaxTextLength)), mayBeNull, "STRING_AGG")
	add(window, always(bigintType), neverNull, "ROW_NUMBER RANK DENSE_RANK NTILE")
	add(window, always(doubleType), neverNull, "CUME_DIST PERCENT_RANK")
	add(window, commonOf(func(i, _ int) bool { return i != 1 }), mayBeNull, "LAG LEAD")
	add(window, always(doubleType), mayBeNull, "CUBIC_SPLINE_APPROX WEIGHTED_AVG")
	add(window, always(bigintType), mayBeNull, "BINNING")
	add(Function{Window: true, Volatile: true, Random: true}, always(bigintType), mayBeNull, "RANDOM_PARTITION")

	add(clock, always(dateType), neverNull, "CURRENT_DATE CURRENT_UTCDATE")
	add(clock, always(timeType), neverNull, "CURRENT_TIME CURRENT_UTCTIME")
	add(clock, always(timestampType), neverNull, "CURRENT_TIMESTAMP CURRENT_UTCTIMESTAMP")
	add(clock, always(textType(256)), neverNull, "CURRENT_USER SESSION_USER CURRENT_SCHEMA")
	add(Function{Volatile: true}, always(timestampType), neverNull, "NOW")
	add(Function{Volatile: true}, always(textType(MaxTextLength)), mayBeNull, "SESSION_CONTEXT")
	add(Function{Volatile: true, Random: true}, always(doubleType), neverNull, "RAND RAND_SECURE")
	add(Function{Volatile: true, Random: true, Bare: true}, always(binaryType(16)), neverNull, "SYSUUID")
	add(Function{Volatile: true, Random: true}, always(binaryType(16)), neverNull, "NEWUID")

	scalar(always(integerType), `TO_INT TO_INTEGER LENGTH LOCATE INSTR ASCII UNICODE SIGN BITCOUNT WIDTH_BUCKET IS_SQL_INJECTION_SAFE
		YEAR MONTH DAYOFMONTH DAYOFYEAR HOUR MINUTE WEEK WEEKDAY DAYS_BETWEEN MONTHS_BETWEEN YEARS_BETWEEN WORKDAYS_BETWEEN`)
	scalar(always(bigintType), "TO_BIGINT SECONDS_BETWEEN NANO100_BETWEEN")
	scalar(always(Type{Name: "cds.hana.SMALLINT"}), "TO_SMALLINT")
	scalar(always(Type{Name: "cds.hana.TINYINT"}), "TO_TINYINT")
	scalar(always(Type{Name: "cds.hana.REAL"}), "TO_REAL")
	scalar(always(Type{Name: "cds.hana.SMALLDECIMAL"}), "TO_SMALLDECIMAL")
	scalar(always(doubleType), "TO_DOUBLE ACOS ASIN ATAN ATAN2 COS COSH COT EXP LN LOG POWER SIN SINH SQRT TAN TANH")
	scalar(toDecimalType, "TO_DECIMAL")
	scalar(always(decimalType(9, 7)), "SECOND")
	scalar(numeric(likeFirst), "ABS UMINUS BITNOT")
	scalar(numeric(roundType), "CEIL CEILING FLOOR")
	scalar(numeric(commonOfAll), "MOD")
	scalar(commonOfAll, "BITAND BITOR BITXOR GREATEST LEAST")
	scalar(quotientOfArgs, "NDIV0")
	withKeywords(numeric(roundType), nullIfAnyIs, "ROUND", "round_half_up round_half_down round_half_even round_up round_down round_ceiling round_floor")

	scalar(always(booleanType), "TO_BOOLEAN CONTAINS")
	scalar(always(timeType), "TO_TIME")
	scalar(always(Type{Name: "cds.DateTime"}), "TO_SECONDDATE")
	scalar(always(timestampType), "ADD_SECONDS ADD_NANO100 LOCALTOUTC UTCTOLOCAL")
	scalar(always(dateType), "LAST_DAY NEXT_DAY ADD_WORKDAYS")
	scalar(shiftedDateType, "ADD_DAYS ADD_MONTHS ADD_MONTHS_LAST ADD_YEARS")
	// ABAP's initial date, 00000000 or blank, need not come out as a date.
	add(Function{}, always(dateType), mayBeNull, "TO_DATE")
	add(Function{}, always(timestampType), mayBeNull, "TO_TIMESTAMP")
	withKeywords(extractType, nullIfAnyIs, "EXTRACT", "year month day hour minute second from")

	scalar(toTextType, "TO_NVARCHAR TO_VARCHAR TO_CHAR")
	scalar(asText, `UPPER LOWER UCASE LCASE INITCAP ABAP_UPPER ABAP_LOWER LTRIM RTRIM SUBSTR_AFTER SUBSTR_BEFORE`)
	withKeywords(trimType, nullIfAnyIs, "TRIM", "leading trailing both from")
	scalar(cutTo(1), "LEFT RIGHT")
	scalar(cutTo(2), "SUBSTRING SUBSTR")
	scalar(paddedType, "LPAD RPAD TO_FIXEDCHAR ABAP_NUMC ABAP_ALPHANUM")
	scalar(concatType, "CONCAT")
	scalar(replaceType, "REPLACE")
	scalar(always(textType(1)), "CHAR NCHAR")
	scalar(always(textType(4)), "SOUNDEX")
	scalar(always(textType(7)), "QUARTER")
	scalar(always(textType(8)), "TO_DATS ISOWEEK")
	scalar(always(textType(9)), "DAYNAME MONTHNAME")
	scalar(hexType, "BINTOHEX")
	scalar(always(textType(MaxTextLength)), "BINTOSTR ESCAPE_DOUBLE_QUOTES ESCAPE_SINGLE_QUOTES")
	scalar(always(Type{Name: "cds.LargeString"}), "TO_CLOB TO_NCLOB")
	scalar(always(Type{Name: "cds.LargeBinary"}), "TO_BLOB")
	scalar(always(binaryType(MaxBinaryLength)), "TO_BINARY TO_VARBINARY HEXTOBIN STRTOBIN")
	scalar(always(binaryType(32)), "HASH_SHA256")
	scalar(always(binaryType(16)), "HASH_MD5")
	withKeywords(always(textType(MaxTextLength)), mayBeNull, "REPLACE_REGEXPR SUBSTR_REGEXPR SUBSTRING_REGEXPR", "flag in with from occurrence all group")
	withKeywords(always(integerType), mayBeNull, "LOCATE_REGEXPR OCCURRENCES_REGEXPR", "start after flag in from occurrence group")

	add(Function{}, commonOfAll, nullIfAllAre, "COALESCE IFNULL")
	add(Function{}, likeFirst, mayBeNull, "NULLIF")
	add(Function{}, commonOf(func(i, n int) bool { return i > 0 && (i%2 == 0 || i == n-1) }), mayBeNull, "MAP")
	add(Function{}, always(decimalFloatType), mayBeNull, "CONVERT_CURRENCY CONVERT_UNIT")
	add(Function{}, always(textType(MaxTextLength)), mayBeNull, "XMLEXTRACT XMLEXTRACTVALUE JSON_VALUE")
	return table
})

func always(t Type) typeRule { return func([]*Node) Type { return t } }

func argType(args []*Node, i int) Type {
	if i < 0 || i >= len(args) {
		return Type{}
	}
	return args[i].Type
}

// argSize gives an argument that is a literal size, such as the 4 of LEFT(x, 4).
func argSize(args []*Node, i int) (int, bool) {
	if i >= len(args) || args[i].Op != OpValue {
		return 0, false
	}
	size, err := strconv.ParseUint(args[i].Text, 10, 16)
	return int(size), err == nil
}

func likeFirst(args []*Node) Type { return argType(args, 0) }

func commonOf(counts func(i, n int) bool) typeRule {
	return func(args []*Node) Type {
		var values []*Node
		for i, arg := range args {
			if counts(i, len(args)) {
				values = append(values, arg)
			}
		}
		return commonOfAll(values)
	}
}

// numeric is for a function that reads text as a number.
func numeric(rule typeRule) typeRule {
	return func(args []*Node) Type {
		if t := rule(args); t.Family() != FamilyText {
			return t
		}
		return decimalFloatType
	}
}

// A sum is declared as wide as its family goes, so that no total overflows its column.
func sumType(args []*Node) Type {
	switch t := likeFirst(args); {
	case t.Family() == FamilyInteger:
		return bigintType
	case t.Precision > 0:
		return decimalType(MaxPrecision, t.Scale)
	}
	return fractionType(args)
}

func fractionType(args []*Node) Type {
	switch t := likeFirst(args); {
	case t.Name == "":
		return t
	case t.Family() == FamilyFloat:
		return doubleType
	}
	return decimalFloatType
}

func quotientOfArgs(args []*Node) Type {
	if len(args) != 2 {
		return Type{}
	}
	return arithmeticType("/", args[0], args[1])
}

// Rounding keeps the scale, and may carry into one more digit.
func roundType(args []*Node) Type {
	t := likeFirst(args)
	if t.Precision > 0 {
		t.Precision = min(t.Precision+1, MaxPrecision)
	}
	return t
}

func toDecimalType(args []*Node) Type {
	precision, sized := argSize(args, 1)
	if scale, _ := argSize(args, 2); sized {
		return decimalType(precision, scale)
	}
	return decimalFloatType
}

func shiftedDateType(args []*Node) Type {
	if t := likeFirst(args); t.Family() == FamilyTimestamp || t.Name == "" {
		return t
	}
	return dateType
}

func extractType(args []*Node) Type {
	if len(args) > 0 && args[0].Text == "second" {
		return decimalType(9, 7)
	}
	return integerType
}

func asText(args []*Node) Type { return likeFirst(args).asText() }

func trimType(args []*Node) Type { return argType(args, len(args)-1).asText() }

// A format can spell a month or a day out, so it has no tight bound.
func toTextType(args []*Node) Type {
	t := asText(args)
	if len(args) > 1 {
		return textType(max(100, t.Length, 3*argType(args, 1).Length))
	}
	if t.Name == "" {
		return textType(MaxTextLength)
	}
	return t
}

func cutTo(position int) typeRule {
	return func(args []*Node) Type {
		if t := likeFirst(args); t.Family() == FamilyBinary {
			return t
		}
		t := asText(args)
		if size, known := argSize(args, position); known && (t.Length == 0 || size < t.Length) {
			return textType(size)
		}
		return t
	}
}

func paddedType(args []*Node) Type {
	if size, known := argSize(args, 1); known {
		return textType(size)
	}
	return textType(MaxTextLength)
}

func replaceType(args []*Node) Type {
	t := asText(args)
	if t.Length == 0 {
		return t
	}
	if grows := argType(args, 2).asText().Length; grows > 0 {
		return textType(t.Length * grows)
	}
	return textType(MaxTextLength)
}

func hexType(args []*Node) Type {
	if t := likeFirst(args); t.Family() == FamilyBinary && t.Length > 0 {
		return textType(2 * t.Length)
	}
	return textType(MaxTextLength)
}
