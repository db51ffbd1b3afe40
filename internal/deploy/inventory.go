// Package deploy brings a space to the objects that are wanted: it plans, and applies the plan.
package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/space"
)

// The order in which an unknown name is looked for. Most are found before the later types are listed.
var searchOrder = [][]object.Type{
	{object.TransformationFlow, object.LocalTable},
	{object.View, object.RemoteTable},
	{object.TaskChain, object.DataFlow},
	{object.ReplicationFlow},
}

// Inventory is a space as one command saw it. Each list, definition and log is fetched once, when it is
// first needed. It is safe for concurrent use.
type Inventory struct {
	// OtherSpace, if set, opens the space that shares a source named SPACE.NAME. It may give nil.
	OtherSpace func(id string) (space.Space, error)

	ctx   context.Context // kept, as object.Store has none to pass
	space space.Space
	jobs  int

	lists       memo[object.Type, map[string]space.Entry]
	definitions memo[ref, object.Object]
	logs        memo[string, []space.Log]
	others      memo[string, *Inventory]
}

type ref struct {
	Type object.Type
	Name string
}

// NewInventory reads the space with at most that many calls at once.
func NewInventory(ctx context.Context, s space.Space, jobs int) *Inventory {
	return &Inventory{ctx: ctx, space: s, jobs: max(jobs, 1)}
}

// Entries lists the objects of a type, by name. The caller must not change the map.
func (inv *Inventory) Entries(t object.Type) (map[string]space.Entry, error) {
	return inv.lists.get(t, func() (map[string]space.Entry, error) {
		entries, err := list(inv.ctx, inv.space, t)
		// Not every version of the CLI has every type, and replication flows only improve a message.
		if space.Is(err, space.Unsupported) && (t == object.RemoteTable || t == object.DataFlow) ||
			t == object.ReplicationFlow && (space.Is(err, space.Unsupported) || space.Is(err, space.Forbidden) || space.Is(err, space.NotFound)) {
			err = nil
		}
		return entries, err
	})
}

func list(ctx context.Context, s space.Space, t object.Type) (map[string]space.Entry, error) {
	entries, err := s.List(ctx, t)
	byName := make(map[string]space.Entry, len(entries))
	for _, entry := range entries {
		byName[entry.Name] = entry
	}
	return byName, err
}

// Names lists the objects of a type, sorted.
func (inv *Inventory) Names(t object.Type) ([]string, error) {
	entries, err := inv.Entries(t)
	return slices.Sorted(maps.Keys(entries)), err
}

// Read gives one definition.
func (inv *Inventory) Read(t object.Type, name string) (object.Object, error) {
	return inv.definitions.get(ref{t, name}, func() (object.Object, error) { return inv.space.Read(inv.ctx, t, name) })
}

func (inv *Inventory) runs(name string) ([]space.Log, error) {
	return inv.logs.get(name, func() ([]space.Log, error) { return space.Runs(inv.ctx, inv.space, name) })
}

// Fetch reads the named objects, whatever their type, and leaves out those that are not there.
func (inv *Inventory) Fetch(names []string) ([]object.Object, error) {
	refs, unknown, err := inv.locate(names)
	if err != nil {
		return nil, err
	}
	objects, err := inv.readAll(refs)
	if err != nil {
		return nil, err
	}
	shared, err := inv.fetchShared(unknown)
	return append(objects, shared...), err
}

// locate finds the type of each name. X_Delta counts as found with its table X.
func (inv *Inventory) locate(names []string) (refs []ref, unknown []string, err error) {
	unknown = slices.Clone(names)
	search := func(t object.Type) {
		entries, _ := inv.lists.peek(t)
		unknown = slices.DeleteFunc(unknown, func(name string) bool {
			_, found := entries[name]
			if !found && t == object.LocalTable {
				name = strings.TrimSuffix(name, object.DeltaSuffix)
				_, found = entries[name]
			}
			if found {
				refs = append(refs, ref{t, name})
			}
			return found
		})
	}
	for _, t := range object.Types {
		search(t)
	}
	for _, types := range searchOrder {
		if len(unknown) == 0 {
			break
		}
		if err := inv.listAll(types); err != nil {
			return nil, nil, err
		}
		for _, t := range types {
			search(t)
		}
	}
	slices.SortFunc(refs, compareRefs)
	return slices.Compact(refs), unknown, nil
}

func compareRefs(a, b ref) int {
	if a.Type != b.Type {
		return slices.Index(object.Types, a.Type) - slices.Index(object.Types, b.Type)
	}
	return strings.Compare(a.Name, b.Name)
}

func (inv *Inventory) listAll(types []object.Type) error {
	_, err := parallel.Map(inv.jobs, types, inv.Entries)
	return err
}

// readAll leaves out what was deleted since it was listed.
func (inv *Inventory) readAll(refs []ref) ([]object.Object, error) {
	objects, err := parallel.Map(inv.jobs, refs, func(r ref) (object.Object, error) {
		o, err := inv.Read(r.Type, r.Name)
		if space.Is(err, space.NotFound) {
			return object.Object{}, nil
		}
		return o, err
	})
	return slices.DeleteFunc(objects, func(o object.Object) bool { return o.Name == "" }), err
}

// memo computes the value of each key once, however many ask at the same time.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(compute)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}

// peek gives a value only if it was asked for before.
func (m *memo[K, V]) peek(key K) (value V, found bool) {
	m.mu.Lock()
	compute := m.values[key]
	m.mu.Unlock()
	if compute == nil {
		return value, false
	}
	value, err := compute()
	return value, err == nil
}
