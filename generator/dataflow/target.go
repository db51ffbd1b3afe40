package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// target is how a flow writes its table.
type target struct {
	table    *object.Entity
	mode     object.Mode
	upsert   bool
	formulas []object.Formula
}

// claim registers the flow with its table, which may create or extend it. A flow that deletes does neither.
func (f *flow) claim(targets *generator.Targets) error {
	reads, err := generator.ReadThroughViews(f.env.Catalog, []generator.Step{{Reads: f.sources}})
	if err != nil {
		return err
	}
	existing, err := f.env.Catalog.FindEntity(f.Target)
	readsTarget := slices.Contains(reads[0], f.Target)
	switch {
	case err != nil:
		return err
	case existing != nil && existing.CapturesDelta():
		return problem.New("%s has delta capture, so a data flow cannot write it; use `flows:` or `transformations:`, or another table", f.Target)
	case f.chosen == object.Truncate && readsTarget:
		return problem.New("%s reads %s, so it cannot empty it first; use the mode append", f.name, f.Target)
	case f.chosen == object.Delete:
		return nil
	}
	// Runs with different values of a parameter are meant to add up, so such a flow does not replace a table that has keys.
	load := generator.Load{
		Flow: f.name, Table: f.Target, Label: f.Description, Place: f.Place,
		Columns: f.columns, Keys: f.Keys, Replace: len(f.Parameters) == 0 && (f.template == nil || f.template.Mode == object.Truncate), ReadsTarget: readsTarget,
	}
	if f.chosen != "" {
		load.Truncate = new(f.chosen == object.Truncate)
	}
	f.fill, err = targets.Add(load)
	return err
}

// settle decides how the flow writes, once all flows have claimed their tables.
func (f *flow) settle() (t target, notes []string, err error) {
	var mappings []object.Mapping
	var left []string
	if t.mode = f.chosen; t.mode == object.Delete {
		if t.table, err = f.env.Catalog.Entity(f.Target); err != nil {
			return t, nil, err
		}
		if t.table.Type != object.LocalTable {
			return t, nil, problem.New("%s is a %s, and a data flow can only delete from a local table; name one", f.Target, t.table.Type.Noun())
		}
		mappings, left = generator.MapByName(f.columns, t.table)
	} else {
		t.table = f.fill.Entity()
		mappings, left = f.fill.Mappings()
		if t.mode, t.upsert, err = f.writing(); err != nil {
			return t, nil, err
		}
	}
	var problems problem.List
	index := generator.IndexColumns(t.table.Columns)
	// Columns that `*` brought along may stay behind, except in a delete, which would then match more rows.
	if len(left) > 0 && len(mappings) > 0 && f.takesAllColumns() && t.mode != object.Delete {
		notes, left = []string{fmt.Sprintf(`%s leaves out "%s", which %s does not have.`, f.name, strings.Join(left, `", "`), t.table.Name)}, nil
	}
	for _, name := range left {
		problems.Add(index.Unknown(name, t.table.Name))
	}
	for _, mapping := range mappings {
		expression, inTemplate := f.expressions[mapping.Source]
		if !inTemplate {
			expression = cqn.QuoteName(mapping.Source)
		}
		t.formulas = append(t.formulas, object.Formula{Target: mapping.Target, Expression: expression})
	}
	return t, notes, problems.Err()
}

func (f *flow) takesAllColumns() bool {
	return len(f.Columns) == 0 && f.statement == "" && f.Template == "" && (f.Python == nil || len(f.Python.Columns) == 0)
}

// writing gives the mode. Only `upsert: false` lets a rerun add rows again.
func (f *flow) writing() (mode object.Mode, upsert bool, err error) {
	truncate, err := f.fill.Truncate()
	switch {
	case truncate:
		return object.Truncate, false, nil
	case f.Upsert != nil && !*f.Upsert:
		return object.Append, false, nil
	case err == nil && f.chosen == "" && f.template == nil:
		return object.Append, true, f.fill.CheckUnique(cqn.KeyNames(f.columns))
	case err == nil:
		return object.Append, true, nil
	}
	advice := "give the table a key"
	if f.fill.Ours() {
		advice = "name its keys"
	}
	return "", false, problem.New("%s has no key, so each run of %s would add its rows again; %s, or write `mode: truncate` to empty it first, or `upsert: false` if that is meant",
		f.Target, f.name, advice)
}

func (t target) config() jsontext.Raw {
	attributes := jsontext.Array(t.table.Columns, func(column cqn.Field) jsontext.Raw {
		attribute := jsontext.Of("name", jsontext.String(column.Name)).AddText("templateType", object.PortTemplate(column.Type))
		for _, size := range sizes(column.Type) {
			attribute.Add(size.name, jsontext.Int(size.value))
		}
		return attribute.Raw()
	})
	var unique []jsontext.Raw
	if keys := cqn.KeyNames(t.table.Columns); keys != nil {
		unique = append(unique, jsontext.Of("attributeReferences", jsontext.Array(keys, jsontext.String)).Raw())
	}
	return templates.Fill("data-flow-target", templates.Slots{
		"name": jsontext.String(t.table.Name), "mode": jsontext.String(string(t.mode)), "upsert": jsontext.Bool(t.upsert),
		"mappings": formulasJSON(t.formulas), "attributes": attributes, "keys": rawArray(unique...),
	})
}

// usage is the flow's `targets`.
func (t target) usage() jsontext.Raw {
	names := make([]string, len(t.formulas))
	for i, formula := range t.formulas {
		names[i] = formula.Target
	}
	return jsontext.Of(t.table.Name, usedColumns(names)).Raw()
}

// detail is the flow's line in the plan.
func (t target) detail() string {
	switch {
	case t.mode == object.Truncate:
		return "loads " + t.table.Name + ", emptied first"
	case t.mode == object.Delete:
		return "deletes from " + t.table.Name
	case t.upsert:
		return "upserts into " + t.table.Name
	}
	return "appends to " + t.table.Name
}
