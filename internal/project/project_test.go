package project

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

var update = flag.Bool("update", false, "rewrite the published schema")

func environment(name string) (string, bool) {
	value, set := map[string]string{"SPACE": "PROD", "LANES": "3", "EMPTY": "", "TRICK": "${SPACE}: [x"}[name]
	return value, set
}

func load(t *testing.T, text string) (*Project, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(DefaultFile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(DefaultFile, environment)
}

func TestValuesStayAsTyped(t *testing.T) {
	const text = `version: 1
space: ${SPACE}
partitions:
  - &base
    flow: TF
    values: [0010, 00000000, 1.10, 1e3, NO, 2024-01-01, 0x1F, '', "null", '$${SPACE}', '${TRICK}']
    lanes: ${LANES}
    max_rows: 010
  - {<<: *base, flow: TF2, pad: no, values: A}
`
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{text, "\uFEFF" + crlf, utf16, "---\n" + text + "---\n"} {
		p, err := load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		first, second := p.Partitions[0], p.Partitions[1]
		want := []string{"0010", "00000000", "1.10", "1e3", "NO", "2024-01-01", "0x1F", "", "null", "${SPACE}", "${SPACE}: [x"}
		if p.Space != "PROD" || !slices.Equal(first.Values, want) || first.Lanes != 3 || first.MaxRows != 10 || first.Pad != nil {
			t.Errorf("space %q, partition %+v", p.Space, first)
		}
		if second.Flow != "TF2" || second.Lanes != 3 || *second.Pad || !slices.Equal(second.Values, []string{"A"}) {
			t.Errorf("the merged partition is %+v", second)
		}
	}
}

func TestAllMistakesComeAtOnceWithTheirLines(t *testing.T) {
	_, err := load(t, `version: 1
space: ${UNSET}
name: ${EMPTY}
partitions:
  - flwo: TF
    lanes: two
    values: [A, ~]
    cuts: 1,2
    newest-first: perhaps
    column: [A]
    column: B
  - {column: C, ranges: 1..2,2..3}
  - TF_X
  - {flow: F, values: [!A B]}
`)
	want := []string{
		":2: the environment variable UNSET", ":3: the environment variable EMPTY", `:5: "flwo" is not a key of partitions; did you mean "flow"?`,
		":6: lanes is \"two\"", ":7: values has an empty or null", ":8: cuts is a list; write [1,2]", ":9: newest-first is \"perhaps\"",
		":10: column takes a single value", ":11: \"column\" is set on line 10", ":12: \"2..3\" is not a key", ":12: partitions needs `flow:`",
		":13: partitions needs `key: value`", ":14: values starts with `!`",
	}
	for _, message := range want {
		if !strings.Contains(fmt.Sprint(err), DefaultFile+message) {
			t.Errorf("no message has %q", message)
		}
	}
	if !problem.Is(err) || len(problem.Split(err)) != len(want) {
		t.Errorf("got:\n%v", err)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	mergeBomb := "version: 1\n$schema:\n  - &m0 {flow: F}\n"
	for i := range 15 {
		mergeBomb += fmt.Sprintf("  - &m%d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*m%d,", i), 9))
	}
	for text, want := range map[string]string{
		"":                                    "is empty",
		"name: x\n":                           "needs `version:`",
		"version: 2\nfuture: 1\n":             "has version 2",
		"version: 1\n---\nversion: 1\n":       ":2: a second YAML document",
		"version:\u00a01\nname: x\n":          "non-breaking spaces",
		"version: 1\nviews:\n\t- x\n":         ":3: is not valid YAML",
		"version: 1\nobjects: \"C:\\dsp\"\n":  "Windows path",
		"version: 1\nname: gr\xfcn\n":         "save it as UTF-8",
		"version: 1\npartitions: &a {<<: *a}": "dspgen.yaml:2",
		"version: 1\nname: " + strings.Repeat("[", 1_000_000): "is not valid YAML",
		"#" + strings.Repeat("x", maxFileSize):                "over the limit",
		mergeBomb + "partitions: *m15\n":                      "alias",
		"version: 1\n$schema: &v [" + strings.Repeat("A,", 2000) + "]\npartitions:\n" + strings.Repeat("- {flow: F, values: *v}\n", 2000): "alias",
	} {
		if _, err := load(t, text); !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %.200v, want %q", text, err, want)
		}
	}
}

func TestPathsAreRelativeToTheFileWithEitherSlash(t *testing.T) {
	p := &Project{path: filepath.Join("team", "sales.yaml")}
	for _, typed := range []string{`sheets\flows.xlsx`, "sheets/flows.xlsx", `.\sheets\flows.xlsx`} {
		if got := p.Path(typed); got != filepath.Join("team", "sheets", "flows.xlsx") {
			t.Errorf("%s is %s", typed, got)
		}
	}
}

func TestADeployedDeltaFlowKeepsItsWatermark(t *testing.T) {
	row := func(keys string) string { return "flows: [{flow: F, load: delta, " + keys + "}]" }
	step := func(output, filter string) string {
		return "transformations: [{name: S, input_data_frames: UC2_DLT_SRC, output_data_frame: " + output +
			", type: sql_inline, load: delta, configuration: {statement: SELECT * " + filter + "}}]"
	}
	copies, cases := row("source: UC2_DLT_SRC, target: A"), fixture.Cases(t)
	var space []object.Object
	for _, name := range []string{"UC2_DLT_SRC", "UC2_DLT_TGT"} {
		table, _, _ := cases.Find(name)
		space = append(space, table)
	}
	build := func(text string, objects []object.Object) (generator.Result, error) {
		p, err := load(t, "version: 1\nname: P\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		return p.Build(object.NewCatalog(nil, objects...))
	}
	for _, c := range []struct{ before, after, want string }{
		{copies, copies, "[] <nil>"},
		{copies, row("source: UC2_DLT_SRC, target: A, filter: ID < 5"), "F changes and keeps its watermark"},
		{copies, row("source: UC2_DLT_SRC, target: B"), "dspgen.yaml:3: F loads UC2_DLT_SRC_Delta into A_Delta, and would go on"},
		{copies, row("source: UC2_DLT_TGT, target: A"), "loading UC2_DLT_TGT_Delta into A_Delta would skip the older rows"},
		{step("A", ""), step("A", ""), "[] <nil>"},
		{step("A", "WHERE ID < 5"), step("A", ""), "TF_S changes and keeps its watermark"},
		{step("A", ""), step("B", ""), "loading UC2_DLT_SRC_Delta into B_Delta would skip the older rows"},
	} {
		deployed, err := build(c.before, space)
		if err != nil {
			t.Fatal(err)
		}
		if result, err := build(c.after, slices.Concat(space, deployed.Definitions())); !strings.Contains(fmt.Sprint(result.Notes, err), c.want) {
			t.Errorf("%s to %s: got %v, %v", c.before, c.after, result.Notes, err)
		}
	}
}
