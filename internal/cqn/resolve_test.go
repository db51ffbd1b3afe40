package cqn_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// tables has a * after each key, and a ! after each other column that is NOT NULL.
var tables = map[string]string{
	"ITEM":  "DOC* String(10); POS* INT; KUNNR String(10); BUKRS! String(4); AMOUNT Decimal(15,2); RATE Decimal(9,5); DAY DATE; F DOUBLE; TINY TINYINT",
	"CUST":  "KUNNR* String(10); Land String(3)",
	"NUMS":  "KUNNR* INT",
	"TWINS": "id INT; ID INT",
	"LANDS": "LAND String(3)",
	"S.T":   "A INT",
}

func fieldsOf(table string) (fields []cqn.Field, err error) {
	for column := range strings.SplitSeq(tables[table], "; ") {
		if name, spelling, found := strings.Cut(column, " "); found {
			field := cqn.Field{Name: strings.TrimRight(name, "*!"), Key: strings.HasSuffix(name, "*"), NotNull: strings.HasSuffix(name, "!")}
			field.Type, err = hanasql.ParseType(spelling)
			fields = append(fields, field)
		}
	}
	return fields, err
}

func resolve(t *testing.T, text string, lenient bool) (*cqn.Resolved, error) {
	t.Helper()
	q, err := hanasql.ParseOver(text, "ITEM")
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	params := []cqn.Field{{Name: "YEAR", Type: cqn.Type{Name: "cds.Integer"}}}
	resolved, err := cqn.Resolve(q, cqn.Definitions{Fields: fieldsOf, Params: params, Lenient: lenient})
	return resolved, hanasql.Locate(text, err)
}

