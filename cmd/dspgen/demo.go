package main

import (
	"context"

	"github.com/spf13/cobra"

	"dspgen/internal/demo"
	"dspgen/internal/terminal"
)

func newDemoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Split, deploy and run a sample flow, with no tenant",
		Long: `Demo unpacks a small space into DIR (default: dspgen-demo), splits its delta
flow, runs the chain, changes the source, and runs it again. After each run it
compares the target with the original flow's. It prints each command first.

It replaces a folder only if that is just as an earlier demo left it.`,
		Example: `  dspgen demo
  dspgen demo playground`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, "")[0]
			return demo.Run(cmd.Context(), dir, a.out, func(ctx context.Context, args []string) error {
				if execute(ctx, args, terminal.Streams{Out: a.out, Err: a.err}) != 0 {
					return exitFailed
				}
				return nil
			})
		},
	}
}
