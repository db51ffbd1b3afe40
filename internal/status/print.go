package status

import (
	"fmt"

	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/terminal"
)

// Print writes a line for each chain, then the notes.
func (r *Report) Print(out *terminal.Stream) {
	rows := make([]terminal.Row, len(r.Chains))
	for i, chain := range r.Chains {
		rows[i].Cells = []string{chain.Name, chain.driftText(), r.runText(chain)}
		if chain.Last != nil {
			rows[i].Colour = runner.Colour(chain.Last.Status)
		}
	}
	out.Table([]string{"CHAIN", "DRIFT", "LAST RUN"}, rows)
	for _, note := range r.Notes {
		out.Paragraph(terminal.Yellow, "note: ", note)
	}
}

func (c Chain) driftText() string {
	switch {
	case !c.Deployed:
		return "not deployed"
	case c.Drift == nil:
		return "no project"
	case len(c.Drift) == 0:
		return "none"
	}
	return problem.Count(len(c.Drift), "object")
}

func (r *Report) runText(c Chain) string {
	text := "never"
	if c.Last != nil {
		text = fmt.Sprintf("%s %s ago, log %d", c.Last.Status, runner.Span(max(0, r.now.Sub(c.Last.End))), c.Last.LogID)
	}
	if c.Running != nil {
		return fmt.Sprintf("%s now, log %d; before that %s", c.Running.Status, c.Running.LogID, text)
	}
	return text
}
