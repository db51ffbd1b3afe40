package partition

import (
	"cmp"
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// planChain gives the chain without its lanes.
func planChain(env generator.Env, f *flow, spec Spec) (generator.Chain, error) {
	chain := generator.Chain{
		Name: cmp.Or(spec.Chain, ChainName(f.name)), Label: "Partitions of " + f.name, Owner: generator.FlowOwner(f.name), Place: spec.Place,
	}
	var problems problem.List
	problems.Add(generator.CheckName(object.TaskChain, chain.Name))
	if chain.Name == f.name {
		problems.Add(problem.New("the chain cannot have the name of its flow, %s; choose another", f.name))
	}
	steps := func(key string, names []string) []object.Task {
		tasks, err := generator.Tasks(env.Catalog, names)
		problems.Add(err)
		for i, task := range tasks {
			tasks[i] = env.Runs(task)
			again, err := runsAny(env.Catalog, task, []string{f.name, chain.Name}, map[string]bool{})
			if problems.Add(err); again {
				problems.Add(problem.New("%s: %s would load the rows of %s a second time; leave it out", key, task.Object, f.name))
			}
		}
		return tasks
	}
	chain.Before, chain.After = steps("before", spec.Before), steps("after", spec.After)
	if f.Truncate { // after the user's own steps, so that their failure leaves the table as it was
		chain.Before = append(chain.Before, object.TaskFor(object.LocalTable, f.targetTable))
	}
	return chain, problems.Err()
}

// runsAny reports whether the task is one of the named objects, or a chain that runs one.
func runsAny(catalog *object.Catalog, task object.Task, names []string, seen map[string]bool) (bool, error) {
	if slices.Contains(names, task.Object) {
		return true, nil
	}
	if task.Type() != object.TaskChain || seen[task.Object] {
		return false, nil
	}
	seen[task.Object] = true
	nested, _, err := catalog.Find(task.Object)
	if err != nil {
		return false, err
	}
	for _, inner := range nested.Chain().Tasks() {
		if runs, err := runsAny(catalog, inner, names, seen); runs || err != nil {
			return runs, err
		}
	}
	return false, nil
}

// inRunOrder keeps the remainder last either way, as it may hold all the years before the first slice.
func inRunOrder(all []slicing.Slice, newestFirst bool) []slicing.Slice {
	if newestFirst {
		named := len(all)
		if all[named-1].Remainder {
			named--
		}
		slices.Reverse(all[:named])
	}
	return all
}

// intoLanes gives the largest clone left to the lane with the fewest rows so far. Within a lane, clones keep their order.
func intoLanes(clones []generator.Generated, count int) [][]object.Task {
	weights, largestFirst := make([]int64, len(clones)), make([]int, len(clones))
	for i, clone := range clones {
		weights[i], largestFirst[i] = 1, i
		if clone.Rows != nil {
			weights[i] = max(1, *clone.Rows)
		}
	}
	slices.SortStableFunc(largestFirst, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	loads, laneOf := make([]int64, max(1, min(count, len(clones)))), make([]int, len(clones))
	for _, i := range largestFirst {
		laneOf[i] = slices.Index(loads, slices.Min(loads))
		loads[laneOf[i]] += weights[i]
	}
	lanes := make([][]object.Task, len(loads))
	for i, clone := range clones {
		lanes[laneOf[i]] = append(lanes[laneOf[i]], object.TaskFor(object.TransformationFlow, clone.Name))
	}
	return lanes
}
