package slicing

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// calendarStep is a number of days, of months or of fiscal periods.
type calendarStep struct {
	days, months, periods int
	inYears               bool
}

func parseCalendarStep(text string) (calendarStep, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	unit := strings.TrimLeft(text, "0123456789")
	count := 1
	if unit != text {
		count, _ = strconv.Atoi(strings.TrimSuffix(text, unit))
	}
	step, found := map[string]calendarStep{
		"day": {days: count}, "week": {days: 7 * count}, "month": {months: count}, "quarter": {months: 3 * count},
		"year": {months: 12 * count, inYears: true}, "period": {periods: count},
	}[strings.TrimSuffix(strings.TrimSpace(unit), "s")]
	const mostUnits = 10_000
	return step, found && count >= 1 && count <= mostUnits
}

// The layouts in which columns hold points of the calendar.
const (
	yearLayout    = "2006"
	monthLayout   = "200601"
	dayLayout     = "20060102"
	fiscperLength = len("2024001")
)

// periodsPerYear counts FISCPER's periods: 000 for balances carried forward, twelve regular and four special ones.
const periodsPerYear = 17

// startOfPeriod spells a bare year or month as the column's first value in it, and leaves all else as it is.
func (r reader) startOfPeriod(written string) string {
	text, length := strings.TrimSpace(written), r.Type.Length
	month, err := r.notation.Value(sheet.TextCell(text), cqn.Type{Name: "cds.String", Length: len(monthLayout)})
	if len(text) == len(yearLayout) {
		month = text + "01"
	}
	switch {
	case err != nil || len(month) != len(monthLayout) || !sheet.IsDigits(month):
	case r.mode == modeDate, r.mode == modeTimestamp, length == len(dayLayout):
		return month + "01"
	case length == len(monthLayout):
		return month
	case length == fiscperLength && len(text) == len(yearLayout):
		return text + "000"
	}
	return written
}

// stepper steps through the calendar in the layout that the two ends have. It also gives the upper end as a day.
func (c calendarStep) stepper(a *axis, low, high string) (stepper, time.Time, error) {
	if len(low) == fiscperLength {
		return c.periodStepper(a, low, high)
	}
	for _, layout := range []string{yearLayout, monthLayout, dayLayout, dayLayout + "150405", time.DateOnly, time.DateTime + ".9999999"} {
		start, startErr := time.Parse(layout, low)
		end, endErr := time.Parse(layout, high)
		switch {
		case startErr != nil || endErr != nil:
			continue
		case c.periods > 0:
			return nil, end, problem.New("period is for FISCPER values such as 2024001, and %s has values such as %s; use month", a.Name, low)
		case layout == yearLayout && !c.inYears, layout == monthLayout && c.days > 0:
			return nil, end, problem.New("the step is finer than values of %s such as %s; take a longer one", a.Name, low)
		}
		return func(steps int) (string, bool) {
			bound := addMonths(start, steps*c.months).AddDate(0, 0, steps*c.days)
			return bound.Format(layout), bound.Before(end)
		}, end, nil
	}
	return nil, time.Time{}, problem.New("%s..%s on %s is no span of the calendar; write both ends as 20241231, 202412, 2024001 or 2024, or give a number as the step", low, high, a.Name)
}

// addMonths keeps to the month's end, where time.AddDate would run from 31 January into March.
func addMonths(start time.Time, months int) time.Time {
	moved := start.AddDate(0, months, 0)
	if moved.Day() != start.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

func (c calendarStep) periodStepper(a *axis, low, high string) (stepper, time.Time, error) {
	var index [2]int
	for i, end := range []string{low, high} {
		number, _ := strconv.Atoi(end)
		if len(end) != fiscperLength || !sheet.IsDigits(end) || number%1000 >= periodsPerYear {
			return nil, time.Time{}, problem.New("%q is no fiscal period; write it like 2024001 or 001.2024, with a period from 000 to 016", end)
		}
		index[i] = number/1000*periodsPerYear + number%1000
	}
	stride := c.periods
	if c.inYears {
		stride = c.months / 12 * periodsPerYear
	}
	if stride == 0 {
		return nil, time.Time{}, problem.New("%s holds fiscal periods, which need not follow the calendar; use period or year", a.Name)
	}
	// The fiscal year is taken to be the calendar year, as nothing here tells otherwise.
	horizon := time.Date(index[1]/periodsPerYear, time.Month(min(max(index[1]%periodsPerYear, 1), 12)), 1, 0, 0, 0, 0, time.UTC)
	return func(steps int) (string, bool) {
		bound := index[0] + steps*stride
		return fmt.Sprintf("%04d%03d", bound/periodsPerYear, bound%periodsPerYear), bound < index[1]
	}, horizon, nil
}
