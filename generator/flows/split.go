package flows

import (
	"errors"
	"strings"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// The partitioner words its problems in flags, which here are columns.
var (
	columnOfFlag = map[problem.Place]column{
		"--values": valuesColumn, "--cuts": cutsColumn, "--ranges": rangesColumn, "--every": everyColumn, "--between": betweenColumn,
	}
	flagsAsColumns = strings.NewReplacer(
		"pass --allow-non-key", "set Allow Non-Key to yes", "--pad=false", "no under Pad", "--pad", "yes under Pad",
		"--column", "Partition Column", "--values", "Values", "--cuts", "Cuts", "--ranges", "Ranges", "--every", "Every",
		"--between", "Between", "--lanes", "Lanes", "--generation", "Generation", "--as integer", "integer under Compare As", "--as", "Compare As",
	)
)

func (s Split) hasScheme() bool {
	return len(s.Values)+len(s.Cuts)+len(s.Ranges) > 0 || s.Every != "" || s.Between != ""
}

func (b *builder) checkSplit(r *row) {
	switch {
	case r.PartitionColumn == "" && r.hasScheme():
		b.fault(r, partitionColumn, problem.New("the partition column is missing; name the column that the values are of"))
	case r.PartitionColumn != "" && !r.hasScheme() && !r.unreadScheme:
		b.fault(r, partitionColumn, problem.New("nothing says how to split %q; give Values, Cuts, Ranges, or Every and Between", r.PartitionColumn))
	}
}

func (b *builder) split(d *draft) {
	if _, twice := b.env.Partitioned[d.name]; twice {
		b.fault(d.row, partitionColumn, problem.New("%s is also under partitions; split it in one place", d.name))
		return
	}
	d.PartitionColumn, _ = cqn.Spelling(d.PartitionColumn, cqn.FieldNames(d.fields()))
	b.checkZeros(d)
	result, err := partition.Generate(b.env, partition.Spec{Place: d.at(partitionColumn), Flow: d.name, Options: partition.Options{
		Column: d.PartitionColumn, Lanes: d.Lanes, Generation: d.Generation, AllowNonKey: d.AllowNonKey,
		Scheme: slicing.Scheme{Values: d.Values, Cuts: d.Cuts, Ranges: d.Ranges, Every: d.Every, Between: d.Between, As: d.As, Pad: d.Pad},
	}})
	for _, each := range problem.Split(err) {
		c := partitionColumn
		if p, isProblem := errors.AsType[*problem.Problem](each); isProblem {
			if named, found := columnOfFlag[p.Place]; found {
				c = named
			}
			each = problem.New("%s", flagsAsColumns.Replace(p.Unwrap().Error()))
		}
		b.fault(d.row, c, each)
	}
	if err != nil {
		return
	}
	for i, note := range result.Notes {
		result.Notes[i] = flagsAsColumns.Replace(note)
	}
	b.result.Add(result)
	d.task = object.TaskFor(object.TaskChain, result.Splits[0].Chain.Name)
}

// checkZeros refuses a lone number that is shorter than its text column. A list is safe: Excel keeps it as text.
func (b *builder) checkZeros(d *draft) {
	digits := d.loneNumber.digits
	if digits == "" || d.Pad != nil || d.As != "" {
		return
	}
	for _, columns := range [][]cqn.Field{d.fields(), d.source.Columns} {
		i, found := generator.IndexColumns(columns).Find(d.PartitionColumn)
		if found && columns[i].Type.Family() == cqn.FamilyText && len(digits) < columns[i].Type.Length {
			b.fault(d.row, d.loneNumber.column, problem.New(
				"%s is shorter than the %d characters of %s, and Excel drops leading zeros; in a column Pad, write yes to add them, or no to take it as it is",
				digits, columns[i].Type.Length, columns[i].Name))
		}
		if found {
			return
		}
	}
}
