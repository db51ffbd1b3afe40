package deploy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/problem"
	"dspgen/internal/terminal"
)

const (
	barWidth  = 10
	mostDiffs = 10
)

var looks = map[Action]struct {
	sign   string
	colour terminal.Colour
}{
	Create: {"+", terminal.Green}, Write: {"+", terminal.Green}, Update: {"~", terminal.Yellow},
	Delete: {"-", terminal.Red}, Keep: {"=", terminal.Faint},
}

// Print writes the plan for people, under a heading that says where it lands. Unchanged objects are only counted.
func (p *Plan) Print(out *terminal.Stream, heading string) {
	out.Line(terminal.Bold, "%s", heading)
	quiet := !p.Writes()
	shown := slices.DeleteFunc(slices.Clone(p.Changes), func(c *Change) bool { return c.Action == Unchanged || quiet && c.inUse })
	out.Table(nil, tableRows(shown))
	printDiffs(out, shown)
	for _, warning := range p.Warnings {
		out.Paragraph(terminal.Yellow, "warning: ", warning.String())
	}
	for _, note := range slices.Concat(p.Notes, p.Reminders) {
		out.Paragraph(terminal.Cyan, "note: ", note)
	}
	out.Line(terminal.Plain, "%s", p.Summary())
}

// Summary counts the actions: "1 to create, 1 to update, 6 unchanged".
func (p *Plan) Summary() string {
	var parts []string
	if !p.writesAnywhere() {
		parts = append(parts, "nothing to do")
	}
	for _, action := range []Action{Write, Create, Update, Delete, Unchanged, Keep} {
		switch n := p.Count(action); {
		case n == 0:
		case action == Unchanged:
			parts = append(parts, fmt.Sprintf("%d unchanged", n))
		case action == Keep:
			parts = append(parts, fmt.Sprintf("%d kept", n))
		default:
			parts = append(parts, fmt.Sprintf("%d to %s", n, action))
		}
	}
	return strings.Join(parts, ", ")
}

// Outcome counts what Apply has read back: "3 created, 1 updated".
func (p *Plan) Outcome() string {
	var parts []string
	left := 0
	for _, action := range []Action{Create, Update, Delete} {
		done := 0
		for _, change := range p.Changes {
			if change.Action == action && change.Done {
				done++
			}
		}
		if left += p.Count(action) - done; done > 0 {
			parts = append(parts, fmt.Sprintf("%d %sd", done, action))
		}
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf("%d not confirmed", left))
	}
	return strings.Join(parts, ", ")
}

func tableRows(changes []*Change) []terminal.Row {
	var most int64
	for _, change := range changes {
		if change.Rows != nil {
			most = max(most, *change.Rows)
		}
	}
	rows := make([]terminal.Row, len(changes))
	for i, change := range changes {
		look, detail := looks[change.Action], change.Detail
		switch reasons := strings.Join(change.Reasons, "; "); {
		case reasons != "":
			detail = reasons
		case detail == "":
			detail = change.Type.Noun()
		}
		rows[i] = terminal.Row{Colour: look.colour, Cells: []string{look.sign + " " + string(change.Action), change.Name, bar(change.Rows, most), detail}}
	}
	return rows
}

// bar shows expected rows beside those of the largest partition. One that has any is never blank.
func bar(rows *int64, most int64) string {
	if rows == nil {
		return ""
	}
	length := 0
	if *rows > 0 {
		length = max(1, int(float64(*rows)/float64(most)*barWidth+0.5))
	}
	return fmt.Sprintf("%-*s %*d", barWidth, strings.Repeat("█", length), len(strconv.FormatInt(most, 10)), *rows)
}

// printDiffs shows one diff for all partitions that change alike, their own filters aside.
func printDiffs(out *terminal.Stream, changes []*Change) {
	var groups [][]*Change
	groupOf := map[string]int{}
	for _, change := range changes {
		if change.Diff == "" {
			continue
		}
		key := change.Diff
		if change.wanted.Cloned {
			key = strings.ReplaceAll(key, strings.TrimPrefix(change.Detail, "WHERE "), "")
		}
		if _, seen := groupOf[key]; !seen {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], change)
	}
	for _, group := range groups[:min(len(groups), mostDiffs)] {
		title := "SQL of " + group[0].Name
		if len(group) > 1 {
			title += fmt.Sprintf(", and likewise of %d more", len(group)-1)
		}
		out.Line(terminal.Bold, "\n%s:", title)
		printDiff(out, group[0].Diff)
	}
	if len(groups) > mostDiffs {
		out.Line(terminal.Faint, "\n--json has %s", problem.Count(len(groups)-mostDiffs, "more diff"))
	}
	if len(groups) > 0 {
		out.Printf("\n")
	}
}

func printDiff(out *terminal.Stream, diff string) {
	const headerLines = 3 // the two names, and the first hunk's position
	for _, line := range strings.Split(strings.TrimSuffix(diff, "\n"), "\n")[headerLines:] {
		switch line[0] {
		case '+':
			out.Line(terminal.Green, "  + %s", line[1:])
		case '-':
			out.Line(terminal.Red, "  - %s", line[1:])
		case '@':
			out.Line(terminal.Faint, "    ...")
		default:
			out.Line(terminal.Plain, "    %s", line[1:])
		}
	}
}
