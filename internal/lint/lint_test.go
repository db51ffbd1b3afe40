package lint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// partitions gives copies of a flow named TF, and a chain that runs them.
func partitions(original generator.Generated, count int) generator.Result {
	result := generator.Result{Splits: []generator.Split{{Flow: must(original.Flow())}}}
	var names []string
	for i := range count {
		o := clone(original)
		o.Name = fmt.Sprintf("TF_%d", i)
		o.JSON = bytes.ReplaceAll(bytes.ReplaceAll(o.JSON, []byte(`"TF"`), []byte(`"`+o.Name+`"`)), []byte(`"truncate": true`), []byte(`"truncate": false`))
		names, result.Objects = append(names, o.Name), append(result.Objects, o)
		result.Splits[0].Slices = append(result.Splits[0].Slices, generator.Slice{Flow: o.Name})
	}
	result.Objects = append(result.Objects, chain("C", strings.Join(names, " ")))
	return result
}

func TestPartitionsShareOneFinding(t *testing.T) {
	result := partitions(flow(all, "KEYLESS"), 50)
	asDeployed := generator.HandMade(result.Definitions(), "")
	for i := range 50 {
		o := &asDeployed.Objects[i]
		o.Place = problem.Place(o.Name + ".json")
		*o = with(*o, object.LabelKey, fmt.Appendf(nil, "%q", owner.Label(o.Name, "Part")))
	}
	for _, set := range []generator.Result{result, asDeployed} {
		findings := check(t, set, nil)
		if len(findings) != 1 || findings[0].Severity != Warning || !strings.Contains(findings[0].String(), "TF_0 and 49 more: KEYLESS has no key") {
			t.Errorf("got %v", findings)
		}
	}
}

func TestPartitionsOfATruncatingFlowDoNotDouble(t *testing.T) {
	if findings := check(t, partitions(flow(all, "KEYLESS", truncating), 3), nil); len(findings) > 0 {
		t.Errorf("got %v", findings)
	}
}

func TestEachRowOfASheetKeepsItsFinding(t *testing.T) {
	first, second := flow(all, "KEYLESS", named("A")), flow(all, "KEYLESS", named("B"))
	first.Place, second.Place = "flows.xlsx, Flows!A2", "flows.xlsx, Flows!A3"
	err := check(t, generator.Result{Objects: []generator.Generated{first, second}}, nil).Err()
	want := "flows.xlsx, Flows!A3: B: KEYLESS has no key and is not emptied first, so each run adds its rows again; " +
		"give the table a key, or switch on truncate [rerun-doubles-rows]"
	if each := problem.Split(err); !problem.Is(err) || len(each) != 2 || each[1].Error() != want {
		t.Errorf("got %v", err)
	}
}

// store holds objects, and records each round of reading.
type store struct {
	objects []generator.Generated
	rounds  int
	failure error
}

func (s *store) Names(object.Type) ([]string, error) { return nil, nil }

func (s *store) Fetch(names []string) ([]object.Object, error) {
	s.rounds++
	wanted := slices.DeleteFunc(slices.Clone(s.objects), func(o generator.Generated) bool { return !slices.Contains(names, o.Name) })
	return generator.Result{Objects: wanted}.Definitions(), s.failure
}

func TestOnlyWrittenObjectsHaveFindings(t *testing.T) {
	theirs := &store{objects: []generator.Generated{flow(all, "NARROW", named("A")), flow(all, "NARROW", named("B"), truncating)}}
	findings, err := Check(generator.Result{Objects: []generator.Generated{chain("C", "A B")}}, object.NewCatalog(theirs), nil)
	if err != nil || len(findings) != 1 || findings[0].Object != "C" || findings[0].Code != chainErases.code {
		t.Errorf("got %v, %v", findings, err)
	}
}

