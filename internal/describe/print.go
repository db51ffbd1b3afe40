package describe

import (
	"strings"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
	"dspgen/internal/terminal"
)

// Print writes the description for people.
func (d *Description) Print(out *terminal.Stream) {
	title := d.Type.Noun()
	if d.DeltaTable != "" {
		title += " with delta capture in " + d.DeltaTable
	}
	out.Paragraph(terminal.Bold, d.Name, " is a "+title)
	out.Table(nil, d.facts())
	d.printColumns(out)
	for _, code := range []string{d.SQL, d.Script} {
		if code != "" {
			out.Printf("\n")
		}
		for line := range strings.Lines(code) {
			out.Line(terminal.Cyan, "  %s", strings.TrimRight(line, " \t\r\n"))
		}
	}
	d.printTasks(out)
	if d.Preview != nil {
		d.Preview.print(out)
	}
}

func (d *Description) facts() []terminal.Row {
	var rows []terminal.Row
	add := func(name string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			rows = append(rows, terminal.Row{Colour: terminal.Faint, Cells: []string{name, text}})
		}
	}
	if d.Label != d.Name {
		add("label", d.Label)
	}
	add("reads", d.Sources...)
	if d.Target != "" {
		add("writes", d.Target+" ("+d.Mode+")")
	}
	add("load type", d.Load)
	for _, param := range d.Parameters {
		if param.Default == nil {
			add("parameter", param.Name+", with no default")
		} else {
			add("parameter", param.Name+" = "+*param.Default)
		}
	}
	add("operators", d.Operators...)
	add("mappings", mappingsOf(d.Mappings)...)
	return rows
}

// mappingsOf gives a column that keeps its name just once.
func mappingsOf(mappings []object.Mapping) []string {
	texts := make([]string, len(mappings))
	for i, mapping := range mappings {
		if texts[i] = mapping.Target; mapping.Source != mapping.Target {
			texts[i] = mapping.Source + " -> " + mapping.Target
		}
	}
	return texts
}

func (d *Description) printColumns(out *terminal.Stream) {
	var rows []terminal.Row
	for _, column := range d.Columns {
		constraint, label := "", column.Label
		if column.Key {
			constraint = "key"
		} else if column.NotNull {
			constraint = "not null"
		}
		if label == column.Name {
			label = ""
		}
		rows = append(rows, terminal.Row{Cells: []string{column.Name, column.Type.String(), constraint, label}})
	}
	out.Table(nil, rows)
}

// printTasks says what a task waits for only where that is not the line above.
func (d *Description) printTasks(out *terminal.Stream) {
	var rows []terminal.Row
	above := ""
	for _, task := range d.Tasks {
		starts := ""
		switch {
		case task.After != "" && task.Status != space.Completed:
			starts = "once " + task.After + " has ended as " + task.Status
		case task.After == above:
		case task.After == "":
			starts = "at the start"
		default:
			starts = "after " + task.After
		}
		rows, above = append(rows, terminal.Row{Cells: []string{task.Activity, task.Name, starts}}), task.Name
	}
	out.Table(nil, rows)
}

func (p *Preview) print(out *terminal.Stream) {
	rows := make([]terminal.Row, len(p.Rows))
	for i, row := range p.Rows {
		rows[i].Cells = row.Cells()
	}
	out.Printf("\n")
	out.Table(p.Columns, rows)
	if p.More {
		out.Line(terminal.Faint, "  the first %s", problem.Count(len(rows), "row"))
	} else {
		out.Line(terminal.Faint, "  %s", problem.Count(len(rows), "row"))
	}
}
