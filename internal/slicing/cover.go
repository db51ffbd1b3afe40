package slicing

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// finish proves that no row is in two drafts, and adds the slice of the rows that are in none.
func (s *splitter) finish(drafts []draft) (Result, error) {
	result := Result{Horizon: s.horizon}
	var axes []*axis
	for _, name := range slices.Sorted(maps.Keys(s.axes)) {
		axes, result.Columns = append(axes, s.axes[name]), append(result.Columns, s.axes[name].Column)
	}
	problems := s.separate(drafts, axes)
	sets, outside := make([]*set, len(drafts)), make([]*set, len(drafts))
	sizes, totalSize := map[*set]int{}, 0
	for i, d := range drafts {
		sets[i], outside[i], totalSize = d.set, s.without(everything, d.set), totalSize+size(d.set, sizes)
	}
	if s.exhausted() || totalSize > maxWork/10 {
		return Result{}, problem.New("the slices cross each other in too many ways to check; use fewer columns or patterns in a slice")
	}
	if problems != nil {
		return Result{}, problems.Err()
	}
	w := newWeigher()
	restWeight := big.NewInt(1)
	for _, d := range drafts {
		weight := w.weigh(d.set)
		restWeight.Sub(restWeight, weight)
		result.Slices = append(result.Slices, Slice{Hint: hint(d.set), Identity: identity(weight), Label: d.label, Rows: d.rows, factors: []*set{d.set}})
	}
	if factors := s.remainder(sets, outside, totalSize); factors != nil {
		result.Slices = append(result.Slices, Slice{Hint: "REST", Identity: identity(restWeight), Remainder: true, Rows: s.remainderRows, factors: factors})
	}
	result.Notes = s.notes
	return result, nil
}

// separate refuses drafts that overlap or are empty. Where only the data can tell, because of a pattern, the later one gives way.
func (s *splitter) separate(drafts []draft, axes []*axis) problem.List {
	given, reach := slices.Clone(drafts), make([]*set, len(drafts))
	for i, d := range drafts {
		reach[i] = s.or(d.set, cmp.Or(d.extra, nothing))
	}
	near := s.neighbours(reach, axes)
	var problems problem.List
	for i := range drafts {
		if problems.Add(s.giveWay(&drafts[i], given[:i], near[i])); sheet.Enough(&problems) {
			return problems
		}
	}
	for i, d := range drafts {
		free := cmp.Or(d.extra, nothing)
		for _, j := range near[i] {
			free = s.without(free, drafts[j].set)
		}
		drafts[i].set = s.or(d.set, free)
	}
	return problems
}

func (s *splitter) giveWay(d *draft, earlier []draft, neighbours []int) error {
	var undecided []*set
	for _, j := range neighbours {
		if j >= len(earlier) || s.exhausted() {
			break
		}
		shared := s.decided(s.and(d.set, earlier[j].set))
		if shared == nothing {
			continue
		}
		if sure := s.certain(shared); sure != nothing {
			return overlap(earlier[j], *d, sure)
		}
		undecided = append(undecided, shared)
		s.note("Patterns may match the same value, so a later slice leaves out what an earlier one takes.")
	}
	if d.set = s.without(d.set, s.anyOf(undecided)); s.decided(d.set) == nothing {
		return d.place.Errorf("%s is empty: no value is left for it; mend it or take it out", d.name)
	}
	return nil
}

func (s *splitter) note(note string) {
	if !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

func overlap(first, second draft, shared *set) error {
	other := first.name
	if first.place != second.place {
		other += " (" + string(first.place) + ")"
	}
	return second.place.Errorf("%s overlaps %s: a row with %s would be loaded twice; let each value be in one slice only%s",
		second.name, other, example(shared), textOrderAdvice(first.set, second.set))
}

// textOrderAdvice explains an overlap that numbers would not have.
func textOrderAdvice(first, second *set) string {
	a := first.axis
	if a == nil || a != second.axis || a.mode != modeText {
		return ""
	}
	lengths := map[int]bool{}
	for _, c := range slices.Concat(first.cuts, second.cuts) {
		if sheet.IsDigits(c.value) {
			lengths[len(c.value)] = true
		}
	}
	if len(lengths) < 2 {
		return ""
	}
	return " (" + a.Name + " is text, where '10' sorts before '5'; --as integer compares numbers)"
}

// example words one row of a set that is not empty.
func example(s *set) string {
	var conditions []string
	for s.axis != nil {
		a, column := s.axis, cqn.Ref(s.axis.Name)
		part := slices.IndexFunc(s.parts, func(part *set) bool { return part != nothing })
		if part < 0 {
			conditions, s = append(conditions, cqn.SQL(column)+" IS NULL"), s.null
			continue
		}
		if a.mode != modeLike {
			conditions = append(conditions, cqn.SQL(a.between(column, a.sample(s.span(part))).flat()...))
		}
		s = s.parts[part]
	}
	if conditions == nil {
		return "any value"
	}
	return strings.Join(conditions, " and ")
}

// sample narrows a span to one value, where one is easily named.
func (a *axis) sample(values span) span {
	if first, found := a.first(values); found {
		return a.point(first)
	}
	if values.to.side == justAfter {
		return a.point(values.to.value)
	}
	if values.from == bottom && values.to != top && a.isNumeric() {
		return a.point(decimal.RequireFromString(values.to.value).Sub(decimal.NewFromInt(1)).String())
	}
	return values
}

// remainder gives the factors of the rows that are in no set; nil where there can be none.
// That is one set, unless it takes far more words than "outside each of the sets". It must be the algebra's last task.
func (s *splitter) remainder(sets, outside []*set, totalSize int) []*set {
	const workPerComparison, leastWork = 40, 100_000
	s.work = max(s.work, maxWork-leastWork-workPerComparison*totalSize)
	rest := s.without(everything, s.anyOf(sets))
	possible := rest
	for _, a := range s.axes {
		if a.NeverNull {
			possible = s.and(possible, s.anyValue(a))
		}
	}
	switch {
	case s.exhausted():
	case possible == nothing:
		return nil
	case size(rest, map[*set]int{}) <= 2*totalSize:
		return []*set{rest}
	}
	return outside
}

// size is about the number of comparisons in a set's predicate.
func size(s *set, sizes map[*set]int) int {
	return fold(s, sizes, func(s *set, sizeOf func(*set) int) int {
		total := len(s.parts)
		for _, b := range s.branches() {
			total = min(total+sizeOf(b.then), maxWork)
		}
		return total
	})
}
