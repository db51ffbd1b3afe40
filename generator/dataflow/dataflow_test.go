package dataflow

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/lint"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// table reads columns such as "ID* INTEGER", where * marks a key.
func table(name string, columns ...string) generator.Table {
	t := generator.Table{Name: name, Owner: "someone else"}
	for _, column := range columns {
		name, spelled, _ := strings.Cut(column, " ")
		name, key := strings.CutSuffix(name, "*")
		t.Columns = append(t.Columns, cqn.Field{Name: name, Type: must(hanasql.ParseType(spelled)), Key: key})
	}
	return t
}

var files = map[string]string{
	"net.py":    "\uFEFFdef transform(data):\r\n    data['NET'] = data['AMOUNT'] # \"ä\" \\ \r\n    return data\r\n",
	"other.py":  "def transform(data):\n    return data.head(1)\n",
	"latin1.py": "# \xe4\ndef transform(data):\n    return data\n",
	"big.sql":   "select doc, amount from sales where amount > 15 -- big ones",
}

// world is a sandbox with a few tables and rows.
type world struct {
	*testing.T
	box     *sandbox.Sandbox
	objects []object.Object
}

func tables() []object.Object {
	changing := table("CHANGING", "DOC* INTEGER")
	changing.DeltaCapture = true
	var objects []object.Object
	for _, t := range []generator.Table{
		table("SALES", "DOC* INTEGER", "BUKRS NVARCHAR(4)", "KUNNR NVARCHAR(10)", "AMOUNT DECIMAL(15,2)"),
		table("ARCHIVE", "AMOUNT DECIMAL(15,2)", "KUNNR NVARCHAR(10)", "BUKRS NVARCHAR(4)", "DOC* INTEGER"),
		table("CUSTOMER", "KUNNR* NVARCHAR(10)", "LAND NVARCHAR(3)"),
		table("KEYED", "DOC* INTEGER", "AMOUNT DECIMAL(15,2)"), table("KEYLESS", "DOC INTEGER"), changing,
		table("PLACES", "ID* INTEGER", "SPOT ST_POINT"),
		table("TYPES", "A* BIGINT", "B SMALLINT", "C TINYINT", "D DOUBLE", "E DATE", "F TIME", "G TIMESTAMP", "H SECONDDATE", "I BOOLEAN", "J NCLOB", "K VARBINARY(8)", "L DECIMAL"),
	} {
		objects = append(objects, t.Generate().Object)
	}
	return objects
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, objects: tables()}
	w.box = sandbox.InMemory(sandbox.Options{}, w.objects...)
	t.Cleanup(func() { _ = w.box.Close() })
	sales := "DOC BUKRS KUNNR AMOUNT"
	w.put("SALES", sales, sandbox.RowOf(1, "1000", "A", "10.00"), sandbox.RowOf(2, "1000", "B", "20.50"), sandbox.RowOf(3, "2000", "A", "30.00"), sandbox.RowOf(4, nil, nil, nil))
	w.put("ARCHIVE", sales, sandbox.RowOf(9, "2000", "B", "5.00"))
	w.put("CUSTOMER", "KUNNR LAND", sandbox.RowOf("A", "DE"), sandbox.RowOf("B", "FR"))
	w.put("KEYED", "DOC AMOUNT", sandbox.RowOf(1, "99.00"), sandbox.RowOf(7, "70.00"))
	w.put("KEYLESS", "DOC", sandbox.RowOf(7))
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) put(table, columns string, rows ...sandbox.Row) {
	w.Helper()
	w.check(w.box.Upsert(w.Context(), table, strings.Fields(columns), rows...))
}

