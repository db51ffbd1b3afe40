package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"dspgen/generator/partition"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/terminal"
)

func newProfileCommand(a *app) *cobra.Command {
	var d deployment
	var column string
	cmd := &cobra.Command{
		Use:   "profile FLOW [--column C]",
		Short: "List the columns that a flow can be split on, or count its rows by one",
		Long: `Without --column, profile lists the columns that are safe to split on, keys
first. With it, profile prints the HANA query that counts the flow's rows by
that column; its result, saved as CSV, is the input of partition --histogram.

SAP's CLI reads no rows, so run the query yourself, or deploy it as a view with
--apply and preview that. With --sandbox it is run, and the CSV is printed.`,
		Example: `  dspgen profile TF_SALES --space SALES
  dspgen profile TF_SALES --space SALES --column BUKRS --apply
  dspgen profile TF_SALES --sandbox demo --column BUKRS > bukrs.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if column == "" && d.apply {
				return problem.Place("--apply").Errorf("needs --column, whose histogram it deploys")
			}
			catalog, err := a.openFlows(cmd.Context())
			if err != nil {
				return err
			}
			if column == "" {
				return a.listCandidates(catalog, args[0])
			}
			return a.profile(cmd.Context(), catalog, args[0], column, d)
		},
	}
	cmd.Flags().StringVar(&column, "column", "", "count the rows by this `COLUMN`")
	a.addCheckFlags(cmd, &d)
	return cmd
}

func (a *app) listCandidates(catalog *object.Catalog, flow string) error {
	candidates, err := partition.Candidates(catalog, flow)
	if err != nil {
		return err
	}
	report := struct {
		Columns []partition.Candidate `json:"columns"`
	}{candidates}
	return a.report(report, func(out *terminal.Stream) {
		var rows []terminal.Row
		for _, c := range candidates {
			remark := c.Caveat
			if c.Key {
				remark = "key. " + remark
			}
			rows = append(rows, terminal.Row{Cells: []string{c.Name, c.Type, strings.TrimSuffix(remark, ". ")}})
		}
		out.Line(terminal.Bold, "%s can be split on", flow)
		out.Table(nil, rows)
	})
}

func (a *app) profile(ctx context.Context, catalog *object.Catalog, flow, column string, d deployment) error {
	check, err := partition.Profile(catalog, flow, column)
	if err != nil {
		return err
	}
	report, err := a.runCheck(ctx, check, d)
	if err != nil {
		return err
	}
	var failed error
	err = a.report(report, func(out *terminal.Stream) {
		if report.Result != nil {
			failed = out.Data(report.Result.HistogramCSV())
		}
	})
	return errors.Join(err, failed)
}
