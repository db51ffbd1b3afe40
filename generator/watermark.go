package generator

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Route is what a flow's watermark belongs to. Sources that are only looked up are logic.
func Route(flow *object.Flow) string {
	sources := flow.Sources()
	if deltas := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !strings.HasSuffix(name, object.DeltaSuffix) }); len(deltas) > 0 {
		sources = deltas
	}
	slices.Sort(sources)
	return strings.Join(sources, ", ") + " into " + flow.Target.Entity.Name
}

// CheckWatermarks compares each delta flow with the deployed one whose watermark it would keep. The catalog must not
// have the wanted flows yet. Partitions are left to the plan.
func CheckWatermarks(catalog *object.Catalog, wanted []Generated, partitioned map[string]string) (notes []string, err error) {
	var names []string
	var flows []Generated
	for _, o := range wanted {
		if _, split := partitioned[o.Name]; o.Delta && !split {
			names, flows = append(names, o.Name), append(flows, o)
		}
	}
	if err := catalog.Preload(names...); err != nil {
		return nil, err
	}
	var problems problem.List
	for _, o := range flows {
		deployed, found, _ := catalog.Find(o.Name) // loaded above
		if !found || !o.Owner.Owns(o.Name, deployed.Label()) {
			continue
		}
		before, _ := deployed.Flow() // one that was left unfinished has loaded nothing
		after, err := o.Flow()
		switch {
		case err != nil:
			return nil, err
		case before == nil || !before.Delta:
		case Route(before) != Route(after):
			problems.Add(o.Place.Errorf("%s loads %s, and would go on from that watermark, so loading %s would skip the older rows; give it a new name",
				o.Name, Route(before), Route(after)))
		case LogicOf(before) != LogicOf(after):
			notes = append(notes, fmt.Sprintf("%s changes and keeps its watermark, so rows loaded or skipped before stay as they are; give it a new name to load in full.", o.Name))
		}
	}
	return notes, problems.Err()
}
