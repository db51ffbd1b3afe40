package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"

	"dspgen/generator"
	"dspgen/internal/clitest"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
)

const migrationRows, migrationSources = 200, 10

var ledgerColumns = []cqn.Field{
	{Name: "BELNR", Type: cqn.Type{Name: "cds.Integer"}, Key: true},
	{Name: "BUKRS", Type: cqn.Type{Name: "cds.String", Length: 4}},
}

// ledgers are the sources Q0 to Q9. The even ones capture delta.
func ledgers() []object.Object {
	tables := make([]object.Object, migrationSources)
	for i := range tables {
		tables[i] = generator.Table{Name: fmt.Sprint("Q", i), Columns: ledgerColumns, DeltaCapture: i%2 == 0}.Generate().Object
	}
	return tables
}

// migrationRow says what row i of the workbook does. It fills Z<i> from Q<source>, or through the next row's target.
type migrationRow struct {
	source                               int
	delta, filtered, partitioned, staged bool
}

func migrationRowAt(i int) migrationRow {
	if i%25 == 1 {
		return migrationRow{source: (i + 1) % migrationSources, staged: true, filtered: (i+1)%3 == 0}
	}
	return migrationRow{source: i % migrationSources, delta: i%4 == 0, filtered: i%3 == 0, partitioned: i%14 == 0}
}

func migrationSheet() [][]any {
	lines := [][]any{
		{"Migration Finanzwesen – Übersicht der Datenflüsse"}, {"Stand:", "04.01.2027"}, {},
		{"Nr.", "Quelle", "Ziel", "Ladeart", "Aktiv", "Beschreibung", "Filter", "Reihenfolge", "Partition Column", "Values", "Bemerkung"},
	}
	for i := range migrationRows {
		r := migrationRowAt(i)
		line := []any{i + 1, fmt.Sprint("Q", r.source), fmt.Sprint("Z", i), "F", "X", fmt.Sprint("Belege; Prüfung ", i), "", 1 + i%2, "", "", "geprüft"}
		if r.staged {
			line[1] = fmt.Sprint("Z", i+1)
		} else if r.filtered {
			line[6] = "BUKRS = '0100' OR BUKRS IS NULL"
		}
		if r.delta {
			line[3], line[4] = "Delta", "ja"
		}
		if r.partitioned {
			line[8], line[9] = "BUKRS", "0100; 2000"
		}
		lines = append(lines, line)
	}
	return append(lines, []any{}, []any{"", "ALT", "ENTFÄLLT", "?", "nein"})
}

