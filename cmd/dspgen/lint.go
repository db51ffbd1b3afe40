package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"dspgen/internal/lint"
	"dspgen/internal/problem"
	"dspgen/internal/project"
	"dspgen/internal/terminal"
)

func newLintCommand(a *app) *cobra.Command {
	var wholeSpace bool
	cmd := &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Check a project, exports or a space against Datasphere's rules",
		Long: `Find what Datasphere would show only at deployment or at run time, or never.
Every plan runs the same checks.

PATH is a project, an export, or a folder of exports. Without it, lint checks
the project in this folder, or else the whole space. It writes nothing, and
exits with 2 where it finds an error.`,
		Example: `  dspgen lint
  dspgen lint export.json
  dspgen lint --space SALES --whole-space --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := cmp.Or(args...)
			if path != "" && (wholeSpace || cmd.Flags().Changed("file")) {
				return problem.New("%s is not checked with -f or --whole-space; give one of the three", path)
			}
			var report lint.Report
			var err error
			switch file, isProject := project.At(cmp.Or(path, ".")); {
			case wholeSpace:
				err = a.lintSpace(cmd.Context(), &report)
			case cmd.Flags().Changed("file"):
				err = a.lintProject(cmd.Context(), &report)
			case isProject:
				a.projectFile = file
				err = a.lintProject(cmd.Context(), &report)
			case path != "" || a.from != "":
				err = a.lintExports(cmd.Context(), &report, cmp.Or(path, a.from))
			case a.hasSpace():
				err = a.lintSpace(cmd.Context(), &report)
			default:
				err = problem.New("there is no %s in this folder; name a project or exports, or a space with --space", project.DefaultFile)
			}
			if err == nil {
				err = a.report(report, func(out *terminal.Stream) { printLint(out, report) })
			}
			if err == nil && report.Errors > 0 {
				return exitRefused
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&wholeSpace, "whole-space", false, "check the space's objects, even in a project's folder")
	a.addProjectFlag(cmd)
	a.addFromFlag(cmd)
	a.addSpaceFlags(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("whole-space", "file")
	cmd.MarkFlagsMutuallyExclusive("whole-space", "from")
	return cmd
}

func (a *app) lintProject(ctx context.Context, report *lint.Report) error {
	result, err := a.buildProject(ctx)
	if err != nil {
		return err
	}
	return report.Add(result, a.catalog, a.deployed())
}

func (a *app) lintExports(ctx context.Context, report *lint.Report, path string) error {
	if path == a.from {
		a.from = "" // it is what we check, and need not be read twice
	}
	catalog, err := a.openCatalog(ctx)
	if err != nil {
		return err
	}
	return report.AddExports(path, catalog, a.deployed())
}

func (a *app) lintSpace(ctx context.Context, report *lint.Report) error {
	inventory, err := a.openInventory(ctx)
	if err != nil {
		return err
	}
	return report.AddSpace(inventory)
}

// deployed is the space, where definitions were taken from one.
func (a *app) deployed() lint.Deployed {
	if a.opened.inventory == nil {
		return nil
	}
	return a.opened.inventory
}

func printLint(out *terminal.Stream, report lint.Report) {
	for _, file := range report.Skipped {
		out.Paragraph(terminal.Faint, "skipped: ", file+" is no export")
	}
	for _, finding := range report.Findings.Of(lint.Warning) {
		out.Paragraph(terminal.Yellow, "warning: ", finding.String())
	}
	for _, finding := range report.Findings.Of(lint.Error) {
		out.Paragraph(terminal.Red, "error: ", finding.String())
	}
	out.Line(terminal.Bold, "%s checked: %s, %s", problem.Count(report.Objects, "object"), problem.Count(report.Errors, "error"), problem.Count(report.Warnings, "warning"))
}
