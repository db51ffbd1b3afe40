// Package clitest gives tests SAP's real CLI, and a stand-in tenant on loopback to point it at.
package clitest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"dspgen/internal/fixture"
	"dspgen/internal/sandbox/front"
	"dspgen/internal/space"
)

// The versions that .ci/run installs.
const (
	Current = "2026.19.0"
	Old     = "2024.23.0"
)

// Space is the name under which tests serve their space.
const Space = "SALES"

// CLI is the path of that version's command. The test is skipped where that is not installed,
// unless DSPGEN_TEST_CLIS names the folder of the versions: then it fails.
func CLI(tb testing.TB, version string) string {
	tb.Helper()
	named := os.Getenv("DSPGEN_TEST_CLIS")
	path := filepath.Join(cmp.Or(named, fixture.Root(tb, ".ci", "tools")), version, "node_modules", ".bin", "datasphere")
	if _, err := os.Stat(path); err != nil && named != "" {
		tb.Fatalf("SAP's CLI %s is not installed: %v", version, err)
	} else if err != nil {
		tb.Skipf("SAP's CLI %s is not installed; .ci/run installs it", version)
	}
	return path
}

// Wrapped hides the CLI behind a script, as a version manager does, so that it cannot be kept resident.
func Wrapped(tb testing.TB, cli string) string {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("the wrapper is a shell script")
	}
	path := filepath.Join(tb.TempDir(), "datasphere")
	check(tb, os.WriteFile(path, []byte("#!/bin/sh\n'"+cli+"' \"$@\"\n"), 0o700))
	return path
}

// Tenant is a stand-in tenant, and a user of it with private folders, whose names have a blank.
type Tenant struct {
	*front.Server
	CLI        string
	Home, Temp string
	tb         testing.TB
}

// Serve serves one space until the test ends. The user has not logged in.
func Serve(tb testing.TB, version string, served space.Space, options front.Options) *Tenant {
	tb.Helper()
	dir := tb.TempDir()
	t := &Tenant{CLI: CLI(tb, version), Home: filepath.Join(dir, "my home"), Temp: filepath.Join(dir, "my temp"), tb: tb}
	check(tb, os.Mkdir(t.Home, 0o700))
	check(tb, os.Mkdir(t.Temp, 0o700))
	var err error
	t.Server, err = front.Start(map[string]space.Space{Space: served}, options)
	check(tb, err)
	tb.Cleanup(func() { t.Close() })
	return t
}

// Env is the user's whole environment.
func (t *Tenant) Env() []string {
	return []string{
		"PATH=" + filepath.Dir(t.CLI) + string(os.PathListSeparator) + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOME=" + t.Home, "USERPROFILE=" + t.Home, "TMPDIR=" + t.Temp, "TMP=" + t.Temp,
	}
}

// SecretsFile saves secrets in a new file.
func (t *Tenant) SecretsFile(secrets []byte) string {
	t.tb.Helper()
	path := filepath.Join(t.tb.TempDir(), "my secrets.json")
	check(t.tb, os.WriteFile(path, secrets, 0o600))
	return path
}

// LogIn logs the user in with the CLI itself, which makes the tenant its host.
func (t *Tenant) LogIn() {
	t.tb.Helper()
	t.Datasphere("login", "--host", t.URL, "--secrets-file", t.SecretsFile(t.UserSecrets()))
	if filepath.Base(filepath.Join(t.CLI, "..", "..", "..")) == Old {
		t.Datasphere("config", "host", "set", t.URL)
	}
	t.Requests()
}

// Datasphere runs the CLI as the user would.
func (t *Tenant) Datasphere(arguments ...string) {
	t.tb.Helper()
	command := exec.Command(t.CLI, arguments...)
	command.Env, command.Dir = t.Env(), t.Home
	if output, err := command.CombinedOutput(); err != nil {
		t.tb.Fatalf("datasphere %v: %v\n%s", arguments, err, output)
	}
}

// CacheFile is the path of one of the CLI's files in the user's home.
func (t *Tenant) CacheFile(name string) string {
	return filepath.Join(t.Home, ".@sap", "datasphere-cli", ".cache", name)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
