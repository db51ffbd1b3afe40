package sandbox

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

var (
	idOnly    = []string{"ID"}
	idAndText = []string{"ID", "SOMESTRING"}
)

func wantRows(tb testing.TB, s *Sandbox, table, want string) {
	tb.Helper()
	rows, err := s.Rows(tb.Context(), table)
	if got := strings.Join(rows.Lines(), ";"); err != nil || got != want {
		tb.Errorf("%s has %q (%v), want %q", table, got, err, want)
	}
}

func wantError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("got %v, want %q", err, want)
	}
}

// tableOf takes columns such as "ID INTEGER key".
func tableOf(name string, columns ...string) generator.Table {
	table := generator.Table{Name: name}
	for _, column := range columns {
		words := append(strings.Fields(column), "")
		table.Columns = append(table.Columns, cqn.Field{Name: words[0], Type: must(hanasql.ParseType(words[1])), Key: words[2] == "key", NotNull: words[2] == "required"})
	}
	return table
}

// flowOf maps each column of the query to the target's of the same name.
func flowOf(flow generator.Flow, sql, target string) object.Object {
	flow.Name, flow.Logic.Query, flow.Target = cmp.Or(flow.Name, "F"), must(hanasql.Parse(sql)), &object.Entity{Name: target}
	for _, column := range flow.Logic.Query.Select.Columns {
		flow.Mappings = append(flow.Mappings, object.Mapping{Source: column.Name(), Target: column.Name()})
	}
	return flow.Generate().Object
}

func TestADeltaFlowLoadsWhatChangedSinceItsWatermark(t *testing.T) {
	s, ctx := cases(t, Options{}), t.Context()
	check(t, s.Upsert(ctx, "UC2_DLT_SRC", idAndText, RowOf(1, "a"), RowOf(2, ""), RowOf(3, nil)))
	check(t, s.RunFlow(ctx, "UC2_TF"))
	wantRows(t, s, "UC2_DLT_TGT", "1|a;2|'';3|NULL")

	check(t, s.Upsert(ctx, "UC2_DLT_TGT", idAndText, RowOf(3, "only a reload mends this")))
	check(t, s.Upsert(ctx, "UC2_DLT_SRC", idAndText, RowOf(1, "b"), RowOf(4, "c")))
	check(t, s.DeleteRows(ctx, "UC2_DLT_SRC", idOnly, RowOf(2)))
	flow := must(s.Read(ctx, object.TransformationFlow, "UC2_TF"))
	check(t, s.Update(ctx, flow))
	check(t, s.RunFlow(ctx, "UC2_TF"))
	wantRows(t, s, "UC2_DLT_TGT", "1|b;3|only a reload mends this;4|c")
	marks := must(s.Query(ctx, must(hanasql.Parse(`SELECT "Change_Type" FROM "UC2_DLT_TGT_Delta" ORDER BY ID`))))
	if got := strings.Join(marks.Lines(), ""); got != "UDUI" {
		t.Errorf("change types %s", got)
	}

	check(t, errors.Join(s.Delete(ctx, flow.Type, flow.Name), s.Create(ctx, flow), s.RunFlow(ctx, "UC2_TF")))
	wantRows(t, s, "UC2_DLT_TGT", "1|b;3|NULL;4|c")
	if logs := must(s.Logs(ctx, "UC2_TF")); len(logs) != 1 {
		t.Errorf("a new flow has %d runs", len(logs))
	}
}

func TestWhetherAFirstLoadCarriesDeletes(t *testing.T) {
	for carries, want := range map[bool]string{false: "1|stale", true: ""} {
		s, ctx := cases(t, Options{FirstLoadCarriesDeletes: carries, DeletesCarryKeysOnly: true}), t.Context()
		check(t, s.Upsert(ctx, "UC2_DLT_TGT", idAndText, RowOf(1, "stale")))
		check(t, s.Upsert(ctx, "UC2_DLT_SRC", idAndText, RowOf(1, "a")))
		check(t, s.DeleteRows(ctx, "UC2_DLT_SRC", idOnly, RowOf(1)))
		check(t, s.RunFlow(ctx, "UC2_TF"))
		wantRows(t, s, "UC2_DLT_TGT", want)
		if marker := must(s.Rows(ctx, "UC2_DLT_SRC_Delta")).Lines()[0]; !strings.HasPrefix(marker, "1|NULL|D|") {
			t.Errorf("the deleted row is %s", marker)
		}
	}
}