func TestDefinitionsAreReadTogether(t *testing.T) {
	var result generator.Result
	for i := range 20 {
		sql := fmt.Sprintf(`SELECT ID, "Change_Type" FROM "S%d_Delta"`, i)
		result.Objects = append(result.Objects, flow(sql, fmt.Sprintf("T%d_Delta", i), delta, named(fmt.Sprint("TF", i))))
	}
	tenant := new(store)
	if _, err := Check(result, object.NewCatalog(tenant), nil); err != nil || tenant.rounds != 1 {
		t.Errorf("read in %d rounds: %v", tenant.rounds, err)
	}
	tenant.failure = errors.New("the tenant is down")
	if _, err := Check(result, object.NewCatalog(tenant), nil); !errors.Is(err, tenant.failure) {
		t.Errorf("got %v", err)
	}
}

// paths lists every value within a JSON value.
func paths(value gjson.Result, prefix string) (all []string) {
	for key, inner := range value.ForEach {
		if value.Type == gjson.JSON {
			path := prefix + object.Key(key.Str)
			if value.IsArray() {
				path = fmt.Sprint(prefix, key.Int())
			}
			all = append(append(all, path), paths(inner, path+".")...)
		}
	}
	return all
}

func TestDamagedObjectsAreCheckedWithoutFailing(t *testing.T) {
	catalog := surroundings()
	for _, whole := range []generator.Generated{
		graphical(deltaFlow(`SELECT ID, "Change_Type", RANK() OVER (PARTITION BY ID ORDER BY K) AS R FROM "DSRC_Delta" LEFT JOIN LOOKUP ON CODE = K
			WHERE LAND IN (SELECT CODE FROM SRC) GROUP BY ID, "Change_Type", K UNION ALL SELECT ID, 'I', 1 FROM SRC`)),
		script("def transform(data):\n    return data"), chain("C", "-TGT A", "C2", "B"), deltaTable("T", id), view("V", all),
	} {
		for _, path := range paths(whole.Body(), "") {
			for _, damage := range []string{`null`, `[]`, `{}`, `""`} {
				damaged := with(usersOwn(whole), path, []byte(damage))
				if _, err := Check(generator.Result{Objects: []generator.Generated{damaged}}, catalog, nil); err != nil {
					t.Errorf("%s with %s as %s: %v", whole.Name, path, damage, err)
				}
			}
		}
	}
}

func wide(columns int) []cqn.Field {
	fields := []cqn.Field{id}
	for i := 1; i < columns; i++ {
		fields = append(fields, cqn.Field{Name: fmt.Sprint("COLUMN_", i), Type: text(10)})
	}
	return fields
}

// copying gives a target table and the flow that fills it from WIDE.
func copying(name string, columns []cqn.Field, delta bool) (target, flow generator.Generated) {
	target = generator.Table{Name: "T_" + name, Owner: owner, Columns: columns, DeltaCapture: delta}.Generate()
	entities, source := target.Entities(), "WIDE"
	f := generator.Flow{Name: name, Owner: owner, Target: entities[len(entities)-1], Delta: delta}
	if delta {
		source += object.DeltaSuffix
	}
	f.Logic = generator.Logic{Columns: f.Target.Columns, Query: generator.SelectAll(source, f.Target.Columns)}
	for _, column := range f.Target.Columns {
		f.Mappings = append(f.Mappings, object.Mapping{Source: column.Name, Target: column.Name})
	}
	return target, f.Generate()
}

func benchmark(b *testing.B, result generator.Result, others ...object.Object) {
	catalog := object.NewCatalog(nil, append(others, result.Definitions()...)...)
	b.ReportAllocs()
	for b.Loop() {
		if findings, err := Check(result, catalog, nil); err != nil || len(findings) > 0 {
			b.Fatal(findings, err)
		}
	}
}

func BenchmarkLint1000Flows(b *testing.B) {
	var result generator.Result
	var names []string
	for i := range 1000 {
		target, flow := copying(fmt.Sprint("TF_", i), wide(100), i%4 == 0)
		names, result.Objects = append(names, flow.Name), append(result.Objects, target, flow)
	}
	result.Objects = append(result.Objects, chain("C", strings.Join(names, " ")))
	benchmark(b, result, deltaTable("WIDE", wide(100)...).Object)
}

func BenchmarkLint1000Partitions(b *testing.B) {
	target, flow := copying("TF", wide(300), true)
	benchmark(b, partitions(flow, 1000), target.Object, deltaTable("WIDE", wide(300)...).Object)
}
