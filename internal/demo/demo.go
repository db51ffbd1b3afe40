// Package demo shows the main job from start to end, on a small space that it unpacks into a folder.
package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/rehearsal"
	"dspgen/internal/sandbox"
	"dspgen/internal/terminal"
	"dspgen/internal/userfile"
)

const (
	flow   = "UC2_TF"
	source = "UC2_DLT_SRC"
	target = "UC2_DLT_TGT"

	width = 80
)

// Command runs dspgen with the arguments, and prints what that prints.
type Command func(ctx context.Context, args []string) error

type demo struct {
	dir     string
	out     *terminal.Stream
	command Command
	// original runs the flow itself, on the same source rows.
	original *sandbox.Sandbox
	// stored is the target with its change columns, as the last run left it.
	stored sandbox.Table
	steps  int
}

// Run plays the demo in dir, or in a folder of its own choice for "".
func Run(ctx context.Context, dir string, out *terminal.Stream, command Command) error {
	dir, err := unpack(dir)
	if err != nil {
		return err
	}
	objects, err := object.Read(dir)
	if err != nil {
		return err
	}
	d := &demo{dir: dir, out: out, command: command, original: sandbox.InMemory(sandbox.Options{}, objects...)}
	return errors.Join(d.play(ctx), d.original.Close(), seal(dir))
}

func (d *demo) play(ctx context.Context) error {
	documents := firstDocuments()
	edited, edit := editDocuments(documents)
	split := []string{"partition", flow, "--column", "GJAHR", "--values", "2023,2024,2025"}
	run := func(args ...string) func() error { return func() error { return d.run(ctx, args...) } }
	say := func(title, format string, args ...any) func() error {
		return func() error {
			d.steps++
			d.out.Printf("\n")
			d.out.Line(terminal.Bold, "%d. %s", d.steps, title)
			d.out.Line(terminal.Plain, format, args...)
			return nil
		}
	}
	d.out.Line(terminal.Plain, "This demo needs no tenant. Its space is a folder, whose flows run on SQLite:\n  %s", d.dir)
	for _, step := range []func() error{
		func() error { return d.writeSource(documents) },
		say("A delta flow that loads all its rows in one go",
			"Its source has %d documents. Some have no fiscal year: NULL, or ''.", len(documents)),
		run("show", flow),
		run("show", source, "--rows", "5"),
		say("Split it by fiscal year, deploy the chain, and run it",
			"Rows of any other year, or of none, go to a remainder flow."),
		run(append(split, "--apply", "--run")...),
		func() error { return d.compare(ctx) },
		func() error { return d.writeSource(edited) },
		say("The source changes, and the chain loads the delta", "%s is edited:\n%s.", d.sourceFile(), edit),
		run("run", flow),
		func() error { return d.compare(ctx) },
		say("Deploying again changes nothing", "So the same command can run in every pipeline."),
		run(append(split, "--apply")...),
	} {
		if err := step(); err != nil {
			return err
		}
	}
	d.out.Line(terminal.Bold, "\nThe folder is yours to try things in:")
	d.echo("show", target, "--rows", "10")
	d.echo("partition", flow, "--column", "ID", "--every", "1000", "--between", "1..5001", "--reload")
	d.out.Line(terminal.Plain, "On a tenant, pass --space ID in place of --sandbox. Start with `dspgen doctor`.")
	return nil
}

func (d *demo) run(ctx context.Context, args ...string) error {
	d.out.Printf("\n")
	d.echo(args...)
	return d.command(ctx, append(args, "--sandbox", d.dir))
}

// echo prints a command as a user types it, and breaks a long one before a flag.
func (d *demo) echo(args ...string) {
	dir := d.dir
	if strings.ContainsAny(dir, " &()';#") {
		dir = `"` + dir + `"`
	}
	parts := strings.Split(strings.Join(args, " "), " --")
	line := "$ dspgen " + parts[0]
	for _, flag := range append(parts[1:], "sandbox "+dir) {
		if len(line)+len(" --"+flag+` \`) > width {
			d.out.Line(terminal.Cyan, `%s \`, line)
			line = "   "
		}
		line += " --" + flag
	}
	d.out.Line(terminal.Cyan, "%s", line)
}

func (d *demo) sourceFile() string { return filepath.Join(d.dir, sandbox.DataDir, source+".csv") }

func (d *demo) writeSource(documents []document) error {
	return userfile.Write(d.sourceFile(), csvOf(documents))
}

// compare holds the chain's target against the one that the original flow fills.
func (d *demo) compare(ctx context.Context) error {
	if err := errors.Join(d.original.LoadSamples(ctx, filepath.Dir(d.sourceFile())), d.original.RunFlow(ctx, flow)); err != nil {
		return err
	}
	box, err := sandbox.Open(d.dir, sandbox.Options{})
	if err != nil {
		return err
	}
	defer box.Close()
	got, err := box.Rows(ctx, target)
	want, originalErr := d.original.Rows(ctx, target)
	stored, storedErr := box.Rows(ctx, target+object.DeltaSuffix)
	if err := errors.Join(err, originalErr, storedErr); err != nil {
		return err
	}
	d.out.Printf("\n")
	d.out.Paragraph(terminal.Plain, "loaded:  ", problem.Count(len(stored.Without(d.stored).Rows), "row"))
	d.stored = stored
	if difference := rehearsal.Compare(want, got); difference != nil {
		difference.Print(d.out)
		return fmt.Errorf("%s differs from what %s loads: %s", target, flow, difference)
	}
	d.out.Paragraph(terminal.Green, "checked: ", fmt.Sprintf("%s has the same %d rows that the original flow loads.", target, len(got.Rows)))
	return nil
}
