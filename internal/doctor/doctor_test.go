package doctor

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"dspgen/generator"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(t *testing.T, s space.Space) (all []string) {
	for _, each := range object.Types {
		entries, err := s.List(t.Context(), each)
		check(t, err)
		for _, entry := range entries {
			all = append(all, entry.Name)
		}
	}
	return all
}

func probe(t *testing.T, options sandbox.Options, objects ...object.Object) (map[string]Finding, *sandbox.Sandbox) {
	box := sandbox.InMemory(options, objects...)
	t.Cleanup(func() { box.Close() })
	findings, err := (&Prober{Space: box, Jobs: 2, Progress: func(string) {}}).Probe(t.Context())
	check(t, err)
	byName := map[string]Finding{}
	for _, finding := range findings {
		byName[finding.Name] = finding
	}
	return byName, box
}

func TestTheSandboxAcceptsEveryShapeAndTheManualListsIt(t *testing.T) {
	manual, err := os.ReadFile(fixture.Root(t, "docs", "compatibility.md"))
	check(t, err)
	leftover := table(source, true).Object // of a probe that was killed, and in another shape
	findings, box := probe(t, sandbox.Options{}, leftover)
	for name, finding := range findings {
		if finding.Status != OK {
			t.Errorf("%+v", finding)
		}
		if name != "removal" && !strings.Contains(string(manual), "| "+name+" |") {
			t.Errorf("the manual does not list %q", name)
		}
	}
	if left := names(t, box); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestARefusedShapeSkipsOnlyWhatBuildsOnIt(t *testing.T) {
	findings, box := probe(t, sandbox.Options{
		BeforeDeploy: func(o object.Object) error {
			if o.Name == deltaFlow {
				return errors.New("unknown load type")
			}
			return nil
		},
		BeforeTask: func(_ context.Context, task object.Task) error {
			if task.Type() == object.View {
				return errors.New("no space left")
			}
			return nil
		},
	})
	for name, want := range map[string]Finding{
		"delta flow":                {Status: Failed, Detail: "unknown load type"},
		"lanes":                     {Status: Skipped, Detail: deltaFlow},
		"task that persists a view": {Status: Failed, Detail: "no space left"},
		"nested chain":              {Status: OK},
	} {
		if got := findings[name]; got.Status != want.Status || !strings.Contains(got.Detail, want.Detail) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if left := names(t, box); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestAStrangersTableIsNeitherUsedNorRemoved(t *testing.T) {
	theirs := generator.Table{Name: target, Owner: "someone else", Columns: columns}.Generate().Object
	findings, box := probe(t, sandbox.Options{}, theirs)
	if findings["local table"].Status != Failed || findings["task that empties a table"].Status != Skipped {
		t.Errorf("%+v", findings)
	}
	if left := names(t, box); !slices.Equal(left, []string{target}) {
		t.Errorf("left: %v", left)
	}
}

func TestAnInterruptedProbeStillCleansUp(t *testing.T) {
	box := sandbox.InMemory(sandbox.Options{})
	defer box.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := (&Prober{Space: box, Jobs: 2, Progress: func(shape string) {
		if shape == "lanes" {
			cancel()
		}
	}}).Probe(ctx)
	if left := names(t, box); len(left) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("left %v, with %v", left, err)
	}
}

func TestConsent(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for consent, want := range map[space.Consent]Status{
		{}:            Failed,
		{Given: true}: OK,
		{Given: true, Expires: now.AddDate(0, 6, 0)}: OK,
		{Given: true, Expires: now.AddDate(0, 0, 9)}: Warning,
	} {
		if got := checkConsent(consent, nil, now); got.Status != want || (want != OK) != strings.Contains(got.Fix, "datasphere tasks consent give") {
			t.Errorf("%+v: %+v", consent, got)
		}
	}
}
