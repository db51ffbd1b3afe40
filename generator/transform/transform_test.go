package transform

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

func testEnv(t testing.TB) generator.Env {
	files := map[string]string{
		"windows.sql": "\xff\xfeS\x00E\x00L\x00E\x00C\x00T\x00\r\x00\n\x00*\x00", "latin.sql": "SELECT '\xfc' AS U, ID", "typo.sql": "SELECT ID,\n  BUKR\nFROM SALES",
	}
	env := generator.Env{Catalog: fixture.Cases(t), Project: "fin", Owner: generator.ProjectOwner("fin"), ReadFile: func(path string) ([]byte, error) {
		if text, found := files[path]; found {
			return []byte(text), nil
		}
		return nil, problem.Place(path).Errorf("%w", fs.ErrNotExist)
	}}
	text := cqn.Type{Name: "cds.String", Length: 4}
	columns := []cqn.Field{
		{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true}, {Name: "BUKRS", Type: text},
		{Name: "AMOUNT", Type: cqn.Type{Name: "cds.Decimal", Precision: 15, Scale: 2}}, {Name: "/BIC/ZTYPE", Type: text},
	}
	for name, columns := range map[string][]cqn.Field{"SALES": columns, "SALES_OLD": columns, "T_OR": columns, "THEIR_LOG": columns[1:2]} {
		env.Catalog.Add(generator.Table{Name: name, Owner: "other", Columns: columns}.Generate().Object)
	}
	return env
}

func sql(name, inputs, output, statement string, options ...func(*Spec)) Spec {
	spec := Spec{Name: name, Inputs: strings.Fields(inputs), Output: output, Type: "sql_inline", Configuration: Configuration{Statement: statement}, Place: "dspgen.yaml:3"}
	for _, option := range options {
		option(&spec)
	}
	return spec
}

func delta(s *Spec)                 { s.Load = "delta" }
func keys(k ...string) func(*Spec)  { return func(s *Spec) { s.Keys = k } }
func truncate(yes bool) func(*Spec) { return func(s *Spec) { s.Truncate = &yes } }
func file(name string) func(*Spec) {
	return func(s *Spec) { s.Type, s.Configuration = "sql_file", Configuration{FileName: name} }
}

func script(columns ...Column) func(*Spec) {
	return func(s *Spec) {
		s.Type, s.Configuration = "sqlscript", Configuration{Script: s.Configuration.Statement, Columns: columns}
	}
}

func mustGenerate(t *testing.T, env generator.Env, specs ...Spec) generator.Result {
	t.Helper()
	result, err := Generate(env, specs)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func flowOf(t *testing.T, result generator.Result, name string) *object.Flow {
	t.Helper()
	o, err := object.NewCatalog(nil, result.Definitions()...).Object(name)
	if err != nil {
		t.Fatal(err)
	}
	flow, err := o.Flow()
	if err != nil {
		t.Fatal(err)
	}
	return flow
}

func chainOf(result generator.Result) (steps []string) {
	for _, task := range result.Objects[len(result.Objects)-1].Chain().Tasks() {
		steps = append(steps, task.Object)
	}
	return steps
}

func TestStepsBecomeTablesFlowsAndOneChain(t *testing.T) {
	specs := []Spec{
		sql("Totals", "Clean", "totals", "SELECT bukrs, SUM(amount) AS total GROUP BY bukrs"),
		sql("Clean up", "sales", "clean", "SELECT * EXCLUDE id, 'S-' || id AS id WHERE bukrs = :company", func(s *Spec) { s.Parameters = map[string]string{"Company": "0010"} }),
	}
	result := mustGenerate(t, testEnv(t), specs...)
	var made []string
	for _, o := range result.Objects {
		made = append(made, strings.TrimSpace(o.Name+" "+o.Step))
	}
	if want := []string{"clean", "totals", "TF_Clean_up Clean up", "TF_Totals Totals", "fin_TRANSFORMATIONS"}; !slices.Equal(made, want) {
		t.Errorf("made %q, want %q", made, want)
	}
	if got := chainOf(result); !slices.Equal(got, []string{"TF_Clean_up", "TF_Totals"}) {
		t.Errorf("the chain runs %v", got)
	}
	flow := flowOf(t, result, "TF_Clean_up")
	if got := cqn.KeyNames(flow.Target.Entity.Columns); !slices.Equal(got, []string{"id"}) || *flow.Parameters[0].Default != "0010" {
		t.Errorf("keys %v, parameters %v", got, flow.Parameters)
	}
	if again, err := hanasql.Parse(flow.Input.Entity.SQL); err != nil || string(again.JSON()) != flow.Input.Entity.Tree.Raw {
		t.Errorf("the text does not give the tree: %v\n%s", err, flow.Input.Entity.SQL)
	}

	deployed := testEnv(t)
	deployed.Catalog.Add(result.Definitions()...)
	second := mustGenerate(t, deployed, specs...)
	if !slices.EqualFunc(result.Objects, second.Objects, func(a, b generator.Generated) bool { return string(a.JSON) == string(b.JSON) }) {
		t.Error("once deployed, the same steps give other objects")
	}
}

func TestOnlyOurOwnTableIsEmptiedUnasked(t *testing.T) {
	for name, c := range map[string]struct {
		specs   []Spec
		empties bool
	}{
		"ours":                {[]Spec{sql("A", "SALES", "NEW", "SELECT *")}, true},
		"ours, no key":        {[]Spec{sql("A", "SALES", "NEW", "SELECT BUKRS")}, true},
		"ours, kept":          {[]Spec{sql("A", "SALES", "NEW", "SELECT *", truncate(false))}, false},
		"ours, filled twice":  {[]Spec{sql("A", "SALES", "NEW", "SELECT ID", keys("id")), sql("B", "SALES_OLD", "NEW", "SELECT ID", keys("ID"))}, false},
		"theirs":              {[]Spec{sql("A", "SALES", "T_OR", "SELECT ID")}, false},
		"theirs, asked":       {[]Spec{sql("A", "SALES", "THEIR_LOG", "SELECT BUKRS", truncate(true))}, true},
		"from a Windows file": {[]Spec{sql("A", "SALES", "NEW", "", file("windows.sql"))}, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := flowOf(t, mustGenerate(t, testEnv(t), c.specs...), "TF_A").Truncate; got != c.empties {
				t.Errorf("truncate is %v", got)
			}
		})
	}
}

