package e2e

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
)

const runUC2 = "run UC2_TF --space SALES"

// runner has UC2_TF's chain deployed. Its partition from 2 to 3 does what the test last stored.
func runner(t *testing.T) (*user, *atomic.Pointer[func(context.Context) error]) {
	partition := new(atomic.Pointer[func(context.Context) error])
	l := uc2(t)
	u := userOf(t, front.Options{}, openBox(t, sandbox.Options{BeforeTask: func(ctx context.Context, task object.Task) error {
		if act := partition.Load(); act != nil && strings.HasPrefix(task.Object, "UC2_TF_2_") {
			return (*act)(ctx)
		}
		return nil
	}}, l.objects...))
	u.LogIn()
	l.fill(t, u.box)
	u.run(0, splitUC2)
	return u, partition
}

// follow starts dspgen, and calls then once it has said that it follows a run.
func (u *user) follow(line string, then func(pid int)) *job {
	j := u.prepare(line)
	j.SysProcAttr, j.Stdout, j.Stderr = &syscall.SysProcAttr{Setpgid: true}, nil, nil
	pipe, err := j.StdoutPipe()
	check(u.tb, err)
	j.Stderr = j.Stdout
	check(u.tb, j.Start())
	for lines := bufio.NewScanner(io.TeeReader(pipe, &j.output)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Following run") {
			then(j.Process.Pid)
		}
	}
	return j
}

func TestARunIsLeftCancelledAndAttachedTo(t *testing.T) {
	t.Parallel()
	u, partition := runner(t)
	release := make(chan bool)
	partition.Store(new(func(ctx context.Context) error {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return ctx.Err()
	}))
	interrupted := u.follow(runUC2, func(pid int) { check(t, syscall.Kill(-pid, syscall.SIGINT)) })
	wantText(t, interrupted.finish(1), "detached: run 1 of UC2_TF_CHAIN goes on")
	wantText(t, u.run(0, runUC2+" --cancel"), "Run 1 of UC2_TF_CHAIN", "NOT_TRIGGERED")

	wantText(t, u.run(0, runUC2+" --no-wait"), "UC2_TF_CHAIN is running, log ")
	u.Requests()
	attached := u.follow(runUC2+" --json", func(int) { close(release) })
	wantText(t, attached.finish(0), `"attached": true`)
	if starts := front.Count(u.Requests(), "run"); starts > 0 {
		t.Errorf("%d starts beside the run", starts)
	}
}

func TestAFailedRunIsReportedAndResumed(t *testing.T) {
	t.Parallel()
	u, partition := runner(t)
	partition.Store(new(func(context.Context) error { return errors.New("out of \x1b[2Jmemory\u009b\r") }))
	output := u.run(1, runUC2+" --junit run.xml --verbose")
	junit, err := os.ReadFile(filepath.Join(u.dir, "run.xml"))
	check(t, err)
	wantText(t, output+string(junit), `out of \u001b[2Jmemory`, "`dspgen run UC2_TF_CHAIN --retry`", `tests="5" failures="1" skipped="2"`)
	if output += u.run(1, "status UC2_TF --space SALES --max-age 1h --json"); strings.ContainsAny(output, "\x1b\u009b\r") {
		t.Errorf("a control character is in %q", output)
	}

	partition.Store(nil)
	wantText(t, u.run(0, runUC2+" --only REST"), "1 of 1 task completed")
	if output = u.run(0, runUC2+" --retry"); strings.Contains(output, "does not say") {
		t.Errorf("the times of deployment were not read:\n%s", output)
	}
	wantText(t, output, "Run 1 of UC2_TF_CHAIN", "5 of 5 tasks completed")
	l := uc2(t)
	original := newBox(t, l.objects...)
	l.fill(t, original)
	l.wantSameTarget(u, original, len(l.rows))
}