func each(t *testing.T, lenient bool, cases map[string]string, describe func(*cqn.Resolved) string) {
	t.Helper()
	for text, want := range cases {
		if resolved, err := resolve(t, text, lenient); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := describe(resolved); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestResolveSpellsNamesAndExpandsStars(t *testing.T) {
	each(t, false, map[string]string{
		"SELECT c.land, doc FROM ITEM JOIN CUST C ON c.kunnr = item.kunnr WHERE pos = :year ORDER BY LAND": "SELECT C.Land, DOC FROM ITEM INNER JOIN CUST AS C ON C.KUNNR = ITEM.KUNNR WHERE POS = :YEAR ORDER BY Land",
		"SELECT * EXCLUDE kunnr, land AS x FROM CUST":                                                      "SELECT Land, Land AS x FROM CUST",
		"SELECT * EXCLUDE (n.kunnr) FROM CUST, NUMS n":                                                     "SELECT CUST.KUNNR, CUST.Land FROM CUST CROSS JOIN NUMS AS n",
		"SELECT N.*, S.T.a FROM S.T, NUMS n":                                                               "SELECT n.KUNNR, S.T.A FROM S.T CROSS JOIN NUMS AS n",
		"SELECT id, ID FROM TWINS":                                                                         "SELECT id, ID FROM TWINS",
		"SELECT F(q => land) FROM CUST WHERE EXISTS (SELECT * FROM NUMS WHERE kunnr = land)":               "SELECT F(q => Land) FROM CUST WHERE EXISTS ( SELECT KUNNR FROM NUMS WHERE KUNNR = Land )",
	}, func(r *cqn.Resolved) string {
		return strings.ReplaceAll(strings.Join(strings.Fields(r.Query.SQL()), " "), `"`, "")
	})
}

func TestTypes(t *testing.T) {
	cases := map[string]string{}
	for expression, want := range map[string]string{
		"'FR-' || DOC": "String(13)!", "'#' || POS": "String(12)!", "'😀'": "String(2)!", "LEFT(DOC, 4)": "String(4)!", "LPAD(KUNNR, 18, '0')": "String(18)",
		"REPLACE(BUKRS, '0', 'xy')": "String(8)!", "TRIM(LEADING '0' FROM DOC)": "String(10)!", "CAST(AMOUNT AS NVARCHAR)": "String(17)",
		"POS + 1": "Integer!", "TINY * TINY": "Integer", "POS + 3000000000": "Integer64!", "-AMOUNT": "Decimal(15,2)", "1.50": "Decimal(3,2)!", "1e3": "Double!",
		"AMOUNT + RATE": "Decimal(19,5)", "AMOUNT * RATE": "Decimal(24,7)", "AMOUNT * 100": "Decimal(18,2)", "AMOUNT * AMOUNT * AMOUNT": "DecimalFloat",
		"7 / 2": "Decimal(7,6)!", "AMOUNT / RATE": "Decimal(30,12)", "AMOUNT * F": "Double", "DOC + 1": "DecimalFloat!", "CEIL(RATE)": "Decimal(10,5)", "ABS(DOC)": "DecimalFloat!",
		"SUM(AMOUNT)": "Decimal(38,2)", "SUM(POS)": "Integer64", "AVG(POS)": "DecimalFloat", "COUNT(*)": "Integer64!", "MAX(DAY)": "Date",
		"ROW_NUMBER() OVER ()": "Integer64!", "LAG(POS, 1, 0.5) OVER ()": "Decimal(11,1)", "COALESCE(AMOUNT, 0)": "Decimal(15,2)!", "COALESCE(DAY, '9999-12-31')": "Date!",
		"CASE WHEN POS = 1 THEN 'Valid' ELSE 'Invalid' END": "String(7)!", "CASE POS WHEN 1 THEN NULL WHEN 2 THEN RATE END": "Decimal(9,5)",
		"CASE DOC WHEN 'A' THEN 0 WHEN 'B' THEN POS ELSE RATE END": "Decimal(15,5)", "MAP(DOC, 'A', 1, 'B', 1000, 0.5)": "Decimal(5,1)",
		"ADD_DAYS(DAY, 1)": "Date", "YEAR(CURRENT_DATE)": "Integer!", "(SELECT MAX(Land) FROM CUST)": "String(3)", ":YEAR": "Integer",
		"NULL": "", "DAY + 1": "", "UNHEARD_OF(POS)": "", "CAST(UNHEARD_OF(POS) AS DATE)": "Date",
	} {
		cases["SELECT "+expression+" FROM ITEM"] = want
	}
	cases["SELECT x FROM (SELECT NULL AS x FROM CUST) UNION ALL SELECT DOC FROM ITEM UNION ALL SELECT BUKRS FROM ITEM"] = "String(10)"
	cases["SELECT POS FROM ITEM UNION SELECT 0.25 FROM CUST"] = "Decimal(12,2)!"
	cases["SELECT c.KUNNR FROM ITEM LEFT JOIN CUST c ON 1 = 1"] = "String(10)"
	cases["SELECT KUNNR WHERE POS > 0 AND KUNNR IS NOT NULL"] = "String(10)!"
	cases["SELECT KUNNR WHERE POS > 0 OR KUNNR IS NOT NULL"] = "String(10)"
	each(t, false, cases, func(r *cqn.Resolved) string {
		return r.Columns[0].Type.String() + map[bool]string{true: "!"}[r.Columns[0].NotNull]
	})
}

func TestKeysAreProvenOrAbsent(t *testing.T) {
	each(t, false, map[string]string{
		"SELECT *": "DOC POS", "SELECT DOC, AMOUNT": "", "SELECT DOC WHERE POS = 1": "DOC", "SELECT DOC WHERE POS = :YEAR": "", "SELECT DOC WHERE POS = 1 OR POS = 2": "",
		"SELECT POS WHERE DOC = 1": "", "SELECT 'X-' || DOC AS D, POS": "D POS", "SELECT BUKRS || DOC AS D, POS": "", "SELECT UPPER(DOC) AS D, POS": "",
		"SELECT BUKRS, SUM(AMOUNT) GROUP BY BUKRS": "BUKRS", "SELECT KUNNR, COUNT(*) GROUP BY KUNNR": "", "SELECT BUKRS GROUP BY BUKRS, DOC": "",
		"SELECT LEFT(DOC, 2) AS D GROUP BY left(ITEM.DOC, 2)": "D", "SELECT MAX(DOC) AS DOC, MAX(POS) AS POS": "",
		"SELECT DISTINCT BUKRS": "BUKRS", "SELECT DISTINCT BUKRS, KUNNR": "",
		"SELECT DOC, POS, Land FROM ITEM i LEFT JOIN CUST c ON c.KUNNR = i.KUNNR":        "DOC POS",
		"SELECT DOC, POS FROM CUST c JOIN ITEM i ON c.KUNNR = i.KUNNR":                   "DOC POS",
		"SELECT DOC, POS FROM CUST c LEFT JOIN ITEM i ON c.KUNNR = i.KUNNR":              "",
		"SELECT DOC, POS FROM ITEM i LEFT MANY TO ONE JOIN CUST c ON c.Land = i.BUKRS":   "",
		"SELECT DOC, POS FROM ITEM i JOIN CUST c ON c.KUNNR = i.POS":                     "",
		"SELECT DOC, POS FROM ITEM i JOIN CUST c ON c.KUNNR = c.Land":                    "",
		"SELECT DOC, POS, c.KUNNR FROM ITEM i, CUST c":                                   "DOC POS KUNNR",
		"SELECT * FROM CUST UNION ALL SELECT * FROM CUST":                                "",
		"SELECT * FROM CUST UNION SELECT * FROM CUST":                                    "",
		"SELECT * FROM (SELECT * FROM CUST EXCEPT SELECT * FROM CUST WHERE Land = 'DE')": "KUNNR",
	}, func(r *cqn.Resolved) string { return strings.Join(cqn.KeyNames(r.Fields()), " ") })
}

func TestOrigins(t *testing.T) {
	doubling := strings.Repeat("SELECT x + x AS x FROM (", 80) + "SELECT POS AS x FROM ITEM" + strings.Repeat(")", 80)
	each(t, true, map[string]string{
		"SELECT y FROM (SELECT Land AS y FROM ITEM LEFT JOIN CUST ON 1 = 1)": "CUST.Land optional",
		"SELECT s.DOC FROM (SELECT * FROM ITEM) s RIGHT JOIN CUST ON 1 = 1":  "ITEM.DOC optional",
		"SELECT DOC FROM ITEM UNION ALL SELECT Land || KUNNR FROM CUST":      "ITEM.DOC, CUST.Land computed, CUST.KUNNR computed",
		"SELECT (SELECT MAX(Land) FROM CUST) FROM ITEM":                      "CUST.Land computed",
		"SELECT s.x FROM (SELECT * FROM UNKNOWN) s":                          "UNKNOWN.x",
		"SELECT x FROM CUST FULL JOIN UNKNOWN ON 1 = 1":                      "UNKNOWN.x optional",
		"SELECT x FROM UNKNOWN, UNHEARD_OF":                                  "?.x",
		"SELECT 1 FROM ITEM":                                                 "", doubling: "ITEM.POS computed",
	}, func(r *cqn.Resolved) string {
		var origins []string
		for _, origin := range r.Origins(0) {
			source := "?"
			if origin.Input != nil {
				source = origin.Input.Source.Name
			}
			origins = append(origins, source+"."+origin.Column+map[bool]string{true: " computed"}[origin.Computed]+map[bool]string{true: " optional"}[origin.NullSupplying])
		}
		return strings.Join(origins, ", ")
	})
}

func TestResolveRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT DOC,\n  BUKR":          `line 2, column 3: "BUKR" is not a column of ITEM; did you mean "BUKRS"?`,
		"SELECT a, b FROM NOWHERE":     `"NOWHERE" was not found`,
		"SELECT KUNNR FROM ITEM, CUST": `write "ITEM"."KUNNR" or "CUST"."KUNNR"`,
		`SELECT 1 FROM CUST WHERE EXISTS (SELECT 1 FROM LANDS WHERE LAND = "Land")`: `"Land" is ambiguous; write "LANDS"."LAND" or "CUST"."Land"`,
		"SELECT Id FROM TWINS":                                  `"Id" is ambiguous`,
		"SELECT ITEM.DOC FROM ITEM i":                           `it has the alias "i"`,
		"SELECT 1 FROM CUST, CUST":                              `"CUST" stands for two sources`,
		"SELECT * EXCLUDE Lnad FROM CUST":                       `did you mean "Land"?`,
		"SELECT * EXCLUDE KUNNR FROM NUMS":                      "EXCLUDE leaves no column",
		"SELECT * EXCLUDE (KUNNR), * EXCLUDE (KUNNR) FROM NUMS": "EXCLUDE leaves no column",
		"SELECT DOC WHERE POS = :YEA":                           `did you mean "YEAR"?`,
		"SELECT POS + 1 AS n WHERE n > 1":                       `"n" is an alias`,
		"SELECT LEFT(DOC, 1) AS d GROUP BY d":                   `"d" is an alias`,
		"SELECT UPPER(NOTHING) AS NOTHING":                      `"NOTHING" is not a column`,
		"SELECT BUKRS GROUP BY 1":                               "takes no position",
		"SELECT DOC, SUM(AMOUNT) GROUP BY BUKRS":                `"DOC" is neither grouped nor aggregated`,
		"SELECT DOC WHERE SUM(AMOUNT) > 0":                      "filter on it with HAVING",
		"SELECT DOC WHERE RANK() OVER (ORDER BY POS) = 1":       "compute RANK in a subselect",
		"SELECT ROW_NUMBER(), DOC":                              "ROW_NUMBER needs a window",
		"SELECT CONCAT(DOC, '-', POS)":                          "join more with ||",
		"SELECT Land FROM (SELECT * FROM CUST, NUMS)":           `two columns of this subselect are named "KUNNR"`,
		"SELECT DOC, POS UNION SELECT Land FROM CUST":           "has 1 column, and the first has 2",
		"SELECT DAY UNION SELECT POS":                           "is Integer here and Date in the first",
		"SELECT Land, KUNNR FROM CUST UNION SELECT * FROM CUST": `"KUNNR" would land in "Land"`,
	} {
		if _, err := resolve(t, text, false); !problem.Is(err) || len(problem.Split(err)) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant only %s", text, err, want)
		}
		if _, err := resolve(t, text, true); err != nil {
			t.Errorf("%s, lenient: %v", text, err)
		}
	}
}

