package dataflow

import (
	"fmt"
	"slices"
	"strconv"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/templates"
)

// The size of an operator in Datasphere's editor, and the distance from one to the next.
const (
	width, height = 120, 60
	stepX, stepY  = 170, 100
)

// diagram collects a data flow's operators, from its sources to its target.
type diagram struct {
	processes, scalars, tables, sources jsontext.Object
	connections                         []jsontext.Raw
	counts                              map[string]int
	declared                            map[string]bool
}

// operator is one that has been drawn.
type operator struct {
	id   string
	x, y int
}

func newDiagram() *diagram { return &diagram{counts: map[string]int{}, declared: map[string]bool{}} }

func (d *diagram) source(entity *object.Entity) operator {
	columns := slices.DeleteFunc(slices.Clone(entity.Columns), func(c cqn.Field) bool { return object.PortTemplate(c.Type) == "" })
	d.sources.Add(entity.Name, usedColumns(cqn.FieldNames(columns)))
	return d.add("source", object.DataSource, entity.Name, sourceConfig(entity), columns)
}

func (d *diagram) projection(input operator, formulas []object.Formula, columns []cqn.Field) operator {
	return d.add("projection", object.DataProjection, "Projection", jsontext.Of("attributeMappings", formulasJSON(formulas)).Raw(), columns, input)
}

// join keeps the columns of the left rows that equal a right one in the column `on`.
func (d *diagram) join(left, right operator, on string, columns []cqn.Field) operator {
	mappings := make([]object.Mapping, len(columns))
	for i, column := range columns {
		mappings[i] = object.Mapping{Source: column.Name, Target: column.Name}
	}
	config := templates.Fill("data-flow-join", templates.Slots{
		"mappings":  generator.MappingsJSON(mappings),
		"condition": jsontext.String(cqn.SQL(cqn.Ref("inTable1", on), cqn.Word("="), cqn.Ref("inTable2", on))),
	})
	return d.add("join", object.DataJoin, "Filter", config, columns, left, right)
}

func (d *diagram) script(input operator, code string, columns []cqn.Field) operator {
	config := templates.Fill("data-flow-script", templates.Slots{"script": jsontext.String(code)})
	return d.add("sandboxpythonoperator", object.DataScript, "Script", config, columns, input)
}

// finish adds the target, and gives the data flow's file.
func (d *diagram) finish(name, label string, parameters []object.Parameter, input operator, t target) jsontext.Raw {
	d.add("target", object.DataTarget, t.table.Name, t.config(), nil, input)
	var declared jsontext.Object
	for _, parameter := range parameters {
		declared.Add(parameter.Name, templates.Fill("data-flow-parameter", templates.Slots{"default": jsontext.String(*parameter.Default)}))
	}
	return templates.Fill("data-flow", templates.Slots{
		"name": jsontext.String(name), "label": jsontext.String(label), "parameters": declared.Raw(),
		"processes": d.processes.Raw(), "connections": rawArray(d.connections...),
		"scalars": d.scalars.Raw(), "tables": d.tables.Raw(), "sources": d.sources.Raw(), "targets": t.usage(),
	})
}

// add draws an operator to the right of its first input. A target has no columns.
func (d *diagram) add(stem, component, label string, config jsontext.Raw, columns []cqn.Field, inputs ...operator) operator {
	op := operator{id: stem + strconv.Itoa(d.counts[stem]+1), y: d.counts[stem] * stepY}
	d.counts[stem]++
	var ports []jsontext.Raw
	for i, input := range inputs {
		name := "inTable"
		if len(inputs) > 1 {
			name += strconv.Itoa(i + 1)
		}
		op.x = inputs[0].x + stepX
		ports = append(ports, port(name, input))
		d.connections = append(d.connections, templates.Fill("data-flow-connection", templates.Slots{
			"from": jsontext.String(input.id), "to": jsontext.String(op.id), "port": jsontext.String(name),
			"points": jsontext.String(fmt.Sprintf("%d,%d %d,%d", input.x+width, input.y+height/2, op.x, op.y+height/2)),
		}))
	}
	metadata := jsontext.Of("label", jsontext.String(label)).Add("x", jsontext.Int(op.x)).Add("y", jsontext.Int(op.y)).
		Add("height", jsontext.Int(height)).Add("width", jsontext.Int(width)).Add("config", config)
	if ports != nil {
		metadata.Add("inports", rawArray(ports...))
	}
	if columns != nil {
		metadata.Add("outports", rawArray(port("outTable", op)))
		d.declareRows(op.rows(), columns)
	}
	d.processes.Add(op.id, jsontext.Of("component", jsontext.String(component)).Add("metadata", metadata.Raw()).Raw())
	return op
}

