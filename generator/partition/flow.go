package partition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// flow is a transformation flow that can be split on some column, analysed once for all its clones.
type flow struct {
	// Flow is what is cloned: the original, given a transform where it had none.
	*object.Flow
	original *object.Flow
	name     string

	sources *sources
	tracer  tracer
	// words are the functions that the transform calls.
	words []string
	// query yields the final rows. For a script, it selects all that the script returns.
	query *cqn.Resolved
	// branches are the SELECTs that each get the filter.
	branches []*cqn.Resolved
	// text is the SQL or the script, cut open for the filters. A graphical transform has none.
	text hanasql.Splice
	// returned names a script's columns, where they are known.
	returned []string

	target      *object.Entity
	targetTable string
	// keys are the output columns that are mapped to the target's key.
	keys []string
}

func analyse(catalog *object.Catalog, name string) (*flow, error) {
	original, err := catalog.Flow(name)
	if err != nil {
		return nil, err
	}
	f := &flow{Flow: original, original: original, name: original.Object.Name}
	for _, step := range []func(*object.Catalog) error{f.checkOperators, f.addTransform, f.readTarget, f.readTransform} {
		if err := step(catalog); err != nil {
			return nil, err
		}
	}
	var problems problem.List
	problems.Add(f.checkParameters())
	problems.Add(f.checkSources())
	return f, problems.Err()
}

func (f *flow) refuse(format string, args ...any) error {
	return problem.New("%s cannot be split: "+format, append([]any{f.name}, args...)...)
}

func (f *flow) checkOperators(*object.Catalog) error {
	for _, op := range f.Others {
		if strings.Contains(strings.ToLower(op.Component), "python") {
			return f.refuse("its Python operator %s may combine rows in ways that dspgen cannot follow; move that logic to SQL, or use Datasphere's Batches", op.ID)
		}
	}
	if len(f.Others) > 0 {
		return f.refuse("it has the operator %s (%s), and dspgen follows rows only from one transform or table to the target", f.Others[0].ID, f.Others[0].Component)
	}
	if aggregatesIncrementally(f.Target.Config) || aggregatesIncrementally(f.Object.Get("contents.metadata")) {
		return f.refuse("it aggregates incrementally, and a second flow would add its first load to the same totals; aggregate with GROUP BY in a full load instead")
	}
	return nil
}

// No export shows how incremental aggregation is stored, so any setting that speaks of it counts.
// A table's definition is left out, as every measure there has a default aggregation.
func aggregatesIncrementally(settings gjson.Result) bool {
	for key, value := range settings.ForEach {
		isSet := !slices.Contains([]string{"", "false", "null", "none", "[]", "{}"}, strings.ToLower(strings.Join(strings.Fields(value.String()), "")))
		if isSet && strings.Contains(strings.ToLower(key.Str), "aggregat") {
			return true
		}
		if value.Type == gjson.JSON && key.Str != "definition" && aggregatesIncrementally(value) {
			return true
		}
	}
	return false
}

// addTransform replaces a source table that is wired straight to the target by a transform that reads it.
func (f *flow) addTransform(catalog *object.Catalog) error {
	if f.Input.IsTransform() {
		return nil
	}
	const id = "sqltransform1"
	source, columns := f.Input.Entity.Name, f.Input.Entity.Columns
	if space := f.Input.Config.Get("crossSpaceName").Str; space != "" && !strings.Contains(source, ".") {
		source = space + "." + source
		if strings.Contains(space, ".") {
			source = space
		}
	}
	table, err := catalog.FindEntity(source)
	if err == nil && table != nil && f.Delta && table.DeltaTable != "" {
		source = table.DeltaTable
		table, err = catalog.FindEntity(source)
	}
	if err != nil {
		return err
	}
	if table != nil {
		columns = table.Columns
	}
	if len(columns) == 0 {
		return f.refuse("the columns of its source %s are not known; %s", source, addDefinitions)
	}
	query := generator.SelectAll(source, columns)
	for _, parameter := range f.Parameters {
		if object.IsBridgeParameter(parameter.Name) {
			query.Select.From.Args = append(query.Select.From.Args, cqn.NamedArg{Name: parameter.Name, Value: cqn.Param(parameter.Name)})
		}
	}
	edit := editor{Object: f.Object}
	edit.remove("contents.processes." + object.Key(f.Input.ID))
	edit.set("contents.processes."+id, generator.Logic{Columns: columns, Query: query}.Transform(f.name, id))
	for i, connection := range f.Object.Get("contents.connections").Array() {
		if connection.Get("src.process").Str == f.Input.ID {
			edit.set("contents.connections."+strconv.Itoa(i)+".src.process", jsontext.String(id))
		}
	}
	if edit.err != nil {
		return edit.err
	}
	f.Flow, err = edit.Flow()
	return err
}

