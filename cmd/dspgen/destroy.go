package main

import (
	"context"

	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/problem"
)

func newDestroyCommand(a *app) *cobra.Command {
	var d deployment
	cmd := &cobra.Command{
		Use:   "destroy [FLOW] --yes",
		Short: "Delete what a project generated, or the partitions of a flow",
		Long: `Destroy deletes the objects that carry the project's mark, with the partitions
of the flows that it splits. Given FLOW, it deletes that flow's partitions and
their chain, and needs no project. Tables, original flows and hand-made objects
stay. A deleted delta flow loses its watermark. Without --yes it shows the plan.`,
		Example: `  dspgen destroy --yes
  dspgen destroy TF_SALES --space SALES --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			newPlan, err := a.removal(cmd.Context(), args, cmd.Flags().Changed("file"))
			if err != nil {
				return err
			}
			report, err := a.planInSpace(cmd.Context(), d, newPlan)
			if err == nil {
				err = a.reportDeployed(report)
			}
			if err == nil && !d.apply && report.Writes() {
				return problem.New("nothing was deleted; pass --yes to delete %s", problem.Count(report.Count(deploy.Delete), "object"))
			}
			return err
		},
	}
	a.addProjectDeployFlags(cmd)
	cmd.Flags().BoolVar(&d.apply, "yes", false, "really delete")
	return cmd
}

// removal says how to plan the deletes: those of the flow that is named, or else of the project.
func (a *app) removal(ctx context.Context, flows []string, projectNamed bool) (planning, error) {
	if len(flows) > 0 {
		if projectNamed || !a.hasSpace() {
			if _, err := a.loadProject(); err != nil && projectNamed { // it may name the space
				return nil, err
			}
		}
		return func(inventory *deploy.Inventory) (*deploy.Plan, error) {
			return deploy.NewFlowRemoval(inventory, flows[0])
		}, nil
	}
	project, err := a.loadProject()
	if err != nil {
		return nil, err
	}
	if !project.Owner().MayDelete() {
		return nil, problem.Place(a.projectFile).Errorf("has no `name:`, so nothing is known to be its own; `dspgen destroy FLOW` deletes the partitions of a flow")
	}
	if _, err := a.openSpace(ctx); err != nil {
		return nil, err
	}
	result, err := a.buildProject(ctx)
	owners := []generator.Owner{project.Owner()}
	for _, split := range result.Splits {
		owners = append(owners, split.Chain.Owner)
	}
	return func(inventory *deploy.Inventory) (*deploy.Plan, error) {
		return deploy.NewRemoval(inventory, owners...)
	}, err
}
