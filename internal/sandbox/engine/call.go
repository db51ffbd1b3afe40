package engine

import (
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
)

// call compiles the calls that SQLite can do itself or that have a syntax of their own, and leaves the others to apply.
func (c *compiler) call(n *cqn.Node) string {
	facts := cqn.LookupFunction(n.Text)
	if facts.Aggregate || facts.Window {
		return c.aggregate(n)
	}
	if len(n.Token.Named) > 0 || n.Window != nil {
		return c.fail(Unsupportedf("the function %s", n.Text))
	}
	switch count := len(n.Args); {
	case count == 0 && facts.Volatile && isMoment(n.Type):
		return c.convert(operand{literal(Timestamp(c.env.Now)), timestampType}, n.Type, "")
	case count == 0 && (n.Text == "SYSUUID" || n.Text == "NEWUID"):
		return "randomblob(16)"
	case count == 0 && n.Text == "RAND":
		return "((random() & 9007199254740991) / 9007199254740992.0)"
	case count == 0:
	case count == 1 && slices.Contains(conversions, n.Text), n.Text == "TO_DECIMAL" && (count == 1 || n.Type.Precision > 0):
		return c.convert(c.value(n.Args[0]), n.Type, "")
	case n.Text == "COALESCE", n.Text == "IFNULL":
		return "coalesce(" + strings.Join(c.as(n.Type, n.Args...), ", ") + ", NULL)"
	case n.Text == "GREATEST", n.Text == "LEAST":
		parts := c.as(n.Type, n.Args...)
		return map[string]string{"GREATEST": "max(", "LEAST": "min("}[n.Text] + strings.Join(append(parts, parts[0])[:max(2, count)], ", ") + ")"
	case count == 2 && n.Text == "CONCAT":
		return "(" + strings.Join(c.as(textType, n.Args...), " || ") + ")"
	case count == 2 && n.Text == "NULLIF":
		return "iif(" + strings.Join(c.alike(n.Args...), " = ") + ", NULL, " + c.value(n.Args[0]).sql + ")"
	case count >= 3 && n.Text == "MAP":
		return c.mapOf(n)
	case count == 3 && n.Text == "EXTRACT":
		return c.apply(strings.Replace(strings.ToUpper(n.Args[0].Text), "DAY", "DAYOFMONTH", 1), n.Type, c.value(n.Args[2]))
	case n.Text == "TRIM":
		return c.trim(n)
	case strings.HasSuffix(n.Text, "_REGEXPR"):
		return c.regexpCall(n)
	}
	return c.apply(n.Text, n.Type, c.values(n.Args)...)
}

var conversions = strings.Fields(`TO_INT TO_INTEGER TO_BIGINT TO_SMALLINT TO_TINYINT TO_REAL TO_DOUBLE TO_SMALLDECIMAL TO_BOOLEAN
	TO_DATE TO_TIME TO_SECONDDATE TO_TIMESTAMP TO_NVARCHAR TO_VARCHAR TO_CHAR TO_CLOB TO_NCLOB TO_BLOB TO_BINARY TO_VARBINARY`)

// mapOf is MAP, in which NULL matches NULL.
func (c *compiler) mapOf(n *cqn.Node) string {
	text, pairs := "(CASE", n.Args[1:]
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		text += " WHEN " + strings.Join(c.alike(n.Args[0], pairs[0]), " IS ") + " THEN " + c.as(n.Type, pairs[1])[0]
	}
	if len(pairs) == 1 {
		text += " ELSE " + c.as(n.Type, pairs[0])[0]
	}
	return text + " END)"
}

// trim is TRIM([LEADING | TRAILING | BOTH] [characters] [FROM] text).
func (c *compiler) trim(n *cqn.Node) string {
	name := "TRIM"
	var args []operand
	for _, arg := range n.Args {
		switch {
		case arg.Op != cqn.OpKeyword:
			args = slices.Insert(args, 0, c.value(arg))
		case arg.Text == "leading":
			name = "LTRIM"
		case arg.Text == "trailing":
			name = "RTRIM"
		}
	}
	return c.apply(name, n.Type, args...)
}

