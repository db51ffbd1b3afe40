package hanasql_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// trees draws queries in the editor's shape, with names and texts that are awkward to print.
type trees struct{ *rand.Rand }

func pick[T any](g trees, choices ...T) T { return choices[g.IntN(len(choices))] }

func several[T any](g trees, least int, draw func() T) []T {
	var items []T
	for range least + g.IntN(2) {
		items = append(items, draw())
	}
	return items
}

func words(all ...string) []cqn.Expr {
	var tokens []cqn.Expr
	for _, word := range all {
		tokens = append(tokens, cqn.Word(word))
	}
	return tokens
}

func (g trees) name() string {
	return pick(g, "A", "b", "select", "year", `q"q`, "a.b", "/BIC/Z", "0COMP", "Größe", "x y", "--", "*", "CURRENT_DATE")
}

func (g trees) leaf() cqn.Expr {
	return pick(g, cqn.Ref(g.name()), cqn.Ref(g.name(), g.name()), cqn.Param(g.name()), cqn.Null(), cqn.Value(cqn.LiteralBoolean, "true"),
		cqn.String(pick(g, "", "it's", "-- /*", "a\r\nb", `"`)), cqn.Number(pick(g, "0", "-1", "1.50", "-0.5", "1e-3", "99999999999999999999")),
		cqn.Value(cqn.LiteralDate, "2024-02-29"), cqn.Value(cqn.LiteralTimestamp, "2024-02-29 10:00:00.1234567"), cqn.Value(cqn.LiteralBinary, "00fF"),
		cqn.Expr{Kind: cqn.KindFunc, Text: "current_date", Bare: true}, cqn.Call("NOW"), cqn.Call("count", cqn.Word("*")))
}

func (g trees) one(depth int) cqn.Expr { return cqn.Operand(g.value(depth)) }

func (g trees) subquery(depth int) []cqn.Expr {
	return []cqn.Expr{{Kind: cqn.KindSubquery, Query: g.query(depth)}}
}

func (g trees) operand(depth int) []cqn.Expr {
	if depth--; depth < 0 {
		return []cqn.Expr{g.leaf()}
	}
	switch g.IntN(12) {
	case 0:
		return []cqn.Expr{cqn.Group(g.condition(depth)...)}
	case 1:
		return []cqn.Expr{cqn.Call(pick(g, "LEFT", "my_function"), several(g, 1, func() cqn.Expr { return g.one(depth) })...)}
	case 2:
		return []cqn.Expr{{Kind: cqn.KindFunc, Text: "CONVERT_UNIT", Named: []cqn.NamedArg{{Name: g.name(), Value: g.one(depth)}}}}
	case 3:
		cast := g.one(depth)
		if cast.Cast != nil {
			cast = cqn.Group(cast)
		}
		cast.Cast = new(pick(g, cqn.Type{Name: "cds.String", Length: 5}, cqn.Type{Name: "cds.Decimal", Precision: 9}, cqn.Type{Name: "cds.DecimalFloat"}, cqn.Type{Name: "cds.DateTime"}))
		return []cqn.Expr{cast}
	case 4:
		return slices.Concat(words("case"), pick(g, nil, g.value(depth)), words("when"), g.condition(depth), words("then"), g.value(depth),
			pick(g, nil, append(words("else"), g.leaf())), words("end"))
	case 5:
		window := slices.Concat(
			pick(g, nil, slices.Concat(words("partition", "by"), g.value(depth), words(","), g.value(0))),
			pick(g, nil, slices.Concat(words("order", "by"), g.value(depth), pick(g, nil, words("desc"), words("asc", "nulls", "last")))),
			pick(g, nil, words("rows", "unbounded", "preceding"), slices.Concat(words("rows", "between", "current", "row", "and"), []cqn.Expr{cqn.Number("2")}, words("following"))))
		return []cqn.Expr{cqn.Call("SUM", g.one(depth)), cqn.Word("over"), cqn.Group(window...)}
	case 6:
		return []cqn.Expr{pick(g,
			cqn.Call("COUNT", cqn.Group(append(words("distinct"), g.value(depth)...)...)),
			cqn.Call("EXTRACT", cqn.Group(append(words("year", "from"), g.value(depth)...)...)),
			cqn.Call("ROUND", g.leaf(), cqn.Number("2"), cqn.Word("round_down")))}
	case 7:
		return g.subquery(depth)
	}
	return []cqn.Expr{g.leaf()}
}

func (g trees) value(depth int) []cqn.Expr {
	tokens := append(pick(g, nil, nil, nil, words("-"), words("-", "-")), g.operand(depth)...)
	for g.IntN(4) == 0 {
		tokens = slices.Concat(tokens, words(pick(g, "+", "-", "*", "/", "||")), g.operand(depth))
	}
	return tokens
}

