// Package sandbox is a space kept in a folder, or in memory, that runs flows and chains on SQLite.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/space"
)

// Options change how a sandbox behaves. The zero value is what users get. Hooks may be called side by side.
type Options struct {
	// Background makes RunChain and RetryChain return at once, and runs lanes side by side.
	// Otherwise they return when the run has ended, and lanes take turns.
	Background bool
	// BeforeTask is called once a task shows as RUNNING. An error fails the task; it may block until ctx ends.
	BeforeTask func(ctx context.Context, task object.Task) error
	// Forgive can let a task that has failed, and written nothing, count as completed.
	Forgive func(task object.Task, failure error) bool
	// BeforeDeploy can fail a deployment, which leaves the object saved. It must not call the sandbox.
	BeforeDeploy func(o object.Object) error
	// FirstLoadCarriesDeletes lets a delta flow with no watermark read rows that are marked as deleted.
	FirstLoadCarriesDeletes bool
	// DeletesCarryKeysOnly blanks the other columns of a source row that is deleted, as BW bridge may.
	DeletesCarryKeysOnly bool
	// Now is the clock of logs, of Change_Date and of functions such as CURRENT_DATE.
	Now func() time.Time
}

// Sandbox is a space. It is safe for concurrent use, and several processes may share its folder.
type Sandbox struct {
	dir     string
	options Options
	running sync.WaitGroup

	mu          sync.Mutex
	db          *engine.DB
	onDisk      bool
	seenVersion int64 // SQLite's data_version, which another process's commit changes
	shelf       *shelf
	runs        map[space.LogID]context.CancelFunc
	runnerID    string
	runnerLock  *flock.Flock
}

var _ space.Space = (*Sandbox)(nil)

const (
	stateDir     = ".sandbox"
	stateVersion = 1
)

const schema = engine.Schema + `
CREATE TABLE undeployed (name TEXT PRIMARY KEY, saved BLOB NOT NULL, deployed BLOB);
CREATE TABLE watermark (flow TEXT, source TEXT, tick INTEGER NOT NULL, PRIMARY KEY (flow, source));
CREATE TABLE sample (name TEXT PRIMARY KEY, digest TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE clock (tick INTEGER NOT NULL);
INSERT INTO clock VALUES (0);
CREATE TABLE log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER, node INTEGER, application TEXT, activity TEXT, object TEXT, status TEXT,
  started INTEGER DEFAULT 0, ended INTEGER DEFAULT 0, message TEXT DEFAULT '', runner TEXT DEFAULT '', cancelled INTEGER DEFAULT 0,
  listed INTEGER DEFAULT 1);
CREATE INDEX log_parent ON log (parent, node);
CREATE INDEX log_object ON log (object);
`

// Open uses a folder as a space. The objects in it count as deployed. Nothing is written, and a missing
// folder is not made, before the first change or run.
func Open(dir string, options Options) (*Sandbox, error) {
	if info, err := os.Stat(dir); dir == "" || err == nil && !info.IsDir() {
		return nil, problem.Place(dir).Errorf("is not a folder; a sandbox is a folder such as `dspgen pull` or `dspgen demo` writes")
	}
	s := newSandbox(dir, options)
	if err := s.transact(context.Background(), engine.Read, s.shelf.scan); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// InMemory is a sandbox with no folder, in which the objects are deployed.
func InMemory(options Options, objects ...object.Object) *Sandbox {
	s := newSandbox("", options)
	for _, o := range objects {
		s.shelf.add(describe(o, ""))
	}
	return s
}

func newSandbox(dir string, options Options) *Sandbox {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Sandbox{dir: dir, options: options, shelf: newShelf(dir), runs: map[space.LogID]context.CancelFunc{}}
}

// Wait returns once no run of this process is under way.
func (s *Sandbox) Wait() { s.running.Wait() }

// Close cancels the runs under way, and lets go of the folder.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	for _, cancel := range s.runs {
		cancel()
	}
	s.mu.Unlock()
	s.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if s.runnerLock != nil {
		err = errors.Join(s.runnerLock.Close(), os.Remove(s.runnerLock.Path()))
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	s.db, s.runnerLock, s.onDisk = nil, nil, false
	return err
}

// Consent is always given: nothing runs in anyone's name.
func (s *Sandbox) Consent(ctx context.Context) (space.Consent, error) {
	return space.Consent{Given: true}, ctx.Err()
}

// transact is the one way to the state. SQLite's lock also guards the folder's files against other processes.
func (s *Sandbox) transact(ctx context.Context, mode engine.Mode, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.connect(mode); err != nil {
		return err
	}
	return s.db.Transact(mode, func() error {
		if err := s.catchUp(); err != nil {
			return err
		}
		return work()
	})
}

// connect keeps the state in memory until there is a reason to have it on disk.
func (s *Sandbox) connect(mode engine.Mode) error {
	file := ""
	if s.dir != "" && !s.onDisk {
		path := filepath.Join(s.dir, stateDir, "state.db")
		if _, err := os.Stat(path); err == nil || mode == engine.Write {
			file = path
		}
	}
	if file == "" && s.db != nil {
		return nil
	}
	db, err := openState(file)
	if err != nil {
		return problem.Place(filepath.Dir(file)).Errorf("cannot be used: %w; delete this folder to start again from the sample rows", err)
	}
	if s.db != nil {
		err = s.db.Close()
	}
	s.db, s.onDisk, s.seenVersion = db, file != "", -1
	return err
}

func openState(file string) (*engine.DB, error) {
	if _, err := os.Stat(file); file != "" && err != nil {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(filepath.Dir(file), ".gitignore"), []byte("*\n"), 0o644); err != nil {
			return nil, err
		}
	}
	db, err := engine.Open(file)
	if err != nil {
		return nil, err
	}
	version := 0
	readVersion := func() error { return db.Get("PRAGMA user_version", nil, &version) }
	if err = readVersion(); err == nil && version == 0 {
		err = db.Transact(engine.Write, func() error {
			if err := readVersion(); err != nil || version != 0 {
				return err
			}
			version = stateVersion
			return db.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, stateVersion))
		})
	}
	if err == nil && version != stateVersion {
		err = fmt.Errorf("another version of dspgen wrote it (format %d, not %d)", version, stateVersion)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// catchUp reads what another process has changed.
func (s *Sandbox) catchUp() error {
	if !s.onDisk {
		return nil
	}
	// data_version alone takes no lock, and the folder must hold still from here on.
	var version, tick int64
	if err := s.db.Get("SELECT data_version, tick FROM clock, pragma_data_version", nil, &version, &tick); err != nil || version == s.seenVersion {
		return err
	}
	if err := errors.Join(s.shelf.scan(), s.loadUndeployed()); err != nil {
		return err
	}
	s.seenVersion = version
	return nil
}

// tick gives a number above all those before it. It orders changes and watermarks, whatever the clock says.
func (s *Sandbox) tick() (tick int64, err error) {
	err = s.db.Get("UPDATE clock SET tick = tick + 1 RETURNING tick", nil, &tick)
	return tick, err
}
