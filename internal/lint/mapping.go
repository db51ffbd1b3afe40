package lint

import (
	"cmp"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// checkMappings gives the target columns that are fed. An empty input, or a mapping without a source, is not checked.
func checkMappings(s *subject, mappings []object.Mapping, input []cqn.Field, target *object.Entity) map[string]bool {
	table := generator.TableOf(target.Name)
	sources, targets := byName(input), byName(target.Columns)
	mapped := make(map[string]bool, len(mappings))
	for _, mapping := range mappings {
		from, to := sources[mapping.Source], targets[mapping.Target]
		if mapped[mapping.Target] {
			s.report(columnMappedTwice, "keep one of the mappings", "%q of %s is mapped twice", mapping.Target, table)
		}
		mapped[mapping.Target] = true
		if from == nil && len(input) > 0 && mapping.Source != "" {
			s.report(columnMissing, suggest(mapping.Source, input), "a mapping reads %q, which the flow does not yield", mapping.Source)
		}
		if to == nil && len(target.Columns) > 0 {
			s.report(columnMissing, suggest(mapping.Target, target.Columns), "a mapping fills %q, which is not a column of %s", mapping.Target, table)
		}
		if from != nil && to != nil {
			checkType(s, from, to, table)
		}
	}
	return mapped
}

func byName(columns []cqn.Field) map[string]*cqn.Field {
	index := make(map[string]*cqn.Field, len(columns))
	for i := range columns {
		index[columns[i].Name] = &columns[i]
	}
	return index
}

func suggest(name string, columns []cqn.Field) string {
	return cmp.Or(strings.TrimPrefix(problem.DidYouMean(name, cqn.FieldNames(columns)), "; "), "add the column, or remove the mapping")
}

func checkType(s *subject, from, to *cqn.Field, table string) {
	var broken rule
	var mend, effect string
	switch from.Type.FitInto(to.Type) {
	case cqn.Fits:
		return
	case cqn.Converts:
		broken, mend, effect = typeConverted, "convert it in the flow, where you can handle bad values", "one value that does not convert fails the run"
	case cqn.Clashes:
		broken, mend, effect = typeClash, "map another column, or convert it in the flow", "there is no such conversion"
	case cqn.Cuts:
		broken, mend, effect = typeCut, "widen the column, or CAST to "+to.Type.SQL()+" if that is meant", "values would be cut"
		if s.origin != authored && isUnsized(from.Type) {
			broken = typeCut.asWarning()
		}
	}
	s.report(broken, mend, "%q, %s, is mapped to %q of %s, %s: %s", from.Name, from.Type, to.Name, table, to.Type, effect)
}

// isUnsized reports whether the type says nothing about the size of its values, as is usual for a calculated column.
func isUnsized(t cqn.Type) bool {
	const longestString = 5000
	switch t.Family() {
	case cqn.FamilyText:
		return t.Length == 0 || t.Length == longestString
	case cqn.FamilyDecimal, cqn.FamilyFloat:
		return t.Precision == 0
	}
	return false
}

func checkUnmapped(s *subject, mapped map[string]bool, target *object.Entity) {
	table, changes := generator.TableOf(target.Name), changeColumnsOf(target)
	for i := range target.Columns {
		switch column := &target.Columns[i]; {
		case mapped[column.Name]:
		case table != target.Name && (column.Name == changes.Type || column.Name == changes.Date): // Datasphere fills them
		case column.Key && column.Default == nil:
			s.report(keyUnmapped, "map a column to it", "nothing is mapped to %q, a key of %s", column.Name, table)
		case column.Key:
			s.report(keyUnmapped.asWarning(), "map a column to it, unless that is meant", "all rows get the default of %q, a key of %s", column.Name, table)
		case column.NotNull && column.Default == nil:
			s.report(notNullUnmapped, "map a column to it, or give it a default", "nothing is mapped to %q of %s, which is NOT NULL", column.Name, table)
		}
	}
}
