package slicing

import (
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
)

// Predicate is the slice's condition, given the expression for each of the result's columns.
// It is never empty. It may have an OR at its top, so join it with cqn.And.
func (s Slice) Predicate(expressionOf func(column string) cqn.Expr) []cqn.Expr {
	return s.predicate(func(a *axis) cqn.Expr { return a.operand(expressionOf(a.Name)) })
}

// Summary is the predicate for people to read. It leaves out the guard that keeps other text from the cast of --as integer.
func (s Slice) Summary(expressionOf func(column string) cqn.Expr) string {
	return cqn.SQL(s.predicate(func(a *axis) cqn.Expr {
		if a.mode == modeAsInteger {
			return cqn.Call("TO_BIGINT", expressionOf(a.Name))
		}
		return expressionOf(a.Name)
	})...)
}

func (s Slice) predicate(operandOf func(*axis) cqn.Expr) []cqn.Expr {
	terms := make([]condition, len(s.factors))
	for i, factor := range s.factors {
		terms[i] = conditionOf(factor, operandOf, nil)
	}
	if tokens := joined("and", terms...).flat(); len(tokens) > 0 {
		return tokens
	}
	return []cqn.Expr{cqn.Number("1"), cqn.Word("="), cqn.Number("1")}
}

// condition is comparisons joined by one word. With none, it is true.
// Nothing is ever negated as a whole, so a comparison that NULL makes unknown counts as false, as it should.
type condition struct {
	word  string
	terms [][]cqn.Expr
}

func comparison(left cqn.Expr, words string, right ...cqn.Expr) condition {
	tokens := []cqn.Expr{left}
	for word := range strings.FieldsSeq(words) {
		tokens = append(tokens, cqn.Word(word))
	}
	return condition{terms: [][]cqn.Expr{append(tokens, right...)}}
}

func joined(word string, conditions ...condition) condition {
	conditions = slices.DeleteFunc(conditions, func(c condition) bool { return len(c.terms) == 0 })
	if len(conditions) == 1 {
		return conditions[0]
	}
	result := condition{word: word}
	for _, c := range conditions {
		if c.word == word || len(c.terms) == 1 {
			result.terms = append(result.terms, c.terms...)
		} else {
			result.terms = append(result.terms, []cqn.Expr{cqn.Group(c.flat()...)})
		}
	}
	return result
}

// longestChain keeps a long condition shallow: databases nest a chain of ORs, and limit the depth.
const longestChain = 50

func (c condition) flat() []cqn.Expr {
	if len(c.terms) > longestChain {
		bundled := condition{word: c.word}
		for terms := range slices.Chunk(c.terms, longestChain) {
			bundled.terms = append(bundled.terms, []cqn.Expr{cqn.Group(condition{c.word, terms}.flat()...)})
		}
		return bundled.flat()
	}
	var tokens []cqn.Expr
	for i, term := range c.terms {
		if i > 0 {
			tokens = append(tokens, cqn.Word(c.word))
		}
		tokens = append(tokens, term...)
	}
	return tokens
}

// branch is all the values of an axis that lead to the same set.
type branch struct {
	spans []span
	null  bool
	then  *set
}

func (s *set) branches() []branch {
	if s.axis == nil {
		return nil
	}
	var branches []branch
	index := map[*set]int{}
	to := func(then *set) *branch {
		if _, found := index[then]; !found {
			index[then], branches = len(branches), append(branches, branch{then: then})
		}
		return &branches[index[then]]
	}
	for i, part := range s.parts {
		if part != nothing {
			b := to(part)
			b.spans = append(b.spans, s.span(i))
		}
	}
	if s.null != nothing {
		to(s.null).null = true
	}
	return branches
}

// notNull are the columns that an enclosing test has shown to have a value.
func conditionOf(s *set, operandOf func(*axis) cqn.Expr, notNull []string) condition {
	if s.axis == nil {
		return condition{}
	}
	a := s.axis
	operand := operandOf(a)
	var alternatives []condition
	for _, b := range s.branches() {
		test, known := condition{}, notNull
		// "A, or not A and B" is "A or B".
		if a.mode != modeLike || b.then == everything || !slices.Contains(s.parts, everything) {
			if b.null = b.null && !slices.Contains(notNull, a.Name); !b.null {
				known = append(slices.Clip(notNull), a.Name)
			}
			test = a.test(operand, b)
		}
		alternatives = append(alternatives, joined("and", test, conditionOf(b.then, operandOf, known)))
	}
	return joined("or", alternatives...)
}

