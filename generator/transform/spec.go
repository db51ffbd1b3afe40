package transform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/generator/pattern"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Spec is one entry of `transformations:`.
type Spec struct {
	Name          string             `json:"name" jsonschema_description:"The step's name, for people. Its flow is named after it, and run reports carry it."`
	Inputs        []string           `json:"input_data_frames" jsonschema_description:"All that the step reads: tables and views of the space, and outputs of other steps."`
	Output        string             `json:"output_data_frame" jsonschema_description:"The table that the step fills. It is created where it is missing."`
	Type          string             `json:"type" jsonschema:"enum=sql_inline,enum=sql_file,enum=sqlscript,enum=pattern" jsonschema_description:"Where the logic comes from."`
	Configuration Configuration      `json:"configuration" jsonschema_description:"The logic, as the type needs it."`
	Keys          []string           `json:"keys,omitempty" jsonschema_description:"The output's key columns, in place of those that are inferred."`
	Load          string             `json:"load,omitempty" jsonschema:"enum=full,enum=delta" jsonschema_description:"full, the default, reads all rows at each run; delta reads the changes of an input with delta capture."`
	Truncate      *bool              `json:"truncate,omitempty" jsonschema_description:"Whether the output is emptied first. By default a full load empties a table that dspgen created and no other step fills."`
	Parameters    map[string]string  `json:"parameters,omitempty" jsonschema_description:"Input parameters and their default values. The SQL reads one as :NAME."`
	Partition     *partition.Options `json:"partition,omitempty" jsonschema_description:"Splits the step's flow. The keys are the flags of dspgen partition."`

	Place problem.Place `json:"-"`
}

// Configuration is a step's logic.
type Configuration struct {
	Statement string   `json:"statement,omitempty" expand:"no" jsonschema_description:"For sql_inline: a SELECT in HANA's dialect. With one input, FROM may be left out."`
	FileName  string   `json:"file_name,omitempty" jsonschema_description:"For sql_file, sqlscript, or a pattern of your own: the file that has the text, relative to the project."`
	Script    string   `json:"script,omitempty" expand:"no" jsonschema_description:"For sqlscript: the body of a table function, which ends in RETURN."`
	Columns   []Column `json:"columns,omitempty" jsonschema_description:"For sqlscript: the columns that the script returns, in order."`

	Pattern string                    `json:"pattern,omitempty" jsonschema:"enum=cast,enum=change_log,enum=dedup,enum=fiscal_period,enum=merge,enum=pivot,enum=rank,enum=running_total,enum=scd2,enum=unpivot,enum=validate,enum=watermark" jsonschema_description:"For pattern: the name of a built-in one."`
	Options map[string]pattern.Option `json:"options,omitempty" expand:"no" jsonschema_description:"For pattern: the options that its template declares."`
}

// Column is a declared column of a script's result.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type" jsonschema_description:"As HANA or Datasphere spells it: NVARCHAR(10) or String(10)."`
}

// kind is a type of step.
type kind struct {
	// takes lists its keys under `configuration`.
	takes []string
	// outputs names the tables that a step fills besides its output frame. It is asked before the steps are put in order, and may be nil.
	outputs func(generator.Env, Spec) ([]string, error)
	// stages is asked once the catalog has the step's inputs, which the Spec then spells as the catalog does.
	stages func(generator.Env, Spec) ([]generator.Stage, error)
}

var kinds = map[string]kind{
	"sql_inline": {takes: []string{"statement"}, stages: sqlStages},
	"sql_file":   {takes: []string{"file_name"}, stages: sqlStages},
	"sqlscript":  {takes: []string{"script", "file_name", "columns"}, stages: scriptStages},
	"pattern":    {takes: []string{"pattern", "file_name", "options"}, outputs: patternOutputs, stages: patternStages},
}

