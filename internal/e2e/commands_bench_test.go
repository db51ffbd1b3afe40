package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/userfile"
)

// A workload is a user's folder at some size, and the commands whose work grows with it.
type workload struct {
	name  string
	usual int
	setUp func(b *testing.B, size int) *user
	// A command is timed after those before it on its line, which are separated by semicolons.
	commands []string
}

var projectCommands = []string{
	"generate --out out", "lint", "plan", "apply", "apply; plan", "apply; run", "apply; run; status",
	"apply; pull --out out", "generate --out out; push out --apply", "apply; destroy --yes",
}

var workloads = []workload{
	{"partitions", 20, partitioned, projectCommands},
	{"sheet-rows", 100, listed, append([]string{"init new"}, projectCommands...)},
	{"sample-rows", 10_000, sampled, []string{
		"test", "apply; run", "profile TF_JOIN --column DOC", "show SALES --rows 10", "apply; run; verify TF_FULL --sum AMOUNT",
	}},
}

// BenchmarkCommands times the built binary in a sandbox, at a usual size and at ten times that.
func BenchmarkCommands(b *testing.B) {
	b.Run("help", func(b *testing.B) {
		u := inSandbox(b)
		binary(b)
		for b.Loop() {
			u.run(0, "--help")
		}
	})
	for _, w := range workloads {
		for _, line := range w.commands {
			steps := strings.Split(line, "; ")
			name := strings.Fields(steps[len(steps)-1])[0]
			if len(steps) > 1 {
				name += "-after-" + strings.Fields(steps[len(steps)-2])[0]
			}
			b.Run(w.name+"/"+name, func(b *testing.B) {
				usual, usualPeak := w.median(b, w.usual, steps)
				tenfold, tenfoldPeak := w.median(b, 10*w.usual, steps)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(usual.Milliseconds()), "usual-ms")
				b.ReportMetric(float64(tenfold.Milliseconds()), "tenfold-ms")
				b.ReportMetric(float64(tenfold)/float64(usual), "growth")
				b.ReportMetric(float64(usualPeak>>20), "usual-MiB")
				b.ReportMetric(float64(tenfoldPeak>>20), "tenfold-MiB")
			})
		}
	}
}

func (w workload) median(b *testing.B, size int, steps []string) (_ time.Duration, peak int) {
	times := make([]time.Duration, b.N)
	for i := range times {
		u, memory := w.setUp(b, size), 0
		for _, step := range steps {
			times[i], memory = u.measure(step + " --sandbox space")
		}
		peak = max(peak, memory)
	}
	slices.Sort(times)
	return times[len(times)/2], peak
}

func (u *user) write(path, text string) {
	check(u.tb, userfile.Write(filepath.Join(u.dir, path), []byte(text)))
}

func partitioned(b *testing.B, partitions int) *user {
	u := inSandbox(b, cases(b)...)
	u.write("dspgen.yaml", fmt.Sprintf("version: 1\nname: P\npartitions:\n  - {flow: UC2_TF, column: ID, every: 1, between: 1..%d}\n", partitions))
	return u
}

// listed has a sheet with one flow for each of its tables, which have 100 columns.
func listed(b *testing.B, rows int) *user {
	columns := slices.Clone(ledgerColumns)
	for i := len(columns); i < 100; i++ {
		columns = append(columns, cqn.Field{Name: fmt.Sprint("F", i), Type: cqn.Type{Name: "cds.String", Length: 20}})
	}
	var sheet strings.Builder
	tables := make([]object.Object, rows)
	for i := range tables {
		tables[i] = generator.Table{Name: fmt.Sprint("Q", i), Columns: columns}.Generate().Object
		fmt.Fprintf(&sheet, "Q%d,Z%[1]d\n", i)
	}
	u := inSandbox(b, tables...)
	u.write("flows.csv", "Source,Target\n"+sheet.String())
	u.write("dspgen.yaml", "version: 1\nname: P\nflows:\n  - sheet: flows.csv\n")
	return u
}

func sampled(b *testing.B, rows int) *user {
	var sample strings.Builder
	sample.WriteString("DOC,BUKRS,KUNNR,AMOUNT\n")
	for i := range rows {
		fmt.Fprintf(&sample, "%d,%d,K%d,%d.25\n", i, 1000+i%20*100, i%500, i%9000)
	}
	u := inSandbox(b, cases(b)...)
	u.write("data/SALES.csv", sample.String())
	u.write("space/data/SALES.csv", sample.String())
	u.write("dspgen.yaml", "version: 1\nname: P\npartitions:\n  - {flow: TF_FULL, column: BUKRS, every: 100, between: 1000..2900}\n")
	return u
}
