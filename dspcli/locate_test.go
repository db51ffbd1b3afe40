package dspcli

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"dspgen/internal/space"
)

func writePrograms(t *testing.T, contents map[string]string) string {
	dir := filepath.Join(must(filepath.EvalSymlinks(t.TempDir()))(t), "Program Files")
	for name, content := range contents {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	return dir
}

func TestShimsLeadToThePackage(t *testing.T) {
	const folder = "node_modules/@sap/datasphere-cli/"
	shims := map[string]string{
		"datasphere.cmd": "@ECHO off\r\nIF EXIST \"%dp0%\\node.exe\" (SET \"_prog=%dp0%\\node.exe\")\r\nSET PATHEXT=%PATHEXT:;.JS;=;%\r\n" +
			`"%_prog%"  "%dp0%\node_modules\@sap\datasphere-cli\terminal.js" %*`,
		"datasphere.ps1":                   `& "$basedir/node$exe"  "$basedir/node_modules/@sap/datasphere-cli/terminal.js" $args`,
		"node_modules/.bin/datasphere.CMD": `node  "%~dp0\..\@sap\datasphere-cli\terminal.js" %*`,
		folder + "terminal.js":             "",
	}
	contents := map[string]string{
		"node": "", "node.exe": "",
		folder + "package.json": `{"name": "@sap/datasphere-cli", "version": "2026.6.0", "main": "module.js"}`,
	}
	for name, content := range shims {
		contents[name] = content
	}
	dir := writePrograms(t, contents)
	t.Setenv("PATH", dir)
	for shim := range shims {
		got := must(Locate(t.Context(), filepath.Join(dir, shim)))(t)
		if got.Path != filepath.Join(dir, folder, "terminal.js") || got.module != filepath.Join(dir, folder, "module.js") || filepath.Dir(got.Node) != dir {
			t.Errorf("%s: %+v", shim, got)
		}
		if !got.AtLeast(2026, 6) || !got.AtLeast(2025, 24) || got.AtLeast(2026, 10) {
			t.Errorf("version %s is compared wrongly", got.Version)
		}
	}
	t.Setenv("PATH", "")
	must(Locate(t.Context(), filepath.Join(dir, "datasphere.cmd")))(t) // Node.js is beside it
	_, err := Locate(t.Context(), filepath.Join(dir, folder, "terminal.js"))
	wantFailure(t, err, space.Other, "node is not on PATH")
	_, err = Locate(t.Context(), "")
	wantFailure(t, err, space.Other, "datasphere was not found", InstallCommand)
}

func TestOtherProgramsAreRefused(t *testing.T) {
	dir := writePrograms(t, map[string]string{
		"datasphere.cmd": "@echo off\r\nsomething %*",
		"python":         "#!/usr/bin/python3\nfrom datasphere.main import main\n",
		"failing":        "#!/bin/sh\necho no such flag >&2; exit 2\n",
		"launcher":       "#!/bin/sh\necho 2026.1.0\n",
	})
	refusals := map[string]string{"datasphere.cmd": "is a batch file", "python": "PyPI"}
	if runtime.GOOS != "windows" {
		refusals["launcher"], refusals["failing"] = "PyPI", "no such flag"
	}
	for name, want := range refusals {
		_, err := Locate(t.Context(), filepath.Join(dir, name))
		wantFailure(t, err, space.Other, want, "--cli")
	}
}
