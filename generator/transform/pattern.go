package transform

import (
	"errors"
	"strings"

	"dspgen/generator"
	"dspgen/generator/pattern"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

func (s Spec) pattern(env generator.Env) (*pattern.Pattern, error) {
	name, file := s.Configuration.Pattern, s.Configuration.FileName
	switch {
	case (name == "") == (file == ""):
		return nil, problem.New("type pattern needs either pattern, for a built-in one, or file_name, for your own; put one of them under configuration")
	case file == "":
		return pattern.Builtin(name)
	}
	text, err := env.ReadText(file)
	if err != nil {
		return nil, err
	}
	return pattern.Parse(file, text)
}

func patternOutputs(env generator.Env, s Spec) ([]string, error) {
	p, err := s.pattern(env)
	if err != nil {
		return nil, err
	}
	return p.Tables(s.Output, s.Configuration.Options), nil
}

func patternStages(env generator.Env, s Spec) ([]generator.Stage, error) {
	p, err := s.pattern(env)
	if err != nil {
		return nil, err
	}
	return p.Stages(env, pattern.Request{Step: s.stage(), Options: s.Configuration.Options, Parameters: s.Parameters})
}

// checkDemands holds the step to what a stage needs of its table and of its partitions.
func (b *builder) checkDemands(f *flow) error {
	table := generator.TableOf(f.Output)
	existing, found, err := b.env.Catalog.Find(table)
	_, filledEarlier := b.env.Filled[table]
	switch shared := b.fillers[table] > 1 || filledEarlier; {
	case err != nil:
		return err
	case f.Private && (shared || found && !b.env.Owner.Owns(table, existing.Label())):
		return problem.New("%s empties %s at each run, and that table is not this step's alone; set the option that names it to a new table", f.Origin, table)
	case f.Alone && shared:
		return problem.New("%s must be alone in filling %s; combine the inputs in an earlier step", f.Origin, table)
	}
	if split := f.step.Partition; split != nil && f.SplitBy != nil {
		if _, allowed := cqn.Spelling(split.Column, f.SplitBy); !allowed || split.Sheet != "" {
			return problem.New("%s must write the rows of one key together; partition it on one of (%s), and without a sheet", f.Origin, strings.Join(f.SplitBy, ", "))
		}
	}
	return nil
}

// quoteLines puts the line itself in place of its number, where the SQL came out of a template.
func (f *flow) quoteLines(err error) error {
	if !f.Templated {
		return err
	}
	var quoted problem.List
	for _, each := range problem.Split(err) {
		if at, located := errors.AsType[*hanasql.Error](each); located {
			each = problem.New("in `%.120s`: %s", strings.TrimSpace(strings.Split(f.SQL, "\n")[at.Line-1]), at.Message)
		}
		quoted.Add(each)
	}
	return quoted.Err()
}
