package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"

	"dspgen/internal/fixture"
	"dspgen/internal/project"
	"dspgen/internal/terminal"
	"dspgen/templates"
)

// TestExamples holds every project under examples to its expected rows and to lint, and deploys it twice.
func TestExamples(t *testing.T) {
	examples := os.DirFS(fixture.Root(t, "examples"))
	var projects []string
	check(t, fs.WalkDir(examples, ".", func(file string, _ fs.DirEntry, err error) error {
		if path.Base(file) == project.DefaultFile {
			projects = append(projects, path.Dir(file))
		}
		return err
	}))
	for _, name := range templates.PatternNames() {
		if !slices.Contains(projects, "patterns/"+name) {
			t.Errorf("the pattern %s has no example", name)
		}
	}
	for _, dir := range projects {
		t.Run(dir, func(t *testing.T) {
			example, err := fs.Sub(examples, dir)
			check(t, err)
			t.Setenv("DSPGEN_SPACE", "")
			t.Chdir(t.TempDir())
			check(t, os.CopyFS(".", example))
			check(t, os.Mkdir("box", 0o755))
			for _, step := range []struct{ command, want string }{
				{"test --strict", " 0 failed, 0 not tested"},
				{"lint", " 0 errors"},
				{"apply --sandbox box", "create"},
				{"apply --sandbox box", "nothing to do"},
			} {
				var screen bytes.Buffer
				if code := execute(t.Context(), splitWords(step.command), terminal.Piped(&screen, &screen)); code != 0 || !bytes.Contains(screen.Bytes(), []byte(step.want)) {
					t.Fatalf("%s: exit code %d, and want %q in\n%s", step.command, code, step.want, &screen)
				}
			}
		})
	}
}
