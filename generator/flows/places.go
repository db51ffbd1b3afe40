package flows

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"dspgen/internal/problem"
)

// inReadingOrder sorts problems row by row, and drops repeats. They are found in the order in which the flows run.
func inReadingOrder(problems problem.List) problem.List {
	slices.SortStableFunc(problems, byPlace)
	return slices.CompactFunc(problems, func(a, b error) bool { return a.Error() == b.Error() })
}

func byPlace(a, b error) int {
	fileA, rowA, columnA := splitPlace(a)
	fileB, rowB, columnB := splitPlace(b)
	byLength := func(x, y string) int { return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)) }
	return cmp.Or(cmp.Compare(fileA, fileB), byLength(rowA, rowB), byLength(columnA, columnB))
}

func splitPlace(err error) (file, row, column string) {
	p, found := errors.AsType[*problem.Problem](err)
	if !found {
		return "", "", ""
	}
	place := string(p.Place)
	cell := strings.TrimRight(place, "0123456789")
	file = strings.TrimRight(cell, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return file, place[len(cell):], cell[len(file):]
}
