package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"dspgen/internal/fixture"
)

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	module := os.DirFS(fixture.Root(t))
	var code strings.Builder
	for _, folder := range []string{"cmd", "dspcli", "generator", "internal"} {
		check(t, fs.WalkDir(module, folder, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				var text []byte
				text, err = fs.ReadFile(module, path)
				code.Write(text)
			}
			return err
		}))
	}
	page, err := fs.ReadFile(module, "docs/troubleshooting.md")
	check(t, err)
	headings := regexp.MustCompile("(?m)^### .*").FindAll(page, -1)
	if len(headings) == 0 {
		t.Fatal("the page has no entries")
	}
	quoted := regexp.MustCompile("`([^`]+)`")
	for _, heading := range headings {
		for _, message := range quoted.FindAllSubmatch(heading, -1) {
			if !strings.Contains(code.String(), string(message[1])) {
				t.Errorf("no message says %q", message[1])
			}
		}
	}
}
