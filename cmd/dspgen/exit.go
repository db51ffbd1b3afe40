package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"dspgen/internal/problem"
	"dspgen/internal/terminal"
)

// exitCode ends a command whose report has said all there is to say.
type exitCode int

const (
	exitFailed  exitCode = 1
	exitRefused exitCode = 2
	exitChanges exitCode = 3
)

func (code exitCode) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

// errorReport is what --json prints for a command that ends before it has a report of its own.
type errorReport struct {
	Errors []string `json:"errors"`
}

// execute runs one command line. It is the one place where errors become messages and exit codes.
func execute(ctx context.Context, args []string, streams terminal.Streams) int {
	a := newApp(streams)
	root := newRoot(a)
	root.SetArgs(args)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.start())
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	a.close()

	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case !understood:
		err = problem.New("%w\nSee `%s --help`.", err, cmd.CommandPath())
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		err = errors.New("interrupted; the same command finishes the job")
	}
	a.printErrors(err)
	if problem.Is(err) {
		return int(exitRefused)
	}
	return int(exitFailed)
}

func (a *app) printErrors(err error) {
	var report errorReport
	a.err.Status("")
	for _, each := range problem.Split(err) {
		a.err.Paragraph(terminal.Red, "error: ", each.Error())
		report.Errors = append(report.Errors, each.Error())
	}
	if a.json && !a.reported {
		_ = a.out.JSON(report)
	}
}
