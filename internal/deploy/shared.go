package deploy

import (
	"maps"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

var sharedName = regexp.MustCompile(`^([A-Z0-9_]{1,20})\.(.+)$`)

// fetchShared describes sources named SPACE.NAME. A space that the user may not read shares nothing that we can see.
func (inv *Inventory) fetchShared(names []string) ([]object.Object, error) {
	bySpace := map[string][]string{}
	for _, name := range names {
		if parts := sharedName.FindStringSubmatch(name); parts != nil && inv.OtherSpace != nil {
			bySpace[parts[1]] = append(bySpace[parts[1]], parts[2])
		}
	}
	var shared []object.Object
	for _, id := range slices.Sorted(maps.Keys(bySpace)) {
		other, err := inv.others.get(id, func() (*Inventory, error) {
			s, err := inv.OtherSpace(id)
			if s == nil || err != nil {
				return nil, err
			}
			return NewInventory(inv.ctx, s, inv.jobs), nil
		})
		var objects []object.Object
		if other != nil {
			objects, err = other.Fetch(bySpace[id])
		}
		if err != nil && !space.Is(err, space.Forbidden) && !space.Is(err, space.NotFound) {
			return nil, err
		}
		for _, o := range objects {
			if o.Type.RootKey() == "definitions" {
				shared = append(shared, describeShared(id, o))
			}
		}
	}
	return shared, nil
}

// describeShared is the object as an export of the receiving space shows it: its columns, and no logic.
func describeShared(id string, o object.Object) object.Object {
	qualified := func(name gjson.Result) jsontext.Raw { return jsontext.String(id + "." + name.Str) }
	var entities jsontext.Object
	for name, definition := range gjson.GetBytes(o.JSON, "definitions").ForEach {
		entity := jsontext.Of("@cds.persistence.exists", jsontext.Bool(true))
		for key, value := range definition.ForEach {
			switch key.Str {
			case "kind", "elements", "params", "@EndUserText.label", "@DataWarehouse.remote.connection", "@DataWarehouse.remote.entity":
				entity.Add(key.Str, jsontext.Raw(value.Raw))
			case "@DataWarehouse.enclosingObject":
				entity.Add(key.Str, qualified(value))
			case "@DataWarehouse.delta":
				var delta jsontext.Object
				for key, value := range value.ForEach {
					if key.Str == "deltaFromEntities" {
						delta.Add(key.Str, jsontext.Array(value.Array(), qualified))
					} else {
						delta.Add(key.Str, jsontext.Raw(value.Raw))
					}
				}
				entity.Add(key.Str, delta.Raw())
			}
		}
		entities.Add(id+"."+name.Str, entity.Raw())
	}
	return object.Object{Type: o.Type, Name: id + "." + o.Name, JSON: jsontext.Of("definitions", entities.Raw()).Raw()}
}
