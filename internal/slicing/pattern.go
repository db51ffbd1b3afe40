package slicing

import (
	"regexp"
	"strings"
	"unicode"

	"dspgen/internal/sheet"
)

// maxPatterns bounds the patterns that are no range, since each later slice must name all the earlier ones.
const maxPatterns = 200

// pattern is one of SAP's: * is any text, + is one character, and # makes the next one plain.
type pattern struct {
	like, expression string
	// prefix is the plain text before the first wildcard, and rest is like without it.
	prefix []rune
	rest   string
}

func parsePattern(text string) pattern {
	var p pattern
	escaped, afterStar := false, false
	for i, r := range text {
		like, expression, plain := string(r), regexp.QuoteMeta(string(r)), true
		switch {
		case escaped:
		case r == '#' && i < len(text)-1:
			escaped = true
			continue
		case r == '*' && afterStar:
			continue
		case r == '*':
			like, expression, plain = "%", ".*", false
		case r == '+':
			like, expression, plain = "_", ".", false
		}
		if plain && strings.ContainsRune("%_"+likeEscape, r) {
			like = likeEscape + like
		}
		if plain && p.rest == "" {
			p.prefix = append(p.prefix, r)
		} else {
			p.rest += like
		}
		p.like, p.expression, escaped, afterStar = p.like+like, p.expression+expression, false, like == "%"
	}
	return p
}

// matching is the rows whose value matches the pattern in a cell.
func (s *splitter) matching(r reader, cell sheet.Cell) (*set, error) {
	const longestPattern = 1000
	if r.mode != modeText {
		return nil, cell.Place().Errorf("a pattern needs a text column, and %s is %s; use BT", r.Name, r.typeName())
	}
	if len(cell.Text()) > longestPattern || strings.ContainsFunc(cell.Text(), unicode.IsControl) {
		return nil, cell.Place().Errorf("%.60q is too long for a pattern, or has a control character; type it again", cell.Text())
	}
	p := parsePattern(cell.Text())
	if p.rest == "" {
		cell.Raw = string(p.prefix)
		exact, err := s.equal(r, cell)
		return exact.values, err
	}
	if r.tooLong(string(p.prefix)) {
		return nil, r.misfit(cell, "is too long")
	}
	values, isRange := span{r.before(string(p.prefix)), top}, p.rest == "%"
	if last := len(p.prefix) - 1; last >= 0 {
		// The text that follows all those with the prefix must be one that can be written.
		if p.prefix[last]++; unicode.IsGraphic(p.prefix[last]) {
			values.to = r.before(string(p.prefix))
		} else {
			isRange = false
		}
	}
	if isRange {
		return s.within(r.axis, values), nil
	}
	key := [2]string{r.Name, p.like}
	if s.patterns[key] == nil {
		if len(s.patterns) == maxPatterns {
			return nil, cell.Place().Errorf("there are more than %d patterns that are not a prefix, which is the limit; use ranges", maxPatterns)
		}
		s.patterns[key] = &axis{Column: r.Column, mode: modeLike, like: p.like, matcher: regexp.MustCompile("(?s)^" + p.expression + "$")}
	}
	matches := s.patterns[key]
	return s.and(s.within(r.axis, values), s.within(matches, matches.point("true"))), nil
}

// decided is the same set, less the patterns on columns whose value it fixes.
func (s *splitter) decided(rows *set) *set {
	if len(s.patterns) == 0 {
		return rows
	}
	return fold(rows, map[*set]*set{}, func(rows *set, resultOf func(*set) *set) *set {
		return s.mapParts(rows, func(values *span, part *set) *set {
			if values != nil && rows.axis.mode == modeText {
				if value, single := rows.axis.only(*values); single {
					return s.given(resultOf(part), rows.axis.Name, value)
				}
			}
			return resultOf(part)
		})
	})
}

func (s *splitter) given(rows *set, column, value string) *set {
	return s.assume(rows, func(pattern *axis, no, yes *set) *set {
		switch {
		case pattern.Name != column:
			return nil
		case pattern.matcher.MatchString(value):
			return yes
		}
		return no
	})
}

// certain is the rows that are in the set whether or not they match its patterns.
func (s *splitter) certain(rows *set) *set {
	return s.assume(rows, func(_ *axis, no, yes *set) *set { return s.and(no, yes) })
}

// assume replaces each test of a pattern by what outcome gives, unless that is nil.
func (s *splitter) assume(rows *set, outcome func(pattern *axis, no, yes *set) *set) *set {
	return fold(rows, map[*set]*set{}, func(rows *set, resultOf func(*set) *set) *set {
		if rows.axis != nil && rows.axis.mode == modeLike {
			if result := outcome(rows.axis, resultOf(rows.parts[0]), resultOf(rows.parts[1])); result != nil {
				return result
			}
		}
		return s.mapParts(rows, func(_ *span, part *set) *set { return resultOf(part) })
	})
}