func TestDeltaCarriesTheChangeColumns(t *testing.T) {
	for statement, want := range map[string]string{
		`SELECT ID FROM UC2_DLT_SRC`: `SELECT ID, UC2_DLT_SRC.Change_Type, UC2_DLT_SRC.Change_Date FROM UC2_DLT_SRC_Delta AS UC2_DLT_SRC`,
		`WITH s AS (SELECT ID FROM uc2_dlt_src d) SELECT s.ID, BUKRS FROM s LEFT JOIN SALES ON SALES.ID = s.ID`: `SELECT s.ID, BUKRS, s.Change_Type, s.Change_Date FROM ` +
			`( SELECT ID, d.Change_Type, d.Change_Date FROM UC2_DLT_SRC_Delta AS d ) AS s LEFT JOIN SALES ON SALES.ID = s.ID`,
		`SELECT ID, change_type FROM UC2_DLT_SRC_DELTA`: `SELECT ID, Change_Type, UC2_DLT_SRC_Delta.Change_Date FROM UC2_DLT_SRC_Delta`,
	} {
		flow := flowOf(t, mustGenerate(t, testEnv(t), sql("A", "SALES UC2_DLT_SRC", "NEW", statement, delta)), "TF_A")
		if got := strings.ReplaceAll(strings.Join(strings.Fields(flow.Input.Entity.SQL), " "), `"`, ""); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if !flow.Delta || flow.Truncate || flow.Target.Entity.Name != "NEW_Delta" || len(flow.Mappings) != len(flow.Target.Entity.Columns) {
			t.Errorf("%s: delta %v, truncate %v, into %s by %v", statement, flow.Delta, flow.Truncate, flow.Target.Entity.Name, flow.Mappings)
		}
	}
}

func TestScriptIsDeployedAsWritten(t *testing.T) {
	const body = "rows = SELECT BUKRS FROM \"NEW\"; -- all\nRETURN SELECT DISTINCT BUKRS FROM :rows;"
	result := mustGenerate(t, testEnv(t), sql("B", "NEW", "CODES", body, script(Column{"BUKRS", "NVARCHAR(4)"}), keys("bukrs")), sql("A", "SALES", "NEW", "SELECT *"))
	input := flowOf(t, result, "TF_B").Input.Entity
	if input.Script != body || input.Tree.Exists() || !input.Columns[0].Key || input.Columns[0].Type.String() != "String(4)" || chainOf(result)[0] != "TF_A" {
		t.Errorf("got %+v in %v", input, chainOf(result))
	}
}