func (op operator) rows() string { return op.id + "_outTable" }

func port(name string, from operator) jsontext.Raw {
	return templates.Fill("data-flow-port", templates.Slots{"name": jsontext.String(name), "rows": jsontext.String("$INLINE." + from.rows())})
}

func (d *diagram) declareRows(name string, columns []cqn.Field) {
	components := jsontext.Array(columns, func(column cqn.Field) jsontext.Raw {
		scalar := jsontext.Of("vflow.type", jsontext.String("scalar")).Add("vtype-ID", jsontext.String(d.typeID(column.Type)))
		return jsontext.Of(column.Name, scalar.Raw()).Raw()
	})
	table := jsontext.Of("name", jsontext.String(name)).Add("vflow.type", jsontext.String("table")).Add("rows", jsontext.Of("components", components).Raw())
	if keys := cqn.KeyNames(columns); keys != nil {
		table.Add("keys", jsontext.Array(keys, jsontext.String))
	}
	d.tables.Add(name, table.Raw())
}

// typeID names a type. One that has a size is declared in the flow itself.
func (d *diagram) typeID(t cqn.Type) string {
	template := object.PortTemplate(t)
	name := template
	for _, size := range sizes(t) {
		name += "_" + strconv.Itoa(size.value)
	}
	if name == template {
		return "com.sap.core." + template
	}
	if !d.declared[name] {
		scalar := jsontext.Of("name", jsontext.String(name)).Add("description", jsontext.String(t.String())).
			Add("vflow.type", jsontext.String("scalar")).Add("template", jsontext.String(template))
		for _, size := range sizes(t) {
			scalar.Add("value."+size.name, jsontext.Int(size.value))
		}
		d.scalars.Add(name, scalar.Raw())
		d.declared[name] = true
	}
	return "$INLINE." + name
}

type size struct {
	name  string
	value int
}

func sizes(t cqn.Type) []size {
	const uuidLength = 36
	switch {
	case t.Precision > 0:
		return []size{{"precision", t.Precision}, {"scale", t.Scale}}
	case t.Name == "cds.UUID":
		return []size{{"length", uuidLength}}
	case t.Length > 0:
		return []size{{"length", t.Length}}
	}
	return nil
}

func sourceConfig(entity *object.Entity) jsontext.Raw {
	kind := "TABLE"
	if entity.Type == object.View {
		kind = "VIEW"
	}
	return templates.Fill("data-flow-source", templates.Slots{"name": jsontext.String(entity.Name), "kind": jsontext.String(kind)})
}

func formulasJSON(formulas []object.Formula) jsontext.Raw {
	return jsontext.Array(formulas, func(f object.Formula) jsontext.Raw {
		return jsontext.Of("target", jsontext.String(f.Target)).Add("expression", jsontext.String(f.Expression)).Raw()
	})
}

// usedColumns is an entry of the flow's `sources` or `targets`, by which Datasphere knows what it depends on.
func usedColumns(names []string) jsontext.Raw {
	var elements jsontext.Object
	for _, name := range names {
		elements.Add(name, jsontext.Raw("{}"))
	}
	return jsontext.Of("elements", elements.Raw()).Raw()
}

func rawArray(items ...jsontext.Raw) jsontext.Raw {
	return jsontext.Array(items, func(item jsontext.Raw) jsontext.Raw { return item })
}