func TestStarsCannotBlowUp(t *testing.T) {
	doubled := func(n int) string {
		return strings.Repeat("SELECT *, * FROM (", n) + "SELECT * FROM ITEM" + strings.Repeat(")", n)
	}
	for _, text := range []string{doubled(60), "WITH x AS (" + doubled(8) + ") SELECT 1 FROM x" + strings.Repeat(" UNION SELECT 1 FROM x", 500)} {
		if _, err := resolve(t, text, true); !problem.Is(err) || !strings.Contains(err.Error(), "name those that you need") {
			t.Errorf("got %.200v", err)
		}
	}
}

func TestAFailureToReadDefinitionsIsNoProblemOfTheQuery(t *testing.T) {
	offline := errors.New("offline")
	q, _ := hanasql.Parse("SELECT a FROM T")
	if _, err := cqn.Resolve(q, cqn.Definitions{Fields: func(string) ([]cqn.Field, error) { return nil, offline }}); !errors.Is(err, offline) || problem.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestResolveBindsTheCases(t *testing.T) {
	catalog := fixture.Cases(t)
	for _, name := range []string{"TF_FULL", "TF_JOIN", "TF_OR", "TF_TOTALS", "TF_UNION", "UC2_TF"} {
		o, _ := catalog.Object(name)
		flow, _ := o.Flow()
		q, _ := flow.Input.Entity.Query()
		resolved, err := cqn.Resolve(q, cqn.Definitions{Fields: catalog.Fields})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, declared := range flow.Input.Entity.Columns {
			if got := resolved.Columns[i]; got.Name != declared.Name || got.Type.Name == "" || len(resolved.Origins(i)) == 0 && got.Type.Family() != cqn.FamilyInteger {
				t.Errorf("%s: column %d is %s %s from %v, want %s", name, i, got.Name, got.Type, resolved.Origins(i), declared.Name)
			}
		}
	}
}

func TestLenientResolveTakesEveryExportedTree(t *testing.T) {
	files, _ := filepath.Glob(fixture.Export(t, "*-views", "*.json"))
	trees := 0
	for _, file := range files {
		for _, o := range fixture.Objects(t, file) {
			for _, entity := range o.Entities() {
				q, err := entity.Query()
				if err != nil {
					continue
				}
				if _, err := cqn.Resolve(q, cqn.Definitions{Lenient: true}); err != nil {
					t.Errorf("%s: %v", entity.Name, err)
				}
				trees++
			}
		}
	}
	if trees < 10 {
		t.Errorf("only %d trees were read", trees)
	}
}
