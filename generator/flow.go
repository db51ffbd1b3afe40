package generator

import (
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// Flow plans a transformation flow with one SQL transform.
type Flow struct {
	Name       string
	Label      string
	Owner      Owner
	Place      problem.Place
	Logic      Logic
	Parameters []object.Parameter
	// Target is the entity that is written: X_Delta for a table with delta capture.
	Target   *object.Entity
	Mappings []object.Mapping
	Delta    bool
	Truncate bool
}

// Generate gives the flow.
func (f Flow) Generate() Generated {
	loadType, detail := "INITIAL_ONLY", "full load into "+f.Target.Name
	if f.Delta {
		loadType, detail = "INITIAL_AND_DELTA", "delta load into "+f.Target.Name
	} else if f.Truncate {
		detail += ", emptied first"
	}
	var parameters jsontext.Object
	for _, parameter := range f.Parameters {
		initial := jsontext.Raw("null")
		if parameter.Default != nil {
			initial = jsontext.String(*parameter.Default)
		}
		parameters.Add(parameter.Name, templates.Fill("flow-parameter", templates.Slots{"default": initial}))
	}
	file := templates.Fill("transformation-flow", templates.Slots{
		"name": jsontext.String(f.Name), "label": labelJSON(f.Owner, f.Name, f.Label),
		"loadType": jsontext.String(loadType), "parameters": parameters.Raw(),
		"transform": f.Logic.Transform(f.Name, "sqltransform1"), "mappings": MappingsJSON(f.Mappings),
		"target": jsontext.String(f.Target.Name), "targetElements": Elements(f.Target.Columns), "truncate": jsontext.Bool(f.Truncate),
	})
	return Generated{Object: object.Object{Type: object.TransformationFlow, Name: f.Name, JSON: file}, Owner: f.Owner, Place: f.Place, Detail: detail, Delta: f.Delta}
}

// Transform is the SQL transform that computes the logic, as the operator with that id in that flow.
func (l Logic) Transform(flow, id string) jsontext.Raw {
	return templates.Fill("sql-transform", templates.Slots{
		"name": jsontext.String(TransformName(flow, id)), "definition": l.definition(jsontext.String(id), false),
	})
}

// TransformName is the name of the view behind a flow's transform.
func TransformName(flow, id string) string { return flow + "$TRF_TV_" + id }

// MappingsJSON is a target's `attributeMappings`.
func MappingsJSON(mappings []object.Mapping) jsontext.Raw {
	return jsontext.Array(mappings, func(m object.Mapping) jsontext.Raw {
		return jsontext.Of("source", jsontext.String(m.Source)).Add("target", jsontext.String(m.Target)).Raw()
	})
}
