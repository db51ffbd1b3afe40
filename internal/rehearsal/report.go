package rehearsal

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/terminal"
)

// Status is how a check came out.
type Status string

// The statuses.
const (
	Passed    Status = "passed"
	Failed    Status = "failed"
	NotTested Status = "not tested"
)

// shownRows is the most rows of each kind that a check keeps.
const shownRows = 10

// Report is the checks of all loads, in order.
type Report struct {
	Loads  int     `json:"loads"`
	Checks []Check `json:"checks"`
}

// Check is one comparison of rows, or a task that failed or did not run.
type Check struct {
	Load   int    `json:"load"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Against is what has the right rows.
	Against    string      `json:"against,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Rows       int         `json:"rows"`
	Difference *Difference `json:"difference,omitempty"`
}

// Difference has the first of the rows that only one side has, and counts them all.
type Difference struct {
	Columns         []string      `json:"columns"`
	Missing         []sandbox.Row `json:"missing"`
	Unexpected      []sandbox.Row `json:"unexpected"`
	MissingCount    int           `json:"missing_count"`
	UnexpectedCount int           `json:"unexpected_count"`
}

// Compare looks at the columns of want, and at rows in any order. It gives nil where they are the same.
func Compare(want, got sandbox.Table) *Difference {
	columns := cqn.FieldNames(want.Columns)
	got = got.Pick(columns)
	missing, unexpected := want.Without(got).Rows, got.Without(want).Rows
	if len(missing)+len(unexpected) == 0 {
		return nil
	}
	first := func(rows []sandbox.Row) []sandbox.Row {
		return append([]sandbox.Row{}, rows[:min(len(rows), shownRows)]...)
	}
	return &Difference{columns, first(missing), first(unexpected), len(missing), len(unexpected)}
}

func (c Check) judge(want, got sandbox.Table, err error) Check {
	switch c.Rows = len(got.Rows); {
	case isUntested(err):
		c.Status, c.Reason = NotTested, err.Error()
	case err != nil:
		c.Status, c.Reason = Failed, err.Error()
	default:
		c.Status, c.Reason = Passed, fmt.Sprintf("%s, as in %s", problem.Count(c.Rows, "row"), c.Against)
		if c.Difference = Compare(want, got); c.Difference != nil {
			c.Status, c.Reason = Failed, fmt.Sprintf("%s, against %s", c.Difference, c.Against)
		}
	}
	return c
}

func (d *Difference) String() string {
	return fmt.Sprintf("%s missing (-) and %d unexpected (+)", problem.Count(d.MissingCount, "row"), d.UnexpectedCount)
}

// Print shows the rows, with those that start alike next to each other.
func (d *Difference) Print(out *terminal.Stream) {
	var rows []terminal.Row
	for _, row := range d.Missing {
		rows = append(rows, terminal.Row{Colour: terminal.Red, Cells: append([]string{"  -"}, row.Cells()...)})
	}
	for _, row := range d.Unexpected {
		rows = append(rows, terminal.Row{Colour: terminal.Green, Cells: append([]string{"  +"}, row.Cells()...)})
	}
	slices.SortStableFunc(rows, func(a, b terminal.Row) int { return strings.Compare(a.Cells[1], b.Cells[1]) })
	out.Table(append([]string{""}, d.Columns...), rows)
	if more := d.MissingCount + d.UnexpectedCount - len(rows); more > 0 {
		out.Line(terminal.Faint, "    and %d more", more)
	}
}

// Count is the number of checks with a status.
func (r Report) Count(status Status) int {
	count := 0
	for _, check := range r.Checks {
		if check.Status == status {
			count++
		}
	}
	return count
}

// Succeeded is false where a check failed, and where none passed.
func (r Report) Succeeded() bool { return r.Count(Failed) == 0 && r.Count(Passed) > 0 }

// Print writes the report for people.
func (r Report) Print(out *terminal.Stream) {
	colours := map[Status]terminal.Colour{Passed: terminal.Green, Failed: terminal.Red, NotTested: terminal.Yellow}
	for i, check := range r.Checks {
		if r.Loads > 1 && (i == 0 || check.Load != r.Checks[i-1].Load) {
			out.Line(terminal.Bold, "Load %d", check.Load)
		}
		out.Paragraph(colours[check.Status], fmt.Sprintf("  %-10s  ", check.Status), check.Name+": "+check.Reason)
		if check.Difference != nil {
			check.Difference.Print(out)
		}
	}
	out.Line(terminal.Plain, "%d passed, %d failed, %d not tested", r.Count(Passed), r.Count(Failed), r.Count(NotTested))
	if len(r.Checks) == 0 {
		out.Paragraph(terminal.Yellow, "nothing was compared: ", "add the right rows as "+expectedDir+"/<TABLE>.csv")
	}
}
