package main

import (
	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/spacemap"
)

func newPushCommand(a *app) *cobra.Command {
	var d deployment
	var pairs []string
	cmd := &cobra.Command{
		Use:   "push PATH",
		Short: "Deploy a folder, a backup or an export to a space",
		Long: `Push plans the objects in a folder or an export file, and with --apply deploys
them in dependency order. It adds no mark and deletes nothing. Changing an object
takes --overwrite, unless the file carries that object's own mark, as a backup does.`,
		Example: `  dspgen push objects --space PROD --map-space DEV_BW=PROD_BW --apply
  dspgen push .dspgen/backup/20260131T080000Z --space SALES --apply`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			spaces, err := spacemap.Parse(pairs)
			if err != nil {
				return problem.At("--map-space", err)
			}
			place := problem.Place(args[0])
			objects, err := object.Read(args[0])
			if err != nil {
				return err
			}
			if len(objects) == 0 {
				return place.Errorf("has no .json file; name a folder that pull or --out wrote, or an export")
			}
			result, err := spaces.Result(generator.HandMade(objects, place))
			if err != nil {
				return err
			}
			catalog, err := a.openCatalog(cmd.Context())
			if err != nil {
				return err
			}
			catalog.Add(result.Definitions()...)
			return a.deploy(cmd.Context(), result, d)
		},
	}
	a.addSpaceFlags(cmd)
	a.addJSONFlag(cmd)
	d.addApplyFlag(cmd)
	d.addOverwriteFlag(cmd)
	cmd.Flags().StringSliceVar(&pairs, "map-space", nil, "rename the space that sources are shared from: `DEV=PROD`")
	return cmd
}