// saveSheet writes NAME.xlsx and its twin NAME.csv as a German Excel would, and a project for each.
func saveSheet(u *user, lines [][]any) {
	book := excelize.NewFile()
	defer book.Close()
	check(u.tb, book.SetSheetName("Sheet1", "Datenflüsse"))
	var text bytes.Buffer
	twin := csv.NewWriter(charmap.Windows1252.NewEncoder().Writer(&text))
	twin.Comma, twin.UseCRLF = ';', true
	for i, line := range lines {
		check(u.tb, book.SetSheetRow("Datenflüsse", fmt.Sprint("A", i+1), &line))
		fields := make([]string, len(lines[len(lines)/2]))
		for j, value := range line {
			fields[j] = fmt.Sprint(value)
		}
		check(u.tb, twin.Write(fields))
	}
	twin.Flush()
	check(u.tb, book.SaveAs(filepath.Join(u.dir, "flows.xlsx")))
	for name, content := range map[string]string{
		"flows.csv":   text.String(),
		"dspgen.yaml": "version: 1\nname: FI\nflows:\n  - sheet: flows.xlsx\n",
		"twin.yaml":   "version: 1\nname: FI\nflows:\n  - sheet: flows.csv\n",
	} {
		check(u.tb, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
	}
}

// inSandbox is a user whose space is the folder "space", and who needs no CLI.
func inSandbox(tb testing.TB, objects ...object.Object) *user {
	u := &user{tb: tb, dir: tb.TempDir(), Tenant: &clitest.Tenant{Home: tb.TempDir(), Temp: tb.TempDir()}}
	check(tb, object.Write(filepath.Join(u.dir, "space"), objects))
	var err error
	u.box, err = sandbox.Open(filepath.Join(u.dir, "space"), sandbox.Options{})
	check(tb, err)
	tb.Cleanup(func() { u.box.Close() })
	return u
}

// loadAndCompare puts documents into each source, runs the project, and wants the right rows in all targets.
func loadAndCompare(u *user, where string, companies map[int]any) {
	tb, names := u.tb, cqn.FieldNames(ledgerColumns)
	for source := range migrationSources {
		for number, company := range companies {
			check(tb, u.box.Upsert(tb.Context(), fmt.Sprint("Q", source), names, sandbox.RowOf(100*source+number, company)))
		}
	}
	u.run(0, "run "+where)
	for i := range migrationRows {
		r := migrationRowAt(i)
		var want sandbox.Table
		for number, company := range companies {
			if !r.filtered || company == nil || company == "0100" {
				want.Rows = append(want.Rows, sandbox.RowOf(100*r.source+number, company))
			}
		}
		got, err := u.box.Rows(tb.Context(), fmt.Sprint("Z", i))
		check(tb, err)
		if !slices.Equal(slices.Sorted(slices.Values(got.Lines())), slices.Sorted(slices.Values(want.Lines()))) {
			tb.Fatalf("Z%d, %+v: got %q, want %q", i, r, got.Lines(), want.Lines())
		}
	}
}

func TestAGermanWorkbookRunsInTheSandbox(t *testing.T) {
	u := inSandbox(t, ledgers()...)
	saveSheet(u, migrationSheet())
	u.run(0, "apply --sandbox space")
	deployed := fixture.Objects(t, filepath.Join(u.dir, "space"))
	wantText(t, u.run(0, "apply --sandbox space"), "nothing to do")
	wantText(t, u.run(0, "apply --sandbox space -f twin.yaml"), "nothing to do")
	if !reflect.DeepEqual(fixture.Objects(t, filepath.Join(u.dir, "space")), deployed) {
		t.Error("a second apply changed the space")
	}

	companies := map[int]any{1: "0100", 2: "100", 3: "2000", 4: nil, 5: ""}
	loadAndCompare(u, "--sandbox space", companies)
	companies[2], companies[6] = "0100", "3000"
	loadAndCompare(u, "--sandbox space", companies)

	// A delete reaches a plain delta target and a partitioned one.
	check(t, u.box.DeleteRows(t.Context(), "Q8", []string{"BELNR"}, sandbox.RowOf(803)))
	for flow, target := range map[string]string{"TF_Z8": "Z8", "TF_Z28_CHAIN": "Z28"} {
		if target == "Z8" {
			check(t, u.box.RunFlow(t.Context(), flow))
		} else {
			u.run(0, "run --sandbox space "+flow)
		}
		got, err := u.box.Rows(t.Context(), target)
		if check(t, err); len(got.Rows) != len(companies)-1 {
			t.Errorf("%s has %q", target, got.Lines())
		}
	}
}

func TestAGermanWorkbookDeploysThroughTheRealCLI(t *testing.T) {
	u := loggedIn(t, ledgers()...)
	saveSheet(u, migrationSheet())
	u.run(0, "apply --space SALES")
	if writes := u.writes(); writes < 2*migrationRows {
		t.Errorf("only %d writes", writes)
	}
	u.run(0, "apply --space SALES")
	if writes := u.writes(); writes != 0 {
		t.Errorf("the second apply made %d writes", writes)
	}
	loadAndCompare(u, "--space SALES", map[int]any{1: "0100", 2: "100", 3: "2000", 4: nil, 5: ""})
}

func TestTenMistakesAreReportedByCellAndNothingIsWritten(t *testing.T) {
	narrow := generator.Table{Name: "SCHMAL", Columns: []cqn.Field{ledgerColumns[0], {Name: "BUKRS", Type: cqn.Type{Name: "cds.String", Length: 2}}}}
	u := inSandbox(t, append(ledgers(), narrow.Generate().Object)...)
	before := fixture.Objects(t, filepath.Join(u.dir, "space"))
	lines := migrationSheet()
	mistakes := map[string]any{
		"B8": "/BIC/Q3", "C10": "SCHMAL", "D12": "Delta", "D14": "Dleta", "E16": "vielleicht",
		"G18": "BUKSR = '1000'", "H20": "zuerst", "C22": "Z0", "J47": 100, "I61": "GJAHR",
	}
	for cell, value := range mistakes {
		column, row, err := excelize.CellNameToCoordinates(cell)
		check(t, err)
		lines[row-1][column-1] = value
	}
	saveSheet(u, lines)
	for project, file := range map[string]string{"dspgen.yaml": "flows.xlsx, Datenflüsse!", "twin.yaml": "flows.csv, "} {
		output := u.run(2, "apply --sandbox space -f "+project)
		for cell := range mistakes {
			wantText(t, output, "error: "+file+cell+": ")
		}
		if strings.Count(output, "error: ") != len(mistakes) {
			t.Errorf("want %d errors:\n%s", len(mistakes), output)
		}
	}
	if !reflect.DeepEqual(fixture.Objects(t, filepath.Join(u.dir, "space")), before) {
		t.Error("the space has changed")
	}
}
