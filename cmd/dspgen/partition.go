package main

import (
	"context"

	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/problem"
	"dspgen/internal/project"
	"dspgen/internal/userfile"
)

type partitionOptions struct {
	spec partition.Spec
	deployment
	run  bool
	save string
}

func newPartitionCommand(a *app) *cobra.Command {
	var options partitionOptions
	var pad bool
	cmd := &cobra.Command{
		Use:   "partition FLOW --column C SCHEME",
		Short: "Split a transformation flow into partitions that a task chain runs",
		Long: `Partition clones the flow once for each slice of a column, adds the slice to
the clone's WHERE, and chains the clones. What no slice covers, NULL included,
goes to a remainder flow, so the chain loads exactly the original's rows.

The SCHEME is one of --values, --ranges, --cuts, --every with --between,
--sheet, or --histogram with --parts or --max-rows. Without --apply, nothing
is written to the space.`,
		Example: `  dspgen partition TF_SALES --space SALES --column GJAHR --values 2024,2025
  dspgen partition TF_SALES --space SALES --column BUKRS --cuts 1000,2500 \
      --apply --run
  dspgen partition TF_SALES --from export.json --column BUDAT \
      --every month --between 2025-01-01..2026-01-01 --out generated`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.spec.Flow = args[0]
			if cmd.Flags().Changed("pad") {
				options.spec.Pad = &pad
			}
			return a.partition(cmd.Context(), options)
		},
	}
	spec, flags := &options.spec, cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&spec.Column, "column", "", "the `COLUMN` to split on, or ALIAS.COLUMN")
	flags.StringSliceVar(&spec.Values, "values", nil, "one slice for each of `A,B,C`")
	flags.StringSliceVar(&spec.Ranges, "ranges", nil, "one slice for each `LO..HI`; HI is excluded")
	flags.StringSliceVar(&spec.Cuts, "cuts", nil, "start a new slice at each of `A,B,C`")
	flags.StringVar(&spec.Every, "every", "", "a `STEP`: a number, day, week, month, quarter, year, period")
	flags.StringVar(&spec.Between, "between", "", "the span `LO..HI` that --every divides")
	flags.StringVar(&spec.Sheet, "sheet", "", "read the slices from a workbook or CSV `FILE`")
	flags.StringVar(&spec.Histogram, "histogram", "", "balance the slices by the counts in `FILE`")
	flags.IntVar(&spec.Parts, "parts", 0, "split the histogram into `N` slices")
	flags.IntVar(&spec.MaxRows, "max-rows", 0, "split the histogram into slices of at most `N` rows")
	flags.StringVar(&spec.As, "as", "", "`integer` compares a text column as numbers")
	flags.BoolVar(&pad, "pad", false, "give all-digit values their leading zeros")
	flags.IntVar(&spec.Lanes, "lanes", 0, "run `N` branches side by side")
	flags.BoolVar(&spec.NewestFirst, "newest-first", false, "run the slices in falling order")
	flags.StringVar(&spec.Chain, "chain", "", "the chain's `NAME` (default: FLOW_CHAIN)")
	flags.StringSliceVar(&spec.Before, "before", nil, "`STEPS` to run before the partitions")
	flags.StringSliceVar(&spec.After, "after", nil, "`STEPS` to run after them")
	flags.IntVar(&spec.Generation, "generation", 0, "raise `N` to get new flows, which load in full")
	flags.BoolVar(&spec.AllowNonKey, "allow-non-key", false, "split on a column that is not a key, at your own risk")
	options.addFlags(cmd)
	flags.BoolVar(&options.run, "run", false, "run the chain after --apply, and wait")
	flags.StringVar(&options.save, "save", "", "write or extend the project `FILE`")
	a.addSpaceFlags(cmd)
	a.addFromFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) partition(ctx context.Context, options partitionOptions) error {
	if options.run && !options.apply {
		return problem.Place("--run").Errorf("needs --apply; to run a chain that is deployed, use `dspgen run`")
	}
	catalog, err := a.openFlows(ctx)
	if err != nil {
		return err
	}
	result, err := partition.Generate(generator.Env{Catalog: catalog, ReadFile: userfile.Read}, options.spec)
	if err != nil {
		return err
	}
	var projectText []byte
	if options.save != "" {
		if projectText, err = project.WithPartition(options.save, a.spaceName(), options.spec); err != nil {
			return err
		}
	}
	report, err := a.deployStep(ctx, result, options.deployment)
	if err != nil {
		return err
	}
	if options.save != "" {
		if err := userfile.Write(options.save, projectText); err != nil {
			return err
		}
		a.err.Printf("saved in %s\n", options.save)
	}
	if options.run {
		return a.run(ctx, result, []string{result.Splits[0].Chain.Name}, runOptions{}, report)
	}
	return a.reportDeployed(report)
}
