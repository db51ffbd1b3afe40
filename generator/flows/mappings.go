package flows

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// mapped gives the columns that reach the target, and reports those that would not arrive whole.
func (b *builder) mapped(d *draft) ([]output, []object.Mapping) {
	target, table := d.fill.Entity(), generator.TableOf(d.fill.Entity().Name)
	mappings, _ := d.fill.Mappings()
	index, filled := generator.IndexColumns(target.Columns), make([]bool, len(target.Columns))
	outputs := make([]output, 0, len(mappings))
	for _, o := range d.outputs {
		if len(outputs) == len(mappings) || mappings[len(outputs)].Source != o.Name {
			if o.rule != nil {
				b.refuse(o.rule.columnPlace, index.Unknown(o.rule.column, table))
			}
			continue
		}
		i, _ := index.Find(mappings[len(outputs)].Target)
		b.checkFit(d, &o, target.Columns[i])
		o.Key, filled[i] = target.Columns[i].Key, true
		outputs = append(outputs, o)
	}
	b.checkUnfilled(d, filled)
	b.checkKeys(d, outputs)
	return outputs, mappings
}

func (b *builder) checkFit(d *draft, o *output, to cqn.Field) {
	table := generator.TableOf(d.fill.Entity().Name)
	if o.isNew && o.rule != nil && d.fill.Ours() {
		if near, found := problem.Nearest(o.Name, cqn.FieldNames(d.source.Columns)); found {
			b.note("%s has the column %s beside %s; if they are meant to be one, mend %s.", table, o.Name, near, o.rule.columnPlace)
		}
	}
	fit := o.Type.FitInto(to.Type)
	if fit < cqn.Cuts {
		return
	}
	place, effect := d.at(targetColumn), "values would be cut; widen the column, or map it with CAST(... AS "+to.Type.SQL()+") if that is meant"
	if o.rule != nil {
		place = o.rule.expressionPlace
	}
	if fit == cqn.Clashes {
		effect = "there is no such conversion; give the column an expression under Mappings"
	}
	b.refuse(place, problem.New("%q is %s in %s and %s in %s: %s", o.Name, o.Type, d.name, to.Type, table, effect))
}

func (b *builder) checkUnfilled(d *draft, filled []bool) {
	target, table := d.fill.Entity(), generator.TableOf(d.fill.Entity().Name)
	var empty []string
	for i, column := range target.Columns {
		standard := target.Changes.Standard(column.Name)
		switch {
		case filled[i]:
		case d.delta && !d.deltaRefused && standard == object.ChangeType:
			b.fault(d.row, sourceColumn, problem.New("%s yields no %s, so deletes would arrive as rows; give it an expression under Mappings", d.name, object.ChangeType))
		case target.Changes != nil && (standard == object.ChangeType || standard == object.ChangeDate), column.Default != nil:
		case column.Key || column.NotNull:
			b.fault(d.row, targetColumn, problem.New("%s needs a value for %q, and %s has no such column%s", table, column.Name, d.source.Name, adviceFor(column.Name, d.source)))
		default:
			empty = append(empty, column.Name)
		}
	}
	if !slices.Contains(filled, true) {
		b.fault(d.row, targetColumn, problem.New("%s and %s have no column in common; name another target, or map its columns under Mappings", d.source.Name, table))
	} else if len(empty) > 0 {
		b.note("%s leaves %s of %s empty: %s.", d.name, problem.Count(len(empty), "column"), table, strings.Join(empty, ", "))
	}
}

func adviceFor(name string, source *object.Entity) string {
	if near, found := problem.Nearest(name, cqn.FieldNames(source.Columns)); found {
		return "; map it under Mappings, perhaps from " + cqn.QuoteName(near)
	}
	return "; give it an expression under Mappings"
}

// checkKeys refuses a flow that would give two rows of its source one key in the target.
func (b *builder) checkKeys(d *draft, outputs []output) {
	probe := &cqn.Select{Where: d.where}
	lost := cqn.KeyNames(d.source.Columns)
	for i, o := range outputs {
		if o.Key {
			probe.Columns = append(probe.Columns, outputs[i].column())
			lost = slices.DeleteFunc(lost, func(key string) bool { return key == o.Name && o.tokens == nil })
		}
	}
	if len(lost) == 0 || len(probe.Columns) == 0 {
		return
	}
	// The key may still be whole under other names, or the filter may fix the rest of it. A faulty expression has been reported.
	if resolved, err := b.resolve(d, probe); err == nil && len(cqn.KeyNames(resolved.Fields())) == 0 {
		b.fault(d.row, targetColumn, d.fill.CheckUnique(nil))
	}
}
