package engine

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
)

// operand is SQL that needs no brackets, with the type of its stored values. A type with no name is that of NULL.
type operand struct {
	sql string
	cqn.Type
}

func literal(value any) string {
	switch value := value.(type) {
	case int64:
		return "(" + strconv.FormatInt(value, 10) + ")"
	case float64:
		return "(" + strconv.FormatFloat(value, 'e', -1, 64) + ")"
	case []byte:
		return fmt.Sprintf("x'%x'", value)
	case string:
		if strings.Contains(value, "\x00") {
			return fmt.Sprintf("CAST(x'%x' AS TEXT)", value)
		}
		return cqn.QuoteText(value)
	}
	return "NULL"
}

// convert fails the statement for a value that the type cannot hold. The place, which may be empty, leads the message.
func (c *compiler) convert(o operand, to cqn.Type, place string) string {
	if o.Name == "" || o.Type == to {
		return o.sql
	}
	return c.callback(func(args []driver.Value) (any, error) {
		if args[0] == nil {
			return nil, nil
		}
		value, err := convert(args[0], o.Type, to)
		if err != nil {
			return nil, fmt.Errorf("%s%w", place, err)
		}
		return value, nil
	}, o.sql)
}

// cast is CAST, which cuts text to length where a table would refuse it.
func (c *compiler) cast(o operand, to cqn.Type) operand {
	if to.Family() == cqn.FamilyText && to.Length > 0 {
		return operand{fmt.Sprintf("substr(%s, 1, %d)", c.widen(o, to), to.Length), to}
	}
	return operand{c.convert(o, to, ""), to}
}

var widestOf = map[cqn.Family]cqn.Type{
	cqn.FamilyText: textType, cqn.FamilyInteger: integerType, cqn.FamilyDecimal: decimalType, cqn.FamilyFloat: floatType,
	cqn.FamilyDate: dateType, cqn.FamilyTime: timeType, cqn.FamilyTimestamp: timestampType,
	cqn.FamilyBoolean: booleanType, cqn.FamilyBinary: binaryType,
}

// widen stores a value as the type's family does, whose members all compare with each other.
func (c *compiler) widen(o operand, to cqn.Type) string {
	switch {
	case o.Name == "" || o.Family() == to.Family():
		return o.sql
	case to.Family() == cqn.FamilyOther:
		return c.fail(Unsupportedf("an expression that mixes %s with a type that it does not convert to", o.Type))
	}
	return c.convert(o, widestOf[to.Family()], "")
}

func commonType(types ...cqn.Type) cqn.Type {
	var common cqn.Type
	for _, t := range types {
		switch {
		case t.Name == "":
		case common.Name == "":
			common = t
		default:
			if common = cqn.CommonType(common, t); common.Name == "" {
				return common
			}
		}
	}
	return common
}

func commonTypeOf(nodes ...*cqn.Node) cqn.Type {
	types := make([]cqn.Type, len(nodes))
	for i, n := range nodes {
		types[i] = n.Type
	}
	return commonType(types...)
}

func (c *compiler) as(t cqn.Type, nodes ...*cqn.Node) []string {
	parts := make([]string, len(nodes))
	for i, n := range nodes {
		parts[i] = c.widen(c.value(n), t)
	}
	return parts
}

// alike gives values that are to be compared with each other.
func (c *compiler) alike(nodes ...*cqn.Node) []string { return c.as(commonTypeOf(nodes...), nodes...) }

func (c *compiler) condition(n *cqn.Node) string { return c.as(booleanType, n)[0] }

func (c *compiler) value(n *cqn.Node) operand {
	switch n.Op {
	case cqn.OpParam:
		bound, found := c.params[n.Text]
		if !found {
			bound.sql = c.fail(fmt.Errorf("the parameter %s has no value; give it a default", n.Text))
		}
		return operand{c.widen(bound, n.Type), n.Type}
	case cqn.OpCast:
		return c.cast(c.value(n.Args[0]), n.Type)
	default:
		return operand{c.sql(n), n.Type}
	}
}

