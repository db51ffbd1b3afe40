package runner

import (
	"fmt"
	"strings"
	"time"

	"dspgen/internal/problem"
	"dspgen/internal/space"
	"dspgen/internal/terminal"
)

// Colour is how a status stands out.
func Colour(status string) terminal.Colour {
	switch status {
	case space.Completed:
		return terminal.Green
	case space.Running:
		return terminal.Cyan
	case space.NotTriggered:
		return terminal.Faint
	}
	return terminal.Red
}

// Print writes the run as a table of its tasks.
func (r Run) Print(out *terminal.Stream) {
	switch {
	case r.Status == space.NotTriggered:
		out.Line(terminal.Faint, "%s was not started", r.Chain)
		return
	case r.Status == space.Running && len(r.Tasks) == 0:
		out.Line(terminal.Plain, "%s is running, log %d", r.Chain, r.LogID)
		return
	}
	out.Line(terminal.Bold, "Run %d of %s", r.LogID, r.Chain)
	rows := make([]terminal.Row, len(r.Tasks))
	for i, task := range r.Tasks {
		took, title := "", task.Title()
		if task.Ended() {
			took = spanOf(task.Seconds)
		}
		if task.Step != "" && task.Step != task.Name {
			title += " (" + task.Step + ")"
		}
		rows[i] = terminal.Row{Colour: Colour(task.Status), Cells: []string{task.Status, took, title, task.Error}}
	}
	out.Table(nil, rows)
	summary := fmt.Sprintf("%d of %s completed", r.Count(space.Completed), problem.Count(len(r.Tasks), "task"))
	if r.Status != space.Running {
		summary += " in " + spanOf(r.Seconds)
	}
	out.Line(Colour(r.Status), "%s", summary)
}

func spanOf(seconds float64) string { return Span(time.Duration(seconds * float64(time.Second))) }

// ProgressTo shows runs as they go: a bar on a terminal, and a line for each task that ends in a log file.
func ProgressTo(log *terminal.Stream) func(Run) {
	const barWidth = 20
	var current space.LogID
	var shown map[int]bool
	return func(run Run) {
		if run.Status != space.Running && run.LogID != current {
			return // it ended before the first look, and the report says it all
		}
		if run.LogID != current {
			current, shown = run.LogID, map[int]bool{}
			log.Line(terminal.Faint, "Following run %d of %s; Ctrl-C detaches and leaves it running", run.LogID, run.Chain)
		}
		var running []string
		for i, task := range run.Tasks {
			if task.Status == space.Running {
				running = append(running, task.Title())
			}
			if task.Ended() && !shown[i] {
				if shown[i] = true; log.Width == 0 {
					log.Printf("[%d/%d] %s %s %s\n", len(shown), len(run.Tasks), task.Status, task.Title(), spanOf(task.Seconds))
				}
			}
		}
		filled := barWidth * len(shown) / max(len(run.Tasks), 1)
		log.Status(fmt.Sprintf("%s%s %d/%d %s", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), len(shown), len(run.Tasks), strings.Join(running, ", ")))
	}
}
