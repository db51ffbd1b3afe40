package main

import (
	"github.com/spf13/cobra"

	"dspgen/internal/problem"
	"dspgen/internal/starter"
	"dspgen/internal/terminal"
)

func newInitCommand(a *app) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project, with a workbook for its flows",
		Long: `Writes a commented dspgen.yaml and a starter workbook, flows.xlsx. Given a
space, the workbook has an inactive row for each local table, and offers the
space's names in drop-downs. Nothing is ever overwritten.`,
		Example: `  dspgen init
  dspgen init finance --space SALES`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := starter.Check(dir); err != nil {
				return err
			}
			catalog, err := a.openCatalog(cmd.Context())
			if err != nil {
				return err
			}
			written, err := starter.Write(dir, name, a.spaceName(), catalog)
			if err != nil {
				return err
			}
			return a.report(written, func(out *terminal.Stream) {
				out.Printf("Wrote %s, the project %s.\n", written.Project, written.Name)
				if written.Tables == 0 {
					out.Printf("Wrote %s. Add a row for each flow, with yes under Active.\n", written.Workbook)
				} else {
					out.Printf("Wrote %s, with %s. Set Active to yes for those to load.\n", written.Workbook, problem.Count(written.Tables, "table"))
				}
				out.Printf("Then `dspgen plan` shows what would be deployed.\n")
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the project's `NAME`, which owns what it generates (default: the folder's)")
	a.addSpaceFlags(cmd)
	a.addFromFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}