func TestLoads(t *testing.T) {
	source := tableOf("S", "ID INTEGER key", "V NVARCHAR(9)", "N DECIMAL(9,3)").Generate().Object
	keyed := tableOf("T", "ID INTEGER key", "V NVARCHAR(3) required", "N DECIMAL(4,1)")
	keyless := tableOf("T", "ID INTEGER", "V NVARCHAR(9)", "N DECIMAL(4,1)")
	for name, test := range map[string]struct {
		target           generator.Table
		flow             generator.Flow
		sql, rows, fails string
	}{
		"upsert leaves other columns": {target: keyed, sql: "SELECT ID, V FROM S WHERE ID < 3", rows: "1|a|9.0;2|b|NULL;9|old|9.0"},
		"truncate":                    {target: keyed, flow: generator.Flow{Truncate: true}, sql: "SELECT ID, V, N FROM S WHERE ID = 2", rows: "2|b|1.9"},
		"no key appends":              {target: keyless, sql: "SELECT ID, V FROM S WHERE ID = 1", rows: "1|a|NULL;1|old|9.0;9|old|9.0"},
		"parameter":                   {target: keyed, flow: generator.Flow{Parameters: []object.Parameter{{Name: "P", Default: new("b")}}}, sql: "SELECT ID, V FROM S WHERE V = :P", rows: "1|old|9.0;2|b|NULL;9|old|9.0"},
		"reads its own target":        {target: keyed, sql: "SELECT ID + 8 AS ID, 'new' AS V FROM T", rows: "1|old|9.0;9|new|9.0;17|new|NULL"},
		"too long":                    {target: keyed, flow: generator.Flow{Truncate: true}, sql: "SELECT ID, V FROM S WHERE ID < 4", fails: "T.V: 'too long' is too long for String(3)"},
		"null":                        {target: keyed, sql: "SELECT ID, V FROM S WHERE ID <> 3", fails: "T.V: NULL is not allowed"},
		"overflow":                    {target: keyless, sql: "SELECT N * 1000 AS N FROM S", fails: "does not fit Decimal(4,1)"},
		"one key twice":               {target: keyed, sql: "SELECT 5 AS ID, 'x' AS V FROM S", fails: "two rows with the key ID = 5"},
		"unknown column":              {target: keyed, sql: "SELECT ID, V AS W FROM S", fails: "names a column that does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			s, ctx, all := InMemory(Options{}, source, test.target.Generate().Object, flowOf(test.flow, test.sql, "T")), t.Context(), []string{"ID", "V", "N"}
			defer s.Close()
			check(t, s.Upsert(ctx, "S", all, RowOf(1, "a", nil), RowOf(2, "b", "1.999"), RowOf(3, "too long", 0), RowOf(4, nil, 0)))
			check(t, s.Upsert(ctx, "T", all, RowOf(1, "old", 9), RowOf(9, "old", 9)))
			if err := s.RunFlow(ctx, "F"); test.fails != "" {
				wantError(t, err, test.fails)
			} else {
				check(t, err)
			}
			wantRows(t, s, "T", cmp.Or(test.rows, "1|old|9.0;9|old|9.0"))
		})
	}
}

