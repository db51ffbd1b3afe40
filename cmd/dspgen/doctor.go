package main

import (
	"context"

	"github.com/spf13/cobra"

	"dspgen/dspcli"
	"dspgen/internal/doctor"
	"dspgen/internal/problem"
)

func newDoctorCommand(a *app) *cobra.Command {
	var probe bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check Node.js, SAP's CLI, the login, the space and consent",
		Long: `doctor checks all that dspgen needs to reach a tenant, and says how to mend
what is missing. It writes nothing.

With --probe it also deploys a tiny object of each shape that dspgen writes,
runs the task chains on empty tables, removes it all, and reports what the
tenant accepted. Use a scratch space. The report has no secrets.`,
		Example: `  dspgen doctor --space SALES
  dspgen doctor --space SCRATCH --probe`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), probe) },
	}
	cmd.Flags().BoolVar(&probe, "probe", false, "deploy, run and remove a tiny object of each shape")
	a.addSpaceFlags(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) doctor(ctx context.Context, probe bool) error {
	if probe && a.spaceFlag == "" && a.sandboxDir == "" {
		return problem.Place("--probe").Errorf("writes to the space, so name a scratch space with --space")
	}
	var report doctor.Report
	var err error
	if report.Checks, err = a.doctorChecks(ctx); err != nil {
		return err
	}
	if probe && report.ReachesSpace() {
		prober := doctor.Prober{Jobs: a.jobs, Progress: func(shape string) { a.err.Status("probing: " + shape) }}
		if prober.Space, err = a.openSpace(ctx); err != nil {
			return err
		}
		if report.Probes, err = prober.Probe(ctx); err != nil {
			return err
		}
	}
	if err := a.report(report, report.Print); err != nil || report.Healthy() {
		return err
	}
	return exitFailed
}

func (a *app) doctorChecks(ctx context.Context) ([]doctor.Finding, error) {
	if a.sandboxDir != "" {
		box, err := a.openSpace(ctx)
		if err != nil {
			return nil, err
		}
		return []doctor.Finding{doctor.CheckSpace(ctx, box, a.sandboxDir)}, nil
	}
	// A diagnosis should be quick, so nothing is tried twice.
	findings := doctor.Examine(ctx, a.cliOptions(), a.spaceName(), func() (*dspcli.Client, error) { return a.openClient(ctx) })
	return findings, ctx.Err()
}
