package object

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"dspgen/internal/problem"
)

// The operators of a transformation flow that dspgen knows.
const (
	SQLTransform  = "com.sap.dwc.sqltransform"
	ViewTransform = "com.sap.dwc.viewtransform"
	SourceTable   = "com.sap.dwc.source.table"
	TargetTable   = "com.sap.dwc.target"
)

// Flow is what a transformation flow reads and writes.
type Flow struct {
	Object     Object
	Delta      bool
	Parameters []Parameter

	// Input is the transform, or the source table that is wired straight to the target.
	Input  Operator
	Target Operator
	// Others are all further operators, such as Python. Rows pass through them in ways we cannot follow.
	Others []Operator

	Truncate bool
	Mappings []Mapping
}

// Operator is one node of a flow.
type Operator struct {
	ID        string
	Component string
	Config    gjson.Result
	// Entity is its definition. For a source or target, the name is the table's.
	Entity *Entity
}

// Mapping feeds a column of the target from a column of the flow's input.
type Mapping struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

// ConfigPath is the path of the operator's settings within the flow's definition.
func (op Operator) ConfigPath() string {
	return "contents.processes." + Key(op.ID) + ".metadata.config"
}

// IsTransform tells an SQL or graphical transform from a table.
func (op Operator) IsTransform() bool {
	return op.Component == SQLTransform || op.Component == ViewTransform
}

// IsBridgeParameter reports whether the tenant fills the parameter for a BW bridge source.
func IsBridgeParameter(name string) bool {
	return name == "REQTSN_LOW" || name == "REQTSN_HIGH" || name == "EXTRACTION_MODE"
}

// Flow reads a transformation flow.
func (o Object) Flow() (*Flow, error) {
	if o.Type != TransformationFlow {
		return nil, problem.New("%s is a %s, not a transformation flow; name a transformation flow", o.Name, o.Type.Noun())
	}
	contents := o.Get("contents").Map()
	flow := &Flow{
		Object:     o,
		Delta:      contents["metadata"].Get("loadType").Str == "INITIAL_AND_DELTA",
		Parameters: readParameters(contents["parameters"]),
	}
	for id, process := range contents["processes"].ForEach {
		op := readOperator(id.Str, process)
		switch {
		case op.Component == TargetTable && flow.Target.ID == "":
			flow.Target = op
		case (op.IsTransform() || op.Component == SourceTable) && flow.Input.ID == "":
			flow.Input = op
		default:
			flow.Others = append(flow.Others, op)
		}
	}
	if flow.Input.ID == "" || flow.Target.ID == "" {
		return nil, problem.New("%s lacks a source or a target; finish it in Datasphere's editor", o.Name)
	}
	flow.Truncate = flow.Target.Config.Get("truncate").Bool()
	for _, mapping := range flow.Target.Config.Get("attributeMappings").ForEach {
		flow.Mappings = append(flow.Mappings, Mapping{Source: mapping.Get("source").Str, Target: mapping.Get("target").Str})
	}
	return flow, nil
}

func readOperator(id string, process gjson.Result) Operator {
	config := process.Get("metadata.config")
	op := Operator{ID: id, Component: process.Get("component").Str, Config: config}
	settings := config.Map()
	name := settings["name"].Str
	if op.Component == SourceTable {
		name = cmp.Or(name, settings["sourceTableName"].Str)
	}
	op.Entity = ReadEntity(name, settings["definition"])
	return op
}

// Sources lists the entities that the flow reads directly. Those of an SQLScript transform are not known.
func (f *Flow) Sources() []string {
	var names []string
	for _, op := range append([]Operator{f.Input}, f.Others...) {
		if op.Component == SourceTable {
			names = append(names, op.Entity.Name)
		} else {
			names = append(names, op.Entity.Sources()...)
		}
	}
	return Distinct(names)
}

// ReadsBridge reports whether the flow takes a delta from SAP BW bridge.
func (f *Flow) ReadsBridge() bool {
	return slices.ContainsFunc(slices.Concat(f.Parameters, f.Input.Entity.Params), func(p Parameter) bool { return IsBridgeParameter(p.Name) })
}
