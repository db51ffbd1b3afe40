package main

import (
	"time"

	"github.com/spf13/cobra"

	"dspgen/internal/deploy"
	"dspgen/internal/problem"
	"dspgen/internal/status"
)

func newStatusCommand(a *app) *cobra.Command {
	var maxAge time.Duration
	cmd := &cobra.Command{
		Use:   "status [CHAIN]",
		Short: "Show each chain's drift and last run",
		Long: `Status shows how each of the project's chains differs from what apply would
deploy, how its last run went, and when its calendar slices run out.

With --max-age it is a monitor: it exits with 1 where the last run failed or
is older than that, or where the consent to run chains is missing.`,
		Example: `  dspgen status
  dspgen status --max-age 26h
  dspgen status TF_SALES_CHAIN --space SALES --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("max-age") && maxAge <= 0 {
				return problem.Place("--max-age").Errorf("takes a time above zero, such as 26h")
			}
			wanted, chains, err := a.chooseChains(cmd, args)
			if err != nil {
				return err
			}
			report, err := status.Check(cmd.Context(), a.opened.space, a.opened.inventory, status.Question{
				Wanted: deploy.Request{Result: wanted, Catalog: a.catalog}, Chains: chains, MaxAge: maxAge, Now: time.Now(),
			})
			if err == nil {
				err = a.report(report, report.Print)
			}
			if err != nil {
				return err
			}
			return report.Err()
		},
	}
	a.addProjectDeployFlags(cmd)
	cmd.Flags().DurationVar(&maxAge, "max-age", 0, "exit with 1 unless a run completed within this `TIME`")
	return cmd
}
