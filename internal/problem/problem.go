// Package problem describes bad input and refusals: where, what, and what to do.
// A command that ends in one has written nothing.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Place is where a problem is, in the user's terms: "dspgen.yaml:12", "flows.xlsx, Flows!C7" or "--cuts".
type Place string

// Problem is one fault in the user's input, or one thing that dspgen refuses to do.
type Problem struct {
	Place Place
	cause error
}

// New words a problem whose place the caller adds with At.
func New(format string, args ...any) error {
	return Place("").Errorf(format, args...)
}

// Errorf words a problem at this place. Say what is wrong, then what to do.
func (p Place) Errorf(format string, args ...any) error {
	return &Problem{Place: p, cause: fmt.Errorf(format, args...)}
}

func (p *Problem) Error() string {
	if p.Place == "" {
		return p.cause.Error()
	}
	return string(p.Place) + ": " + p.cause.Error()
}

func (p *Problem) Unwrap() error { return p.cause }

// At gives the place to each problem in err that has none. Other errors, such as a tenant's, pass unchanged.
func At(place Place, err error) error {
	var placed List
	for _, each := range Split(err) {
		var p *Problem
		if errors.As(each, &p) && p.Place == "" {
			each = &Problem{Place: place, cause: each}
		}
		placed.Add(each)
	}
	return placed.Err()
}

// Is reports whether err consists of problems alone.
func Is(err error) bool {
	for _, each := range Split(err) {
		var p *Problem
		if !errors.As(each, &p) {
			return false
		}
	}
	return err != nil
}

// List collects errors so that the user gets them all in one go.
type List []error

// Add appends err unless it is nil, and reports whether it did.
func (l *List) Add(err error) bool {
	*l = append(*l, Split(err)...)
	return err != nil
}

// Err is nil for an empty list.
func (l List) Err() error {
	switch len(l) {
	case 0:
		return nil
	case 1:
		return l[0]
	}
	return l
}

// Messages gives the text of each error, for a report.
func (l List) Messages() []string {
	var messages []string
	for _, err := range l {
		messages = append(messages, err.Error())
	}
	return messages
}

func (l List) Error() string { return strings.Join(l.Messages(), "\n") }

func (l List) Unwrap() []error { return l }

// Split gives the single errors that err is made of.
func Split(err error) []error {
	switch err := err.(type) { //nolint:errorlint // a wrapped list is one message
	case nil:
		return nil
	case List:
		return err
	}
	return []error{err}
}
