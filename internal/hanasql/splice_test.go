package hanasql

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
)

func TestSplice(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT a FROM t`:                                             "SELECT a FROM t\nWHERE #",
		"SELECT a\r\nFROM t -- where\r\n;":                            "SELECT a\r\nFROM t\r\nWHERE # -- where\r\n;",
		`select a from t where/*x*/a=1 or b=2 -- or`:                  `select a from t where/*x*/(a=1 or b=2) AND (#) -- or`,
		`SELECT a FROM "t"GROUP BY a HAVING 1=1`:                      "SELECT a FROM \"t\"\nWHERE # GROUP BY a HAVING 1=1",
		`SELECT 'where' "from", t.limit FROM t ORDER BY 1`:            "SELECT 'where' \"from\", t.limit FROM t\nWHERE # ORDER BY 1",
		`SELECT a FROM (SELECT a FROM t WHERE b) s`:                   "SELECT a FROM (SELECT a FROM t WHERE b) s\nWHERE #",
		`SELECT a IS DISTINCT FROM b FROM t WITH HINT(X)`:             "SELECT a IS DISTINCT FROM b FROM t\nWHERE # WITH HINT(X)",
		`WITH w (a) AS (SELECT a FROM t) SELECT a FROM w WHERE a`:     `WITH w (a) AS (SELECT a FROM t) SELECT a FROM w WHERE (a) AND (#)`,
		`(SELECT a FROM t WHERE x) MINUS (SELECT b FROM u)`:           "(SELECT a FROM t WHERE (x) AND (#)) MINUS (SELECT b FROM u\nWHERE #)",
		`SELECT a FROM t FOR SYSTEM_TIME FROM 'a' TO 'b' WHERE x`:     `SELECT a FROM t FOR SYSTEM_TIME FROM 'a' TO 'b' WHERE (x) AND (#)`,
		`SELECT a FROM t WHERE CONTAINS(a, 'x', FUZZY(0.8)) FOR JSON`: `SELECT a FROM t WHERE (CONTAINS(a, 'x', FUZZY(0.8))) AND (#) FOR JSON`,
	} {
		outline, err := ReadOutline(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		splice := outline.Splice()
		if got := splice.Fill(slices.Repeat([]string{"#"}, len(splice)-1)...); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestOutlineErrors(t *testing.T) {
	for text, want := range map[string]string{
		``:                                 "SELECT is expected",
		`SELECT a FROM t UNION`:            "column 22: SELECT is expected",
		`SELECT a FROM t WHERE`:            "this clause is empty",
		`SELECT 1`:                         "has no FROM",
		`SELECT (a FROM t`:                 "never closed",
		`SELECT a) FROM t`:                 "never opened",
		`SELECT a FROM t; SELECT a FROM t`: "a second statement",
		strings.Repeat("(", 201):           "more than 200 deep",
	} {
		if _, err := ReadOutline(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestDisagreement(t *testing.T) {
	tree, err := cqn.Decode(gjson.Parse(`{"SELECT":{"from":{"ref":["S.T"]},"columns":[{"ref":["A"]},{"ref":["B"]}],
		"where":[{"ref":["S.T","A"]},"!=",{"val":"x"},"or",{"ref":["B"]},">",{"val":1.5}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	const where = ` WHERE a <> 'x' OR b > 1.50`
	for text, want := range map[string]string{
		`SELECT a, b FROM s.t` + where:                              "",
		`SELECT * FROM "S.T"` + where + " -- AND 1 = 2":             "",
		`SELECT a, b FROM s.t`:                                      "only the tree has a WHERE",
		`SELECT a, b FROM s.t WHERE a <> 'y' OR b > 1.5`:            "only the tree has 'x' in its WHERE",
		`SELECT a, b FROM s.t WHERE a <> 'x' AND b > 1.5`:           "only the text has AND in its WHERE",
		`SELECT a, b FROM s.t WHERE a <> 'x' OR c > 1.5`:            `only the tree has "B" in its WHERE`,
		`SELECT a, b FROM s.u` + where:                              `only the tree has "S.T" in its FROM`,
		`SELECT DISTINCT a, b FROM s.t` + where:                     "only the text has DISTINCT",
		`SELECT a FROM s.t` + where:                                 "the number of columns is 1 in the text and 2 in the tree",
		`SELECT a, b FROM s.t` + where + ` GROUP BY a, b`:           "only the text has a GROUP BY",
		`SELECT TOP 5 a, b FROM s.t` + where:                        "only the text has a LIMIT",
		`SELECT a, b FROM u UNION ALL SELECT a, b FROM s.t` + where: "the text has SELECT UNION ALL SELECT and the tree has one SELECT",
	} {
		if got, err := Disagreement(text, tree); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRealViewsAgree(t *testing.T) {
	for _, view := range fixture.Objects(t, fixture.Export(t, "sql-views")) {
		entity := view.Entities()[0]
		if entity.SQL == "" {
			continue
		}
		tree, err := entity.Query()
		if err != nil {
			t.Fatal(err)
		}
		if difference, err := Disagreement(entity.SQL, tree); difference != "" || err != nil {
			t.Errorf("%s: %s %v", view.Name, difference, err)
		}
	}
}

func FuzzSplice(f *testing.F) {
	f.Add(`WITH w AS (SELECT a FROM t) (SELECT a FROM w WHERE x) UNION SELECT b FROM u GROUP BY b`)
	f.Fuzz(func(t *testing.T, text string) {
		outline, err := ReadOutline(text)
		if err != nil {
			return
		}
		splice := outline.Splice()
		spliced := splice.Fill(slices.Repeat([]string{"1 = 1"}, len(splice)-1)...)
		if again, err := ReadOutline(spliced); err != nil || len(again.selects) != len(outline.selects) {
			t.Fatalf("%q became %q: %v", text, spliced, err)
		}
	})
}
