package generator

import (
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func catalogWithViews(t *testing.T) *object.Catalog {
	catalog := fixture.Cases(t)
	catalog.Add(object.Object{Type: object.View, Name: "V_YEAR", JSON: []byte(`{"definitions": {"V_YEAR": {"kind": "entity",
		"params": {"YEAR": {"type": "cds.Integer"}}, "elements": {"CODE": {"type": "cds.String", "notNull": true}}}}}`)})
	return catalog
}

func TestCompileWritesNamesAsDefined(t *testing.T) {
	logic, err := Compile(Statement{
		SQL:     "select distinct code from (select * from v_year(year: :p)) where exists (select 1 from sales, dummy) -- note",
		Catalog: catalogWithViews(t), Parameters: []object.Parameter{{Name: "P"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = `SELECT DISTINCT "CODE" FROM ( SELECT "CODE" FROM "V_YEAR"(YEAR: :P) ) AS "SUBSELECT_1" WHERE EXISTS ( SELECT 1 FROM "SALES" CROSS JOIN "DUMMY" )`
	if got := strings.Join(strings.Fields(logic.Query.SQL()), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := logic.Columns[0]; got.Key || got.NotNull || got.Type != (cqn.Type{Name: "cds.String", Length: cqn.MaxTextLength}) {
		t.Errorf("a view's notNull must not make a key: %+v", got)
	}
}

func TestCompileRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT DOC FROM SALS":                         `line 1, column 17: "SALS" was not found; did you mean "SALES"?`,
		"SELECT * FROM V_YEAR":                         `V_YEAR needs its parameter YEAR; write "V_YEAR"(YEAR: 'value')`,
		"SELECT * FROM V_YEAR(YEA: 1)":                 `did you mean "YEAR"?`,
		"SELECT DOC, AMOUNT * 2 FROM SALES":            "line 1, column 13: this column has no name",
		"SELECT *, 'x' AS doc FROM SALES":              `two columns are named "doc"`,
		"SELECT AMOUNT > 0 AS P FROM SALES":            "a condition is not a value",
		"SELECT NULL AS N FROM SALES":                  `the type of "N" cannot be inferred; write CAST`,
		"SELECT 1 + COALESCEE(AMOUNT) AS A FROM SALES": `since COALESCEE is not known; write CAST(... AS type) around it; did you mean "COALESCE"?`,
		"SELECT CURRENT_DATE - 1 AS D FROM SALES":      "write ADD_DAYS",
	} {
		if _, err := Compile(Statement{SQL: text, Catalog: catalogWithViews(t)}); !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}
