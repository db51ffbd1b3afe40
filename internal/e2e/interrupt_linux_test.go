package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"dspgen/internal/clitest"
	"dspgen/internal/object"
	"dspgen/internal/sandbox/front"
)

// strike starts an apply, and calls blow in the middle of its third create, which gets no answer.
func strike(t *testing.T, u *user, blow func(pid int, workers []int), more ...string) (*job, []int) {
	j := u.prepare(splitUC2, more...)
	j.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell does
	reached := make(chan bool, 1)
	var creates atomic.Int64
	u.Inject(func(request front.Request) front.Fault {
		if request.Verb != "create" || creates.Add(1) != 3 {
			return front.None
		}
		reached <- true
		return front.Hang
	})
	check(t, j.Start())
	select {
	case <-reached:
	case <-time.After(2 * time.Minute):
		t.Fatal("there was no third create")
	}
	workers := children(j.Process.Pid)
	if len(workers) == 0 {
		t.Fatal("dspgen has no children")
	}
	for _, worker := range workers {
		workers = append(workers, children(worker)...)
	}
	blow(j.Process.Pid, workers)
	return j, workers
}

func wantGone(t *testing.T, u *user, pids []int) {
	t.Helper()
	running := func(pid int) bool { return procFile(pid, "cmdline") != "" } // a zombie has none
	for patience := time.Now().Add(time.Minute); slices.ContainsFunc(pids, running) || len(u.temporaryFiles()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(patience) {
			t.Fatalf("left: some of the processes %v, or the files %v", pids, u.temporaryFiles())
		}
	}
}

func wantNoChain(t *testing.T, u *user) {
	t.Helper()
	if chains, err := u.box.List(t.Context(), object.TaskChain); len(chains) > 0 || err != nil {
		t.Errorf("a chain was written before its flows: %v, %v", chains, err)
	}
}

func TestTheSameCommandFinishesTheJob(t *testing.T) {
	t.Parallel()
	killHard := func(t *testing.T, u *user, more ...string) {
		j, workers := strike(t, u, func(pid int, _ []int) { check(t, syscall.Kill(pid, syscall.SIGKILL)) }, more...)
		_ = j.Wait()
		wantGone(t, u, workers)
		wantNoChain(t, u)
	}
	for name, interrupt := range map[string]func(*testing.T, *user){
		"Ctrl-C": func(t *testing.T, u *user) {
			j, workers := strike(t, u, func(pid int, _ []int) { check(t, syscall.Kill(-pid, syscall.SIGINT)) })
			wantText(t, j.finish(1), "the same command finishes the job")
			wantGone(t, u, workers)
			wantNoChain(t, u)
		},
		"kill -9": func(t *testing.T, u *user) { killHard(t, u, "--jobs", "2") }, // no worker is starting, whose folder would stay
		"kill -9 with a process for each call": func(t *testing.T, u *user) {
			killHard(t, u, "--cli", clitest.Wrapped(t, u.CLI), "--jobs", "1")
		},
		"crashed CLI": func(t *testing.T, u *user) {
			j, _ := strike(t, u, func(_ int, workers []int) {
				for _, worker := range workers {
					_ = syscall.Kill(worker, syscall.SIGKILL)
				}
			})
			wantText(t, j.finish(0), "ended unexpectedly")
		},
		"hung CLI": func(t *testing.T, u *user) {
			j, _ := strike(t, u, func(int, []int) {}, "--timeout", "3s")
			wantText(t, j.finish(0), "no answer within 3s")
		},
	} {
		t.Run(strings.ReplaceAll(name, " ", "-"), func(t *testing.T) {
			t.Parallel()
			l := uc2(t)
			u, original := loggedIn(t, l.objects...), newBox(t, l.objects...)
			l.fill(t, u.box)
			l.fill(t, original)
			interrupt(t, u)
			u.Inject(nil)
			u.run(0, splitUC2+" --run")
			l.wantSameTarget(u, original, len(l.rows))
		})
	}
}
