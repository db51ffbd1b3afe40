package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
)

const splitUC2 = "partition UC2_TF --space SALES --column SOMESTRING --cuts 15,2,3 --apply"

// load is a flow with rows for its source.
type load struct {
	objects              []object.Object
	flow, source, target string
	columns              []string
	rows                 []sandbox.Row
}

func uc2(tb testing.TB) load {
	l := load{objects: cases(tb), flow: "UC2_TF", source: "UC2_DLT_SRC", target: "UC2_DLT_TGT", columns: []string{"ID", "SOMESTRING"}}
	for i, text := range []any{nil, "", "1", "10", "15", "150", "2", "29", "3", "999", "text"} {
		l.rows = append(l.rows, sandbox.RowOf(i, text))
	}
	return l
}

func (l load) fill(tb testing.TB, box *sandbox.Sandbox) {
	check(tb, box.Upsert(tb.Context(), l.source, l.columns, l.rows...))
}

// wantSameTarget compares the user's target with what the original flow loads in another space.
func (l load) wantSameTarget(u *user, original *sandbox.Sandbox, rows int) {
	tb := u.tb
	tb.Helper()
	check(tb, original.RunFlow(tb.Context(), l.flow))
	want, err := original.Rows(tb.Context(), l.target)
	check(tb, err)
	got, err := u.box.Rows(tb.Context(), l.target)
	check(tb, err)
	if !slices.Equal(got.Lines(), want.Lines()) || len(got.Rows) != rows {
		tb.Errorf("got\n%s\nwant %d rows:\n%s", strings.Join(got.Lines(), "\n"), rows, strings.Join(want.Lines(), "\n"))
	}
}

// split deploys and runs, and wants the original's rows, and no write from a second apply.
func (l load) split(t *testing.T, command string, partitions int) (*user, *sandbox.Sandbox) {
	u, original := loggedIn(t, l.objects...), newBox(t, l.objects...)
	l.fill(t, u.box)
	l.fill(t, original)
	wantText(t, u.run(0, command+" --run"), "Space SALES on "+u.URL, "COMPLETED")
	if writes := u.writes(); writes != partitions+1 {
		t.Errorf("%d writes, want %d flows and a chain", writes, partitions)
	}
	l.wantSameTarget(u, original, len(l.rows))
	if u.run(0, command); u.writes() > 0 {
		t.Error("the second apply wrote")
	}
	return u, original
}

func TestADeltaFlow(t *testing.T) {
	t.Parallel()
	l := uc2(t)
	u, original := l.split(t, splitUC2, 5)
	for _, box := range []*sandbox.Sandbox{u.box, original} {
		check(t, box.Upsert(t.Context(), l.source, l.columns, sandbox.RowOf(0, "2"), sandbox.RowOf(4, nil), sandbox.RowOf(50, "16")))
		check(t, box.DeleteRows(t.Context(), l.source, []string{"ID"}, sandbox.RowOf(1), sandbox.RowOf(8)))
	}
	u.run(0, "run UC2_TF_CHAIN --space SALES")
	l.wantSameTarget(u, original, len(l.rows)-1)
}

// flowInto adds a flow with that logic, and a table for its rows.
func (l *load) flowInto(table generator.Table, flow generator.Flow) {
	table.Name, table.Owner, flow.Name, flow.Owner = l.target, "hand", l.flow, "hand"
	made := table.Generate().Object
	flow.Target = made.Entities()[len(made.Entities())-1]
	for _, column := range flow.Logic.Columns {
		flow.Mappings = append(flow.Mappings, object.Mapping{Source: column.Name, Target: column.Name})
	}
	l.objects = append(l.objects, made, flow.Generate().Object)
}

func entity(tb testing.TB, objects []object.Object, name string) *object.Entity {
	found, err := object.NewCatalog(nil, objects...).Entity(name)
	check(tb, err)
	return found
}

func TestAFlowOnARealDeltaTable(t *testing.T) {
	t.Parallel()
	l := load{
		objects: fixture.Objects(t, fixture.Export(t, "local-tables", "delta-sales-order.json")),
		flow:    "TF_ORDERS", source: "SalesOrder", target: "ORDERS", columns: []string{"ItemGuid", "CurrencyCode", "GrossAmount"},
	}
	changes := entity(t, l.objects, "SalesOrder_Delta")
	logic := generator.Logic{Columns: changes.Columns, Query: generator.SelectAll(changes.Name, changes.Columns)}
	l.flowInto(generator.Table{Columns: entity(t, l.objects, l.source).Columns, DeltaCapture: true}, generator.Flow{Logic: logic, Delta: true})
	for i := range 16 {
		l.rows = append(l.rows, sandbox.RowOf(fmt.Sprintf("%X0000000-0000-4000-8000-%012d", i, i), "EUR", fmt.Sprintf("%d.5", i)))
	}
	l.rows = append(l.rows, sandbox.RowOf("", nil, nil), sandbox.RowOf("8", "USD", 1))
	l.split(t, "partition TF_ORDERS --space SALES --column ItemGuid --cuts 4,8,C --apply", 4) // a key is never NULL, so there is no remainder
}

func TestARealViewAsTheTransform(t *testing.T) {
	t.Parallel()
	l := load{
		objects: fixture.Objects(t, fixture.Export(t, "sql-views", "case-or.json")),
		flow:    "TF_ADDRESSES", source: "DQMSampleData", target: "ADDRESSES", columns: []string{"ID", "ADDR_ASMT_INFO", "ADDR_ASMT_LEVEL"},
	}
	view := entity(t, l.objects, "DQMSampleData_SQL")
	query, err := view.Query()
	check(t, err)
	l.flowInto(generator.Table{Columns: view.Columns}, generator.Flow{Logic: generator.Logic{Columns: view.Columns, Query: query, SQL: view.SQL}, Truncate: true})
	for i, level := range []any{"S", "PR", "PN", "L4", "L1", "R", "C", "", nil} {
		l.rows = append(l.rows, sandbox.RowOf(i, "V", level), sandbox.RowOf(100+i, nil, level))
	}
	l.split(t, "partition TF_ADDRESSES --space SALES --column Address_Level --values Premise,City --apply", 3)
}

func TestOurFlowsOnTheThirdPage(t *testing.T) {
	t.Parallel()
	objects := cases(t)
	flow, err := fixture.Cases(t).Object("TF_OR")
	check(t, err)
	for i := range 420 {
		name := fmt.Sprintf("A_%03d", i)
		objects = append(objects, object.Object{Type: flow.Type, Name: name, JSON: []byte(strings.ReplaceAll(string(flow.JSON), "TF_OR", name))})
	}
	u := loggedIn(t, objects...)
	u.run(0, splitUC2)
	u.Requests()
	wantText(t, u.run(0, splitUC2), "6 unchanged")
	if u.writes() > 0 {
		t.Error("the second apply wrote")
	}
}

func TestADeleteThatDidNothingFails(t *testing.T) {
	t.Parallel()
	u := loggedIn(t, cases(t)...)
	u.run(0, splitUC2)
	u.Inject(front.Nth(1, "delete", front.DoNothing))
	wantText(t, u.run(1, "destroy UC2_TF --space SALES --yes"), "UC2_TF_CHAIN is still there")
}

func TestAReplicationFlowIsRefused(t *testing.T) {
	t.Parallel()
	u := loggedIn(t, object.Object{Type: object.ReplicationFlow, Name: "RF", JSON: []byte(`{"replicationflows": {"RF": {}}}`)})
	wantText(t, u.run(2, "partition RF --space SALES --column ID --cuts 1 --apply"), "replication flow")
}