func (c Configuration) keys() []string {
	var keys []string
	for key, given := range map[string]bool{
		"statement": c.Statement != "", "file_name": c.FileName != "", "script": c.Script != "", "columns": c.Columns != nil,
		"pattern": c.Pattern != "", "options": c.Options != nil,
	} {
		if given {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (s Spec) isDelta() bool { return strings.EqualFold(s.Load, "delta") }

func (s Spec) check() error {
	var problems problem.List
	refuse := func(format string, args ...any) { problems.Add(problem.New(format, args...)) }
	if strings.TrimSpace(s.Name) == "" {
		refuse("the name is empty; give the step one")
	}
	if kind, known := kinds[s.Type]; !known {
		types := slices.Sorted(maps.Keys(kinds))
		refuse("%q is not a type of step%s", s.Type, cmp.Or(problem.DidYouMean(s.Type, types), "; write one of "+strings.Join(types, ", ")))
	} else {
		for _, key := range s.Configuration.keys() {
			if !slices.Contains(kind.takes, key) {
				refuse("type %s has no use for %s; its configuration takes %s", s.Type, key, strings.Join(kind.takes, ", "))
			}
		}
	}
	if len(s.Inputs) == 0 {
		refuse("input_data_frames is empty; list what the step reads")
	}
	if s.Load != "" && !s.isDelta() && !strings.EqualFold(s.Load, "full") {
		refuse("load is %q; write full or delta", s.Load)
	}
	problems.Add(generator.CheckParameters(s.parameters()))
	return problems.Err()
}

func (s Spec) parameters() []object.Parameter { return generator.Parameters(s.Parameters) }

// stage is the step's only stage, with its text still to be filled in.
func (s Spec) stage() generator.Stage {
	return generator.Stage{
		Inputs: s.Inputs, Output: s.Output, Origin: s.Configuration.FileName,
		Keys: s.Keys, Delta: s.isDelta(), Replace: true, Truncate: s.Truncate,
	}
}

// text gives the step's SQL: the inline text, or else its file's.
func (s Spec) text(env generator.Env, inline string) (string, error) {
	file := s.Configuration.FileName
	switch {
	case file == "" && inline == "":
		wanted := map[string]string{"sql_inline": "statement", "sql_file": "file_name", "sqlscript": "script or file_name"}
		return "", problem.New("type %s needs %s under configuration; add it", s.Type, wanted[s.Type])
	case file == "":
		return inline, nil
	case inline != "":
		return "", problem.New("configuration has both script and file_name; keep one")
	}
	return env.ReadText(file)
}

func sqlStages(env generator.Env, s Spec) ([]generator.Stage, error) {
	stage := s.stage()
	stage.AddChanges = stage.Delta
	var err error
	stage.SQL, err = s.text(env, s.Configuration.Statement)
	return []generator.Stage{stage}, err
}

func scriptStages(env generator.Env, s Spec) ([]generator.Stage, error) {
	stage := s.stage()
	var problems problem.List
	var err error
	stage.Script, err = s.text(env, s.Configuration.Script)
	problems.Add(err)
	if len(s.Configuration.Columns) == 0 {
		problems.Add(problem.New("type sqlscript needs columns under configuration; list the name and type of each column that the script returns"))
	}
	seen := map[string]bool{}
	for _, column := range s.Configuration.Columns {
		declared, err := hanasql.ParseType(column.Type)
		switch {
		case err != nil:
			problems.Add(problem.New("the type %q of %s, %w", column.Type, column.Name, err))
		case declared.Length == 0 && (declared.Name == "cds.String" || declared.Name == "cds.Binary"):
			problems.Add(problem.New("the type of %s has no length; write it like %s(10)", column.Name, column.Type))
		case seen[strings.ToUpper(column.Name)]:
			problems.Add(problem.New("two columns are named %q; rename one", column.Name))
		}
		seen[strings.ToUpper(column.Name)] = true
		stage.Columns = append(stage.Columns, cqn.Field{Name: column.Name, Type: declared})
	}
	if stage.Delta && len(problems) == 0 && !slices.ContainsFunc(stage.Columns, func(c cqn.Field) bool { return c.Name == object.ChangeType }) {
		problems.Add(problem.New("a script that loads a delta must return %s and %s; add them to the script and to columns", object.ChangeType, object.ChangeDate))
	}
	return []generator.Stage{stage}, problems.Err()
}