func (f *flow) readTarget(catalog *object.Catalog) error {
	table, err := catalog.FindEntity(f.Target.Entity.Name)
	f.target = cmp.Or(table, f.Target.Entity)
	f.targetTable = cmp.Or(f.target.Object, generator.TableOf(f.target.Name))
	targetKeys := cqn.KeyNames(f.target.Columns)
	for _, mapping := range f.Mappings {
		if slices.Contains(targetKeys, mapping.Target) {
			f.keys = append(f.keys, mapping.Source)
		}
	}
	return err
}

func (f *flow) readTransform(catalog *object.Catalog) error {
	transform := f.Input.Entity
	if transform.Script == "" && !transform.Tree.Exists() {
		return f.refuse("its transform has no query tree, which is what Datasphere runs; %s", saveAgain)
	}
	var err error
	if f.sources, err = readSources(catalog, transform); err != nil {
		return err
	}
	own := f.sources.views[transform.Name]
	if own.fault != nil {
		return f.refuse("%w", own.fault)
	}
	if transform.Script != "" {
		err = f.readScript(own)
	} else {
		f.query, err = own.query, f.readText()
	}
	if err == nil {
		f.branches, f.words = branchesOf(f.query), own.words()
		f.tracer = tracer{f.sources, map[inputColumn]lineage{}}
	}
	return err
}

const (
	saveAgain      = "open the transform in Datasphere's editor, then save and deploy the flow"
	addDefinitions = "use --space, or add the definitions of its sources to --from"
)

func (f *flow) readText() error {
	if strings.TrimSpace(f.Input.Entity.SQL) == "" {
		return nil
	}
	outline, err := hanasql.ReadOutline(f.Input.Entity.SQL)
	if err != nil {
		return f.refuse("its SQL text has a fault at %w", err)
	}
	tree, err := f.Input.Entity.Query()
	if err != nil {
		return err
	}
	difference, err := outline.Disagreement(tree)
	if err != nil {
		return f.refuse("its query tree is incomplete; %s", saveAgain)
	}
	if difference != "" {
		return f.refuse("its SQL text and the query tree that runs disagree: %s; %s", difference, saveAgain)
	}
	f.text = outline.Splice()
	return nil
}

// readScript puts the filter around what the script returns, which keeps the result wherever each run returns the same rows.
func (f *flow) readScript(own *view) error {
	last, err := own.script.Return()
	if err != nil {
		return f.refuse("the filter needs one RETURN, as the last statement of its script: %w", err)
	}
	f.text, f.returned = last.Splice(), last.ColumnNames()
	rows := &cqn.Source{Name: f.Input.Entity.Name}
	if own.query != nil {
		rows = &cqn.Source{Query: own.query.Query}
		if !own.query.Open {
			f.returned = cqn.FieldNames(own.query.Fields())
		}
	}
	f.query, err = f.sources.resolve(&cqn.Query{Select: &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Word("*")}}, From: rows}}, f.Input.Entity)
	return err
}

func branchesOf(query *cqn.Resolved) []*cqn.Resolved {
	if len(query.Branches) == 0 {
		return []*cqn.Resolved{query}
	}
	var branches []*cqn.Resolved
	for _, branch := range query.Branches {
		branches = append(branches, branchesOf(branch)...)
	}
	return branches
}

// defaults has the value that a chain runs each parameter with, or nil.
func (f *flow) defaults() map[string]*string {
	values := map[string]*string{}
	for _, parameter := range slices.Concat(f.Parameters, f.Input.Entity.Params) {
		values[parameter.Name] = cmp.Or(values[parameter.Name], parameter.Default)
	}
	return values
}

func (f *flow) checkParameters() error {
	var unset []string
	for name, value := range f.defaults() {
		if value == nil && !object.IsBridgeParameter(name) {
			unset = append(unset, name)
		}
	}
	if len(unset) == 0 {
		return nil
	}
	slices.Sort(unset)
	return f.refuse("the chain passes no parameters, and %s has no default; give it one in Datasphere's editor", strings.Join(unset, ", "))
}

// checkSources refuses what makes one clone see other rows than the next.
func (f *flow) checkSources() error {
	var problems problem.List
	for _, name := range f.sources.names {
		where := "it"
		if name != f.Input.Entity.Name {
			where = "its view " + name
		}
		if word := f.sources.views[name].arbitrary(); word != "" {
			problems.Add(f.refuse("%s uses %s, so each partition could see other rows; remove that, or load those rows into a table first", where, word))
		}
		if name == f.target.Name || name == f.targetTable || name == f.target.DeltaTable || name == f.targetTable+object.DeltaSuffix {
			through := ""
			if reader := f.sources.readers[name]; reader != f.Input.Entity.Name {
				through = " through the view " + reader
			}
			problems.Add(f.refuse("it reads its own target %s%s, so each partition would change what the next one loads; copy what it reads into another table first", f.targetTable, through))
		}
	}
	return problems.Err()
}
