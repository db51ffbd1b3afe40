package deploy

import (
	"slices"
	"strings"

	"dspgen/internal/object"
)

// order puts the changes that write into waves: creates and updates after what they need, then deletes, users first.
func (p *planner) order() ([][]*Change, error) {
	var saved, deleted []*Change
	for _, change := range p.Changes {
		if change.Action == Delete {
			deleted = append(deleted, change)
		} else if change.Action != Keep {
			saved = append(saved, change)
		}
	}
	if !p.Writes() {
		return nil, nil
	}
	first, err := p.layers(saved)
	if err != nil {
		return nil, err
	}
	last, err := p.layers(deleted)
	slices.Reverse(last)
	var waves [][]*Change
	for _, layer := range append(first, last...) {
		if layer = slices.DeleteFunc(layer, func(c *Change) bool { return !c.Writes() }); len(layer) > 0 {
			waves = append(waves, layer)
		}
	}
	return waves, err
}

// layers sorts by dependency. The targets of associations come first too, unless they point at each other.
func (p *planner) layers(changes []*Change) ([][]*Change, error) {
	waiting := make(map[*Change]bool, len(changes))
	needs, likes := map[*Change][]*Change{}, map[*Change][]*Change{}
	for _, change := range changes {
		waiting[change] = true
		definition := change.wanted.Object
		if change.Action == Delete {
			definition = change.found
		}
		names := change.after
		if names == nil {
			names = append(definition.Dependencies(), change.splits)
		}
		needs[change], likes[change] = p.resolve(change, names), p.resolve(change, definition.Associated())
	}
	blocked := func(by []*Change) bool { return slices.ContainsFunc(by, func(c *Change) bool { return waiting[c] }) }
	var layers [][]*Change
	for rest := slices.Clone(changes); len(rest) > 0; {
		var ready, possible []*Change
		for _, change := range rest {
			if blocked(needs[change]) {
				continue
			}
			if possible = append(possible, change); !blocked(likes[change]) {
				ready = append(ready, change)
			}
		}
		if len(possible) == 0 {
			return nil, rest[0].wanted.Place.Errorf("%s cannot be put in order, as some need each other; break the cycle", someOf(namesOf(rest)))
		}
		if len(ready) == 0 {
			ready = possible
		}
		for _, change := range ready {
			delete(waiting, change)
		}
		rest = slices.DeleteFunc(rest, func(c *Change) bool { return !waiting[c] })
		layers = append(layers, ready)
	}
	return layers, nil
}

func (p *planner) resolve(user *Change, names []string) []*Change {
	var changes []*Change
	for _, name := range names {
		change := p.byName[name]
		if change == nil {
			change = p.byName[strings.TrimSuffix(name, object.DeltaSuffix)]
		}
		if change != nil && change != user {
			changes = append(changes, change)
		}
	}
	return changes
}

func namesOf(changes []*Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Name
	}
	return names
}

// findRunners notes, for each update and delete, the deployed chains that run the object, at any depth.
func (p *planner) findRunners() {
	runBy := map[string][]string{}
	for _, change := range p.Changes {
		if change.Type != object.TaskChain {
			continue
		}
		for _, name := range change.found.Dependencies() {
			runBy[name] = append(runBy[name], change.Name)
		}
	}
	for _, change := range p.Changes {
		if change.Action != Update && change.Action != Delete {
			continue
		}
		runners := []string{change.Name}
		for i := 0; i < len(runners); i++ {
			for _, chain := range runBy[runners[i]] {
				if !slices.Contains(runners, chain) {
					runners = append(runners, chain)
				}
			}
		}
		// One look at a chain covers all its flows. A flow that no chain of the plan runs has only its own log.
		isFlow := change.Type == object.TransformationFlow || change.Type == object.DataFlow
		if change.Type != object.TaskChain && (!isFlow || len(runners) > 1) {
			runners = runners[1:]
		}
		change.idle = runners
	}
	// A split flow's chains of other names, which were not read, run its clones too.
	for _, split := range p.Splits {
		chains := p.owned(split.Chain.Owner, object.TaskChain)
		for _, change := range p.Changes {
			if change.wanted.Owner == split.Chain.Owner && (change.Action == Update || change.Type == object.TaskChain) {
				change.idle = append(change.idle, chains...)
			}
		}
	}
}
