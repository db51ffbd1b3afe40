package pattern

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// reader turns what the user wrote into a value that prints as SQL, and can change nothing around it.
type reader func(f *filling, d declaration, k kind, text string) (any, error)

var readers = map[string]reader{
	"column": readColumn, "order": readOrder, "name": readName, "table": readTable, "text": readText, "value": readValue,
	"date": readDate, "number": readNumber, "choice": readChoice, "type": readType, "condition": readCondition,
}

func readColumn(f *filling, _ declaration, k kind, text string) (any, error) {
	return f.column(text, k.words)
}

func (f *filling) column(name string, classes []string) (Column, error) {
	index := generator.IndexColumns(f.input.fields)
	i, found := index.Find(name)
	if !found {
		return Column{}, index.Unknown(name, f.input.name)
	}
	switch column := (Column{field: f.input.fields[i]}); {
	case len(classes) == 0 && column.Is("large"):
		return column, problem.New("%s is a %s, which HANA cannot compare; name another column, or convert it in an earlier step", column, column.field.Type)
	case len(classes) > 0 && !column.Is(classes...):
		return column, problem.New("%s is of type %s; name a column of type %s", column, column.field.Type, strings.Join(classes, " or "))
	default:
		return column, nil
	}
}

var direction = regexp.MustCompile(`(?i)\s+(asc|desc)$`)

func readOrder(f *filling, _ declaration, _ kind, text string) (any, error) {
	name := direction.ReplaceAllString(text, "")
	column, err := f.column(name, nil)
	column.descending = strings.EqualFold(strings.TrimSpace(text[len(name):]), "desc")
	return column, err
}

func readName(f *filling, d declaration, k kind, text string) (any, error) {
	if !generator.IsLegalName(object.LocalTable, text) {
		return nil, problem.New("%q cannot be the name of a column; use at most 100 letters, digits and _, as in %s", text, generator.Name(object.LocalTable, text, ""))
	}
	if _, taken := generator.IndexColumns(f.input.fields).Find(text); taken && len(k.words) == 0 {
		return nil, problem.New("%s has a column %q already; set this option to another name", f.input.name, text)
	}
	return Column{field: cqn.Field{Name: text}}, f.claim("column", text, d.name)
}

func readTable(f *filling, d declaration, _ kind, text string) (any, error) {
	if strings.EqualFold(text, generator.TableOf(f.Step.Output)) {
		return nil, problem.New("%q is the step's output; choose another name", text)
	}
	if err := generator.CheckName(object.LocalTable, text); err != nil {
		return nil, err
	}
	return Table{name: text}, f.claim("table", text, d.name)
}

func readText(_ *filling, _ declaration, _ kind, text string) (any, error) {
	return SQL(cqn.QuoteText(text)), nil
}

func readDate(_ *filling, _ declaration, _ kind, text string) (any, error) {
	return literal(text, cqn.Type{Name: "cds.Date"})
}

func readValue(f *filling, _ declaration, k kind, text string) (any, error) {
	of := k.words[0]
	column, found := f.read[of].(Column)
	if _, given := f.Options[of]; !given && !found {
		return nil, problem.New("it is a value of the column that the option %s names; add that option", of)
	} else if !found { // that option has a problem of its own
		return SQL(cqn.QuoteText(text)), nil
	}
	return literal(text, column.field.Type)
}

// literal spells each value in one way, so that 1 and 1.0 are seen to be the same.
func literal(text string, t cqn.Type) (SQL, error) {
	if t.Family() == cqn.FamilyText {
		if t.Length > 0 && utf8.RuneCountInString(text) > t.Length {
			return "", problem.New("%q is too long for its column, a %s, and would match no row; write it as the column holds it", text, t)
		}
		return SQL(cqn.QuoteText(text)), nil
	}
	value, err := sheet.Notation{DecimalMark: '.'}.Value(sheet.TextCell(text), t)
	switch t.Family() {
	case cqn.FamilyInteger, cqn.FamilyDecimal, cqn.FamilyFloat, cqn.FamilyBoolean:
		return SQL(value), err
	case cqn.FamilyDate, cqn.FamilyTime:
		return SQL(t.SQL() + cqn.QuoteText(value)), err
	case cqn.FamilyTimestamp:
		return SQL("TIMESTAMP" + cqn.QuoteText(value)), err
	default:
		return "", problem.New("a %s cannot be written as a value; convert the column in an earlier step", t)
	}
}

func readNumber(_ *filling, _ declaration, k kind, text string) (any, error) {
	least, most := 0, math.MaxInt32
	_, _ = fmt.Sscanf(strings.Join(k.words, ""), "%d..%d", &least, &most) // a bound that is left out stays
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return nil, problem.New("%q does not fit; write a whole number from %d to %d", text, least, most)
	}
	return n, nil
}

func readChoice(_ *filling, _ declaration, k kind, text string) (any, error) {
	word, found := cqn.Spelling(text, k.words)
	if !found {
		return nil, notOneOf(text, "a choice here", k.words)
	}
	return SQL(word), nil
}

func readType(_ *filling, _ declaration, _ kind, text string) (any, error) {
	t, err := hanasql.ParseType(text)
	if err != nil {
		return nil, problem.New("the type %q, %w", text, err)
	}
	if t.Length == 0 && (t.Name == "cds.String" || t.Name == "cds.Binary") {
		return nil, problem.New("%s has no length; write it like %[1]s(10)", text)
	}
	return Type{t}, nil
}

// readCondition takes one condition and nothing after it, and checks it on the first input's rows.
func readCondition(f *filling, _ declaration, _ kind, text string) (any, error) {
	tokens, err := hanasql.ParseExpr(text)
	if err != nil {
		return nil, problem.New("in %q, %w", text, err)
	}
	condition := "(" + cqn.SQL(tokens...) + ")"
	query, err := hanasql.Parse("SELECT CASE WHEN " + condition + " THEN 1 END AS HOLDS FROM " + f.input.String())
	if err == nil {
		_, err = generator.CompileTree(generator.Statement{Catalog: f.env.Catalog, Inputs: f.Step.Inputs, Parameters: generator.Parameters(f.Parameters)}, query)
	}
	if err != nil {
		return nil, err
	}
	node, err := cqn.Nest(tokens)
	if err == nil && !node.IsCondition() {
		err = problem.New("%q is a value, not a condition; compare it with something", text)
	}
	return SQL(condition), err
}

var columnClasses = []string{"any", "text", "number", "date", "time", "timestamp", "boolean", "binary", "large"}

func isOneOf(t cqn.Type, classes []string) bool {
	return slices.Contains(classes, "any") || slices.Contains(classes, classOf(t))
}

var familyClasses = map[cqn.Family]string{
	cqn.FamilyText: "text", cqn.FamilyInteger: "number", cqn.FamilyDecimal: "number", cqn.FamilyFloat: "number", cqn.FamilyDate: "date",
	cqn.FamilyTime: "time", cqn.FamilyTimestamp: "timestamp", cqn.FamilyBoolean: "boolean", cqn.FamilyBinary: "binary", cqn.FamilyOther: "large",
}

// classOf is "large" for all that HANA can neither sort nor compare.
func classOf(t cqn.Type) string {
	if t.Name == "cds.LargeString" || t.Name == "cds.LargeBinary" {
		return "large"
	}
	return familyClasses[t.Family()]
}
