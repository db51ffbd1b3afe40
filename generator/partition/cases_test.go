package partition

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
	"dspgen/internal/userfile"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func ranges(column, list string) Options {
	return Options{Column: column, Scheme: slicing.Scheme{Ranges: strings.Split(list, ",")}}
}

func TestCases(t *testing.T) {
	for _, c := range []struct {
		flow    string
		options Options
		clones  int
		// text is in the second clone's SQL.
		text string
	}{
		{"UC2_TF", cuts("SOMESTRING", "15", "2", "3"), 5, `WHERE "SOMESTRING" >= '15' AND "SOMESTRING" < '2'`},
		{"UC2_TF", ranges("ID", "1..5,5..10,10..15,15..20,20..25,25..30,30..35"), 8, `WHERE "ID" >= 5 AND "ID" < 10`},
		{"UC2_TF", cuts("ID", "10"), 2, `WHERE "ID" >= 10`}, // a table's key needs no remainder
		{"TF_OR", cuts("BUKRS", "1000", "2500"), 4, `WHERE ("DOC" < 50 OR "DOC" > 500) AND ("BUKRS" >= '1000' AND "BUKRS" < '2500') -- note`},
		{"TF_FULL", cuts("BUKRS", "1000", "2500"), 4, `WHERE "BUKRS" >= '1000'`},
		{"TF_TOTALS", cuts("BUKRS", "1000", "2500"), 4, `"BUKRS" < '2500' GROUP BY`},
		{"TF_JOIN", values("COUNTRY", "DE", "US"), 3, `WHERE "C"."LAND" = 'US'`},
		{"TF_UNION", cuts("BUKRS", "1000", "2500"), 4, `WHERE "COMPANY" >= '1000' AND "COMPANY" < '2500'`},
	} {
		t.Run(c.flow+" "+c.options.Column, func(t *testing.T) {
			w := cases(t)
			result, err := w.split(c.flow, c.options)
			must(t, err)
			if got := len(result.Splits[0].Slices); got != c.clones {
				t.Errorf("%d clones, want %d", got, c.clones)
			}
			wantParts(t, textOf(t, result.Objects[1].Object), c.text)
			if w.keepsRows(t, result) == 0 {
				t.Error("the case has no rows")
			}
			alone, err := w.only(c.flow).split(c.flow, c.options)
			must(t, err)
			if alone.Objects[0].Name != result.Objects[0].Name {
				t.Errorf("without its tables the first clone is %s, not %s", alone.Objects[0].Name, result.Objects[0].Name)
			}
			w.keepsRows(t, alone)
		})
	}
}

