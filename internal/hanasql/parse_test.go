package hanasql_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

func sameJSON(t *testing.T, got, want string) bool {
	t.Helper()
	var a, b any
	if err := json.Unmarshal([]byte(got), &a); err != nil {
		t.Fatalf("%s: %v", got, err)
	}
	if err := json.Unmarshal([]byte(want), &b); err != nil {
		t.Fatalf("%s: %v", want, err)
	}
	return reflect.DeepEqual(a, b)
}

// withoutAssociationsAndKeys leaves the stored JSON as the tenant wrote it, but for what a text cannot say.
func withoutAssociationsAndKeys(tree gjson.Result, associations []string) string {
	var columns []string
	for _, column := range tree.Get("SELECT.columns").Array() {
		if !slices.Contains(associations, column.Get("ref.0").Str) {
			raw, _ := sjson.Delete(column.Raw, "key")
			columns = append(columns, raw)
		}
	}
	raw, _ := sjson.Delete(tree.Raw, "SELECT.mixin")
	raw, _ = sjson.SetRaw(raw, "SELECT.columns", "["+strings.Join(columns, ",")+"]")
	return raw
}

func TestEveryExportedTextParsesToItsStoredTree(t *testing.T) {
	files, _ := filepath.Glob(fixture.Export(t, "sql-views", "*.json"))
	texts := 0
	for _, file := range files {
		for _, o := range fixture.Objects(t, file) {
			for _, entity := range o.Entities() {
				if entity.SQL == "" {
					continue
				}
				texts++
				q, err := hanasql.Parse(entity.SQL)
				if err != nil {
					t.Fatalf("%s: %v", entity.Name, err)
				}
				if want := withoutAssociationsAndKeys(entity.Tree, entity.Associations); !sameJSON(t, string(q.JSON()), want) {
					t.Errorf("%s\n got %s\nwant %s", entity.Name, q.JSON(), want)
				}
			}
		}
	}
	if texts < len(files) || texts == 0 {
		t.Errorf("found %d texts in %d files", texts, len(files))
	}
}

