package lint

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
)

var graphRules = map[object.FaultKind]struct {
	rule rule
	mend string
}{
	object.Dangling:    {chainDangles, "remove the link, or point it at a task"},
	object.Joining:     {chainJoins, "join the branches with an ALL or ANY operator, or put them in a chain of their own"},
	object.Unconnected: {chainUnconnected, "link it, or remove it"},
	object.Cyclic:      {chainCycle, "remove the link"},
}

func (c *checker) checkChains() error {
	library := chainLibrary{checker: c, chains: map[string]object.Chain{}, loads: map[string]*load{}}
	chains := slices.DeleteFunc(slices.Clone(c.subjects), func(s *subject) bool { return s.Type != object.TaskChain })
	if err := library.read(chains); err != nil {
		return err
	}
	for _, s := range chains {
		for _, fault := range library.chains[s.Name].Faults() {
			s.report(graphRules[fault.Kind].rule, graphRules[fault.Kind].mend, "%s", fault.Message)
		}
		run := library.unfold(s.Name)
		if run.loop != nil {
			s.report(chainCycle, "take it out of one of them", "a chain runs itself: %s", strings.Join(run.loop, " runs "))
		}
		if err := c.checkErasures(s, run); err != nil {
			return err
		}
	}
	return nil
}

// chainLibrary has what the checked chains run, at any depth, as far as it is known.
type chainLibrary struct {
	*checker
	chains map[string]object.Chain
	loads  map[string]*load
}

func (l chainLibrary) read(chains []*subject) error {
	var level []string
	for _, s := range chains {
		level = append(level, s.Name)
	}
	for seen := map[string]bool{}; len(level) > 0; {
		elsewhere := slices.DeleteFunc(slices.Clone(level), func(name string) bool { return l.byName[name] != nil })
		if err := l.catalog.Preload(elsewhere...); err != nil {
			return err
		}
		var next []string
		for _, name := range level {
			if seen[name] {
				continue
			}
			seen[name] = true
			if err := l.readOne(name); err != nil {
				return err
			}
			for _, task := range l.chains[name].Tasks() {
				if t := task.Type(); t == object.TaskChain || t == object.TransformationFlow || t == object.DataFlow {
					next = append(next, task.Object)
				}
			}
		}
		level = next
	}
	return nil
}

func (l chainLibrary) readOne(name string) (err error) {
	var o object.Object
	switch s := l.byName[name]; {
	case s == nil:
		o, _, err = l.catalog.Find(name)
		l.loads[name], _ = readLoad(o) // an unfinished flow loads nothing
	case s.twin != nil:
		l.loads[name] = s.twin.load
	default:
		o, l.loads[name] = s.Object, s.load
	}
	if o.Type == object.TaskChain {
		l.chains[name] = o.Chain()
	}
	return err
}

// run is a chain with its nested chains unfolded: steps, and which must end before which starts.
type run struct {
	steps []step
	loop  []string
}

type step struct {
	task          object.Task // empty for a start, an operator, or the end of a nested chain
	load          *load       // nil for what is no flow, or is unknown
	before, after []int
}

func (l chainLibrary) unfold(name string) *run {
	r, unfolded := new(run), map[string]bool{}
	add := func() int {
		r.steps = append(r.steps, step{})
		return len(r.steps) - 1
	}
	link := func(from, to int) {
		r.steps[from].after, r.steps[to].before = append(r.steps[from].after, to), append(r.steps[to].before, from)
	}
	var unfold func(path []string) (start, end int)
	unfold = func(path []string) (start, end int) {
		chain := l.chains[path[len(path)-1]]
		start, end = add(), add()
		// A branch that runs on failure is a fallback, and may well redo what failed.
		fallbacks := onlyOnFailure(chain)
		starts, ends := map[int]int{}, map[int]int{}
		for _, node := range chain.Nodes {
			name := node.Task.Object
			_, nested := l.chains[name]
			if i := slices.Index(path, name); nested && i >= 0 {
				r.loop = append(slices.Clone(path[i:]), name)
			} else if nested && !unfolded[name] && !fallbacks[node.ID] { // once is enough, and keeps the run small
				unfolded[name] = true
				starts[node.ID], ends[node.ID] = unfold(append(path, name))
			}
			if _, done := starts[node.ID]; !done {
				i := add()
				starts[node.ID], ends[node.ID] = i, i
				if !fallbacks[node.ID] {
					r.steps[i].task, r.steps[i].load = node.Task, l.loads[name]
				}
			}
			link(start, starts[node.ID])
			link(ends[node.ID], end)
		}
		for _, each := range chain.Links {
			from, leaves := ends[each.From]
			if to, arrives := starts[each.To]; leaves && arrives {
				link(from, to)
			}
		}
		return start, end
	}
	unfold([]string{name})
	return r
}

// onlyOnFailure gives the nodes that a run without failures never reaches.
func onlyOnFailure(chain object.Chain) map[int]bool {
	next, skipped := map[int][]int{}, map[int]bool{}
	for _, link := range chain.Links {
		if link.Status != "FAILED" {
			next[link.From] = append(next[link.From], link.To)
		}
	}
	var queue []int
	for _, node := range chain.Nodes {
		if skipped[node.ID] = true; node.Type == "START" {
			queue = append(queue, node.ID)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if skipped[queue[0]] {
			skipped[queue[0]], queue = false, append(queue, next[queue[0]]...)
		}
	}
	return skipped
}

// reach marks the steps that follow from one, by its links in one direction.
func (r *run) reach(from int, links func(*step) []int) []bool {
	reached := make([]bool, len(r.steps))
	for queue := slices.Clone(links(&r.steps[from])); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, links(&r.steps[queue[0]])...)
		}
	}
	return reached
}

func earlier(s *step) []int { return s.before }
func later(s *step) []int   { return s.after }

// effect gives the table that the step changes; "" for none.
func (s *step) effect() (table string, empties, fills bool) {
	if s.load != nil {
		return generator.TableOf(s.load.target), s.load.empties, s.load.fills
	}
	if s.task == object.TaskFor(object.LocalTable, s.task.Object) {
		return generator.TableOf(s.task.Object), true, false
	}
	return "", false, false
}
