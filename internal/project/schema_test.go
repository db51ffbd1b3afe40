package project

import (
	"encoding/json"
	"os"
	"path"
	"reflect"
	"testing"

	"github.com/invopop/jsonschema"

	"dspgen/generator/pattern"
	"dspgen/internal/fixture"
)

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	schema, err := projectSchema()
	if err != nil {
		t.Fatal(err)
	}
	file := fixture.Root(t, "docs", "dspgen.schema.json")
	if *update {
		if err := os.WriteFile(file, schema, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if published, _ := os.ReadFile(file); string(published) != string(schema) {
		t.Error("docs/dspgen.schema.json is out of date; run `go test ./internal/project -update`")
	}
}

// projectSchema is the JSON Schema of the project file, for editors. It is made from the types that Load fills.
func projectSchema() ([]byte, error) {
	reflector := jsonschema.Reflector{
		ExpandedStruct: true,
		Anonymous:      true,
		Mapper:         optionSchema,
		Namer: func(t reflect.Type) string {
			if t.Name() == "" {
				return ""
			}
			return path.Base(t.PkgPath()) + "." + t.Name()
		},
	}
	schema := reflector.Reflect(&Project{})
	schema.Title = "dspgen project"
	allowShortForms(schema)
	for _, definition := range schema.Definitions {
		allowShortForms(definition)
	}
	schema.Properties.Set("$schema", &jsonschema.Schema{Type: "string"})
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// A pattern's option is a value, a list of values, or keys with values.
func optionSchema(t reflect.Type) *jsonschema.Schema {
	if t != reflect.TypeFor[pattern.Option]() {
		return nil
	}
	value := &jsonschema.Schema{Type: "string"}
	allowShortForms(value)
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{value, {Type: "array", Items: value}, {Type: "object", AdditionalProperties: value}}}
}

// Load takes 2024 for "2024", a lone value for a list of one, and ${VAR} for a number or a switch.
func allowShortForms(s *jsonschema.Schema) {
	either := func(forms ...*jsonschema.Schema) {
		*s = jsonschema.Schema{Description: s.Description, AnyOf: forms}
	}
	plain := *s
	plain.Description = ""
	switch {
	case s.Enum != nil:
	case s.Type == "string":
		s.Type, s.Extras = "", map[string]any{"type": []string{"string", "number", "boolean"}}
	case s.Type == "integer", s.Type == "boolean":
		either(&plain, &jsonschema.Schema{Type: "string", Pattern: `\$\{`})
	case s.Type == "array":
		allowShortForms(s.Items)
		either(&plain, s.Items)
	case s.Type == "object" && s.Properties == nil && s.AdditionalProperties != nil:
		allowShortForms(s.AdditionalProperties)
	case s.Type == "object" && s.Properties != nil:
		for property := s.Properties.Oldest(); property != nil; property = property.Next() {
			allowShortForms(property.Value)
		}
	}
}
