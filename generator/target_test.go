package generator

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func textColumn(name string, length int, key bool) cqn.Field {
	return cqn.Field{Name: name, Type: cqn.Type{Name: "cds.String", Length: length}, Key: key}
}

func settle(env Env, loads ...Load) (tables []Generated, fills []Fill, truncates []bool, err error) {
	targets := NewTargets(env)
	for _, load := range loads {
		fill, err := targets.Add(load)
		if err != nil {
			return nil, nil, nil, err
		}
		fills = append(fills, fill)
	}
	for _, fill := range fills {
		truncate, err := fill.Truncate()
		if err != nil {
			return nil, nil, nil, err
		}
		truncates = append(truncates, truncate)
	}
	return targets.Tables(), fills, truncates, nil
}

func TestTargetsDecideTruncate(t *testing.T) {
	keyed, keyless := []cqn.Field{textColumn("K", 4, true)}, []cqn.Field{textColumn("K", 4, false)}
	k := []string{"K"}
	theirs := Table{Name: "THEIRS", Owner: "other", Columns: keyless}.Generate().Object
	for name, c := range map[string]struct {
		loads   []Load
		empties bool
		refusal string
	}{
		"ours with keys":        {loads: []Load{{Table: "T", Columns: keyed}}},
		"ours, replaced":        {loads: []Load{{Table: "T", Columns: keyed, Replace: true}}, empties: true},
		"ours without keys":     {loads: []Load{{Table: "T", Columns: keyless}}, empties: true},
		"ours, read":            {loads: []Load{{Table: "T", Columns: keyed, Replace: true, ReadsTarget: true}}},
		"ours, filled twice":    {loads: []Load{{Table: "T", Columns: keyed, Keys: k, Replace: true}, {Table: "T", Columns: keyed, Keys: k}}},
		"shared, keys inferred": {loads: []Load{{Table: "T", Columns: keyed}, {Table: "T", Columns: keyed, Keys: k}}, refusal: "replace each other"},
		"ours, delta":           {loads: []Load{{Table: "T", Columns: keyed, Replace: true, Delta: true}}},
		"theirs with keys":      {loads: []Load{{Table: "SALES", Columns: keyed, Replace: true}}},
		"theirs, asked":         {loads: []Load{{Table: "THEIRS", Columns: keyless, Truncate: new(true)}}, empties: true},
		"theirs without keys":   {loads: []Load{{Table: "THEIRS", Columns: keyless}}, refusal: "add its rows again"},
		"keyless, filled twice": {loads: []Load{{Table: "T", Columns: keyless}, {Table: "T", Columns: keyless}}, refusal: "name its keys"},
		"delta, asked":          {loads: []Load{{Table: "T", Columns: keyed, Delta: true, Truncate: new(true)}}, refusal: "cannot empty"},
		"delta without keys":    {loads: []Load{{Table: "T", Columns: keyless, Delta: true}}, refusal: "needs keys"},
		"delta into theirs":     {loads: []Load{{Table: "THEIRS", Columns: keyed, Delta: true}}, refusal: "no delta capture"},
		"other keys":            {loads: []Load{{Table: "THEIRS", Columns: keyless, Keys: []string{"k"}}}, refusal: "never changes a key"},
		"unknown key":           {loads: []Load{{Table: "T", Columns: keyless, Keys: []string{"X"}}}, refusal: "not a column"},
		"a flow":                {loads: []Load{{Table: "TF_OR", Columns: keyed}}, refusal: "is a transformation flow"},
		"wrong case":            {loads: []Load{{Table: "Sales", Columns: keyed}}, refusal: "letter case"},
		"BW's name":             {loads: []Load{{Table: "/BIC/SALES", Columns: keyed}}, refusal: `did you mean "SALES"`},
	} {
		t.Run(name, func(t *testing.T) {
			env := Env{Catalog: fixture.Cases(t), Owner: "us"}
			env.Catalog.Add(theirs)
			_, _, truncates, err := settle(env, c.loads...)
			if c.refusal != "" {
				if !problem.Is(err) || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("got %v, want a refusal with %q", err, c.refusal)
				}
			} else if err != nil || truncates[0] != c.empties {
				t.Fatalf("got %v, %v; want %v", truncates, err, c.empties)
			}
		})
	}
}

