package partition

import (
	"fmt"
	"strconv"

	"github.com/tidwall/pretty"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
)

// editor changes an object path by path, and keeps the first error.
type editor struct {
	object.Object
	err error
}

func (e *editor) set(path string, value jsontext.Raw) {
	if e.err == nil {
		e.Object, e.err = e.With(path, value)
	}
}

func (e *editor) remove(path string) {
	if e.err == nil {
		e.Object, e.err = e.Without(path)
	}
}

// clone is what tells one partition from the next.
type clone struct {
	name, label string
	filters     [][]cqn.Expr
}

// template is the flow, cut open at each place where clones differ.
type template struct {
	*object.Template
	// holes give the JSON for those places, by their number.
	holes []func(clone) jsontext.Raw
}

// Where a graphical transform keeps its diagram, within the operator's settings.
const (
	diagramPath    = "editorSettings.uiModel"
	oldDiagramPath = `definition.\@DataWarehouse\.querybuilder\.model`
)

func (f *flow) hasDiagram() bool {
	return f.Input.Config.Get(diagramPath).Exists() || f.Input.Config.Get(oldDiagramPath).Exists()
}

func (f *flow) template() (*template, error) {
	// The mark is a hash of the flow, so the flow cannot contain it.
	mark := generator.Hash(string(f.Object.JSON))
	var holes []func(clone) jsontext.Raw
	hole := func(fill func(clone) jsontext.Raw) jsontext.Raw {
		holes = append(holes, fill)
		return jsontext.String(mark + strconv.Itoa(len(holes)-1))
	}
	edit := editor{Object: f.Object}
	edit.JSON = pretty.Ugly(edit.JSON)
	config := f.Input.ConfigPath() + "."
	edit.remove("_meta")
	edit.remove(config + "definition._meta")
	edit.remove(config + oldDiagramPath)
	if f.Input.Config.Get(diagramPath).Exists() {
		edit.remove(config + "editorSettings")
	}
	if f.Truncate {
		edit.set(f.Target.ConfigPath()+".truncate", jsontext.Bool(false))
	}
	name := func(c clone) jsontext.Raw { return jsontext.String(c.name) }
	if f.Object.Get("contents.description").Str == f.name {
		edit.set("contents.description", hole(name))
	}
	edit.set(object.LabelKey, hole(func(c clone) jsontext.Raw { return jsontext.String(c.label) }))
	edit.set(config+"name", hole(func(c clone) jsontext.Raw { return jsontext.String(generator.TransformName(c.name, f.Input.ID)) }))
	switch {
	case f.Input.Entity.Script != "":
		edit.set(config+"definition."+object.ScriptKey, hole(f.filteredText))
	case f.text != nil:
		edit.set(config+"definition."+object.SQLKey, hole(f.filteredText))
		fallthrough
	default:
		for i, branch := range f.branches {
			path := config + "definition.query." + branch.Query.Select.Path + ".where"
			var old jsontext.Raw
			if len(branch.Query.Select.Where) > 0 {
				old = jsontext.Raw(edit.Get(path).Raw)
			}
			edit.set(path, hole(func(c clone) jsontext.Raw { return filteredWhere(old, c.filters[i]) }))
		}
	}
	if edit.err != nil {
		return nil, edit.err
	}
	file := fmt.Appendf(nil, `{%s:{%s:%s}}`, jsontext.String(object.TransformationFlow.RootKey()), hole(name), edit.Body().Raw)
	cut, err := object.NewTemplate(object.Object{Type: object.TransformationFlow, JSON: file}, mark)
	return &template{cut, holes}, err
}

func (f *flow) filteredText(c clone) jsontext.Raw {
	filters := make([]string, len(c.filters))
	for i, filter := range c.filters {
		filters[i] = cqn.SQL(filter...)
	}
	return jsontext.String(f.text.Fill(filters...))
}

// filteredWhere is `(old) AND (filter)`, with the old condition's JSON untouched.
func filteredWhere(old jsontext.Raw, filter []cqn.Expr) jsontext.Raw {
	if old == nil {
		return cqn.TokensJSON(filter)
	}
	parts := []jsontext.Raw{jsontext.Of("xpr", old).Raw(), cqn.Word("and").JSON(), cqn.Group(filter...).JSON()}
	return jsontext.Array(parts, func(part jsontext.Raw) jsontext.Raw { return part })
}

func (t *template) fill(name, label string, filters [][]cqn.Expr) object.Object {
	values := make([][]byte, len(t.holes))
	for i, hole := range t.holes {
		values[i] = hole(clone{name, label, filters})
	}
	return t.Fill(name, values)
}
