package slicing

// Deployed flows are named after what this file computes. Any change to it would reload their data.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"time"
)

// weigher gives each set a weight, modulo a prime, that tells it from all other sets as a hash would.
// Each cut has a position that is hashed from it, a span weighs the distance between its ends, NULL weighs what
// is left up to 1, and the weights of different axes multiply. So weights add up over sets that do not overlap,
// and the remainder's is known without building it.
type weigher struct{ done map[*set]*big.Int }

func newWeigher() weigher {
	return weigher{map[*set]*big.Int{everything: big.NewInt(1), nothing: big.NewInt(0)}}
}

// reduce takes a number modulo the prime 2^127 - 1.
func reduce(number *big.Int) *big.Int {
	prime := new(big.Int).Lsh(big.NewInt(1), 127)
	return number.Mod(number, prime.Sub(prime, big.NewInt(1)))
}

func (w weigher) weigh(s *set) *big.Int {
	return fold(s, w.done, func(s *set, weightOf func(*set) *big.Int) *big.Int {
		total, from := new(big.Int), new(big.Int)
		add := func(to *big.Int, part *set) {
			total.Add(total, from.Mul(from.Sub(to, from), weightOf(part)))
			from = to
		}
		for i, part := range s.parts {
			add(s.axis.position(s.span(i).to), part)
		}
		add(big.NewInt(1), s.null)
		return reduce(total)
	})
}

func (a *axis) position(c cut) *big.Int {
	var framed []byte
	for _, text := range []string{a.Name, string(a.mode), a.like, [...]string{justBefore: "before", justAfter: "after", aboveAll: "top"}[c.side], c.value} {
		framed = fmt.Appendf(framed, "%d:%s", len(text), text)
	}
	digest := sha256.Sum256(framed)
	return new(big.Int).SetBytes(digest[:])
}

func identity(weight *big.Int) string { return fmt.Sprintf("%032x", reduce(new(big.Int).Set(weight))) }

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
