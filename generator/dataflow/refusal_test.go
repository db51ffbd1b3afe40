package dataflow

import (
	"fmt"
	"strings"
	"testing"

	"dspgen/internal/problem"
)

func TestRefusals(t *testing.T) {
	p := map[string]string{"P": "1"}
	const misplaced = "applies parameters to the finished rows"
	script := func(columns ...Column) *Python { return &Python{File: "net.py", Columns: columns} }
	for i, c := range []struct {
		spec Spec
		says string
	}{
		{Spec{}, "nothing to read"},
		{Spec{Source: sales, Name: "DF 1"}, `"DF 1" cannot be the name of a data flow`},
		{Spec{Source: []string{"SALSE"}}, `did you mean "SALES"?`},
		{Spec{Source: []string{"SALES", "CUSTOMER"}, Columns: []string{"KUNNR"}}, `"DOC"`},
		{Spec{Source: []string{""}}, "a source is empty"},
		{Spec{Source: sales, Mode: "merge"}, `"merge" is not a mode`},
		{Spec{Source: sales, Mode: "truncate", Upsert: new(true)}, "upsert goes with the mode append"},
		{Spec{SQL: "SELECT DOC FROM SALES", Filter: "DOC = 1"}, "the SQL is the whole logic"},
		{Spec{SQL: "SELECT DOK FROM SALES"}, "sql, line 1, column 8: "},
		{Spec{Source: sales, Filter: "DOC = 1 GROUP BY DOC"}, "filter, line 1, column 9: "},
		{Spec{Source: sales, Filter: "DOK = 1"}, `did you mean "DOC"?`},
		{Spec{Source: sales, Columns: []string{"COALESCE(DOC"}}, "put an expression that has a comma in quotes"},
		{Spec{Source: sales, Columns: []string{"DISTINCT DOC"}}, "more than a column"},
		{Spec{Source: sales, Columns: []string{"DOC FROM SALES UNION SELECT 1"}}, "more than a column"},
		{Spec{Source: sales, Columns: []string{"DOC + 1"}}, "has no name"},
		{Spec{Source: sales, Joins: []Join{{Source: "CUSTOMER"}}}, "needs `on:`"},
		{Spec{Source: sales, Joins: []Join{{Source: "CUSTOMER", Type: "outer", On: "1 = 1"}}}, "not a type of join"},
		{Spec{Source: []string{"PLACES"}}, `cannot carry "SPOT"`},

		{Spec{Source: sales, Target: "KEYLESS"}, "KEYLESS has no key, so each run of DF_KEYLESS would add its rows again; give the table a key"},
		{Spec{Source: sales, Columns: []string{"BUKRS"}, Mode: "append"}, "name its keys"},
		{Spec{Source: sales, Target: "CUSTOMER"}, "rows of DF_CUSTOMER may have the same key (KUNNR) in CUSTOMER"},
		{Spec{Source: sales, Columns: []string{"KUNNR"}, Target: "CUSTOMER"}, "all but one would be lost"},
		{Spec{Source: sales, Target: "CHANGING"}, "has delta capture"},
		{Spec{Source: sales, Target: "SALES", Mode: "truncate"}, "cannot empty it first"},
		{Spec{Source: sales, Columns: []string{"DOC", "AMOUNT AS AMUONT"}, Target: "KEYED"}, `did you mean "AMOUNT"?`},
		{Spec{Source: sales, Columns: []string{"DOC"}, Target: "NOWHERE", Mode: "delete"}, `"NOWHERE" was not found`},
		{Spec{Source: []string{"KEYED"}, Target: "KEYLESS", Mode: "delete"}, `"AMOUNT" is not a column of KEYLESS`},

		{Spec{Source: sales, Parameters: p}, "the parameter P is not used"},
		{Spec{Source: sales, Filter: "DOC = :Q"}, "Q"},
		{Spec{Source: sales, Parameters: map[string]string{"A}": ""}}, "cannot be the name of a parameter"},
		{Spec{SQL: "SELECT BUKRS, SUM(AMOUNT) AS S FROM SALES WHERE KUNNR = :P GROUP BY BUKRS", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT BUKRS, MAX(KUNNR || :P) AS S FROM SALES GROUP BY BUKRS", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT COUNT(*) AS N FROM SALES WHERE :P = '1'", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT DOC, RANK() OVER (ORDER BY DOC) AS R FROM SALES WHERE KUNNR = :P", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT :P || RANK() OVER (ORDER BY DOC) AS R FROM SALES", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT DISTINCT BUKRS FROM SALES WHERE KUNNR = :P", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT DOC FROM SALES WHERE KUNNR = :P LIMIT 1", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT DOC FROM SALES WHERE KUNNR IN (SELECT KUNNR FROM CUSTOMER WHERE LAND = :P)", Parameters: p}, misplaced},
		{Spec{SQL: "SELECT DOC FROM SALES LEFT JOIN CUSTOMER ON LAND = :P", Parameters: p}, misplaced},

		{Spec{Source: sales, Python: &Python{File: "latin1.py"}}, "not in UTF-8"},
		{Spec{Source: sales, Python: script(Column{Name: "NET"})}, "needs a type"},
		{Spec{Source: sales, Python: script(Column{Name: "NET", Type: "NVARCHAR"})}, "has no length"},
		{Spec{Source: sales, Python: script(Column{Name: "NET", Type: "MONEY"})}, "the type of NET"},
		{Spec{Source: sales, Python: script(Column{Name: "*"}, Column{Name: "doc"})}, `two columns named "DOC"`},
	} {
		if c.spec.Place = "dspgen.yaml:3"; c.spec.Target == "" {
			c.spec.Target = "T"
		}
		_, err := Generate(environment(tables()), []Spec{c.spec})
		if !problem.Is(err) || !strings.HasPrefix(err.Error(), "dspgen.yaml:3: ") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("case %d: got %v, want %q", i, err, c.says)
		}
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	_, err := Generate(environment(tables()), []Spec{
		{Place: "a", Source: sales, Filter: "DOK = 1", Target: "STAGE"},
		{Place: "b", Source: []string{"STAGE"}, Target: "T"},
		{Place: "c", Source: sales, Target: "KEYLESS"},
	})
	if each := problem.Split(err); len(each) != 2 || each[0].Error()[0] != 'a' || each[1].Error()[0] != 'c' {
		t.Errorf("got %v", err)
	}
}

func BenchmarkGenerate500DataFlows(b *testing.B) {
	columns := []string{"ID* INTEGER"}
	for i := range 99 {
		columns = append(columns, fmt.Sprintf("COLUMN_%d NVARCHAR(10)", i))
	}
	objects := append(tables(), table("WIDE", columns...).Generate().Object)
	specs := make([]Spec, 500)
	for i := range specs {
		specs[i] = Spec{Source: []string{"WIDE"}, Filter: fmt.Sprint("ID > ", i), Target: fmt.Sprint("T_", i)}
	}
	b.ReportAllocs()
	for b.Loop() {
		must(Generate(environment(objects), specs))
	}
}
