package sandbox

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"dspgen/internal/object"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/space"
)

// Logs lists the runs of a flow or chain, newest first. A run within a chain is one of them.
func (s *Sandbox) Logs(ctx context.Context, name string) ([]space.Log, error) {
	var logs []space.Log
	err := s.transact(ctx, engine.Read, func() (err error) {
		logs, err = s.runsOf(name, -1)
		return err
	})
	for i := range logs {
		logs[i].NodeID, logs[i].Messages = 0, nil
	}
	return logs, err
}

// Log gives a run with its tasks. The tasks of a nested chain are in that chain's own log.
func (s *Sandbox) Log(ctx context.Context, id space.LogID) (space.Log, error) {
	var log space.Log
	err := s.transact(ctx, engine.Read, func() (err error) {
		log, err = s.readLog(call(fmt.Sprintf("read log %d", id)), id)
		return err
	})
	return log, err
}

func (s *Sandbox) readLog(c call, id space.LogID) (space.Log, error) {
	logs, err := s.selectLogs("id = ?", id)
	if err != nil {
		return space.Log{}, err
	}
	if len(logs) == 0 {
		return space.Log{}, c.fail(space.NotFound, http.StatusNotFound, "", "the sandbox has no such run")
	}
	log := logs[0]
	log.NodeID = 0
	log.Children, err = s.selectLogs("parent = ? ORDER BY node", id)
	for i := range log.Children {
		log.Children[i].Messages = nil // as on a tenant, they are in the task's own log
	}
	return log, err
}

// runsOf gives the newest runs; all of them for a limit of -1.
func (s *Sandbox) runsOf(name string, limit int) ([]space.Log, error) {
	return s.selectLogs("object = ? AND listed ORDER BY id DESC LIMIT ?", name, limit)
}

func (s *Sandbox) selectLogs(condition string, args ...any) ([]space.Log, error) {
	var logs []space.Log
	const columns = "SELECT id, node, application, activity, object, status, started, ended, message, runner FROM log WHERE "
	err := s.db.Each(context.Background(), columns+condition, args, func(row *sql.Rows) error {
		var log space.Log
		var started, ended int64
		var message, runner string
		if err := row.Scan(&log.ID, &log.NodeID, &log.Application, &log.Activity, &log.Object, &log.Status, &started, &ended, &message, &runner); err != nil {
			return err
		}
		if log.Status == space.Running && !s.isAlive(runner) {
			log.Status, ended, message = space.Failed, started, "the process that ran it has ended"
		}
		log.Start, log.End = timeOf(started), timeOf(ended)
		switch {
		case log.Status == space.NotTriggered:
			log.ID = 0
		case log.Status == space.Failed:
			log.Messages = []space.Message{{Severity: "ERROR", Text: message}}
		case message != "":
			log.Messages = []space.Message{{Severity: "INFO", Text: message}}
		}
		logs = append(logs, log)
		return nil
	})
	return logs, err
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

// openLog starts the log of a task; parent is 0 for a task that no chain runs.
func (s *Sandbox) openLog(parent space.LogID, node int, task object.Task) (id space.LogID, err error) {
	if err := s.claimRunner(); err != nil {
		return 0, err
	}
	err = s.db.Get(`INSERT INTO log (parent, node, application, activity, object, status, started, runner) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		[]any{parent, node, task.Application, task.Activity, task.Object, space.Running, s.options.Now().UnixMilli(), s.runnerID}, &id)
	return id, err
}

// reopenLog prepares a chain's log for a retry. Its failed tasks stay in their own objects' lists.
func (s *Sandbox) reopenLog(id space.LogID) error {
	if err := s.claimRunner(); err != nil {
		return err
	}
	return s.db.Exec(`UPDATE log SET status = ?2, ended = 0, message = '', cancelled = 0, runner = ?3 WHERE id = ?1;
		DELETE FROM log WHERE parent = ?1 AND status = ?4`, id, space.Running, s.runnerID, space.NotTriggered)
}

func (s *Sandbox) closeLog(id space.LogID, message string, failure error) error {
	status := space.Completed
	if failure != nil {
		status, message = space.Failed, failure.Error()
	}
	return s.db.Exec("UPDATE log SET status = ?, ended = ?, message = ? WHERE id = ?", status, s.options.Now().UnixMilli(), message, id)
}

func (s *Sandbox) logNotTriggered(parent space.LogID, node object.Node) error {
	return s.db.Exec("INSERT INTO log (parent, node, application, activity, object, status, listed) VALUES (?, ?, ?, ?, ?, ?, 0)",
		parent, node.ID, node.Task.Application, node.Task.Activity, node.Task.Object, space.NotTriggered)
}

// claimRunner locks a file for as long as this process lives, so that a killed run does not show as RUNNING for ever.
func (s *Sandbox) claimRunner() error {
	if s.dir == "" || s.runnerLock != nil {
		return nil
	}
	id := rand.Text()
	lock := flock.New(s.runnerFile(id))
	if err := lock.Lock(); err != nil {
		return err
	}
	s.runnerID, s.runnerLock = id, lock
	return nil
}

func (s *Sandbox) runnerFile(id string) string {
	return filepath.Join(s.dir, stateDir, "run-"+object.FileStem(id)+".lock")
}

func (s *Sandbox) isAlive(runner string) bool {
	if runner == s.runnerID {
		return true
	}
	lock := flock.New(s.runnerFile(runner), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
