package slicing

import (
	"fmt"
	"strings"

	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// fromList makes one draft of each item of a flag.
func fromList[T any](s *splitter, flag problem.Place, items []T, draftOf func(reader, T) (draft, error)) ([]draft, error) {
	r, err := s.flagReader()
	if err != nil {
		return nil, err
	}
	if err := checkCount(flag, len(items)); err != nil {
		return nil, err
	}
	var problems problem.List
	drafts := make([]draft, len(items))
	for i, item := range items {
		drafts[i], err = draftOf(r, item)
		drafts[i].place = flag
		// A cut is read twice, as the end of one slice and the start of the next.
		for _, each := range problem.Split(problem.At(flag, err)) {
			if len(problems) == 0 || problems[len(problems)-1].Error() != each.Error() {
				problems.Add(each)
			}
		}
		if sheet.Enough(&problems) {
			break
		}
	}
	return drafts, problems.Err()
}

func (s *splitter) values() ([]draft, error) {
	return fromList(s, "--values", s.scheme.Values, func(r reader, text string) (draft, error) {
		cell := sheet.TextCell(text)
		values, err := r.exact(cell)
		if err != nil {
			return draft{}, err
		}
		if r.mode == modeText && r.pad == nil && sheet.IsDigits(values.from.value) && len(values.from.value) < r.Type.Length {
			s.note(fmt.Sprintf("%s is text of up to %d characters, and the values are taken as typed. If it has leading zeros, give --pad.", r.Name, r.Type.Length))
		}
		return draft{set: s.within(r.axis, values), extra: s.zeros(r.axis, cell), name: fmt.Sprintf("the value %q", cell.Text())}, nil
	})
}

func (s *splitter) ranges() ([]draft, error) {
	return fromList(s, "--ranges", s.scheme.Ranges, func(r reader, text string) (draft, error) {
		bounds, err := splitRange(text)
		if err != nil {
			return draft{}, err
		}
		return s.rangeDraft(r, bounds)
	})
}

func splitRange(text string) ([2]string, error) {
	low, high, found := strings.Cut(text, "..")
	if !found || strings.HasPrefix(high, ".") || strings.Contains(high, "..") {
		return [2]string{}, problem.New("%.60q is not a range; write LO..HI, such as 1000..2000", text)
	}
	return [2]string{low, high}, nil
}

func (s *splitter) rangeDraft(r reader, bounds [2]string) (draft, error) {
	low, high := sheet.TextCell(bounds[0]), sheet.TextCell(bounds[1])
	values, err := r.interval(low, high, false)
	if err != nil {
		return draft{}, err
	}
	return draft{set: s.within(r.axis, values), name: rangeName(low, high)}, nil
}

var errEmptyCut = problem.Place("--cuts").Errorf("a cut is empty; take out the extra comma")

func (s *splitter) cuts() ([]draft, error) { return s.cutsUpTo(s.scheme.Cuts, "") }

// cutsUpTo gives the slices of --cuts. The last one ends at the given value, or is open for "".
func (s *splitter) cutsUpTo(cuts []string, end string) ([]draft, error) {
	var ranges [][2]string
	low := ""
	for _, high := range cuts {
		if sheet.TextCell(high).IsBlank() {
			return nil, errEmptyCut
		}
		ranges, low = append(ranges, [2]string{low, high}), high
	}
	return fromList(s, "--cuts", append(ranges, [2]string{low, end}), s.rangeDraft)
}
