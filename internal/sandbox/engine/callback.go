package engine

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// SQLite knows one function of ours, go(id, ...), which calls a closure that has the expression's types built in.
var (
	closures  sync.Map
	closureID atomic.Int64
)

type closure func(args []driver.Value) (any, error)

var registerFunctions = sync.OnceFunc(func() {
	sqlite.MustRegisterDeterministicScalarFunction("go", -1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		do, _ := closures.Load(args[0])
		return do.(closure)(args[1:])
	})
	sqlite.MustRegisterFunction("decimal_sum", &sqlite.FunctionImpl{
		NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return new(decimalSum), nil },
	})
})

// statement collects the closures of one SQL statement, and the first failure in making or running it.
type statement struct {
	ids []int64
	err error
}

func (s *statement) fail(err error) string {
	if s.err == nil {
		s.err = err
	}
	return "NULL"
}

// callback is SQL that calls do with the values of the arguments.
func (s *statement) callback(do closure, args ...string) string {
	id := closureID.Add(1)
	s.ids = append(s.ids, id)
	closures.Store(id, closure(func(values []driver.Value) (any, error) {
		result, err := do(values)
		if err != nil {
			s.fail(err)
		}
		return result, err
	}))
	return fmt.Sprintf("go(%s)", strings.Join(append([]string{fmt.Sprint(id)}, args...), ", "))
}

// raise is SQL that fails the statement where it is reached.
func (s *statement) raise(format string, args ...any) string {
	return s.callback(func([]driver.Value) (any, error) { return nil, fmt.Errorf(format, args...) })
}

// run does the work unless making the statement has failed. SQLite flattens a closure's error to text, so that one goes first.
func (s *statement) run(work func() error) error {
	defer func() {
		for _, id := range s.ids {
			closures.Delete(id)
		}
	}()
	if s.err != nil {
		return s.err
	}
	err := work()
	if s.err != nil {
		return s.err
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok && refusal.Code() == sqlite3.SQLITE_ERROR {
		return Unsupportedf("this query on SQLite (%v)", refusal)
	}
	return err
}
