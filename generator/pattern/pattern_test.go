package pattern_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/generator/transform"
	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/templates"
)

// The list is that of the page SQL Functions Reference in SAP's help. All of a template is searched, whichever branch runs.
func TestTemplatesUseOnlyWhatDatasphereLists(t *testing.T) {
	file, err := os.ReadFile("testdata/datasphere-functions.txt")
	check(t, err)
	listed := strings.Fields(string(file))
	word, comment := regexp.MustCompile(`\b[A-Z][A-Z0-9_]+\b\(?|<>`), regexp.MustCompile(`(?s)/\*.*?\*/|typed [^)]*\)`)
	calls := 0
	for _, name := range templates.PatternNames() {
		for _, found := range word.FindAllString(comment.ReplaceAllString(templates.Pattern(name), ""), -1) {
			found, called := strings.CutSuffix(found, "(")
			if called || found == "<>" || cqn.LookupFunction(found).Known {
				if calls++; !slices.Contains(listed, found) {
					t.Errorf("%s uses %s", name, found)
				}
			}
		}
	}
	if calls == 0 {
		t.Error("no call was found")
	}
}

func TestSchemaAndManualNameEveryPatternAndOption(t *testing.T) {
	field, _ := reflect.TypeFor[transform.Configuration]().FieldByName("Pattern")
	if want := "enum=" + strings.Join(templates.PatternNames(), ",enum="); field.Tag.Get("jsonschema") != want {
		t.Errorf("the tag of Pattern must be %s", want)
	}
	manual, err := os.ReadFile("../../docs/patterns.md")
	check(t, err)
	for _, name := range templates.PatternNames() {
		_, section, _ := strings.Cut(string(manual), "\n## "+name+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		for _, option := range regexp.MustCompile(`-- option (\w+):`).FindAllStringSubmatch(templates.Pattern(name), -1) {
			if !strings.Contains(section, "`"+option[1]+"`") {
				t.Errorf("the manual lacks the option %s of %s", option[1], name)
			}
		}
	}
}

func TestNamesAndValuesStayText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name, value = `A" FROM "T" --{{.}}`, `') OR 1=1 /*{{.}}${X}`
	column, text := strconv.Quote(name), strconv.Quote(value)
	in := table(t, "IN", "*K INT", name+" NVARCHAR(40)", "V INT")
	both := []string{"1," + value + ",5", "2,b,6"}
	for _, c := range []struct {
		step, table string
		want        []string
	}{
		{step("pivot", "group_by: K, column: "+column+", values: {"+text+": HIT}, value: V"), "OUT", []string{"1,5,?", "2,?,6"}},
		{step("unpivot", "columns: {V: "+text+"}"), "OUT", []string{"1," + value + "," + value + ",5", "2,b," + value + ",6"}},
		{step("validate", "rules: {"+text+": V = 5}"), "OUT_ERRORS", []string{"2,b,6," + value}},
		{step("merge", "key: K, delete_flag: "+column+", delete_values: "+text), "OUT", []string{"1,5,TRUE", "2,6,FALSE"}},
		{step("dedup", "key: "+column+", latest_by: V"), "OUT", both},
		{step("watermark", "changed_at: "+column), "OUT", both},
		{step("cast", "types: {"+column+": NVARCHAR(50)}"), "OUT", both},
		{step("rank", "order_by: "+strconv.Quote(name+" desc")), "OUT", []string{both[0] + ",2", both[1] + ",1"}},
		{step("scd2", "key: "+column), "OUT", []string{both[0] + ",2025-01-01,9999-12-31,TRUE", both[1] + ",2025-01-01,9999-12-31,TRUE"}},
	} {
		w := deploy(t, c.step, in)
		w.load(both...)
		w.expect(c.table, c.want...)
	}
}

