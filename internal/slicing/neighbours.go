package slicing

import (
	"cmp"
	"math/big"
	"slices"
)

// neighbours gives, for each set, the others that it may share a row with: those that it meets on every axis.
// That spares comparing all pairs, and uniting all sets, which takes quadratic room where they cross.
func (g *algebra) neighbours(sets []*set, axes []*axis) [][]int {
	if len(axes) == 0 {
		return make([][]int, len(sets))
	}
	meets := g.meetings(sets, axes[0])
	for _, a := range axes[1:] {
		for i, alsoMeets := range g.meetings(sets, a) {
			meets[i].And(meets[i], alsoMeets)
		}
	}
	near := make([][]int, len(sets))
	for i := range sets {
		for j := range sets {
			if j != i && meets[i].Bit(j) == 1 {
				near[i] = append(near[i], j)
			}
		}
	}
	return near
}

// meetings sweeps along an axis, and gives for each set the bits of those that have one of its values, or NULL like it.
func (g *algebra) meetings(sets []*set, a *axis) []*big.Int {
	type event struct {
		at     cut
		set    int
		starts uint
	}
	var events []event
	shadows, done := make([]*set, len(sets)), map[*set]*set{}
	withNull := new(big.Int)
	for i, s := range sets {
		shadows[i] = g.shadow(s, a, done).along(a)
		if shadows[i].null == everything {
			withNull.SetBit(withNull, i, 1)
		}
		for part := range shadows[i].parts {
			if values := shadows[i].span(part); shadows[i].parts[part] == everything {
				events = append(events, event{values.from, i, 1}, event{values.to, i, 0})
			}
		}
	}
	slices.SortFunc(events, func(x, y event) int { return cmp.Or(a.compareCuts(x.at, y.at), cmp.Compare(x.starts, y.starts)) })
	meets, open := make([]*big.Int, len(sets)), new(big.Int)
	for i := range meets {
		if meets[i] = new(big.Int); withNull.Bit(i) == 1 {
			meets[i].Set(withNull)
		}
	}
	for _, e := range events {
		if open.SetBit(open, e.set, e.starts); e.starts == 1 {
			meets[e.set].Or(meets[e.set], open)
		}
	}
	// So far, only the set that starts later knows of a meeting.
	for i := range meets {
		for j := range meets {
			if meets[i].Bit(j) == 1 && meets[j].Bit(i) == 0 {
				meets[j].SetBit(meets[j], i, 1)
			}
		}
	}
	return meets
}

// shadow is the values that a set's rows can have on one axis.
func (g *algebra) shadow(s *set, a *axis, done map[*set]*set) *set {
	return fold(s, done, func(s *set, shadowOf func(*set) *set) *set {
		if s.axis == nil {
			return s
		}
		if s.axis == a {
			return g.mapParts(s, func(_ *span, part *set) *set { return shadowOf(part) })
		}
		shadows := []*set{shadowOf(s.null)}
		for _, part := range s.parts {
			shadows = append(shadows, shadowOf(part))
		}
		return g.anyOf(shadows)
	})
}
