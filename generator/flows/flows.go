// Package flows generates transformation flows in bulk: one for each row of a sheet, with its target and its place in a chain.
package flows

import (
	"cmp"
	"math"
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// builder holds what one call of Generate has found so far.
type builder struct {
	env      generator.Env
	targets  *generator.Targets
	result   generator.Result
	problems problem.List
	// failure is an error that is not the user's, such as a tenant's. It ends the work.
	failure error
	// unsettled has the targets of faulty rows, so that their readers do not report them as missing.
	unsettled map[string]bool
}

// Generate gives the flows, the targets that are ours, and the chains. It reports the mistakes of all rows at once.
func Generate(env generator.Env, specs []Spec) (generator.Result, error) {
	if len(specs) == 0 {
		return generator.Result{}, nil
	}
	b := &builder{env: env, targets: generator.NewTargets(env), unsettled: map[string]bool{}}
	drafts := b.inOrder(b.draftAll(b.readRows(specs)))
	for _, d := range drafts {
		if b.failure == nil && !b.settle(d) {
			b.unsettled[generator.TableOf(d.Target)] = true
		}
	}
	b.result.Objects = b.targets.Tables()
	var chains chainSet
	for _, d := range drafts {
		if b.failure == nil && d.settled {
			b.generate(d)
		}
		chains.add(d)
	}
	if b.failure != nil {
		return generator.Result{}, b.failure
	}
	b.result.Objects = append(b.result.Objects, chains.generate(env)...)
	return b.result, inReadingOrder(b.problems).Err()
}

// refuse records an error at a place, unless it has one already, and reports whether there was any.
func (b *builder) refuse(place problem.Place, err error) bool {
	if err != nil && !problem.Is(err) {
		b.failure = cmp.Or(b.failure, err)
		return true
	}
	return b.problems.Add(problem.At(place, err))
}

// fault is refuse for a column of a row.
func (b *builder) fault(r *row, c column, err error) bool {
	return err != nil && b.refuse(r.at(c), err)
}

func (b *builder) draftAll(rows []*row) []*draft {
	var names []string
	for _, r := range rows {
		names = append(names, r.Source, r.Target, r.Template)
	}
	if b.refuse("", b.env.Catalog.Preload(slices.DeleteFunc(names, func(name string) bool { return name == "" })...)) {
		return nil
	}
	drafts, first := make([]*draft, len(rows)), make(map[string]*row, len(rows))
	templates := map[string]*template{}
	for i, r := range rows {
		drafts[i] = b.draft(r, templates)
		name := drafts[i].name
		if other := first[name]; other != nil && name != "" {
			drafts[i].nameTaken = b.fault(r, flowColumn, problem.New("%s is also the name of the flow at %s; give one of the two a name of its own under Flow", name, other.at(sourceColumn)))
		} else {
			first[name] = r
		}
	}
	return drafts
}

// inOrder sorts by wave, rows without one last, and then moves each flow behind those that fill what it reads.
func (b *builder) inOrder(drafts []*draft) []*draft {
	wave := func(d *draft) int { return *cmp.Or(d.Wave, new(math.MaxInt)) }
	slices.SortStableFunc(drafts, func(x, y *draft) int { return cmp.Compare(wave(x), wave(y)) })
	steps := make([]generator.Step, len(drafts))
	for i, d := range drafts {
		steps[i] = generator.Step{Name: d.name, Place: d.at(sourceColumn), Reads: d.reads()}
		if d.Target != "" {
			steps[i].Writes = []string{d.Target}
		}
	}
	order, err := generator.Order(b.env.Catalog, steps)
	cyclic := b.refuse("", err)
	reads, err := generator.ReadThroughViews(b.env.Catalog, steps)
	if b.refuse("", err) {
		return nil
	}
	ordered := make([]*draft, len(order))
	for i, position := range order {
		d := drafts[position]
		d.readsTarget = slices.Contains(reads[position], generator.TableOf(d.Target))
		b.unsettled[generator.TableOf(d.Target)] = cyclic
		ordered[i] = d
	}
	return ordered
}

// chainSet collects the tasks of each chain that the rows name.
type chainSet struct {
	chains   []generator.Chain
	position map[string]int
}

func (s *chainSet) add(d *draft) {
	if s.position == nil {
		s.position = map[string]int{}
	}
	if _, known := s.position[d.chain]; !known {
		s.position[d.chain] = len(s.chains)
		s.chains = append(s.chains, generator.Chain{Name: d.chain, Place: d.at(chainColumn)})
	}
	if chain := &s.chains[s.position[d.chain]]; d.task != (object.Task{}) {
		chain.Before = append(chain.Before, d.task)
	}
}

func (s *chainSet) generate(env generator.Env) []generator.Generated {
	var generated []generator.Generated
	for _, chain := range s.chains {
		chain.Owner = env.Owner
		generated = append(generated, chain.Generate()...)
	}
	return generated
}