func (g trees) condition(depth int) []cqn.Expr {
	left, not := g.value(depth), pick(g, nil, words("not"))
	var tokens []cqn.Expr
	switch g.IntN(8) {
	case 0:
		tokens = slices.Concat(left, words("is"), not, words("null"))
	case 1:
		tokens = slices.Concat(left, not, words("between"), g.value(0), words("and"), g.value(depth))
	case 2:
		tokens = slices.Concat(left, not, words("in"), []cqn.Expr{cqn.List(several(g, 1, g.leaf)...)})
	case 3:
		tokens = slices.Concat(left, not, words("like"), g.value(0), pick(g, nil, []cqn.Expr{cqn.Word("escape"), cqn.String(`\`)}))
	case 4:
		if depth > 0 {
			tokens = slices.Concat(pick(g, words("exists"), slices.Concat(left, words(">", "all")), slices.Concat(left, words("in"))), g.subquery(depth-1))
			break
		}
		fallthrough
	default:
		tokens = slices.Concat(not, left, words(pick(g, "=", "<>", "!=", "<=", ">")), g.value(depth))
	}
	if g.IntN(4) == 0 {
		return slices.Concat(tokens, words(pick(g, "and", "or")), g.condition(depth))
	}
	return tokens
}

func (g trees) source(depth int) *cqn.Source {
	source := &cqn.Source{As: pick(g, "", g.name())}
	switch choice := g.IntN(5); {
	case depth > 0 && choice == 0:
		source.Query = g.query(depth - 1)
	case depth > 0 && choice == 1:
		join := &cqn.Join{Kind: pick(g, "inner", "left", "right", "full", "cross"), Left: g.source(depth - 1), Right: g.source(depth - 1)}
		if join.Kind != "cross" {
			join.On, join.Cardinality = g.condition(depth-1), pick(g, cqn.Cardinality{}, cqn.Cardinality{Max: "1"}, cqn.Cardinality{SrcMin: "1", Src: "1", Max: "*"})
		}
		return &cqn.Source{Join: join}
	default:
		source.Name, source.Args = g.name(), pick(g, nil, nil, []cqn.NamedArg{{Name: g.name(), Value: g.one(0)}})
	}
	return source
}

func (g trees) query(depth int) *cqn.Query {
	orderBy := pick(g, nil, nil, []cqn.Order{{Expr: g.one(0), Sort: pick(g, "", "desc"), Nulls: pick(g, "", "first")}})
	limit := pick(g, nil, nil, &cqn.Limit{Rows: cqn.Number("5"), Offset: pick(g, nil, new(cqn.Param("P")))})
	if depth > 0 && g.IntN(5) == 0 {
		op := pick(g, "union", "except", "intersect")
		args := several(g, 2, func() *cqn.Query { return g.query(depth - 1) })
		return &cqn.Query{Set: &cqn.Set{Op: op, All: op == "union" && g.IntN(2) == 0, Args: args, OrderBy: orderBy, Limit: limit}}
	}
	return &cqn.Query{Select: &cqn.Select{
		Distinct: g.IntN(4) == 0, From: g.source(depth), OrderBy: orderBy, Limit: limit,
		Columns: several(g, 1, func() cqn.Column {
			return pick(g, cqn.ColumnOf(g.value(depth), pick(g, "", g.name())), cqn.Column{Expr: cqn.Word("*")})
		}),
		Where: pick(g, nil, g.condition(depth)), GroupBy: several(g, 0, func() cqn.Expr { return g.one(0) }), Having: pick(g, nil, g.condition(0)),
	}}
}

// checkTree wants the tree back from its text and from its JSON, and wants its tokens to nest.
func checkTree(t *testing.T, q *cqn.Query) {
	t.Helper()
	text, want := q.SQL(), string(q.JSON())
	again, err := hanasql.Parse(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if got := string(again.JSON()); got != want {
		t.Fatalf("%s\n got %s\nwant %s", text, got, want)
	}
	if decoded, err := cqn.Decode(gjson.Parse(want)); err != nil || string(decoded.JSON()) != want {
		t.Fatalf("the JSON does not decode to itself: %v\n%s", err, want)
	}
	if _, err := cqn.Resolve(again, cqn.Definitions{Lenient: true}); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
}

func TestPrintingAndParsingGivesTheSameTree(t *testing.T) {
	g := trees{rand.New(rand.NewPCG(5, 1))}
	for range 1500 {
		checkTree(t, g.query(g.IntN(4)))
	}
}

func FuzzParse(f *testing.F) {
	g := trees{rand.New(rand.NewPCG(5, 2))}
	for range 30 {
		f.Add(g.query(g.IntN(2)).SQL())
	}
	f.Add(`WITH x(n) AS (SELECT a FROM T) SELECT x.* EXCLUDE (n), TRIM(BOTH 'a' FROM b) c FROM x, T JOIN U ON T.a = U.a GROUP BY b ORDER BY 1;`)
	f.Add(`SELECT * FROM T WHERE (a, b) IN ((1, 2)) UNION SELECT a, REPLACE_REGEXPR('a' IN b WITH '') || 0x1F FROM (SELECT * FROM U)`)
	f.Add(`SELECT CAST(a AS UUID), LOCATE_REGEXPR((a IN (b))), F(x => -1, "y z" => :P) FROM V(P: 1) ONE TO MANY JOIN (U) ON a LIKE_REGEXPR 'x' FLAG 'i'`)
	fields := func(string) ([]cqn.Field, error) {
		return []cqn.Field{{Name: "A", Type: cqn.Type{Name: "cds.Integer"}, Key: true}, {Name: "b", Type: cqn.Type{Name: "cds.String", Length: 3}}}, nil
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := hanasql.ParseExpr(text); err != nil && !problem.Is(err) {
			t.Fatal(err)
		}
		q, err := hanasql.Parse(text)
		if err != nil {
			if !problem.Is(err) {
				t.Fatal(err)
			}
			return
		}
		printed := q.SQL()
		if _, err := hanasql.Parse(printed); err != nil && len(text) > 1000 {
			return // printing adds brackets, which may pass a limit
		}
		checkTree(t, q)
		if _, err := cqn.Resolve(q, cqn.Definitions{Fields: fields}); err == nil {
			checkTree(t, q)
		}
	})
}
