package space

import (
	"errors"
	"fmt"
	"time"
)

// Kind sorts failures by what the caller can do about them.
type Kind uint8

// The kinds of failure.
const (
	Other       Kind = iota
	NotFound         // no such object, log or space
	Exists           // the name is taken
	Rejected         // the tenant will not take it; after a failed deployment the object is saved all the same
	NotLoggedIn      // no login, or one that has run out
	Forbidden        // a role or consent is missing
	Throttled        // too many requests; nothing was done
	Unavailable      // a server error, reset, timeout or crash; a write may have landed
	Unsupported      // the CLI does not have the command
)

// Error is a failed call, with the tenant's own reason.
type Error struct {
	Kind       Kind
	Call       string // "create transformation flow TF_X"
	Status     int    // HTTP status, or 0
	Code       string // such as RepoObjNotFound
	Reason     string
	Advice     string
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	message := e.Call + ": " + e.Reason
	switch {
	case e.Status != 0 && e.Code != "":
		message += fmt.Sprintf(" (HTTP %d, %s)", e.Status, e.Code)
	case e.Status != 0:
		message += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Advice != "" {
		message += "; " + e.Advice
	}
	return message
}

// Is reports whether err is a failed call of that kind.
func Is(err error, kind Kind) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.Kind == kind
}
