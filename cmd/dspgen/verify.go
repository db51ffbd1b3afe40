package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"dspgen/generator/partition"
	"dspgen/internal/object"
	"dspgen/internal/terminal"
)

type verifyOptions struct {
	deployment
	flow, chain string
	sums        []string
	project     string
}

func newVerifyCommand(a *app) *cobra.Command {
	var options verifyOptions
	cmd := &cobra.Command{
		Use:   "verify FLOW [--sum C]",
		Short: "Set a flow's source and target side by side, slice by slice",
		Long: `Verify counts the rows that the flow yields now and the rows that its target
holds, and adds up the --sum columns on both sides. The slices are those of the
flow's deployed chain, or with -f those of the project.

SAP's CLI reads no rows, so verify prints the query, or deploys it as a view
with --apply. With --sandbox it prints the rows, and exits 1 on a difference.`,
		Example: `  dspgen verify TF_SALES --space SALES --sum AMOUNT --apply
  dspgen verify TF_SALES --sandbox demo --sum AMOUNT`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.flow = args[0]
			return a.verify(cmd.Context(), options)
		},
	}
	cmd.Flags().StringSliceVar(&options.sums, "sum", nil, "add up these `COLUMNS` too")
	cmd.Flags().StringVar(&options.chain, "chain", "", "the `NAME` of the deployed chain (default: FLOW_CHAIN)")
	cmd.Flags().StringVarP(&options.project, "file", "f", "", "take the slices, and the space, from the project `FILE`")
	cmd.MarkFlagsMutuallyExclusive("chain", "file")
	a.addCheckFlags(cmd, &options.deployment)
	return cmd
}

func (a *app) verify(ctx context.Context, options verifyOptions) error {
	chain := cmp.Or(options.chain, partition.ChainName(options.flow))
	if options.project != "" {
		a.projectFile = options.project
		result, err := a.buildProject(ctx)
		if err != nil {
			return err
		}
		for _, split := range result.Splits {
			if split.Flow.Object.Name == options.flow {
				chain = split.Chain.Name
			}
		}
	}
	catalog, err := a.verifyCatalog(ctx, options)
	if err != nil {
		return err
	}
	check, err := partition.Verify(catalog, options.flow, chain, options.sums)
	if err != nil {
		return err
	}
	report, err := a.runCheck(ctx, check, options.deployment)
	if err != nil {
		return err
	}
	if report.Result == nil {
		return a.reportDeployed(report)
	}
	check.InChainOrder(report.Result)
	if err := a.report(report, func(out *terminal.Stream) { printVerification(out, report.Result) }); err != nil || !report.Result.Differs() {
		return err
	}
	return exitFailed
}

func (a *app) verifyCatalog(ctx context.Context, options verifyOptions) (*object.Catalog, error) {
	if options.project != "" {
		return a.openCatalog(ctx)
	}
	catalog, err := a.openFlows(ctx)
	if err == nil && options.chain != "" {
		_, err = catalog.Object(options.chain)
	}
	return catalog, err
}

func printVerification(out *terminal.Stream, answer *partition.Answer) {
	// Each measure has a line, so that any number of sums fits a terminal.
	var rows []terminal.Row
	for _, values := range answer.Rows {
		text := func(column int) string { return *cmp.Or(values[column], new("NULL")) }
		slice, result := text(0), text(len(values)-1)
		for source := 1; source < len(values)-1; source += 2 {
			row := terminal.Row{Cells: []string{slice, result, strings.TrimPrefix(answer.Columns[source], partition.SourcePrefix), text(source), text(source + 1)}}
			if partition.Differs(values) {
				row.Colour = terminal.Red
			}
			rows, slice, result = append(rows, row), "", ""
		}
	}
	out.Table([]string{"SLICE", "RESULT", "MEASURE", "SOURCE", "TARGET"}, rows)
	if answer.Differs() {
		out.Line(terminal.Red, "The target differs from what the flow yields.")
	} else {
		out.Line(terminal.Green, "The target agrees with what the flow yields.")
	}
}
