package cqn_test

import (
	"path/filepath"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
)

func TestResolveBindsTheCases(t *testing.T) {
	catalog := fixture.Cases(t)
	for _, name := range []string{"TF_FULL", "TF_JOIN", "TF_OR", "TF_TOTALS", "TF_UNION", "UC2_TF"} {
		o, _ := catalog.Object(name)
		flow, _ := o.Flow()
		q, _ := flow.Input.Entity.Query()
		resolved, err := cqn.Resolve(q, cqn.Definitions{Fields: catalog.Fields})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, declared := range flow.Input.Entity.Columns {
			if got := resolved.Columns[i]; got.Name != declared.Name || got.Type.Name == "" || len(resolved.Origins(i)) == 0 && got.Type.Family() != cqn.FamilyInteger {
				t.Errorf("%s: column %d is %s %s from %v, want %s", name, i, got.Name, got.Type, resolved.Origins(i), declared.Name)
			}
		}
	}
}

func TestLenientResolveTakesEveryExportedTree(t *testing.T) {
	files, _ := filepath.Glob(fixture.Export(t, "*-views", "*.json"))
	trees := 0
	for _, file := range files {
		for _, o := range fixture.Objects(t, file) {
			for _, entity := range o.Entities() {
				q, err := entity.Query()
				if err != nil {
					continue
				}
				if _, err := cqn.Resolve(q, cqn.Definitions{Lenient: true}); err != nil {
					t.Errorf("%s: %v", entity.Name, err)
				}
				trees++
			}
		}
	}
	if trees < 10 {
		t.Errorf("only %d trees were read", trees)
	}
}
