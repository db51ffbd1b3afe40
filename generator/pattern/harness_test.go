package pattern_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"dspgen/generator"
	"dspgen/generator/transform"
	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/lint"
	"dspgen/internal/object"
	"dspgen/internal/project"
	"dspgen/internal/runner"
	"dspgen/internal/sandbox"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// table plans someone else's table. Each column is "NAME TYPE", and a * before it marks a key.
func table(t *testing.T, name string, columns ...string) generator.Table {
	planned := generator.Table{Name: name, Owner: "other"}
	for _, column := range columns {
		column, key := strings.CutPrefix(column, "*")
		blank := strings.LastIndex(column, " ")
		parsed, err := hanasql.ParseType(column[blank+1:])
		check(t, err)
		planned.Columns = append(planned.Columns, cqn.Field{Name: column[:blank], Type: parsed, Key: key})
	}
	return planned
}

// step is a step from IN to OUT, after the lines `version` and `transformations`. Its options start on line 4.
func step(name, options string, settings ...string) string {
	logic := "pattern: " + name
	if strings.HasSuffix(name, ".sql") {
		logic = "file_name: " + name
	}
	head := strings.Join(append([]string{"name: S, input_data_frames: IN, output_data_frame: OUT, type: pattern"}, settings...), ", ")
	return "  - {" + head + ", configuration: {" + logic + ", options: {\n      " + options + "}}}\n"
}

// build generates a project in the working folder, over these tables.
func build(t *testing.T, steps string, tables ...generator.Table) (generator.Result, []object.Object, error) {
	t.Helper()
	check(t, os.WriteFile("p.yaml", []byte("version: 1\ntransformations:\n"+steps), 0o600))
	var given []object.Object
	for _, table := range tables {
		given = append(given, table.Generate().Object)
	}
	p, err := project.Load("p.yaml", func(string) (string, bool) { return "", false })
	if err != nil {
		return generator.Result{}, nil, err
	}
	result, err := p.Build(object.NewCatalog(nil, given...))
	return result, append(given, result.Definitions()...), err
}

// world is a deployed project, with a clock and a fuse.
type world struct {
	*sandbox.Sandbox
	t   *testing.T
	now time.Time
	// fuse makes the flow fail that starts after so many others. It is off where negative.
	fuse int
}

var errFuse = errors.New("out of memory")

func deploy(t *testing.T, steps string, tables ...generator.Table) *world {
	t.Helper()
	result, objects, err := build(t, steps, tables...)
	check(t, err)
	findings, err := lint.Check(result, object.NewCatalog(nil, objects...), nil)
	if check(t, err); len(findings) > 0 {
		t.Fatal(findings)
	}
	w := &world{t: t, now: time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC), fuse: -1}
	w.Sandbox = sandbox.InMemory(sandbox.Options{Now: func() time.Time { return w.now }, BeforeTask: func(_ context.Context, task object.Task) error {
		if task.Type() != object.TransformationFlow {
			return nil
		}
		if w.fuse--; w.fuse == -1 {
			return errFuse
		}
		return nil
	}}, objects...)
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

// fill replaces a table's rows. In each, commas part the values, and ? is NULL.
func (w *world) fill(table string, rows ...string) {
	w.t.Helper()
	old, err := w.Rows(w.t.Context(), table)
	check(w.t, err)
	columns := cqn.FieldNames(old.Columns)
	check(w.t, w.DeleteRows(w.t.Context(), table, columns, old.Rows...))
	var fresh []sandbox.Row
	for _, row := range rows {
		var values sandbox.Row
		for text := range strings.SplitSeq(row, ",") {
			if values = append(values, sandbox.Value{}); text != "?" {
				values[len(values)-1] = sandbox.Value{Text: text, Valid: true}
			}
		}
		fresh = append(fresh, values)
	}
	check(w.t, w.Upsert(w.t.Context(), table, columns, fresh...))
}

// run runs the chain, and gives the messages of the tasks that failed.
func (w *world) run() string {
	w.t.Helper()
	run, err := (&runner.Runner{Space: w}).Run(w.t.Context(), transform.ChainName("p"))
	check(w.t, err)
	failures := ""
	for _, task := range run.Tasks {
		failures += task.Error
	}
	if failures == "" {
		check(w.t, run.Err())
	}
	return failures
}

func (w *world) load(rows ...string) {
	w.t.Helper()
	w.fill("IN", rows...)
	if failure := w.run(); failure != "" {
		w.t.Fatal(failure)
	}
}

// rows gives a table's rows as fill takes them, sorted.
func (w *world) rows(table string) []string {
	w.t.Helper()
	found, err := w.Rows(w.t.Context(), table)
	check(w.t, err)
	var rows []string
	for _, row := range found.Rows {
		texts := slices.Repeat([]string{"?"}, len(row))
		for i, value := range row {
			if value.Valid {
				texts[i] = value.Text
			}
		}
		rows = append(rows, strings.Join(texts, ","))
	}
	slices.Sort(rows)
	return rows
}

func (w *world) expect(table string, want ...string) {
	w.t.Helper()
	if got := w.rows(table); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.t.Fatalf("%s has\n%s\nwant\n%s", table, strings.Join(got, "\n"), strings.Join(slices.Sorted(slices.Values(want)), "\n"))
	}
}
