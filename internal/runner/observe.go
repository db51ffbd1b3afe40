package runner

import (
	"cmp"
	"context"
	"slices"

	"dspgen/internal/object"
	"dspgen/internal/space"
)

// Chains cannot nest in a circle on a tenant, but a folder's can.
const deepestNesting = 20

// observer turns the logs of one run into its report, and reads the log of a task that has ended only once.
type observer struct {
	*Runner
	// byDefinition expects the tasks that the chain has now. A past run is judged by its log alone.
	byDefinition bool
	endedLogs    map[space.LogID]space.Log
}

func (r *Runner) observer(byDefinition bool) observer {
	return observer{Runner: r, byDefinition: byDefinition, endedLogs: map[space.LogID]space.Log{}}
}

func (o observer) report(ctx context.Context, chain string, log space.Log) (Run, error) {
	tasks, err := o.tasks(ctx, chain, log, 0)
	run := Run{Chain: chain, LogID: log.ID, Status: space.Running, Start: log.Start, End: log.End, Seconds: seconds(log), Tasks: tasks}
	switch {
	case !ended(log):
	case log.Status == space.Completed && run.Count(space.Completed) == len(tasks):
		run.Status = space.Completed
	default:
		run.Status, run.Error = space.Failed, errorText(log)
	}
	return run, err
}

func (o observer) tasks(ctx context.Context, chain string, log space.Log, depth int) ([]Task, error) {
	children := log.Children
	if o.byDefinition {
		definition, err := o.chain(ctx, chain)
		if err != nil {
			return nil, err
		}
		children = inNodeOrder(definition, children)
	}
	tasks := make([]Task, 0, len(children))
	for _, child := range children {
		task := Task{
			Name: child.Object, Activity: child.Activity, Step: o.Steps[child.Object],
			LogID: child.ID, Status: cmp.Or(child.Status, space.NotTriggered), Seconds: seconds(child),
		}
		nested := child.Type() == object.TaskChain && depth < deepestNesting
		if !nested && task.Status != space.Failed {
			tasks = append(tasks, task)
			continue
		}
		details, err := o.details(ctx, child)
		if err != nil {
			return nil, err
		}
		var inner []Task
		if nested && (child.ID != 0 || task.Status == space.NotTriggered) {
			// A chain that another space shares has no definition here.
			if inner, err = o.tasks(ctx, child.Object, details, depth+1); err != nil && !space.Is(err, space.NotFound) {
				return nil, err
			}
		}
		tasks = append(tasks, inner...)
		explained := slices.ContainsFunc(inner, func(t Task) bool { return t.Status == space.Failed })
		if len(inner) == 0 || task.Status == space.Failed && !explained {
			task.Error = errorText(details)
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}

func (o observer) details(ctx context.Context, child space.Log) (space.Log, error) {
	if log, known := o.endedLogs[child.ID]; known && log.Status == child.Status {
		return log, nil
	}
	if child.ID == 0 {
		return child, nil
	}
	log, err := o.Space.Log(ctx, child.ID)
	if space.Is(err, space.NotFound) {
		return child, nil
	}
	if err == nil && ended(log) {
		o.endedLogs[child.ID] = log
	}
	return log, err
}

type attempt struct {
	node int
	task object.Task
}

// inNodeOrder gives one entry for each task of the chain: its latest attempt, or one with no status.
func inNodeOrder(chain object.Chain, children []space.Log) []space.Log {
	latest := make(map[attempt]space.Log, len(children))
	for _, child := range children {
		key := attempt{child.NodeID, child.Task}
		if earlier, found := latest[key]; !found || child.ID >= earlier.ID {
			latest[key] = child
		}
	}
	var ordered []space.Log
	for _, node := range chain.Nodes {
		if node.Type == "TASK" {
			child := latest[attempt{node.ID, node.Task}]
			child.NodeID, child.Task = node.ID, node.Task
			ordered = append(ordered, child)
		}
	}
	return ordered
}
