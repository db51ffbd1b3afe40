package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

func writeSample(tb testing.TB, dir, name, text string) {
	check(tb, userfile.Write(filepath.Join(dir, DataDir, name), []byte(text)))
}

func TestAnEditedSampleArrivesAsChanges(t *testing.T) {
	dir, ctx := casesFolder(t), t.Context()
	writeSample(t, dir, "UC2_DLT_SRC.csv", "ID,SOMESTRING\n1,a\n2,b\n3,c\n")
	check(t, open(t, dir, Options{}).RunFlow(ctx, "UC2_TF"))

	writeSample(t, dir, "UC2_DLT_SRC.csv", "SOMESTRING;ID\r\nd;4\r\nB;2\r\na;1\r\n")
	s, state := open(t, dir, Options{}), filepath.Join(dir, stateDir, "state.db")
	before := must(os.ReadFile(state))
	marks := must(s.Query(ctx, must(hanasql.Parse(`SELECT ID, SOMESTRING, "Change_Type" FROM "UC2_DLT_SRC_Delta" ORDER BY ID`))))
	if got := strings.Join(marks.Lines(), ";"); got != "1|a|I;2|B|U;3|c|D;4|d|I" {
		t.Errorf("delta capture has %s", got)
	}
	if string(must(os.ReadFile(state))) != string(before) {
		t.Error("a query changed the state")
	}
	check(t, s.RunFlow(ctx, "UC2_TF"))
	wantRows(t, s, "UC2_DLT_TGT", "1|a;2|B;4|d")
	if log := must(s.Log(ctx, must(s.Logs(ctx, "UC2_TF"))[0].ID)); log.Messages[0].Text != "3 rows processed" {
		t.Errorf("the delta: %v", log.Messages)
	}
}

func TestSampleFiles(t *testing.T) {
	table := tableOf("T", "ID INTEGER key", "V NVARCHAR(5)", "N DECIMAL(7,2)", "D DATE", "R NVARCHAR(2) required", "Q INTEGER required")
	for name, test := range map[string]struct{ text, rows, fails string }{
		"null and empty":    {text: "ID,V\n1,\n2,''\n3,\"\"\n4,NULL\n5,\"NULL\"\n6, a \n7,\" a\"\n", rows: `1|NULL;2|'';3|'';4|NULL;5|"NULL";6|a;7|" a"`},
		"all in quotes":     {text: "\"ID\",\"V\"\n\"1\",\"\"\n\"2\",\"''\"\n", rows: "1|NULL;2|''"},
		"german":            {text: "Belege\n\nid;n;d;Kommentar\n1;1.000,5;31.12.2024;x\n2;100-;20240229;\n", rows: "1|NULL|1000.50|2024-12-31|''|0;2|NULL|-100.00|2024-02-29|''|0"},
		"no rows":           {text: "ID\n"},
		"unknown column":    {text: "ID,AMOUNT\n1,2\n", fails: `B1: "AMOUNT" is not a column`},
		"no key":            {text: "V,N\na,1\n", fails: `no column "ID"`},
		"one key twice":     {text: "ID\n1\n01\n", fails: "A3: has the same key (1) as"},
		"null for a number": {text: "ID,Q\n1,\n", fails: "B2: Q cannot be NULL"},
		"too long":          {text: "ID,V\n1,abcdef\n", fails: "B2: 'abcdef' is too long for String(5)"},
		"too many places":   {text: "ID,N\n1,0.125\n", fails: "B2: 0.125 has more decimal places than Decimal(7,2)"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, s := t.TempDir(), InMemory(Options{}, table.Generate().Object)
			defer s.Close()
			writeSample(t, dir, "T.csv", test.text)
			if err := s.LoadSamples(t.Context(), filepath.Join(dir, DataDir)); test.fails == "" {
				check(t, err)
			} else if wantError(t, err, test.fails); !problem.Is(err) {
				t.Errorf("%v is not the user's to mend", err)
			}
			rows := must(s.Rows(t.Context(), "T"))
			if name != "german" {
				rows = rows.Pick([]string{"ID", "V"})
			}
			if got := strings.Join(rows.Lines(), ";"); got != test.rows {
				t.Errorf("got %s, want %s", got, test.rows)
			}
		})
	}
}

func TestASampleWithNoKeyReplacesTheTable(t *testing.T) {
	dir := t.TempDir()
	check(t, object.Write(dir, []object.Object{tableOf("T", "V INTEGER").Generate().Object}))
	s := open(t, dir, Options{})
	writeSample(t, dir, "T.csv", "V\n1\n1\n2\n")
	check(t, s.Upsert(t.Context(), "T", []string{"V"}, RowOf(9)))
	writeSample(t, dir, "T.csv", "V\n1\n3\n3\n")
	wantRows(t, s, "T", "1;3;3")
}

func TestAMisnamedSampleStopsTheRun(t *testing.T) {
	dir := casesFolder(t)
	writeSample(t, dir, "sales.csv", "DOC\n1\n")
	wantError(t, open(t, dir, Options{}).RunFlow(t.Context(), "TF_OR"), `sales.csv: the sandbox has no table or view sales; did you mean "SALES"?`)
}

// BenchmarkChain loads a sample file and runs a chain of delta partitions on a column that is not the key.
func BenchmarkChain(b *testing.B) {
	for _, size := range []struct{ rows, partitions int }{{10_000, 20}, {100_000, 200}} {
		b.Run(fmt.Sprintf("%drows/%dpartitions", size.rows, size.partitions), func(b *testing.B) {
			var objects []object.Object
			for _, name := range []string{"S", "T"} {
				table := tableOf(name, "ID INTEGER key", "PART NVARCHAR(4)", "AMOUNT DECIMAL(15,2)", "DAY DATE")
				table.DeltaCapture = true
				objects = append(objects, table.Generate().Object)
			}
			var tasks []object.Task
			for i := range size.partitions {
				name := fmt.Sprint("F", i)
				sql := fmt.Sprintf(`SELECT ID, PART, AMOUNT * 2 AS AMOUNT, "DAY", "Change_Type" FROM "S_Delta" WHERE PART = '%d'`, i)
				objects, tasks = append(objects, flowOf(generator.Flow{Name: name, Delta: true}, sql, "T_Delta")), append(tasks, flowTask(name))
			}
			text := []byte("ID,PART,AMOUNT,DAY\n")
			for i := range size.rows {
				text = fmt.Appendf(text, "%d,%d,%d.25,2024-12-%02d\n", i, i%size.partitions, i, 1+i%31)
			}
			for b.Loop() {
				b.StopTimer()
				dir := b.TempDir()
				check(b, object.Write(dir, append(objects, chainOf("C", tasks...))))
				writeSample(b, dir, "S.csv", string(text))
				b.StartTimer()
				s := must(Open(dir, Options{}))
				if status := outline(b, s, must(s.RunChain(b.Context(), "C"))); !strings.HasPrefix(status, "COMPLETED") {
					b.Fatal(status)
				}
				check(b, s.Close())
			}
		})
	}
}
