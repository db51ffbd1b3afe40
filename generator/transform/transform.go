// Package transform turns the steps of `transformations:` into flows, their target tables and one chain.
package transform

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// ChainName names the chain that runs a project's transformations.
func ChainName(project string) string {
	return generator.Name(object.TaskChain, project, "TRANSFORMATIONS")
}

// Generate gives the tables, then the flows in the order in which they run, then the chain.
func Generate(env generator.Env, specs []Spec) (generator.Result, error) {
	if len(specs) == 0 {
		return generator.Result{}, nil
	}
	b := builder{env: env, targets: generator.NewTargets(env), broken: map[string]bool{}}
	steps := b.steps(specs)
	order, err := b.order(steps)
	if b.problems.Add(err) {
		return generator.Result{}, b.problems.Err()
	}
	var flows []*flow
	for _, i := range order {
		flows = append(flows, b.flowsOf(steps[i])...)
	}
	result := generator.Result{Objects: b.targets.Tables()}
	chain := generator.Chain{Name: ChainName(env.Project), Label: "Transformations of " + env.Project, Owner: env.Owner, Place: specs[0].Place}
	for _, f := range flows {
		task, err := b.generate(f, &result)
		b.fail(f.step, err)
		chain.Before = append(chain.Before, task)
	}
	if err := b.problems.Err(); err != nil {
		return generator.Result{}, err
	}
	result.Objects = append(result.Objects, chain.Generate()...)
	return result, nil
}

type builder struct {
	env      generator.Env
	targets  *generator.Targets
	problems problem.List
	// fillers counts the steps that fill each table.
	fillers map[string]int
	// broken has the outputs of steps with a problem. The steps that read them have nothing useful to report.
	broken map[string]bool
}

type step struct {
	Spec
	outputs []string
	failed  bool
}

func (s *step) place() problem.Place {
	return problem.Place(strings.TrimPrefix(fmt.Sprintf("%s, step %q", s.Place, s.Name), ", "))
}

// flowName has a prefix since a step is often called like its table, and names are unique in a space.
func (s *step) flowName(suffix string) string {
	const prefix = "TF_"
	return generator.Name(object.TransformationFlow, prefix+strings.TrimPrefix(strings.TrimSpace(s.Name), prefix), suffix)
}

// fail notes a step's problems, and reports whether there are any.
func (b *builder) fail(s *step, err error) bool {
	if b.problems.Add(problem.At(s.place(), err)) {
		b.abandon(s)
	}
	return err != nil
}

func (b *builder) abandon(s *step) {
	s.failed = true
	for _, output := range s.outputs {
		b.broken[output] = true
	}
}

// steps checks each step by itself, and spells its inputs as they are defined.
func (b *builder) steps(specs []Spec) []*step {
	steps := make([]*step, len(specs))
	b.fillers = map[string]int{}
	named := map[string]*step{}
	for i, spec := range specs {
		s := &step{Spec: spec, outputs: []string{generator.TableOf(spec.Output)}}
		if !b.fail(s, spec.check()) && kinds[s.Type].outputs != nil {
			further, err := kinds[s.Type].outputs(b.env, spec)
			s.outputs = append(s.outputs, further...)
			b.fail(s, err)
		}
		for _, output := range s.outputs {
			b.fillers[output]++
		}
		if first, taken := named[s.flowName("")]; taken {
			b.fail(s, problem.New("its flow would be %s, like that of %s; rename one", s.flowName(""), first.place()))
		}
		steps[i], named[s.flowName("")] = s, s
	}
	return steps
}

func (b *builder) order(steps []*step) ([]int, error) {
	var frames, outputs []string
	for _, s := range steps {
		frames, outputs = append(frames, s.Inputs...), append(outputs, s.outputs...)
	}
	if err := b.env.Catalog.Preload(append(frames, outputs...)...); err != nil {
		return nil, err
	}
	graph := make([]generator.Step, len(steps))
	for i, s := range steps {
		var inputs []string
		for _, frame := range s.Inputs {
			if name, err := generator.SpellSource(b.env.Catalog, frame, outputs); !b.fail(s, err) && !slices.Contains(inputs, name) {
				inputs = append(inputs, name)
			}
		}
		s.Inputs = inputs
		graph[i] = generator.Step{Name: fmt.Sprintf("%q", s.Name), Place: s.Place, Reads: inputs, Writes: s.outputs}
	}
	reads, err := generator.ReadThroughViews(b.env.Catalog, graph)
	if err != nil {
		return nil, err
	}
	for i, s := range steps {
		if at := slices.IndexFunc(s.outputs, func(output string) bool { return slices.Contains(reads[i], output) }); at >= 0 {
			b.fail(s, problem.New("it reads %s and also fills it, a cycle in which each run would change the next one's rows; "+
				"name another output_data_frame, or use a pattern such as merge or watermark", s.outputs[at]))
		}
	}
	return generator.Order(b.env.Catalog, graph)
}

// flowsOf compiles a step's stages, and settles their tables, which later steps then find in the catalog.
func (b *builder) flowsOf(s *step) []*flow {
	if s.failed || slices.ContainsFunc(s.Inputs, func(input string) bool { return b.broken[generator.TableOf(input)] }) {
		b.abandon(s)
		return nil
	}
	stages, err := kinds[s.Type].stages(b.env, s.Spec)
	if b.fail(s, err) {
		return nil
	}
	flows := make([]*flow, len(stages))
	for i, stage := range stages {
		flows[i] = &flow{Stage: stage, step: s, name: s.flowName(stage.Suffix)}
		if b.fail(s, b.checkDemands(flows[i])) || stage.Columns != nil && b.fail(s, b.settleTarget(flows[i], stage.Columns)) {
			return nil
		}
	}
	for _, f := range flows {
		inText := problem.Place(strings.TrimSuffix(string(s.place())+", "+f.Origin, ", "))
		if b.fail(s, problem.At(inText, f.quoteLines(b.compile(f)))) || f.Columns == nil && b.fail(s, b.settleTarget(f, f.logic.Columns)) {
			return nil
		}
	}
	return flows
}
