package slicing

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestBucketsComeInTheColumnsOrder(t *testing.T) {
	huge := strings.Repeat("9", 400)
	for column, rising := range map[string][]string{
		"AMOUNT": {"-" + huge, "-10", "-9.5", "-0.01", "0", "0.01", "2", "9007199254740992", "9007199254740993", huge},
		"DOC":    {"D", "D\x00", "D0000000", "D00000001", "D00000002", "D1", "Dé", "D\U0001F600", "D\uE000", "D\uFFFD"},
	} {
		var buckets []bucket
		for _, value := range slices.Repeat(rising, 2) {
			buckets = append(buckets, bucket{value: value, rows: 1})
		}
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(buckets), func(i, j int) { buckets[i], buckets[j] = buckets[j], buckets[i] })
		a, err := (&splitter{input: input(column, ""), axes: map[string]*axis{}}).defaultAxis()
		if err != nil {
			t.Fatal(err)
		}
		if got := a.merged(buckets); !slices.EqualFunc(got, rising, func(b bucket, value string) bool { return b.value == value && b.rows == 2 }) {
			t.Errorf("%s: got %+v", column, got)
		}
	}
}
