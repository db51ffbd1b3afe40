package deploy

import (
	"maps"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
)

// scope is where a plan looks for objects that are no longer wanted.
type scope struct {
	owner generator.Owner
	types []object.Type
}

func (p *planner) scopes() []scope {
	var scopes []scope
	for _, split := range p.Splits {
		scopes = append(scopes, scope{split.Chain.Owner, []object.Type{object.TransformationFlow, object.TaskChain}})
	}
	if p.Project.MayDelete() {
		scopes = append(scopes, scope{p.Project, object.Types})
	}
	return scopes
}

// owned names the owner's objects of a type that has been listed, sorted.
func (p *planner) owned(owner generator.Owner, t object.Type) []string {
	entries, _ := p.inventory.lists.peek(t)
	var names []string
	for name, entry := range entries {
		// Checking a mark takes a hash, and a large project has many owners.
		if change := p.byName[name]; change != nil && change.wanted.Owner != owner {
			continue
		}
		if strings.HasSuffix(entry.Label, "]") && owner.Owns(name, entry.Label) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// addUnwanted lists our objects that the request no longer has, and deletes those that it may.
func (p *planner) addUnwanted(scopes []scope) error {
	unwanted := map[string]*Change{}
	for _, s := range scopes {
		if err := p.inventory.listAll(s.types); err != nil {
			return err
		}
		for _, t := range s.types {
			for _, name := range p.owned(s.owner, t) {
				if p.byName[name] == nil {
					unwanted[name] = &Change{Action: Delete, Type: t, Name: name}
				}
			}
		}
	}
	p.addPartitions(unwanted)
	if len(unwanted) == 0 {
		return nil
	}
	if err := p.keepUsed(unwanted); err != nil {
		return err
	}
	var doomed []*Change
	for _, name := range slices.Sorted(maps.Keys(unwanted)) {
		change := unwanted[name]
		switch {
		case change.Action == Keep:
		case change.Type.IsTable():
			change.keep("tables are never deleted")
		default:
			doomed = append(doomed, change)
		}
		p.byName[name] = change
		p.Changes = append(p.Changes, change)
	}
	if p.Prune {
		return parallel.Each(p.inventory.jobs, doomed, p.readUnwanted)
	}
	for _, change := range doomed {
		change.keep("no longer wanted")
	}
	if len(doomed) > 0 {
		p.remind("--prune deletes what is no longer wanted (%s).", problem.Count(len(doomed), "object"))
	}
	return nil
}

// addPartitions finds partitions that no split asks for, of flows that the project has or had.
// They go with a flow that goes. Beside one that stays, the user may have made them with flags.
func (p *planner) addPartitions(unwanted map[string]*Change) {
	var unclaimed []*Change
	for _, t := range []object.Type{object.TransformationFlow, object.TaskChain} {
		entries, _ := p.inventory.lists.peek(t)
		for name, entry := range entries {
			if p.byName[name] == nil && unwanted[name] == nil && generator.MarkOf(entry.Label) != "" {
				unclaimed = append(unclaimed, &Change{Action: Delete, Type: t, Name: name})
			}
		}
	}
	splits := func(flow string) func(*Change) bool {
		return func(c *Change) bool {
			entry, _ := p.entry(c.Type, c.Name)
			return generator.FlowOwner(flow).Owns(c.Name, entry.Label)
		}
	}
	for _, flow := range slices.Collect(maps.Values(unwanted)) {
		for _, change := range unclaimed {
			if flow.Type == object.TransformationFlow && splits(flow.Name)(change) {
				change.splits, unwanted[change.Name] = flow.Name, change
			}
		}
	}
	chains := slices.DeleteFunc(unclaimed, func(c *Change) bool { return c.Type != object.TaskChain })
	for _, flow := range p.Changes {
		if flow.Type != object.TransformationFlow || flow.wanted.Owner == "" || flow.wanted.Owner != p.Project {
			continue
		}
		if at := slices.IndexFunc(chains, splits(flow.Name)); at >= 0 {
			p.checkUnsplit(flow.wanted, chains[at].Name)
		}
	}
}

// checkUnsplit is for a flow of the project whose partitions are deployed and not asked for.
func (p *planner) checkUnsplit(flow generator.Generated, chain string) {
	steps := "`dspgen destroy " + flow.Name + "`"
	if parsed, err := flow.Flow(); err == nil && parsed.Delta {
		steps = "run " + flow.Name + ", then " + chain + " once more, since a first load may miss earlier deletes; then " + steps
		dropsChain := func(c *Change) bool {
			return c.Action == Update && slices.Contains(c.found.Dependencies(), chain) && !slices.Contains(c.wanted.Dependencies(), chain)
		}
		if !p.Reload && slices.ContainsFunc(p.Changes, dropsChain) {
			p.refusals.Add(flow.Place.Errorf("%s would load the delta in place of its partitions, without their watermarks; "+
				"split it as before, or pass --reload, %s", flow.Name, steps))
		}
	}
	p.remind("%s has partitions that the project does not ask for. To retire them: %s.", flow.Name, steps)
}

func (c *Change) keep(reason string) { c.Action, c.Reasons = Keep, []string{reason} }

func (p *planner) readUnwanted(change *Change) error {
	found, err := p.inventory.readAll([]ref{{change.Type, change.Name}})
	if len(found) > 0 {
		change.found = found[0]
	}
	return err
}

// keepUsed spares what a wanted object still needs, such as a retired slice during its hand-over.
func (p *planner) keepUsed(unwanted map[string]*Change) error {
	var users []object.Object
	for _, change := range p.Changes {
		users = append(users, change.wanted.Object)
	}
	for len(users) > 0 {
		var kept []ref
		for _, user := range users {
			for _, name := range user.Dependencies() {
				if used := unwanted[name]; used != nil && used.Action != Keep {
					used.keep("still used by " + user.Name)
					used.inUse = true
					// A flow's own needs matter only where a view could be deleted from under it.
					if used.Type != object.TransformationFlow || p.Project.MayDelete() {
						kept = append(kept, ref{used.Type, name})
					}
				}
			}
		}
		var err error
		if users, err = p.inventory.readAll(kept); err != nil {
			return err
		}
	}
	return nil
}
