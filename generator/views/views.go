// Package views generates an SQL view for each remote table that matches a pattern.
package views

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Spec is one entry under `views:`.
type Spec struct {
	Place        problem.Place `json:"-"`
	RemoteTables []string      `json:"remote_tables" jsonschema_description:"Names of remote tables, where * is any text and ? one character."`
	Except       []string      `json:"except,omitempty" jsonschema_description:"Names or patterns to leave out."`
	Suffix       string        `json:"suffix,omitempty" jsonschema_description:"What follows the table's name in the view's. The default is _V."`
	Expose       *bool         `json:"expose,omitempty" jsonschema_description:"Whether the views are exposed for consumption. The default is true."`
}

// Generate gives the views, sorted by table within each entry.
func Generate(env generator.Env, specs []Spec) (generator.Result, error) {
	var result generator.Result
	if len(specs) == 0 {
		return result, nil
	}
	remote, err := env.Catalog.Names(object.RemoteTable)
	if err != nil {
		return result, err
	}
	var problems problem.List
	tableOfView := map[string]string{}
	for _, spec := range specs {
		tables, err := spec.choose(remote)
		problems.Add(problem.At(spec.Place, err))
		if err := env.Catalog.Preload(tables...); err != nil {
			return result, err
		}
		for _, name := range tables {
			table, err := env.Catalog.Entity(name)
			if problems.Add(problem.At(spec.Place, err)) {
				continue
			}
			if len(table.Params) > 0 {
				result.Notes = append(result.Notes, fmt.Sprintf("%s gets no view, since it needs input parameters.", name))
				continue
			}
			view := spec.view(env, table)
			if other, taken := tableOfView[view.Name]; taken {
				problems.Add(spec.Place.Errorf("%s is already the view of %s; leave %s out with except, or give another suffix", view.Name, other, name))
				continue
			}
			tableOfView[view.Name] = name
			result.Objects = append(result.Objects, view)
		}
	}
	return result, problems.Err()
}

func (s Spec) choose(remote []string) ([]string, error) {
	var problems problem.List
	matched := func(patterns []string) map[string]bool {
		all := map[string]bool{}
		for _, pattern := range patterns {
			names, err := match(pattern, remote)
			problems.Add(err)
			for _, name := range names {
				all[name] = true
			}
		}
		return all
	}
	wanted, unwanted := matched(s.RemoteTables), matched(s.Except)
	if len(s.RemoteTables) == 0 {
		problems.Add(problem.New(`remote_tables is empty; write "*" for all remote tables`))
	}
	if !generator.IsLegalName(object.View, s.suffix()) || len(s.suffix()) > generator.MaxEntityName/2 {
		problems.Add(problem.New("%q cannot be a suffix; use up to %d letters, digits and _", s.Suffix, generator.MaxEntityName/2))
	}
	return slices.DeleteFunc(slices.Clone(remote), func(name string) bool { return !wanted[name] || unwanted[name] }), problems.Err()
}

// A pattern that matches nothing is refused: a slip under except would expose a table that should stay hidden.
func match(pattern string, remote []string) ([]string, error) {
	var names []string
	for _, name := range remote {
		matches, err := path.Match(pattern, name)
		if err != nil {
			return nil, problem.New("%q is not a pattern; use * for any text and ? for one character", pattern)
		}
		if matches {
			names = append(names, name)
		}
	}
	switch {
	case len(remote) == 0:
		return nil, problem.New("no remote table matches %q, since the space has none; import them in the Data Builder first", pattern)
	case len(names) == 0:
		advice := cmp.Or(problem.DidYouMean(pattern, remote), "; give technical names in the right letter case, such as "+remote[0])
		return nil, problem.New("no remote table matches %q%s", pattern, advice)
	}
	return names, nil
}

func (s Spec) suffix() string { return strings.TrimPrefix(cmp.Or(s.Suffix, "_V"), "_") }

func (s Spec) view(env generator.Env, table *object.Entity) generator.Generated {
	columns := make([]cqn.Field, len(table.Columns))
	for i, column := range table.Columns {
		column.Default = nil
		columns[i] = column
	}
	return generator.View{
		Name: generator.Name(object.View, table.Name, s.suffix()), Label: cmp.Or(table.Label, table.Name), Owner: env.Owner, Place: s.Place,
		Logic:   generator.Logic{Columns: columns, Query: generator.SelectAll(table.Name, columns)},
		Exposed: s.Expose == nil || *s.Expose,
	}.Generate()
}
