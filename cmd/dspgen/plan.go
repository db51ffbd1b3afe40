package main

import (
	"context"

	"github.com/spf13/cobra"
)

func newPlanCommand(a *app) *cobra.Command {
	var d deployment
	var signalChanges bool
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Show what apply would change in the space",
		Long: `Plan generates the project's objects, lints them and compares them with the
space. It writes nothing. It refuses what apply would refuse, so give it the
same flags.`,
		Example: `  dspgen plan
  dspgen plan -f sales.yaml --space PROD --exit-code`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := a.deployProject(cmd.Context(), d)
			if err == nil && signalChanges && report.Writes() {
				return exitChanges
			}
			return err
		},
	}
	a.addProjectDeployFlags(cmd)
	d.addConsentFlags(cmd)
	cmd.Flags().BoolVar(&signalChanges, "exit-code", false, "exit with 3 where there are changes")
	return cmd
}

func (a *app) addProjectDeployFlags(cmd *cobra.Command) {
	a.addProjectFlag(cmd)
	a.addSpaceFlags(cmd)
	a.addFromFlag(cmd)
	a.addJSONFlag(cmd)
}

// deployProject takes the project through the deploy step, and reports.
func (a *app) deployProject(ctx context.Context, d deployment) (*deployReport, error) {
	project, err := a.loadProject()
	if err == nil && d.out == "" {
		_, err = a.openSpace(ctx) // that none is named says more than a list of unknown flows
	}
	if err != nil {
		return nil, err
	}
	result, err := a.buildProject(ctx)
	if err != nil {
		return nil, err
	}
	d.project = project.Owner()
	report, err := a.deployStep(ctx, result, d)
	if err != nil {
		return nil, err
	}
	return report, a.reportDeployed(report)
}
