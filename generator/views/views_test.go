package views

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func TestViewsOfTheRealRemoteTables(t *testing.T) {
	catalog := object.NewCatalog(nil, fixture.Objects(t, fixture.Export(t, "remote-tables"))...)
	result, err := Generate(generator.Env{Catalog: catalog, Owner: "us"}, []Spec{{RemoteTables: []string{"*"}}})
	if err != nil || len(result.Objects) != 3 {
		t.Fatalf("got %d views, %v", len(result.Objects), err)
	}
	for _, generated := range result.Objects {
		table, err := catalog.Entity(strings.TrimSuffix(generated.Name, "_V"))
		if err != nil {
			t.Fatal(err)
		}
		view := generated.Entities()[0]
		if !slices.Equal(view.Columns, table.Columns) || generator.Unmarked(view.Label) != cmp.Or(table.Label, table.Name) {
			t.Errorf("%s has %v, and its table %v", view.Name, view.Columns, table.Columns)
		}
		if !slices.Equal(view.Sources(), []string{table.Name}) || !strings.Contains(view.SQL, `FROM "`+table.Name+`"`) {
			t.Errorf("%s reads %v with %s", view.Name, view.Sources(), view.SQL)
		}
		if !generated.Get(`\@DataWarehouse\.consumption\.external`).Bool() {
			t.Errorf("%s is not exposed", view.Name)
		}
		for _, annotation := range []string{"@DataWarehouse.remote", "@DataWarehouse.native", "SQL_DATA_SOURCE"} {
			if bytes.Contains(generated.JSON, []byte(annotation)) {
				t.Errorf("%s carries %s", view.Name, annotation)
			}
		}
	}
}

func TestWhichTablesGetAView(t *testing.T) {
	remote := func(name, more string) object.Object {
		file := fmt.Sprintf(`{"definitions":{%q:{"kind":"entity","elements":{"K":{"type":"cds.Integer"}}%s}}}`, name, more)
		return object.Object{Type: object.RemoteTable, Name: name, JSON: []byte(file)}
	}
	catalog := object.NewCatalog(nil, remote("FI_BKPF", ""), remote("FI_BSEG", ""), remote("FI.BSEG", ""), remote("HR_PAY", ""),
		remote("HR_ASKS", `,"params":{"P":{"type":"cds.Integer"}}`))
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{RemoteTables: []string{"FI_*", "FI_B???"}}, "FI_BKPF_V FI_BSEG_V"},
		{Spec{RemoteTables: []string{"*"}, Except: []string{"FI*"}, Suffix: "_OUT"}, "HR_PAY_OUT HR_ASKS gets no view"},
		{Spec{RemoteTables: []string{"FI_BSGE"}}, `no remote table matches "FI_BSGE"; did you mean`},
		{Spec{RemoteTables: []string{"FI_*"}, Except: []string{"hr_*"}}, `no remote table matches "hr_*"`},
		{Spec{RemoteTables: []string{"["}}, `"[" is not a pattern`},
		{Spec{RemoteTables: []string{"FI_*"}, Suffix: "-x"}, `"-x" cannot be a suffix`},
		{Spec{RemoteTables: []string{"FI?BSEG"}}, "FI_BSEG_V is already the view of FI.BSEG"},
	} {
		result, err := Generate(generator.Env{Catalog: catalog, Owner: "us"}, []Spec{c.spec})
		var got []string
		for _, view := range result.Objects {
			got = append(got, view.Name)
		}
		if got = append(got, result.Notes...); problem.Is(err) {
			got = []string{err.Error()}
		}
		if !strings.HasPrefix(strings.Join(got, " "), c.want) {
			t.Errorf("%+v: got %v, want %s", c.spec, got, c.want)
		}
	}
}
