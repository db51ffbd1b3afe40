package transform

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// flow is a stage on its way to an object.
type flow struct {
	generator.Stage
	step  *step
	name  string
	logic generator.Logic
	fill  generator.Fill
}

func (b *builder) compile(f *flow) (err error) {
	if f.Script != "" {
		f.logic = generator.Logic{Script: f.Script, Columns: slices.Clone(f.Columns)}
		return b.checkScript(f)
	}
	f.logic, err = generator.Compile(generator.Statement{SQL: f.SQL, Catalog: b.env.Catalog, Inputs: f.Inputs, Parameters: f.step.parameters()})
	if err != nil {
		return err
	}
	if f.Unique != nil {
		for i, column := range f.logic.Columns {
			unique := slices.Contains(f.Unique, column.Name)
			f.logic.Columns[i].Key, f.logic.Columns[i].NotNull = unique, unique
		}
	}
	if f.AddChanges {
		return addChanges(&f.logic, f.Inputs, b.env.Catalog)
	}
	if yielded, declared := cqn.FieldNames(f.logic.Columns), cqn.FieldNames(f.Columns); f.Columns != nil && !slices.Equal(yielded, declared) {
		return problem.New("the SQL yields (%s), and (%s) are declared; make them the same", strings.Join(yielded, ", "), strings.Join(declared, ", "))
	}
	return nil
}

// checkScript looks at what tokens can tell. The order of the steps is only right if all inputs are declared.
func (b *builder) checkScript(f *flow) error {
	tokens, err := hanasql.Lex(f.Script)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(tokens, func(token hanasql.Token) bool { return token.Is("RETURN") }) {
		return problem.New("the script has no RETURN; end it with RETURN SELECT ...;")
	}
	var problems problem.List
	for i := 1; i < len(tokens); i++ {
		if !tokens[i-1].Is("FROM", "JOIN") || !tokens[i].IsName() {
			continue
		}
		name, declared := cqn.Spelling(generator.TableOf(tokens[i].Text), tablesOf(f.Inputs))
		entity, err := b.env.Catalog.FindEntity(name)
		switch {
		case err != nil:
			return err
		case !declared && (entity != nil || b.fillers[name] > 0):
			problems.Add(hanasql.ErrorAt(f.Script, tokens[i].Offset, "%q is not an input of this step; add it to input_data_frames", name))
		case declared && name != generator.TableOf(asHANAReads(tokens[i])):
			problems.Add(hanasql.ErrorAt(f.Script, tokens[i].Offset, "a script is deployed as it is, and HANA reads this as %q; write %s", asHANAReads(tokens[i]), cqn.QuoteName(name)))
		}
	}
	return problems.Err()
}

func asHANAReads(name hanasql.Token) string {
	if name.Kind == hanasql.Word {
		return strings.ToUpper(name.Text)
	}
	return name.Text
}

func tablesOf(entities []string) []string {
	tables := make([]string, len(entities))
	for i, entity := range entities {
		tables[i] = generator.TableOf(entity)
	}
	return tables
}

func (b *builder) settleTarget(f *flow, columns []cqn.Field) (err error) {
	for _, column := range columns {
		if !generator.IsLegalName(object.LocalTable, column.Name) && !b.anyHas(f.Inputs, column.Name) {
			return problem.New("%q cannot be the name of a column; use at most 100 letters, digits and _, as in AS %s",
				column.Name, generator.Name(object.LocalTable, column.Name, ""))
		}
	}
	output := generator.TableOf(f.Output)
	f.fill, err = b.targets.Add(generator.Load{
		Flow: f.name, Table: f.Output, Place: f.step.Place, Columns: columns, Keys: f.Keys,
		Delta: f.Delta, Truncate: f.Truncate, Replace: f.Replace, ReadsTarget: slices.Contains(tablesOf(f.Inputs), output),
	})
	return err
}