// bigintDigits is how many digits always fit a BIGINT.
const bigintDigits = 18

// operand is what is compared. As an integer, text that is no number becomes NULL, and the cast never fails.
func (a *axis) operand(column cqn.Expr) cqn.Expr {
	if a.mode != modeAsInteger {
		return column
	}
	lengthWithout := func(leading string) cqn.Expr {
		return cqn.Call("LENGTH", cqn.Call("LTRIM", column, cqn.String(leading)))
	}
	isNumber := joined("and",
		comparison(cqn.Call("LENGTH", column), ">", cqn.Number("0")),
		comparison(lengthWithout("0123456789"), "=", cqn.Number("0")),
		comparison(lengthWithout("0"), "<=", cqn.Number(strconv.Itoa(bigintDigits))))
	return cqn.Group(slices.Concat([]cqn.Expr{cqn.Word("case"), cqn.Word("when")}, isNumber.flat(),
		[]cqn.Expr{cqn.Word("then"), cqn.Call("TO_BIGINT", column), cqn.Word("end")})...)
}

func (a *axis) test(operand cqn.Expr, b branch) condition {
	var alternatives []condition
	if a.mode == modeLike {
		alternatives = append(alternatives, a.likeTest(operand, b.spans[0].to == top))
	} else {
		alternatives = a.spanTests(operand, b.spans)
	}
	if b.null {
		alternatives = append(alternatives, comparison(operand, "is null"))
	}
	return joined("or", alternatives...)
}

// likeEscape is the character that makes the next one of a pattern plain, in SAP's patterns and in ours.
const likeEscape = "#"

func (a *axis) likeTest(operand cqn.Expr, matches bool) condition {
	pattern := []cqn.Expr{cqn.String(a.like)}
	if strings.Contains(a.like, likeEscape) {
		pattern = append(pattern, cqn.Word("escape"), cqn.String(likeEscape))
	}
	if matches {
		return comparison(operand, "like", pattern...)
	}
	return comparison(operand, "not like", pattern...)
}

// spanTests puts single values into one list, and joins spans that only single values part.
func (a *axis) spanTests(operand cqn.Expr, spans []span) []condition {
	var singles []cqn.Expr
	var ranges []condition
	for i := 0; i < len(spans); i++ {
		values := spans[i]
		if value, single := a.only(values); single {
			singles = append(singles, a.literal(value))
			continue
		}
		var holes []cqn.Expr
		if least, single := a.only(span{bottom, values.from}); single {
			holes, values.from = append(holes, a.literal(least)), bottom
		}
		for ; i+1 < len(spans); i++ {
			hole, single := a.only(span{values.to, spans[i+1].from})
			if !single {
				break
			}
			holes, values.to = append(holes, a.literal(hole)), spans[i+1].to
		}
		test := listTest(operand, "!=", "not in", holes)
		if values != (span{bottom, top}) || holes == nil {
			test = joined("and", a.between(operand, values), test)
		}
		ranges = append(ranges, test)
	}
	return append(ranges, listTest(operand, "=", "in", singles))
}

func listTest(operand cqn.Expr, forOne, forMany string, values []cqn.Expr) condition {
	switch len(values) {
	case 0:
		return condition{}
	case 1:
		return comparison(operand, forOne, values[0])
	}
	return comparison(operand, forMany, cqn.List(values...))
}

func (a *axis) between(operand cqn.Expr, values span) condition {
	if value, single := a.only(values); single {
		return comparison(operand, "=", a.literal(value))
	}
	if values == (span{bottom, top}) {
		return comparison(operand, "is not null")
	}
	var lower, upper condition
	if values.from != bottom {
		lower = comparison(operand, [...]string{justBefore: ">=", justAfter: ">"}[values.from.side], a.literal(values.from.value))
	}
	if values.to != top {
		upper = comparison(operand, [...]string{justBefore: "<", justAfter: "<="}[values.to.side], a.literal(values.to.value))
	}
	return joined("and", lower, upper)
}

// Dates and times are plain strings, as SAP's editor writes them.
func (a *axis) literal(value string) cqn.Expr {
	switch {
	case a.isNumeric():
		return cqn.Number(value)
	case a.mode == modeBoolean:
		return cqn.Value(cqn.LiteralBoolean, value)
	case a.mode == modeBinary:
		return cqn.Value(cqn.LiteralBinary, value)
	}
	return cqn.String(value)
}
