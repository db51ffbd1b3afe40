package slicing

// Deployed flows are named after what this file computes. Any change to it would reload their data.

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// identity is a digest of the diagram, which has one form for each set.
func identity(s *set, digests map[*set]string) string {
	return fold(s, digests, func(s *set, digestOf func(*set) string) string {
		if s.axis == nil {
			return strconv.FormatBool(s == everything)
		}
		var framed []byte
		add := func(texts ...string) {
			for _, text := range texts {
				framed = append(append(strconv.AppendInt(framed, int64(len(text)), 10), ':'), text...)
			}
		}
		add(s.axis.Name, string(s.axis.mode), s.axis.like, digestOf(s.null), digestOf(s.parts[0]))
		for i, c := range s.cuts {
			add([...]string{justBefore: "before", justAfter: "after"}[c.side], c.value, digestOf(s.parts[i+1]))
		}
		digest := sha256.Sum256(framed)
		return hex.EncodeToString(digest[:])
	})
}

const maxHint = 20

// hint words the first values of a set on each of its axes.
func hint(s *set) string {
	var words []string
	for s.axis != nil {
		first := s.branches()[0]
		if word := s.axis.hint(first); word != "" {
			words = append(words, word)
		}
		s = first.then
	}
	text := strings.Join(strings.FieldsFunc(strings.ToUpper(strings.Join(words, "_")), func(r rune) bool {
		return (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}), "_")
	if text == "" {
		return "PART"
	}
	return strings.TrimRight(text[:min(len(text), maxHint)], "_")
}

func (a *axis) hint(b branch) string {
	switch {
	case len(b.spans) == 0:
		return "NULL"
	case a.mode == modeLike && b.null, b.spans[0] == span{bottom, top}:
		return ""
	case a.mode == modeLike:
		return "LIKE_" + a.like
	}
	first, last := b.spans[0], b.spans[len(b.spans)-1]
	if value, single := a.only(first); single && value == "" {
		return "BLANK"
	}
	if len(b.spans) == 1 {
		return a.spanHint(first)
	}
	if first.from == bottom && last.to == top {
		return "NOT_" + a.spanHint(span{first.to, b.spans[1].from})
	}
	return a.spanHint(first) + "_ETC"
}

func (a *axis) spanHint(values span) string {
	from, to := a.word(values.from.value), a.word(values.to.value)
	if value, single := a.only(values); single {
		return a.word(value)
	}
	switch {
	case values.from == bottom:
		return [...]string{justBefore: "LT_", justAfter: "LE_"}[values.to.side] + to
	case values.to == top:
		return [...]string{justBefore: "GE_", justAfter: "GT_"}[values.from.side] + from
	}
	if period := calendarHint(from, to); period != "" && values.from.side == justBefore && values.to.side == justBefore {
		return period
	}
	// Long keys would fill the hint with their leading zeros.
	if len(from)+len(to) >= maxHint && strings.HasPrefix(from, "0") {
		from, to = cmp.Or(strings.TrimLeft(from, "0"), "0"), strings.TrimLeft(to, "0")
	}
	return from + "_" + to
}

func (a *axis) word(value string) string {
	switch {
	case a.isNumeric():
		return strings.NewReplacer("-", "M", ".", "P").Replace(value)
	case a.mode == modeDate, a.mode == modeTime, a.mode == modeTimestamp:
		return strings.NewReplacer("-", "", ":", "").Replace(strings.TrimSuffix(value, " 00:00:00"))
	}
	return value
}

// calendarHint names a span of days that is one day, month, quarter or year.
func calendarHint(from, to string) string {
	start, err := time.Parse(dayLayout, from)
	if err != nil {
		return ""
	}
	lasts := func(months int) bool {
		return start.Day() == 1 && int(start.Month()-1)%months == 0 && start.AddDate(0, months, 0).Format(dayLayout) == to
	}
	switch {
	case start.AddDate(0, 0, 1).Format(dayLayout) == to:
		return from
	case lasts(1):
		return start.Format(monthLayout)
	case lasts(3):
		return fmt.Sprintf("%04dQ%d", start.Year(), start.Month()/3+1)
	case lasts(12):
		return start.Format(yearLayout)
	}
	return ""
}