// anyHas reports whether one of the inputs has the column, whose name Datasphere has then taken before: /BIC/ZTYPE.
func (b *builder) anyHas(inputs []string, column string) bool {
	return slices.ContainsFunc(inputs, func(input string) bool {
		fields, _ := b.env.Catalog.Fields(input) // the inputs are loaded
		_, found := cqn.FindField(fields, column)
		return found
	})
}

// generate adds the flow to the result, and gives the chain's task for it.
func (b *builder) generate(f *flow, result *generator.Result) (object.Task, error) {
	var problems problem.List
	truncate, err := f.fill.Truncate()
	problems.Add(err)
	target := f.fill.Entity()
	mappings, left := f.fill.Mappings()
	for _, column := range left {
		advice := problem.DidYouMean(column, cqn.FieldNames(target.Columns))
		if advice == "" {
			advice = "; leave it out, or add it to the table"
		}
		problems.Add(problem.New("%s has no column for %q, and dspgen changes only tables that it created%s", target.Name, column, advice))
	}
	// A full load is one statement, which fails on a repeated key. A delta would overwrite the row of an earlier run.
	if f.AddChanges && len(problems) == 0 {
		problems.Add(f.fill.CheckUnique(cqn.KeyNames(f.logic.Columns)))
	}
	problems.Add(markTargetKeys(f.logic.Columns, target, mappings))
	if len(problems) > 0 {
		return object.Task{}, problems.Err()
	}
	generated := generator.Flow{
		Name: f.name, Label: strings.TrimSpace(f.step.Name + " " + strings.ToLower(f.Suffix)), Owner: b.env.Owner, Place: f.step.Place,
		Logic: f.logic, Parameters: f.step.parameters(), Target: target, Mappings: mappings, Delta: f.Delta, Truncate: truncate,
	}.Generate()
	generated.Step = f.step.Name
	result.Objects = append(result.Objects, generated)
	if f.step.Partition != nil && f.Suffix == "" {
		return b.split(f, generated, result)
	}
	return b.env.Runs(object.TaskFor(object.TransformationFlow, f.name)), nil
}

// split adds the flow's partitions and their chain, which runs in its place.
func (b *builder) split(f *flow, whole generator.Generated, result *generator.Result) (object.Task, error) {
	if _, twice := b.env.Partitioned[f.name]; twice {
		return object.Task{}, problem.New("%s is also under partitions; split it in one place", f.name)
	}
	b.env.Catalog.Add(whole.Object)
	spec := partition.Spec{Place: f.step.place(), Flow: f.name, Options: *f.step.Partition}
	spec.Column, _ = cqn.Spelling(spec.Column, cqn.FieldNames(f.logic.Columns))
	parts, err := partition.Generate(b.env, spec)
	if err != nil {
		return object.Task{}, err
	}
	for i := range parts.Objects {
		parts.Objects[i].Step = f.step.Name
	}
	result.Add(parts)
	return object.TaskFor(object.TaskChain, parts.Splits[0].Chain.Name), nil
}

// markTargetKeys makes the transform's keys those of a target that has any, since these decide which row an upsert meets.
func markTargetKeys(columns []cqn.Field, target *object.Entity, mappings []object.Mapping) error {
	keys := cqn.KeyNames(target.Columns)
	if len(keys) == 0 {
		return nil
	}
	var sources []string
	for _, key := range keys {
		at := slices.IndexFunc(mappings, func(mapping object.Mapping) bool { return mapping.Target == key })
		if at >= 0 {
			sources = append(sources, mappings[at].Source)
		} else if field, _ := cqn.FindField(target.Columns, key); field.Default == nil {
			return problem.New("%s has the key %s, which the step does not yield; add that column", target.Name, key)
		}
	}
	for i := range columns {
		columns[i].Key = slices.Contains(sources, columns[i].Name)
		columns[i].NotNull = columns[i].Key
	}
	return nil
}
