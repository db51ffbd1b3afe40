package slicing

import "sort"

// totals holds, at i, the number of rows before value i. Its last entry is the number of all rows.
// In a split with a limit, a value that alone is over the limit is a range of its own.
type totals []int64

func (t totals) values() int { return len(t) - 1 }

func (t totals) rows(from, to int) int64 { return t[to] - t[from] }

// farthest is where the longest range from a value ends.
func (t totals) farthest(from int, limit int64) int {
	return from + max(1, sort.Search(t.values()-from, func(n int) bool { return t.rows(from, from+n+1) > limit }))
}

// earliest is where the longest range up to a value starts.
func (t totals) earliest(to int, limit int64) int {
	return max(0, min(to-1, sort.Search(to, func(from int) bool { return t.rows(from, to) <= limit })))
}

// rangesNeeded counts no further than one past most.
func (t totals) rangesNeeded(limit int64, most int) int {
	ranges := 0
	for from := 0; from < t.values() && ranges <= most; ranges++ {
		from = t.farthest(from, limit)
	}
	return ranges
}

// leastLimit is the lowest limit that needs no more ranges than parts.
func (t totals) leastLimit(parts int) int64 {
	low, high := int64(0), t[t.values()]
	for low < high {
		if middle := low + (high-low)/2; t.rangesNeeded(middle, parts) <= parts {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// split gives the ends of the ranges whose largest is as small as possible. There must be no fewer values than parts.
// Within that optimum each range comes as near as it can to an even share, so the last is not left with the crumbs.
func (t totals) split(parts int) []int {
	limit := t.leastLimit(parts)
	// soonest[k] is the first value from which k ranges reach the end.
	soonest := make([]int, parts)
	soonest[0] = t.values()
	for k := 1; k < parts; k++ {
		soonest[k] = t.earliest(soonest[k-1], limit)
	}
	ends := make([]int, 0, parts)
	for from, left := 0, parts-1; left >= 0; left-- {
		share := t.rows(from, t.values()) / int64(left+1)
		to := t.farthest(from, share)
		if to < t.values() && t.rows(from, to+1)-share < share-t.rows(from, to) {
			to++
		}
		from = min(max(to, soonest[left]), t.farthest(from, limit), t.values()-left)
		ends = append(ends, from)
	}
	return ends
}
