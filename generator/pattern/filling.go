package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// filling is one use of a pattern. The template writes into it, and tells it where each stage starts.
type filling struct {
	*Pattern
	Request
	env   generator.Env
	input Table
	// read has the values of the options so far, and named the option behind each new name.
	read  map[string]any
	named map[string]string

	stages []generator.Stage
	// stage and sql are those of the stage that is being written.
	stage   generator.Stage
	sql     strings.Builder
	started bool
	refusal error
}

func (f *filling) functions() template.FuncMap {
	onColumns := func(do func(Columns)) func(...any) (string, error) {
		return func(parts ...any) (string, error) {
			columns, err := listOf(parts...)
			do(columns)
			return "", err
		}
	}
	return template.FuncMap{
		"list": listOf, "without": without, "typed": typed, "tiebreak": tiebreak,
		"stage": f.startStage, "main": f.startMain, "refuse": f.refuse, "changes": f.readChanges, "declare": f.declare,
		"upsert":  onColumns(func(keys Columns) { f.stage.Keys, f.stage.Replace = keys.names(), false }),
		"keys":    onColumns(func(keys Columns) { f.stage.Keys = keys.names() }),
		"unique":  onColumns(f.markUnique),
		"splitBy": onColumns(func(columns Columns) { f.stage.SplitBy = columns.names() }),
		"alone":   func() string { f.stage.Alone = true; return "" },
	}
}

func (f *filling) execute(values map[string]any) error {
	f.stage = f.mainStage()
	err := f.body.Funcs(f.functions()).Execute(&f.sql, values)
	if err != nil {
		return cmp.Or(f.refusal, templateProblem(err))
	}
	f.endStage()
	return nil
}

func (f *filling) mainStage() generator.Stage {
	return generator.Stage{Output: f.Step.Output, Replace: true}
}

func (f *filling) startMain() string { return f.start(f.mainStage()) }

func (f *filling) startStage(suffix string, table Table) (string, error) {
	if suffix == "" || !slices.Contains(f.Tables(f.Step.Output, f.Options), table.name) {
		return "", errors.New("a stage needs a name, and an option of type table")
	}
	return f.start(generator.Stage{Suffix: suffix, Output: table.name, Replace: true, Private: true, Alone: true}), nil
}

// start lets the first stage have what stands before it, such as the header.
func (f *filling) start(next generator.Stage) string {
	if f.started {
		f.endStage()
	}
	f.stage, f.started = next, true
	return ""
}

func (f *filling) endStage() {
	f.stage.SQL, f.stage.Origin, f.stage.Templated = f.sql.String(), f.name, true
	f.stages = append(f.stages, f.stage)
	f.sql.Reset()
}

func (f *filling) refuse(option string, parts ...any) (string, error) {
	message := strings.TrimSpace(fmt.Sprintln(parts...))
	f.refusal = fault(f.Options[option].Place, option, problem.New("%s", strings.ReplaceAll(message, " ;", ";")))
	return "", f.refusal
}

// markUnique takes columns that tell the rows apart as the key. Where one can be NULL there is no key,
// since an upsert by another one would keep two rows that agree in these.
func (f *filling) markUnique(columns Columns) {
	f.stage.Unique = []string{}
	if !slices.ContainsFunc(columns, func(c Column) bool { return c.field.Type.Name != "" && !c.field.NotNull }) {
		f.stage.Unique = columns.names()
	}
}

func (f *filling) declare(parts ...any) (string, error) {
	columns, err := listOf(parts...)
	for _, column := range columns {
		if column.field.Type.Name == "" {
			return "", fmt.Errorf("%s has no type: give it one with typed", column)
		}
		f.stage.Columns = append(f.stage.Columns, cqn.Field{Name: column.field.Name, Label: column.field.Label, Type: column.field.Type})
	}
	return "", err
}

// changes is the half of a table that has its changes, and the two columns that describe them.
type changes struct {
	Table
	Type, Date Column
}

// readChanges makes the stage a delta load.
func (f *filling) readChanges(table Table) (changes, error) {
	if table.entity == nil || !table.entity.CapturesDelta() {
		f.refusal = problem.New("%s reads changes, and %s has no delta capture; name a table that has, or use the pattern scd2", f.name, table.name)
		return changes{}, f.refusal
	}
	delta, err := generator.DeltaEntity(f.env.Catalog, table.entity)
	if err != nil {
		f.refusal = err
		return changes{}, err
	}
	f.stage.Delta = true
	kind, _ := cqn.FindField(delta.Columns, delta.Changes.Type)
	date, _ := cqn.FindField(delta.Columns, delta.Changes.Date)
	return changes{tableOf(delta), Column{field: kind}, Column{field: date}}, nil
}

// finish gives each stage its inputs, and the main one the step's own settings.
func (f *filling) finish() ([]generator.Stage, error) {
	own := append(f.Tables(f.Step.Output, f.Options), generator.TableOf(f.Step.Output))
	var suffixes []string
	for i := range f.stages {
		stage := &f.stages[i]
		if slices.Contains(suffixes, stage.Suffix) {
			return nil, problem.New("%s starts %s twice; give each stage a name of its own", f.name, cmp.Or(stage.Suffix, "main"))
		}
		suffixes, stage.Inputs = append(suffixes, stage.Suffix), slices.Clone(f.Step.Inputs)
		if query, err := hanasql.Parse(stage.SQL); err == nil { // compiling words the problem
			for _, source := range query.SourceNames() {
				if slices.Contains(own, source) {
					stage.Inputs = append(stage.Inputs, source)
				}
			}
		}
	}
	main := slices.Index(suffixes, "")
	if main < 0 {
		return nil, problem.New("%s has no stage that fills the step's output; start one with {{main}}", f.name)
	}
	return f.stages, f.applySettings(&f.stages[main])
}

func (f *filling) applySettings(main *generator.Stage) error {
	var problems problem.List
	if len(main.Keys) == 0 {
		main.Keys = f.Step.Keys
	} else if len(f.Step.Keys) > 0 {
		problems.Add(problem.New("%s sets the output's keys itself, to (%s); leave out keys", f.name, strings.Join(main.Keys, ", ")))
	}
	if main.Truncate = f.Step.Truncate; !main.Replace && main.Truncate != nil && *main.Truncate {
		problems.Add(problem.New("%s builds on the rows of earlier loads, which truncate would delete; leave it out", f.name))
	}
	if f.Step.Delta && !main.Delta {
		if main.Delta, main.AddChanges = true, true; len(f.stages) > 1 || !main.Replace {
			problems.Add(problem.New("%s cannot work on changed rows alone; leave out load: delta", f.name))
		}
	}
	return problems.Err()
}
