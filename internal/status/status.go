// Package status tells how deployed chains stand: their drift, their last run, and what will soon stop them.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/space"
)

// How long before calendar slices or the consent run out the report says so.
const notice = 60 * 24 * time.Hour

// Question is what the user wants to know.
type Question struct {
	// Wanted is what the project generates. It may be empty.
	Wanted deploy.Request
	Chains []string
	// MaxAge, if set, turns failed and stale runs, and missing consent, into errors.
	MaxAge time.Duration
	Now    time.Time
}

// Report is the answer.
type Report struct {
	Chains []Chain `json:"chains"`
	// Consent is nil where SAP's CLI cannot tell.
	Consent *bool    `json:"consent"`
	Notes   []string `json:"notes,omitempty"`
	Errors  []string `json:"errors,omitempty"`

	now      time.Time
	failures problem.List
}

// Chain is how one chain stands.
type Chain struct {
	Name     string `json:"chain"`
	Deployed bool   `json:"deployed"`
	// Drift names the objects of the chain that apply would write. It is nil for a chain that no project describes.
	Drift []string `json:"drift"`
	runner.Health
}

// Err is nil unless MaxAge was set and something is amiss.
func (r *Report) Err() error { return r.failures.Err() }

// Check reads the space, and writes nothing.
func Check(ctx context.Context, s space.Space, inventory *deploy.Inventory, q Question) (*Report, error) {
	report := &Report{now: q.Now}
	drift, err := report.findDrift(inventory, q.Wanted)
	if err != nil {
		return nil, err
	}
	deployed, err := inventory.Entries(object.TaskChain)
	if err != nil {
		return nil, err
	}
	for _, name := range q.Chains {
		chain := Chain{Name: name, Drift: drift.within(name)}
		if _, chain.Deployed = deployed[name]; chain.Deployed {
			if chain.Health, err = (&runner.Runner{Space: s}).Health(ctx, name); err != nil {
				return nil, err
			}
		}
		if q.MaxAge > 0 && !chain.Deployed {
			report.failures.Add(fmt.Errorf("%s is not deployed; deploy it with `dspgen apply`", name))
		} else if q.MaxAge > 0 {
			report.failures.Add(chain.Check(name, q.MaxAge, q.Now))
		}
		report.Chains = append(report.Chains, chain)
	}
	for _, split := range q.Wanted.Splits {
		report.noteHorizon(split)
	}
	err = report.checkConsent(ctx, s, q.MaxAge > 0)
	report.Errors = report.failures.Messages()
	return report, err
}

// drift has the objects that apply would write, and what each wanted object is built on.
type drift struct {
	writes map[string]bool
	wanted map[string]object.Object
}

func (r *Report) findDrift(inventory *deploy.Inventory, request deploy.Request) (drift, error) {
	found := drift{map[string]bool{}, map[string]object.Object{}}
	if len(request.Objects) == 0 {
		return found, nil
	}
	plan, err := deploy.NewPlan(inventory, request)
	if plan == nil {
		return found, err
	}
	for _, refusal := range problem.Split(err) {
		r.Notes = append(r.Notes, "apply would refuse: "+refusal.Error())
	}
	for _, change := range plan.Changes {
		found.writes[change.Name] = change.Writes()
	}
	for _, o := range request.Objects {
		found.wanted[o.Name] = o.Object
	}
	return found, nil
}

func (d drift) within(chain string) []string {
	if _, described := d.wanted[chain]; !described {
		return nil
	}
	names, seen := []string{}, map[string]bool{}
	for queue := []string{chain}; len(queue) > 0; queue = queue[1:] {
		if o, wanted := d.wanted[generator.TableOf(queue[0])]; wanted && !seen[o.Name] {
			seen[o.Name], queue = true, append(queue, o.Dependencies()...)
			if d.writes[o.Name] {
				names = append(names, o.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *Report) noteHorizon(split generator.Split) {
	horizon, err := time.Parse(time.DateOnly, split.Horizon)
	if err != nil || horizon.Sub(r.now) > notice {
		return
	}
	tense := "run out"
	if horizon.Before(r.now) {
		tense = "ran out"
	}
	r.Notes = append(r.Notes, fmt.Sprintf("the calendar slices of %s %s on %s. No row is lost, but from that day on they all go to the remainder; extend `between:`",
		split.Flow.Object.Name, tense, split.Horizon))
}

func (r *Report) checkConsent(ctx context.Context, s space.Space, strict bool) error {
	const advice = "; give it with `datasphere tasks consent give`"
	consent, err := s.Consent(ctx)
	if space.Is(err, space.Unsupported) {
		r.Notes = append(r.Notes, "this CLI cannot tell whether the consent to run chains is given")
		return nil
	}
	expires := !consent.Expires.IsZero()
	r.Consent = new(consent.Given && (!expires || consent.Expires.After(r.now)))
	switch missing := "the consent to run chains is missing" + advice; {
	case err != nil:
	case !*r.Consent && strict:
		r.failures.Add(errors.New(missing))
	case !*r.Consent:
		r.Notes = append(r.Notes, missing)
	case expires && consent.Expires.Sub(r.now) < notice:
		r.Notes = append(r.Notes, "the consent to run chains ends on "+consent.Expires.Format(time.DateOnly)+advice)
	}
	return err
}