func TestPartitionedStepRunsThroughItsChain(t *testing.T) {
	byCompany := func(s *Spec) {
		s.Partition = &partition.Options{Column: "bukrs", Scheme: slicing.Scheme{Values: []string{"1000", "2000"}}}
	}
	result := mustGenerate(t, testEnv(t), sql("A", "SALES", "NEW", "SELECT *", byCompany), sql("B", "NEW", "NEXT", "SELECT *"))
	if got := chainOf(result); !slices.Equal(got, []string{"TF_A_CHAIN", "TF_B"}) || len(result.Splits) != 1 {
		t.Fatalf("the chain runs %v", got)
	}
	split := result.Splits[0]
	if len(split.Slices) != 3 || flowOf(t, result, split.Slices[0].Flow).Truncate || split.Chain.Before[0] != object.TaskFor(object.LocalTable, "NEW") {
		t.Errorf("the table must be emptied once, before three slices: %+v", split.Chain)
	}
}

func TestRefusals(t *testing.T) {
	id := Column{"ID", "INT"}
	for want, specs := range map[string][]Spec{
		`dspgen.yaml:3, step "A": line 1, column 16: "CUSTOMER" is not an input`: {sql("A", "SALES", "NEW", "SELECT ID FROM CUSTOMER")},
		`step "A", typo.sql: line 2, column 3: "BUKR" is not a column of SALES`:  {sql("A", "SALES", "NEW", "", file("typo.sql")), sql("B", "NEW", "NEXT", "SELECT *")},
		`form a cycle`: {sql("A", "Y", "X", "SELECT *"), sql("B", "X", "Y", "SELECT *")},
		`it reads T_OR and also fills it, a cycle`:         {sql("A", "T_OR", "T_OR", "SELECT *")},
		`"SALE" was not found; did you mean "SALES"?`:      {sql("A", "SALE", "NEW", "SELECT *")},
		`nor the output of a step; did you mean "MIDDLE"?`: {sql("A", "SALES", "MIDDLE", "SELECT *"), sql("B", "MIDLE", "NEW", "SELECT *")},
		`may be left out only where a step has one input`:  {sql("A", "SALES CUSTOMER", "NEW", "SELECT *")},
		`each run of TF_A would add its rows again`:        {sql("A", "SALES", "THEIR_LOG", "SELECT BUKRS")},
		`NEW has no key`:                                    {sql("A", "SALES", "NEW", "SELECT BUKRS", truncate(false))},
		`T_OR has no column for "EXTRA"`:                    {sql("A", "SALES", "T_OR", "SELECT ID, 1 AS EXTRA")},
		`T_OR has the key ID, which the step does not`:      {sql("A", "SALES", "T_OR", "SELECT BUKRS")},
		`TF_A and TF_B both fill NEW`:                       {sql("A", "SALES", "NEW", "SELECT ID"), sql("B", "SALES_OLD", "NEW", "SELECT ID", keys("ID"))},
		`may have the same key (ID) in UC2_DLT_TGT`:         {sql("A", "UC2_DLT_SRC", "UC2_DLT_TGT", "SELECT MOD(ID, 10) AS ID", delta)},
		`its flow would be TF_a_b`:                          {sql("a b", "SALES", "X", "SELECT *"), sql("a-b", "SALES", "Y", "SELECT *")},
		`"Net amount" cannot be the name of a column`:       {sql("A", "SALES", "NEW", `SELECT AMOUNT AS "Net amount"`)},
		`did you mean "sql_file"?`:                          {sql("A", "SALES", "NEW", "SELECT *", func(s *Spec) { s.Type = "sqlfile" })},
		`type sql_inline has no use for file_name`:          {sql("A", "SALES", "NEW", "SELECT *", func(s *Spec) { s.Configuration.FileName = "x.sql" })},
		`type sql_inline needs statement`:                   {sql("A", "SALES", "NEW", "")},
		`write full or delta`:                               {sql("A", "SALES", "NEW", "SELECT *", func(s *Spec) { s.Load = "incremental" })},
		`latin.sql is not in UTF-8`:                         {sql("A", "SALES", "NEW", "", file("latin.sql"))},
		`the parameter :YEAR is not declared`:               {sql("A", "SALES", "NEW", "SELECT * WHERE BUKRS = :YEAR")},
		`no input (SALES) is a table with delta capture`:    {sql("A", "SALES", "NEW", "SELECT *", delta)},
		`so GROUP BY or an aggregate function would give`:   {sql("A", "UC2_DLT_SRC", "NEW", "SELECT ID, COUNT(*) AS N GROUP BY ID", delta)},
		`so a window function would give`:                   {sql("A", "UC2_DLT_SRC", "NEW", "SELECT * FROM (SELECT ID, RANK() OVER (ORDER BY ID) AS N FROM UC2_DLT_SRC)", delta)},
		`has it on the optional side`:                       {sql("A", "SALES UC2_DLT_SRC", "NEW", "SELECT s.ID FROM SALES s LEFT JOIN UC2_DLT_SRC d ON s.ID = d.ID", delta)},
		`so a UNION with it`:                                {sql("A", "SALES UC2_DLT_SRC", "NEW", "SELECT ID FROM SALES UNION SELECT ID FROM UC2_DLT_SRC", delta)},
		`the SQL reads it 2 times`:                          {sql("A", "UC2_DLT_SRC", "NEW", "SELECT * WHERE ID = (SELECT MAX(ID) FROM UC2_DLT_SRC)", delta)},
		`type sqlscript needs columns`:                      {sql("A", "SALES", "NEW", "RETURN SELECT ID FROM SALES;", script())},
		`the script has no RETURN`:                          {sql("A", "SALES", "NEW", "SELECT ID FROM SALES;", script(id))},
		`column 23: "CUSTOMER" is not an input`:             {sql("A", "SALES", "NEW", "RETURN SELECT ID FROM CUSTOMER;", script(id))},
		`HANA reads this as "MIDDLE"; write "middle"`:       {sql("A", "SALES", "middle", "SELECT *"), sql("B", "middle", "NEW", "RETURN SELECT ID FROM middle;", script(id))},
		`the type of ID has no length; write it like NVARC`: {sql("A", "SALES", "NEW", "RETURN SELECT ID FROM SALES;", script(Column{"ID", "NVARCHAR"}))},
	} {
		result, err := Generate(testEnv(t), specs)
		if !problem.Is(err) || len(problem.Split(err)) != 1 || !strings.Contains(err.Error(), want) || len(result.Objects) > 0 {
			t.Errorf("got %v\nwant only %s", err, want)
		}
	}
}

