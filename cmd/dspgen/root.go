package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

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

	// Splitting a flow.
	root.AddCommand(newPartitionCommand(a), newProfileCommand(a), newVerifyCommand(a))

	// Projects.
	root.AddCommand(newInitCommand(a), newPlanCommand(a), newApplyCommand(a), newGenerateCommand(a), newDestroyCommand(a))

	// Running.
	root.AddCommand(newRunCommand(a), newStatusCommand(a))

	// Moving objects.
	root.AddCommand(newPullCommand(a), newPushCommand(a))

	// Checking.
	root.AddCommand(newLintCommand(a), newTestCommand(a))

	// Looking around.
	root.AddCommand(newDemoCommand(a), newShowCommand(a))
	root.AddCommand(newDoctorCommand(a))

	return root
}

func versionText() string {
	if build, found := debug.ReadBuildInfo(); version == "" && found {
		return build.Main.Version
	}
	return version
}
