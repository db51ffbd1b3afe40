package generator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Statement is a SELECT in HANA's dialect, with what it may read.
type Statement struct {
	SQL     string
	Catalog *object.Catalog
	// Inputs, where given, are all the tables and views that it may read; X allows X_Delta too.
	// With one input, FROM may be left out. Without any, it may read the whole catalog.
	Inputs     []string
	Parameters []object.Parameter
}

// Compile gives the statement's tree, with `*` expanded and names spelled as they are defined, and its columns, with
// types and keys. The logic's text is printed from that tree, so the editor makes the same tree of it at the next save.
// Problems start with line and column, and have no place.
func Compile(s Statement) (Logic, error) {
	only := ""
	if len(s.Inputs) == 1 {
		only = s.Inputs[0]
	}
	query, err := hanasql.ParseOver(s.SQL, only)
	if err != nil {
		return Logic{}, err
	}
	columns, err := s.resolve(query)
	if err != nil {
		return Logic{}, hanasql.Locate(s.SQL, err)
	}
	return Logic{Query: query, Columns: columns}, nil
}

// CompileTree is Compile for a tree that was put together from parsed pieces, in place of SQL. It changes the tree.
func CompileTree(s Statement, query *cqn.Query) (Logic, error) {
	columns, err := s.resolve(query)
	return Logic{Query: query, Columns: columns}, err
}

func (s Statement) resolve(query *cqn.Query) ([]cqn.Field, error) {
	if err := s.settleSources(query); err != nil {
		return nil, err
	}
	definitions := cqn.Definitions{Fields: s.fields}
	for _, parameter := range s.Parameters {
		definitions.Params = append(definitions.Params, cqn.Field{Name: parameter.Name, Type: cmp.Or(parameter.Type, cqn.Type{Name: "cds.String"})})
	}
	resolved, err := cqn.Resolve(query, definitions)
	if err != nil {
		return nil, err
	}
	columns := resolved.Fields()
	for i := range columns {
		// A table with more NOT NULL columns than its keys could not take a later statement's NULL.
		columns[i].NotNull = columns[i].Key
		if t := &columns[i].Type; t.Name == "cds.String" && t.Length == 0 {
			t.Length = cqn.MaxTextLength
		}
	}
	return columns, checkOutputs(resolved.Columns)
}

// fields does not believe a view's notNull, which nothing enforces.
func (s Statement) fields(name string) ([]cqn.Field, error) {
	entity, err := s.Catalog.FindEntity(name)
	if entity == nil {
		return nil, err
	}
	if entity.Type != object.View {
		return entity.Columns, nil
	}
	columns := slices.Clone(entity.Columns)
	for i := range columns {
		columns[i].NotNull = false
	}
	return columns, nil
}

func (s Statement) settleSources(query *cqn.Query) error {
	if err := s.Catalog.Preload(query.SourceNames()...); err != nil {
		return err
	}
	var problems problem.List
	unnamed := 0
	reported := map[string]bool{}
	cqn.Visitor{Source: func(source *cqn.Source) {
		switch {
		case source.Query != nil && source.As == "": // so that a column of it can be qualified
			unnamed++
			source.As = "SUBSELECT_" + strconv.Itoa(unnamed)
		case source.Name != "" && !reported[source.Name] && len(problems) < cqn.MaxProblems:
			err := s.settleSource(source)
			if reported[source.Name] = err != nil; problem.Is(err) {
				err = cqn.ProblemAt(source.Offset, "%w", err)
			}
			problems.Add(err)
		}
	}}.Walk(query)
	return problems.Err()
}

func (s Statement) settleSource(source *cqn.Source) error {
	allowed := slices.Clone(s.Inputs)
	for _, input := range s.Inputs {
		allowed = append(allowed, TableOf(input), TableOf(input)+object.DeltaSuffix)
	}
	name, declared := cqn.Spelling(source.Name, allowed)
	if !declared && strings.EqualFold(name, cqn.Dummy) {
		source.Name = cqn.Dummy
		return nil
	}
	if !declared && len(s.Inputs) > 0 {
		return problem.New("%q is not an input of this step%s", name, cmp.Or(problem.DidYouMean(name, s.Inputs), "; add it to input_data_frames"))
	}
	entity, err := EntityInAnyCase(s.Catalog, name)
	if err != nil {
		return err
	}
	source.Name = entity.Name
	return passArguments(source, entity)
}

