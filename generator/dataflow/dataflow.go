// Package dataflow generates the project's data flows, with the views and tables that they need and the chain that runs them.
package dataflow

import (
	"cmp"
	"slices"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// flow is a data flow in the making.
type flow struct {
	Spec
	env    generator.Env
	name   string
	chosen object.Mode
	// statement and script are the texts of the SQL and the Python, if any.
	statement, script string

	sources []string
	// columns are what reaches the target.
	columns []cqn.Field
	fill    generator.Fill

	// A flow that we author has these.
	views   []generator.Generated
	diagram *diagram
	last    operator

	// A clone has these. expressions are the template's mappings, by the column that they fill.
	template    *object.Graph
	clone       object.Object
	replaced    map[string]string
	expressions map[string]string

	failed bool
}

// Generate gives the tables, then each flow after its views, then the chain for those that the project puts in none of its own.
func Generate(env generator.Env, specs []Spec) (generator.Result, error) {
	var problems problem.List
	flows := make([]*flow, len(specs))
	attempt := func(f *flow, do func() error) {
		f.failed = f.failed || problems.Add(problem.At(f.Place, do()))
	}
	var templates []string
	for _, spec := range specs {
		if spec.Template != "" {
			templates = append(templates, spec.Template)
		}
	}
	if err := env.Catalog.Preload(templates...); err != nil {
		return generator.Result{}, err
	}
	for i, spec := range specs {
		f := &flow{Spec: spec, env: env, name: spec.flowName(), chosen: spec.mode()}
		attempt(f, f.open)
		flows[i] = f
	}
	order, err := inOrder(env.Catalog, flows)
	if err != nil && !problem.Is(err) {
		return generator.Result{}, err
	}
	problems.Add(err)

	targets, missing := generator.NewTargets(env), map[string]bool{}
	for _, i := range order {
		f := flows[i]
		// What reads the table of a flow that has failed would only repeat that mistake.
		f.failed = f.failed || slices.ContainsFunc(f.sources, func(name string) bool { return missing[name] })
		attempt(f, f.build)
		attempt(f, func() error { return f.claim(targets) })
		missing[f.Target] = missing[f.Target] || f.failed
	}
	result := generator.Result{Objects: targets.Tables()}
	chain := generator.Chain{Name: generator.Name(object.TaskChain, env.Project, "DATA_FLOWS"), Label: "Data flows of " + env.Project, Owner: env.Owner}
	for _, i := range order {
		f := flows[i]
		attempt(f, func() error { return f.finish(&result) })
		if !env.Scheduled[f.name] {
			chain.Place, chain.Before = cmp.Or(chain.Place, f.Place), append(chain.Before, object.TaskFor(object.DataFlow, f.name))
		}
	}
	if len(chain.Before) > 0 {
		result.Objects = append(result.Objects, chain.Generate()...)
	}
	return result, problems.Err()
}

// inOrder spells the flows' sources as they are defined, and gives each flow's position after those that fill them.
func inOrder(catalog *object.Catalog, flows []*flow) ([]int, error) {
	var sources, targets []string
	for _, f := range flows {
		sources, targets = append(sources, f.sources...), append(targets, f.Target)
	}
	if err := catalog.Preload(append(sources, targets...)...); err != nil {
		return nil, err
	}
	steps := make([]generator.Step, len(flows))
	for i, f := range flows {
		for j, source := range f.sources {
			if name, err := generator.SpellSource(catalog, source, targets); err == nil { // building the flow words a missing source
				f.sources[j] = name
			}
		}
		steps[i] = generator.Step{Name: f.name, Place: f.Place, Reads: f.sources, Writes: []string{f.Target}}
	}
	return generator.Order(catalog, steps)
}

// open reads all that the flow needs to know its sources.
func (f *flow) open() error {
	if err := f.check(); err != nil {
		return err
	}
	var problems problem.List
	var err error
	if f.statement = f.SQL; f.SQLFile != "" {
		f.statement, err = f.env.ReadText(f.SQLFile)
		problems.Add(err)
	}
	if f.Python != nil {
		f.script, err = f.env.ReadText(f.Python.File)
		problems.Add(err)
	}
	if f.Template != "" {
		problems.Add(f.openTemplate())
	} else {
		f.sources = f.reads()
	}
	return problems.Err()
}

func (f *flow) build() error {
	if f.template != nil {
		return f.adopt()
	}
	return f.author()
}

func (f *flow) finish(result *generator.Result) error {
	t, notes, err := f.settle()
	if err != nil {
		return err
	}
	label := f.env.Owner.Label(f.name, cmp.Or(f.Description, f.name))
	generated := generator.Generated{Owner: f.env.Owner, Place: f.Place, Detail: t.detail(), Cloned: f.template != nil}
	if generated.Cloned {
		err = f.finishClone(label, t)
		generated.Object = f.clone
	} else {
		generated.Object = object.Object{Type: object.DataFlow, Name: f.name, JSON: f.diagram.finish(f.name, label, f.parameters(), f.last, t)}
	}
	result.Add(generator.Result{Objects: append(f.views, generated), Notes: notes})
	return err
}
