package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"dspgen/internal/object"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/space"
)

var errCancelled = errors.New("the run was cancelled")

// RunChain runs a chain. That one of its tasks fails is no error here: the log says so.
func (s *Sandbox) RunChain(ctx context.Context, chain string) (space.LogID, error) {
	return s.start(ctx, callOn("run", object.TaskChain, chain), chain, func([]space.Log) (space.LogID, error) {
		return s.openLog(0, 0, object.TaskFor(object.TaskChain, chain))
	})
}

// RetryChain resumes the last run, which must have failed, under the same log id.
func (s *Sandbox) RetryChain(ctx context.Context, chain string) (space.LogID, error) {
	c := callOn("retry", object.TaskChain, chain)
	return s.start(ctx, c, chain, func(last []space.Log) (space.LogID, error) {
		if len(last) == 0 || last[0].Status != space.Failed {
			return 0, c.reject("only a chain whose last run failed can be retried")
		}
		return last[0].ID, s.reopenLog(last[0].ID)
	})
}

// CancelRun stops a run. What its finished tasks have written stays.
func (s *Sandbox) CancelRun(ctx context.Context, id space.LogID) error {
	c := call(fmt.Sprintf("cancel run %d", id))
	return s.transact(ctx, engine.Write, func() error {
		log, err := s.readLog(c, id)
		if err != nil {
			return err
		}
		if log.Status != space.Running {
			return c.reject("it has ended already")
		}
		if cancel := s.runs[id]; cancel != nil {
			cancel()
		}
		return s.db.Exec("UPDATE log SET cancelled = 1 WHERE id = ?", id) // another process looks before each task
	})
}

func (s *Sandbox) start(ctx context.Context, c call, chain string, open func(last []space.Log) (space.LogID, error)) (space.LogID, error) {
	lifetime := ctx
	if s.options.Background {
		lifetime = context.WithoutCancel(ctx)
	}
	lifetime, cancel := context.WithCancel(lifetime)
	var id space.LogID
	err := s.transact(ctx, engine.Write, func() error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		if _, err := s.findDeployed(c, object.TaskChain, chain); err != nil {
			return err
		}
		last, err := s.runsOf(chain, 1)
		if err == nil {
			err = checkIdle(c, last)
		}
		if err == nil {
			id, err = open(last)
		}
		if err == nil {
			s.runs[id] = cancel
		}
		return err
	})
	if err != nil {
		cancel()
		return 0, err
	}
	run := func() {
		defer cancel()
		_ = s.runChain(lifetime, id, chain, []space.LogID{id}) // the outcome is in the log
	}
	if s.options.Background {
		s.running.Go(run)
	} else {
		run()
	}
	return id, nil
}

func checkIdle(c call, last []space.Log) error {
	if len(last) > 0 && last[0].Status == space.Running {
		return c.fail(space.Rejected, http.StatusConflict, "LOCKED", "it is running already, as run %d", last[0].ID)
	}
	return nil
}

func (s *Sandbox) findDeployed(c call, t object.Type, name string) (*saved, error) {
	item, err := s.find(c, t, name)
	if err != nil {
		return nil, err
	}
	if item = s.shelf.deployed(item); item == nil {
		return nil, c.reject("it is not deployed")
	}
	return item, nil
}

// record changes the logs even after the run's context has ended.
func (s *Sandbox) record(work func() error) error {
	return s.transact(context.Background(), engine.Write, work)
}

// chainRun is one pass through a chain's graph.
type chainRun struct {
	*Sandbox
	id      space.LogID
	within  []space.LogID // this run, and those that it is nested in
	nodes   map[int]object.Node
	links   map[int][]object.Link
	earlier map[int]space.Log // what a retry finds
	lanes   sync.WaitGroup

	outcomeMu sync.Mutex
	outcomes  map[int]error
}

// runChain runs the chain whose log is open, closes the log, and gives the reason where it failed.
func (s *Sandbox) runChain(ctx context.Context, id space.LogID, name string, within []space.LogID) error {
	run := &chainRun{
		Sandbox: s, id: id, within: within,
		nodes: map[int]object.Node{}, links: map[int][]object.Link{}, earlier: map[int]space.Log{}, outcomes: map[int]error{},
	}
	var chain object.Chain
	failure := s.record(func() (err error) {
		chain, err = run.prepare(name)
		return err
	})
	for _, node := range chain.Nodes {
		if node.Type == "START" && failure == nil {
			run.follow(ctx, node.ID, space.Completed)
		}
	}
	run.lanes.Wait()
	err := s.record(func() error {
		delete(s.runs, id)
		for _, node := range chain.Nodes {
			outcome, triggered := run.outcomes[node.ID]
			if outcome != nil && failure == nil && (!node.IgnoreError || errors.Is(outcome, errCancelled)) {
				failure = fmt.Errorf("%s: %w", node.Task.Object, outcome)
			}
			if _, logged := run.earlier[node.ID]; node.Type == "TASK" && !triggered && !logged {
				if err := s.logNotTriggered(id, node); err != nil {
					return err
				}
			}
		}
		return s.closeLog(id, "", failure)
	})
	return errors.Join(failure, err)
}

