package starter

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/project"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, name, space string, catalog *object.Catalog) (Report, *excelize.File) {
	t.Helper()
	report, err := Write(t.TempDir(), name, space, catalog)
	check(t, err)
	book, err := excelize.OpenFile(report.Workbook)
	check(t, err)
	t.Cleanup(func() { book.Close() })
	return report, book
}

func load(t *testing.T, report Report) *project.Project {
	t.Helper()
	p, err := project.Load(report.Project, func(string) (string, bool) { return "", false })
	check(t, err)
	return p
}

func TestEachRowBecomesAFlowOnceItIsActive(t *testing.T) {
	report, book := start(t, "FI", "", fixture.Cases(t))
	result, err := load(t, report).Build(fixture.Cases(t))
	if err != nil || len(result.Objects) > 0 {
		t.Fatalf("the untouched workbook gives %d objects, %v", len(result.Objects), err)
	}
	check(t, book.SetSheetCol(flowsTab, "A2", new(slices.Repeat([]string{"yes"}, report.Tables))))
	check(t, book.Save())
	result, err = load(t, report).Build(fixture.Cases(t))
	if err != nil || report.Tables == 0 || len(result.Objects) != 2*report.Tables+1 || len(result.Notes) > 0 {
		t.Errorf("%d tables give %d objects, %v, %v", report.Tables, len(result.Objects), result.Notes, err)
	}

	rules, err := book.GetDataValidations(flowsTab)
	check(t, err)
	offered, err := book.GetCols(listsTab)
	check(t, err)
	if rules[1].Formula1 != "Lists!$A$1:$A$10" || !slices.Contains(offered[0], "SALES") || rules[3].Formula1 != `"Full,Delta"` {
		t.Errorf("the drop-downs are %s of %v, and %s", rules[1].Formula1, offered[0], rules[3].Formula1)
	}
}

func TestTheCommentedExamplesAreValid(t *testing.T) {
	report, _ := start(t, "FI", "", object.NewCatalog(nil))
	example := regexp.MustCompile(`(?m)^( *)# (\w+:|- |  )`)
	check(t, os.WriteFile(report.Project, example.ReplaceAll(projectFile("FI", ""), []byte("$1$2")), 0o600))
	if p := load(t, report); p.Space == "" || len(p.Flows) != 2 || len(p.Views)*len(p.Partitions)*len(p.Chains) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const formula, name = `=HYPERLINK("x")`, "a: \"b\" # ${HOME}\n<space>"
	report, book := start(t, name, "007", object.NewCatalog(nil, generator.Table{Name: formula}.Generate().Object))
	if p := load(t, report); p.Name != name || p.Space != "007" {
		t.Errorf("got %q in %q", p.Name, p.Space)
	}
	for tab, cell := range map[string]string{flowsTab: "B2", listsTab: "A1"} {
		text, _ := book.GetCellValue(tab, cell)
		if computed, _ := book.GetCellFormula(tab, cell); text != formula || computed != "" {
			t.Errorf("%s!%s has %q and the formula %q", tab, cell, text, computed)
		}
	}
}

func TestNothingIsOverwrittenOrLeftHalfDone(t *testing.T) {
	for _, name := range []string{project.DefaultFile, workbookFile} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		_, err := Write(dir, "", "", object.NewCatalog(nil))
		kept, _ := os.ReadFile(filepath.Join(dir, name))
		files, _ := os.ReadDir(dir)
		if !problem.Is(Check(dir)) || !problem.Is(err) || string(kept) != "mine" || len(files) != 1 {
			t.Errorf("%s: got %v, %q, %v", name, err, kept, files)
		}
	}
}

func TestTheSameSpaceGivesTheSameBytes(t *testing.T) {
	l, err := listsOf(fixture.Cases(t))
	check(t, err)
	first, err := workbook(l)
	check(t, err)
	if second, _ := workbook(l); !bytes.Equal(first, second) {
		t.Error("two workbooks differ")
	}
}
