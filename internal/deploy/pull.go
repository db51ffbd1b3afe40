package deploy

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
)

// Pulled is what Pull read.
type Pulled struct {
	Objects []object.Object
	// Outside names what the objects need and the space does not own, such as shared sources and replication flows.
	Outside []string
}

// Pull reads the named objects and all that they depend on, or with no names the whole space, as stable JSON.
func Pull(inv *Inventory, names []string) (Pulled, error) {
	next, err := pullRoots(inv, names)
	if err != nil {
		return Pulled{}, err
	}
	var pulled Pulled
	seen, outside := map[ref]bool{}, map[string]bool{}
	for len(next) > 0 {
		next = slices.DeleteFunc(next, func(r ref) bool {
			repeated := seen[r]
			seen[r] = true
			return repeated
		})
		objects, err := inv.readAll(next)
		if err != nil {
			return Pulled{}, err
		}
		var needed, unknown []string
		for _, o := range objects {
			if !IsDeployable(o) {
				outside[o.Name] = true
				continue
			}
			pulled.Objects = append(pulled.Objects, o)
			needed = append(append(needed, o.Dependencies()...), o.Associated()...)
		}
		if next, unknown, err = inv.locate(needed); err != nil {
			return Pulled{}, err
		}
		for _, name := range unknown {
			if name != cqn.Dummy {
				outside[name] = true
			}
		}
	}
	slices.SortFunc(pulled.Objects, func(a, b object.Object) int { return compareRefs(ref{a.Type, a.Name}, ref{b.Type, b.Name}) })
	pulled.Outside = slices.Sorted(maps.Keys(outside))
	pulled.Objects, err = parallel.Map(parallel.Cores(), pulled.Objects, func(o object.Object) (object.Object, error) {
		o.JSON = stable(gjson.ParseBytes(o.JSON), false)
		return o, nil
	})
	return pulled, err
}

func pullRoots(inv *Inventory, names []string) ([]ref, error) {
	if len(names) == 0 {
		var all []ref
		err := inv.listAll(object.Types)
		for _, t := range object.Types {
			entries, _ := inv.lists.peek(t)
			for name := range entries {
				all = append(all, ref{t, name})
			}
		}
		return all, err
	}
	refs, unknown, err := inv.locate(names)
	if err != nil {
		return nil, err
	}
	var problems problem.List
	for _, name := range unknown {
		if _, err := object.NewCatalog(inv).Object(name); !problems.Add(err) {
			problems.Add(problem.New("%s is shared by another space; pull it from there", name))
		}
	}
	for _, r := range refs {
		if r.Type == object.ReplicationFlow {
			problems.Add(problem.New("%s is a replication flow, which dspgen does not move; export it in Datasphere", r.Name))
		}
	}
	return refs, problems.Err()
}

// IsDeployable is false for what an export only describes, and for what dspgen does not manage.
func IsDeployable(o object.Object) bool { return o.Type != object.ReplicationFlow && !o.IsShared() }

// stable sorts keys, as a tenant's order varies, and drops what only that tenant knows.
// Where the keys are the user's names, such as columns, their order has a meaning and stays.
func stable(node gjson.Result, named bool) jsontext.Raw {
	if node.IsArray() {
		return jsontext.Array(node.Array(), func(item gjson.Result) jsontext.Raw { return stable(item, false) })
	}
	if !node.IsObject() {
		return jsontext.Raw(node.Raw)
	}
	var keys []string
	values := map[string]gjson.Result{}
	for key, value := range node.ForEach {
		if named || key.Str != "_meta" {
			keys, values[key.Str] = append(keys, key.Str), value
		}
	}
	if !named {
		slices.Sort(keys)
	}
	var members jsontext.Object
	for _, key := range keys {
		holdsNames := !named && slices.Contains([]string{"definitions", "elements", "params", "parameters", "args", "mixin"}, key)
		members.Add(key, stable(values[key], holdsNames))
	}
	return members.Raw()
}
