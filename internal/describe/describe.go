// Package describe says what an object is, for `dspgen show`.
package describe

import (
	"cmp"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
)

// Description is an object. Each type fills the fields that it has.
type Description struct {
	Name  string      `json:"name"`
	Type  object.Type `json:"type"`
	Label string      `json:"label,omitempty"`

	Columns []cqn.Field `json:"columns,omitempty"`
	// DeltaTable holds the changes of a table with delta capture.
	DeltaTable string      `json:"delta_table,omitempty"`
	Parameters []Parameter `json:"parameters,omitempty"`

	Sources []string `json:"sources,omitempty"`
	Target  string   `json:"target,omitempty"`
	Load    string   `json:"load,omitempty"`
	// Mode is what a flow does to its target.
	Mode     string           `json:"mode,omitempty"`
	SQL      string           `json:"sql,omitempty"`
	Script   string           `json:"script,omitempty"`
	Mappings []object.Mapping `json:"mappings,omitempty"`
	// Operators are those of a flow whose logic is not shown.
	Operators []string `json:"other_operators,omitempty"`

	Tasks   []Task   `json:"tasks,omitempty"`
	Preview *Preview `json:"preview,omitempty"`
}

// Parameter is an input parameter.
type Parameter struct {
	Name    string  `json:"name"`
	Default *string `json:"default"`
}

// Task is a step of a chain.
type Task struct {
	Name     string `json:"name"`
	Activity string `json:"activity"`
	// After is the task that it waits for, and Status how that must end. Both are empty for a first task.
	After  string `json:"after,omitempty"`
	Status string `json:"status_required,omitempty"`
}

// Preview is the first rows.
type Preview struct {
	Columns []string      `json:"columns"`
	Rows    []sandbox.Row `json:"rows"`
	More    bool          `json:"more"`
}

// NewPreview keeps the first rows of a table.
func NewPreview(table sandbox.Table, limit int) *Preview {
	return &Preview{cqn.FieldNames(table.Columns), append([]sandbox.Row{}, table.Rows[:min(limit, len(table.Rows))]...), len(table.Rows) > limit}
}

// Of describes the object of that name, or the half X_Delta of a table.
func Of(catalog *object.Catalog, name string) (*Description, error) {
	o, err := catalog.Object(name)
	if err != nil {
		return nil, err
	}
	d := &Description{Name: name, Type: o.Type, Label: o.Label()}
	switch o.Type {
	case object.TransformationFlow:
		err = d.addFlow(o)
	case object.DataFlow:
		err = d.addDataFlow(o)
	case object.TaskChain:
		d.addChain(o.Chain())
	case object.LocalTable, object.RemoteTable, object.View:
		var entity *object.Entity
		if entity, err = catalog.Entity(name); err != nil {
			return nil, err
		}
		d.Columns, d.DeltaTable = entity.Columns, entity.DeltaTable
		if o.Type == object.View {
			d.Sources = entity.Sources()
			d.addLogic(entity)
			d.addParameters(entity.Params)
		}
	case object.ReplicationFlow:
	}
	return d, err
}

// addLogic prints the tree of a graphical view, which has no text.
func (d *Description) addLogic(entity *object.Entity) {
	d.SQL, d.Script = entity.SQL, entity.Script
	if q, err := entity.Query(); err == nil && d.SQL == "" {
		d.SQL = q.SQL()
	}
}

func (d *Description) addParameters(params []object.Parameter) {
	for _, param := range params {
		d.Parameters = append(d.Parameters, Parameter{param.Name, param.Default})
	}
}

func (d *Description) addFlow(o object.Object) error {
	flow, err := o.Flow()
	if err != nil {
		return err
	}
	d.Sources, d.Target, d.Mappings, d.Load = flow.Sources(), flow.Target.Entity.Name, flow.Mappings, "Initial Only"
	if flow.Delta {
		d.Load = "Initial and Delta"
	}
	switch {
	case flow.Truncate:
		d.Mode = string(object.Truncate)
	case len(cqn.KeyNames(flow.Target.Entity.Columns)) > 0:
		d.Mode = "upsert"
	default:
		d.Mode = string(object.Append)
	}
	if flow.Input.IsTransform() {
		d.addLogic(flow.Input.Entity)
	}
	for _, op := range flow.Others {
		d.Operators = append(d.Operators, op.Component)
	}
	d.addParameters(flow.Parameters)
	return nil
}

func (d *Description) addDataFlow(o object.Object) error {
	graph, err := o.Graph()
	if err != nil {
		return err
	}
	d.Sources, d.Target, d.Mode = graph.Sources(), graph.Target.Table(), string(graph.Mode)
	if graph.Upsert && graph.Mode == object.Append {
		d.Mode = "upsert"
	}
	d.addParameters(graph.Parameters)
	if q, opaque := graph.Query(hanasql.ParseExpr); opaque == nil {
		d.SQL = q.SQL()
		return nil
	}
	for _, step := range graph.Steps {
		if d.Script += step.Script(); step.Component != object.DataSource && step.Component != object.DataTarget {
			d.Operators = append(d.Operators, step.Component)
		}
	}
	for _, formula := range graph.Target.Formulas() {
		d.Mappings = append(d.Mappings, object.Mapping{Source: cmp.Or(formula.Column(), formula.Expression), Target: formula.Target})
	}
	return nil
}

func (d *Description) addChain(chain object.Chain) {
	nodes, linksTo := map[int]object.Node{}, map[int]object.Link{}
	for _, node := range chain.Nodes {
		nodes[node.ID] = node
	}
	for _, link := range chain.Links {
		linksTo[link.To] = link
	}
	for _, node := range chain.Nodes {
		if node.Type != "TASK" {
			continue
		}
		task := Task{Name: node.Task.Object, Activity: node.Task.Activity}
		if link, linked := linksTo[node.ID]; linked && nodes[link.From].Type != "START" {
			task.After, task.Status = cmp.Or(nodes[link.From].Task.Object, nodes[link.From].String()), link.Status
		}
		d.Tasks = append(d.Tasks, task)
	}
}
