package spacemap

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Object renames the object's shared sources in its tree, its SQL text and its diagram.
// Literals, comments, labels and columns stay as they are, whatever they look like.
func (m Map) Object(o object.Object) (object.Object, error) {
	if !m.mentionedIn(o.JSON) {
		return o, nil
	}
	r := renamer{Map: m, sources: map[string]bool{o.Name: true}}
	for _, name := range slices.Concat(o.Dependencies(), o.Associated()) {
		r.sources[name] = true
	}
	if o.Type.RootKey() == "definitions" {
		for _, entity := range o.Entities() {
			r.sources[entity.Name], r.sources[entity.DeltaTable] = true, true
			for _, name := range entity.Sources() {
				r.sources[name] = true
			}
		}
	}
	renamed := r.value("", gjson.ParseBytes(o.JSON))
	if r.failure != nil {
		return o, problem.New("the sources of %s cannot be renamed in its SQL: %w", o.Name, r.failure)
	}
	return object.Object{Type: o.Type, Name: m.Name(o.Name), JSON: renamed}, nil
}

func (m Map) mentionedIn(text []byte) bool {
	for id := range m {
		if bytes.Contains(text, []byte(id)) {
			return true
		}
	}
	return false
}

type renamer struct {
	Map
	// sources are the full names that the object is known to refer to.
	sources map[string]bool
	failure error
}

// value maps a JSON value. key is that of the member that holds it, also for the items of an array.
func (r *renamer) value(key string, node gjson.Result) jsontext.Raw {
	switch {
	case !r.mentionedIn([]byte(node.Raw)):
	case node.IsArray():
		return jsontext.Array(node.Array(), func(item gjson.Result) jsontext.Raw { return r.value(key, item) })
	case node.IsObject():
		return r.members(key, node)
	case node.Type == gjson.String:
		if text := r.text(key, node.Str); text != node.Str {
			return jsontext.String(text)
		}
	}
	return jsontext.Raw(node.Raw)
}

func (r *renamer) members(parent string, node gjson.Result) jsontext.Raw {
	isContext := parent == "crossSpace" || node.Get("crossSpace").IsObject() // how a diagram shows a space
	var members jsontext.Object
	for key, value := range node.ForEach {
		if isContext && key.Str != "label" && r.Map[value.Str] != "" {
			members.Add(key.Str, jsontext.String(r.Map[value.Str]))
		} else {
			members.Add(r.source(key.Str), r.value(key.Str, value))
		}
	}
	return members.Raw()
}

func (r *renamer) source(name string) string {
	if r.sources[name] {
		return r.Name(name)
	}
	return name
}

func (r *renamer) text(key, text string) string {
	switch key {
	case "val", "label", "@EndUserText.label", "description":
		return text
	case "@DataWarehouse.sqlEditor.query":
		return r.sql(text, false)
	case "@DataWarehouse.tableFunction.script":
		return r.sql(text, true)
	case "uiModel", "@DataWarehouse.querybuilder.model":
		if gjson.Valid(text) {
			return string(r.value(key, gjson.Parse(text)))
		}
	case "crossSpaceName", "spaceId", "targetSpaces":
		if to := r.Map[text]; to != "" {
			return to
		}
		return r.Name(text)
	}
	return r.source(text)
}

// sql renames "DEV.X" and DEV.X. A script has no tree to say what its sources are, so its text must tell.
func (r *renamer) sql(text string, isScript bool) string {
	tokens, err := hanasql.Lex(text)
	if err != nil {
		r.failure = err
		return text
	}
	var renamed strings.Builder
	copied := 0
	for i, token := range tokens {
		if !token.IsName() || i > 0 && tokens[i-1].Is(".") {
			continue
		}
		spelling := r.Name(token.Text)
		isSource := r.sources[token.Text] || isScript
		if to := r.Map[token.Text]; to != "" && tokens[i+1].Is(".") {
			spelling, isSource = to, r.startsSource(tokens[i:]) || isScript && i > 0 && tokens[i-1].Is("FROM", "JOIN")
		}
		if !isSource || spelling == token.Text {
			continue
		}
		if token.Kind == hanasql.QuotedName || spelling[0] <= '9' {
			spelling = cqn.QuoteName(spelling)
		}
		renamed.WriteString(text[copied:token.Offset] + spelling)
		copied = token.End
	}
	return renamed.String() + text[copied:]
}

func (r *renamer) startsSource(tokens []hanasql.Token) bool {
	name := tokens[0].Text
	for i := 1; tokens[i].Is(".") && tokens[i+1].IsName(); i += 2 {
		if name += "." + tokens[i+1].Text; r.sources[name] {
			return true
		}
	}
	return false
}
