package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"dspgen/internal/fixture"
	"dspgen/internal/sandbox"
)

func TestTransformationsFromSQL(t *testing.T) {
	t.Parallel()
	example := fixture.Root(t, "examples", "employees")
	u := loggedIn(t, fixture.Objects(t, filepath.Join(example, "tables"))...)
	check(t, os.CopyFS(u.dir, os.DirFS(example)))
	for _, source := range []string{"employees_france", "employees_germany"} {
		check(t, u.box.Upsert(t.Context(), source, []string{"empid", "salary"}, sandbox.RowOf("1", "1200")))
	}

	const project = " -f project.json --space SALES"
	if u.run(0, "apply"+project); u.writes() != 5 {
		t.Error("want five writes: two tables, two flows and a chain")
	}
	if u.run(0, "apply"+project); u.writes() > 0 {
		t.Error("the second apply wrote")
	}
	for range 2 {
		wantText(t, u.run(0, "run --json"+project), `"transformation_name": "Combine"`)
	}
	table, err := u.box.Rows(t.Context(), "employees")
	check(t, err)
	var ids []string
	for _, row := range table.Rows {
		ids = append(ids, row[0].Text)
	}
	if !slices.Equal(ids, []string{"1", "FR-1"}) {
		t.Errorf("after two runs the table has %v", table.Lines())
	}
}
