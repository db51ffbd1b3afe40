package slicing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

const (
	everyFlag   problem.Place = "--every"
	betweenFlag problem.Place = "--between"
)

// stepper gives the bound that is a number of steps above the lower one, and whether that is still below the upper one.
type stepper func(steps int) (bound string, below bool)

func (s *splitter) every() ([]draft, error) {
	r, err := s.flagReader()
	if err != nil {
		return nil, err
	}
	step, isCalendar := parseCalendarStep(s.scheme.Every)
	ends, err := splitRange(s.scheme.Between)
	if err != nil {
		return nil, problem.At(betweenFlag, err)
	}
	cuts := slices.Clone(s.scheme.Cuts)
	if isCalendar {
		ends = [2]string{r.startOfPeriod(ends[0]), r.startOfPeriod(ends[1])}
		for i := range cuts {
			cuts[i] = r.startOfPeriod(cuts[i])
		}
	}
	low, high, err := r.ends(ends)
	if err != nil {
		return nil, problem.At(betweenFlag, err)
	}
	var next stepper
	if isCalendar {
		next, s.horizon, err = step.stepper(r.axis, low, high)
		s.note(fmt.Sprintf("Rows with %s from %s on go to the remainder. Extend --between before they arrive.", r.Name, high))
	} else {
		next, err = r.numberStepper(s.scheme.Every, low, high)
	}
	if err != nil {
		return nil, problem.At(everyFlag, err)
	}
	coarse, err := s.cutsBelow(r, cuts, low)
	if err != nil {
		return nil, err
	}
	if _, below := next(MaxSlices - len(coarse)); below {
		return nil, checkCount(everyFlag, MaxSlices+1)
	}
	drafts := coarse
	for from, below := low, true; below; {
		var to string
		if to, below = next(len(drafts) - len(coarse) + 1); !below {
			to = high
		}
		values := span{r.before(from), r.before(to)}
		if r.isPastAllDigits(from, to) {
			values.to = r.after(strings.Repeat("9", len(from)))
		}
		name := rangeName(sheet.TextCell(from), sheet.TextCell(to))
		if !r.canHold(values) {
			return nil, betweenFlag.Errorf("%s is empty, since %s is %s; narrow the span", name, r.Name, r.typeName())
		}
		drafts, from = append(drafts, draft{set: s.within(r.axis, values), place: betweenFlag, name: name}), to
	}
	return drafts, nil
}

// isPastAllDigits reports an upper bound such as 10000 for text from 0000, which as text would sort before 2000.
func (a *axis) isPastAllDigits(low, high string) bool {
	return a.mode == modeText && sheet.IsDigits(low) && high == "1"+strings.Repeat("0", len(low))
}

func (r reader) ends(written [2]string) (low, high string, err error) {
	lowCell, highCell := sheet.TextCell(written[0]), sheet.TextCell(written[1])
	if lowCell.IsBlank() || highCell.IsBlank() {
		return "", "", problem.New("needs both ends; write LO..HI")
	}
	var problems problem.List
	low, err = r.value(lowCell)
	problems.Add(err)
	high, err = r.value(highCell)
	if problems.Add(err); problems != nil {
		return "", "", problems.Err()
	}
	if r.isPastAllDigits(low, high) {
		highCell = sheet.TextCell("")
	}
	_, err = r.interval(lowCell, highCell, false)
	return low, high, err
}

// cutsBelow gives the coarse slices that come before the even ones.
func (s *splitter) cutsBelow(r reader, cuts []string, low string) ([]draft, error) {
	if len(cuts) == 0 {
		return nil, nil
	}
	last := cuts[len(cuts)-1]
	if value, err := r.value(sheet.TextCell(last)); err == nil {
		switch order := r.compare(value, low); {
		case order > 0:
			return nil, problem.Place("--cuts").Errorf("%q is above the start of --between; with --every, cuts are for what comes before", last)
		case order == 0:
			cuts = cuts[:len(cuts)-1]
		}
	}
	// Low is spelled with a point, whatever its number of decimals.
	if _, decimals, _ := strings.Cut(low, "."); r.isNumeric() && len(decimals) == 3 {
		low += "0"
	}
	return s.cutsUpTo(cuts, low)
}

func (r reader) numberStepper(written, low, high string) (stepper, error) {
	size, err := r.notation.Value(sheet.TextCell(written), cqn.Type{Name: "cds.Decimal"})
	if err != nil && strings.Trim(written, "0123456789.,") == "" {
		return nil, err
	}
	if err != nil || compareNumbers(size, "0") <= 0 {
		return nil, problem.New("%q is not a step; give a number above 0, day, week, month, quarter, year or period, or a multiple such as 3month", written)
	}
	width := 0
	switch {
	case r.mode == modeText && sheet.IsDigits(low) && sheet.IsDigits(high) && (len(low) == len(high) || r.isPastAllDigits(low, high)):
		width = len(low)
	case r.mode == modeText:
		return nil, problem.New("%s is text, so steps of %s need two ends of as many digits; give --pad if its values have leading zeros, or --as integer", r.Name, size)
	case !r.isNumeric():
		return nil, problem.New("%s is of type %s, so a step needs a unit, as in %sday; times and flags take --cuts or --values", r.Name, r.Type, size)
	}
	if r.mode != modeDecimal && strings.Contains(size, ".") || r.mode == modeDecimal && r.misspelt(size) != "" {
		return nil, r.misfit(sheet.TextCell(written), "has too many decimals")
	}
	start, end, stride := decimal.RequireFromString(low), decimal.RequireFromString(high), decimal.RequireFromString(size)
	return func(steps int) (string, bool) {
		bound := start.Add(stride.Mul(decimal.NewFromInt(int64(steps))))
		return fmt.Sprintf("%0*s", width, bound.String()), bound.LessThan(end)
	}, nil
}
