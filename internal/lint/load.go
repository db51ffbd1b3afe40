package lint

import (
	"dspgen/generator"
	"dspgen/internal/object"
)

// load is a transformation flow or a data flow, by what it does to its target.
type load struct {
	flow  *object.Flow
	graph *object.Graph

	target         string
	empties, fills bool
	// deltaReads are the sources of a delta flow.
	deltaReads []string
}

// readLoad gives nil for other types of object.
func readLoad(o object.Object) (*load, error) {
	switch o.Type {
	case object.TransformationFlow:
		flow, err := o.Flow()
		if err != nil {
			return nil, err
		}
		l := &load{flow: flow, target: flow.Target.Entity.Name, empties: flow.Truncate, fills: true}
		if flow.Delta {
			l.deltaReads = flow.Sources()
		}
		return l, nil
	case object.DataFlow:
		graph, err := o.Graph()
		if err != nil {
			return nil, err
		}
		return &load{graph: graph, target: graph.Target.Table(), empties: graph.Mode == object.Truncate, fills: graph.Mode != object.Delete}, nil
	}
	return nil, nil
}

// reads gives the sources, and whether they are all: a script may read anything.
func (l *load) reads() (sources []string, complete bool) {
	if l.graph != nil {
		return l.graph.Sources(), true
	}
	return l.flow.Sources(), l.flow.Input.Entity.Script == ""
}

// targetOf gives the definition of what the subject fills, as X_Delta for a table with delta capture; nil where it is unknown.
func (c *checker) targetOf(s *subject) (*object.Entity, error) {
	target, err := c.catalog.FindEntity(s.load.target)
	if target == nil && err == nil {
		target, err = c.catalog.FindEntity(generator.TableOf(s.load.target))
	}
	if target == nil || !target.CapturesDelta() {
		return target, err
	}
	return generator.DeltaEntity(c.catalog, target)
}
