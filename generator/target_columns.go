package generator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// ColumnIndex finds columns by name.
type ColumnIndex struct {
	columns []cqn.Field
	folded  map[string]int // -1 where two columns differ only in letter case
}

// IndexColumns indexes the columns.
func IndexColumns(columns []cqn.Field) ColumnIndex {
	folded := make(map[string]int, len(columns))
	for i := range columns {
		key := strings.ToUpper(columns[i].Name)
		if _, taken := folded[key]; taken {
			folded[key] = -1
		} else {
			folded[key] = i
		}
	}
	return ColumnIndex{columns, folded}
}

// Find gives the position of the column of that name, in any letter case where that is unambiguous.
func (x ColumnIndex) Find(name string) (int, bool) {
	i, found := x.folded[strings.ToUpper(name)]
	if i < 0 {
		i = slices.IndexFunc(x.columns, func(c cqn.Field) bool { return c.Name == name })
	}
	return i, found && i >= 0
}

// Unknown is the problem that name is not a column of the table.
func (x ColumnIndex) Unknown(name, table string) error {
	return problem.New("%q is not a column of %s%s", name, table, problem.DidYouMean(name, cqn.FieldNames(x.columns)))
}

// keyedColumns gives the load's columns as a table would hold them. Only keys are NOT NULL,
// since a delete carries nothing else, and another load may not have the column.
func keyedColumns(load Load, table *target) ([]cqn.Field, error) {
	columns := make([]cqn.Field, 0, len(load.Columns))
	for _, column := range load.Columns {
		if isChangeColumn(column) && (load.Delta || table.entity != nil && table.entity.CapturesDelta()) {
			continue
		}
		columns = append(columns, cqn.Field{Name: column.Name, Label: column.Label, Type: column.Type, Key: column.Key && len(load.Keys) == 0})
	}
	var problems problem.List
	index := IndexColumns(columns)
	for _, key := range load.Keys {
		if i, found := index.Find(key); found {
			columns[i].Key = true
		} else {
			problems.Add(keysProblem("%w", index.Unknown(key, table.name)))
		}
	}
	return columns, problems.Err()
}

func isChangeColumn(column cqn.Field) bool {
	return column.Name == object.ChangeType || column.Name == object.ChangeDate
}

// admit refuses a load that needs other keys or delta capture, neither of which a table with rows can get.
func (t *target) admit(load Load, columns []cqn.Field) error {
	wanted := cqn.KeyNames(columns)
	have := wanted
	if t.entity != nil {
		have = cqn.KeyNames(t.entity.Columns)
	}
	within := allAmong(wanted, have)
	chosen := len(load.Keys) > 0
	switch {
	case load.Delta && t.fresh == nil && !t.entity.CapturesDelta():
		return problem.New("%w", DeltaError{fmt.Errorf("%s has no delta capture, which a delta load needs and a deployed table cannot get; load it in full, or name a new table", t.name)})
	case chosen && (!within || len(wanted) != len(have)), t.ours && len(have) > 0 && !within:
		advice := "dspgen never changes a key, so name the table's keys, or a new table"
		if t.fresh != nil {
			advice = "name the same keys for each flow that fills it"
		}
		return keysProblem("%s has the keys (%s), and %s needs (%s); %s", t.name, strings.Join(have, ", "), load.Flow, strings.Join(wanted, ", "), advice)
	case load.Delta && len(have) == 0:
		return keysProblem("a delta load needs keys, and %s would have none; name its keys", t.name)
	}
	return nil
}

func allAmong(names, others []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(name, other) })
	})
}

// extend gives our table the columns that it lacks, and widens those that are too short.
func (t *target) extend(columns []cqn.Field, delta bool) error {
	if t.entity == nil {
		t.fresh.Columns = columns
	} else if t.fresh != nil {
		t.fresh.Columns = merged(t.fresh.Columns, columns)
	} else {
		return t.extendDeployed(merged(t.entity.Columns, columns))
	}
	if t.fresh.DeltaCapture = t.fresh.DeltaCapture || delta; t.fresh.DeltaCapture {
		t.fresh.Columns = slices.DeleteFunc(t.fresh.Columns, isChangeColumn)
	}
	t.table = t.fresh.Generate()
	return nil
}

func merged(have, wanted []cqn.Field) []cqn.Field {
	all, index := slices.Clone(have), IndexColumns(have)
	for _, column := range wanted {
		if i, found := index.Find(column.Name); found {
			all[i].Type = widened(all[i].Type, column.Type)
		} else {
			column.Key = false
			all = append(all, column)
		}
	}
	return all
}

func widened(have, wanted cqn.Type) cqn.Type {
	if have.Name != wanted.Name {
		return have
	}
	if have.Length > 0 {
		have.Length = max(have.Length, wanted.Length)
	}
	scale := max(have.Scale, wanted.Scale)
	if precision := scale + max(have.Precision-have.Scale, wanted.Precision-wanted.Scale); have.Precision > 0 && precision <= cqn.MaxPrecision {
		have.Precision, have.Scale = precision, scale
	}
	return have
}

// extendDeployed edits the space's own definition, so that what users added to it, such as associations, stays.
func (t *target) extendDeployed(columns []cqn.Field) error {
	file := t.table.JSON
	var failures problem.List
	set := func(path string, value []byte) {
		edited, err := sjson.SetRawBytes(file, path, value)
		if !failures.Add(err) {
			file = edited
		}
	}
	var halves []*object.Entity
	for i, column := range columns {
		known := i < len(t.entity.Columns)
		if known && column.Type == t.entity.Columns[i].Type {
			continue
		}
		if halves == nil {
			halves = t.table.Entities()
		}
		for _, half := range halves {
			definition := "definitions." + object.Key(half.Name)
			element := definition + ".elements." + object.Key(column.Name)
			if known {
				for property, value := range gjson.ParseBytes(column.Type.AddTo(new(jsontext.Object)).Raw()).ForEach {
					set(element+"."+property.Str, []byte(value.Raw))
				}
				continue
			}
			set(element, []byte(gjson.GetBytes(Elements(columns[i:i+1]), object.Key(column.Name)).Raw))
			if half.Tree.Get("SELECT.columns").Exists() {
				set(definition+".query.SELECT.columns.-1", cqn.Ref(column.Name).JSON())
			}
		}
	}
	t.table.JSON, t.table.Detail = file, tableDetail(len(columns), false)
	if t.entity.CapturesDelta() {
		t.table.Detail = tableDetail(len(columns)-len(changeColumns), true)
	}
	return failures.Err()
}
