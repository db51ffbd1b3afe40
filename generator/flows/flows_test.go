package flows

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func environment(catalog *object.Catalog, files map[string]string) generator.Env {
	return generator.Env{Catalog: catalog, Project: "P", Owner: "us", ReadFile: func(path string) ([]byte, error) {
		if content, found := files[path]; found {
			return []byte(content), nil
		}
		return nil, problem.Place(path).Errorf("%w", fs.ErrNotExist)
	}}
}

func fromCSV(catalog *object.Catalog, flows, mappings string) (generator.Result, error) {
	files := map[string]string{"f.csv": flows, "m.csv": "Flow;Target Column;Expression\n" + mappings}
	return Generate(environment(catalog, files), []Spec{{Sheet: "f.csv", Mappings: "m.csv"}})
}

func mustGenerate(t *testing.T, catalog *object.Catalog, flows, mappings string) generator.Result {
	t.Helper()
	result, err := fromCSV(catalog, flows, mappings)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func find(t *testing.T, result generator.Result, name string) object.Object {
	t.Helper()
	i := slices.IndexFunc(result.Objects, func(o generator.Generated) bool { return o.Name == name })
	if i < 0 {
		t.Fatalf("%s was not generated", name)
	}
	return result.Objects[i].Object
}

// flowOf also wants the flow's text to parse to its tree.
func flowOf(t *testing.T, result generator.Result, name string) *object.Flow {
	t.Helper()
	flow, err := find(t, result, name).Flow()
	if err != nil {
		t.Fatal(err)
	}
	tree, treeErr := flow.Input.Entity.Query()
	text, textErr := hanasql.Parse(flow.Input.Entity.SQL)
	if treeErr != nil || textErr != nil || tree.SQL() != text.SQL() {
		t.Fatalf("the text and the tree of %s differ: %v, %v\n%s", name, treeErr, textErr, flow.Input.Entity.SQL)
	}
	return flow
}

func sqlOf(flow *object.Flow) string { return strings.Join(strings.Fields(flow.Input.Entity.SQL), " ") }

func columnsOf(entity *object.Entity) string {
	var words []string
	for _, column := range entity.Columns {
		if words = append(words, column.Name+" "+column.Type.String()); column.Key {
			words[len(words)-1] += " key"
		}
	}
	return strings.Join(words, ", ")
}

func tasksOf(t *testing.T, result generator.Result, chain string) string {
	return strings.Join(find(t, result, chain).Dependencies(), " ")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// moreCases adds the kinds of source and target that the cases lack.
func moreCases(t *testing.T) *object.Catalog {
	const elements = `"elements":{"DOC":{"type":"cds.Integer","key":true},"RECORDMODE":{"type":"cds.String","length":1}}`
	const remote = `"@DataWarehouse.remote.entity":"X",`
	objects, err := object.Parse([]byte(`{"definitions":{
		"REMOTE":{"kind":"entity",` + remote + elements + `},
		"BRIDGE.ZSTOCK":{"kind":"entity",` + remote + elements + `,"params":{"REQTSN_LOW":{},"REQTSN_HIGH":{},"EXTRACTION_MODE":{}}},
		"HR.STAFF":{"kind":"entity","@cds.persistence.exists":true,` + elements + `},
		"OPEN_SQL":{"kind":"entity","@DataWarehouse.external.schema":"S#U","@DataWarehouse.external.entity":"T",` + elements + `},
		"V":{"kind":"entity",` + elements + `,"params":{"YEAR":{"type":"cds.String","default":"2025"}},"query":{"SELECT":{"from":{"ref":["T_OR"]}}}},
		"V_ASKS":{"kind":"entity",` + elements + `,"params":{"YEAR":{"type":"cds.String"}},"query":{"SELECT":{"from":{"ref":["T_OR"]}}}},
		"SMALL":{"kind":"entity","elements":{"DOC":{"type":"cds.Integer","key":true},"AMOUNT":{"type":"cds.Decimal","precision":9,"scale":1}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	catalog := fixture.Cases(t)
	catalog.Add(objects...)
	return catalog
}

func TestAFlowForEachRealLocalTable(t *testing.T) {
	tables := slices.DeleteFunc(fixture.Objects(t, fixture.Export(t, "local-tables")), func(o object.Object) bool { return o.Type != object.LocalTable })
	if len(tables) < 5 {
		t.Fatalf("only %d tables", len(tables))
	}
	for _, table := range tables {
		source := table.Entities()[0]
		for _, load := range []string{"Full", "Delta"} {
			if load == "Delta" && !source.CapturesDelta() {
				continue
			}
			result := mustGenerate(t, object.NewCatalog(nil, table), "Source;Target;Load\n"+table.Name+";COPY;"+load, "")
			flow, halves := flowOf(t, result, "TF_COPY"), find(t, result, "COPY").Entities()
			equal(t, columnsOf(halves[0]), columnsOf(source))
			read := source.Name
			if flow.Delta {
				read = source.DeltaTable
			}
			written := halves[len(halves)-1]
			equal(t, fmt.Sprint(flow.Sources(), flow.Target.Entity.Name, len(flow.Mappings)), fmt.Sprint([]string{read}, written.Name, len(written.Columns)))
			if flow.Delta != (load == "Delta") || flow.Delta != (written.Changes != nil) || flow.Truncate != (cqn.KeyNames(source.Columns) == nil) {
				t.Errorf("%s, %s: delta %v, truncate %v", table.Name, load, flow.Delta, flow.Truncate)
			}
		}
	}
}

func TestSources(t *testing.T) {
	result := mustGenerate(t, moreCases(t), "Source;Target\nhr.staff;A\nOPEN_SQL;B\nV;C\nUC2_DLT_SRC_Delta;D", "")
	for flow, from := range map[string]string{"TF_A": `"HR.STAFF"`, "TF_B": `"OPEN_SQL"`, "TF_C": `"V"(YEAR: '2025')`, "TF_D": `"UC2_DLT_SRC"`} {
		_, got, _ := strings.Cut(sqlOf(flowOf(t, result, flow)), " FROM ")
		equal(t, got, from)
	}
}

func TestMappingsAndFilter(t *testing.T) {
	result := mustGenerate(t, fixture.Cases(t),
		"Source;Target;Filter;Keys\nSALES_OLD;t_or;company = 'O''X' or belnr > 1 -- old ones\nSALES_OLD;NEW;;belnr, cur",
		"tf_t_or;DOC;belnr\nTF_T_OR;bukrs;NULL\nTF_NEW;CUR;'EUR'\nTF_NEW;COMPANY;-\nTF_NEW;value;CAST(VALUE AS INTEGER)")
	equal(t, sqlOf(flowOf(t, result, "TF_T_OR")),
		`SELECT "BELNR" AS "DOC", CAST(NULL AS NVARCHAR(4)) AS "bukrs" FROM "SALES_OLD" WHERE "COMPANY" = 'O''X' OR "BELNR" > 1`)
	equal(t, fmt.Sprint(flowOf(t, result, "TF_T_OR").Mappings), "[{DOC DOC} {bukrs BUKRS}]")
	equal(t, columnsOf(find(t, result, "NEW").Entities()[0]), "BELNR Integer key, VALUE Integer, CUR String(3) key")
	if slices.ContainsFunc(result.Objects, func(o generator.Generated) bool { return o.Name == "T_OR" }) {
		t.Error("the user's table is among the objects")
	}
}

func TestRowsNeverOverwriteEachOtherUnasked(t *testing.T) {
	const lost, header = "all but one would be lost", "Source;Target;Keys;Filter;Flow\n"
	for _, c := range []struct{ rows, mappings, refusal string }{
		{"SALES;CUSTOMER", "", "B2: rows of TF_CUSTOMER may have the same key (KUNNR) in CUSTOMER"},
		{"SALES;CUSTOMER;KUNNR", "", ""},
		{"CUSTOMER;T", "TF_T;KUNNR;LEFT(KUNNR, 3)", lost},
		{"CUSTOMER;T", "TF_T;KUNNR;('X')", lost},
		{"CUSTOMER;T;KUNNR", "TF_T;KUNNR;LEFT(KUNNR, 3)", ""},
		{"CUSTOMER;T", "TF_T;KUNNR;'DE-' || KUNNR", ""},
		{"BY_CLIENT;CUSTOMER", "TF_CUSTOMER;KUNNR;PARTNER", lost},
		{"BY_CLIENT;CUSTOMER;;MANDT = '100'", "TF_CUSTOMER;KUNNR;PARTNER", ""},
		{"SALES;T\nT_OR;T;;;F", "", "B3: TF_T and F both fill T, where rows with the same key (DOC) replace each other"},
		{"SALES;T;DOC\nT_OR;T;;;F", "", "both fill T"},
		{"SALES;T;DOC\nT_OR;T;DOC;;F", "", ""},
	} {
		catalog, text := fixture.Cases(t), cqn.Type{Name: "cds.String", Length: 3}
		catalog.Add(generator.Table{Name: "BY_CLIENT", Columns: []cqn.Field{{Name: "MANDT", Type: text, Key: true}, {Name: "PARTNER", Type: text, Key: true}}}.Generate().Object)
		if _, err := fromCSV(catalog, header+c.rows, c.mappings); (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%q with %q: got %v", c.rows, c.mappings, err)
		}
	}
}

func TestADescriptionIsOneCleanLine(t *testing.T) {
	result := mustGenerate(t, fixture.Cases(t), "Source;Target;Description\nSALES;A;\"Belege\n\afu\u0308r  Köln\"", "")
	equal(t, generator.Unmarked(find(t, result, "TF_A").Label()), "Belege für Köln")
}

func TestExcelReadsAListAsANumberOrADate(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	err := errors.Join(
		book.SetSheetRow("Sheet1", "A1", &[]string{"Source", "Target", "Partition Column", "Cuts"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{"SALES", "A", "DOC", 1000.2}), // typed as 1000,2000
		book.SetSheetRow("Sheet1", "A3", &[]any{"SALES", "B", "BUDAT", time.Date(2024, 12, 31, 0, 0, 0, 0, time.UTC)}),
	)
	saved, failure := book.WriteToBuffer()
	if err != nil || failure != nil {
		t.Fatal(err, failure)
	}
	result, err := Generate(environment(fixture.Cases(t), map[string]string{"f.xlsx": saved.String()}), []Spec{{Sheet: "f.xlsx"}})
	equal(t, fmt.Sprint(err), "f.xlsx, Sheet1!D2: Excel has read this list as the number 1000.2; format the cell as text, and type it again")
	equal(t, result.Splits[0].Slices[0].Filter, `"BUDAT" < '2024-12-31'`)
}

func TestChainsFollowWavesAndSources(t *testing.T) {
	result := mustGenerate(t, moreCases(t), `Source;Target;Wave;Chain;Active;Filter;Partition Column;Cuts
SALES;LAST;;;x
V;READS_VIEW;1;;x
SALES;T_OR;3;;x
SALES;SPLIT;2;;x;;doc;5
SALES;LOOKS_UP;1;;x;DOC IN (SELECT DOC FROM SPLIT)
NOWHERE;OFF;one;;
SALES;OTHER;;Night;x
SALES;OTHER2;;NIGHT;x`, "TF_OFF;NOTHING;(")
	equal(t, tasksOf(t, result, "P_ALL"), "TF_SPLIT_CHAIN TF_LOOKS_UP TF_T_OR TF_READS_VIEW TF_LAST")
	equal(t, tasksOf(t, result, "Night"), "TF_OTHER TF_OTHER2")
}

func TestTemplates(t *testing.T) {
	catalog := moreCases(t)
	bridge, _ := catalog.Object("TF_BRIDGE")
	bridge, _ = bridge.With("contents.metadata.runtime", []byte(`"HANA"`))
	catalog.Add(bridge)
	result := mustGenerate(t, catalog, "Source;Target;Template;Filter\nBRIDGE.ZSTOCK;A;TF_BRIDGE\nBRIDGE.ZSALES;B;TF_BRIDGE\nT_UNION;C;TF_OR;DOC < 9\nSALES;T_FULL;TF_FULL\nSALES;E;TF_FULL",
		"TF_A;Change_Type;CASE RECORDMODE WHEN 'D' THEN 'D' ELSE 'A' END")
	for _, name := range []string{"TF_A", "TF_B"} {
		flow := flowOf(t, result, name)
		equal(t, flow.Object.Get("contents.parameters").Raw, bridge.Get("contents.parameters").Raw)
		equal(t, fmt.Sprint(flow.Delta, flow.Object.Get("contents.metadata.runtime"), flow.Input.Entity.Name), "true HANA"+name+"$TRF_TV_sqltransform1")
		if !strings.HasSuffix(sqlOf(flow), "(REQTSN_LOW: :REQTSN_LOW, REQTSN_HIGH: :REQTSN_HIGH, EXTRACTION_MODE: :EXTRACTION_MODE)") {
			t.Error(sqlOf(flow))
		}
	}
	equal(t, fmt.Sprint(flowOf(t, result, "TF_A").Sources(), flowOf(t, result, "TF_A").Mappings), "[BRIDGE.ZSTOCK] [{DOC DOC} {RECORDMODE RECORDMODE} {Change_Type Change_Type}]")
	original, _ := catalog.Object("TF_OR")
	template, _ := original.Flow()
	query, _ := template.Input.Entity.Query()
	equal(t, sqlOf(flowOf(t, result, "TF_C")), `SELECT "DOC", "BUKRS" FROM "T_UNION" WHERE (`+cqn.SQL(query.Select.Where...)+`) AND ("DOC" < 9)`)
	if flowOf(t, result, "TF_T_FULL").Truncate || !flowOf(t, result, "TF_E").Truncate {
		t.Error("a template's truncate must empty our table, and not the user's")
	}
}

func TestTemplatesWithoutSQL(t *testing.T) {
	catalog := fixture.Cases(t)
	sql, _ := catalog.Object("TF_FULL")
	const process = "contents.processes.sqltransform1"
	graphical, _ := sql.With(process+".component", []byte(`"`+object.ViewTransform+`"`))
	graphical, _ = graphical.With(process+".metadata.config.editorSettings", []byte(`{"uiModel":"old diagram"}`))
	wired, _ := sql.With(process+".component", []byte(`"`+object.SourceTable+`"`))
	wired, _ = wired.With(process+".metadata.config.name", []byte(`"SALES"`))
	for _, template := range []object.Object{graphical, wired} {
		catalog.Add(template)
		flow := flowOf(t, mustGenerate(t, catalog, "Source;Target;Template\nT_OR;A;TF_FULL", ""), "TF_A")
		equal(t, flow.Input.Component+" "+sqlOf(flow), object.SQLTransform+` SELECT "DOC", "BUKRS" FROM "T_OR"`)
		if strings.Contains(string(flow.Object.JSON), "old diagram") {
			t.Error("the clone has the template's diagram")
		}
	}
}

func TestATemplatesCalculatedColumnsCarryOver(t *testing.T) {
	catalog := moreCases(t)
	catalog.Add(mustGenerate(t, catalog, "Source;Target;Flow\nOPEN_SQL;FIRST;MODEL", "MODEL;MODE;LOWER(RECORDMODE)").Definitions()...)
	result := mustGenerate(t, catalog, "Source;Target;Template\nHR.STAFF;A;MODEL", "")
	equal(t, sqlOf(flowOf(t, result, "TF_A")), `SELECT "DOC", "RECORDMODE", LOWER("RECORDMODE") AS "MODE" FROM "HR.STAFF"`)
	result = mustGenerate(t, catalog, "Source;Target;Template\nT_OR;C;MODEL", "TF_C;MODE;-")
	equal(t, sqlOf(flowOf(t, result, "TF_C")), `SELECT "DOC", "BUKRS" FROM "T_OR"`)
	if _, err := fromCSV(catalog, "Source;Target;Template\nSALES;B;MODEL", ""); err == nil || !strings.Contains(err.Error(), `C2: the column "MODE" of MODEL does not fit SALES`) {
		t.Error(err)
	}
}

func TestEachMistakeIsReportedOnceAtItsCell(t *testing.T) {
	for _, c := range []struct{ header, rows, mappings, want string }{
		{"", "/BIC/SALES;A\nA;B", "", `f.csv, A2: "/BIC/SALES" was not found; did you mean "SALES"?`},
		{"", ";A", "", "A2: the source is missing"},
		{"", "SALES;", "", "B2: the target is missing"},
		{"", "REMOTE;A", "", "A2: REMOTE is a remote table"},
		{"", "V_ASKS;A", "", "A2: V_ASKS needs the input parameter YEAR"},
		{"", "SALES;V", "", "B2: V is a view"},
		{"", "SALES;SMALL", "", `B2: "AMOUNT" is Decimal(15,2) in TF_SMALL and Decimal(9,1) in SMALL: values would be cut`},
		{"", "CUSTOMER;T_OR", "", `B2: T_OR needs a value for "DOC"`},
		{"", "SALES;T_TOTALS", "", "B2: T_TOTALS has no key"},
		{"", "SALES;A\nT_OR;A", "", "B3: TF_A is also the name of the flow at f.csv, A2"},
		{"", "A;B\nB;A", "", "A2: these form a cycle"},
		{"Load", "SALES;A;Detla", "", `C2: "Detla" is not a load type`},
		{"Load", "SALES;A;D", "", "C2: SALES has no delta capture"},
		{"Load", "UC2_DLT_SRC;SMALL;D", "", "C2: SMALL has no delta capture"},
		{"Load", "V;A;D", "", "C2: V is a view"},
		{"Load;Template", "BRIDGE.ZSTOCK;A;D", "TF_A;Change_Type;'A'", "D2: BRIDGE.ZSTOCK needs the input parameter REQTSN_LOW"},
		{"Template", "BRIDGE.ZSTOCK;A;TF_BRIDGE", "", "A2: TF_A yields no Change_Type"},
		{"Template", "SALES;A;TF_JOIN", "", "C2: TF_JOIN does more than read one source"},
		{"Template", "SALES_OLD;A;TF_OR", "TF_A;BUKRS;COMPANY", "C2: the condition of TF_OR does not fit SALES_OLD"},
		{"Template", "SALES;FULL;TF_FULL", "", "C2: TF_FULL would replace its own template"},
		{"Load;Truncate", "UC2_DLT_SRC;A;D;x", "", "D2: A has delta capture, so a flow cannot empty it"},
		{"Truncate", "SALES;A;perhaps", "", `C2: "perhaps" is neither yes nor no`},
		{"Keys", "SALES;A;DOC, 0BUKRS", "", `C2: "0BUKRS" is not a column of A; did you mean "BUKRS"?`},
		{"Flow", "SALES;A;my flow", "", `C2: "my flow" cannot be the name`},
		{"Chain", "SALES;A;../x", "", `C2: "../x" cannot be the name`},
		{"Wave", "SALES;A;first", "", `C2: "first"`},
		{"Filter", "SALES;A;BUKSR = '1'", "", `did you mean "BUKRS"?`},
		{"Filter", "SALES;A;BUKRS", "", "is a value, not a condition"},
		{"Filter", "SALES;A;1 = 1 UNION SELECT * FROM CUSTOMER", "", "f.csv, C2: "},
		{"Filter", "SALES;A;1 = 1) OR (1 = 1", "", "f.csv, C2: "},
		{"Filter", "SALES;A;DOC = :P", "", "f.csv, C2: "},
		{"Fitler", "SALES;A;DOC = 1", "", `C1: "Fitler" is not a known header`},
		{"Values", "SALES;A;1, 2", "", "the partition column is missing"},
		{"Partition Column", "SALES;A;DOC", "", "C2: nothing says how to split"},
		{"Partition Column;Ranges", "SALES;A;DOC;1..5, 3..9", "", "f.csv, D2: "},
		{"Partition Column;Every", "SALES;A;DOC;5", "", "C2: Every needs Between"},
		{"Partition Column;Values", "SALES;A;BUKRS;100", "", "D2: 100 is shorter than the 4 characters of BUKRS"},
		{"Partition Column;Values", "SALES;A;BIGNO;1,23457E+17", "", "f.csv, D2: "},
		{"Template;Partition Column;Cuts", "BRIDGE.ZSALES;A;TF_BRIDGE;BUKRS;1000", "", "set Allow Non-Key to yes"},
		{"", "SALES;T_OR", "TF_T_OR;BUKSR;BUKRS", `m.csv, B2: "BUKSR" is not a column of T_OR; did you mean "BUKRS"?`},
		{"", "SALES;T_OR", "TF_T_OR;BUKRS;KUNNR", `m.csv, C2: "BUKRS" is String(10) in TF_T_OR and String(4) in T_OR`},
		{"Partition Column;Cuts", "SALES;A;DOC;5", "TF_A;X;NOPE + 1", "m.csv, C2: "},
		{"", "SALES;A", "A;X;1", `m.csv, A2: "A" is not one of the flows; did you mean "TF_A"?`},
		{"", "SALES;A", "TF_A;X;1\nTF_A;x;2", "m.csv, B3: \"x\" of TF_A is already mapped"},
		{"", "SALES;A", "TF_A;X;", "m.csv, C2: the expression for"},
		{"", "SALES;A", "TF_A;X;EUR'", "which Excel hides; write ('EUR')"},
		{"", "SALES;A", "TF_A;X;SUM(AMOUNT)", "one value from one row"},
		{"", "SALES;A", "TF_A;X;MY_FUNCTION(DOC)", "cannot be inferred"},
		{"", "SALES;A", "TF_A;DOC;-", `m.csv, B2: "DOC" is a key of SALES`},
	} {
		_, err := fromCSV(moreCases(t), "Source;Target;"+c.header+"\n"+c.rows, c.mappings)
		if !problem.Is(err) || len(problem.Split(err)) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s / %s:\ngot  %v\nwant %s", c.rows, c.mappings, err, c.want)
		}
	}
}

func TestAFlowWrittenOutEqualsItsRow(t *testing.T) {
	row := mustGenerate(t, fixture.Cases(t), "Source;Target;Chain;Partition Column;Values\nSALES;A;C;AMOUNT;\"1,5; 2,5\"", "TF_A;X;DOC + 1")
	wish := Wish{Source: "SALES", Target: "A", Expressions: map[string]string{"X": "DOC + 1"}, Split: Split{PartitionColumn: "AMOUNT", Values: []string{"1.5", "2.5"}}}
	written, err := Generate(environment(fixture.Cases(t), nil), []Spec{{Chain: "C", Wish: wish}})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(written.Definitions(), row.Definitions()) {
		t.Error("the two give different objects")
	}
	for _, spec := range []Spec{{}, {Sheet: "f.csv", Wish: wish}, {Sheet: "absent.csv"}} {
		if _, err := Generate(environment(fixture.Cases(t), map[string]string{"f.csv": "Source;Target"}), []Spec{spec}); !problem.Is(err) {
			t.Errorf("%+v: got %v", spec, err)
		}
	}
}
