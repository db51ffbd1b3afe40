package spacemap_test

import (
	"bytes"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/spacemap"
)

var toProd = spacemap.Map{"DEV": "PROD"}

func mapped(t *testing.T, m spacemap.Map, o object.Object) object.Object {
	t.Helper()
	o, err := m.Object(o)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestOnlySourcesAreRenamed(t *testing.T) {
	query := generator.SelectAll("DEV.SALES", []cqn.Field{{Name: "DEV.AMOUNT"}})
	query.Select.Where = []cqn.Expr{cqn.Ref("DEV.SALES", "ORIGIN"), cqn.Word("="), cqn.String("DEV.SALES")}
	for text, want := range map[string]string{
		`SELECT "DEV.AMOUNT" FROM "DEV.SALES" WHERE "DEV.SALES".ORIGIN = 'DEV.SALES' -- "DEV.SALES"`: `SELECT "DEV.AMOUNT" FROM "PROD.SALES" WHERE "PROD.SALES".ORIGIN = 'DEV.SALES' -- "DEV.SALES"`,
		`SELECT DEV.ID FROM DEV.SALES DEV`:      `SELECT DEV.ID FROM PROD.SALES DEV`,
		`SELECT 1 FROM "DEV"."SALES", "DEV2.X"`: `SELECT 1 FROM "PROD"."SALES", "DEV2.X"`,
	} {
		original := generator.Flow{Name: "F", Logic: generator.Logic{Query: query, SQL: text}, Target: &object.Entity{Name: "T"}}.Generate().Object
		flow, _ := mapped(t, toProd, original).Flow()
		if flow.Input.Entity.SQL != want {
			t.Errorf("got  %s\nwant %s", flow.Input.Entity.SQL, want)
		}
		tree, _ := flow.Input.Entity.Query()
		if got := strings.Join(strings.Fields(tree.SQL()), " "); got != `SELECT "DEV.AMOUNT" FROM "PROD.SALES" WHERE "PROD.SALES"."ORIGIN" = 'DEV.SALES'` {
			t.Errorf("the tree is %s", got)
		}
	}
}

func TestScript(t *testing.T) {
	script := func(text string) object.Object {
		return generator.Flow{Name: "F", Logic: generator.Logic{Script: text}, Target: &object.Entity{Name: "T"}}.Generate().Object
	}
	flow, _ := mapped(t, toProd, script(`RETURN SELECT DEV.A, 'DEV.X' FROM "DEV.X" DEV JOIN DEV.Y ON 1 = 1;`)).Flow()
	if got := flow.Input.Entity.Script; got != `RETURN SELECT DEV.A, 'DEV.X' FROM "PROD.X" DEV JOIN PROD.Y ON 1 = 1;` {
		t.Error(got)
	}
	if _, err := toProd.Object(script(`RETURN SELECT 'x FROM "DEV.X"`)); !problem.Is(err) {
		t.Errorf("a text that cannot be read gave %v", err)
	}
}

func TestRealExportsKeepNoTraceOfTheOldSpace(t *testing.T) {
	for file, id := range map[string]string{"sql-views/nested-functions.json": "XXSHARING_SPACEXX", "graphical-views/join-filter-case.json": "C2D04C3066B04FE6BE5C"} {
		renamed := 0
		for _, o := range fixture.Objects(t, fixture.Export(t, file)) {
			next := mapped(t, spacemap.Map{id: "PROD"}, o)
			if bytes.Contains(next.JSON, []byte(id+".")) || !next.Body().Exists() {
				t.Errorf("%s still names %s", o.Name, id)
			}
			renamed += bytes.Count(next.JSON, []byte("PROD."))
		}
		if renamed == 0 {
			t.Errorf("%s: nothing was renamed", file)
		}
	}
}

func TestCatalogLooksInTheNewSpace(t *testing.T) {
	table := func(name, column string) object.Object {
		return generator.Table{Name: name, Columns: []cqn.Field{{Name: column}}, DeltaCapture: true}.Generate().Object
	}
	catalog := toProd.Catalog(object.NewCatalog(nil, table("DEV.A", "OLD"), table("PROD.A", "NEW"), table("DEV.B", "EXPORTED"), table("C", "LOCAL")))
	for name, column := range map[string]string{"DEV.A": "NEW", "DEV.A_Delta": "NEW", "PROD.A": "NEW", "DEV.B": "EXPORTED", "C": "LOCAL"} {
		if entity, err := catalog.Entity(name); err != nil || entity.Columns[0].Name != column {
			t.Errorf("%s: %+v, %v", name, entity, err)
		}
	}
}

func TestParse(t *testing.T) {
	for pairs, want := range map[string]string{
		"DEV=PROD DEV=PROD QA=QA": "", "DEV": "lacks the new space", "DEV=": "no pair of space ids", `DEV=P"X`: "no pair of space ids",
		"DEV=QA DEV=PROD": "mapped to both", "DEV=QA QA=PROD": "in turn",
	} {
		if m, err := spacemap.Parse(strings.Fields(pairs)); want == "" && (err != nil || len(m) != 1) || want != "" && (!problem.Is(err) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v, %v", pairs, m, err)
		}
	}
}
