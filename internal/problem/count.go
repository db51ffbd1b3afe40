package problem

import "strconv"

// Count words a number of things for a message: "1 task", "3 tasks".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
