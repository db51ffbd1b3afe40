package flows

import (
	"cmp"
	"slices"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// generate makes a settled draft's flow and its partitions, now that every target has all its columns.
func (b *builder) generate(d *draft) {
	outputs, mappings := b.mapped(d)
	truncate, err := d.fill.Truncate()
	if d.Truncate != nil {
		b.fault(d.row, truncateColumn, err)
	} else {
		b.fault(d.row, targetColumn, err)
	}
	query := &cqn.Select{From: d.from, Where: d.where, Columns: make([]cqn.Column, len(outputs))}
	logic := generator.Logic{Query: &cqn.Query{Select: query}, Columns: make([]cqn.Field, len(outputs))}
	for i := range outputs {
		logic.Columns[i], query.Columns[i] = outputs[i].Field, outputs[i].column()
		query.Columns[i].Key = outputs[i].Key
	}
	flow := generator.Flow{
		Name: d.name, Label: cmp.Or(d.Description, d.name), Owner: b.env.Owner, Place: d.at(sourceColumn),
		Logic: logic, Target: d.fill.Entity(), Mappings: mappings, Delta: d.delta, Truncate: truncate,
	}.Generate()
	if d.template != nil {
		if flow, err = d.template.clone(flow); b.refuse("", err) {
			return
		}
		if d.template.flow.Truncate && d.Truncate == nil && !truncate {
			b.note("%s does not empty %s, as its template would; set Truncate to yes if it should.", d.name, d.Target)
		}
	}
	b.result.Objects = append(b.result.Objects, flow)
	d.task = b.env.Runs(object.TaskFor(object.TransformationFlow, d.name))
	// A column without a type has been reported, and would only confuse the partitioner.
	sound := len(outputs) > 0 && !slices.ContainsFunc(outputs, func(o output) bool { return o.Type.Name == "" })
	if d.PartitionColumn != "" && d.hasScheme() && sound {
		b.env.Catalog.Add(flow.Object)
		b.split(d)
	}
}
