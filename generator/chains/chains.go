// Package chains generates the task chains that a project names.
package chains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Spec is one entry under `chains:`. A step names a flow, a data flow or a chain to run, or a view to persist.
type Spec struct {
	Place       problem.Place `json:"-"`
	Name        string        `json:"name" jsonschema_description:"The chain's technical name."`
	Description string        `json:"description,omitempty" jsonschema_description:"The chain's business name."`
	Before      []string      `json:"before,omitempty" jsonschema_description:"Steps that run first, in sequence."`
	Steps       []string      `json:"steps,omitempty" jsonschema_description:"Flows, data flows, chains, and views to persist, in sequence."`
	Lanes       [][]string    `json:"lanes,omitempty" jsonschema_description:"Lists of steps that run side by side, after steps."`
	After       []string      `json:"after,omitempty" jsonschema_description:"Steps that run once all lanes have completed."`
}

// Names lists all its steps.
func (s Spec) Names() []string {
	return slices.Concat(s.Before, s.Steps, slices.Concat(s.Lanes...), s.After)
}

type builder struct {
	env   generator.Env
	specs map[string]Spec
	// path has the chains that are being built, outermost first.
	path     []string
	visited  map[string]bool
	failed   map[string]bool
	result   generator.Result
	problems problem.List
}

// Generate gives the chains, each after those that it runs.
func Generate(env generator.Env, specs []Spec) (generator.Result, error) {
	b := &builder{env: env, specs: map[string]Spec{}, visited: map[string]bool{}, failed: map[string]bool{}}
	var names []string
	for _, spec := range specs {
		if first, repeated := b.specs[spec.Name]; repeated {
			b.problems.Add(spec.Place.Errorf("%s is also the name of the chain at %s; rename one", spec.Name, first.Place))
			continue
		}
		b.specs[spec.Name], names = spec, append(names, spec.Names()...)
	}
	if err := env.Catalog.Preload(names...); err != nil {
		return generator.Result{}, err
	}
	for _, spec := range specs {
		b.build(b.specs[spec.Name])
	}
	return b.result, b.problems.Err()
}

func (b *builder) build(spec Spec) {
	if i := slices.Index(b.path, spec.Name); i >= 0 {
		loop := strings.Join(append(slices.Clone(b.path[i:]), spec.Name), " runs ")
		b.problems.Add(spec.Place.Errorf("a chain would run itself: %s; take it out of one of them", loop))
		b.failed[spec.Name] = true
	}
	if b.visited[spec.Name] {
		return
	}
	b.visited[spec.Name], b.path = true, append(b.path, spec.Name)
	for _, name := range spec.Names() {
		if inner, ours := b.specs[name]; ours {
			b.build(inner)
		}
	}
	b.path = b.path[:len(b.path)-1]

	chain, err := b.plan(spec)
	if b.problems.Add(problem.At(spec.Place, err)) || b.failed[spec.Name] {
		b.failed[spec.Name] = true
		return
	}
	made := generator.Result{Objects: chain.Generate()}
	b.env.Catalog.Add(made.Definitions()...)
	b.result.Add(made)
}

func (b *builder) plan(spec Spec) (generator.Chain, error) {
	var problems problem.List
	problems.Add(generator.CheckName(object.TaskChain, spec.Name))
	if len(spec.Names()) == 0 {
		problems.Add(problem.New("%s has no steps; list them under steps or lanes", spec.Name))
	}
	tasks := func(names []string) []object.Task {
		tasks, err := b.tasks(spec.Name, names)
		problems.Add(err)
		return tasks
	}
	chain := generator.Chain{
		Name: spec.Name, Label: spec.Description, Owner: b.env.Owner, Place: spec.Place,
		Before: tasks(slices.Concat(spec.Before, spec.Steps)),
	}
	for _, lane := range spec.Lanes {
		chain.Lanes = append(chain.Lanes, tasks(lane))
	}
	chain.After = tasks(spec.After)
	problems.Add(checkLanes(b.env.Catalog, chain.Lanes))
	return chain, problems.Err()
}

func (b *builder) tasks(chain string, names []string) ([]object.Task, error) {
	tasks, err := generator.Tasks(b.env.Catalog, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return b.failed[name] }))
	for i, task := range tasks {
		tasks[i] = b.env.Runs(task)
		if tasks[i].Type() == object.TransformationFlow {
			var failure error
			tasks[i], failure = b.partitionedInSpace(chain, task)
			err = cmp.Or(failure, err)
		}
	}
	return tasks, err
}

// partitionedInSpace finds the chain that `dspgen partition` made for a user's flow. Running the flow itself would
// load all in one piece, from a watermark that its partitions have long passed.
func (b *builder) partitionedInSpace(chain string, task object.Task) (object.Task, error) {
	flow, err := b.env.Catalog.Object(task.Object)
	if err != nil || b.env.Owner.Owns(flow.Name, flow.Label()) {
		return task, err
	}
	split, found, err := b.env.Catalog.Find(partition.ChainName(flow.Name))
	if !found || !generator.FlowOwner(flow.Name).Owns(split.Name, split.Label()) {
		return task, err
	}
	b.result.Notes = append(b.result.Notes, fmt.Sprintf("%s runs %s in place of %s, which is partitioned in the space.", chain, split.Name, flow.Name))
	return object.TaskFor(object.TaskChain, split.Name), nil
}

// checkLanes refuses lanes whose result would depend on which is faster.
func checkLanes(catalog *object.Catalog, lanes [][]object.Task) error {
	if len(lanes) < 2 {
		return nil
	}
	var problems problem.List
	var steps []generator.Step
	var laneOf []int
	running, filling := map[string]int{}, map[string][]int{}
	for lane, tasks := range lanes {
		for _, task := range tasks {
			if other, taken := running[task.Object]; taken && other != lane {
				problems.Add(problem.New("%s is in two lanes, and a task cannot run twice at once; keep it in one", task.Object))
			}
			running[task.Object] = lane
			step := generator.Step{Name: task.Object}
			if err := step.AddTablesOf(catalog, task.Object); err != nil {
				return err
			}
			for _, table := range step.Writes {
				filling[generator.TableOf(table)] = append(filling[generator.TableOf(table)], len(steps))
			}
			steps, laneOf = append(steps, step), append(laneOf, lane)
		}
	}
	reads, err := generator.ReadThroughViews(catalog, steps)
	if err != nil {
		return err
	}
	for reader, tables := range reads {
		for _, table := range tables {
			if i := slices.IndexFunc(filling[table], func(writer int) bool { return laneOf[writer] != laneOf[reader] }); i >= 0 {
				problems.Add(problem.New("%s reads %s while %s fills it in another lane; put both in one lane, or the reader under after",
					steps[reader].Name, table, steps[filling[table][i]].Name))
			}
		}
	}
	return problems.Err()
}