func TestOurTableOnlyGrows(t *testing.T) {
	inSpace := func(objects ...object.Object) Env {
		return Env{Catalog: object.NewCatalog(nil, objects...), Owner: "us"}
	}
	loads := []Load{
		{Table: "T", Columns: []cqn.Field{textColumn("K", 4, true), textColumn("A", 10, false)}, Keys: []string{"K"}},
		{Table: "T", Columns: append([]cqn.Field{textColumn("k", 6, true), textColumn("B", 1, false)}, changeColumns...), Keys: []string{"K"}, Delta: true},
	}
	first, fills, _, err := settle(inSpace(), loads...)
	if err != nil || len(first) != 1 {
		t.Fatal(first, err)
	}
	mappings, left := fills[1].Mappings()
	if fills[0].Entity().Name != "T_Delta" || len(mappings) != 4 || mappings[0] != (object.Mapping{Source: "k", Target: "K"}) || left != nil {
		t.Errorf("writes %s with %v, leaving %v", fills[0].Entity().Name, mappings, left)
	}
	second, _, _, err := settle(inSpace(first[0].Object), loads...)
	if err != nil || !bytes.Equal(second[0].JSON, first[0].JSON) || second[0].Detail != first[0].Detail {
		t.Errorf("a second run gives another table: %v", err)
	}

	edited, _ := first[0].With("note", []byte(`"the user's"`))
	third, _, _, err := settle(inSpace(edited), Load{Table: "T", Columns: []cqn.Field{textColumn("K", 2, true), textColumn("B", 9, false), textColumn("1", 1, false)}})
	if err != nil {
		t.Fatal(err)
	}
	active := third[0].Entities()[0]
	var got []string
	for _, column := range active.Columns {
		got = append(got, column.Name+" "+column.Type.String())
	}
	if want := []string{"K String(6)", "A String(10)", "B String(9)", "1 String(1)"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if active.Tree.Get("SELECT.columns.#").Int() != 4 || !third[0].Get("note").Exists() {
		t.Errorf("the query or the user's addition is wrong: %s", third[0].JSON)
	}
	if _, _, _, err = settle(inSpace(edited), Load{Table: "T", Columns: []cqn.Field{textColumn("K", 6, true), textColumn("A", 10, true)}}); !problem.Is(err) {
		t.Errorf("a wider key would lose rows, and got %v", err)
	}
}

func TestALaterSectionCannotUndoAnEarlierOnesRows(t *testing.T) {
	for refusal, load := range map[string]Load{"would empty T": {Replace: true}, "replace each other": {}, "<nil>": {Keys: []string{"K"}}} {
		env := Env{Catalog: object.NewCatalog(nil), Owner: "us", Filled: Filled{}}
		load.Flow, load.Table, load.Columns = "A", "T", []cqn.Field{textColumn("K", 4, true)}
		if _, _, _, err := settle(env, load); err != nil {
			t.Fatal(err)
		}
		if _, _, _, err := settle(env, load); !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("got %v, want %s", err, refusal)
		}
	}
}

func TestOrder(t *testing.T) {
	view := View{Name: "V", Logic: Logic{Query: SelectAll("B", []cqn.Field{textColumn("K", 1, true)})}}.Generate().Object
	step := func(name, reads, writes string) Step {
		return Step{Name: name, Reads: strings.Fields(reads), Writes: strings.Fields(writes)}
	}
	for name, c := range map[string]struct {
		steps []Step
		want  []int
		cycle string
	}{
		"a reader moves back": {steps: []Step{step("r", "B_Delta", "C"), step("x", "X", "Y"), step("w", "A", "B"), step("z", "X", "Z")}, want: []int{1, 2, 0, 3}},
		"through a view":      {steps: []Step{step("r", "V", "C"), step("w", "A", "B")}, want: []int{1, 0}},
		"updates in place":    {steps: []Step{step("u1", "B", "B"), step("u2", "B", "B"), step("w", "A", "B")}, want: []int{2, 0, 1}},
		"a cycle":             {steps: []Step{step("a", "V", "C"), step("b", "C", "B")}, want: []int{1, 0}, cycle: "a reads B, which b fills; b reads C, which a fills"},
	} {
		got, err := Order(object.NewCatalog(nil, view), c.steps)
		if !slices.Equal(got, c.want) || (err != nil) != (c.cycle != "") || err != nil && !strings.Contains(err.Error(), c.cycle) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
