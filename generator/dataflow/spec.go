package dataflow

import (
	"cmp"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Spec is one entry of `data_flows:`.
type Spec struct {
	Place       problem.Place `json:"-"`
	Name        string        `json:"name,omitempty" jsonschema_description:"The technical name; default DF_<target>."`
	Description string        `json:"description,omitempty" jsonschema_description:"The business name."`

	Source  []string `json:"source,omitempty" jsonschema_description:"A table or view. Several are put together with UNION ALL, by the first one's column names."`
	As      string   `json:"as,omitempty" jsonschema_description:"The source's alias; default its name."`
	Joins   []Join   `json:"joins,omitempty" jsonschema_description:"Tables or views to join, in order."`
	Filter  string   `json:"filter,omitempty" expand:"no" jsonschema_description:"An SQL condition on the sources' rows."`
	Columns []string `json:"columns,omitempty" expand:"no" jsonschema_description:"Columns, and expressions with AS; default *."`
	GroupBy []string `json:"group_by,omitempty" expand:"no" jsonschema_description:"The expressions to aggregate by."`

	SQL     string `json:"sql,omitempty" expand:"no" jsonschema_description:"A whole SELECT, in place of source, joins, filter, columns and group_by."`
	SQLFile string `json:"sql_file,omitempty" jsonschema_description:"A file that holds that SELECT."`

	Template       string            `json:"template,omitempty" jsonschema_description:"A data flow of yours to clone, with all its operators."`
	ReplaceSources map[string]string `json:"replace_sources,omitempty" jsonschema_description:"What the clone reads in place of each of the template's sources."`

	Python     *Python           `json:"python,omitempty" jsonschema_description:"A script that the rows pass through last."`
	Parameters map[string]string `json:"parameters,omitempty" jsonschema_description:"Input parameters with their defaults. Write :NAME in a filter or column."`

	Target string   `json:"target" jsonschema_description:"The local table to write. A missing one is created."`
	Keys   []string `json:"keys,omitempty" jsonschema_description:"The keys of a target that dspgen creates."`
	Mode   string   `json:"mode,omitempty" jsonschema:"enum=append,enum=truncate,enum=delete" jsonschema_description:"By default, a table that dspgen created is replaced, and any other is updated by key."`
	Upsert *bool    `json:"upsert,omitempty" jsonschema_description:"Whether append updates the rows whose key is there already; default true."`
}

// Join adds a table or view to the source.
type Join struct {
	Source string `json:"source" jsonschema_description:"The table or view."`
	As     string `json:"as,omitempty" jsonschema_description:"Its alias; default its name."`
	Type   string `json:"type,omitempty" jsonschema:"enum=inner,enum=left,enum=right,enum=full,enum=cross" jsonschema_description:"Default inner."`
	On     string `json:"on,omitempty" expand:"no" jsonschema_description:"An SQL condition."`
}

// Python is a script operator.
type Python struct {
	File    string   `json:"file" jsonschema_description:"A .py file that defines transform(data)."`
	Columns []Column `json:"columns,omitempty" jsonschema_description:"What transform returns, in order; default the columns that it gets."`
}

// Column is a column that a script returns.
type Column struct {
	Name string `json:"name" jsonschema_description:"Its name; * stands for all the columns that the script gets."`
	Type string `json:"type,omitempty" jsonschema_description:"NVARCHAR(10) or String(10); default the type that it has on the way in."`
}

func (s Spec) flowName() string {
	return cmp.Or(s.Name, generator.Name(object.DataFlow, "DF_"+s.Target, ""))
}

// mode is the user's choice; "" leaves it to the default.
func (s Spec) mode() object.Mode {
	if s.Mode == "" && s.Upsert != nil {
		return object.Append
	}
	return object.Mode(strings.ToLower(s.Mode))
}

// check finds the keys that do not go together.
func (s Spec) check() error {
	var problems problem.List
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			problems.Add(problem.New(format, args...))
		}
	}
	problems.Add(generator.CheckName(object.DataFlow, s.flowName()))
	mode, statement := s.mode(), s.SQL != "" || s.SQLFile != ""
	pieces := len(s.Joins)+len(s.Columns)+len(s.GroupBy) > 0 || s.Filter != "" || s.As != ""
	refuse(strings.TrimSpace(s.Target) == "", "the target is empty; name a local table")
	refuse(slices.Contains(s.Source, "") || slices.ContainsFunc(s.Joins, func(j Join) bool { return j.Source == "" }), "a source is empty; name a table or view")
	refuse(!slices.Contains([]object.Mode{"", object.Append, object.Truncate, object.Delete}, mode), "%q is not a mode; write append, truncate or delete", s.Mode)
	refuse(s.Upsert != nil && *s.Upsert && (mode == object.Truncate || mode == object.Delete), "upsert goes with the mode append, not %s; remove one of the two", mode)
	refuse(mode == object.Delete && len(s.Keys) > 0, "the mode delete matches rows by all its columns, not by keys; list those under columns")
	refuse(s.SQL != "" && s.SQLFile != "", "sql and sql_file are both set; keep one")
	refuse(statement && pieces, "the SQL is the whole logic; move as, joins, filter, columns and group_by into it")
	refuse(s.Template != "" && (statement || pieces), "a template brings its own logic; put yours in a view, and name that as the source")
	refuse(s.Template == "" && len(s.ReplaceSources) > 0, "replace_sources needs a template; add one, or write source")
	refuse(s.Template == "" && !statement && len(s.Source) == 0, "the data flow has nothing to read; add source, sql, sql_file or template")
	problems.Add(generator.CheckParameters(s.parameters()))
	return problems.Err()
}

// parameters have SQL text as their default, as in Datasphere's editor.
func (s Spec) parameters() []object.Parameter {
	parameters := generator.Parameters(s.Parameters)
	for _, parameter := range parameters {
		if value := parameter.Default; *value != "CURRENT_DATE()" && *value != "CURRENT_TIME()" {
			*value = cqn.QuoteText(*value)
		}
	}
	return parameters
}
