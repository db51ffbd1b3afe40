package userfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dspgen/internal/problem"
)

func TestWriteKeepsAPrivateFilePrivateAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "secrets.json")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Write(file, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v", info, err)
	}
	if err := Write(filepath.Join(dir, "folder", "inner"), nil); err != nil {
		t.Fatal(err)
	}
	if Write(filepath.Join(dir, "folder"), nil) == nil {
		t.Error("a folder was replaced")
	}
	entries, _ := os.ReadDir(dir)
	if content, err := Read(file); string(content) != "new" || len(entries) != 2 {
		t.Errorf("read %q, %v, in a folder with %v", content, err, entries)
	}
}

func TestReadRefuses(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{dir: "is not a file", filepath.Join(dir, "gone"): "check the path"} {
		if _, err := Read(path); !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
