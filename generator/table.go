package generator

import (
	"cmp"
	"slices"

	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// Table plans a local table.
type Table struct {
	Name  string
	Label string
	Owner Owner
	Place problem.Place
	// Columns are the user's own; delta capture adds its two.
	Columns      []cqn.Field
	DeltaCapture bool
}

var changeColumns = []cqn.Field{
	{Name: object.ChangeType, Label: "Change Type", Type: cqn.Type{Name: "cds.String", Length: 1}, NotNull: true, Default: new(cqn.String("I"))},
	{Name: object.ChangeDate, Label: "Change Date", Type: cqn.Type{Name: "cds.Timestamp"}, NotNull: true,
		Default: &cqn.Expr{Kind: cqn.KindFunc, Text: "CURRENT_UTCTIMESTAMP", Bare: true}},
}

// Generate gives the table. With delta capture it defines two entities, X and X_Delta.
func (t Table) Generate() Generated {
	skeleton := "table"
	slots := templates.Slots{"name": jsontext.String(t.Name), "label": labelJSON(t.Owner, t.Name, t.Label), "elements": Elements(t.Columns)}
	if t.DeltaCapture {
		skeleton = "delta-table"
		active := SelectAll(t.Name+object.DeltaSuffix, t.Columns)
		active.Select.Where = []cqn.Expr{cqn.Ref(object.ChangeType), cqn.Word("not"), cqn.Word("in"), cqn.List(cqn.String("D"), cqn.String("M"))}
		slots["query"] = active.JSON()
		slots["deltaName"] = jsontext.String(t.Name + object.DeltaSuffix)
		slots["deltaElements"] = Elements(slices.Concat(t.Columns, changeColumns))
	}
	table := object.Object{Type: object.LocalTable, Name: t.Name, JSON: templates.Fill(skeleton, slots)}
	return Generated{Object: table, Owner: t.Owner, Place: t.Place, Detail: tableDetail(len(t.Columns), t.DeltaCapture)}
}

func tableDetail(columns int, deltaCapture bool) string {
	if deltaCapture {
		return problem.Count(columns, "column") + ", delta capture"
	}
	return problem.Count(columns, "column")
}

// Elements is the `elements` of an entity with these columns.
func Elements(columns []cqn.Field) jsontext.Raw {
	var elements jsontext.Object
	for _, column := range columns {
		element := column.Type.AddTo(jsontext.Of("@EndUserText.label", jsontext.String(cmp.Or(column.Label, column.Name))))
		element.AddFlag("key", column.Key).AddFlag("notNull", column.NotNull || column.Key)
		if column.Default != nil {
			element.Add("default", column.Default.JSON())
		}
		elements.Add(column.Name, element.Raw())
	}
	return elements.Raw()
}

// SelectAll is the query that reads these columns from one source.
func SelectAll(source string, columns []cqn.Field) *cqn.Query {
	all := &cqn.Select{From: &cqn.Source{Name: source}, Columns: make([]cqn.Column, len(columns))}
	for i, column := range columns {
		all.Columns[i] = cqn.Column{Expr: cqn.Ref(column.Name), Key: column.Key}
	}
	return &cqn.Query{Select: all}
}

func labelJSON(owner Owner, name, text string) jsontext.Raw {
	return jsontext.String(owner.Label(name, cmp.Or(text, name)))
}
