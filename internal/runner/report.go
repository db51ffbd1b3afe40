package runner

import (
	"fmt"
	"strings"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// Run is one run of a chain. Nested chains are replaced by their tasks.
type Run struct {
	Chain string      `json:"chain"`
	LogID space.LogID `json:"log_id,omitempty"`
	// Status is COMPLETED only if every task is, whatever the tenant says of the chain.
	Status   string    `json:"status"`
	Attached bool      `json:"attached,omitempty"`
	Start    time.Time `json:"start,omitzero"`
	End      time.Time `json:"end,omitzero"`
	Seconds  float64   `json:"seconds"`
	Error    string    `json:"error,omitempty"`
	Tasks    []Task    `json:"tasks"`
}

// Task is one partition or other step of a run.
type Task struct {
	Name     string      `json:"name"`
	Activity string      `json:"activity"`
	Step     string      `json:"transformation_name,omitempty"`
	LogID    space.LogID `json:"log_id,omitempty"`
	Status   string      `json:"status"`
	Seconds  float64     `json:"seconds"`
	Error    string      `json:"error,omitempty"`
}

// Title is the task in a table or message.
func (t Task) Title() string {
	switch t.Activity {
	case object.TaskFor(object.LocalTable, "").Activity:
		return "empty " + t.Name
	case object.TaskFor(object.View, "").Activity:
		return "persist " + t.Name
	}
	return t.Name
}

// Ended reports whether the task has run, well or badly.
func (t Task) Ended() bool { return t.Status == space.Completed || t.Status == space.Failed }

// Count gives the number of tasks with a status.
func (r Run) Count(status string) int {
	n := 0
	for _, task := range r.Tasks {
		if task.Status == status {
			n++
		}
	}
	return n
}

// Err says why a run that has ended is no success. It is nil for one that is, or is still under way.
func (r Run) Err() error {
	if r.Status != space.Failed {
		return nil
	}
	const mostNamed = 3
	var failed, skipped []string
	for _, task := range r.Tasks {
		switch task.Status {
		case space.Completed:
		case space.NotTriggered:
			skipped = append(skipped, task.Title())
		default:
			failed = append(failed, task.Title())
		}
	}
	reason := r.Error
	switch {
	case len(failed) > mostNamed:
		reason = problem.Count(len(failed), "task") + " failed, first " + failed[0]
	case len(failed) > 0:
		reason = strings.Join(failed, ", ") + " failed"
	case reason == "" && len(skipped) > 0:
		reason = skipped[0] + " did not run"
	case reason == "":
		reason = "the log gives no reason"
	}
	return fmt.Errorf("run %d of %s did not complete: %s", r.LogID, r.Chain, reason)
}

// AdviseRetry adds the next step to a run's failure. Several chains are those of a project.
func AdviseRetry(failure error, chains ...string) error {
	if len(chains) > 1 {
		return fmt.Errorf("%w; mend the cause, then `dspgen run --retry`", failure)
	}
	return fmt.Errorf("%w; mend the cause, then `dspgen run %s --retry`", failure, chains[0])
}

func seconds(log space.Log) float64 {
	if log.Start.IsZero() || log.End.Before(log.Start) {
		return 0
	}
	return log.End.Sub(log.Start).Round(time.Millisecond).Seconds()
}

// A status that we do not know, such as a queue's, counts as under way until the log has an end.
func ended(log space.Log) bool {
	return log.Status == space.Completed || log.Status == space.Failed || log.Status != space.Running && !log.End.IsZero()
}

func errorText(log space.Log) string {
	var texts []string
	for _, message := range log.Messages {
		if strings.EqualFold(message.Severity, "ERROR") {
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "; ")
}
