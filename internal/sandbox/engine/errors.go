package engine

import "fmt"

// Unsupported says that the sandbox cannot run something that a tenant may well run.
type Unsupported struct{ What string }

// Unsupportedf words an Unsupported.
func Unsupportedf(format string, args ...any) error {
	return &Unsupported{What: fmt.Sprintf(format, args...)}
}

func (u *Unsupported) Error() string { return "the sandbox cannot run " + u.What }
