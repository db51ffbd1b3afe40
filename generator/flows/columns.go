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
	seen := map[string]problem.Place{}
	for i := range d.formulas {
		f := &d.formulas[i]
		if first, repeated := seen[strings.ToUpper(f.column)]; repeated {
			b.refuse(f.columnPlace, problem.New("%q of %s is already mapped at %s; keep one of the two", f.column, d.name, first))
			continue
		}
		seen[strings.ToUpper(f.column)] = f.columnPlace
		if f.expression == leaveOut {
			b.refuse(f.columnPlace, d.leaveOut(f.column))
			continue
		}
		computed := output{Field: cqn.Field{Name: f.column}, tokens: f.tokens, rule: &f.rule}
		if f.tokens != nil {
			b.refuse(f.expressionPlace, hanasql.Locate(f.expression, b.infer(d, &computed)))
		}
		d.put(computed)
	}
}

func (d *draft) leaveOut(name string) error {
	index := generator.IndexColumns(d.fields())
	i, found := index.Find(name)
	switch {
	case !found:
		return index.Unknown(name, d.source.Name)
	case d.outputs[i].Key && len(d.Keys) == 0:
		return problem.New("%q is a key of %s, and without it rows would overwrite each other; keep it, or name the target's keys under Keys", name, d.source.Name)
	}
	d.outputs = slices.Delete(d.outputs, i, i+1)
	return nil
}

// put replaces the column of that name, which keeps its place, label and key, or else adds one.
func (d *draft) put(computed output) {
	i, found := generator.IndexColumns(d.fields()).Find(computed.Name)
	if !found {
		computed.isNew = true
		d.outputs = append(d.outputs, computed)
		return
	}
	old := d.outputs[i]
	computed.Name, computed.Label, computed.Key, computed.isNew = old.Name, old.Label, old.Key, old.isNew
	d.outputs[i] = computed
}

// infer gives a computed column its type. NULL takes that of the target's or the source's column.
func (b *builder) infer(d *draft, computed *output) error {
	probe := &cqn.Select{Columns: []cqn.Column{computed.column()}}
	resolved, err := b.resolve(d, probe)
	if err != nil {
		return err
	}
	if len(resolved.Columns) != 1 || resolved.Aggregates {
		return problem.New("a mapping computes one value from one row; write sums and counts under `transformations:`")
	}
	column := resolved.Columns[0]
	computed.Type, computed.NotNull, computed.tokens = column.Type, column.NotNull, []cqn.Expr{probe.Columns[0].Expr}
	if computed.Type.Name != "" {
		return nil
	}
	target, err := b.env.Catalog.Fields(d.Target)
	if err != nil {
		return err
	}
	for _, columns := range [][]cqn.Field{target, d.source.Columns} {
		if i, found := generator.IndexColumns(columns).Find(computed.Name); found && column.Node.Op == cqn.OpValue {
			computed.Type, computed.tokens[0].Cast = columns[i].Type, &columns[i].Type
			return nil
		}
	}
	return problem.New("the type of %q cannot be inferred; write CAST(... AS NVARCHAR(10)) or the like", computed.Name)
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