func environment(objects []object.Object) generator.Env {
	return generator.Env{
		Catalog: object.NewCatalog(nil, objects...), Project: "p", Owner: generator.ProjectOwner("p"),
		ReadFile: func(path string) ([]byte, error) {
			if text, found := files[path]; found {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

// deploy generates, lints and creates the objects.
func (w *world) deploy(specs ...Spec) generator.Result {
	w.Helper()
	env := environment(w.objects)
	result, err := Generate(env, specs)
	w.check(err)
	w.check(must(lint.Check(result, env.Catalog, nil)).Err())
	for _, o := range result.Definitions() {
		if slices.ContainsFunc(w.objects, func(known object.Object) bool { return known.Name == o.Name }) {
			w.check(w.box.Update(w.Context(), o))
		} else {
			w.check(w.box.Create(w.Context(), o))
		}
		w.objects = append(w.objects, o)
	}
	return result
}

func (w *world) run(flows ...string) {
	w.Helper()
	for _, flow := range flows {
		w.check(w.box.RunFlow(w.Context(), flow))
	}
}

// want compares rows written as "1 a, 2 -", with - for NULL.
func (w *world) want(table, rows string) {
	w.Helper()
	var lines []string
	for _, row := range must(w.box.Rows(w.Context(), table)).Rows {
		var values []string
		for _, value := range row {
			if !value.Valid {
				value.Text = "-"
			}
			values = append(values, value.Text)
		}
		lines = append(lines, strings.Join(values, " "))
	}
	if got := strings.Join(lines, ", "); got != rows {
		w.Errorf("%s has\n%s, want\n%s", table, got, rows)
	}
}

func names(result generator.Result) string {
	var all []string
	for _, o := range result.Objects {
		all = append(all, o.Name)
	}
	return strings.Join(all, " ")
}

func find(result generator.Result, name string) generator.Generated {
	return result.Objects[slices.IndexFunc(result.Objects, func(o generator.Generated) bool { return o.Name == name })]
}

var (
	sales   = []string{"SALES"}
	amounts = []string{"DOC", "AMOUNT"}
)

func TestLogic(t *testing.T) {
	customer := Join{Source: "customer", As: "C", On: "S.KUNNR = C.KUNNR"}
	left := customer
	left.Type = "LEFT"
	for name, c := range map[string]struct {
		spec          Spec
		objects, rows string
	}{
		"copy":   {Spec{Source: []string{"CUSTOMER"}}, "T DF_T", "A DE, B FR"},
		"rename": {Spec{Source: []string{"customer"}, Columns: []string{"land AS COUNTRY, kunnr"}}, "T DF_T", "DE A, FR B"},
		"filter and calculation": {
			Spec{Source: sales, Filter: "BUKRS = '2000' OR DOC = 1 -- note", Columns: []string{"DOC", "AMOUNT * 2 AS TWICE"}},
			"T DF_T_V DF_T", "1 20.00, 3 60.00",
		},
		"inner join": {Spec{Source: sales, As: "S", Joins: []Join{customer}, Columns: []string{"DOC", "LAND"}}, "T DF_T_V DF_T", "1 DE, 2 FR, 3 DE"},
		"left join":  {Spec{Source: sales, As: "S", Joins: []Join{left}, Columns: []string{"DOC", "LAND"}}, "T DF_T_V DF_T", "1 DE, 2 FR, 3 DE, 4 -"},
		"union by name, join and aggregation": {
			Spec{Source: []string{"SALES", "ARCHIVE"}, As: "S", Joins: []Join{left}, Columns: []string{"LAND", "SUM(AMOUNT) AS TOTAL", "COUNT(*) AS N"}, GroupBy: []string{"LAND"}},
			"T DF_T_V DF_T", "- - 1, DE 40.00 2, FR 25.50 2",
		},
		"sql":      {Spec{Source: sales, SQL: "SELECT DISTINCT KUNNR"}, "T DF_T_V DF_T", "-, A, B"},
		"sql file": {Spec{SQLFile: "big.sql"}, "T DF_T_V DF_T", "2 20.50, 3 30.00"},
		"parameter in a column": {
			Spec{Source: []string{"CUSTOMER"}, Columns: []string{"KUNNR", ":tag || LAND AS TAGGED"}, Parameters: map[string]string{"tag": "it's ${X} "}},
			"T DF_T", "A it's ${X} DE, B it's ${X} FR",
		},
		"parameter beside text that looks like one": {
			Spec{Source: []string{"CUSTOMER"}, Columns: []string{"'${P}' || :P AS X"}, Parameters: map[string]string{"P": "!"}},
			"T DF_T_V DF_T", "${P}!, ${P}!",
		},
		"parameter beside a guarded call": {
			Spec{Source: sales, Columns: []string{"CASE WHEN DOC > 1 THEN :P || MOD(7, DOC - 1) END AS X"}, Parameters: map[string]string{"P": "r"}},
			"T DF_T", "-, r0, r1, r1",
		},
		"parameter alone": {Spec{Source: []string{"CUSTOMER"}, Columns: []string{":P AS X"}, Parameters: map[string]string{"P": "x"}}, "T DF_T_V DF_T", "x, x"},
		"parameter in a filter": {
			Spec{Source: sales, Columns: []string{"DOC"}, Filter: "BUKRS <> :P", Parameters: map[string]string{"P": "2000"}},
			"T DF_T_KEEP_V DF_T", "1, 2",
		},
		"parameter under OR": {
			Spec{Source: sales, Columns: []string{"DOC"}, Filter: "DOC = 4 OR BUKRS = :P AND DOC BETWEEN 2 AND 3", Parameters: map[string]string{"P": "1000"}},
			"T DF_T_KEEP_V DF_T", "2, 4",
		},
		"parameters round an aggregation": {
			Spec{
				Source: sales, Columns: []string{"BUKRS", "CAST(SUM(AMOUNT) * CAST(:RATE AS DECIMAL(3,1)) AS DECIMAL(15,2)) AS TOTAL"}, GroupBy: []string{"BUKRS"},
				Filter: "DOC BETWEEN 2 AND 9 AND BUKRS BETWEEN :LOW AND '1999' AND CASE WHEN DOC > 0 AND DOC < 9 THEN 1 END = 1", Parameters: map[string]string{"LOW": "1000", "RATE": "1.5"},
			},
			"T DF_T_V DF_T_KEEP_V DF_T", "1000 30.75",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.spec.Target = "T"
			first := w.deploy(c.spec)
			if got := names(first); got != c.objects+" p_DATA_FLOWS" {
				t.Errorf("made %s, want %s and the chain", got, c.objects)
			}
			w.run("DF_T", "DF_T")
			w.want("T", c.rows)
			for i, o := range w.deploy(c.spec).Objects {
				if string(o.JSON) != string(first.Objects[i].JSON) {
					t.Errorf("%s differs once it is deployed", o.Name)
				}
			}
		})
	}
}

func TestModes(t *testing.T) {
	two := Spec{Source: sales, Columns: amounts, Filter: "DOC <= 2"}
	docs := Spec{Source: sales, Columns: []string{"DOC"}, Filter: "DOC <= 2"}
	for name, c := range map[string]struct {
		spec         Spec
		target, mode string
		upsert       *bool
		detail, rows string
	}{
		"default on the user's table": {two, "KEYED", "", nil, "upserts into KEYED", "1 10.00, 2 20.50, 7 70.00"},
		"default on our table":        {two, "T", "", nil, "loads T, emptied first", "1 10.00, 2 20.50"},
		"append":                      {two, "T", "append", nil, "upserts into T", "1 10.00, 2 20.50"},
		"append without upsert":       {docs, "KEYLESS", "", new(false), "appends to KEYLESS", "1, 1, 2, 2, 7"},
		"truncate":                    {docs, "KEYLESS", "Truncate", nil, "loads KEYLESS, emptied first", "1, 2"},
		"delete":                      {docs, "KEYED", "delete", nil, "deletes from KEYED", "7 70.00"},
		"delete matches all columns":  {two, "KEYED", "delete", nil, "deletes from KEYED", "1 99.00, 7 70.00"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.spec.Name, c.spec.Target, c.spec.Mode, c.spec.Upsert = "DF", c.target, c.mode, c.upsert
			if detail := find(w.deploy(c.spec), "DF").Detail; detail != c.detail {
				t.Errorf("the plan says %q", detail)
			}
			w.run("DF", "DF")
			w.want(c.target, c.rows)
		})
	}
}

func TestAppendWithoutUpsertFailsOnAKey(t *testing.T) {
	w := newWorld(t)
	w.deploy(Spec{Source: sales, Columns: amounts, Target: "KEYED", Upsert: new(false)})
	if err := w.box.RunFlow(t.Context(), "DF_KEYED"); err == nil {
		t.Error("the key 1 was inserted twice")
	}
}

func TestRunsWithOtherValuesAddUp(t *testing.T) {
	w := newWorld(t)
	for _, company := range []string{"1000", "2000"} {
		w.deploy(Spec{Source: sales, Columns: amounts, Filter: "BUKRS = :P", Parameters: map[string]string{"P": company}, Target: "T"})
		w.run("DF_T")
	}
	w.want("T", "1 10.00, 2 20.50, 3 30.00")
}

func TestChainRunsFlowsAfterThoseThatFillTheirSources(t *testing.T) {
	w := newWorld(t)
	result := w.deploy(
		Spec{SQL: "SELECT SUM(AMOUNT) AS TOTAL FROM BOTH_YEARS", Target: "GRAND"},
		Spec{Name: "NEW", Source: sales, Target: "BOTH_YEARS", Keys: []string{"DOC"}},
		Spec{Name: "OLD", Source: []string{"ARCHIVE"}, Target: "BOTH_YEARS", Keys: []string{"DOC"}},
		Spec{Name: "DROP", Source: sales, Columns: []string{"DOC"}, Filter: "BUKRS = '2000'", Target: "BOTH_YEARS", Mode: "delete"},
	)
	if steps := find(result, "p_DATA_FLOWS").Dependencies(); !slices.Equal(steps, []string{"NEW", "OLD", "DROP", "DF_GRAND"}) {
		t.Fatalf("the chain runs %v", steps)
	}
	must(w.box.RunChain(t.Context(), "p_DATA_FLOWS"))
	w.want("GRAND", "35.50")
}

func TestEveryWayToReadATableWaitsForItsFlow(t *testing.T) {
	for _, reader := range []Spec{
		{Source: []string{"keyed"}},
		{SQL: "select doc from keyed"},
		{Source: sales, Filter: "DOC IN (SELECT DOC FROM KEYED)"},
		{Source: sales, Columns: []string{"(SELECT MAX(DOC) FROM Keyed) AS LAST_DOC"}},
		{Source: sales, Joins: []Join{{Source: "CUSTOMER", On: "EXISTS (SELECT 1 FROM KEYED)"}}, Columns: []string{"LAND"}},
	} {
		reader.Target = "T"
		result := must(Generate(environment(tables()), []Spec{reader, {Source: sales, Target: "KEYED"}}))
		if steps := find(result, "p_DATA_FLOWS").Dependencies(); !slices.Equal(steps, []string{"DF_KEYED", "DF_T"}) {
			t.Errorf("%+v: the chain runs %v", reader, steps)
		}
	}
}

func TestAFlowInTheUsersChainIsInNoOther(t *testing.T) {
	env := environment(tables())
	env.Scheduled = map[string]bool{"DF_T": true}
	if got := names(must(Generate(env, []Spec{{Source: sales, Target: "T"}}))); got != "T DF_T" {
		t.Errorf("made %s", got)
	}
}

func TestColumnsThatTheTargetLacksAreNoted(t *testing.T) {
	result := newWorld(t).deploy(Spec{Source: sales, Target: "KEYED"})
	if want := `DF_KEYED leaves out "BUKRS", "KUNNR", which KEYED does not have.`; !slices.Equal(result.Notes, []string{want}) {
		t.Errorf("got %q", result.Notes)
	}
}

func TestEveryTypePassesThrough(t *testing.T) {
	result := newWorld(t).deploy(Spec{Source: []string{"TYPES"}, Target: "T"})
	graph := must(find(result, "DF_T").Graph())
	var types []string
	for _, column := range graph.Columns(graph.StepsOf(object.DataProjection)[0]) {
		types = append(types, column.Type.String())
	}
	if got := strings.Join(types, " "); got != "Integer64 hana.SMALLINT hana.TINYINT Double Date Time Timestamp Timestamp Boolean String Binary(8) DecimalFloat" {
		t.Errorf("got %s", got)
	}
}

func TestPython(t *testing.T) {
	w := newWorld(t)
	result := w.deploy(Spec{
		Source: sales, Columns: amounts, Target: "T", Keys: []string{"doc"},
		Python: &Python{File: "net.py", Columns: []Column{{Name: "*"}, {Name: "NET", Type: "Decimal(17,4)"}}},
	})
	graph := must(find(result, "DF_T").Graph())
	script, _ := graph.Input(graph.Target, "inTable")
	if want := "def transform(data):\n    data['NET'] = data['AMOUNT'] # \"ä\" \\ \n    return data\n"; script.Script() != want {
		t.Errorf("the script is %q", script.Script())
	}
	for _, columns := range [][]cqn.Field{graph.Columns(script), find(result, "T").Entities()[0].Columns} {
		if !slices.Equal(cqn.FieldNames(columns), []string{"DOC", "AMOUNT", "NET"}) || columns[2].Type.String() != "Decimal(17,4)" {
			t.Errorf("the columns are %v", columns)
		}
	}
	if _, unsupported := errors.AsType[*sandbox.Unsupported](w.box.RunFlow(t.Context(), "DF_T")); !unsupported {
		t.Error("the sandbox did not say that it cannot run Python")
	}
}
