package object

import (
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
)

// Paths within an entity's definition, and the default names of delta capture.
const (
	SQLKey    = `\@DataWarehouse\.sqlEditor\.query`
	ScriptKey = `\@DataWarehouse\.tableFunction\.script`

	DeltaSuffix = "_Delta"
	ChangeType  = "Change_Type"
	ChangeDate  = "Change_Date"
)

// Entity is a table, a view, one half of a delta capture table, or the definition inside a flow's operator.
type Entity struct {
	Name  string
	Label string
	// Object and Type tell which object defines it: X for X_Delta. They are empty inside a flow.
	Object string
	Type   Type

	Columns      []cqn.Field
	Associations []string
	Params       []Parameter

	// Tree is the `query`. The active half of a delta capture table has one too.
	Tree   gjson.Result
	SQL    string
	Script string

	// DeltaTable is set on the active half X, and names X_Delta.
	DeltaTable string
	// Changes is set on X_Delta.
	Changes *ChangeColumns
}

// ChangeColumns names the two columns that delta capture adds.
type ChangeColumns struct{ Type, Date string }

// Standard gives the default name for either of the two columns, and any other name as it is. c may be nil.
func (c *ChangeColumns) Standard(name string) string {
	switch {
	case c == nil:
	case name == c.Type:
		return ChangeType
	case name == c.Date:
		return ChangeDate
	}
	return name
}

// Parameter is an input parameter of a view or flow.
type Parameter struct {
	Name    string
	Type    cqn.Type
	Default *string
}

// Query decodes the tree afresh, so the caller may change it.
func (e *Entity) Query() (*cqn.Query, error) { return cqn.Decode(e.Tree) }

// CapturesDelta reports whether the entity is either half of a delta capture table.
func (e *Entity) CapturesDelta() bool { return e.DeltaTable != "" || e.Changes != nil }

// Entities gives what a table or view defines: itself, and X_Delta where it captures delta.
func (o Object) Entities() []*Entity {
	var entities []*Entity
	for name, definition := range gjson.GetBytes(o.JSON, "definitions").ForEach {
		entity := ReadEntity(name.Str, definition)
		entity.Object, entity.Type = o.Name, o.Type
		entities = append(entities, entity)
	}
	return entities
}

// ReadEntity reads one CSN definition.
func ReadEntity(name string, definition gjson.Result) *Entity {
	e := &Entity{Name: name}
	for key, value := range definition.ForEach {
		switch key.Str {
		case "@EndUserText.label":
			e.Label = value.Str
		case "elements":
			e.readElements(value)
		case "params":
			e.Params = readParameters(value)
		case "query":
			e.Tree = value
		case "@DataWarehouse.sqlEditor.query":
			e.SQL = value.Str
		case "@DataWarehouse.tableFunction.script":
			e.Script = value.Str
		case "@DataWarehouse.delta":
			e.DeltaTable = value.Get("deltaFromEntities.0").Str
			if mode := value.Get(`modeElement.\=`); mode.Exists() {
				e.Changes = &ChangeColumns{Type: mode.Str, Date: value.Get(`dateTimeElement.\=`).Str}
			}
		}
	}
	return e
}

func (e *Entity) readElements(elements gjson.Result) {
	for name, element := range elements.ForEach {
		field := cqn.Field{Name: name.Str}
		for key, value := range element.ForEach {
			switch key.Str {
			case "@EndUserText.label":
				field.Label = value.Str
			case "key":
				field.Key = value.Bool()
			case "notNull":
				field.NotNull = value.Bool()
			case "default":
				if initial, err := cqn.DecodeExpr(value); err == nil {
					field.Default = &initial
				}
			default:
				field.Type.ReadProperty(key.Str, value)
			}
		}
		if field.Type.Name == "cds.Association" || field.Type.Name == "cds.Composition" {
			e.Associations = append(e.Associations, field.Name)
		} else {
			e.Columns = append(e.Columns, field)
		}
	}
}

func readParameters(params gjson.Result) []Parameter {
	var parameters []Parameter
	for name, param := range params.ForEach {
		parameter := Parameter{Name: name.Str, Type: cqn.DecodeType(param)}
		if !strings.HasPrefix(parameter.Type.Name, "cds.") {
			parameter.Type = cqn.Type{Name: "cds.String"} // a flow's parameters are strings
		}
		for _, path := range []string{"default.val", "default", "defaultValue"} {
			if value := param.Get(path); value.Type != gjson.Null && !value.IsObject() {
				parameter.Default = new(value.String())
				break
			}
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}
