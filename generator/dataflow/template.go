package dataflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// openTemplate reads the user's data flow, and settles what the clone reads.
func (f *flow) openTemplate() error {
	original, err := f.env.Catalog.Object(f.Template)
	if err != nil {
		return err
	}
	if f.template, err = original.Graph(); err != nil {
		return err
	}
	theirs := f.template.Sources()
	f.replaced = maps.Clone(f.ReplaceSources)
	var problems problem.List
	switch {
	case f.name == f.Template:
		problems.Add(problem.New("the clone would replace its template %s; give it another name", f.Template))
	case len(f.Source) == 1 && len(theirs) == 1 && len(f.replaced) == 0:
		f.replaced = map[string]string{theirs[0]: f.Source[0]}
	case len(f.Source) > 0:
		problems.Add(problem.New("%s reads %s; say what takes the place of each with replace_sources, and leave out source", f.Template, strings.Join(theirs, " and ")))
	}
	for _, name := range slices.Sorted(maps.Keys(f.replaced)) {
		if !slices.Contains(theirs, name) {
			problems.Add(problem.New("%s does not read %q%s", f.Template, name, cmp.Or(problem.DidYouMean(name, theirs), "; it reads "+strings.Join(theirs, " and "))))
		}
	}
	for _, name := range theirs {
		f.sources = append(f.sources, cmp.Or(f.replaced[name], name))
	}
	if f.chosen == "" && f.template.Mode == object.Delete {
		problems.Add(problem.New("%s deletes rows; write `mode: delete` if the clone should too", f.Template))
	}
	return problems.Err()
}

// adopt makes the clone up to its target: all stays as it is, but for sources, defaults and the script.
func (f *flow) adopt() error {
	body := jsontext.Of(f.name, jsontext.Raw(f.template.Object.Body().Raw)).Raw()
	f.clone = object.Object{Type: object.DataFlow, Name: f.name, JSON: jsontext.Of(object.DataFlow.RootKey(), body).Raw()}
	var problems problem.List
	var err error
	f.clone, err = f.clone.Without("_meta")
	problems.Add(err)
	problems.Add(f.set("contents.description", jsontext.String(f.name)))
	problems.Add(f.replaceSources())
	problems.Add(f.setDefaults())
	if scripts := f.template.StepsOf(object.DataScript); f.Python != nil && (len(scripts) != 1 || len(f.Python.Columns) > 0) {
		problems.Add(problem.New("python can replace the code of a template's only script, and not its columns; %s has %s", f.Template, problem.Count(len(scripts), "script")))
	} else if f.Python != nil {
		problems.Add(f.set(metadataPath(scripts[0])+".config.script", jsontext.String(f.script)))
	}
	problems.Add(f.readTemplateColumns())
	return problems.Err()
}

func (f *flow) set(path string, value []byte) (err error) {
	f.clone, err = f.clone.With(path, value)
	return err
}

func metadataPath(step object.Step) string {
	return "contents.processes." + object.Key(step.ID) + ".metadata"
}

// repoint takes the table's name and the given keys from a config of ours, and keeps the operator's other settings.
func (f *flow) repoint(step object.Step, config jsontext.Raw, keys ...string) error {
	var problems problem.List
	problems.Add(f.set(metadataPath(step)+".label", []byte(gjson.GetBytes(config, "dwcEntity").Raw)))
	for _, key := range append(keys, "qualifiedName", "dwcEntity", "remoteObjectType") {
		problems.Add(f.set(metadataPath(step)+".config."+key, []byte(gjson.GetBytes(config, key).Raw)))
	}
	return problems.Err()
}

