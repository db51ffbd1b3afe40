package generator

import (
	"cmp"
	"slices"

	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// Chain plans a task chain: Before in sequence, then the Lanes side by side, then After in sequence.
// A task starts only once the one before it has completed.
type Chain struct {
	Name  string
	Label string
	// Note is kept whole at the end of the label, for a later plan to read.
	Note   string
	Owner  Owner
	Place  problem.Place
	Before []object.Task
	Lanes  [][]object.Task
	After  []object.Task
}

// Generate gives the chain, last. Two links into one task do not deploy, so lanes that steps
// must follow get a chain of their own, which comes first.
func (c Chain) Generate() []Generated {
	lanes := slices.DeleteFunc(slices.Clone(c.Lanes), func(lane []object.Task) bool { return len(lane) == 0 })
	switch {
	case len(lanes) <= 1:
		return []Generated{c.graph(slices.Concat(c.Before, slices.Concat(lanes...), c.After), nil)}
	case len(c.After) == 0:
		return []Generated{c.graph(c.Before, lanes)}
	}
	inner := Chain{Name: LanesChain(c.Name), Label: "Lanes of " + c.Name, Owner: c.Owner, Place: c.Place}
	sequence := slices.Concat(c.Before, []object.Task{object.TaskFor(object.TaskChain, inner.Name)}, c.After)
	return []Generated{inner.graph(nil, lanes), c.graph(sequence, nil)}
}

// LanesChain names the chain that holds the lanes of a chain with steps after them.
func LanesChain(chain string) string { return Name(object.TaskChain, chain, "LANES") }

func (c Chain) graph(trunk []object.Task, lanes [][]object.Task) Generated {
	nodes := []jsontext.Raw{templates.Fill("chain-start", nil)}
	var links []jsontext.Raw
	extend := func(from int, tasks []object.Task) int {
		for _, task := range tasks {
			to, status := len(nodes), "COMPLETED"
			if from == 0 {
				status = "ANY"
			}
			nodes = append(nodes, templates.Fill("chain-task", templates.Slots{
				"id": jsontext.Int(to), "application": jsontext.String(task.Application),
				"activity": jsontext.String(task.Activity), "object": jsontext.String(task.Object),
			}))
			links = append(links, templates.Fill("chain-link", templates.Slots{
				"id": jsontext.Int(len(links)), "from": jsontext.Int(from), "to": jsontext.Int(to), "status": jsontext.String(status),
			}))
			from = to
		}
		return from
	}
	fork := extend(0, trunk)
	for _, lane := range lanes {
		extend(fork, lane)
	}
	detail := problem.Count(len(nodes)-1, "task") + " in sequence"
	if len(lanes) > 0 {
		detail = problem.Count(len(nodes)-1, "task") + " in " + problem.Count(len(lanes), "lane")
	}
	asIs := func(raw jsontext.Raw) jsontext.Raw { return raw }
	file := templates.Fill("task-chain", templates.Slots{
		"name": jsontext.String(c.Name), "label": jsontext.String(c.Owner.NotedLabel(c.Name, cmp.Or(c.Label, c.Name), c.Note)),
		"nodes": jsontext.Array(nodes, asIs), "links": jsontext.Array(links, asIs),
	})
	return Generated{Object: object.Object{Type: object.TaskChain, Name: c.Name, JSON: file}, Owner: c.Owner, Place: c.Place, Detail: detail}
}
