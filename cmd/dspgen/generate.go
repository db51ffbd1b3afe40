package main

import "github.com/spf13/cobra"

func newGenerateCommand(a *app) *cobra.Command {
	var d deployment
	cmd := &cobra.Command{
		Use:   "generate --out DIR",
		Short: "Write the project's objects to a folder",
		Long: `Generate lints the project's objects and writes them as DIR/<type>/<NAME>.json.
It changes no space, and with --from it needs none.`,
		Example: `  dspgen generate --out build
  dspgen generate --from export.json --out build`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := a.deployProject(cmd.Context(), d)
			return err
		},
	}
	a.addProjectDeployFlags(cmd)
	d.addOutFlag(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}