func (r *chainRun) prepare(name string) (object.Chain, error) {
	c := callOn("run", object.TaskChain, name)
	item, err := r.findDeployed(c, object.TaskChain, name)
	if err != nil {
		return object.Chain{}, err
	}
	log, err := r.readLog(c, r.id)
	if err != nil {
		return object.Chain{}, err
	}
	for _, child := range log.Children {
		r.earlier[child.NodeID] = child
	}
	chain := item.Chain()
	for _, node := range chain.Nodes {
		r.nodes[node.ID] = node
		if node.Type != "START" && node.Type != "TASK" {
			return chain, engine.Unsupportedf("the chain's operator %s", node.Type)
		}
	}
	for _, link := range chain.Links {
		r.links[link.From] = append(r.links[link.From], link)
	}
	return chain, r.shelf.checkChain(chain) // a file that the user put in the folder was never checked
}

// follow starts the tasks that wait for a node to end with that status.
func (r *chainRun) follow(ctx context.Context, from int, status string) {
	for _, link := range r.links[from] {
		if link.Status != "ANY" && link.Status != status {
			continue
		}
		step := func() {
			outcome := r.runNode(ctx, r.nodes[link.To])
			r.outcomeMu.Lock()
			r.outcomes[link.To] = outcome
			r.outcomeMu.Unlock()
			if outcome == nil {
				r.follow(ctx, link.To, space.Completed)
			} else if !errors.Is(outcome, errCancelled) {
				r.follow(ctx, link.To, space.Failed)
			}
		}
		if r.options.Background {
			r.lanes.Go(step)
		} else {
			step()
		}
	}
}

func (r *chainRun) runNode(ctx context.Context, node object.Node) error {
	earlier := r.earlier[node.ID]
	if earlier.Task == node.Task && earlier.Status == space.Completed {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var id space.LogID
	var failure error
	err := r.record(func() error {
		last, err := r.runsOf(node.Task.Object, 1)
		if err != nil {
			return err
		}
		failure = checkIdle(call("run "+node.Task.Object), last)
		if id, err = r.openNodeLog(node, earlier); err != nil {
			return err
		}
		r.runs[id] = cancel
		for _, outer := range r.within {
			cancelled := false
			if err := r.db.Get("SELECT cancelled FROM log WHERE id = ?", []any{outer}, &cancelled); err != nil {
				return err
			}
			if cancelled {
				cancel()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.runTask(ctx, id, node.Task, r.within, failure)
}

// openNodeLog gives a task a new log. Only a nested chain keeps its own on a retry, and so resumes too.
func (r *chainRun) openNodeLog(node object.Node, earlier space.Log) (space.LogID, error) {
	if earlier.Task == node.Task && node.Task.Type() == object.TaskChain {
		return earlier.ID, r.reopenLog(earlier.ID)
	}
	if err := r.db.Exec("UPDATE log SET parent = 0 WHERE id = ?", earlier.ID); err != nil {
		return 0, err
	}
	return r.openLog(r.id, node.ID, node.Task)
}

// runTask runs a task whose log is open, unless it has failed already. Its rows and its log change in one transaction.
func (s *Sandbox) runTask(ctx context.Context, id space.LogID, task object.Task, within []space.LogID, failure error) error {
	if failure == nil && ctx.Err() == nil && s.options.BeforeTask != nil {
		failure = s.options.BeforeTask(ctx, task)
	}
	if failure == nil && task.Type() == object.TaskChain {
		return s.runChain(ctx, id, task.Object, append([]space.LogID{id}, within...))
	}
	if failure == nil {
		failure = s.transact(ctx, engine.Write, func() error {
			delete(s.runs, id)
			message, err := s.execute(ctx, task)
			if err != nil {
				return err
			}
			return s.closeLog(id, message, nil)
		})
	}
	if failure == nil {
		return nil
	}
	if ctx.Err() != nil {
		failure = errCancelled
	} else if s.options.Forgive != nil && s.options.Forgive(task, failure) {
		failure = nil
	}
	return errors.Join(failure, s.record(func() error {
		delete(s.runs, id)
		return s.closeLog(id, "", failure)
	}))
}
