package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"dspgen/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the expected output of journeys, and the generated docs")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"dspgen": main}) }

// TestJourneys runs testdata/script. Beside testscript's own verbs, a journey has
//
//	copy PATH DIR      copies a folder of the module, such as testdata/space or examples/bulk
//	exits N ARGS...    runs dspgen, and wants that exit code
func TestJourneys(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           fixture.Root(t, "testdata", "script"),
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"copy": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(fixture.Root(t, args[0]))))
			},
			"exits": exits,
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var failed *exec.ExitError
	if err := ts.Exec("dspgen", args[1:]...); errors.As(err, &failed) {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