func TestExpressionsTakeTheEditorsShape(t *testing.T) {
	const a, b = `{"ref":["a"]}`, `{"ref":["b"]}`
	for text, want := range map[string]string{
		`a and (b OR T."x y" <> -1)`:     a + `,"and",{"xpr":[` + b + `,"or",{"ref":["T","x y"]},"<>",{"val":-1}]}`,
		`a IN ('A')`:                     a + `,"in",{"xpr":[{"val":"A"}]}`,
		`a NOT IN ('A', b+1)`:            a + `,"not","in",{"list":[{"val":"A"},{"xpr":[` + b + `,"+",{"val":1}]}]}`,
		`a IS NOT NULL OR b != null`:     a + `,"is","not","null","or",` + b + `,"!=",{"val":null}`,
		`a-1 BETWEEN 1.50 AND :P`:        a + `,"-",{"val":1},"between",{"val":"1.50","literal":"number"},"and",{"ref":["P"],"param":true}`,
		`a LIKE 'x!%' ESCAPE '!'`:        a + `,"like",{"val":"x!%"},"escape",{"val":"!"}`,
		`current_date>DATE '2024-01-01'`: `{"func":"current_date"},">",{"val":"2024-01-01","literal":"date"}`,
		`CAST(a AS decimal(15,2))`:       `{"ref":["a"],"cast":{"type":"cds.Decimal","precision":15,"scale":2}}`,
		`COUNT(*)+COUNT(DISTINCT a)`:     `{"func":"COUNT","args":["*"]},"+",{"func":"COUNT","args":[{"xpr":["distinct",` + a + `]}]}`,
		`F(amount => a, "to" => 'EUR')`:  `{"func":"F","args":{"amount":` + a + `,"to":{"val":"EUR"}}}`,
		`EXTRACT(YEAR FROM year)`:        `{"func":"EXTRACT","args":[{"xpr":["year","from",{"ref":["year"]}]}]}`,
		`a = ANY (SELECT b FROM T)`:      a + `,"=","any",{"SELECT":{"from":{"ref":["T"]},"columns":[` + b + `]}}`,
		`SUM(a) OVER (PARTITION BY a, b ORDER BY b DESC ROWS 2 PRECEDING)`: `{"func":"SUM","args":[` + a + `]},"over",{"xpr":["partition","by",` +
			a + `,",",` + b + `,"order","by",` + b + `,"desc","rows",{"val":2},"preceding"]}`,
	} {
		tokens, err := hanasql.ParseExpr(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := string(cqn.TokensJSON(tokens)); !sameJSON(t, got, "["+want+"]") {
			t.Errorf("%s\n got %s\nwant [%s]", text, got, want)
		}
	}
}

func TestSourcesAndCastsTakeTheEditorsShape(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT CAST(a AS INT) x FROM OTHER.T;`: `{"from":{"ref":["OTHER.T"]},"columns":[{"xpr":[{"ref":["a"],"cast":{"type":"cds.Integer"}}],"as":"x"}]}`,
		`SELECT * FROM V(P: :Q) v LEFT OUTER MANY TO ONE JOIN U ON 1=1`: `{"columns":["*"],"from":{"join":"left","cardinality":{"max":1},"on":[{"val":1},"=",{"val":1}],
			"args":[{"ref":[{"id":"V","args":{"P":{"ref":["Q"],"param":true}}}],"as":"v"},{"ref":["U"]}]}}`,
	} {
		q, err := hanasql.Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if !sameJSON(t, string(q.JSON()), `{"SELECT":`+want+`}`) {
			t.Errorf("%s\n got %s\nwant %s", text, q.JSON(), want)
		}
	}
}

func oneLine(q *cqn.Query) string {
	return strings.NewReplacer(`"`, "", "( ", "(", " )", ")").Replace(strings.Join(strings.Fields(q.SQL()), " "))
}

func TestQueriesNestAsSQLSays(t *testing.T) {
	for text, want := range map[string]string{
		`WITH x(n) AS (SELECT a FROM X), y AS (SELECT * FROM X) SELECT n FROM y, x z`:       `SELECT n FROM (SELECT * FROM (SELECT a AS n FROM X) AS x) AS y CROSS JOIN (SELECT a AS n FROM X) AS z`,
		`(SELECT a FROM A ORDER BY a) LIMIT 1`:                                              `SELECT a FROM A ORDER BY a LIMIT 1`,
		`WITH "x" AS (SELECT a FROM T) SELECT a FROM "X"`:                                   `SELECT a FROM X`,
		`SELECT a FROM (WITH x AS (SELECT a FROM T) SELECT a FROM x) s, x`:                  `SELECT a FROM (SELECT a FROM (SELECT a FROM T) AS x) AS s CROSS JOIN x`,
		`SELECT a FROM A UNION SELECT a FROM B INTERSECT SELECT a FROM C`:                   `SELECT a FROM A UNION (SELECT a FROM B INTERSECT SELECT a FROM C)`,
		`SELECT a FROM A UNION ALL SELECT a FROM B MINUS SELECT a FROM C ORDER BY 1`:        `(SELECT a FROM A UNION ALL SELECT a FROM B) EXCEPT SELECT a FROM C ORDER BY 1`,
		`(SELECT a FROM A LIMIT 5) ORDER BY a DESC NULLS LAST LIMIT 1 OFFSET 2`:             `SELECT * FROM (SELECT a FROM A LIMIT 5) ORDER BY a DESC NULLS LAST LIMIT 1 OFFSET 2`,
		`SELECT ((SELECT a FROM A) + 1) x FROM ((SELECT a FROM A) s JOIN B ON 1 = 1)`:       `SELECT (SELECT a FROM A) + 1 AS x FROM (SELECT a FROM A) AS s INNER JOIN B ON 1 = 1`,
		`SELECT A.* EXCLUDE a, b FROM A, B EXACT ONE TO MANY JOIN C ON 1 = 1`:               `SELECT A.* EXCLUDE (a), b FROM A CROSS JOIN (B INNER EXACT ONE TO MANY JOIN C ON 1 = 1)`,
		`SELECT TRIM(LEADING '0' FROM a), ROUND(a, 2, round_up), LEFT(a, 1) FROM T`:         `SELECT TRIM(LEADING '0' FROM a), ROUND(a, 2, ROUND_UP), LEFT(a, 1) FROM T`,
		`SELECT REPLACE_REGEXPR('a' IN flag WITH '' OCCURRENCE ALL), T.order, date FROM T`:  `SELECT REPLACE_REGEXPR('a' IN flag WITH '' OCCURRENCE ALL), T.order, date FROM T`,
		`SELECT STRING_AGG(a, ',' ORDER BY b, c DESC) FROM T GROUP BY d HAVING COUNT(*) >1`: `SELECT STRING_AGG(a, ',' ORDER BY b, c DESC) FROM T GROUP BY d HAVING COUNT(*) > 1`,
	} {
		q, err := hanasql.Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := oneLine(q); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func wantProblem(t *testing.T, text string, err error, want string) {
	t.Helper()
	if !problem.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
	}
}

func TestErrorsSayWhereAndWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "line 1, column 1: expected SELECT, but found the end",
		"SELECT a,\r\n  b,\r\nFROM T":      "line 3, column 1: expected a column or a value, but found FROM; remove the comma",
		"SELECT '\xfc' FROM T":             "line 1, column 9: this character is not in UTF-8",
		"SELECT a FROM SALES WITH HINT(X)": "no place for a hint",
		"SELECT a FROM T FETCH FIRST 1 ROWS ONLY":            "write LIMIT n",
		"SELECT " + strings.Repeat("a, ", 4000) + "a FROM T": "more than 4000 columns",
		"SELECT " + strings.Repeat("a", 300) + " FROM T":     "longer than 256 characters",
		"SELECT " + strings.Repeat(" ", 2<<20) + "a FROM T":  "over 2 MiB",
		"SELECT a FORM T":                                "line 1, column 10: expected a comma or FROM, but found T; did you mean FROM for FORM?",
		"SELCT a FROM T":                                 "did you mean SELECT for SELCT?",
		"SELECT a FROM T WHRE a = 1":                     "did you mean WHERE for WHRE?",
		"SELECT a b c FROM T":                            "column 12: expected a comma or FROM, but found c; a comma or an operator may be missing",
		"SELECT a AS order FROM T":                       "put it in double quotes",
		"SELECT a":                                       "this SELECT has no FROM",
		"SELECT 1 AS a":                                  "FROM DUMMY",
		"SELECT (a FROM T":                               "line 1, column 8",
		"SELECT CASE WHEN a THEN b FROM T":               "expected END",
		"SELECT a FROM T JOIN U USING (a)":               "write ON a.column = b.column",
		"SELECT a FROM T; SELECT 1":                      "only one statement",
		"DELETE FROM T":                                  "only a SELECT is allowed",
		"SELECT TOP 5 a FROM T":                          "LIMIT 5",
		"SELECT a::INT FROM T":                           "write CAST",
		"SELECT a % 2 FROM T":                            "write MOD",
		"SELECT a + INTERVAL 1 DAY FROM T":               "ADD_DAYS",
		"SELECT a FROM T QUALIFY a = 1":                  "no QUALIFY",
		"SELECT SUM(a) FILTER (WHERE b) FROM T":          "no FILTER",
		"SELECT a FROM T GROUP BY ALL":                   "list the columns",
		"SELECT a FROM T GROUP BY ROLLUP(a)":             "no place for ROLLUP",
		"SELECT * FROM T UNION BY NAME SELECT 1":         "no BY NAME",
		"SELECT CAST(a AS NVARCHR(3)) FROM T":            `did you mean "NVARCHAR"?`,
		"SELECT CAST(a AS DECIMAL(5,6)) FROM T":          "the scale must be a number from 0 to 5",
		"SELECT DATE'2023-02-29' FROM T":                 "write it like DATE'2024-12-31'",
		`SELECT a FROM T WHERE a = ""`:                   "the empty text is ''",
		"SELECT a FROM V(P: 1, P: 2)":                    "P is given twice",
		"WITH RECURSIVE x AS (SELECT 1) SELECT 1":        "no recursive query",
		"WITH x(a) AS (SELECT * FROM T) SELECT a FROM x": "name the columns with AS",
		"WITH x AS (SELECT 1), X AS (SELECT 2) SELECT 1": "in this WITH twice",
	} {
		_, err := hanasql.Parse(text)
		wantProblem(t, text, err, want)
	}
}

