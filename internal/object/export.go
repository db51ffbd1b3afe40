package object

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"dspgen/internal/jsontext"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

// MaxDepth is the deepest nesting of JSON that is read.
const MaxDepth = 1500

// ErrNoObjects is in the error for valid JSON that is no export.
var ErrNoObjects = errors.New("holds no table, view, flow or task chain")

// Root keys that hold more about a table or view, by its name.
var companionKeys = []string{"editorSettings", "businessLayerDefinitions", "sharing"}

// Parse splits a single-object file or a browser export into its objects, in the file's order.
func Parse(data []byte) ([]Object, error) {
	text, err := userfile.Text(data)
	if err != nil {
		return nil, problem.New("is not text: %w", err)
	}
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	root := gjson.ParseBytes(text).Map()
	objects := parseDefinitions(root)
	for _, t := range []Type{TransformationFlow, DataFlow, ReplicationFlow, TaskChain} {
		for name, body := range root[t.RootKey()].ForEach {
			if body.IsObject() && name.Str != "" {
				file := jsontext.Of(t.RootKey(), jsontext.Of(name.Str, jsontext.Raw(body.Raw)).Raw())
				objects = append(objects, Object{Type: t, Name: name.Str, JSON: file.Raw()})
			}
		}
	}
	if len(objects) == 0 {
		return nil, problem.New("%w; give a CSN/JSON export from Datasphere", ErrNoObjects)
	}
	return objects, nil
}

func checkJSON(text []byte) error {
	if depth(text) > MaxDepth {
		return problem.New("is nested more than %d levels deep; give a CSN/JSON export from Datasphere", MaxDepth)
	}
	if gjson.ValidBytes(text) {
		return nil
	}
	line := 1
	var syntax *json.SyntaxError
	err := json.Unmarshal(text, new(json.RawMessage))
	if errors.As(err, &syntax) {
		line += bytes.Count(text[:syntax.Offset], []byte("\n"))
	}
	return problem.New("line %d is not valid JSON (%w); mend it or export the file again", line, err)
}

func depth(text []byte) int {
	level, deepest, inString := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			level++
			deepest = max(deepest, level)
		case c == '}' || c == ']':
			level--
		}
	}
	return deepest
}

func parseDefinitions(root map[string]gjson.Result) []Object {
	definitions := root["definitions"].Map()
	var order []string
	entities := map[string]*jsontext.Object{}
	for name, body := range root["definitions"].ForEach {
		if body.Get("kind").Str != "entity" || name.Str == "" {
			continue
		}
		owner := name.Str
		if enclosing := body.Get(`\@DataWarehouse\.enclosingObject`).Str; definitions[enclosing].Exists() {
			owner = enclosing
		}
		if entities[owner] == nil {
			entities[owner] = new(jsontext.Object)
			order = append(order, owner)
			entities[owner].Add(owner, jsontext.Raw(definitions[owner].Raw)) // the CLI takes the name from the first
		}
		if owner != name.Str {
			entities[owner].Add(name.Str, jsontext.Raw(body.Raw))
		}
	}
	companions := make([]map[string]gjson.Result, len(companionKeys))
	for i, key := range companionKeys {
		companions[i] = root[key].Map()
	}
	objects := make([]Object, 0, len(order))
	for _, name := range order {
		file := jsontext.Of("definitions", entities[name].Raw())
		for i, key := range companionKeys {
			if more, found := companions[i][name]; found {
				file.Add(key, jsontext.Of(name, jsontext.Raw(more.Raw)).Raw())
			}
		}
		objects = append(objects, Object{Type: typeOfEntity(definitions[name]), Name: name, JSON: file.Raw()})
	}
	return objects
}

func typeOfEntity(definition gjson.Result) Type {
	var keys []string
	for key := range definition.ForEach {
		keys = append(keys, key.Str)
	}
	has := func(key string) bool { return slices.Contains(keys, key) }
	switch {
	case has("@DataWarehouse.remote.entity"):
		return RemoteTable
	case has("@DataWarehouse.delta"):
		return LocalTable
	case has("query"), has("@DataWarehouse.tableFunction.script"), has("@DataWarehouse.sqlEditor.query"):
		return View
	}
	return LocalTable
}

// IsShared reports whether the object is only a description of what another space shares, which cannot be deployed.
func (o Object) IsShared() bool { return o.Get(`\@cds\.persistence\.exists`).Bool() }
