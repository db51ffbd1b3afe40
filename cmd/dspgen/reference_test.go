package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dspgen/internal/fixture"
	"dspgen/internal/terminal"
	"dspgen/internal/userfile"
)

const referenceIntro = `# Commands

This page is generated from the commands' help by ` + "`go test ./cmd/dspgen -run Reference -update`" + `.
Every command also takes ` + "`--verbose` and `--help`" + `. Results go to stdout; logs, progress and errors go to stderr.

%s

%s
## Space flags

` + "```text\n%s```\n"

func TestReferenceIsCurrent(t *testing.T) {
	root := newRoot(newApp(terminal.Streams{}))
	root.InitDefaultCompletionCmd()
	var spaceFlags cobra.Command
	new(app).addSpaceFlags(&spaceFlags)
	var index, sections strings.Builder
	index.WriteString("| Command | What it does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %s |\n", cmd.Name(), cmd.Short)
		sections.WriteString(referenceSection(cmd, spaceFlags.Flags()))
		if cmd.Example == "" && cmd.Name() != "completion" {
			t.Errorf("the help of %s has no example", cmd.Name())
		}
	}
	want := fmt.Sprintf(referenceIntro, root.Long, index.String(), spaceFlags.Flags().FlagUsages()) + sections.String()
	page := fixture.Root(t, "docs", "commands.md")
	if *update {
		check(t, userfile.Write(page, []byte(want)))
	}
	if got, _ := os.ReadFile(page); string(got) != want {
		t.Error("docs/commands.md is out of date; run `go test ./cmd/dspgen -run Reference -update`")
	}
}

func referenceSection(cmd *cobra.Command, spaceFlags *pflag.FlagSet) string {
	section := fmt.Sprintf("\n## %s\n\n```text\n%s\n\n%s\n", cmd.Name(), cmd.UseLine(), strings.TrimSpace(cmd.Long))
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = spaceFlags.Lookup(flag.Name) != nil })
	if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
		section += "\n" + flags
	}
	section += "```\n"
	if cmd.Flags().Lookup("space") != nil {
		section += "\nIt also takes the [space flags](#space-flags).\n"
	}
	if cmd.Example != "" {
		section += "\n```sh\n" + strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:] + "\n```\n"
	}
	return section
}