func (c *compiler) sql(n *cqn.Node) string {
	not := ""
	if n.Not {
		not = " NOT"
	}
	switch n.Op {
	case cqn.OpColumn:
		if n.Binding == nil || c.aliases[n.Binding.Input] == "" {
			break
		}
		return fmt.Sprintf("%s.c%d", c.aliases[n.Binding.Input], n.Binding.Index)
	case cqn.OpValue:
		if n.Type.Name == "" {
			return "NULL"
		}
		value, err := parse(n.Text, widestOf[n.Type.Family()])
		if err != nil {
			return c.fail(err)
		}
		return literal(value)
	case cqn.OpCall:
		return c.call(n)
	case cqn.OpNegate:
		return c.apply("UMINUS", n.Type, c.value(n.Args[0]))
	case cqn.OpBinary:
		if n.Text == "||" {
			return "(" + strings.Join(c.as(textType, n.Args...), " || ") + ")"
		}
		return c.apply(n.Text, n.Type, c.value(n.Args[0]), c.value(n.Args[1]))
	case cqn.OpCompare:
		return c.compare(n)
	case cqn.OpAnd:
		return balanced(c.as(booleanType, n.Args...), " AND ")
	case cqn.OpOr:
		return balanced(c.as(booleanType, n.Args...), " OR ")
	case cqn.OpNot:
		return "(NOT " + c.condition(n.Args[0]) + ")"
	case cqn.OpIsNull:
		return "(" + c.value(n.Args[0]).sql + " IS" + not + " NULL)"
	case cqn.OpBetween:
		parts := c.alike(n.Args...)
		return "(" + parts[0] + not + " BETWEEN " + parts[1] + " AND " + parts[2] + ")"
	case cqn.OpIn:
		return c.in(n.Args[0], not, n.Args[1])
	case cqn.OpLike:
		parts := c.as(textType, n.Args...)
		return "(" + parts[0] + not + " LIKE " + strings.Join(parts[1:], " ESCAPE ") + ")"
	case cqn.OpRegexp:
		return "(" + not + " " + c.apply("LIKE_REGEXPR", booleanType, c.values(n.Args)...) + ")"
	case cqn.OpExists:
		return "(EXISTS (" + c.query(n.Args[0].Query) + "))"
	case cqn.OpCase:
		return c.caseOf(n)
	case cqn.OpSubquery:
		// SQLite would take the first of several rows.
		return "(SELECT iif(count(*) > 1, " + c.raise("a subselect that stands for one value gives several rows") + ", max(c0)) FROM (" + c.query(n.Query) + "))"
	case cqn.OpMember:
		return c.fail(Unsupportedf("MEMBER OF"))
	default:
	}
	return c.fail(Unsupportedf("a list, a keyword or a column in a place where it does not expect one"))
}

func (c *compiler) values(nodes []*cqn.Node) []operand {
	operands := make([]operand, len(nodes))
	for i, n := range nodes {
		if n.Op == cqn.OpKeyword {
			operands[i] = operand{literal(n.Text), textType}
		} else {
			operands[i] = c.value(n)
		}
	}
	return operands
}

// balanced keeps a condition of thousands of parts, such as a remainder's, within SQLite's limit on depth.
func balanced(parts []string, operator string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + balanced(parts[:len(parts)/2], operator) + operator + balanced(parts[len(parts)/2:], operator) + ")"
}

func (c *compiler) compare(n *cqn.Node) string {
	switch n.Text + n.Quantifier {
	case "=any":
		return c.in(n.Args[0], "", n.Args[1])
	case "<>all":
		return c.in(n.Args[0], " NOT", n.Args[1])
	case n.Text:
		return "(" + strings.Join(c.alike(n.Args...), " "+n.Text+" ") + ")"
	}
	return c.fail(Unsupportedf("%s %s", n.Text, strings.ToUpper(n.Quantifier)))
}

// in looks a value, or a row of values, up in a list or a subselect.
func (c *compiler) in(left *cqn.Node, not string, set *cqn.Node) string {
	cells := func(row *cqn.Node) []*cqn.Node {
		if row.Op == cqn.OpList {
			return row.Args
		}
		return []*cqn.Node{row}
	}
	rows := [][]*cqn.Node{cells(left)}
	for _, row := range set.Args {
		rows = append(rows, cells(row))
	}
	if set.Query != nil {
		rows = append(rows, set.Query.Nodes()[:len(set.Query.Columns)])
	}
	types := make([]cqn.Type, len(rows[0]))
	for _, row := range rows {
		if len(row) != len(types) {
			return c.fail(fmt.Errorf("IN compares %d values with %d", len(types), len(row)))
		}
		for i, cell := range row {
			types[i] = commonType(types[i], cell.Type)
		}
	}
	tuple := func(row []*cqn.Node) string {
		parts := make([]string, len(row))
		for i, cell := range row {
			parts[i] = c.as(types[i], cell)[0]
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	if set.Query != nil {
		return "(" + tuple(rows[0]) + not + " IN (" + c.widened(set.Query, func(i int) cqn.Type { return types[i] }) + "))"
	}
	return "(" + tuple(rows[0]) + not + " IN (" + joinEach(rows[1:], tuple) + "))"
}

func (c *compiler) caseOf(n *cqn.Node) string {
	text := "(CASE"
	tested := booleanType
	if n.Subject != nil {
		tested = n.Subject.Type
		for i := 0; i < len(n.Args); i += 2 {
			tested = commonType(tested, n.Args[i].Type)
		}
		text += " " + c.as(tested, n.Subject)[0]
	}
	for i := 0; i < len(n.Args); i += 2 {
		text += " WHEN " + c.as(tested, n.Args[i])[0] + " THEN " + c.as(n.Type, n.Args[i+1])[0]
	}
	if n.Else != nil {
		text += " ELSE " + c.as(n.Type, n.Else)[0]
	}
	return text + " END)"
}
