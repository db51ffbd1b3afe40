package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dspgen/internal/fixture"
	"dspgen/internal/terminal"
	"dspgen/internal/userfile"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	shellWord   = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	localLink   = regexp.MustCompile(`\]\(([^:)#]+)(?:#[^)]*)?\)`)
	exitComment = regexp.MustCompile(`\s+# exits (\d)$`)
)

// TestManual runs each page's examples from top to bottom, in a folder that holds copies of
// testdata/space (as `space`) and of `examples`.
//
// A block opened with "```yaml file=NAME" is written to NAME. In a block opened with "```console", each
// "$ dspgen ..." line is run, and must exit 0 unless it ends in "# exits N". It may end in "> FILE", and continue
// after a backslash; "$ cd DIR" works too. The lines below a command must appear in its output in that order,
// with "..." for any text, and wrapped anywhere. Commands that need a tenant go in "```sh" blocks, whose flags
// are checked and which do not run.
func TestManual(t *testing.T) {
	root := fixture.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "README.md"))
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			check(t, err)
			for _, link := range localLink.FindAllSubmatch(fencedBlock.ReplaceAll(text, nil), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
					t.Errorf("a link leads nowhere: %v", err)
				}
			}
			t.Setenv("DSPGEN_SPACE", "")
			t.Chdir(t.TempDir())
			check(t, os.CopyFS("space", os.DirFS(filepath.Join(root, "testdata", "space"))))
			if bytes.Contains(text, []byte("examples/")) {
				check(t, os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))))
			}
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				followBlock(t, block[1], block[2])
			}
		})
	}
}

func followBlock(t *testing.T, info, body string) {
	joined := strings.ReplaceAll(body, "\\\n", "")
	switch _, file, isFile := strings.Cut(info, " file="); {
	case isFile:
		check(t, userfile.Write(file, []byte(body)))
	case info == "console":
		for _, example := range strings.Split("\n"+joined, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(example, "\n")
			runExample(t, command, shown)
		}
	case info == "sh":
		for line := range strings.Lines(joined) {
			if words := splitWords(line); len(words) > 0 && words[0] == "dspgen" {
				cmd, flags, err := newRoot(newApp(terminal.Streams{})).Find(words[1:])
				if err == nil {
					err = cmd.ParseFlags(flags)
				}
				if err != nil && words[1] != "completion" {
					t.Errorf("%s: %v", strings.TrimSpace(line), err)
				}
			}
		}
	}
}

func runExample(t *testing.T, command, shown string) {
	wantCode := 0
	if comment := exitComment.FindStringSubmatch(command); comment != nil {
		command, wantCode = strings.TrimSuffix(command, comment[0]), int(comment[1][0]-'0')
	}
	command, redirect, _ := strings.Cut(command, " > ")
	words := splitWords(command)
	if words[0] == "cd" {
		t.Chdir(words[1])
		return
	}
	var screen, file bytes.Buffer
	streams := terminal.Piped(&screen, &screen)
	if redirect != "" {
		streams = terminal.Piped(&file, &screen)
	}
	if code := execute(t.Context(), words[1:], streams); code != wantCode || words[0] != "dspgen" {
		t.Fatalf("%s: exit code %d, want %d\n%s", command, code, wantCode, &screen)
	}
	if redirect != "" {
		check(t, userfile.Write(redirect, file.Bytes()))
	}
	unread := strings.Join(strings.Fields(filepath.ToSlash(screen.String())), " ")
	for line := range strings.Lines(shown) {
		for piece := range strings.SplitSeq(line, "...") {
			var found bool
			if _, unread, found = strings.Cut(unread, strings.Join(strings.Fields(piece), " ")); !found {
				t.Errorf("%s: the page shows\n%s\nand the output is\n%s", command, line, &screen)
				return
			}
		}
	}
}

func splitWords(command string) []string {
	var words []string
	for _, match := range shellWord.FindAllStringSubmatch(command, -1) {
		if match[3] == "#" {
			break
		}
		words = append(words, match[1]+match[2]+match[3])
	}
	return words
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
