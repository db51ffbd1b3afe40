package cqn_test

import (
	"fmt"
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

var opNames = map[cqn.Op]string{
	cqn.OpCast: "cast", cqn.OpNegate: "neg", cqn.OpAnd: "and", cqn.OpOr: "or", cqn.OpNot: "not", cqn.OpIsNull: "null", cqn.OpBetween: "between",
	cqn.OpIn: "in", cqn.OpLike: "like", cqn.OpRegexp: "regexp", cqn.OpExists: "exists", cqn.OpCase: "case", cqn.OpList: "list",
}

// prefixed writes a tree with every bracket shown.
func prefixed(n *cqn.Node) string {
	switch n.Op {
	case cqn.OpColumn:
		return strings.Join(n.Token.Path, ".")
	case cqn.OpValue, cqn.OpKeyword:
		return n.Text
	case cqn.OpSubquery:
		return "query"
	}
	parts := []string{map[bool]string{true: "!"}[n.Not] + opNames[n.Op] + n.Text + n.Quantifier + map[bool]string{true: "-distinct"}[n.Distinct]}
	add := func(prefix string, nodes ...*cqn.Node) {
		for _, node := range nodes {
			if node != nil {
				parts = append(parts, prefix+prefixed(node))
			}
		}
	}
	sorted := func(keys []cqn.SortKey) {
		for _, key := range keys {
			add(map[bool]string{true: "desc", false: "asc"}[key.Descending]+key.Nulls+":", key.Node)
		}
	}
	add("of:", n.Subject)
	add("", n.Args...)
	add("else:", n.Else)
	sorted(n.OrderBy)
	if w := n.Window; w != nil {
		add("by:", w.PartitionBy...)
		if sorted(w.OrderBy); w.Frame != nil {
			parts = append(parts, fmt.Sprint(w.Frame.Unit, ":", w.Frame.Start.Side, "..", w.Frame.End.Side))
			add("", w.Frame.Start.Distance, w.Frame.End.Distance)
		}
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestNestFollowsHANAsPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"a - b - c * - d / 2": "(- (- a b) (/ (* c (neg d)) 2))",
		"a || b + 1 = c":      "(= (|| a (+ b 1)) c)",
		"a = 1 OR NOT b != 2 AND c IS NOT NULL OR d < 0":               "(or (= a 1) (and (not (<> b 2)) (!null c)) (< d 0))",
		"(a = 1 OR b = 2) AND c = 3":                                   "(and (or (= a 1) (= b 2)) (= c 3))",
		"a NOT BETWEEN 1 AND b + 1 AND c = 1":                          "(and (!between a 1 (+ b 1)) (= c 1))",
		"a IN (1) OR (a, b) NOT IN ((1, 2))":                           "(or (in a (list 1)) (!in (list a b) (list (list 1 2))))",
		"a LIKE b || '%' ESCAPE '!'":                                   "(like a (|| b %) !)",
		"a > SOME (SELECT b FROM T) OR a = ALL (1, 2)":                 "(or (>any a query) (=all a (list 1 2)))",
		"NOT EXISTS (SELECT b FROM T)":                                 "(not (exists query))",
		"CASE a WHEN 1 THEN b ELSE CASE WHEN c = 1 THEN 2 END END * 2": "(* (case of:a 1 b else:(case (= c 1) 2)) 2)",
		"CAST(a + 1 AS INT) * count(DISTINCT b + 1)":                   "(* (cast (+ a 1)) (COUNT-distinct (+ b 1)))",
		"TRIM(LEADING '0' FROM a || b)":                                "(TRIM leading 0 from (|| a b))",
		"STRING_AGG(a, ';' ORDER BY b DESC)":                           "(STRING_AGG a ; desc:b)",
		"1 + SUM(a) OVER (PARTITION BY b, c + 1 ORDER BY d NULLS LAST ROWS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING)": "(+ 1 (SUM a by:b by:(+ c 1) asclast:d rows:preceding..following 2))",
		"COUNT(*) OVER (ROWS UNBOUNDED PRECEDING)": "(COUNT * rows:preceding..current)",
	} {
		tokens, err := hanasql.ParseExpr(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if node, err := cqn.Nest(tokens); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := prefixed(node); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNestRefusesBrokenTokens(t *testing.T) {
	a, word := cqn.Ref("A"), cqn.Word
	for _, tokens := range [][]cqn.Expr{
		{a, a}, {a, word("=")}, {word("and"), a}, {cqn.Group()}, {word("case"), word("when"), a, word("then"), a}, {a, word("between"), a},
		{word("exists"), a}, {cqn.Call("SUM", a), word("over"), a}, {cqn.Call("F", word("from"))}, {a, word("collate"), a},
	} {
		if node, err := cqn.Nest(tokens); node != nil || !problem.Is(err) {
			t.Errorf("%s: got %v", cqn.SQL(tokens...), err)
		}
	}
}
