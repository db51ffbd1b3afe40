package generator

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Step is something that reads and fills tables. X_Delta counts as X.
type Step struct {
	Name   string
	Place  problem.Place
	Reads  []string
	Writes []string
}

// AddTablesOf adds what a flow, a chain or the persisting of a view reads and fills.
func (step *Step) AddTablesOf(catalog *object.Catalog, name string) error {
	return step.addTables(catalog, name, map[string]bool{})
}

func (step *Step) addTables(catalog *object.Catalog, name string, seen map[string]bool) error {
	o, found, err := catalog.Find(name)
	if !found || seen[name] {
		return err
	}
	seen[name] = true
	switch uses := o.Dependencies(); o.Type {
	case object.TaskChain:
		for _, task := range uses {
			if err := step.addTables(catalog, task, seen); err != nil {
				return err
			}
		}
	case object.TransformationFlow, object.DataFlow:
		// A flow's dependencies end with its target.
		if last := len(uses) - 1; last >= 0 {
			step.Reads, step.Writes = append(step.Reads, uses[:last]...), append(step.Writes, uses[last])
		}
	case object.View:
		step.Reads = append(step.Reads, name)
	default:
	}
	return nil
}

// Order gives the positions of the steps so that each comes after those that fill what it reads, also through
// views, and otherwise as given. A step may read its own target. Cycles are problems, and the order is still
// complete, so that the caller can go on to find more. It loads all that the steps name into the catalog.
func Order(catalog *object.Catalog, steps []Step) ([]int, error) {
	reads, err := ReadThroughViews(catalog, steps)
	if err != nil {
		return nil, err
	}
	s := sorter{steps: steps, reads: reads, writers: map[string][]int{}, rank: make([]int, len(steps)), state: make([]visit, len(steps))}
	for i, step := range steps {
		for _, name := range step.Writes {
			s.writers[TableOf(name)] = append(s.writers[TableOf(name)], i)
		}
	}
	for i := range steps {
		s.visit(i)
	}
	slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(s.rank[a], s.rank[b]) })
	return s.order, s.cycles.Err()
}

// TableOf is X for X_Delta, and any other name as it is.
func TableOf(entity string) string { return strings.TrimSuffix(entity, object.DeltaSuffix) }

// ReadThroughViews gives, for each step, the tables and views that it reads at any depth.
func ReadThroughViews(catalog *object.Catalog, steps []Step) ([][]string, error) {
	var level []string
	for _, step := range steps {
		level = append(append(level, step.Reads...), step.Writes...)
	}
	beneath := map[string][]string{}
	for len(level) > 0 {
		if err := catalog.Preload(level...); err != nil {
			return nil, err
		}
		var next []string
		for _, name := range level {
			if _, seen := beneath[TableOf(name)]; seen {
				continue
			}
			entity, err := catalog.FindEntity(name)
			if err != nil {
				return nil, err
			}
			var sources []string
			if entity != nil && entity.Type == object.View {
				sources = entity.Sources()
			}
			beneath[TableOf(name)], next = sources, append(next, sources...)
		}
		level = next
	}
	reads := make([][]string, len(steps))
	for i, step := range steps {
		seen := map[string]bool{}
		for queue := slices.Clone(step.Reads); len(queue) > 0; queue = queue[1:] {
			if name := TableOf(queue[0]); !seen[name] {
				seen[name], reads[i], queue = true, append(reads[i], name), append(queue, beneath[name]...)
			}
		}
	}
	return reads, nil
}

type visit uint8

const (
	unvisited visit = iota
	visiting
	visited
)

type sorter struct {
	steps   []Step
	reads   [][]string
	writers map[string][]int
	// rank is the last position among a step and all that it waits for: a step moves back, never ahead.
	rank   []int
	state  []visit
	path   []wait
	order  []int
	cycles problem.List
}

type wait struct {
	step  int
	table string
}

func (s *sorter) visit(step int) {
	if s.state[step] != unvisited {
		return
	}
	s.state[step], s.rank[step] = visiting, step
	for _, table := range s.reads[step] {
		updates := slices.Contains(s.writers[table], step)
		s.path = append(s.path, wait{step, table})
		for _, writer := range s.writers[table] {
			if updates && writer >= step && slices.Contains(s.reads[writer], table) {
				continue // steps that update one table from itself keep their order
			}
			if s.state[writer] == visiting {
				s.reportCycle(writer)
				break
			}
			s.visit(writer)
			s.rank[step] = max(s.rank[step], s.rank[writer])
		}
		s.path = s.path[:len(s.path)-1]
	}
	s.state[step], s.order = visited, append(s.order, step)
}

func (s *sorter) reportCycle(first int) {
	cycle := s.path[slices.IndexFunc(s.path, func(w wait) bool { return w.step == first }):]
	links := make([]string, len(cycle))
	for i, w := range cycle {
		links[i] = s.steps[w.step].Name + " reads " + w.table + ", which " + s.steps[cycle[(i+1)%len(cycle)].step].Name + " fills"
	}
	s.cycles.Add(s.steps[first].Place.Errorf("these form a cycle, so none can run first: %s; change a source or a target", strings.Join(links, "; ")))
}
