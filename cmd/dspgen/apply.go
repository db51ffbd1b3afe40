package main

import "github.com/spf13/cobra"

func newApplyCommand(a *app) *cobra.Command {
	d := deployment{apply: true}
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Bring the space to what the project asks for",
		Long: `Apply shows the plan and carries it out, in dependency order. It reads each
object back, and saves old definitions under .dspgen/backup first. After a
failure or Ctrl-C, the same command finishes the job.`,
		Example: `  dspgen apply
  dspgen apply --reload --prune`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := a.deployProject(cmd.Context(), d)
			return err
		},
	}
	a.addProjectDeployFlags(cmd)
	d.addConsentFlags(cmd)
	return cmd
}
