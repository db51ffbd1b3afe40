package flows

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// output is a column that the flow can yield.
type output struct {
	cqn.Field
	// tokens compute it; a source column that keeps its name has none.
	tokens []cqn.Expr
	// rule is the user's wish for it, if any.
	rule *rule
	// isNew tells that the source has no column of this name.
	isNew bool
}

func (o *output) column() cqn.Column {
	if o.tokens == nil {
		return cqn.Column{Expr: cqn.Ref(o.Name)}
	}
	return cqn.ColumnOf(o.tokens, o.Name)
}

func (d *draft) fields() []cqn.Field {
	fields := make([]cqn.Field, len(d.outputs))
	for i := range d.outputs {
		fields[i] = d.outputs[i].Field
	}
	return fields
}

func (b *builder) yieldSourceColumns(d *draft) {
	d.outputs = make([]output, len(d.source.Columns))
	for i, column := range d.source.Columns {
		column.Default = nil
		d.outputs[i].Field = column
		if standard := d.source.Changes.Standard(column.Name); standard != column.Name {
			d.outputs[i].Name, d.outputs[i].tokens = standard, []cqn.Expr{cqn.Ref(column.Name)}
		}
	}
}

func (b *builder) applyFilter(d *draft) {
	if d.filter == nil {
		return
	}
	resolved, err := b.resolve(d, &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Number("1"), As: "ONE"}}, Where: d.filter})
	if b.fault(d.row, filterColumn, hanasql.Locate(d.Filter, err)) {
		return
	}
	if !resolved.Where.IsCondition() {
		b.fault(d.row, filterColumn, problem.New("%.60q is a value, not a condition; write one such as BUKRS = '1000'", d.Filter))
	}
	d.where = cqn.And(d.where, d.filter)
}

func (b *builder) applyFormulas(d *draft) {
	seen := make(map[string]problem.Place, len(d.formulas))
	var computed []output
	var unwanted []rule
	for i := range d.formulas {
		f := &d.formulas[i]
		if first, repeated := seen[strings.ToUpper(f.column)]; repeated {
			b.refuse(f.columnPlace, problem.New("%q of %s is already mapped at %s; keep one of the two", f.column, d.name, first))
			continue
		}
		seen[strings.ToUpper(f.column)] = f.columnPlace
		if f.expression == leaveOut {
			unwanted = append(unwanted, f.rule)
		} else {
			computed = append(computed, output{Field: cqn.Field{Name: f.column}, tokens: f.tokens, rule: &f.rule})
		}
	}
	unparsed := slices.ContainsFunc(computed, func(o output) bool { return o.tokens == nil })
	// All are checked in one go, and one by one only to tell which cell is at fault.
	if unparsed || b.infer(d, computed) != nil {
		for i, o := range computed {
			if o.tokens != nil {
				b.refuse(o.rule.expressionPlace, hanasql.Locate(o.rule.expression, b.infer(d, computed[i:i+1])))
			}
		}
	}
	d.put(computed)
	b.leaveOut(d, unwanted)
}

func (b *builder) leaveOut(d *draft, unwanted []rule) {
	if len(unwanted) == 0 {
		return
	}
	index, dropped := generator.IndexColumns(d.fields()), map[string]bool{}
	for _, each := range unwanted {
		switch i, found := index.Find(each.column); {
		case found && d.outputs[i].Key && len(d.Keys) == 0:
			b.refuse(each.columnPlace, problem.New(
				"%q is a key of %s, and without it rows would overwrite each other; keep it, or name the target's keys under Keys", each.column, d.source.Name))
		case found:
			dropped[d.outputs[i].Name] = true
		case d.template == nil || !d.template.fills(each.column):
			b.refuse(each.columnPlace, index.Unknown(each.column, d.source.Name))
		}
	}
	d.outputs = slices.DeleteFunc(d.outputs, func(o output) bool { return dropped[o.Name] })
}

// put adds the columns. One that is there already is replaced, and keeps its place, label and key.
func (d *draft) put(computed []output) {
	if len(computed) == 0 {
		return
	}
	index := generator.IndexColumns(d.fields())
	for _, o := range computed {
		if i, found := index.Find(o.Name); found {
			old := d.outputs[i]
			o.Name, o.Label, o.Key, o.isNew = old.Name, old.Label, old.Key, old.isNew
			d.outputs[i] = o
		} else {
			o.isNew = true
			d.outputs = append(d.outputs, o)
		}
	}
}

// infer gives computed columns their types.
func (b *builder) infer(d *draft, computed []output) error {
	if len(computed) == 0 {
		return nil
	}
	probe := &cqn.Select{Columns: make([]cqn.Column, len(computed))}
	for i := range computed {
		probe.Columns[i] = computed[i].column()
	}
	resolved, err := b.resolve(d, probe)
	if err != nil {
		return err
	}
	if len(resolved.Columns) != len(computed) || resolved.Aggregates {
		return problem.New("a mapping computes one value from one row; write sums and counts under `transformations:`")
	}
	for i, column := range resolved.Columns {
		o := &computed[i]
		o.Type, o.NotNull, o.tokens = column.Type, column.NotNull, []cqn.Expr{probe.Columns[i].Expr}
		if o.Type.Name == "" && column.Node.Op == cqn.OpValue {
			if err := b.typeNull(d, o); err != nil {
				return err
			}
		}
		if o.Type.Name == "" {
			return problem.New("the type of %q cannot be inferred; write CAST(... AS NVARCHAR(10)) or the like", o.Name)
		}
	}
	return nil
}

// typeNull casts a bare NULL to the type of the target's column, or else of the source's.
func (b *builder) typeNull(d *draft, o *output) error {
	target, err := b.env.Catalog.Fields(d.Target)
	for _, columns := range [][]cqn.Field{target, d.source.Columns} {
		if i, found := generator.IndexColumns(columns).Find(o.Name); found {
			o.Type, o.tokens[0].Cast = columns[i].Type, &columns[i].Type
			break
		}
	}
	return err
}

// resolve checks a SELECT on the draft's source, and corrects the letter case of its names in place.
func (b *builder) resolve(d *draft, probe *cqn.Select) (*cqn.Resolved, error) {
	probe.From = &cqn.Source{Name: d.from.Name, As: d.from.As}
	definitions := cqn.Definitions{Fields: func(name string) ([]cqn.Field, error) {
		if name == d.source.Name {
			return d.source.Columns, nil
		}
		return b.env.Catalog.Fields(name)
	}}
	if d.template != nil {
		for _, parameter := range slices.Concat(d.template.flow.Parameters, d.template.flow.Input.Entity.Params) {
			definitions.Params = append(definitions.Params, cqn.Field{Name: parameter.Name, Type: parameter.Type})
		}
	}
	return cqn.Resolve(&cqn.Query{Select: probe}, definitions)
}
