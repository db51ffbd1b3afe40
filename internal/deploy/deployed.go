package deploy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/space"
)

// mostRunsRead bounds the search for the run that ended a hand-over. One that is missed only prolongs it.
const mostRunsRead = 5

// handOver is the replaced flows at the end of a chain. The chain's business name records how many
// there are, and the last run before they were put there: logs outlive the flows and chains that they name.
type handOver struct {
	flows    []string
	afterRun space.LogID
}

var handOverNote = regexp.MustCompile(`\(hand-over of (\d+) flows? after run (\d+)\)$`)

func (h handOver) note() string {
	return fmt.Sprintf("hand-over of %s after run %d", problem.Count(len(h.flows), "flow"), h.afterRun)
}

// deployedChain is a split flow's chain as the space has it.
type deployedChain struct {
	name string
	// slices are the clones that it runs, those of a hand-over aside.
	slices   []string
	handOver handOver
	// nested names our chains that it runs, such as its lanes.
	nested []string
	// settled is false where what runs may be older than what was read.
	settled bool
}

// findDeployed gives the chain that runs the split's clones today, under whatever name, or nil.
func (p *planner) findDeployed(split generator.Split) (*deployedChain, error) {
	names := p.owned(split.Chain.Owner, object.TaskChain)
	if slices.Contains(names, split.Chain.Name) {
		return p.readDeployed(split, split.Chain.Name)
	}
	// The chain has a new name. Of the old ones, that which ran last counts.
	var chains []*deployedChain
	var nested []string
	helpers := []string{runner.HelperChain(split.Chain.Name)}
	for _, name := range names {
		helpers = append(helpers, runner.HelperChain(name))
	}
	for _, name := range names {
		if !slices.Contains(helpers, name) {
			chain, err := p.readDeployed(split, name)
			if err != nil {
				return nil, err
			}
			chains, nested = append(chains, chain), append(nested, chain.nested...)
		}
	}
	var latest *deployedChain
	latestRun := space.LogID(-1)
	for _, chain := range chains {
		if slices.Contains(nested, chain.name) || chain.name == generator.LanesChain(split.Chain.Name) {
			continue
		}
		runs, err := p.inventory.runs(chain.name)
		if err != nil {
			return nil, err
		}
		if space.Newest(runs).ID > latestRun {
			latest, latestRun = chain, space.Newest(runs).ID
		}
	}
	return latest, nil
}

func (p *planner) readDeployed(split generator.Split, name string) (*deployedChain, error) {
	chain := &deployedChain{name: name, settled: true}
	var flows []string
	var visit func(name string) error
	visit = func(name string) error {
		entry, _ := p.entry(object.TaskChain, name)
		chain.settled = chain.settled && isDeployed(entry)
		definition, err := p.inventory.Read(object.TaskChain, name)
		if err != nil {
			return err
		}
		for _, task := range definition.Chain().Tasks() {
			entry, listed := p.entry(task.Type(), task.Object)
			ours := split.Chain.Owner.Owns(task.Object, entry.Label)
			switch task.Type() {
			case object.TaskChain:
				if ours && task.Object != chain.name && !slices.Contains(chain.nested, task.Object) {
					chain.nested = append(chain.nested, task.Object)
					if err := visit(task.Object); err != nil {
						return err
					}
				}
			case object.TransformationFlow:
				// One that is not listed was deleted from under the chain, or made by an apply that runs beside this one.
				isStep := slices.Contains(split.Chain.Before, task) || slices.Contains(split.Chain.After, task)
				isWanted := p.byName[task.Object] != nil && p.byName[task.Object].wanted.Owner == split.Chain.Owner
				if !isStep && (ours || isWanted || !listed || task.Object == split.Flow.Object.Name) {
					flows = append(flows, task.Object)
				}
			}
		}
		return nil
	}
	if err := visit(name); err != nil {
		return nil, err
	}
	definition, _ := p.inventory.Read(object.TaskChain, name)
	first := len(flows)
	if note := handOverNote.FindStringSubmatch(generator.Unmarked(definition.Label())); note != nil {
		count, _ := strconv.Atoi(note[1])
		run, _ := strconv.ParseInt(note[2], 10, 64)
		first, chain.handOver.afterRun = max(0, len(flows)-count), space.LogID(run)
	} else if original := slices.Index(flows, split.Flow.Object.Name); original >= 0 {
		first, chain.settled = original, false // the note was edited away, so the hand-over starts again
	}
	chain.slices, chain.handOver.flows = flows[:first:first], flows[first:]
	return chain, nil
}

// hasHandedOver reports whether the replaced flows have completed at the end of the chain.
// Every slice before them has a watermark then, older than their own run.
func (p *planner) hasHandedOver(chain *deployedChain) (bool, error) {
	if !chain.settled {
		return false, nil
	}
	runs, err := p.inventory.runs(chain.name)
	if err != nil {
		return false, err
	}
	runs = slices.DeleteFunc(slices.Clone(runs), func(run space.Log) bool { return run.ID <= chain.handOver.afterRun })
	if completed := slices.IndexFunc(runs, isCompleted); completed > 0 {
		runs[0], runs[completed] = runs[completed], runs[0]
	}
	for _, listed := range runs[:min(len(runs), mostRunsRead)] {
		run, err := p.inventory.space.Log(p.inventory.ctx, listed.ID)
		if err != nil {
			return false, err
		}
		completed := map[string]bool{}
		for _, task := range run.Children {
			completed[task.Object] = completed[task.Object] || isCompleted(task)
		}
		// Slices in lanes are in the log of their own chain.
		all := slices.Concat(chain.handOver.flows, chain.nested)
		if len(chain.nested) == 0 {
			all = append(all, chain.slices...)
		}
		if !slices.ContainsFunc(all, func(name string) bool { return !completed[name] }) {
			return true, nil
		}
	}
	return false, nil
}

// thatHaveRun keeps the flows whose log shows a completed run, and so a watermark.
func (p *planner) thatHaveRun(flows []string) ([]string, error) {
	logs, err := parallel.Map(p.inventory.jobs, flows, p.inventory.runs)
	var ran []string
	for i, flow := range flows {
		if slices.ContainsFunc(logs[i], isCompleted) {
			ran = append(ran, flow)
		}
	}
	return ran, err
}

func isCompleted(run space.Log) bool { return run.Status == space.Completed }
