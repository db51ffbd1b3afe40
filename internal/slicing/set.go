package slicing

import (
	"hash/maphash"
	"slices"
)

// set is a set of rows, as a decision diagram: the cuts divide one axis, and each part says which rows
// with such a value belong, by later axes. Equal sets of one algebra are the same pointer.
type set struct {
	axis  *axis // nil for everything and nothing
	cuts  []cut
	parts []*set // one more than cuts
	null  *set
}

var everything, nothing = new(set), new(set)

// span is the values that lead to a part.
func (s *set) span(part int) span {
	values := span{bottom, top}
	if part > 0 {
		values.from = s.cuts[part-1]
	}
	if part < len(s.cuts) {
		values.to = s.cuts[part]
	}
	return values
}

// maxWork bounds time and memory where slices cross each other in several columns. It counts parts.
const maxWork = 6_000_000

type operator uint8

const (
	union operator = iota
	intersection
	difference
)

type operation struct {
	operator    operator
	left, right *set
}

// algebra makes and combines sets. Once it is exhausted, its results are void.
type algebra struct {
	seed    maphash.Seed
	known   map[uint64][]*set
	results map[operation]*set
	work    int
}

func newAlgebra() *algebra {
	return &algebra{seed: maphash.MakeSeed(), known: map[uint64][]*set{}, results: map[operation]*set{}}
}

func (g *algebra) exhausted() bool { return g.work > maxWork }

// within is the rows whose value is in the span. It has no NULL.
func (g *algebra) within(a *axis, values span) *set {
	if a.compareCuts(values.from, values.to) >= 0 {
		return nothing
	}
	s := &set{axis: a, null: nothing}
	if values.from != bottom {
		s.extend(bottom, nothing)
	}
	s.extend(values.from, everything)
	if values.to != top {
		s.extend(values.to, nothing)
	}
	return g.intern(s)
}

// anyValue is the rows in which the column is not NULL.
func (g *algebra) anyValue(a *axis) *set { return g.within(a, span{bottom, top}) }

// extend adds a part that starts at the cut, unless it continues the last one.
func (s *set) extend(from cut, part *set) {
	if len(s.parts) > 0 {
		if s.parts[len(s.parts)-1] == part {
			return
		}
		s.cuts = append(s.cuts, from)
	}
	s.parts = append(s.parts, part)
}

func (g *algebra) intern(s *set) *set {
	if len(s.parts) == 1 && s.parts[0] == s.null {
		return s.null
	}
	hash := maphash.Comparable(g.seed, s.parts[0])
	for i, c := range s.cuts {
		hash = hash*31 + maphash.String(g.seed, c.value) + maphash.Comparable(g.seed, s.parts[i+1])
	}
	hash += maphash.Comparable(g.seed, s.axis)
	for _, other := range g.known[hash] {
		if other.axis == s.axis && other.null == s.null && slices.Equal(other.parts, s.parts) && slices.Equal(other.cuts, s.cuts) {
			return other
		}
	}
	g.known[hash] = append(g.known[hash], s)
	return s
}

func (g *algebra) or(x, y *set) *set      { return g.combine(operation{union, x, y}) }
func (g *algebra) and(x, y *set) *set     { return g.combine(operation{intersection, x, y}) }
func (g *algebra) without(x, y *set) *set { return g.combine(operation{difference, x, y}) }

// anyOf unites by halves, which keeps the work near to linear.
func (g *algebra) anyOf(sets []*set) *set {
	switch len(sets) {
	case 0:
		return nothing
	case 1:
		return sets[0]
	}
	return g.or(g.anyOf(sets[:len(sets)/2]), g.anyOf(sets[len(sets)/2:]))
}

func (o operation) obvious() *set {
	x, y := o.left, o.right
	switch o.operator {
	case union:
		if x == y || x == everything || y == nothing {
			return x
		} else if y == everything || x == nothing {
			return y
		}
	case intersection:
		if x == y || x == nothing || y == everything {
			return x
		} else if y == nothing || x == everything {
			return y
		}
	case difference:
		if x == y || x == nothing || y == everything {
			return nothing
		} else if y == nothing {
			return x
		}
	}
	return nil
}

func (g *algebra) combine(o operation) *set {
	if result := o.obvious(); result != nil {
		return result
	}
	if result := g.results[o]; result != nil {
		return result
	}
	a := o.left.axis
	if a == nil || o.right.axis != nil && o.right.axis.precedes(a) {
		a = o.right.axis
	}
	x, y := o.left.along(a), o.right.along(a)
	const workOfASet = 8
	if g.work += len(x.parts) + len(y.parts) + workOfASet; g.exhausted() {
		return nothing
	}
	result := &set{axis: a, null: g.combine(operation{o.operator, x.null, y.null})}
	for i, j, from := 0, 0, bottom; from != top; {
		result.extend(from, g.combine(operation{o.operator, x.parts[i], y.parts[j]}))
		xEnd, yEnd := x.span(i).to, y.span(j).to
		order := a.compareCuts(xEnd, yEnd)
		if order <= 0 {
			from, i = xEnd, i+1
		}
		if order >= 0 {
			from, j = yEnd, j+1
		}
	}
	result = g.intern(result)
	g.results[o] = result
	return result
}

// along views a set as divided on an axis that it may not depend on.
func (s *set) along(a *axis) *set {
	if s.axis == a {
		return s
	}
	return &set{axis: a, parts: []*set{s}, null: s}
}

// mapParts replaces each part of a set. The span of NULL is nil.
func (g *algebra) mapParts(s *set, replace func(values *span, part *set) *set) *set {
	if g.work += len(s.parts); s.axis == nil || g.exhausted() {
		return s
	}
	result := &set{axis: s.axis, null: replace(nil, s.null)}
	for i, part := range s.parts {
		values := s.span(i)
		result.extend(values.from, replace(&values, part))
	}
	return g.intern(result)
}

// fold computes a result for a set from those of its parts, and visits each distinct set once.
func fold[T any](s *set, done map[*set]T, visit func(s *set, resultOf func(*set) T) T) T {
	result, found := done[s]
	if !found {
		result = visit(s, func(part *set) T { return fold(part, done, visit) })
		done[s] = result
	}
	return result
}
