package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/pretty"

	"dspgen/internal/object"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/space"
)

// The statuses of an object whose last deployment failed.
const (
	NotDeployed     = space.NotDeployed
	ChangesToDeploy = "Changes to Deploy"
)

// failedDeployment is a definition that was saved but did not deploy, and the one that still runs, if any.
type failedDeployment struct{ saved, deployed []byte }

// call names a request in its errors.
type call string

func callOn(verb string, t object.Type, name string) call {
	return call(verb + " " + t.Noun() + " " + name)
}

func (c call) fail(kind space.Kind, status int, code, format string, args ...any) error {
	return &space.Error{Kind: kind, Call: string(c), Status: status, Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (c call) reject(format string, args ...any) error {
	return c.fail(space.Rejected, http.StatusBadRequest, "", format, args...)
}

// List gives the objects of a type, by name.
func (s *Sandbox) List(ctx context.Context, t object.Type) ([]space.Entry, error) {
	var entries []space.Entry
	err := s.transact(ctx, engine.Read, func() error {
		err := s.shelf.scan()
		for _, item := range s.shelf.objects {
			if item.Type == t {
				entries = append(entries, space.Entry{Name: item.Name, Label: item.label, Status: s.shelf.status(item)})
			}
		}
		return err
	})
	slices.SortFunc(entries, func(a, b space.Entry) int { return cmp.Compare(a.Name, b.Name) })
	return entries, err
}

// DeployTimes gives the times of the objects' files, so that an edit in the folder counts too. They are as precise as a log's.
func (s *Sandbox) DeployTimes(ctx context.Context, t object.Type) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	err := s.transact(ctx, engine.Read, func() error {
		err := s.shelf.scan()
		for _, item := range s.shelf.objects {
			written := item.written
			if file := s.shelf.files[item.file]; file != nil {
				written = file.ModTime()
			}
			if item.Type == t {
				times[item.Name] = written.Truncate(time.Millisecond).UTC()
			}
		}
		return err
	})
	return times, err
}

// Read gives the saved definition.
func (s *Sandbox) Read(ctx context.Context, t object.Type, name string) (object.Object, error) {
	var o object.Object
	err := s.transact(ctx, engine.Read, func() error {
		item, err := s.find(callOn("read", t, name), t, name)
		if err == nil {
			o = item.Object
		}
		return err
	})
	return o, err
}

func (s *Sandbox) find(c call, t object.Type, name string) (*saved, error) {
	if err := s.shelf.check(t, name); err != nil {
		return nil, err
	}
	if item := s.shelf.objects[name]; item != nil && item.Type == t {
		return item, nil
	}
	return nil, c.fail(space.NotFound, http.StatusNotFound, "RepoObjNotFound", "the sandbox has no %s %s", t.Noun(), name)
}

// Create saves and deploys a new object.
func (s *Sandbox) Create(ctx context.Context, o object.Object) error {
	c := callOn("create", o.Type, o.Name)
	return s.write(ctx, c, o, func() (*saved, error) {
		if err := s.shelf.check(o.Type, o.Name); err != nil {
			return nil, err
		}
		if other := s.shelf.owner(o.Name); other != nil {
			return nil, c.taken(o.Name, other)
		}
		return nil, checkName(c, o)
	})
}

// Update replaces and deploys an object. A flow keeps its watermark, and a table its rows.
func (s *Sandbox) Update(ctx context.Context, o object.Object) error {
	c := callOn("update", o.Type, o.Name)
	return s.write(ctx, c, o, func() (*saved, error) { return s.find(c, o.Type, o.Name) })
}

func (s *Sandbox) write(ctx context.Context, c call, sent object.Object, previous func() (*saved, error)) error {
	var deployFailure error
	err := s.transact(ctx, engine.Write, func() error {
		old, err := previous()
		if err != nil {
			return err
		}
		item, err := s.shelf.admit(c, sent)
		if err != nil {
			return err
		}
		var running *saved
		if old != nil {
			running = s.shelf.deployed(old)
		} else if err := s.discardState(item); err != nil { // left by a file that the user deleted
			return err
		}
		if deployFailure = s.shelf.checkDeployment(item, running); deployFailure == nil && s.options.BeforeDeploy != nil {
			deployFailure = s.options.BeforeDeploy(item.Object)
		}
		if err := s.recordDeployment(item, running, deployFailure == nil); err != nil {
			return err
		}
		item.written = s.options.Now()
		return s.shelf.save(item)
	})
	if err == nil && deployFailure != nil {
		return c.reject("saved, but not deployed: %v", deployFailure)
	}
	return err
}

func (s *Sandbox) recordDeployment(item, running *saved, succeeded bool) error {
	if _, err := s.tick(); err != nil { // a commit that changes nothing would go unseen by other processes
		return err
	}
	if succeeded {
		delete(s.shelf.undeployed, item.Name)
		return s.db.Exec("DELETE FROM undeployed WHERE name = ?", item.Name)
	}
	failed := failedDeployment{saved: pretty.Ugly(item.JSON)}
	if running != nil {
		failed.deployed = running.JSON
	}
	s.shelf.undeployed[item.Name] = failed
	return s.db.Exec("REPLACE INTO undeployed VALUES (?, ?, ?)", item.Name, failed.saved, failed.deployed)
}

func (s *Sandbox) loadUndeployed() error {
	clear(s.shelf.undeployed)
	return s.db.Each(context.Background(), "SELECT name, saved, deployed FROM undeployed", nil, func(row *sql.Rows) error {
		var name string
		var failed failedDeployment
		err := row.Scan(&name, &failed.saved, &failed.deployed)
		s.shelf.undeployed[name] = failed
		return err
	})
}

// deployed is the definition that runs, or nil. A file that the user has edited counts as deployed.
func (sh *shelf) deployed(item *saved) *saved {
	failed, found := sh.undeployed[item.Name]
	switch {
	case !found || !bytes.Equal(failed.saved, pretty.Ugly(item.JSON)):
		return item
	case len(failed.deployed) == 0:
		return nil
	}
	return describe(object.Object{Type: item.Type, Name: item.Name, JSON: failed.deployed}, item.file)
}

func (sh *shelf) status(item *saved) string {
	switch sh.deployed(item) {
	case item:
		return space.Deployed
	case nil:
		return NotDeployed
	}
	return ChangesToDeploy
}

// Delete removes an object that nothing uses, with its rows, watermarks and logs.
func (s *Sandbox) Delete(ctx context.Context, t object.Type, name string) error {
	c := callOn("delete", t, name)
	return s.transact(ctx, engine.Write, func() error {
		item, err := s.find(c, t, name)
		if err != nil {
			return err
		}
		if err := s.shelf.checkUnused(c, item); err != nil {
			return err
		}
		if err := s.discardState(item); err != nil {
			return err
		}
		if err := s.recordDeployment(item, nil, true); err != nil {
			return err
		}
		return s.shelf.remove(item)
	})
}

func (s *Sandbox) discardState(item *saved) error {
	for _, entity := range item.entities {
		if err := errors.Join(s.db.Drop(entity.Name), s.db.Exec("DELETE FROM sample WHERE name = ?", entity.Name)); err != nil {
			return err
		}
	}
	// A chain's log still shows the task, but a new object of this name starts with no runs.
	return s.db.Exec("DELETE FROM watermark WHERE flow = ?1; UPDATE log SET listed = 0 WHERE object = ?1", item.Name)
}
