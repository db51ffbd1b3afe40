package main

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/terminal"
)

// overwriteAll is what a bare --overwrite stands for. No object has this name.
const overwriteAll = "*"

// deployment is what a command wants done with a set of objects. Its zero value shows the plan.
type deployment struct {
	apply         bool
	out           string
	prune, reload bool
	overwrite     []string
	hasApplyFlag  bool
	// project, if set, owns the objects that are no longer wanted.
	project generator.Owner
}

// addFlags is for commands that plan unless they are told to apply.
func (d *deployment) addFlags(cmd *cobra.Command) {
	d.addApplyFlag(cmd)
	d.addOutFlag(cmd)
	d.addConsentFlags(cmd)
}

func (d *deployment) addApplyFlag(cmd *cobra.Command) {
	d.hasApplyFlag = true
	cmd.Flags().BoolVar(&d.apply, "apply", false, "carry out the plan")
}

func (d *deployment) addOutFlag(cmd *cobra.Command) { addOutFlag(cmd, &d.out) }

func addOutFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "out", "", "write the objects to this `DIR`")
	_ = cmd.MarkFlagDirname("out")
}

func (d *deployment) addConsentFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.prune, "prune", false, "delete objects of ours that are no longer wanted")
	cmd.Flags().BoolVar(&d.reload, "reload", false, "replace slices of a deployed delta chain; new ones load in full")
	d.addOverwriteFlag(cmd)
}

func (d *deployment) addOverwriteFlag(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&d.overwrite, "overwrite", nil, "change objects without our mark: all, or with =`NAME` that one")
	cmd.Flags().Lookup("overwrite").NoOptDefVal = overwriteAll
}

// deployReport is what the deploy step did. A command with more to report embeds it, so that --json is one document.
type deployReport struct {
	Space   string `json:"space,omitempty"`
	Host    string `json:"host,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
	Out     string `json:"out,omitempty"`
	*deploy.Plan
	// Applied is true once the space has all that the plan wants.
	Applied bool     `json:"applied"`
	Backup  string   `json:"backup,omitempty"`
	Errors  []string `json:"errors,omitempty"`
}

func (r *deployReport) heading() string {
	switch {
	case r.Sandbox != "":
		return "Sandbox " + r.Sandbox
	case r.Space == "" && r.Out == "":
		return "No space or folder is named, so nothing is written"
	case r.Space == "":
		return "Folder " + r.Out
	}
	return "Space " + r.Space + " on " + r.Host
}

// deploy is deployStep for a command that has nothing more to report.
func (a *app) deploy(ctx context.Context, result generator.Result, d deployment) error {
	report, err := a.deployStep(ctx, result, d)
	if err != nil {
		return err
	}
	return a.reportDeployed(report)
}

// reportDeployed prints a *deployReport, or a value that embeds one, for --json. The text has been printed by then.
func (a *app) reportDeployed(report any) error { return a.report(report, func(*terminal.Stream) {}) }

// deployStep lints and plans, prints the plan unless --json is set, and then writes --out and applies as asked.
// With --out alone it needs no space. After an error the caller has nothing more to print.
func (a *app) deployStep(ctx context.Context, result generator.Result, d deployment) (*deployReport, error) {
	catalog, err := a.openCatalog(ctx)
	if err != nil {
		return nil, err
	}
	request := deploy.Request{Result: result, Catalog: catalog, Project: d.project, Consent: deploy.Consent{
		Prune: d.prune, Reload: d.reload, OverwriteAll: slices.Contains(d.overwrite, overwriteAll), Overwrite: d.overwrite,
	}}
	if !d.apply && (d.out != "" || a.from != "" && !a.hasSpace()) {
		plan, err := deploy.FolderPlan(request)
		if err != nil {
			return nil, err
		}
		return a.carryOut(ctx, &deployReport{Plan: plan}, d)
	}
	return a.planInSpace(ctx, d, func(inventory *deploy.Inventory) (*deploy.Plan, error) { return deploy.NewPlan(inventory, request) })
}

type planning func(*deploy.Inventory) (*deploy.Plan, error)

func (a *app) planInSpace(ctx context.Context, d deployment, newPlan planning) (*deployReport, error) {
	inventory, err := a.openInventory(ctx)
	if err != nil {
		return nil, err
	}
	a.err.Status("planning")
	plan, err := newPlan(inventory)
	if err != nil {
		return nil, err
	}
	report := &deployReport{Plan: plan, Sandbox: a.sandboxDir}
	if a.sandboxDir == "" {
		report.Space, report.Host = a.spaceName(), a.opened.client.Host()
	}
	return a.carryOut(ctx, report, d)
}

func (a *app) carryOut(ctx context.Context, report *deployReport, d deployment) (*deployReport, error) {
	if report.Out = d.out; d.out != "" {
		if err := object.Write(d.out, report.Wanted()); err != nil {
			return nil, err
		}
	}
	a.err.Status("")
	if !a.json {
		report.Print(a.out, report.heading())
	}
	if !d.apply {
		if d.hasApplyFlag && report.Writes() && !a.json {
			a.err.Line(terminal.Faint, "This is only the plan; --apply carries it out.")
		}
		return report, nil
	}
	var err error
	report.Backup, err = report.Apply(ctx, deploy.ApplyOptions{Backups: a.backupDir(), Progress: a.showProgress})
	a.err.Status("")
	if problem.Is(err) {
		return nil, err
	}
	report.Applied = err == nil
	for _, each := range problem.Split(err) {
		report.Errors = append(report.Errors, each.Error())
	}
	if !a.json && report.Writes() {
		a.printOutcome(report)
	}
	if err != nil {
		_ = a.reportDeployed(report)
		return nil, err
	}
	return report, nil
}

func (a *app) printOutcome(report *deployReport) {
	if report.Applied {
		a.out.Paragraph(terminal.Green, "applied: ", report.Outcome())
	} else {
		a.out.Paragraph(terminal.Red, "stopped: ", report.Outcome()+"; the same command finishes the job")
	}
	if report.Backup != "" {
		a.out.Paragraph(terminal.Plain, "backup: ", report.Backup)
	}
}

func (a *app) showProgress(step string) {
	if a.verbose {
		a.log.Debug(step)
	} else {
		a.err.Status(step)
	}
}

// backupDir is beside the project file, or else in the working folder.
func (a *app) backupDir() string {
	dir := filepath.Join(".dspgen", "backup")
	if a.project != nil {
		return a.project.Path(dir)
	}
	return dir
}