// EntityInAnyCase gives the table or view that the user named, whatever the letter case where only one fits.
func EntityInAnyCase(catalog *object.Catalog, name string) (*object.Entity, error) {
	if entity, err := catalog.FindEntity(name); entity != nil || err != nil {
		return entity, err
	}
	names, err := catalog.Names(object.LocalTable, object.RemoteTable, object.View)
	if err != nil {
		return nil, err
	}
	name, found := cqn.Spelling(name, names)
	if stem := len(name) - len(object.DeltaSuffix); !found && stem > 0 && strings.EqualFold(name[stem:], object.DeltaSuffix) {
		if table, found := cqn.Spelling(name[:stem], names); found {
			name = table + object.DeltaSuffix
		}
	}
	return catalog.Entity(name)
}

// SpellSource finds a source in the catalog or among the outputs that are still to be made: by its exact name, or else in any letter case.
func SpellSource(catalog *object.Catalog, name string, outputs []string) (string, error) {
	if entity, err := catalog.FindEntity(name); entity != nil || err != nil {
		return name, err
	}
	table := TableOf(name)
	if output, found := cqn.Spelling(table, outputs); found {
		return output + name[len(table):], nil
	}
	entity, err := EntityInAnyCase(catalog, name)
	if err == nil {
		return entity.Name, nil
	}
	if advice := problem.DidYouMean(name, outputs); advice != "" && problem.Is(err) {
		err = problem.New("%q is neither in the space nor the output of a step%s", name, advice)
	}
	return "", err
}

func passArguments(source *cqn.Source, entity *object.Entity) error {
	var names []string
	for _, parameter := range entity.Params {
		names = append(names, parameter.Name)
	}
	for i := range source.Args {
		name, known := cqn.Spelling(source.Args[i].Name, names)
		if !known {
			return problem.New("%s has no parameter %q%s", entity.Name, name, cmp.Or(problem.DidYouMean(name, names), "; remove it"))
		}
		source.Args[i].Name = name
	}
	for _, parameter := range entity.Params {
		if parameter.Default == nil && !slices.ContainsFunc(source.Args, func(arg cqn.NamedArg) bool { return arg.Name == parameter.Name }) {
			return problem.New("%s needs its parameter %s; write %s(%[2]s: 'value')", entity.Name, parameter.Name, cqn.QuoteName(entity.Name))
		}
	}
	return nil
}

func checkOutputs(columns []cqn.Output) error {
	var problems problem.List
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		refuse := func(format string, args ...any) { problems.Add(cqn.ProblemAt(column.Node.Offset, format, args...)) }
		switch upper := strings.ToUpper(column.Name); {
		case len(problems) == cqn.MaxProblems:
		case column.Name == "":
			refuse("this column has no name; add AS and a name")
		case seen[upper]:
			refuse("two columns are named %q; rename one with AS, or leave one out with * EXCLUDE", column.Name)
		case column.Node.IsCondition():
			refuse("in HANA a condition is not a value; write CASE WHEN ... THEN TRUE ELSE FALSE END")
		case column.Type.Name == "":
			refuse("the type of %q cannot be inferred%s", column.Name, adviceOnType(column.Node))
		default:
			seen[upper] = true
		}
	}
	return problems.Err()
}

func adviceOnType(column *cqn.Node) string {
	advice := "; write CAST(... AS type) around it"
	column.Contains(func(n *cqn.Node) bool {
		switch {
		case n.Op == cqn.OpCall && !cqn.LookupFunction(n.Text).Known:
			advice = ", since " + n.Text + " is not known" + advice + problem.DidYouMean(n.Text, cqn.FunctionNames())
		case n.Op == cqn.OpBinary && n.Type.Name == "" && slices.ContainsFunc(n.Args, isDateOrTimestamp):
			advice = "; HANA does not add or subtract dates, so write ADD_DAYS or DAYS_BETWEEN"
		default:
			return false
		}
		return true
	})
	return advice
}

func isDateOrTimestamp(n *cqn.Node) bool {
	return n.Type.Family() == cqn.FamilyDate || n.Type.Family() == cqn.FamilyTimestamp
}
