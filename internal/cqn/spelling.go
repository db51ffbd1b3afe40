package cqn

import (
	"slices"
	"strings"
)

// matchName gives the positions of the names that are spelled so, or else of those that differ in letter case alone.
func matchName(names []string, name string) []int {
	var exact, folded []int
	for i, candidate := range names {
		if candidate == name {
			exact = append(exact, i)
		} else if strings.EqualFold(candidate, name) {
			folded = append(folded, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return folded
}

// Spelling finds the name among those known: as it is, or else the only one that differs in letter case alone.
// Where there is none, it gives the name back.
func Spelling(name string, known []string) (string, bool) {
	if slices.Contains(known, name) {
		return name, true
	}
	found := matchName(known, name)
	if len(found) == 0 || slices.ContainsFunc(found, func(i int) bool { return known[i] != known[found[0]] }) {
		return name, false
	}
	return known[found[0]], true
}
