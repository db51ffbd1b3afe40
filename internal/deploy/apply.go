package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"dspgen/internal/compare"
	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// How long a deployment or a delete may take to show, and the pauses between looks.
const (
	deploymentLimit = 10 * time.Minute
	deleteLimit     = 15 * time.Second
	firstPause      = 250 * time.Millisecond
	longestPause    = 5 * time.Second
)

// ApplyOptions adjust Apply.
type ApplyOptions struct {
	// Backups is the folder that gets a folder of old definitions, named after the time.
	Backups string
	// Progress, if set, is told of each step in a few words. It is called by one goroutine at a time.
	Progress func(step string)
	// Wait is space.Sleep unless a test replaces it.
	Wait space.Wait
}

// Apply carries out the plan, and marks each change that it has read back as done. It gives the folder
// with the old definitions, if it made one. After a failure, a new plan has what is left.
func (p *Plan) Apply(ctx context.Context, options ApplyOptions) (backup string, err error) {
	if options.Wait == nil {
		options.Wait = space.Sleep
	}
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	all := slices.Concat(p.waves...)
	a := &applier{Plan: p, ApplyOptions: options, ctx: ctx, space: p.inventory.space, total: len(all)}
	if err := a.checkIdle(all, problem.New); err != nil {
		return "", err
	}
	if backup, err = saveBackup(options.Backups, all); err != nil {
		return "", fmt.Errorf("the old definitions cannot be saved, so nothing was changed: %w", err)
	}
	for i, wave := range p.waves {
		if i > 0 {
			if err := a.checkIdle(wave, fmt.Errorf); err != nil {
				return backup, err
			}
		}
		if err := a.applyWave(wave); err != nil {
			return backup, err
		}
	}
	return backup, nil
}

type applier struct {
	*Plan
	ApplyOptions
	ctx   context.Context
	space space.Space

	mu          sync.Mutex
	sent, total int
}

// checkIdle words its finding with fail, as it is a refusal only while nothing has been written.
func (a *applier) checkIdle(changes []*Change, fail func(format string, args ...any) error) error {
	names := map[string]bool{}
	for _, change := range changes {
		for _, name := range change.idle {
			names[name] = true
		}
	}
	return parallel.Each(a.inventory.jobs, slices.Sorted(maps.Keys(names)), func(name string) error {
		logs, err := space.Runs(a.ctx, a.space, name)
		if err != nil {
			return err
		}
		for _, run := range logs {
			if run.Status == space.Running {
				return fail("%s is running (log %d), and must not change meanwhile; wait for it to end, or cancel it", name, run.ID)
			}
		}
		if planned, matters := a.lastRuns[name]; matters && space.Newest(logs).ChangedSince(planned) {
			return fail("%s has run since this plan was made; run the same command again", name)
		}
		return nil
	})
}

func saveBackup(parent string, changes []*Change) (string, error) {
	var old []object.Object
	for _, change := range changes {
		if change.found.Name != "" {
			old = append(old, change.found)
		}
	}
	if len(old) == 0 {
		return "", nil
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	stem := filepath.Join(parent, time.Now().UTC().Format("20060102T150405Z"))
	for dir, n := stem, 2; ; dir, n = stem+"-"+strconv.Itoa(n), n+1 {
		switch err := os.Mkdir(dir, 0o755); {
		case err == nil:
			return dir, object.Write(dir, old)
		case !errors.Is(err, fs.ErrExist):
			return "", err
		}
	}
}

func (a *applier) applyWave(wave []*Change) error {
	err := parallel.Each(a.inventory.jobs, wave, func(change *Change) error {
		if err := a.send(change); err != nil {
			return err
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.sent++
		a.Progress(fmt.Sprintf("%d/%d %s %s", a.sent, a.total, change.Action, change.Name))
		return nil
	})
	if err != nil {
		return err
	}
	return a.settle(wave)
}

// send writes one object and reads it back. Another apply of the same plan may have got there first.
func (a *applier) send(change *Change) error {
	var err error
	switch wanted := change.wanted.Object; change.Action {
	case Delete:
		if err = a.space.Delete(a.ctx, change.Type, change.Name); space.Is(err, space.NotFound) {
			return nil
		}
		return err
	case Create:
		err = a.space.Create(a.ctx, wanted)
	default:
		err = a.space.Update(a.ctx, wanted)
	}
	if err != nil && !space.Is(err, space.Exists) {
		return err
	}
	found, readErr := a.space.Read(a.ctx, change.Type, change.Name)
	if readErr != nil {
		return cmp.Or(err, fmt.Errorf("%s was sent, and cannot be read back: %w", change.Name, readErr))
	}
	if differences := compare.Objects(change.wanted.Object, found); len(differences) > 0 {
		return cmp.Or(err, notAsSent(change, differences[0]))
	}
	return nil
}

func notAsSent(change *Change, difference compare.Difference) error {
	advice := "run the same command again, and if it stays so, compare it with `dspgen pull`"
	if change.Action == Update && difference.Wanted.Exists() {
		advice = "the tenant may have merged the update with the old definition; make this change in Datasphere's editor, or restore the backup"
	} else if change.Action == Update {
		advice = "the tenant kept a field that the update left out; remove it in Datasphere's editor, or restore the backup"
	}
	return fmt.Errorf("%s was not saved as it was sent: %s differs; %s", change.Name, difference.Field(), advice)
}

// settle waits until the lists show the wave: one list for each type, however many objects there are.
func (a *applier) settle(wave []*Change) error {
	pending := slices.Clone(wave)
	for waited, pause := time.Duration(0), firstPause; ; waited, pause = waited+pause, min(2*pause, longestPause) {
		types := typesOf(pending)
		lists, err := parallel.Map(a.inventory.jobs, types, func(t object.Type) (map[string]space.Entry, error) { return list(a.ctx, a.space, t) })
		if err != nil {
			return err
		}
		var failures problem.List
		for _, change := range pending {
			entry, listed := lists[slices.Index(types, change.Type)][change.Name]
			switch {
			case change.Action == Delete && !listed, change.Action != Delete && isDeployed(entry):
				change.Done = true
			case change.Action == Delete:
				if waited >= deleteLimit {
					failures.Add(fmt.Errorf("%s is still there, although its delete was reported as done; delete it in Datasphere", change.Name))
				}
			case waited >= deploymentLimit || hasFailed(entry.Status):
				failures.Add(fmt.Errorf("%s was saved but has not deployed (status %q); open it in Datasphere for the reason, then run the same command again",
					change.Name, entry.Status))
			}
		}
		if pending = slices.DeleteFunc(pending, func(c *Change) bool { return c.Done }); len(pending) == 0 || len(failures) > 0 {
			return failures.Err()
		}
		a.Progress("waiting for " + someOf(namesOf(pending)))
		if err := a.Wait(a.ctx, pause); err != nil {
			return err
		}
	}
}

func isDeployed(entry space.Entry) bool { return entry.Status == space.Deployed }

// The monitor's words for a failed deployment are "Design-Time Error" and "Run-Time Error".
func hasFailed(status string) bool {
	status = strings.ToLower(status)
	return strings.Contains(status, "error") || strings.Contains(status, "fail")
}

func typesOf(changes []*Change) []object.Type {
	var types []object.Type
	for _, change := range changes {
		if !slices.Contains(types, change.Type) {
			types = append(types, change.Type)
		}
	}
	return types
}
