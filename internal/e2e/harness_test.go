// Package e2e tests the built binary, through SAP's real CLI, against a sandbox on loopback.
package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"dspgen/internal/clitest"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
)

var built struct {
	sync.Once
	path string
}

func TestMain(m *testing.M) {
	m.Run()
	if built.path != "" {
		os.RemoveAll(filepath.Dir(built.path))
	}
}

func binary(tb testing.TB) string {
	built.Do(func() {
		root := fixture.Root(tb)
		// Looking at the sources tells `go test` not to reuse a result after they change.
		for _, dir := range []string{"cmd", "dspcli", "generator", "internal", "templates"} {
			check(tb, filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
		}
		dir, err := os.MkdirTemp("", "dspgen-e2e-")
		check(tb, err)
		built.path = filepath.Join(dir, "dspgen.exe")
		if output, err := exec.Command("go", "build", "-o", built.path, filepath.Join(root, "cmd", "dspgen")).CombinedOutput(); err != nil {
			tb.Fatalf("%v\n%s", err, output)
		}
	})
	return built.path
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// user works in a folder whose name has a blank, on a tenant whose space is box.
type user struct {
	*clitest.Tenant
	tb  testing.TB
	box *sandbox.Sandbox
	dir string
}

func cases(tb testing.TB) []object.Object {
	return fixture.Objects(tb, fixture.Root(tb, "testdata", "space"))
}

func newBox(tb testing.TB, objects ...object.Object) *sandbox.Sandbox {
	return openBox(tb, sandbox.Options{}, objects...)
}

func openBox(tb testing.TB, options sandbox.Options, objects ...object.Object) *sandbox.Sandbox {
	options.Background = true
	box := sandbox.InMemory(options, objects...)
	tb.Cleanup(func() { box.Close() })
	return box
}

// newUser has not logged in.
func newUser(tb testing.TB, options front.Options, objects ...object.Object) *user {
	return userOf(tb, options, newBox(tb, objects...))
}

func userOf(tb testing.TB, options front.Options, box *sandbox.Sandbox) *user {
	u := &user{tb: tb, box: box, dir: filepath.Join(tb.TempDir(), "my work")}
	u.Tenant = clitest.Serve(tb, clitest.Current, u.box, options)
	check(tb, os.Mkdir(u.dir, 0o700))
	return u
}

func loggedIn(tb testing.TB, objects ...object.Object) *user {
	u := newUser(tb, front.Options{}, objects...)
	u.LogIn()
	return u
}

// job is a run of dspgen.
type job struct {
	*exec.Cmd
	user   *user
	output bytes.Buffer
}

// prepare splits the line at blanks, and takes the further arguments as they are.
func (u *user) prepare(line string, more ...string) *job {
	j := &job{user: u, Cmd: exec.CommandContext(u.tb.Context(), binary(u.tb), append(strings.Fields(line), more...)...)}
	j.Env, j.Dir, j.Stdout, j.Stderr = u.Env(), u.dir, &j.output, &j.output
	return j
}

// run wants the exit code, and gives the output.
func (u *user) run(code int, line string, more ...string) string {
	u.tb.Helper()
	j := u.prepare(line, more...)
	check(u.tb, j.Start())
	return j.finish(code)
}

// finish also wants no secret in the output, and no temporary file left.
func (j *job) finish(code int) string {
	tb := j.user.tb
	tb.Helper()
	_ = j.Wait()
	output := j.output.String()
	if got := j.ProcessState.ExitCode(); got != code || strings.Contains(output, front.Canary) {
		tb.Fatalf("%v: exit code %d, want %d and no secret\n%s", j.Args[1:], got, code, output)
	}
	if left := j.user.temporaryFiles(); len(left) > 0 {
		tb.Errorf("%v left %v", j.Args[1:], left)
	}
	return output
}

func (u *user) temporaryFiles() []string {
	files, _ := filepath.Glob(filepath.Join(u.Temp, "*"))
	return files
}

func (u *user) writes() int { return front.Count(u.Requests(), "create", "update", "delete") }

func wantText(tb testing.TB, output string, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			tb.Errorf("no %q in\n%s", text, output)
		}
	}
}

// children lists the processes that a process has started. It finds none where there is no /proc.
func children(parent int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for _, word := range strings.Fields(string(text)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
	}
	return pids
}

func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}
