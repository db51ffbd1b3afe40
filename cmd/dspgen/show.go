package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"dspgen/internal/describe"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func newShowCommand(a *app) *cobra.Command {
	var rows int
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Print a table's columns, or a flow's sources, SQL and mappings",
		Long: `Show describes a table, view, flow or task chain of a space, a sandbox or an
export. In a sandbox, --rows adds the first rows of a table or view, or those
that a flow's transform gives.`,
		Example: `  dspgen show TF_SALES --space SALES
  dspgen show SALES --sandbox rehearsal --rows 10
  dspgen show TF_SALES --from export.json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), args[0], rows) },
	}
	cmd.Flags().IntVar(&rows, "rows", 0, "preview `N` rows; needs --sandbox")
	a.addSpaceFlags(cmd)
	a.addFromFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) show(ctx context.Context, name string, rows int) error {
	switch {
	case rows < 0:
		return problem.Place("--rows").Errorf("takes a number above 0")
	case rows > 0 && (a.sandboxDir == "" || a.from != ""):
		return problem.Place("--rows").Errorf("needs --sandbox DIR and no --from, since SAP's CLI reads no rows")
	case a.from == "":
		if _, err := a.openSpace(ctx); err != nil {
			return err
		}
	}
	catalog, err := a.openCatalog(ctx)
	if err != nil {
		return err
	}
	description, err := describe.Of(catalog, name)
	if err != nil {
		return err
	}
	if rows > 0 {
		if description.Type == object.TaskChain || description.Type == object.ReplicationFlow {
			return problem.Place("--rows").Errorf("%s is a %s, and has no rows; name a table, view or flow", name, description.Type.Noun())
		}
		table, err := a.sandbox.Preview(ctx, name, min(rows, math.MaxInt-1)+1)
		if err != nil {
			return err
		}
		description.Preview = describe.NewPreview(table, rows)
	}
	return a.report(description, description.Print)
}
