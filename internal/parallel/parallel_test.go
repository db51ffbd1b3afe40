package parallel

import (
	"slices"
	"strconv"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	if got, err := Map(3, []string{"3", "1", "2", "7"}, strconv.Atoi); err != nil || !slices.Equal(got, []int{3, 1, 2, 7}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestEachStartsNothingAfterAFailure(t *testing.T) {
	var seen []string
	err := Each(1, []string{"1", "x", "2"}, func(text string) error {
		seen = append(seen, text)
		_, err := strconv.Atoi(text)
		return err
	})
	if err == nil || !slices.Equal(seen, []string{"1", "x"}) {
		t.Errorf("saw %v, and got %v", seen, err)
	}
}

func TestAllGoesOnAfterAFailure(t *testing.T) {
	got := All([]string{"x", "y", "5"}, strconv.Atoi)
	if got[0].Err == nil || got[1].Err == nil || got[2] != (Outcome[int]{Value: 5}) {
		t.Errorf("got %v", got)
	}
}
