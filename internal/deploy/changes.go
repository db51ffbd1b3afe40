package deploy

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/compare"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// compareAll settles the action of each wanted object.
func (p *planner) compareAll() error {
	refusals, err := parallel.Map(parallel.Cores(), p.Changes, p.compare)
	if err != nil {
		return err
	}
	p.refusals = append(p.refusals, slices.Concat(refusals...)...)
	return p.checkNewNames()
}

func (p *planner) compare(change *Change) (refusals problem.List, err error) {
	wanted := change.wanted
	change.Action = Create
	entry, exists := p.entry(change.Type, change.Name)
	if exists {
		// One that went since it was listed is created again.
		if change.found, err = p.inventory.Read(change.Type, change.Name); space.Is(err, space.NotFound) {
			exists = false
		} else if err != nil {
			return nil, err
		}
	}
	if exists {
		differences := compare.Objects(wanted.Object, change.found)
		if len(differences) == 0 && isDeployed(entry) {
			change.Action = Unchanged
			return nil, nil
		}
		change.Action = Update
		change.explain(differences, entry)
		if len(differences) > 0 && !p.mayChange(wanted, entry) {
			refusals.Add(refuseStranger(change))
		}
		if change.Type.IsTable() {
			refusals.Add(problem.At(wanted.Place, checkTable(wanted.Object, change.found)))
		}
		if change.Type == object.TaskChain {
			change.wanted.Object = keepSettings(wanted.Object, change.found)
		}
	}
	if number, rounded := compare.RoundedNumber(wanted.Object); rounded {
		refusals.Add(wanted.Place.Errorf("%s has the number %s, which SAP's CLI would round; write it as a text, and CAST it", change.Name, number))
	}
	return refusals, nil
}

func (p *planner) mayChange(wanted generator.Generated, entry space.Entry) bool {
	switch {
	case p.OverwriteAll || slices.Contains(p.Overwrite, wanted.Name):
		return true
	case wanted.Owner != "":
		return wanted.Owner.Owns(entry.Name, entry.Label)
	}
	// A backup has the mark of the object that it restores. So has a user's copy, under another name.
	mark := generator.MarkOf(entry.Label)
	if mark == "" || mark != generator.MarkOf(wanted.Label()) {
		return false
	}
	entries, _ := p.inventory.lists.peek(wanted.Type)
	for _, other := range entries {
		if other.Name != entry.Name && strings.HasSuffix(other.Label, mark) {
			return false
		}
	}
	return true
}

func refuseStranger(change *Change) error {
	if change.wanted.Owner != "" {
		return change.wanted.Place.Errorf("the space has a %s %s without our mark; choose another name, or pass --overwrite=%[2]s to replace it",
			change.Type.Noun(), change.Name)
	}
	return change.wanted.Place.Errorf("%s differs from the %s in the space (%s); pass --overwrite=%[1]s to replace it, or --overwrite for all",
		change.Name, change.Type.Noun(), strings.Join(change.Reasons, "; "))
}

// checkNewNames refuses a name that an object of another type has, before the tenant would.
func (p *planner) checkNewNames() error {
	var names []string
	for _, change := range p.Changes {
		if change.Action == Create {
			names = append(names, change.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	if err := p.inventory.listAll(slices.Concat(searchOrder...)); err != nil { // all at once, as a new name is in none
		return err
	}
	taken, _, err := p.inventory.locate(names)
	for _, other := range taken {
		if change := p.byName[other.Name]; change != nil && change.Type != other.Type {
			p.refusals.Add(change.wanted.Place.Errorf("%s is the name of a %s in the space, and names are unique across types; give the %s another name",
				other.Name, other.Type.Noun(), change.Type.Noun()))
		}
	}
	return err
}

// checkTable refuses an update that could lose data. No flag allows one.
func checkTable(wanted, found object.Object) error {
	now, next := object.ReadEntity(found.Name, found.Body()), object.ReadEntity(wanted.Name, wanted.Body())
	types := make(map[string]cqn.Type, len(next.Columns))
	for _, column := range next.Columns {
		types[column.Name] = column.Type
	}
	var losses []string
	for _, column := range now.Columns {
		switch newType, kept := types[column.Name]; {
		case !kept:
			losses = append(losses, "lose the column "+column.Name)
		case newType != column.Type && (newType.Name != column.Type.Name || column.Type.FitInto(newType) != cqn.Fits):
			losses = append(losses, "change "+column.Name+" from "+column.Type.String()+" to "+newType.String())
		}
	}
	keys := func(e *object.Entity) string {
		return "(" + strings.Join(slices.Sorted(slices.Values(cqn.KeyNames(e.Columns))), ", ") + ")"
	}
	if keys(now) != keys(next) {
		losses = append(losses, "change its key from "+keys(now)+" to "+keys(next))
	}
	if now.CapturesDelta() != next.CapturesDelta() {
		losses = append(losses, "have delta capture switched")
	}
	if len(losses) == 0 {
		return nil
	}
	return problem.New("the table %s would %s; dspgen never does that to a table, so change it in Datasphere, or use a new table",
		wanted.Name, strings.Join(losses, ", and "))
}
