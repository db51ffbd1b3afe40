package generator

import (
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Tasks turns the names of a chain's steps into tasks: flows and chains are run, and views are persisted.
func Tasks(catalog *object.Catalog, names []string) ([]object.Task, error) {
	if err := catalog.Preload(names...); err != nil {
		return nil, err
	}
	var tasks []object.Task
	var problems problem.List
	for _, name := range names {
		step, err := catalog.Object(name)
		switch {
		case problems.Add(err):
		case step.Type.IsTable(): // the only task on a table deletes its rows
			problems.Add(problem.New("%s is a %s, which a chain cannot run; name the flow that loads it", name, step.Type.Noun()))
		default:
			tasks = append(tasks, object.TaskFor(step.Type, step.Name))
		}
	}
	return tasks, problems.Err()
}

// Runs gives the task that stands for this one in a chain: for a flow that the project partitions, that is its chain.
func (env Env) Runs(task object.Task) object.Task {
	if chain, found := env.Partitioned[task.Object]; found && task.Type() == object.TransformationFlow {
		return object.TaskFor(object.TaskChain, chain)
	}
	return task
}
