package pattern

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

// SQL is text that is safe in a statement: a literal, a checked condition, or a word of the template's own.
type SQL string

// List is a list of values, or the pairs of a map. It prints with commas.
type List []any

func (l List) String() string { return joined(l, func(item any) string { return fmt.Sprint(item) }) }

// Pair is one line of a map.
type Pair struct{ Key, Value any }

func joined[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// Table prints as its quoted name. Only an input knows its columns.
type Table struct {
	name   string
	fields []cqn.Field
	entity *object.Entity
}

func tableOf(entity *object.Entity) Table {
	fields := slices.Clone(entity.Columns)
	for i := range fields { // nothing enforces a view's flags
		fields[i].NotNull = entity.Type != object.View && (fields[i].NotNull || fields[i].Key)
	}
	return Table{entity.Name, fields, entity}
}

func (t Table) String() string { return cqn.QuoteName(t.name) }

// Text is the name as a literal.
func (t Table) Text() SQL { return SQL(cqn.QuoteText(t.name)) }

// Columns are all its columns.
func (t Table) Columns() Columns {
	columns := make(Columns, len(t.fields))
	for i, field := range t.fields {
		columns[i].field = field
	}
	return columns
}

// Keys are its key columns.
func (t Table) Keys() Columns {
	return slices.DeleteFunc(t.Columns(), func(c Column) bool { return !c.field.Key })
}

// Type prints as HANA spells it.
type Type struct{ cds cqn.Type }

func (t Type) String() string { return t.cds.SQL() }

// Is reports whether the type is of one of the classes, such as "text".
func (t Type) Is(classes ...string) bool { return isOneOf(t.cds, classes) }

// ConvertsTo is false where HANA has no such CAST.
func (t Type) ConvertsTo(other Type) bool { return t.cds.FitInto(other.cds) != cqn.Clashes }

// Column prints as its quoted name.
type Column struct {
	field      cqn.Field
	descending bool
}

func (c Column) String() string { return cqn.QuoteName(c.field.Name) }

// Text is the name as a literal.
func (c Column) Text() SQL { return SQL(cqn.QuoteText(c.field.Name)) }

// Type is its type.
func (c Column) Type() Type { return Type{c.field.Type} }

// Is reports whether its type is of one of the classes.
func (c Column) Is(classes ...string) bool { return c.Type().Is(classes...) }

// Columns print with commas.
type Columns []Column

func (c Columns) String() string { return joined(c, Column.String) }

// Of puts a table's alias before each.
func (c Columns) Of(alias string) SQL {
	return SQL(joined(c, func(column Column) string { return alias + "." + column.String() }))
}

// Order is for ORDER BY: each with its direction, and NULL last.
func (c Columns) Order() SQL {
	return SQL(joined(c, func(column Column) string {
		if column.descending {
			return column.String() + " DESC NULLS LAST"
		}
		return column.String() + " ASC NULLS LAST"
	}))
}

// Descending gives each that direction.
func (c Columns) Descending() Columns {
	columns := slices.Clone(c)
	for i := range columns {
		columns[i].descending = true
	}
	return columns
}

// Comparable leaves out those that HANA cannot sort or compare.
func (c Columns) Comparable() Columns {
	return slices.DeleteFunc(slices.Clone(c), func(column Column) bool { return column.Is("large") })
}

// Has reports whether the column is among them.
func (c Columns) Has(column Column) bool {
	return slices.ContainsFunc(c, func(each Column) bool { return each.field.Name == column.field.Name })
}

// Alike reports whether one column can hold the values of them all, unchanged.
func (c Columns) Alike() bool {
	family := func(column Column) cqn.Family {
		if family := column.field.Type.Family(); family != cqn.FamilyInteger {
			return family
		}
		return cqn.FamilyDecimal
	}
	return !slices.ContainsFunc(c, func(column Column) bool { return family(column) != family(c[0]) })
}

func (c Columns) names() []string {
	var names []string
	for _, column := range c {
		names = append(names, column.field.Name)
	}
	return names
}

// listOf joins columns, lists of them and the keys of maps. It passes over repeats, and options that were left out.
func listOf(parts ...any) (Columns, error) {
	var all Columns
	for _, part := range parts {
		var columns Columns
		var err error
		switch part := part.(type) {
		case nil:
		case Column:
			columns = Columns{part}
		case Columns:
			columns = part
		case List:
			columns, err = listOf(part...)
		case Pair:
			columns, err = listOf(part.Key)
		default:
			err = fmt.Errorf("%v is not a column", part)
		}
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			if !all.Has(column) {
				all = append(all, column)
			}
		}
	}
	return all, nil
}

func without(columns Columns, parts ...any) (Columns, error) {
	unwanted, err := listOf(parts...)
	return slices.DeleteFunc(slices.Clone(columns), unwanted.Has), err
}

// typed gives a new column its type. The name is an option's or the template's own; one that was left out stays so.
func typed(name, as any) (Columns, error) {
	if text, own := name.(string); own {
		name = Column{field: cqn.Field{Name: text}}
	}
	columns, err := listOf(name)
	t, known := as.(Type)
	if err == nil && !known {
		t.cds, err = hanasql.ParseType(fmt.Sprint(as))
	}
	for i := range columns {
		columns[i].field.Type = t.cds
	}
	return columns, err
}

// tiebreak adds columns to an order until rows that differ in it cannot tie: the table's key, or else all that can be sorted.
func tiebreak(order Columns, table Table) Columns {
	rest := table.Keys()
	if len(rest) == 0 || table.entity.Type == object.View {
		rest = append(rest, table.Columns().Comparable()...)
	}
	all, _ := listOf(order, rest) // they are columns
	return all
}
