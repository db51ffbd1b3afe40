package slicing

import (
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// finish proves that no row is in two drafts, and adds the slice of the rows that are in none.
func (s *splitter) finish(drafts []draft) (Result, error) {
	var problems problem.List
	covered := s.cover(drafts, &problems)
	for i := range drafts {
		d := &drafts[i]
		if d.extra != nil && d.extra != nothing {
			free := s.without(d.extra, covered)
			d.set, covered = s.or(d.set, free), s.or(covered, free)
		}
		if s.decided(d.set) == nothing && len(problems) < sheet.MaxProblems {
			problems.Add(d.place.Errorf("%s is empty: no value is left for it; mend it or take it out", d.name))
		}
	}
	rest := s.without(everything, covered)
	result := Result{Horizon: s.horizon}
	for _, d := range drafts {
		result.Slices = append(result.Slices, Slice{Label: d.label, Rows: d.rows, factors: []*set{d.set}})
	}
	sizes := map[*set]int{}
	if s.mayHaveRows(rest) {
		result.Slices = append(result.Slices, Slice{Remainder: true, Rows: s.remainderRows, factors: s.shortestForm(rest, drafts, sizes)})
	}
	if s.exhausted() || totalSize(drafts, sizes) > maxWork/10 {
		return Result{}, problem.New("the slices cross each other in too many ways to check; use fewer columns or patterns, or the same bounds in all rows")
	}
	if problems != nil {
		return Result{}, problems.Err()
	}
	digests := map[*set]string{}
	for i := range result.Slices {
		slice := &result.Slices[i]
		if slice.Remainder {
			slice.Hint, slice.Identity = "REST", identity(rest, digests)
		} else {
			slice.Hint, slice.Identity = hint(drafts[i].set), identity(drafts[i].set, digests)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.axes)) {
		result.Columns = append(result.Columns, s.axes[name].Column)
	}
	result.Notes = s.notes
	return result, nil
}

// cover unites the drafts by halves, and reports where the halves meet.
// Where only the data can tell, because of a pattern, the later draft gives way.
func (s *splitter) cover(drafts []draft, problems *problem.List) *set {
	if len(drafts) == 1 {
		return drafts[0].set
	}
	earlier, later := drafts[:len(drafts)/2], drafts[len(drafts)/2:]
	left, right := s.cover(earlier, problems), s.cover(later, problems)
	if shared := s.decided(s.and(left, right)); shared != nothing && len(*problems) < sheet.MaxProblems {
		if sure := s.certain(shared); sure != nothing {
			problems.Add(s.overlap(earlier, later, sure))
		} else {
			for i := range later {
				later[i].set = s.without(later[i].set, s.decided(s.and(later[i].set, left)))
			}
			s.note("Patterns may match the same value, so a later slice leaves out what an earlier one takes.")
		}
	}
	return s.or(left, right)
}

func (s *splitter) note(note string) {
	if !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

func (s *splitter) overlap(earlier, later []draft, shared *set) error {
	meeting := func(drafts []draft) draft {
		for _, d := range drafts {
			if both := s.and(d.set, shared); both != nothing {
				shared = both
				return d
			}
		}
		return drafts[0]
	}
	second, first := meeting(later), meeting(earlier)
	other := first.name
	if first.place != second.place {
		other += " (" + string(first.place) + ")"
	}
	return second.place.Errorf("%s overlaps %s: a row with %s would be loaded twice; let each value be in one slice only%s",
		second.name, other, example(shared), textOrderAdvice(shared.axis))
}

func textOrderAdvice(a *axis) string {
	if a == nil || a.mode != modeText {
		return ""
	}
	return " (" + a.Name + " is text, where '10' sorts before '5')"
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

// mayHaveRows reports whether the set has more than NULLs of columns that have none.
func (s *splitter) mayHaveRows(rows *set) bool {
	for _, a := range s.axes {
		if a.NeverNull {
			rows = s.and(rows, s.anyValue(a))
		}
	}
	return rows != nothing
}

// shortestForm gives the remainder as it is or, where that would be far longer, as "in none of the slices".
func (s *splitter) shortestForm(rest *set, drafts []draft, sizes map[*set]int) []*set {
	if size(rest, sizes) <= 2*totalSize(drafts, sizes) {
		return []*set{rest}
	}
	factors := make([]*set, len(drafts))
	for i, d := range drafts {
		factors[i] = s.without(everything, d.set)
	}
	return factors
}

func totalSize(drafts []draft, sizes map[*set]int) int {
	total := 0
	for _, d := range drafts {
		total += size(d.set, sizes)
	}
	return total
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
