// Package lint finds what Datasphere would show only at deployment or at run time, or never.
package lint

import (
	"bytes"
	"fmt"
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/space"
)

// Deployed is the space that the objects are meant for, as it is now.
type Deployed interface {
	Entries(t object.Type) (map[string]space.Entry, error)
	Read(t object.Type, name string) (object.Object, error)
}

// Check lints the result's objects, and no others. It adds them to the catalog, and takes from there what they read,
// fill or run; what the catalog lacks is not checked. deployed may be nil. An error means that a definition could not be read.
func Check(result generator.Result, catalog *object.Catalog, deployed Deployed) (Findings, error) {
	c := newChecker(result, catalog, deployed)
	for _, stage := range []func() error{c.addDefinitions, c.readFlows, c.checkChains, c.checkObjects, c.checkBusinessNames} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return merge(c.subjects), nil
}

type checker struct {
	catalog  *object.Catalog
	deployed Deployed
	subjects []*subject
	byName   map[string]*subject
	// emptiedFirst has the flows that a chain runs after it has emptied their target.
	emptiedFirst map[string]bool
}

// subject is an object that is checked.
type subject struct {
	generator.Generated
	origin origin
	// twin is the first partition of the same flow. Partitions differ only in name and filter, so it stands for all.
	twin  *subject
	twins []string
	// wasTruncating marks a partition whose chain empties the target in its place.
	wasTruncating bool

	load     *load
	findings Findings
}

func newChecker(result generator.Result, catalog *object.Catalog, deployed Deployed) *checker {
	c := &checker{catalog: catalog, deployed: deployed, byName: make(map[string]*subject, len(result.Objects)), emptiedFirst: map[string]bool{}}
	for _, o := range result.Objects {
		s := &subject{Generated: o, origin: originOf(o)}
		c.subjects, c.byName[o.Name] = append(c.subjects, s), s
	}
	for _, split := range result.Splits {
		var first *subject
		for _, slice := range split.Slices {
			switch s := c.byName[slice.Flow]; {
			case s == nil:
			case first == nil:
				first, s.wasTruncating = s, split.Flow.Truncate
			default:
				s.twin, first.twins = first, append(first.twins, s.Name)
			}
		}
	}
	return c
}

func originOf(o generator.Generated) origin {
	if o.Owner != "" && !o.Cloned {
		return authored
	}
	if o.Cloned || generator.Unmarked(o.Label()) != o.Label() {
		return cloned
	}
	return handMade
}

// report records that the subject breaks a rule.
func (s *subject) report(r rule, mend, format string, args ...any) {
	severity := Error
	if s.origin >= r.warnsFrom {
		severity = Warning
	}
	s.findings = append(s.findings, Finding{
		Code: r.code, Severity: severity, Place: s.Place, Object: s.Name,
		Message: fmt.Sprintf(format, args...), Mend: mend, Others: slices.Clip(s.twins),
	})
}

// each runs f side by side for the subjects that no twin stands for.
func (c *checker) each(f func(*subject) error) error {
	return parallel.Each(parallel.Cores(), slices.DeleteFunc(slices.Clone(c.subjects), func(s *subject) bool { return s.twin != nil }), f)
}

// addDefinitions leaves alone the tables and views that the catalog has already, as reading them again is slow.
func (c *checker) addDefinitions() error {
	var names []string
	for _, s := range c.subjects {
		if s.Type.IsTable() || s.Type == object.View {
			names = append(names, s.Name)
		}
	}
	if err := c.catalog.Preload(names...); err != nil {
		return err
	}
	for _, name := range names {
		known, _, err := c.catalog.Find(name)
		if err != nil {
			return err
		}
		if wanted := c.byName[name].Object; !bytes.Equal(known.JSON, wanted.JSON) {
			c.catalog.Add(wanted)
		}
	}
	return nil
}

func (c *checker) readFlows() error {
	err := c.each(func(s *subject) error {
		var unfinished error
		if s.load, unfinished = readLoad(s.Object); unfinished != nil {
			s.report(flowUnfinished, "finish it in Datasphere's editor", "it lacks a source or one target table, so its logic was not checked")
		}
		return nil
	})
	var names []string
	for _, s := range c.subjects {
		if s.load != nil {
			names = append(append(names, s.load.target), s.load.deltaReads...)
		}
	}
	if err != nil {
		return err
	}
	return c.catalog.Preload(names...)
}

func (c *checker) checkObjects() error {
	return c.each(func(s *subject) error {
		if s.Type.IsTable() || s.Type == object.View {
			return c.checkDefinition(s)
		}
		checkName(s)
		switch {
		case s.load == nil:
			return nil
		case s.load.flow != nil:
			return c.checkFlow(s, s.load.flow)
		}
		return c.checkDataFlow(s, s.load.graph)
	})
}