func refuses(t *testing.T, want, steps string, tables ...generator.Table) {
	t.Helper()
	result, _, err := build(t, steps, tables...)
	if !problem.Is(err) || len(problem.Split(err)) != 1 || !strings.Contains(err.Error(), want) || len(result.Objects) > 0 {
		t.Errorf("got %v\nwant only %s", err, want)
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	tables := []generator.Table{
		table(t, "IN", "*ID INT", "BUKRS NVARCHAR(4)", "AMOUNT DECIMAL(15,2)", "DAY DATE"), table(t, "THEIRS", "ID INT", "NOTE NCLOB"),
	}
	fromTheirs := strings.NewReplacer("frames: IN", "frames: THEIRS").Replace
	second := strings.NewReplacer("name: S", "name: T").Replace
	const pivot = "group_by: ID, value: AMOUNT, "
	for want, steps := range map[string]string{
		`p.yaml:3, step "S": "dedupe" is not a pattern; did you mean "dedup"?`:                 step("dedupe", ""),
		`p.yaml:4: "keys" is not an option of pattern dedup; did you mean "key"?`:              step("dedup", "keys: ID, latest_by: DAY"),
		`p.yaml:5: option key: "BUKR" is not a column of IN; did you mean "BUKRS"?`:            step("dedup", "latest_by: DAY, key: [ID,\n      BUKR]"),
		`step "S": pattern dedup needs the option latest_by; give it a list of columns`:        step("dedup", "key: ID"),
		`p.yaml:4: pattern dedup needs the option key`:                                         step("dedup", "key: [], latest_by: DAY"),
		`p.yaml:4: options key has an empty or null value`:                                     step("dedup", "key: null, latest_by: DAY"),
		`option key: "ID" is listed twice`:                                                     step("dedup", "key: [ID, id], latest_by: DAY"),
		`OUT has no key, so each run of TF_S would add its rows again`:                         step("dedup", "key: BUKRS, latest_by: DAY", "truncate: false"),
		`so a window function would give wrong results`:                                        strings.Replace(step("rank", "order_by: ID", "load: delta"), "frames: IN", "frames: CHANGING", 1),
		`option order_by: "ID; DROP TABLE IN" is not a column`:                                 step("rank", "order_by: ID; DROP TABLE IN"),
		`option top: "1 OR 1=1" does not fit; write a whole number from 1`:                     step("rank", "order_by: ID, top: 1 OR 1=1"),
		`option method: "rnak" is not a choice here; did you mean "RANK"?`:                     step("rank", "order_by: ID, method: rnak"),
		`option result: IN has a column "day" already`:                                         step("rank", "order_by: ID, result: day"),
		`option result: "A\" --" cannot be the name of a column`:                               step("rank", `order_by: ID, result: 'A" --'`),
		`option value: "BUKRS" is of type String(4); name a column of type number`:             step("running_total", "value: BUKRS, order_by: ID"),
		`option value takes one column`:                                                        step("running_total", "value: [ID, AMOUNT], order_by: ID"),
		`window`:                                                                               step("running_total", "value: AMOUNT, order_by: ID", "partition: {column: BUKRS, values: [A]}"),
		`option values: 1 is listed twice`:                                                     step("pivot", pivot+"column: AMOUNT, values: {1: A, 1.0: B}"),
		`option values: "1) OR (1=1" is not a number`:                                          step("pivot", pivot+"column: AMOUNT, values: {1) OR (1=1: A}"),
		`option values: "10000" is too long for its column`:                                    step("pivot", pivot+"column: BUKRS, values: [10000]"),
		`option other: "OTHER" is the name of a column already, by the option values`:          step("pivot", pivot+"column: BUKRS, values: {1000: other}"),
		`option group_by: "ID" is the column that is pivoted`:                                  step("pivot", pivot+"column: ID, values: [1]"),
		`option value: "DAY" is not a number`:                                                  step("pivot", "group_by: ID, value: DAY, column: BUKRS, values: [1]"),
		`option columns: they are of types that one column cannot hold`:                        step("unpivot", "columns: [AMOUNT, DAY]"),
		`option columns: "ID" and "AMOUNT" are both called 'X'; tell them apart`:               step("unpivot", "columns: {ID: X, AMOUNT: X}"),
		`option start_month: "13" does not fit; write a whole number from 1 to 12`:             step("fiscal_period", "date: DAY, start_month: 13"),
		`step "S": option year_named_after: such a fiscal year lies in two calendar years`:     step("fiscal_period", "date: DAY, start_month: 4"),
		"option types takes lines `column: type`":                                              step("cast", "types: [DAY]"),
		`option types: the type "INT) AS X"`:                                                   step("cast", "types: {ID: INT) AS X}"),
		`option types: NVARCHAR has no length`:                                                 step("cast", "types: {ID: NVARCHAR}"),
		`option types: "DAY" is a DATE and HANA cannot convert that to INTEGER`:                step("cast", "types: {DAY: INT}"),
		`p.yaml:4: option rules: "AMONT" is not a column of IN; did you mean "AMOUNT"?`:        step("validate", "rules: {r: AMONT > 0}"),
		`option rules: in "ID > 0) THEN 1 END --"`:                                             step("validate", "rules: {r: ID > 0) THEN 1 END --}"),
		`option rules: "ID" is a value, not a condition`:                                       step("validate", "rules: {r: ID}"),
		`option rules: "THEIRS" is not an input of this step`:                                  step("validate", "rules: {r: ID IN (SELECT ID FROM THEIRS)}"),
		`option rules: a reason is empty`:                                                      step("validate", "rules: {'': ID > 0}"),
		`option rules: there is nothing to check`:                                              step("validate", ""),
		`pattern validate empties THEIRS at each run, and that table is not this step's alone`: step("validate", "unique: ID, errors: THEIRS"),
		`option errors: "out" is the step's output`:                                            step("validate", "unique: ID, errors: out"),
		`pattern validate cannot work on changed rows alone`:                                   step("validate", "unique: ID", "load: delta"),
		`pattern change_log reads changes, and IN has no delta capture`:                        step("change_log", ""),
		`option delete_flag: which of its values mean a delete is not known`:                   step("merge", "key: ID, delete_flag: BUKRS"),
		`option delete_values: it is a value of the column that the option delete_flag names`:  step("merge", "key: ID, delete_values: X"),
		`option deleted: "BUKRS" is a column of the input`:                                     step("merge", "key: ID, delete_flag: DAY, delete_values: 2024-01-01, deleted: BUKRS"),
		`option active: no row is ever deleted`:                                                step("merge", "key: ID, active: LIVE"),
		`pattern merge builds on the rows of earlier loads, which truncate would delete`:       step("merge", "key: ID", "truncate: true"),
		`pattern scd2 sets the output's keys itself, to (ID, VALID_FROM)`:                      step("scd2", "", "keys: ID"),
		`pattern scd2 must write the rows of one key together; partition it on one of (ID)`:    step("scd2", "", "partition: {column: BUKRS, values: [A]}"),
		`pattern scd2 must be alone in filling OUT`:                                            step("scd2", "") + second(step("merge", "key: ID, staging: OTHER")),
		`option first_valid_from: "soon" is not a date`:                                        step("scd2", "first_valid_from: soon"),
		`pattern scd2 reads 1 input, and input_data_frames has 2`:                              strings.Replace(step("scd2", ""), "frames: IN", "frames: [IN, THEIRS]", 1),
		`THEIRS has no key, so pattern scd2 needs the option key`:                              fromTheirs(step("scd2", "")),
		`option track: HANA cannot compare "NOTE"`:                                             fromTheirs(step("scd2", "key: ID")),
		`option key: "NOTE" is a LargeString, which HANA cannot compare`:                       fromTheirs(step("dedup", "key: NOTE, latest_by: ID")),
		`type pattern needs either pattern, for a built-in one, or file_name`:                  step("dedup, file_name: x", ""),
	} {
		changing := table(t, "CHANGING", "*ID INT")
		changing.DeltaCapture = true
		refuses(t, want, steps, append(tables, changing)...)
	}
}

func TestFaultsOfAnOwnTemplate(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"\n-- option a: colum":                     `own.sql:2: "colum" is not a type of option; did you mean "column"?`,
		"-- option a: list column":                 `own.sql:1: this is not an option's declaration`,
		"-- option input: text":                    `the name input is taken`,
		"-- option a: column(int)":                 `"int" is not a class of column`,
		"-- option a: value(b)":                    `value needs the option, declared above it`,
		"-- option a: number(few)":                 `"few" is not a range`,
		"-- option a: choice":                      `choice needs its words`,
		"-- option a: text(5)":                     `text does not take (5)`,
		"-- option a: list of table":               `an option names one table`,
		"-- inputs: none":                          `inputs is "none"`,
		"SELECT\n{{if}}":                           `own.sql:2: missing value for if; mend the template`,
		"SELECT {{.typo}}":                         `own.sql:1:9:`,
		"SELECT\n  IDD, 1 AS N\nFROM {{.input}}":   "own.sql: in `IDD, 1 AS N`: \"IDD\" is not a column of IN",
		`{{stage "A" .output}}SELECT 1`:            `a stage needs a name, and an option of type table`,
		"{{main}}SELECT ID {{main}}SELECT ID":      `own.sql starts main twice`,
		"-- option t: table = T\n{{stage `A` .t}}": `own.sql has no stage that fills the step's output`,
		"-- option n: name = N\n{{declare .n}}":    `"N" has no type`,
	} {
		check(t, os.WriteFile("own.sql", []byte(text), 0o600))
		refuses(t, want, step("own.sql", ""), table(t, "IN", "*ID INT"))
	}
}
