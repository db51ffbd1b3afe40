package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

// Help lists the commands in the order in which one uses them.
func init() { cobra.EnableCommandSorting = false }

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "dspgen",
		Short: "Generate and deploy SAP Datasphere flows, task chains, views and tables",
		Long: `dspgen splits a Transformation Flow into partitions that a Task Chain runs,
builds flows from SQL or a spreadsheet, and deploys them through SAP's CLI.

Exit codes: 0 done; 1 the CLI, the tenant or a run failed; 2 bad input or a
refusal, and nothing was written; 3 plan --exit-code found changes.`,
		Example: `  dspgen demo
  dspgen partition TF_SALES --space SALES --column GJAHR --values 2024,2025`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "log each step to stderr")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Getting started", newDemoCommand(a), newDoctorCommand(a), newInitCommand(a), newShowCommand(a))
	group("Splitting a flow", newProfileCommand(a), newPartitionCommand(a), newVerifyCommand(a))
	group("Projects", newLintCommand(a), newTestCommand(a), newPlanCommand(a), newApplyCommand(a), newGenerateCommand(a), newDestroyCommand(a))
	group("Running chains", newRunCommand(a), newStatusCommand(a))
	group("Moving objects", newPullCommand(a), newPushCommand(a))
	return root
}

func versionText() string {
	if build, found := debug.ReadBuildInfo(); version == "" && found {
		return build.Main.Version
	}
	return version
}
