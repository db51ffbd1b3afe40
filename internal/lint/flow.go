package lint

import (
	"cmp"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

func (c *checker) checkFlow(s *subject, flow *object.Flow) error {
	checkParameterNames(s, flow.Parameters)
	checkText(s, flow.Input.Entity)

	known, err := c.targetOf(s)
	if err != nil {
		return err
	}
	if known != nil && known.Type != object.LocalTable {
		s.report(targetNotLocal, "name a local table", "the target %s is a %s", known.Name, known.Type.Noun())
		return nil
	}
	// The flow repeats its target's definition, which has to do where the table itself is not at hand.
	target := cmp.Or(known, flow.Target.Entity)
	table := generator.TableOf(target.Name)
	capturesDelta := target.CapturesDelta() || known == nil && strings.HasSuffix(target.Name, object.DeltaSuffix)

	var input []cqn.Field
	if len(flow.Others) == 0 {
		input = flow.Input.Entity.Columns
	}
	mapped := checkMappings(s, flow.Mappings, input, target)
	checkUnmapped(s, mapped, target)

	if known == nil && (capturesDelta || flow.Delta) {
		checkChangeKeys(s, target)
	}
	if flow.Truncate && capturesDelta {
		s.report(deltaTruncate, `switch off truncate ("Delete All Before Loading")`, "it empties %s, which has delta capture", table)
	}
	if len(target.Columns) > 0 && len(cqn.KeyNames(target.Columns)) == 0 && !flow.Truncate && !s.wasTruncating && !c.emptiedFirst[s.Name] {
		s.report(rerunDoubles, "give the table a key, or switch on truncate", "%s has no key and is not emptied first, so each run adds its rows again", table)
	}
	if flow.Input.Component == object.ViewTransform {
		checkChangeDate(s, flow.Input.Entity)
	}
	if !flow.Delta {
		return nil
	}
	if known != nil && !capturesDelta {
		s.report(deltaTargetMissing, "load a table that has delta capture, or load this one in full", "it loads delta into %s, which has no delta capture", table)
	} else if changeType := changeColumnsOf(target).Type; !mapped[changeType] && len(flow.Mappings) > 0 {
		s.report(deltaChangeUnmapped, "map the source's "+object.ChangeType+" to it", "nothing is mapped to %s of %s, so deleted rows arrive as new ones", changeType, table)
	}
	return c.checkDeltaSources(s, flow)
}

func (c *checker) checkDataFlow(s *subject, graph *object.Graph) error {
	for _, step := range graph.StepsOf(object.DataScript) {
		checkPython(s, step.Script())
	}
	target, err := c.targetOf(s)
	if target == nil {
		return err
	}
	if target.CapturesDelta() {
		s.report(deltaDataFlowTarget, "use a transformation flow, or a table without delta capture",
			"a data flow cannot fill %s, which has delta capture", generator.TableOf(target.Name))
		return nil
	}
	var mappings []object.Mapping
	for _, formula := range graph.Target.Formulas() {
		mappings = append(mappings, object.Mapping{Source: formula.Column(), Target: formula.Target})
	}
	var input []cqn.Field
	if last, connected := graph.Input(graph.Target, "inTable"); connected {
		input = graph.Columns(last)
	}
	for i := range input {
		if graph.Mode == object.Delete {
			input[i].Type = cqn.Type{} // values are only compared, so none is cut
		} else if input[i].Type.Family() == cqn.FamilyTimestamp {
			input[i].Type.Name = "cds.DateTime" // a data flow has one word for both, so assume the narrower
		}
	}
	if mapped := checkMappings(s, mappings, input, target); graph.Mode != object.Delete {
		checkUnmapped(s, mapped, target)
	}

	keyed := len(cqn.KeyNames(target.Columns)) > 0
	switch {
	case graph.Mode != object.Append || c.emptiedFirst[s.Name]:
	case !keyed && graph.Upsert:
		s.report(rerunDoubles, "give the table a key, or use the mode truncate", "%s has no key to upsert by, so each run adds its rows again", target.Name)
	case !keyed:
		s.report(rerunAppends, "unless each run brings new rows, use the mode truncate", "each run adds its rows to %s again", target.Name)
	case !graph.Upsert:
		s.report(rerunAppends, "unless each run brings new keys, switch on upsert", "a run fails on the first key that %s has already", target.Name)
	}
	return nil
}
