package problem

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

// DidYouMean gives `; did you mean "X"?` for the candidate nearest to name, or "" where none is near.
func DidYouMean(name string, candidates []string) string {
	nearest, found := Nearest(name, candidates)
	if !found {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

// Nearest finds the candidate that name is most likely a slip of the pen for, or BW's spelling of.
func Nearest(name string, candidates []string) (string, bool) {
	typed := withoutBWPrefix(name)
	nearest, least := "", min(1+len(typed)/5, 3)+1
	for _, candidate := range candidates {
		known := withoutBWPrefix(candidate)
		if max(len(known)-len(typed), len(typed)-len(known)) >= least {
			continue
		}
		if distance := edlib.OSADamerauLevenshteinDistance(typed, known); distance < least && distance < len(typed) {
			nearest, least = candidate, distance
		}
	}
	return nearest, nearest != ""
}

// BW writes the field COMP_CODE as the InfoObject 0COMP_CODE, and a customer's ZTYPE as /BIC/ZTYPE.
func withoutBWPrefix(name string) string {
	name = strings.ToUpper(name)
	for _, prefix := range []string{"/BIC/", "/BI0/", "BIC_", "0"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}
