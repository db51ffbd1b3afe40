package object

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Dependencies names the entities and objects that must be there before the object is deployed.
// A name may be X_Delta, which the object X defines, or SPACE.NAME, which another space shares.
func (o Object) Dependencies() []string {
	var names []string
	switch o.Type {
	case View:
		names = ReadEntity(o.Name, o.Body()).Sources()
	case TransformationFlow:
		if flow, err := o.Flow(); err == nil {
			names = append(flow.Sources(), flow.Target.Entity.Name)
		}
	case DataFlow:
		for _, side := range []string{"sources", "targets"} {
			for name := range o.Get(side).ForEach {
				names = append(names, name.Str)
			}
		}
	case TaskChain:
		for _, task := range o.Chain().Tasks() {
			if task.Type() != "" {
				names = append(names, task.Object)
			}
		}
	case LocalTable, RemoteTable, ReplicationFlow:
	}
	return Distinct(names)
}

// Associated names the targets of a table's or view's associations, which may point back at it.
func (o Object) Associated() []string {
	if o.Type.RootKey() != "definitions" {
		return nil
	}
	var names []string
	for _, path := range []string{"elements", "query.SELECT.mixin"} {
		for _, element := range o.Get(path).ForEach {
			names = append(names, element.Get("target").Str)
		}
	}
	return Distinct(names)
}

// Sources lists the entities that the entity's query reads. It looks at the JSON alone, so that a
// tree with a clause that we cannot decode still has its dependencies.
func (e *Entity) Sources() []string { return Distinct(appendSources(nil, e.Tree, false)) }

func appendSources(names []string, node gjson.Result, inFrom bool) []string {
	for key, value := range node.ForEach {
		switch {
		case value.Type != gjson.JSON:
		case key.Str == "ref" && inFrom:
			if segment := value.Get("0"); segment.IsObject() {
				names = append(names, segment.Get("id").Str)
			} else {
				names = append(names, segment.Str)
			}
		case key.Str != "ref":
			joinSide := inFrom && (key.Str == "args" || node.IsArray())
			names = appendSources(names, value, key.Str == "from" || joinSide)
		}
	}
	return names
}

// Distinct drops empty and repeated texts in place, and keeps the order.
func Distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name] || name == ""
		seen[name] = true
		return repeated
	})
}
