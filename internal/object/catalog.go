package object

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"dspgen/internal/cqn"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
)

// ErrUnknown is in the error for a name that a catalog does not have.
var ErrUnknown = errors.New("was not found")

// Store is where a catalog gets the definitions that it was not given, such as a space.
type Store interface {
	// Names lists the objects of one type.
	Names(t Type) ([]string, error)
	// Fetch reads the named objects, and leaves out those that are not there.
	Fetch(names []string) ([]Object, error)
}

// Catalog gives definitions by name, and asks its store for each name once at most. It is safe for concurrent use.
type Catalog struct {
	store Store

	mu       sync.Mutex
	objects  map[string]Object
	entities map[string]*Entity
	asked    map[string]bool
}

// NewCatalog holds the objects, and looks for others in the store, which may be nil.
func NewCatalog(store Store, objects ...Object) *Catalog {
	c := &Catalog{store: store, objects: map[string]Object{}, entities: map[string]*Entity{}, asked: map[string]bool{}}
	c.Add(objects...)
	return c
}

// Add puts objects in front of those of the same name.
func (c *Catalog) Add(objects ...Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(objects)
}

func (c *Catalog) add(objects []Object) {
	read := parallel.All(objects, func(o Object) (entities []*Entity, _ error) {
		if o.Type.RootKey() == "definitions" {
			entities = o.Entities()
		}
		return entities, nil
	})
	for i, o := range objects {
		c.objects[o.Name] = o
		for _, entity := range read[i].Value {
			c.entities[entity.Name] = entity
		}
	}
}

// Preload reads the named objects side by side, where one look-up after another would be slow.
func (c *Catalog) Preload(names ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var missing []string
	for _, name := range names {
		if _, known := c.objects[name]; known || c.entities[name] != nil || c.store == nil {
			continue
		}
		for _, candidate := range []string{name, strings.TrimSuffix(name, DeltaSuffix)} {
			if _, known := c.objects[candidate]; !known && !c.asked[candidate] {
				missing = append(missing, candidate)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	fetched, err := c.store.Fetch(Distinct(missing))
	if err != nil {
		return err
	}
	for _, name := range missing {
		c.asked[name] = true
	}
	c.add(slices.DeleteFunc(fetched, func(o Object) bool { return c.objects[o.Name].Name != "" }))
	return nil
}

// Find gives the object of that exact name, or the table X for X_Delta. That there is none is no error.
func (c *Catalog) Find(name string) (Object, bool, error) {
	err := c.Preload(name)
	c.mu.Lock()
	defer c.mu.Unlock()
	if entity := c.entities[name]; entity != nil {
		name = entity.Object
	}
	o, found := c.objects[name]
	return o, found, err
}

// Object is Find for a name that the user gave: an unknown one is a problem, with a suggestion.
func (c *Catalog) Object(name string) (Object, error) {
	o, found, err := c.Find(name)
	if err == nil && !found {
		err = c.unknown(name, Types)
	}
	return o, err
}

// Flow is Object for a transformation flow.
func (c *Catalog) Flow(name string) (*Flow, error) {
	o, err := c.Object(name)
	if err != nil {
		return nil, err
	}
	return o.Flow()
}

// FindEntity gives the table or view of that exact name, or nil. The caller must not change it.
func (c *Catalog) FindEntity(name string) (*Entity, error) {
	err := c.Preload(name)
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entities[name], err
}

// Entity is FindEntity for a name that the user gave.
func (c *Catalog) Entity(name string) (*Entity, error) {
	entity, err := c.FindEntity(name)
	if err == nil && entity == nil {
		err = c.unknown(name, []Type{RemoteTable, LocalTable, View})
	}
	return entity, err
}

// Fields gives an entity's columns, or nil where it is unknown.
func (c *Catalog) Fields(name string) ([]cqn.Field, error) {
	entity, err := c.FindEntity(name)
	if entity == nil {
		return nil, err
	}
	return entity.Columns, err
}

// Names lists the objects of the types, sorted.
func (c *Catalog) Names(types ...Type) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var names []string
	for name, o := range c.objects {
		if slices.Contains(types, o.Type) {
			names = append(names, name)
		}
	}
	if c.store != nil {
		for _, t := range types {
			stored, err := c.store.Names(t)
			if err != nil {
				return nil, err
			}
			names = append(names, stored...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (c *Catalog) unknown(name string, types []Type) error {
	names, err := c.Names(types...)
	if err != nil {
		return err
	}
	advice := problem.DidYouMean(name, names)
	if advice == "" {
		advice = "; give its technical name, in the right letter case"
	}
	return problem.New("%q %w%s", name, ErrUnknown, advice)
}
