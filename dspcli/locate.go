package dspcli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/space"
)

const (
	packageName = "@sap/datasphere-cli"
	// InstallCommand installs or updates SAP's CLI.
	InstallCommand = "npm install --global " + packageName
	// InstallNode is the advice where Node.js is missing or too old.
	InstallNode = "install Node.js 20 or later from https://nodejs.org"
)

var (
	// The script that a shim of npm or pnpm starts, relative to the shim.
	shimTarget  = regexp.MustCompile(`"(?:%~?dp0%?|\$basedir)[\\/]([^"]+\.js)"`)
	versionLine = regexp.MustCompile(`(?m)^20\d\d\.\d+\.\d+`)
)

// Install is SAP's CLI on this machine.
type Install struct {
	// Path is the package's script, or a wrapper that hides the package.
	Path    string
	Version string
	// Node is the program that runs the script; "" behind a wrapper.
	Node   string
	module string
}

// Locate finds SAP's CLI at a path, or on PATH where that is empty.
func Locate(ctx context.Context, cli string) (Install, error) {
	cli = cmp.Or(cli, "datasphere")
	path := cli
	if info, err := os.Stat(cli); err != nil || info.IsDir() || filepath.Base(cli) == cli {
		if path, err = exec.LookPath(cli); err != nil {
			return Install{}, notInstalled(cli+" was not found", "install it with `"+InstallCommand+"`, or name it with --cli")
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return Install{}, err
	}
	script := scriptBehind(path)
	manifest, _ := os.ReadFile(filepath.Join(filepath.Dir(script), "package.json"))
	if gjson.GetBytes(manifest, "name").Str != packageName {
		return locateWrapper(ctx, path)
	}
	node, err := exec.LookPath(filepath.Join(filepath.Dir(path), "node")) // as npm's shim does
	if err != nil {
		if node, err = exec.LookPath("node"); err != nil {
			return Install{}, notInstalled("it needs Node.js, and node is not on PATH", InstallNode)
		}
	}
	return Install{
		Path: script, Version: gjson.GetBytes(manifest, "version").Str, Node: node,
		module: filepath.Join(filepath.Dir(script), gjson.GetBytes(manifest, "main").Str),
	}, nil
}

// scriptBehind follows npm's link or shim. A .cmd shim must never run: cmd.exe would parse the arguments again.
func scriptBehind(path string) string {
	if target := shimTarget.FindSubmatch(head(path)); target != nil {
		path = filepath.Join(filepath.Dir(path), strings.ReplaceAll(string(target[1]), `\`, "/"))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func head(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	return start
}

// locateWrapper accepts a program that starts SAP's CLI, such as a version manager's shim.
func locateWrapper(ctx context.Context, path string) (Install, error) {
	const advice = "give --cli the file terminal.js of " + packageName + " (`npm root --global` shows where), or install it with `" + InstallCommand + "`"
	if slices.Contains([]string{".cmd", ".bat", ".ps1"}, strings.ToLower(filepath.Ext(path))) {
		return Install{}, notInstalled(path+" is a batch file that does not lead to SAP's CLI", advice)
	}
	stranger := path + " is not SAP's CLI (a Python tool from PyPI has the same name)"
	if firstLine, _, _ := bytes.Cut(head(path), []byte("\n")); bytes.HasPrefix(firstLine, []byte("#!")) && bytes.Contains(firstLine, []byte("python")) {
		return Install{}, notInstalled(stranger, advice)
	}
	install := Install{Path: path}
	asking, cancel := context.WithTimeoutCause(ctx, startTimeout/2, errors.New("no answer"))
	defer cancel()
	got, cache, err := install.runOnce(asking, nil, nil, "--version")
	if ctx.Err() != nil {
		return Install{}, ctx.Err()
	}
	if err != nil {
		return Install{}, notInstalled(stranger+", or it does not start: "+oneLine(failedTo("", err).Reason), advice)
	}
	// A cache in the private home shows that the wrapper lets the guard in, which keeps the user's login safe.
	if install.Version = versionLine.FindString(strings.Join(got.Printed, "\n")); install.Version == "" || cache == nil {
		return Install{}, notInstalled(stranger, advice)
	}
	return install, nil
}

func notInstalled(reason, advice string) error {
	return &space.Error{Call: "find SAP's CLI", Reason: reason, Advice: advice}
}

// AtLeast reports whether the CLI is of that release or a later one.
func (i Install) AtLeast(year, wave int) bool {
	var haveYear, haveWave int
	_, _ = fmt.Sscanf(i.Version, "%d.%d", &haveYear, &haveWave)
	return cmp.Or(cmp.Compare(haveYear, year), cmp.Compare(haveWave, wave)) >= 0
}

// NodeVersion asks the CLI's Node.js, or else the one on PATH, for its version, such as "v20.20.2".
func (i Install) NodeVersion(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	version, err := exec.CommandContext(ctx, cmp.Or(i.Node, "node"), "--version").Output()
	return strings.TrimSpace(string(version)), err
}
