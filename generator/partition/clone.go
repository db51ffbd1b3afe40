package partition

import (
	"bytes"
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

// template is the flow's JSON, cut open once at each place where clones differ. All other bytes stay as they are.
type template struct {
	pieces [][]byte
	// holes[i] gives the JSON that follows pieces[i].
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
	return cutAtMarks(file, mark, holes)
}

// cutAtMarks cuts out each JSON string that is the mark and the number of a hole.
func cutAtMarks(file []byte, mark string, holes []func(clone) jsontext.Raw) (*template, error) {
	t := &template{pieces: bytes.Split(file, []byte(`"`+mark))}
	for i := 1; i < len(t.pieces); i++ {
		digits, rest, _ := bytes.Cut(t.pieces[i], []byte(`"`))
		number, err := strconv.Atoi(string(digits))
		if err != nil {
			return nil, err
		}
		t.pieces[i], t.holes = rest, append(t.holes, holes[number])
	}
	return t, nil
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
	parts := make([][]byte, 0, 2*len(t.pieces))
	for i, hole := range t.holes {
		parts = append(parts, t.pieces[i], hole(clone{name, label, filters}))
	}
	return object.Object{Type: object.TransformationFlow, Name: name, JSON: bytes.Join(append(parts, t.pieces[len(t.holes)]), nil)}
}