func TestAColumnInAnotherLetterCaseGivesTheSameFlows(t *testing.T) {
	w := cases(t)
	for flow, column := range map[string]string{"TF_JOIN": "COUNTRY", "TF_OR": "KUNNR"} {
		exact, err := w.split(flow, cuts(column, "K"))
		must(t, err)
		lower, err := w.split(flow, cuts(strings.ToLower(column), "K"))
		must(t, err)
		if got, want := lower.Objects[0].JSON, exact.Objects[0].JSON; string(got) != string(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusedCases(t *testing.T) {
	w := cases(t).with(object.Object{Type: object.ReplicationFlow, Name: "RF", JSON: []byte(`{"replicationflows":{"RF":{}}}`)})
	for _, c := range []struct {
		flow    string
		options Options
		want    []string
	}{
		{"UC2_TF", ranges("SOMESTRING", "1..5,5..10,10..15,15..20,20..25,25..30,30..35"), []string{"10", "before"}},
		{"UC2_TF", values("Change_Type", "I"), []string{"describes the change", "These would work: ID, SOMESTRING$"}},
		{"TF_BRIDGE", cuts("BUKRS", "1000", "2500"), []string{"not a key of T_BRIDGE", "--allow-non-key", "These would work: DOC$"}},
		{"TF_TOTALS", cuts("TOTAL", "100"), []string{"GROUP BY", "These would work: BUKRS$"}},
		{"TF_JOIN", cuts("KUNNR", "K"), []string{"write S.KUNNR or C.KUNNR"}},
		{"TF_JOIN", cuts("CONTRY", "K"), []string{`did you mean "COUNTRY"?`}},
		{"RF", cuts("A", "1"), []string{"RF is a replication flow"}},
		{"TF_OR", Options{Column: "BUKRS", Lanes: -1, Generation: -1, Chain: "a b", Before: []string{"SALES"}, After: []string{"TF_OR"}},
			[]string{"--lanes", "--generation", `"a b"`, "SALES is a local table", "TF_OR a second time", "no scheme"}},
	} {
		_, err := w.split(c.flow, c.options)
		wantRefusal(t, err, c.want...)
	}
}

// Deployed flows are known by their names. If this test fails, an upgrade would reload users' data.
func TestNamesNeverChange(t *testing.T) {
	later := values("BUKRS", "1000")
	later.Generation = 1
	long := "TF_" + strings.Repeat("LONG_", 9)
	w := cases(t)
	or, _ := w.catalog().Object("TF_OR")
	w = w.with(object.Object{Type: or.Type, Name: long, JSON: []byte(strings.ReplaceAll(string(or.JSON), "TF_OR", long))})
	for _, c := range []struct {
		flow    string
		options Options
		want    string
	}{
		{"UC2_TF", cuts("SOMESTRING", "15", "2"), "UC2_TF_LT_15_FBB560CB UC2_TF_15_2_3808CD1E UC2_TF_GE_2_F4BB01FF UC2_TF_REST_F198AC53 UC2_TF_CHAIN"},
		{"TF_OR", values("BUKRS", "1000"), "TF_OR_1000_60FBB0B5 TF_OR_REST_CF64F8BF TF_OR_CHAIN"},
		{"TF_OR", values("SALES.BUKRS", "1000"), "TF_OR_1000_60FBB0B5 TF_OR_REST_CF64F8BF TF_OR_CHAIN"},
		{"TF_OR", later, "TF_OR_1000_1BE800EF TF_OR_REST_CE6F5DA2 TF_OR_CHAIN"},
		{"TF_OR", cuts("BUDAT", "2024-01-01"), "TF_OR_LT_20240101_D1227AEF TF_OR_GE_20240101_91119AD2 TF_OR_REST_E127F41F TF_OR_CHAIN"},
		{long, values("BUKRS", "1000"), "TF_LONG_LONG_LONG_LONG_LONG_L_2CA4EA_1000_0A64A4CB TF_LONG_LONG_LONG_LONG_LONG_L_2CA4EA_REST_2787A967 TF_LONG_LONG_LONG_LONG_LONG_LONG_LONG_2CA4EA_CHAIN"},
	} {
		result, err := w.split(c.flow, c.options)
		must(t, err)
		var names []string
		for _, o := range result.Objects {
			names = append(names, o.Name)
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestGoldenFiles(t *testing.T) {
	for flow, options := range map[string]Options{"TF_BRIDGE": ranges("DOC", "1..200,200..400"), "TF_FULL": values("BUKRS", "1000"), "TF_OR": values("BUKRS", "1000")} {
		result, err := cases(t).split(flow, options)
		must(t, err)
		for _, o := range []generator.Generated{result.Objects[0], result.Objects[len(result.Objects)-1]} {
			path := fixture.Root(t, "testdata", "golden", "partition", o.Name+".json")
			if *update {
				must(t, userfile.Write(path, o.Pretty()))
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != string(o.Pretty()) {
				t.Errorf("%s differs from %s (%v); run with -update if that is meant:\n%s", o.Name, path, err, o.Pretty())
			}
		}
	}
}

func TestAllElseIsCloned(t *testing.T) {
	const config = "contents.processes.sqltransform1.metadata.config."
	w := cases(t).flow(t, authored{sql: `SELECT DOC, BUKRS FROM SALES WHERE AMOUNT > 1.50`, graphical: true}).
		edited(t, "contents.future", `{"n":1.10,"big":12345678901234567890,"s":"\u00e4"}`).
		edited(t, "_meta", `{"dependencies":{}}`).
		edited(t, config+"editorSettings", `{"uiModel":"{}"}`)
	result, err := w.split("F", values("BUKRS", "it's"))
	must(t, err)
	original, clone := result.Splits[0].Flow.Object, result.Objects[0].Object
	wantParts(t, strings.Join(result.Notes, "\n"), "no diagram")
	wantParts(t, clone.Get(config+"name").Str, clone.Name+"$TRF_TV_sqltransform1")
	if where := transformPath + "query.SELECT.where"; clone.Get(where+".0.xpr").Raw != original.Get(where).Raw {
		t.Errorf("the old condition changed: %s", clone.Get(where).Raw)
	}
	for _, path := range []string{"_meta", config + "editorSettings", object.LabelKey, "contents.description", config + "name", transformPath + "query.SELECT.where"} {
		original, _ = original.Without(path)
		if strings.Contains(path, "_meta") || strings.Contains(path, "editor") {
			continue // the clone must lack these already
		}
		clone, _ = clone.Without(path)
	}
	if got, want := clone.Body().Get("@ugly").Raw, original.Body().Get("@ugly").Raw; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTargetIsEmptiedOnce(t *testing.T) {
	w, options := cases(t), cuts("BUKRS", "1000", "2500")
	options.Before, options.After, options.Lanes = []string{"TF_OR"}, []string{"TF_TOTALS"}, 2
	result, err := w.split("TF_FULL", options)
	must(t, err)
	var order []string
	for _, task := range result.Objects[len(result.Objects)-1].Chain().Tasks() {
		order = append(order, task.Activity+" "+task.Object)
	}
	if want := []string{"EXECUTE TF_OR", "DELETE_DATA T_FULL", "RUN_CHAIN TF_FULL_CHAIN_LANES", "EXECUTE TF_TOTALS"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
	wantParts(t, strings.Join(result.Notes, "\n"), "stop scheduling TF_FULL", "no longer one transaction", "empties T_FULL once")
	w.rows["T_FULL"] = []sandbox.Row{sandbox.RowOf(-1, "OLD", nil, nil, nil, nil, nil, nil)}
	if rows := w.keepsRows(t, result); rows != len(w.rows["SALES"]) {
		t.Errorf("the target has %d rows", rows)
	}
}

func TestDeleteWithKeysOnlyReachesTheTarget(t *testing.T) {
	w := cases(t)
	result, err := w.split("UC2_TF", cuts("SOMESTRING", "15", "2", "3"))
	must(t, err)
	wantParts(t, strings.Join(result.Notes, "\n"), "loads in full once")
	box := w.with(result.Definitions()...).sandbox(t, sandbox.Options{DeletesCarryKeysOnly: true})
	defer box.Close()
	runChain(t, box, "UC2_TF_CHAIN")
	must(t, box.DeleteRows(t.Context(), "UC2_DLT_SRC", []string{"ID"}, sandbox.RowOf(0), sandbox.RowOf(1)))
	must(t, box.Upsert(t.Context(), "UC2_DLT_SRC", []string{"ID", "SOMESTRING"}, sandbox.RowOf(2, "0"), sandbox.RowOf(7, "z"), sandbox.RowOf(99, nil)))
	runChain(t, box, "UC2_TF_CHAIN")
	if got, want := linesOf(t, box, "UC2_DLT_TGT"), linesOf(t, box, "UC2_DLT_SRC"); !slices.Equal(got, want) || len(got) != 59 {
		t.Errorf("the target has %v, the source %v", got, want)
	}
}

func TestLanesAndOrder(t *testing.T) {
	var clones []generator.Generated
	for i, rows := range []int64{10, 50, 10, 30, 0} {
		clones = append(clones, generator.Generated{Object: object.Object{Name: "ABCDE"[i : i+1]}, Rows: &rows})
	}
	shown := func(count int) (text string) {
		for _, lane := range intoLanes(clones, count) {
			for _, task := range lane {
				text += task.Object
			}
			text += "|"
		}
		return text
	}
	if got := shown(0) + " " + shown(2) + " " + shown(9); got != "ABCDE| BE|ACD| B|D|A|C|E|" {
		t.Errorf("by rows: %s", got)
	}
	for i := range clones {
		clones[i].Rows = nil
	}
	if got := shown(2); got != "ACE|BD|" {
		t.Errorf("without rows: %s", got)
	}

	options := values("BUKRS", "1", "2", "3")
	options.NewestFirst = true
	result, err := cases(t).split("TF_OR", options)
	must(t, err)
	for i, task := range result.Objects[4].Chain().Tasks() {
		wantParts(t, task.Object, "TF_OR_"+[]string{"3", "2", "1", "REST"}[i]+"_")
	}
}
