package runner

import (
	"context"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// HelperChain names the chain that runs one partition of a chain, since SAP's CLI cannot run a flow.
func HelperChain(chain string) string { return generator.Name(object.TaskChain, chain, "ONLY") }

// Only plans the helper chain for one partition of the chains: the one with that name, or with that readable part.
func (r *Runner) Only(ctx context.Context, chains []string, slice string) (generator.Chain, error) {
	flows, err := r.Space.List(ctx, object.TransformationFlow)
	if err != nil {
		return generator.Chain{}, err
	}
	partitions, err := r.partitions(ctx, chains, flows)
	if err != nil {
		return generator.Chain{}, err
	}
	chosen, err := choose(partitions, slice)
	if err != nil {
		return generator.Chain{}, err
	}
	helper := HelperChain(chosen.chain)
	for _, chain := range slices.Compact(append(slices.Clone(chains), chosen.chain, helper)) {
		if err := r.refuseWhileRunning(ctx, chain); err != nil {
			return generator.Chain{}, err
		}
	}
	return generator.Chain{
		Name: helper, Label: "One partition of " + chosen.original, Owner: generator.FlowOwner(chosen.original), Place: "--only",
		Before: []object.Task{object.TaskFor(object.TransformationFlow, chosen.flow)},
	}, r.refuseIfRowsWouldDouble(ctx, chosen.flow)
}

type partition struct{ flow, original, chain string }

// partitions finds the clones that the chains run at any depth. Only its mark tells which flow a clone splits.
func (r *Runner) partitions(ctx context.Context, chains []string, flows []space.Entry) ([]partition, error) {
	labels := make(map[string]string, len(flows))
	for _, flow := range flows {
		labels[flow.Name] = flow.Label
	}
	var found []partition
	type visit struct{ chain, outermost string }
	var queue []visit
	for _, chain := range chains {
		queue = append(queue, visit{chain, chain})
	}
	original, seen := "", map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		definition, err := r.chain(ctx, at.chain)
		if err != nil {
			return nil, err
		}
		for _, task := range definition.Tasks() {
			splits := func(flow space.Entry) bool {
				return generator.FlowOwner(flow.Name).Owns(task.Object, labels[task.Object])
			}
			switch {
			case seen[task.Object]:
			case task.Object == generator.LanesChain(at.chain):
				queue = append(queue, visit{task.Object, at.outermost})
			case task.Type() == object.TaskChain:
				queue = append(queue, visit{task.Object, task.Object})
			case splits(space.Entry{Name: original}):
				found = append(found, partition{task.Object, original, at.outermost})
			default:
				if i := slices.IndexFunc(flows, splits); i >= 0 {
					original = flows[i].Name
					found = append(found, partition{task.Object, original, at.outermost})
				}
			}
			seen[task.Object] = true
		}
	}
	return found, nil
}

func choose(partitions []partition, slice string) (partition, error) {
	var names, matching []string
	var match partition
	for _, p := range partitions {
		if p.flow == slice {
			return p, nil
		}
		names = append(names, p.flow)
		withoutHash := p.flow[:max(0, strings.LastIndex(p.flow, "_"))]
		if generator.Name(object.TransformationFlow, p.original, slice+p.flow[len(withoutHash):]) == p.flow {
			match, matching = p, append(matching, p.flow)
		}
	}
	const mostNamed = 12
	switch {
	case len(matching) == 1:
		return match, nil
	case len(matching) > 1:
		return match, problem.Place("--only").Errorf("%q fits %s; give the whole name", slice, strings.Join(matching, " and "))
	case len(names) == 0:
		return match, problem.Place("--only").Errorf("the chain runs no partitions; run it whole")
	case len(names) > mostNamed:
		names = append(names[:mostNamed], "...")
	}
	return match, problem.Place("--only").Errorf("no partition is called %q; choose from %s", slice, strings.Join(names, ", "))
}

func (r *Runner) refuseIfRowsWouldDouble(ctx context.Context, name string) error {
	o, err := r.Space.Read(ctx, object.TransformationFlow, name)
	if err != nil {
		return err
	}
	flow, err := o.Flow()
	if err == nil && len(cqn.KeyNames(flow.Target.Entity.Columns)) == 0 {
		return problem.Place("--only").Errorf("%s has no key, so loading %s again would double its rows; use --retry, or run the whole chain", flow.Target.Entity.Name, name)
	}
	return err
}
