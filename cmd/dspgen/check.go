package main

import (
	"context"

	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/terminal"
)

// checkReport is what profile and verify print.
type checkReport struct {
	*deployReport
	SQL string `json:"sql"`
	// Result is set in a sandbox.
	Result *partition.Answer `json:"result,omitempty"`
}

func (a *app) addCheckFlags(cmd *cobra.Command, d *deployment) {
	cmd.Flags().BoolVar(&d.apply, "apply", false, "deploy the query as a view")
	d.addOverwriteFlag(cmd)
	a.addSpaceFlags(cmd)
	a.addFromFlag(cmd)
	a.addJSONFlag(cmd)
}

// openFlows is openCatalog for a command that is given a flow's name, and so needs --from or a space.
func (a *app) openFlows(ctx context.Context) (*object.Catalog, error) {
	if a.from == "" {
		if _, err := a.openSpace(ctx); err != nil {
			return nil, err
		}
	}
	return a.openCatalog(ctx)
}

// runCheck deploys the check's view with --apply, and runs its query in a sandbox. With neither, it prints the query.
func (a *app) runCheck(ctx context.Context, check partition.Check, d deployment) (*checkReport, error) {
	report := &checkReport{SQL: check.Query.SQL()}
	for _, note := range check.Notes {
		a.err.Paragraph(terminal.Yellow, "note: ", note)
	}
	var err error
	if d.apply {
		if report.deployReport, err = a.deployStep(ctx, generator.Result{Objects: []generator.Generated{check.View}}, d); err != nil {
			return nil, err
		}
	}
	if a.sandboxDir != "" {
		report.Result, err = a.querySandbox(ctx, check.Query)
	} else if d.apply {
		a.err.Paragraph(terminal.Cyan, "next: ", "Open "+check.View.Name+" in the Data Builder, and preview its data.")
	} else if !a.json {
		err = a.out.Data([]byte(report.SQL + "\n"))
	}
	return report, err
}

func (a *app) querySandbox(ctx context.Context, query *cqn.Query) (*partition.Answer, error) {
	if _, err := a.openSandbox(); err != nil {
		return nil, err
	}
	table, err := a.sandbox.Query(ctx, query)
	answer := &partition.Answer{Columns: cqn.FieldNames(table.Columns), Rows: make([][]*string, len(table.Rows))}
	for i, row := range table.Rows {
		answer.Rows[i] = make([]*string, len(row))
		for j := range row {
			if row[j].Valid {
				answer.Rows[i][j] = &row[j].Text
			}
		}
	}
	return answer, err
}
