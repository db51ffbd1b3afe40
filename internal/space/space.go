// Package space says what dspgen needs of a Datasphere space. SAP's CLI and the sandbox both provide it.
package space

import (
	"context"
	"time"

	"dspgen/internal/object"
)

// Space is one space. Its methods are safe for concurrent use, make one attempt each,
// and fail with an *Error or the context's error.
type Space interface {
	// List gives every object of a type, from all pages.
	List(ctx context.Context, t object.Type) ([]Entry, error)
	// DeployTimes says when the objects of a type were last deployed, as far as the space tells.
	DeployTimes(ctx context.Context, t object.Type) (map[string]time.Time, error)
	Read(ctx context.Context, t object.Type, name string) (object.Object, error)
	// Create and Update save and deploy. Deployment may finish later, or fail and leave the object saved.
	Create(ctx context.Context, o object.Object) error
	Update(ctx context.Context, o object.Object) error
	Delete(ctx context.Context, t object.Type, name string) error

	RunChain(ctx context.Context, chain string) (LogID, error)
	// RetryChain resumes the last run at its first failed task. The run keeps its log.
	RetryChain(ctx context.Context, chain string) (LogID, error)
	CancelRun(ctx context.Context, id LogID) error
	// Logs lists the runs of a flow or chain, newest first, without children and messages.
	Logs(ctx context.Context, name string) ([]Log, error)
	Log(ctx context.Context, id LogID) (Log, error)
	Consent(ctx context.Context) (Consent, error)
}

// Entry is an object as a list shows it.
type Entry struct {
	Name   string `json:"technicalName"`
	Label  string `json:"businessName"`
	Status string `json:"status"`
}

// Deployed is the status of an object whose saved definition is the one that runs.
const Deployed = "Deployed"

// NotDeployed is the status of an object that was only ever saved.
const NotDeployed = "Not Deployed"

// NeverDeployed reports whether the status is NotDeployed, which tenants also write as one word.
func (e Entry) NeverDeployed() bool { return e.Status == NotDeployed || e.Status == "NotDeployed" }

// LogID identifies a run.
type LogID int64

// The statuses of a run or a task.
const (
	Running      = "RUNNING"
	Completed    = "COMPLETED"
	Failed       = "FAILED"
	NotTriggered = "NOT_TRIGGERED"
)

// Log is a run of a chain, or of one of its tasks.
type Log struct {
	ID     LogID  `json:"logId,omitempty"`
	NodeID int    `json:"nodeId,omitempty"`
	Status string `json:"status"`
	object.Task
	Start    time.Time `json:"startTime,omitzero"`
	End      time.Time `json:"endTime,omitzero"`
	Children []Log     `json:"children,omitempty"`
	Messages []Message `json:"messages,omitempty"`
}

// ChangedSince reports whether a run has started, been retried or ended since the newest log was the other.
func (l Log) ChangedSince(other Log) bool {
	return l.ID != other.ID || l.Status != other.Status || !l.End.Equal(other.End)
}

// Runs is Logs, with none for an object that is not there.
func Runs(ctx context.Context, s Space, name string) ([]Log, error) {
	runs, err := s.Logs(ctx, name)
	if Is(err, NotFound) {
		return nil, nil
	}
	return runs, err
}

// Newest is the first of the runs, or the zero Log where there is none.
func Newest(runs []Log) Log {
	if len(runs) == 0 {
		return Log{}
	}
	return runs[0]
}

// Message is a line of a log.
type Message struct {
	Severity string `json:"severity"`
	Text     string `json:"text"`
}

// Consent is the user's permission for chains to run in their name.
type Consent struct {
	Given   bool
	Expires time.Time // zero where the tenant does not say
}
