package project

import (
	"cmp"

	"dspgen/generator"
	"dspgen/generator/chains"
	"dspgen/generator/dataflow"
	"dspgen/generator/flows"
	"dspgen/generator/partition"
	"dspgen/generator/transform"
	"dspgen/generator/views"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/spacemap"
)

// Build generates all that the project asks for. Each section sees what those before it made,
// and the catalog holds it all afterwards.
func (p *Project) Build(catalog *object.Catalog) (generator.Result, error) {
	spaces, err := spacemap.New(p.MapSpace)
	if err != nil {
		return generator.Result{}, problem.At(problem.Place(p.path+", map_space"), err)
	}
	env := generator.Env{Catalog: spaces.Catalog(catalog), Project: p.Title(), Owner: p.Owner(), ReadFile: p.readFile}
	env.Filled, env.Partitioned = generator.Filled{}, map[string]string{}
	for _, spec := range p.Partitions { // an earlier section's chain must run the partitions, not the whole flow
		env.Partitioned[spec.Flow] = cmp.Or(spec.Chain, partition.ChainName(spec.Flow))
	}
	env.Scheduled = p.scheduled()
	sections := []func() (generator.Result, error){
		p.handMade,
		func() (generator.Result, error) { return views.Generate(env, p.Views) },
		func() (generator.Result, error) { return flows.Generate(env, p.Flows) },
		func() (generator.Result, error) { return transform.Generate(env, p.Transformations) },
		func() (generator.Result, error) { return dataflow.Generate(env, p.DataFlows) },
		func() (generator.Result, error) { return generatePartitions(env, p.Partitions) },
		func() (generator.Result, error) { return chains.Generate(env, p.Chains) },
	}
	var all generator.Result
	var problems problem.List
	for _, section := range sections {
		result, err := section()
		if err != nil && !problem.Is(err) {
			return generator.Result{}, err
		}
		problems.Add(err)
		result, err = spaces.Result(result)
		problems.Add(err)
		for _, split := range result.Splits {
			env.Partitioned[split.Flow.Object.Name] = split.Chain.Name
		}
		notes, err := generator.CheckWatermarks(catalog, result.Objects, env.Partitioned)
		if err != nil && !problem.Is(err) {
			return generator.Result{}, err
		}
		problems.Add(err)
		result.Notes = append(result.Notes, notes...)
		catalog.Add(result.Definitions()...)
		if env.Catalog != catalog {
			env.Catalog.Add(result.Definitions()...)
		}
		all.Add(result)
	}
	problems.Add(checkNamesDiffer(all.Objects))
	return all, problems.Err()
}

func (p *Project) scheduled() map[string]bool {
	var steps []string
	for _, chain := range p.Chains {
		steps = append(steps, chain.Names()...)
	}
	for _, split := range p.Partitions {
		steps = append(append(steps, split.Before...), split.After...)
	}
	scheduled := make(map[string]bool, len(steps))
	for _, name := range steps {
		scheduled[name] = true
	}
	return scheduled
}

func (p *Project) handMade() (generator.Result, error) {
	if p.Objects == "" {
		return generator.Result{}, nil
	}
	objects, err := object.Read(p.Path(p.Objects))
	return generator.HandMade(objects, problem.Place(p.Path(p.Objects))), err
}

func generatePartitions(env generator.Env, specs []partition.Spec) (generator.Result, error) {
	flows := make([]string, len(specs))
	for i, spec := range specs {
		flows[i] = spec.Flow
	}
	var all generator.Result
	if err := env.Catalog.Preload(flows...); err != nil {
		return all, err
	}
	var problems problem.List
	for _, spec := range specs {
		result, err := partition.Generate(env, spec)
		if err != nil && !problem.Is(err) {
			return all, err
		}
		problems.Add(problem.At(spec.Place, err))
		env.Catalog.Add(result.Definitions()...)
		all.Add(result)
	}
	return all, problems.Err()
}

func checkNamesDiffer(objects []generator.Generated) error {
	var problems problem.List
	places := make(map[string]problem.Place, len(objects))
	reported := map[[2]problem.Place]bool{}
	for _, o := range objects {
		first, taken := places[o.Name]
		if !taken {
			places[o.Name] = o.Place
		} else if pair := [2]problem.Place{first, o.Place}; !reported[pair] {
			reported[pair] = true
			problems.Add(o.Place.Errorf("makes %s, and so does %s; names are unique in a space, so rename or remove one", o.Name, first))
		}
	}
	return problems.Err()
}
