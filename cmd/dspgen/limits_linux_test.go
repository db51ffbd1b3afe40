// The race detector needs more memory than the cap allows.
//go:build !race

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"dspgen/internal/fixture"
)

const (
	cappedVariable = "DSPGEN_TEST_CAPPED"
	memoryCap      = 1 << 30
	// CPU time, unlike the clock, does not depend on what else the machine does.
	cpuSecondsCap = 10
)

func init() {
	if os.Getenv(cappedVariable) == "" {
		return
	}
	for resource, most := range map[int]uint64{syscall.RLIMIT_DATA: memoryCap, syscall.RLIMIT_CPU: cpuSecondsCap} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}); err != nil {
			panic(err)
		}
	}
}

func TestInputPastALimitIsRefusedUnderACap(t *testing.T) {
	const (
		fromExport    = "partition UC2_TF --column ID --cuts 1 --out out --from input"
		fromSheet     = "partition UC2_TF --column ID --out out --from space --sheet input"
		fromHistogram = "partition UC2_TF --column ID --out out --from space --parts 2 --histogram input"
		fromProject   = "generate --out out --from space -f input"
	)
	step := func(statement string) string {
		return "version: 1\ntransformations:\n  - {name: s, input_data_frames: [SALES], output_data_frame: T, type: sql_inline, configuration: {statement: '" + statement + "'}}\n"
	}
	for _, c := range []struct {
		name, command, input, refusal string
		size                          int64
	}{
		{name: "file size", command: fromExport, size: 8 << 30, refusal: "the limit is 128 MiB"},
		{name: "JSON nesting", command: fromExport, input: strings.Repeat(`{"a":`, 2_000_000) + "1" + strings.Repeat("}", 2_000_000), refusal: "1500"},
		{name: "project size", command: fromProject, size: 100 << 20, refusal: "8 MiB"},
		{name: "YAML nesting", command: fromProject, input: "version: " + strings.Repeat("[", 2_000_000), refusal: "depth"},
		{name: "YAML aliases", command: fromProject, input: aliasBomb(), refusal: "alias"},
		{name: "SQL nesting", command: fromProject, input: step("SELECT " + strings.Repeat("(", 200_000) + "1" + strings.Repeat(")", 200_000)), refusal: "200"},
		{name: "SQL size", command: fromProject, input: step("SELECT 1" + strings.Repeat(" + 1", 1<<20)), refusal: "2 MiB"},
		{name: "WITH written out", command: fromProject, input: step(withBomb()), refusal: "WITH"},
		{name: "unpacked workbook", command: fromSheet, input: zipBomb(t), refusal: "256 MiB"},
		{name: "rows of a CSV file", command: fromHistogram, input: "ID,N\n" + strings.Repeat("1,1\n", 20_000_000), refusal: "2,000,000"},
		{name: "rows of a partition sheet", command: fromSheet, input: "Value\n" + strings.Repeat("1\n", 100_001), refusal: "100,000"},
		{name: "slices", command: "partition UC2_TF --column ID --out out --from space --every 1 --between 0..2000000000", refusal: "2,000 slices"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			check(t, os.Symlink(fixture.Root(t, "testdata", "space"), filepath.Join(dir, "space")))
			check(t, os.WriteFile(filepath.Join(dir, "input"), []byte(c.input), 0o600))
			check(t, os.Truncate(filepath.Join(dir, "input"), max(c.size, int64(len(c.input)))))
			cmd := exec.CommandContext(t.Context(), "dspgen", strings.Fields(c.command)...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), cappedVariable+"=1")
			said, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != int(exitRefused) || !bytes.Contains(said, []byte(c.refusal)) {
				t.Errorf("%v, want a refusal with %q:\n%.600s", err, c.refusal, said)
			}
			if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
				t.Error("something was written")
			}
		})
	}
}

// aliasBomb stands for a billion values.
func aliasBomb() string {
	thousand := func(item string) string { return "[" + strings.Repeat(item+", ", 999) + item + "]" }
	return "version: 1\nchains:\n  - {name: A, steps: &steps " + thousand("x") + "}\n  - &chain {name: B, lanes: " + thousand("*steps") + "}\n" +
		strings.Repeat("  - *chain\n", 1000)
}

// withBomb doubles in size with each query.
func withBomb() string {
	var queries []string
	for i := range 60 {
		queries = append(queries, fmt.Sprintf("q%d AS (SELECT DOC FROM q%d UNION ALL SELECT DOC FROM q%[2]d)", i+1, i))
	}
	return "WITH q0 AS (SELECT DOC FROM SALES), " + strings.Join(queries, ", ") + " SELECT DOC FROM q60"
}

func zipBomb(t *testing.T) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	tab, err := archive.Create("xl/worksheets/sheet1.xml")
	check(t, err)
	blanks := bytes.Repeat([]byte(" "), 1<<20)
	for range 300 {
		_, err = tab.Write(blanks)
		check(t, err)
	}
	check(t, archive.Close())
	return file.String()
}
