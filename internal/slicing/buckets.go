package slicing

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// bucket is a value with its number of rows.
type bucket struct {
	value string
	rows  int64
	// about is the value's rough place in the order, which settles most comparisons without a look at its text.
	about int64
}

// merged gives the buckets in their order, with each value once.
func (a *axis) merged(buckets []bucket) []bucket {
	compare := compareText
	if a.isNumeric() {
		compare = compareNumbers
		placeNumbers(buckets)
	} else if len(buckets) > 0 {
		placeTexts(buckets)
	}
	slices.SortFunc(buckets, func(x, y bucket) int {
		if x.about != y.about {
			return cmp.Compare(x.about, y.about)
		}
		return compare(x.value, y.value)
	})
	distinct := buckets[:0]
	for _, b := range buckets {
		if last := len(distinct) - 1; last >= 0 && distinct[last].value == b.value {
			distinct[last].rows += b.rows
		} else {
			distinct = append(distinct, b)
		}
	}
	return distinct
}

// placeNumbers goes by the bits of the nearest float, which rise with its size.
func placeNumbers(buckets []bucket) {
	for i := range buckets {
		near, _ := strconv.ParseFloat(buckets[i].value, 64) // infinite where too large, which keeps the order
		if buckets[i].about = int64(math.Float64bits(math.Abs(near))); near < 0 {
			buckets[i].about *= -1
		}
	}
}

// placeTexts goes by the bytes that follow what all values begin with.
func placeTexts(buckets []bucket) {
	prefix := buckets[0].value
	for _, b := range buckets {
		prefix = prefix[:commonPrefix(prefix, b.value)]
	}
	for i := range buckets {
		for offset := range 63 / rankBits {
			buckets[i].about = buckets[i].about<<rankBits | int64(rankAt(buckets[i].value, len(prefix)+offset))
		}
	}
}
