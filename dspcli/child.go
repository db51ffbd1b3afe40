package dspcli

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed guard.cjs
var guardScript []byte

// The CLI turns any variable into the option of that name, so it gets only those that the system,
// Node.js, its version managers and proxies need.
var passedVariable = regexp.MustCompile(`(?i)^(PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|SYSTEMDRIVE|WINDIR|(LOCAL)?APPDATA|PROGRAM(FILES|DATA)|TE?MP|TMPDIR|` +
	`(HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|CLI_LEGACY_TLS_DETECTION|(NODE_USE|SSL_CERT|OPENSSL|LD|DYLD|XDG|ASDF|FNM|MISE|NODENV|NVM|VOLTA)_\w+)=`)

// files are contents by file name.
type files map[string][]byte

// folder is the home and the working folder of one child. Only the user can read it. The CLI rewrites its
// login without a lock and reads .env files, so children share nothing, with each other or with the user.
type folder string

func cacheIn(home string) string { return filepath.Join(home, ".@sap", "datasphere-cli", ".cache") }

func newFolder(cache, inputs files) (folder, error) {
	dir, err := os.MkdirTemp("", "dspgen-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", err
	}
	if err := errors.Join(cache.write(cacheIn(dir)), inputs.write(dir), files{"guard.cjs": guardScript}.write(dir)); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return folder(dir), nil
}

func (f files) write(dir string) error {
	for name, content := range f {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// readCache gives the CLI's files in a home, or nil where it has never run there.
func readCache(home string) files {
	entries, err := os.ReadDir(cacheIn(home))
	if err != nil {
		return nil
	}
	cache := files{}
	for _, entry := range entries {
		if content, err := os.ReadFile(filepath.Join(cacheIn(home), entry.Name())); err == nil {
			cache[entry.Name()] = content
		}
	}
	return cache
}

func (f folder) remove() { _ = os.RemoveAll(string(f)) }

// command prepares a child. Its input must be a pipe that stays open: the guard ends it when that closes.
func (f folder) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	child := exec.CommandContext(ctx, program, arguments...)
	child.Dir, child.Env, child.WaitDelay = string(f), f.environment(os.Environ()), time.Second
	return child
}

func (f folder) environment(own []string) []string {
	options := "NODE_OPTIONS="
	if i := slices.IndexFunc(own, func(variable string) bool { return strings.HasPrefix(variable, options) }); i >= 0 {
		options = own[i] + " "
	}
	guard := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(string(f), "guard.cjs"))
	passed := slices.DeleteFunc(slices.Clone(own), func(variable string) bool { return !passedVariable.MatchString(variable) })
	return append(passed, options+`--require "`+guard+`"`)
}

// runOnce runs the CLI as a process of its own, and gives the cache as that left it.
func (i Install) runOnce(ctx context.Context, cache, inputs files, arguments ...string) (reply, files, error) {
	home, err := newFolder(cache, inputs)
	if err != nil {
		return reply{}, nil, err
	}
	defer home.remove()
	program := i.Path
	if i.Node != "" {
		program, arguments = i.Node, append([]string{i.Path}, arguments...)
	}
	child := home.command(ctx, program, arguments...)
	var stdout, stderr strings.Builder
	child.Stdout, child.Stderr = &stdout, &stderr
	if _, err := child.StdinPipe(); err != nil {
		return reply{}, nil, err
	}
	err = child.Run()
	if ctx.Err() != nil {
		return reply{}, nil, context.Cause(ctx)
	}
	if child.ProcessState == nil {
		return reply{}, nil, err
	}
	got := reply{Printed: strings.Split(stdout.String(), "\n")}
	switch status := child.ProcessState.ExitCode(); {
	case status == 1 && stdout.Len() > 0 && !strings.Contains(stderr.String(), "\nNode.js v"): // the last line of a crash
		got.Failure = "exit status 1"
	case status != 0:
		return reply{}, nil, ended(child.ProcessState, stdout.String(), stderr.String())
	}
	return got, readCache(string(home)), nil
}
