package deploy

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/space"
)

// splitPlanner applies the rules for a split flow that depend on what is deployed. They rest on one invariant:
// every row is covered by a flow of the chain that has a watermark, as only such a flow is sure to see its delete.
type splitPlanner struct {
	*planner
	generator.Split
	original string
	wanted   []string
}

func (p *planner) planSplits() error {
	// The logs that most hand-overs turn on are fetched side by side.
	var logs []string
	for _, split := range p.Splits {
		chain, deployed := p.entry(object.TaskChain, split.Chain.Name)
		_, hasOriginal := p.entry(object.TransformationFlow, split.Flow.Object.Name)
		if split.Flow.Delta && !deployed && hasOriginal {
			logs = append(logs, split.Flow.Object.Name)
		} else if handOverNote.MatchString(generator.Unmarked(chain.Label)) {
			logs = append(logs, chain.Name)
		}
	}
	if _, err := parallel.Map(p.inventory.jobs, logs, p.inventory.runs); err != nil {
		return err
	}
	for _, split := range p.Splits {
		if err := p.planSplit(split); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) planSplit(split generator.Split) error {
	s := splitPlanner{planner: p, Split: split, original: split.Flow.Object.Name}
	for _, slice := range split.Slices {
		s.wanted = append(s.wanted, slice.Flow)
	}
	deployed, err := p.findDeployed(split)
	if err != nil {
		return err
	}
	sameRoute, err := s.checkRoutes()
	if !sameRoute || err != nil {
		return err
	}
	var next handOver
	switch {
	case !split.Flow.Delta:
	case deployed == nil:
		next, err = s.firstHandOver()
	default:
		next, err = s.nextHandOver(deployed)
	}
	if err == nil {
		s.rewire(deployed, next)
	}
	return err
}

func (s splitPlanner) refuse(format string, args ...any) {
	s.refusals.Add(s.Chain.Place.Errorf(format, args...))
}

// deployedFlow is a flow as the space has it, or nil where it has none that can be read as one.
func (s splitPlanner) deployedFlow(name string) (*object.Flow, error) {
	if _, listed := s.entry(object.TransformationFlow, name); !listed {
		return nil, nil
	}
	found, err := s.inventory.readAll([]ref{{object.TransformationFlow, name}})
	if len(found) == 0 {
		return nil, err
	}
	flow, _ := found[0].Flow() // one that was left unfinished has loaded nothing
	return flow, nil
}

// checkRoutes refuses to point a clone at other tables. A delta would keep a watermark that skips rows,
// and a full load would fill two targets in part if the apply stopped halfway.
func (s splitPlanner) checkRoutes() (bool, error) {
	flows, err := parallel.Map(s.inventory.jobs, s.wanted, s.deployedFlow)
	for _, flow := range flows {
		switch {
		case flow == nil || !s.Chain.Owner.Owns(flow.Object.Name, flow.Object.Label()):
		case flow.Delta && s.Flow.Delta && generator.Route(flow) != generator.Route(s.Flow), tableOf(flow) != tableOf(s.Flow):
			s.refuse("%s loads %s, but its partition %s loads %s; a new source or target needs new flows, so set --generation to a number that was never used, such as %d",
				s.original, generator.Route(s.Flow), flow.Object.Name, generator.Route(flow), s.Generation+1)
			return false, err
		}
	}
	return true, err
}

func tableOf(flow *object.Flow) string {
	return strings.TrimSuffix(flow.Target.Entity.Name, object.DeltaSuffix)
}

// otherLogic keeps the clones that were made from another logic than the original has now.
func (s splitPlanner) otherLogic(clones []string) []string {
	logic := generator.NotedLogic(s.byName[s.wanted[0]].wanted.Label())
	return slices.DeleteFunc(slices.Clone(clones), func(name string) bool {
		entry, _ := s.entry(object.TransformationFlow, name)
		noted := generator.NotedLogic(entry.Label)
		return noted == "" || noted == logic
	})
}

// firstHandOver is for a chain that is not there: it takes over from the original, and from clones that a deleted chain left.
func (s splitPlanner) firstHandOver() (handOver, error) {
	leftOver := without(s.owned(s.Chain.Owner, object.TransformationFlow), s.wanted)
	candidates := without(leftOver, s.otherLogic(leftOver))
	if _, listed := s.entry(object.TransformationFlow, s.original); listed {
		candidates = append(candidates, s.original)
	}
	ran, err := s.thatHaveRun(candidates)
	if err != nil {
		return handOver{}, err
	}
	flows, err := parallel.Map(s.inventory.jobs, ran, s.deployedFlow)
	var replaced []string
	for _, flow := range flows {
		if flow == nil || !flow.Delta || flow.Truncate || generator.Route(flow) != generator.Route(s.Flow) {
			continue
		}
		if flow.Object.Name == s.original && s.byName[s.original] == nil && generator.LogicOf(flow) != generator.LogicOf(s.Flow) {
			s.refuse("%s in the space has another logic than the one that is split, and would write it over the partitions' rows in its hand-over; deploy the original first", s.original)
		}
		replaced = append(replaced, flow.Object.Name)
	}
	if err != nil {
		return handOver{}, err
	}
	return s.beginHandOver(replaced)
}

func (s splitPlanner) beginHandOver(flows []string) (handOver, error) {
	if len(flows) == 0 {
		return handOver{}, nil
	}
	runs, err := s.inventory.runs(s.Chain.Name)
	s.lastRuns[s.Chain.Name] = space.Newest(runs)
	return handOver{flows: flows, afterRun: space.Newest(runs).ID}, err
}

// nextHandOver compares a deployed delta chain with the slices that are wanted.
func (s splitPlanner) nextHandOver(deployed *deployedChain) (handOver, error) {
	var sample *object.Flow
	for _, name := range deployed.slices {
		var err error
		if sample, err = s.deployedFlow(name); err != nil {
			return handOver{}, err
		} else if sample != nil {
			break
		}
	}
	if sample != nil && !sample.Delta {
		return handOver{}, nil // no watermark is at stake
	}
	added, retired := without(s.wanted, deployed.slices), without(deployed.slices, s.wanted)
	if len(added)+len(retired)+len(deployed.handOver.flows) > 0 {
		runs, err := s.inventory.runs(deployed.name)
		if err != nil {
			return handOver{}, err
		}
		s.lastRuns[deployed.name] = space.Newest(runs)
	}
	resumed, err := s.thatHaveRun(s.listed(added))
	if err != nil {
		return handOver{}, err
	}
	if sample != nil && generator.Route(sample) != generator.Route(s.Flow) {
		s.changeRoute(sample, added, resumed)
		return handOver{}, nil
	}
	pending, err := s.pendingHandOver(deployed)
	if err != nil {
		return handOver{}, err
	}
	s.checkLogic(deployed, pending, retired)
	if len(retired) > 0 {
		s.checkReload(added, resumed)
	}
	if len(added)+len(retired) == 0 && deployed.settled && deployed.name == s.Chain.Name {
		return handOver{flows: pending, afterRun: deployed.handOver.afterRun}, nil
	}
	ran, err := s.thatHaveRun(s.listed(retired))
	if err != nil {
		return handOver{}, err
	}
	return s.beginHandOver(append(without(ran, pending), without(pending, s.wanted)...))
}

// pendingHandOver gives the flows that must stay at the end of the chain.
func (s splitPlanner) pendingHandOver(deployed *deployedChain) ([]string, error) {
	flows := s.listed(deployed.handOver.flows)
	if len(flows) == 0 {
		return nil, nil
	}
	done, err := s.hasHandedOver(deployed)
	if leaving := without(flows, s.wanted); done && len(leaving) > 0 {
		s.note("The hand-over has completed, so %s no longer runs %s.", deployed.name, someOf(leaving))
	}
	if done {
		return nil, err
	}
	return flows, err
}

func (s splitPlanner) checkLogic(deployed *deployedChain, pending, retired []string) {
	if len(s.otherLogic(slices.Concat(deployed.slices, pending))) == 0 {
		return
	}
	switch pending = without(pending, s.wanted); {
	case len(pending) > 0:
		s.refuse("the logic of %s has changed during a hand-over; run %s until %s has completed at its end, then apply again",
			s.original, deployed.name, someOf(pending))
	case len(retired) > 0:
		s.refuse("the logic of %s and its slices have both changed, and a retired slice would write the old logic over new rows; "+
			"apply the new logic with the old slices and generation first", s.original)
	default:
		s.note("The logic of %s has changed. Its partitions keep their watermarks, so rows loaded before stay as they are. "+
			"To load them again, apply this first, then with --generation %d --reload.", s.original, s.Generation+1)
	}
}

func (s splitPlanner) changeRoute(old *object.Flow, added, resumed []string) {
	if len(resumed) > 0 {
		s.refuse("%s now loads %s, and %s would go on from an old watermark; set --generation to a number that was never used",
			s.original, generator.Route(s.Flow), someOf(resumed))
		return
	}
	s.checkReload(added, nil)
	s.note("%s loaded %s and now loads %s, so there is no hand-over: rows that only the old flows loaded stay where they are.",
		s.original, generator.Route(old), generator.Route(s.Flow))
}

func (s splitPlanner) checkReload(added, resumed []string) {
	var effects []string
	if fresh := without(added, resumed); len(fresh) > 0 {
		effects = append(effects, someOf(fresh)+" will load in full")
	}
	if len(resumed) > 0 {
		effects = append(effects, someOf(resumed)+" ran before, and will go on from there with no full load")
	}
	effect := strings.Join(effects, "; ")
	switch {
	case !s.Reload && effect == "":
		s.refuse("the deployed delta chain of %s runs slices that are no longer wanted; pass --reload to retire them", s.original)
	case !s.Reload:
		s.refuse("this replaces slices in the deployed delta chain of %s: %s; pass --reload to allow it", s.original, effect)
	case effect != "":
		s.note("%s.", effect)
	}
}

// rewire puts the hand-over into the chain, and orders the writes so that the chain is whole after each.
func (s splitPlanner) rewire(deployed *deployedChain, next handOver) {
	chain := s.Chain
	if len(next.flows) > 0 {
		tasks := make([]object.Task, len(next.flows))
		for i, flow := range next.flows {
			tasks[i] = object.TaskFor(object.TransformationFlow, flow)
		}
		// Later steps read the target, so they wait for its deletes too.
		chain.After, chain.Note = append(tasks, chain.After...), next.note()
		for _, generated := range chain.Generate() {
			if planned := s.byName[generated.Name]; planned != nil {
				generated.Step = planned.Step
			}
			s.want(generated)
		}
		s.remind("For a hand-over, %s also runs %s, since a first load may miss earlier deletes. Run the chain once, then apply again.",
			chain.Name, someOf(next.flows))
	}
	outer, lanes := s.byName[chain.Name], s.byName[generator.LanesChain(chain.Name)]
	if outer == nil || deployed == nil {
		return
	}
	// Lanes that run already switch last: the hand-over must be on record before the slices that it replaces are gone.
	if lanes != nil && deployed.name == chain.Name && slices.Contains(deployed.nested, lanes.Name) {
		if entry, _ := s.entry(object.TaskChain, lanes.Name); isDeployed(entry) {
			outer.after = append(without(outer.wanted.Dependencies(), []string{lanes.Name}), s.wanted...)
			lanes.after = []string{outer.Name}
		}
	}
	if deployed.name != chain.Name {
		s.note("%s takes the place of %s. Move any schedule to it.", chain.Name, deployed.name)
	}
}

// listed keeps the flows that the space has.
func (s splitPlanner) listed(flows []string) []string {
	return slices.DeleteFunc(slices.Clone(flows), func(name string) bool {
		_, listed := s.entry(object.TransformationFlow, name)
		return !listed
	})
}

func without(names, others []string) []string {
	excluded := make(map[string]bool, len(others))
	for _, name := range others {
		excluded[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return excluded[name] })
}
