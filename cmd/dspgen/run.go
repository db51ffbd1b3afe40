package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/space"
	"dspgen/internal/terminal"
	"dspgen/internal/userfile"
)

type runOptions struct {
	retry, cancel, noWait bool
	only, junit           string
}

// runReport is the runs of one command. After an apply, it holds that report too.
type runReport struct {
	*deployReport
	Runs   []runner.Run `json:"runs"`
	Errors []string     `json:"errors,omitempty"`
}

func newRunCommand(a *app) *cobra.Command {
	var options runOptions
	cmd := &cobra.Command{
		Use:   "run [CHAIN]",
		Short: "Run a task chain, or the project's chains, and wait",
		Long: `Run starts the chain and follows it to its end. Where the chain is running
already, it attaches to that run and starts no second one. It exits with 1
unless every task completed. Ctrl-C detaches and leaves the run going.

A partitioned flow's name stands for its chain. With no name, the project's
chains run one after the other, each after those that fill its sources.`,
		Example: `  dspgen run
  dspgen run TF_SALES_CHAIN --space SALES --junit report.xml
  dspgen run TF_SALES --space SALES --retry
  dspgen run TF_SALES --space SALES --only 2024`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			wanted, chains, err := a.chooseChains(cmd, args)
			if err != nil {
				return err
			}
			return a.run(cmd.Context(), wanted, chains, options, nil)
		},
	}
	a.addProjectDeployFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.retry, "retry", false, "resume the last run at the task that failed")
	flags.StringVar(&options.only, "only", "", "run one partition: its flow's name, or a `SLICE` such as 2024")
	flags.BoolVar(&options.cancel, "cancel", false, "stop the run under way")
	flags.BoolVar(&options.noWait, "no-wait", false, "return once the run has started")
	flags.StringVar(&options.junit, "junit", "", "also write the report to `FILE` as JUnit XML")
	cmd.MarkFlagsMutuallyExclusive("retry", "only", "cancel")
	cmd.MarkFlagsMutuallyExclusive("junit", "no-wait")
	return cmd
}

// chooseChains gives the named chain, or else those of the project, with whatever the project generates.
func (a *app) chooseChains(cmd *cobra.Command, args []string) (generator.Result, []string, error) {
	ctx := cmd.Context()
	_, absent := os.Stat(a.projectFile)
	if len(args) == 0 || cmd.Flags().Changed("file") || absent == nil && !a.hasSpace() {
		if _, err := a.loadProject(); err != nil {
			return generator.Result{}, nil, err
		}
	}
	inventory, err := a.openInventory(ctx)
	if err != nil {
		return generator.Result{}, nil, err
	}
	if len(args) == 1 {
		chain, err := findChain(inventory, args[0])
		if err != nil || absent != nil {
			return generator.Result{}, []string{chain}, err
		}
		// The project only adds names and drift to the report. A mistake in it must not hold up a deployed chain.
		wanted, err := a.buildProject(ctx)
		if err != nil {
			a.log.Debug("the project is left out", "error", err)
			wanted = generator.Result{}
		}
		return wanted, []string{chain}, nil
	}
	wanted, err := a.buildProject(ctx)
	if err != nil {
		return wanted, nil, err
	}
	chains, err := runner.Outermost(wanted, a.catalog)
	if err == nil && len(chains) == 0 {
		err = problem.Place(a.projectFile).Errorf("makes no task chain; name one, as in `%s CHAIN`", cmd.CommandPath())
	}
	return wanted, chains, err
}

func findChain(inventory *deploy.Inventory, name string) (string, error) {
	chains, err := inventory.Names(object.TaskChain)
	for _, candidate := range []string{name, generator.Name(object.TaskChain, name, "CHAIN")} {
		if err != nil || slices.Contains(chains, candidate) {
			return candidate, err
		}
	}
	advice := problem.DidYouMean(name, chains)
	if advice == "" {
		advice = "; deploy it first, or give its technical name (SAP's CLI cannot run a flow alone)"
	}
	return "", problem.New("the space has no task chain %s%s", name, advice)
}

// run carries out the options on the chains, and reports. applied is the deploy step that went before, if any.
func (a *app) run(ctx context.Context, wanted generator.Result, chains []string, options runOptions, applied *deployReport) error {
	if applied == nil {
		for _, chain := range chains {
			if _, err := findChain(a.opened.inventory, chain); err != nil {
				return err
			}
		}
	}
	r := &runner.Runner{Space: a.opened.space, Steps: map[string]string{}, Progress: runner.ProgressTo(a.err), NoWait: options.noWait}
	r.Warn = func(text string) { a.log.Warn(text) }
	for _, o := range wanted.Objects {
		r.Steps[o.Name] = o.Step
	}
	start := r.RunAll
	switch {
	case options.retry:
		start = r.RetryAll
	case options.cancel:
		start = r.CancelAll
	case options.only != "":
		start = func(ctx context.Context, chains []string) ([]runner.Run, error) {
			return a.runOnly(ctx, r, chains, options.only)
		}
	}
	runs, err := start(ctx, chains)
	if problem.Is(err) && applied != nil && applied.Writes() {
		err = errors.New(err.Error()) // exit code 2 would say that nothing was written
	}
	if len(runs) == 0 && err != nil && applied == nil {
		return err
	}
	if err != nil && options.only == "" && slices.ContainsFunc(runs, func(run runner.Run) bool { return run.Err() != nil }) {
		err = runner.AdviseRetry(err, chains...)
	}
	failures := problem.List(problem.Split(err))
	if options.junit != "" {
		failures.Add(writeJUnit(options.junit, runs))
	}
	report := runReport{deployReport: applied, Runs: append([]runner.Run{}, runs...), Errors: failures.Messages()}
	failures.Add(a.report(report, func(out *terminal.Stream) {
		for _, run := range runs {
			run.Print(out)
		}
		if options.cancel && len(runs) == 0 {
			out.Line(terminal.Plain, "Nothing is running.")
		}
	}))
	return failures.Err()
}

func writeJUnit(path string, runs []runner.Run) error {
	text, err := runner.JUnit(runs)
	if err != nil {
		return err
	}
	return userfile.Write(path, text)
}

// runOnly deploys the helper chain, runs it, and removes it again, since it would keep its partition from being pruned.
func (a *app) runOnly(ctx context.Context, r *runner.Runner, chains []string, slice string) ([]runner.Run, error) {
	helper, err := r.Only(ctx, chains, slice)
	if err != nil {
		return nil, err
	}
	inventory := a.opened.inventory
	plan, err := deploy.NewPlan(inventory, deploy.Request{Result: generator.Result{Objects: helper.Generate()}, Catalog: object.NewCatalog(inventory)})
	if err == nil {
		_, err = plan.Apply(ctx, deploy.ApplyOptions{Backups: a.backupDir()})
	}
	if err != nil {
		return nil, err
	}
	runs, err := r.RunAll(ctx, []string{helper.Name})
	if len(runs) == 1 && runs[0].Status != space.Running {
		if err := r.Space.Delete(ctx, object.TaskChain, helper.Name); err != nil {
			a.log.Warn("the helper chain stays until --prune", "chain", helper.Name, "cause", err)
		}
	}
	return runs, err
}