func TestAFailedDeltaLoadKeepsItsWatermark(t *testing.T) {
	s, ctx := cases(t, Options{}), t.Context()
	check(t, s.Create(ctx, flowOf(generator.Flow{Delta: true}, `SELECT ID, 1 / SOMESTRING AS SOMESTRING FROM "UC2_DLT_SRC_Delta"`, "UC2_DLT_TGT_Delta")))
	check(t, s.Upsert(ctx, "UC2_DLT_SRC", idAndText, RowOf(1, 2), RowOf(2, 0)))
	wantError(t, s.RunFlow(ctx, "F"), "division by zero")
	check(t, errors.Join(s.Upsert(ctx, "UC2_DLT_SRC", idAndText, RowOf(2, 4)), s.RunFlow(ctx, "F")))
	wantRows(t, s, "UC2_DLT_TGT", "1|0.5;2|0.25")
}

func TestASharedTableStandsInForTheBridge(t *testing.T) {
	columns := []string{"DOC INTEGER key", "BUKRS NVARCHAR(4)", "Change_Type NVARCHAR(1)", "Change_Date TIMESTAMP"}
	s, ctx := cases(t, Options{}), t.Context()
	check(t, s.Create(ctx, tableOf("T_BRIDGE", columns...).Generate().Object))
	wantError(t, s.RunFlow(ctx, "TF_BRIDGE"), "put a table of that name in the folder")
	check(t, s.Create(ctx, tableOf("BRIDGE.ZSALES", columns...).Generate().Object))
	check(t, s.Upsert(ctx, "BRIDGE.ZSALES", []string{"DOC"}, RowOf(1), RowOf(2)))
	check(t, s.RunFlow(ctx, "TF_BRIDGE"))
	check(t, s.DeleteRows(ctx, "T_BRIDGE", nil, RowOf()))
	check(t, s.DeleteRows(ctx, "BRIDGE.ZSALES", []string{"DOC"}, RowOf(2)))
	check(t, s.RunFlow(ctx, "TF_BRIDGE"))
	if rows := must(s.Rows(ctx, "T_BRIDGE")).Lines(); len(rows) != 1 || !strings.HasPrefix(rows[0], "2|NULL|D|") {
		t.Errorf("the delta is %v", rows)
	}
}

func TestATableKeepsItsRowsThroughAnUpdate(t *testing.T) {
	s, ctx := InMemory(Options{}, tableOf("T", "ID INTEGER key", "V INTEGER").Generate().Object), t.Context()
	defer s.Close()
	check(t, s.Upsert(ctx, "T", []string{"ID", "V"}, RowOf(1, 2)))
	wider := tableOf("T", "ID INTEGER key", "W DATE", "V DECIMAL(9,1)").Generate().Object
	check(t, s.Update(ctx, wider))
	wantRows(t, s, "T", "1|NULL|2.0")
	check(t, errors.Join(s.Delete(ctx, wider.Type, "T"), s.Create(ctx, wider)))
	wantRows(t, s, "T", "")
}

func TestSQLScriptIsUnsupported(t *testing.T) {
	s := cases(t, Options{})
	script := generator.Flow{Name: "F", Logic: generator.Logic{Script: "RETURN SELECT 1 FROM DUMMY;"}, Target: &object.Entity{Name: "T_OR"}}
	check(t, s.Create(t.Context(), script.Generate().Object))
	if _, unsupported := errors.AsType[*Unsupported](s.RunFlow(t.Context(), "F")); !unsupported {
		t.Error("the error is not an Unsupported")
	}
}

func TestRealViewsRun(t *testing.T) {
	ran := 0
	for _, folder := range []string{"sql-views", "graphical-views", "local-tables"} {
		for _, file := range must(filepath.Glob(fixture.Export(t, folder, "*.json"))) {
			objects := fixture.Objects(t, file)
			s := InMemory(Options{}, objects...)
			for _, o := range objects {
				_, err := s.Rows(t.Context(), o.Name)
				if _, unsupported := errors.AsType[*Unsupported](err); unsupported {
					t.Log(err)
				} else if err != nil && !strings.Contains(err.Error(), "has no table or view") { // some exports lack a source
					t.Errorf("%s, %s: %v", file, o.Name, err)
				} else if err == nil && o.Type == object.View {
					ran++
				}
			}
			check(t, s.Close())
		}
	}
	if ran < 10 {
		t.Errorf("only %d views ran", ran)
	}
}
