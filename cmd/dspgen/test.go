package main

import (
	"time"

	"github.com/spf13/cobra"

	"dspgen/internal/problem"
	"dspgen/internal/rehearsal"
)

func newTestCommand(a *app) *cobra.Command {
	var today string
	var strict bool
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Run the project on sample rows, and check what comes out",
		Long: `Test deploys the project to a throwaway sandbox and runs it on data/<TABLE>.csv.
It compares tables with expected/<TABLE>.csv, and each partitioned chain with
its original flow. Further loads are in data/2 and expected/2, and so on.
A space that is named is only read, for definitions.

What the sandbox cannot run is reported as not tested. The exit code is 1
where a check failed, and where none passed.`,
		Example: `  dspgen test --from space
  dspgen test -f examples/bulk/dspgen.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			day, err := time.Parse(time.DateOnly, today)
			if err != nil {
				return problem.Place("--today").Errorf("%q is not a day; write it like 2025-01-31", today)
			}
			result, err := a.buildProject(cmd.Context())
			if err != nil {
				return err
			}
			report, err := rehearsal.Run(cmd.Context(), rehearsal.Request{Result: result, Catalog: a.catalog, Dir: a.project.Path("."), Today: day})
			if err == nil {
				err = a.report(report, report.Print)
			}
			if err == nil && (!report.Succeeded() || strict && report.Count(rehearsal.NotTested) > 0) {
				return exitFailed
			}
			return err
		},
	}
	a.addProjectDeployFlags(cmd)
	cmd.Flags().StringVar(&today, "today", "2025-01-01", "the `DAY` of the first load; each later one runs a day after")
	cmd.Flags().BoolVar(&strict, "strict", false, "also exit with 1 where something was not tested")
	return cmd
}
