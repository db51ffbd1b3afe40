package generator

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"dspgen/internal/object"
)

var logicNote = regexp.MustCompile(`\(logic ([0-9A-F]{6})\)$`)

// LogicNote is what the business names of a delta flow's clones say of its logic, through Owner.NotedLabel.
// A plan tells a change of logic by it, also in a slice that is no longer wanted. A full load needs none.
func LogicNote(flow *object.Flow) string {
	if !flow.Delta {
		return ""
	}
	return "logic " + LogicOf(flow)
}

// NotedLogic is the LogicOf the flow that a clone was made from, or "" where its business name does not say.
func NotedLogic(label string) string {
	if found := logicNote.FindStringSubmatch(Unmarked(label)); found != nil {
		return found[1]
	}
	return ""
}

// LogicOf is a fingerprint of what a flow computes. Labels, layout and the order of keys do not count.
func LogicOf(flow *object.Flow) string {
	var tree any
	_ = json.Unmarshal([]byte(flow.Input.Entity.Tree.Raw), &tree) // a script has none
	canonical, _ := json.Marshal(tree)
	var settings []string
	for _, mapping := range flow.Mappings {
		settings = append(settings, mapping.Target+" from "+mapping.Source)
	}
	for _, parameter := range flow.Parameters {
		if parameter.Default != nil {
			settings = append(settings, parameter.Name+" is "+*parameter.Default)
		}
	}
	slices.Sort(settings)
	return Hash(append(settings, string(canonical), strings.Join(strings.Fields(flow.Input.Entity.Script), " "))...)[:6]
}
