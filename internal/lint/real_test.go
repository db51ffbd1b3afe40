package lint

import (
	"path/filepath"
	"testing"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
)

func TestRealExportsHaveNoErrors(t *testing.T) {
	files, _ := filepath.Glob(fixture.Export(t, "*", "*.json"))
	checked := 0
	for _, file := range files {
		if filepath.Base(filepath.Dir(file)) == "responses" {
			continue
		}
		objects := fixture.Objects(t, file)
		findings, err := Check(generator.HandMade(objects, ""), object.NewCatalog(nil), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range findings {
			if finding.Code != flowUnfinished.code { // the one real data flow is empty
				t.Errorf("%s: %s: %s", file, finding.Severity, finding)
			}
		}
		checked += len(objects)
	}
	if checked < 50 {
		t.Errorf("only %d objects were checked", checked)
	}
}

func TestCasesHaveOneWarning(t *testing.T) {
	objects := fixture.Objects(t, fixture.Root(t, "testdata", "space"))
	findings, err := Check(generator.HandMade(objects, ""), object.NewCatalog(nil), nil)
	if err != nil || len(findings) != 1 || findings[0].Object != "TF_TOTALS" || findings[0].Code != rerunDoubles.code || findings.Err() != nil {
		t.Errorf("got %v, %v", findings, err)
	}
}