func TestStagesMayReadADeclaredTableAheadOfItsFlow(t *testing.T) {
	kinds["staged"] = kind{
		outputs: func(_ generator.Env, s Spec) ([]string, error) { return []string{s.Output + "_STAGE"}, nil },
		stages: func(_ generator.Env, s Spec) ([]generator.Stage, error) {
			stage := s.Output + "_STAGE"
			return []generator.Stage{
				{Suffix: "STAGE", Inputs: []string{"SALES", s.Output}, Output: stage, Replace: true, SQL: "SELECT ID FROM SALES EXCEPT SELECT ID FROM " + s.Output},
				{Inputs: []string{stage}, Output: s.Output, SQL: "SELECT ID", Columns: []cqn.Field{{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true}}},
			}, nil
		},
	}
	defer delete(kinds, "staged")
	result := mustGenerate(t, testEnv(t), sql("B", "SEEN_STAGE", "NEW", "SELECT *"), Spec{Name: "A", Inputs: []string{"SALES"}, Output: "SEEN", Type: "staged"})
	if got := chainOf(result); !slices.Equal(got, []string{"TF_A_STAGE", "TF_A", "TF_B"}) || !flowOf(t, result, "TF_A_STAGE").Truncate || flowOf(t, result, "TF_A").Truncate {
		t.Errorf("the chain runs %v", got)
	}
}

// BenchmarkGenerate500Steps has 500 steps of 100 columns, each of which reads the one before and computes every fifth column.
func BenchmarkGenerate500Steps(b *testing.B) {
	fields, columns := make([]cqn.Field, 100), make([]string, 100)
	for i := range fields {
		name := fmt.Sprintf("COLUMN_%03d", i)
		fields[i], columns[i] = cqn.Field{Name: name, Type: cqn.Type{Name: "cds.String", Length: 20}, Key: i == 0}, strings.ToLower(name)
		if i%5 == 4 {
			columns[i] = fmt.Sprintf("CASE WHEN %s IS NULL THEN '' ELSE UPPER(%[1]s) END AS %[1]s", name)
		}
	}
	source := generator.Table{Name: "FRAME_0", Columns: fields}.Generate().Object
	specs := make([]Spec, 500)
	for i := range specs {
		specs[i] = sql(fmt.Sprint("Step ", i), fmt.Sprint("FRAME_", i), fmt.Sprint("FRAME_", i+1), "SELECT "+strings.Join(columns, ", ")+" WHERE column_001 <> 'X'")
	}
	b.ReportAllocs()
	for b.Loop() {
		result, err := Generate(generator.Env{Catalog: object.NewCatalog(nil, source), Project: "wide", Owner: "wide"}, specs)
		if err != nil || len(result.Objects) != 1001 {
			b.Fatal(len(result.Objects), err)
		}
	}
}
