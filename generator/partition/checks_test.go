package partition

import (
	"slices"
	"strings"
	"testing"

	"dspgen/internal/object"
	"dspgen/internal/sandbox"
)

// answer deploys the check's view and reads it, as a user of a tenant would.
func answer(t *testing.T, box *sandbox.Sandbox, check Check) []string {
	t.Helper()
	must(t, box.Create(t.Context(), check.View.Object))
	defer func() { must(t, box.Delete(t.Context(), object.View, check.View.Name)) }()
	return linesOf(t, box, check.View.Name)
}

func TestProfile(t *testing.T) {
	for name, c := range map[string]struct {
		flow         authored
		column, want string
	}{
		"filter and default": {authored{sql: `SELECT DOC FROM SALES WHERE DOC < :P`, parameters: []object.Parameter{{Name: "P", Default: new("30")}}}, "BUKRS", "''|1 0100|1 NULL|1"},
		"before grouping":    {authored{sql: `SELECT BIGNO, COUNT(*) AS N FROM SALES WHERE BIGNO < 2 GROUP BY BIGNO`}, "BIGNO", "0|15 1|15"},
		"each branch":        {authored{sql: `SELECT 'NEW' AS AGE FROM CUSTOMER UNION ALL SELECT 'OLD' FROM SALES_OLD`}, "AGE", "NEW|4 OLD|60"},
		"active rows":        {authored{sql: deltaSelect + ` FROM UC2_DLT_SRC_Delta D WHERE ID < -2`, delta: true, keys: []string{"ID"}}, "ID", "-3|1 -4|1"},
		"script":             {authored{sql: twoColumns, script: `RETURN SELECT doc, bukrs FROM sales WHERE doc = 26;`}, "BUKRS", "0100|1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := cases(t).flow(t, c.flow)
			box := w.sandbox(t, sandbox.Options{})
			defer box.Close()
			must(t, box.DeleteRows(t.Context(), "UC2_DLT_SRC", []string{"ID"}, sandbox.RowOf(-5)))
			check, err := Profile(w.catalog(), "F", c.column)
			must(t, err)
			if got := strings.Join(slices.Sorted(slices.Values(answer(t, box, check))), " "); got != c.want {
				t.Errorf("got %s, want %s from\n%s", got, c.want, check.Query.SQL())
			}
		})
	}
}

func TestVerifyFindsTheSliceThatDiffers(t *testing.T) {
	inLanes := cuts("X", "1000")
	inLanes.Lanes, inLanes.After = 2, []string{"TF_OR"}
	asInteger := cuts("X", "1000")
	asInteger.As = "integer"
	const plain = `SELECT DOC, BUKRS AS X, AMOUNT FROM SALES`
	for name, c := range map[string]struct {
		flow    authored
		options Options
		// want starts the name of the slice of the row whose DOC is 39.
		want string
	}{
		"lanes":         {authored{sql: plain + ` WHERE DOC < 99 OR DOC > 500 ORDER BY DOC`}, inLanes, "F_GE_1000_"},
		"as integer":    {authored{sql: plain}, asInteger, "F_GE_1000_"},
		"computed":      {authored{sql: `SELECT DOC, LEFT(BUKRS, 1) AS X, AMOUNT FROM SALES`}, values("X", "1"), "F_1_"},
		"constants":     {authored{sql: `SELECT DOC, 'NEW' AS X, AMOUNT FROM SALES UNION ALL SELECT BELNR, 'OLD', "VALUE" FROM SALES_OLD`}, values("X", "NEW"), "F_NEW_"},
		"script":        {authored{sql: plain, script: "RETURN " + plain + ";"}, cuts("X", "1000"), "F_GE_1000_"},
		"source column": {authored{sql: plain}, cuts("KUNNR", "K2"), "ALL|"},
	} {
		t.Run(name, func(t *testing.T) {
			c.flow.keys = []string{"DOC"}
			w := cases(t).flow(t, c.flow)
			result, err := w.split("F", c.options)
			must(t, err)
			check, err := Verify(w.with(result.Definitions()...).catalog(), "F", "F_CHAIN", []string{"AMOUNT"})
			must(t, err)
			for _, o := range result.Objects {
				w = w.with(savedAgain(t, o.Object))
			}
			box := w.sandbox(t, sandbox.Options{})
			defer box.Close()
			runChain(t, box, "F_CHAIN")
			differing := func() []string {
				return slices.DeleteFunc(answer(t, box, check), func(line string) bool { return strings.HasSuffix(line, "|OK") })
			}
			if lines := differing(); len(lines) > 0 {
				t.Fatalf("after a load: %v", lines)
			}
			rows, err := box.Rows(t.Context(), "T")
			must(t, err)
			row := rows.Rows[slices.IndexFunc(rows.Rows, func(row sandbox.Row) bool { return row[0].Text == "39" })]
			row[2].Text = "0"
			must(t, box.Upsert(t.Context(), "T", []string{"DOC", "X", "AMOUNT"}, row))
			if lines := differing(); len(lines) != 1 || !strings.HasPrefix(lines[0], c.want) {
				t.Errorf("after a change: %v, want %s", lines, c.want)
			}
		})
	}
}

func TestVerifyLeavesDeletedRowsOut(t *testing.T) {
	w := cases(t)
	box := w.sandbox(t, sandbox.Options{})
	defer box.Close()
	check, err := Verify(w.catalog(), "UC2_TF", "UC2_TF_CHAIN", nil)
	must(t, err)
	must(t, box.RunFlow(t.Context(), "UC2_TF"))
	must(t, box.DeleteRows(t.Context(), "UC2_DLT_SRC", []string{"ID"}, sandbox.RowOf(0)))
	behind := answer(t, box, check)
	must(t, box.RunFlow(t.Context(), "UC2_TF"))
	if got := append(behind, answer(t, box, check)...); !slices.Equal(got, []string{"ALL|59|60|DIFFERENT", "ALL|59|59|OK"}) {
		t.Error(got)
	}
	_, err = Verify(w.catalog(), "UC2_TF", "UC2_TF_CHAIN", []string{"SOMESTRING", "IDD"})
	wantRefusal(t, err, "name a column of numbers", `did you mean "ID"?`)
}
