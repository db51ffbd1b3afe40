package object

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

// The operators of a data flow that dspgen knows.
const (
	DataSource     = "com.sap.database.table.consumer"
	DataTarget     = "com.sap.database.table.producer"
	DataProjection = "com.sap.dataflow.projection"
	DataJoin       = "com.sap.dataflow.join"
	DataScript     = "com.sap.dataflow.sandboxPythonOperator"
)

// Mode is what a data flow does to its target.
type Mode string

// The modes.
const (
	// Append inserts the rows; with Upsert, it updates those whose key is there already.
	Append Mode = "append"
	// Truncate empties the target, then inserts the rows.
	Truncate Mode = "truncate"
	// Delete removes the target's rows that equal one of the flow's in all mapped columns.
	Delete Mode = "delete"
)

// Graph is what a data flow reads and writes.
type Graph struct {
	Object Object
	// Parameters have SQL text as their default: 'DE' with its quotes, or CURRENT_DATE().
	Parameters []Parameter
	// Steps are all operators, in the file's order.
	Steps []Step

	Target Step
	Mode   Mode
	Upsert bool

	types gjson.Result
}

// Step is one operator of a data flow.
type Step struct {
	ID        string
	Component string
	Config    gjson.Result
	// Inputs gives, for each port, the id of the operator that feeds it.
	Inputs map[string]string
	// OutputType names the columns that it yields, among the flow's vTypes.
	OutputType string
}

// Formula fills a column from SQL text.
type Formula struct{ Target, Expression string }

// Graph reads a data flow.
func (o Object) Graph() (*Graph, error) {
	if o.Type != DataFlow {
		return nil, problem.New("%s is a %s, not a data flow; name a data flow", o.Name, o.Type.Noun())
	}
	contents := o.Get("contents").Map()
	g := &Graph{Object: o, Parameters: readParameters(contents["parameters"]), types: contents["vTypes"]}
	inputs := map[string]map[string]string{}
	for _, connection := range contents["connections"].ForEach {
		to := connection.Get("tgt.process").Str
		if inputs[to] == nil {
			inputs[to] = map[string]string{}
		}
		inputs[to][connection.Get("tgt.port").Str] = connection.Get("src.process").Str
	}
	for id, process := range contents["processes"].ForEach {
		metadata := process.Get("metadata").Map()
		g.Steps = append(g.Steps, Step{
			ID: id.Str, Component: process.Get("component").Str, Config: metadata["config"],
			Inputs: inputs[id.Str], OutputType: inlineName(metadata["outports"].Get("0.vtype-ID").Str),
		})
	}
	targets := g.StepsOf(DataTarget)
	if len(targets) != 1 {
		return nil, problem.New("%s has %s, and needs one; finish it in Datasphere's editor", o.Name, problem.Count(len(targets), "target table"))
	}
	g.Target = targets[0]
	g.Mode = Mode(strings.ToLower(cmp.Or(g.Target.Config.Get("mode").Str, string(Append))))
	g.Upsert = g.Mode == Append && g.Target.Config.Get("upsert").Bool()
	return g, nil
}

// StepsOf gives the operators of one kind.
func (g *Graph) StepsOf(component string) []Step {
	var steps []Step
	for _, step := range g.Steps {
		if step.Component == component {
			steps = append(steps, step)
		}
	}
	return steps
}

// Sources lists the tables and views of the space that the flow reads.
func (g *Graph) Sources() []string {
	var names []string
	for _, source := range g.StepsOf(DataSource) {
		names = append(names, source.Table())
	}
	return Distinct(names)
}

// Input gives the operator that feeds a port of the step.
func (g *Graph) Input(step Step, port string) (Step, bool) {
	for _, other := range g.Steps {
		if id, fed := step.Inputs[port]; fed && other.ID == id {
			return other, true
		}
	}
	return Step{}, false
}

// Columns gives what the step yields; nil where the flow does not say. A type that we do not know has no name.
func (g *Graph) Columns(step Step) []cqn.Field {
	table, scalars := g.types.Get("table."+Key(step.OutputType)), g.types.Get("scalar").Map()
	keys := map[string]bool{}
	for _, key := range table.Get("keys").ForEach {
		keys[key.Str] = true
	}
	var columns []cqn.Field
	for _, component := range table.Get("rows.components").ForEach {
		for name, column := range component.ForEach {
			columns = append(columns, cqn.Field{Name: name.Str, Type: readPortType(column.Get("vtype-ID").Str, scalars), Key: keys[name.Str]})
		}
	}
	return columns
}

// Table is the table or view of a source or target; "" for one that lies behind a connection.
func (s Step) Table() string { return s.Config.Get("dwcEntity").Str }

// Script is the code of a Python operator.
func (s Step) Script() string { return s.Config.Get("script").Str }

// Formulas gives the columns of a projection, or the mappings of the target.
func (s Step) Formulas() []Formula {
	var formulas []Formula
	for _, mapping := range s.Config.Get("attributeMappings").ForEach {
		formulas = append(formulas, Formula{Target: mapping.Get("target").Str, Expression: mapping.Get("expression").Str})
	}
	return formulas
}

// Column is the column that the formula copies; "" where it calculates.
func (f Formula) Column() string {
	name := strings.ReplaceAll(strings.Trim(f.Expression, `"`), `""`, `"`)
	if cqn.QuoteName(name) != f.Expression {
		return ""
	}
	return name
}

// Data flows have their own names for types. Where several share one, the first is the one that is read back.
var portTemplates = [][2]string{
	{"cds.String", "string"}, {"cds.LargeString", "string"},
	{"cds.hana.TINYINT", "uint8"}, {"cds.hana.SMALLINT", "int16"}, {"cds.Integer", "int32"}, {"cds.Integer64", "int64"},
	{"cds.Decimal", "decimal"}, {"cds.DecimalFloat", "decfloat34"}, {"cds.hana.SMALLDECIMAL", "decfloat16"},
	{"cds.Double", "float64"}, {"cds.hana.REAL", "float32"},
	{"cds.Date", "date"}, {"cds.Time", "time"}, {"cds.Timestamp", "timestamp"},
	{"cds.Boolean", "bool"}, {"cds.Binary", "binary"},
}

// PortTemplate is a data flow's word for the type; "" for a type that it cannot carry.
func PortTemplate(t cqn.Type) string {
	if t.Name == "cds.Decimal" && t.Precision == 0 {
		t.Name = "cds.DecimalFloat"
	}
	for _, pair := range portTemplates {
		if pair[0] == t.Name {
			return pair[1]
		}
	}
	return map[cqn.Family]string{cqn.FamilyText: "string", cqn.FamilyTimestamp: "timestamp", cqn.FamilyBinary: "binary"}[t.Family()]
}

func readPortType(id string, scalars map[string]gjson.Result) cqn.Type {
	scalar := scalars[inlineName(id)].Map()
	template := cmp.Or(scalar["template"].Str, strings.TrimPrefix(id, "com.sap.core."))
	for _, pair := range portTemplates {
		if pair[1] == template {
			return cqn.Type{
				Name: pair[0], Length: int(scalar["value.length"].Int()),
				Precision: int(scalar["value.precision"].Int()), Scale: int(scalar["value.scale"].Int()),
			}
		}
	}
	return cqn.Type{}
}

func inlineName(id string) string { return strings.TrimPrefix(id, "$INLINE.") }
