package status_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
	"dspgen/internal/space"
	"dspgen/internal/status"
)

const (
	chain = "TF_FULL_CHAIN"
	day   = 24 * time.Hour
)

// The time of every run. The calendar slices end 92 days later.
var ranAt = time.Date(2025, 10, 1, 0, 0, 0, 0, time.UTC)

// tenant has TF_FULL deployed by year, and the consent that the test gives it.
type tenant struct {
	*sandbox.Sandbox
	t          *testing.T
	wanted     deploy.Request
	taskErr    error
	consent    space.Consent
	consentErr error
}

func (s *tenant) Consent(context.Context) (space.Consent, error) { return s.consent, s.consentErr }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func byYear(t *testing.T, between string) deploy.Request {
	catalog := fixture.Cases(t)
	options := partition.Options{Column: "BUDAT", Scheme: slicing.Scheme{Every: "year", Between: between}}
	result, err := partition.Generate(generator.Env{Catalog: catalog}, partition.Spec{Flow: "TF_FULL", Options: options})
	check(t, err)
	catalog.Add(result.Definitions()...)
	return deploy.Request{Result: result, Catalog: catalog}
}

func newTenant(t *testing.T) *tenant {
	s := &tenant{t: t, wanted: byYear(t, "2024-01-01..2026-01-01"), consent: space.Consent{Given: true}}
	s.Sandbox = sandbox.InMemory(sandbox.Options{
		Now:        func() time.Time { return ranAt },
		BeforeTask: func(context.Context, object.Task) error { return s.taskErr },
	}, append(fixture.Objects(t, fixture.Root(t, "testdata", "space")), s.wanted.Definitions()...)...)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *tenant) run() {
	_, err := s.RunChain(s.t.Context(), chain)
	check(s.t, err)
}

func (s *tenant) ask(after, maxAge time.Duration) (*status.Report, error) {
	question := status.Question{Wanted: s.wanted, Chains: []string{chain}, MaxAge: maxAge, Now: ranAt.Add(after)}
	return status.Check(s.t.Context(), s, deploy.NewInventory(s.t.Context(), s, 1), question)
}

func (s *tenant) report(after, maxAge time.Duration) *status.Report {
	report, err := s.ask(after, maxAge)
	check(s.t, err)
	return report
}

func TestMaxAgeFailsOnWhatAMonitorMustSee(t *testing.T) {
	for name, each := range map[string]struct {
		arrange func(*tenant)
		after   time.Duration
		want    string
	}{
		"fresh":           {(*tenant).run, 26 * time.Hour, ""},
		"stale":           {(*tenant).run, 27 * time.Hour, "last completed 27h00m ago"},
		"never run":       {func(*tenant) {}, 0, "has never run"},
		"failed":          {func(s *tenant) { s.run(); s.taskErr = errors.New("out of memory"); s.run() }, 0, "empty T_FULL failed"},
		"deleted":         {func(s *tenant) { s.run(); check(s.t, s.Delete(s.t.Context(), object.TaskChain, chain)) }, 0, "is not deployed"},
		"no consent":      {func(s *tenant) { s.run(); s.consent.Given = false }, 0, "consent to run chains is missing"},
		"expired consent": {func(s *tenant) { s.run(); s.consent.Expires = ranAt }, time.Hour, "consent to run chains is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTenant(t)
			each.arrange(s)
			report := s.report(each.after, 26*time.Hour)
			if err := report.Err(); (err == nil) != (each.want == "") || problem.Is(err) || !strings.Contains(strings.Join(report.Errors, ""), each.want) {
				t.Errorf("got %v and %q, want %q", err, report.Errors, each.want)
			}
			if err := s.report(each.after, 0).Err(); err != nil {
				t.Errorf("without --max-age: %v", err)
			}
		})
	}
}

func TestConsentThatCannotBeRead(t *testing.T) {
	s := newTenant(t)
	s.run()
	s.consentErr = &space.Error{Kind: space.Unavailable}
	if _, err := s.ask(0, day); !space.Is(err, space.Unavailable) {
		t.Errorf("an outage gave %v", err)
	}
	s.consentErr = &space.Error{Kind: space.Unsupported}
	if report := s.report(0, day); report.Err() != nil || report.Consent != nil || len(report.Notes) != 1 {
		t.Errorf("a CLI without the command gave %+v", report)
	}
}

func TestNotesStartSixtyDaysAhead(t *testing.T) {
	s := newTenant(t)
	s.consent.Expires = ranAt.Add(200 * day)
	for age, want := range map[time.Duration][]string{
		31 * day:  nil,
		32 * day:  {"slices of TF_FULL run out on 2026-01-01"},
		93 * day:  {"ran out on 2026-01-01"},
		141 * day: {"ran out", "consent to run chains ends on 2026-04-19"},
	} {
		if notes := s.report(age, 0).Notes; !slices.EqualFunc(notes, want, strings.Contains) {
			t.Errorf("after %v: %q", age, notes)
		}
	}
}

func TestDriftNamesWhatApplyWouldWrite(t *testing.T) {
	s := newTenant(t)
	if drift := s.report(0, 0).Chains[0].Drift; drift == nil || len(drift) > 0 {
		t.Errorf("as deployed: %#v", drift)
	}
	s.wanted = byYear(t, "2024-01-01..2027-01-01")
	all := s.wanted.Splits[0].Slices
	if got, want := s.report(0, 0).Chains[0].Drift, []string{all[2].Flow, chain, all[3].Flow}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("with a further year: %v, want %v", got, want)
	}
	s.wanted = deploy.Request{}
	if drift := s.report(0, 0).Chains[0].Drift; drift != nil {
		t.Errorf("with no project: %#v", drift)
	}
}
