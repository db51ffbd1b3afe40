// Package pattern fills an SQL template with a step's options, which gives the step's stages.
// A template sees the user's names and values only as types that print themselves quoted.
package pattern

import (
	"cmp"
	"slices"
	"strings"
	"text/template"

	"dspgen/generator"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// Pattern is a parsed template file.
type Pattern struct {
	name string
	header
	body *template.Template
}

// Request is what a step asks of a pattern.
type Request struct {
	// Step is the stage that the step would be by itself, without any SQL.
	Step    generator.Stage
	Options map[string]Option
	// Parameters are the step's, which a condition may use.
	Parameters map[string]string
}

// Builtin gives one of the patterns that dspgen ships.
func Builtin(name string) (*Pattern, error) {
	names := templates.PatternNames()
	if !slices.Contains(names, name) {
		advice := "; write one of " + strings.Join(names, ", ") + ", or name a template of your own with file_name"
		return nil, problem.New("%q is not a pattern%s", name, cmp.Or(problem.DidYouMean(name, names), advice))
	}
	return Parse("pattern "+name, templates.Pattern(name))
}

// Parse reads a template. Problems speak of it by the name.
func Parse(name, text string) (*Pattern, error) {
	declared, err := parseHeader(name, text)
	if err != nil {
		return nil, err
	}
	body, err := template.New(name).Option("missingkey=error").Funcs(new(filling).functions()).Parse(text)
	if err != nil {
		return nil, templateProblem(err)
	}
	return &Pattern{name, declared, body}, nil
}

// Tables names the tables that the pattern fills besides the step's output.
func (p *Pattern) Tables(output string, options map[string]Option) []string {
	var tables []string
	for _, d := range p.options {
		if entries := d.entries(options, output); d.item.name == "table" && len(entries) == 1 {
			tables = append(tables, entries[0].Text)
		}
	}
	return tables
}

// Stages checks the options against the inputs, which the catalog must have, and fills the template in.
func (p *Pattern) Stages(env generator.Env, request Request) ([]generator.Stage, error) {
	if given := len(request.Step.Inputs); p.inputs > 0 && given != p.inputs {
		return nil, problem.New("%s reads %s, and input_data_frames has %d; join or combine them in an earlier step", p.name, problem.Count(p.inputs, "input"), given)
	}
	f := &filling{Pattern: p, Request: request, env: env}
	values, err := f.values()
	if err != nil {
		return nil, err
	}
	if err := f.execute(values); err != nil {
		return nil, err
	}
	return f.finish()
}

func templateProblem(err error) error {
	return problem.New("%s; mend the template", strings.TrimPrefix(err.Error(), "template: "))
}
