package main

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/log"
	"github.com/spf13/cobra"

	"dspgen/dspcli"
	"dspgen/internal/object"
	"dspgen/internal/project"
	"dspgen/internal/sandbox"
	"dspgen/internal/terminal"
)

const (
	defaultJobs    = dspcli.DefaultJobs
	mostJobs       = 64
	defaultTimeout = dspcli.DefaultTimeout
)

// app holds the flags that commands share. It opens what is costly only when a command asks, and once.
type app struct {
	out, err *terminal.Stream
	log      *log.Logger

	spaceFlag, host, secretsFile, cli string
	sandboxDir, from, projectFile     string
	jobs                              int
	timeout                           time.Duration
	json, verbose                     bool

	project  *project.Project
	catalog  *object.Catalog
	opened   opened
	sandbox  *sandbox.Sandbox
	closers  []io.Closer
	reported bool
}

func newApp(streams terminal.Streams) *app {
	return &app{out: streams.Out, err: streams.Err, jobs: defaultJobs, timeout: defaultTimeout}
}

// addSpaceFlags is for commands that talk to a space.
func (a *app) addSpaceFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&a.spaceFlag, "space", "", "the space's `ID` (or set DSPGEN_SPACE)")
	flags.StringVar(&a.host, "host", "", "the tenant's `URL` (default: the CLI's own)")
	flags.StringVar(&a.secretsFile, "secrets-file", "", "log in with this `FILE`, apart from your own login")
	flags.StringVar(&a.cli, "cli", "", "`PATH` of SAP's CLI (default: datasphere on PATH)")
	flags.StringVar(&a.sandboxDir, "sandbox", "", "use this `DIR` as the space: no Node, no tenant")
	flags.IntVar(&a.jobs, "jobs", defaultJobs, "at most `N` calls at once")
	flags.DurationVar(&a.timeout, "timeout", defaultTimeout, "the longest `TIME` for one call")
	_ = cmd.MarkFlagDirname("sandbox")
}

// addFromFlag is for commands that read definitions.
func (a *app) addFromFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.from, "from", "", "read definitions from an export file or folder at `PATH`")
}

// addProjectFlag is for commands that read a project.
func (a *app) addProjectFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&a.projectFile, "file", "f", project.DefaultFile, "the project `FILE`")
	_ = cmd.MarkFlagFilename("file", "yaml", "yml", "json")
}

// addJSONFlag is for commands that print through report.
func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print the report as JSON")
}

// start checks the shared flags, before any command runs.
func (a *app) start() error {
	a.log = log.New(a.err)
	if a.verbose {
		a.log.SetLevel(log.DebugLevel)
	}
	switch {
	case a.jobs < 1 || a.jobs > mostJobs:
		return errors.New("--jobs takes a number from 1 to 64")
	case a.timeout <= 0:
		return errors.New("--timeout takes a time above zero, such as 5m")
	}
	return nil
}

// report prints a command's one result: as JSON with --json, else through text.
func (a *app) report(value any, text func(out *terminal.Stream)) error {
	a.reported = true
	a.err.Status("")
	if a.json {
		return a.out.JSON(value)
	}
	text(a.out)
	return nil
}

func (a *app) closeAtExit(closer io.Closer) { a.closers = append(a.closers, closer) }

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		if err := closer.Close(); err != nil {
			a.log.Warn("could not clean up", "error", err)
		}
	}
}