func TestParseExprTakesNothingElse(t *testing.T) {
	for _, text := range []string{"", "a = 1) OR (1 = 1", "a = 1; DROP TABLE T", "a = 1 UNION SELECT b FROM U", "a, b", "a AS b", "a = 1 ORDER BY a", "a = b = c", "*"} {
		_, err := hanasql.ParseExpr(text)
		wantProblem(t, text, err, "line 1, column")
	}
}

func TestNestingPast200IsRefused(t *testing.T) {
	for name, nest := range map[string]func(n int) string{
		"brackets": func(n int) string {
			return "SELECT " + strings.Repeat("(", n) + "a" + strings.Repeat(")", n) + " FROM T"
		},
		"subselects": func(n int) string {
			return strings.Repeat("SELECT a FROM (", n) + "SELECT a FROM T" + strings.Repeat(")", n)
		},
		"CASE": func(n int) string {
			return "SELECT " + strings.Repeat("CASE WHEN a = 1 THEN ", n) + "a" + strings.Repeat(" END", n) + " FROM T"
		},
		"NOT":   func(n int) string { return "SELECT a FROM T WHERE " + strings.Repeat("NOT ", n) + "a = 1" },
		"joins": func(n int) string { return "SELECT a FROM T" + strings.Repeat(" CROSS JOIN U", n) },
		"WITH":  func(n int) string { return withChain(n, "SELECT a FROM %s") },
	} {
		if _, err := hanasql.Parse(nest(200)); err != nil {
			t.Errorf("%s, 200 deep: %v", name, err)
		}
		for _, depth := range []int{201, 400} {
			_, err := hanasql.Parse(nest(depth))
			wantProblem(t, name, err, "200")
		}
	}
}

// withChain has n WITH queries, each of which reads the one before it.
func withChain(n int, body string) string {
	entries, last := make([]string, n), "T"
	for i := range entries {
		name := "x" + strconv.Itoa(i)
		entries[i], last = name+" AS ("+strings.ReplaceAll(body, "%s", last)+")", name
	}
	return "WITH " + strings.Join(entries, ", ") + " SELECT a FROM " + last
}

func TestWithCannotBlowUp(t *testing.T) {
	_, err := hanasql.Parse(withChain(60, "SELECT a FROM %s UNION ALL SELECT a FROM %s"))
	wantProblem(t, "a WITH that doubles 60 times", err, "the statement is too long")
}

func TestParseType(t *testing.T) {
	for text, want := range map[string]string{
		"nvarchar(10)": "String(10)", "cds.String(10)": "String(10)", "DECIMAL(9)": "Decimal(9,0)", "Decimal": "DecimalFloat",
		"hana.TINYINT": "hana.TINYINT", "double precision": "Double", "BIGINT": "Integer64", "SECONDDATE": "DateTime",
	} {
		if got, err := hanasql.ParseType(text); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}