func (f *flow) replaceSources() error {
	var problems problem.List
	for _, step := range f.template.StepsOf(object.DataSource) {
		if replacement, replaced := f.replaced[step.Table()]; replaced {
			source, err := generator.EntityInAnyCase(f.env.Catalog, replacement)
			if problems.Add(err) {
				continue
			}
			f.replaced[step.Table()] = source.Name
			problems.Add(f.checkStandsIn(source, step))
			problems.Add(f.repoint(step, sourceConfig(source)))
		}
	}
	var usage jsontext.Object
	f.sources = nil
	for old, used := range f.template.Object.Get("sources").ForEach {
		if name := cmp.Or(f.replaced[old.Str], old.Str); !slices.Contains(f.sources, name) {
			usage.Add(name, jsontext.Raw(used.Raw))
			f.sources = append(f.sources, name)
		}
	}
	problems.Add(f.set("sources", usage.Raw()))
	return problems.Err()
}

// The template's operators declare the columns and types that pass through them, so a new source must have those.
func (f *flow) checkStandsIn(source *object.Entity, step object.Step) error {
	if len(source.Params) > 0 || source.Changes != nil {
		return problem.New("a data flow cannot read %s, as it has parameters or holds changes; put a view over it", source.Name)
	}
	var problems problem.List
	for _, wanted := range f.template.Columns(step) {
		column, found := cqn.FindField(source.Columns, wanted.Name)
		if !found {
			problems.Add(problem.New("%s reads %q, which %s lacks; name a view that has it", f.Template, wanted.Name, source.Name))
		} else if column.Type.FitInto(wanted.Type) != cqn.Fits && column.Type.Name != "cds.LargeString" {
			problems.Add(problem.New("%q is %s in %s, and does not fit the template's %s; name a view that converts it", column.Name, column.Type, source.Name, wanted.Type))
		}
	}
	return problems.Err()
}

// setDefaults writes only where the template has a default, since no export shows under which key that is kept.
func (f *flow) setDefaults() error {
	var problems problem.List
	var theirs []string
	for _, parameter := range f.template.Parameters {
		theirs = append(theirs, parameter.Name)
	}
	for _, parameter := range f.parameters() {
		name, _ := cqn.Spelling(parameter.Name, theirs)
		path := "contents.parameters." + object.Key(name) + "."
		keys := []string{"default", "defaultValue"}
		if i := slices.IndexFunc(keys, func(key string) bool { return f.clone.Get(path+key).Type == gjson.String }); i >= 0 {
			problems.Add(f.set(path+keys[i], jsontext.String(*parameter.Default)))
		} else {
			problems.Add(problem.New("%s has no parameter %s with a default; add it there first, in Datasphere's editor", f.Template, parameter.Name))
		}
	}
	return problems.Err()
}

// readTemplateColumns gives the clone the columns that the template writes, as its own target has them.
func (f *flow) readTemplateColumns() error {
	written, err := f.env.Catalog.Fields(f.template.Target.Table())
	if err != nil {
		return err
	}
	last, _ := f.template.Input(f.template.Target, "inTable")
	yielded := f.template.Columns(last)
	f.expressions = map[string]string{}
	for _, formula := range f.template.Target.Formulas() {
		column, found := cqn.FindField(written, formula.Target)
		if !found {
			column, _ = cqn.FindField(yielded, formula.Column())
		}
		if column.Name = formula.Target; column.Type.Name == "" {
			return problem.New("the type of %q in %s is not known; give dspgen the template's target %s too", formula.Target, f.Template, f.template.Target.Table())
		}
		f.columns, f.expressions[formula.Target] = append(f.columns, column), formula.Expression
	}
	if len(f.columns) == 0 {
		return problem.New("%s maps no column to its target; finish it in Datasphere's editor", f.Template)
	}
	return nil
}

func (f *flow) finishClone(label string, t target) error {
	var problems problem.List
	problems.Add(f.set(object.LabelKey, jsontext.String(label)))
	problems.Add(f.repoint(f.template.Target, t.config(), "mode", "upsert", "attributeMappings", "hanaAdaptedDataset"))
	problems.Add(f.set("targets", t.usage()))
	return problems.Err()
}
