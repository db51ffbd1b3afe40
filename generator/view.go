package generator

import (
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// Logic is what a view or a flow's transform computes: a query, or else an SQLScript body.
type Logic struct {
	Columns []cqn.Field
	Query   *cqn.Query
	// SQL is the text shown beside the tree. Where it is empty, it is printed from the tree.
	SQL    string
	Script string
}

func (l Logic) definition(label jsontext.Raw, exposed bool) jsontext.Raw {
	slots := templates.Slots{"label": label, "exposed": jsontext.Bool(exposed), "elements": Elements(l.Columns)}
	if l.Query == nil {
		slots["script"] = jsontext.String(l.Script)
		return templates.Fill("sqlscript-view", slots)
	}
	if l.SQL == "" {
		l.SQL = l.Query.SQL()
	}
	slots["query"], slots["sql"] = l.Query.JSON(), jsontext.String(l.SQL)
	return templates.Fill("sql-view", slots)
}

// View plans an SQL view.
type View struct {
	Name    string
	Label   string
	Owner   Owner
	Place   problem.Place
	Logic   Logic
	Exposed bool
}

// Generate gives the view.
func (v View) Generate() Generated {
	definition := v.Logic.definition(labelJSON(v.Owner, v.Name, v.Label), v.Exposed)
	file := jsontext.Of(object.View.RootKey(), jsontext.Of(v.Name, definition).Raw()).Raw()
	return Generated{
		Object: object.Object{Type: object.View, Name: v.Name, JSON: file},
		Owner:  v.Owner, Place: v.Place, Detail: problem.Count(len(v.Logic.Columns), "column"),
	}
}