// regexpCall takes `pattern [FLAG f] IN text [WITH replacement]`, and no further clause.
func (c *compiler) regexpCall(n *cqn.Node) string {
	empty := operand{"''", textType}
	args := []operand{empty, empty, empty, empty}
	position := 1
	for _, arg := range n.Args {
		if arg.Op != cqn.OpKeyword {
			args[position] = c.value(arg)
		} else if position = slices.Index([]string{"in", "", "flag", "with"}, arg.Text); position < 0 {
			return c.fail(Unsupportedf("%s with %s", n.Text, strings.ToUpper(arg.Text)))
		}
	}
	return c.apply(n.Text, n.Type, args...)
}

func (c *compiler) aggregate(n *cqn.Node) string {
	over := c.over(n.Window)
	fold := func(name string, args ...string) string {
		text := strings.Join(args, ", ") + c.orderBy(n.OrderBy, nil)
		if n.Distinct {
			text = "DISTINCT " + text
		}
		return name + "(" + text + ")" + over
	}
	count, windowed := len(n.Args), n.Window != nil
	switch name := n.Text; {
	case name == "COUNT" && count == 1 && n.Args[0].Op == cqn.OpKeyword:
		return fold(name, "*")
	case count == 1 && (name == "SUM" || name == "AVG"):
		sum := "decimal_sum"
		term := operand{c.as(n.Type, n.Args[0])[0], n.Type}
		if term.Family() != cqn.FamilyDecimal {
			sum = "sum"
		}
		if name == "SUM" {
			return fold(sum, term.sql)
		}
		return c.apply("/", n.Type, operand{fold(sum, term.sql), n.Type}, operand{fold("count", term.sql), integerType})
	case name == "STRING_AGG" && (count == 1 || count == 2):
		return fold("group_concat", append(c.as(textType, n.Args...), "''")[:2]...)
	case windowed && (name == "LAG" || name == "LEAD") && count == 3:
		return fold(name, c.as(n.Type, n.Args[0])[0], c.as(integerType, n.Args[1])[0], c.as(n.Type, n.Args[2])[0])
	case count == 1 && (name == "COUNT" || name == "MIN" || name == "MAX"), windowed && slices.Contains(plainWindows, name):
		return fold(name, joinEach(n.Args, func(arg *cqn.Node) string { return c.value(arg).sql }))
	}
	return c.fail(Unsupportedf("the function %s", n.Text))
}

var plainWindows = strings.Fields("ROW_NUMBER RANK DENSE_RANK NTILE CUME_DIST PERCENT_RANK LAG LEAD FIRST_VALUE LAST_VALUE NTH_VALUE")

func (c *compiler) over(w *cqn.Window) string {
	if w == nil {
		return ""
	}
	text := ""
	if len(w.PartitionBy) > 0 {
		text = "PARTITION BY " + joinEach(w.PartitionBy, c.key)
	}
	text += c.orderBy(w.OrderBy, nil)
	if frame := w.Frame; frame != nil {
		bound := func(b cqn.Bound) string {
			switch {
			case b.Side == "current":
				return "CURRENT ROW"
			case b.Distance == nil:
				return "UNBOUNDED " + b.Side
			case frame.Unit == "range" && (len(w.OrderBy) != 1 || w.OrderBy[0].Node.Type.Family() != cqn.FamilyInteger):
				return c.fail(Unsupportedf("a RANGE frame with a distance, other than on whole numbers"))
			}
			return c.as(integerType, b.Distance)[0] + " " + b.Side
		}
		text += fmt.Sprintf(" %s BETWEEN %s AND %s", frame.Unit, bound(frame.Start), bound(frame.End))
	}
	return " OVER (" + text + ")"
}
