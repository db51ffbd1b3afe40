package runner

import (
	"context"
	"fmt"
	"time"

	"dspgen/internal/space"
)

// Health is how a chain's runs have gone.
type Health struct {
	// Running is the run under way, and Last the newest that has ended.
	Running *Run `json:"running,omitempty"`
	Last    *Run `json:"last_run,omitempty"`
}

// Health reads the chain's logs.
func (r *Runner) Health(ctx context.Context, chain string) (Health, error) {
	var health Health
	logs, err := space.Runs(ctx, r.Space, chain)
	if err != nil {
		return health, err
	}
	for _, listed := range logs {
		log, err := r.Space.Log(ctx, listed.ID)
		if err != nil {
			return health, err
		}
		log.ID = listed.ID
		run, err := r.observer(false).report(ctx, chain, log)
		if err != nil || run.Status != space.Running {
			health.Last = &run
			return health, err
		}
		health.Running = &run
	}
	return health, nil
}

// Check fails unless the last run completed, and ended within maxAge before now.
func (h Health) Check(chain string, maxAge time.Duration, now time.Time) error {
	switch {
	case h.Last == nil:
		return fmt.Errorf("%s has never run to its end; start it with `dspgen run %[1]s`", chain)
	case h.Last.Err() != nil:
		return AdviseRetry(h.Last.Err(), chain)
	case now.Sub(h.Last.End) > maxAge:
		return fmt.Errorf("%s last completed %s ago, which is more than --max-age; check its schedule", chain, Span(now.Sub(h.Last.End)))
	}
	return nil
}

// Span words a length of time with the precision that matters at its size.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case d < 72*time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%d days", int(d.Hours())/24)
}
