package dspcli

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// firstWorkers are enough while the tenant answers at once: more would only take time to start.
	firstWorkers = 2
	// slowCall is far more than a worker computes for, so such a call is waiting for the tenant.
	slowCall = 200 * time.Millisecond
)

// errNotResident says that the call was not made, because the CLI does not load as a module.
var errNotResident = errors.New("the CLI does not load as a module")

// pool is the resident transport.
type pool struct {
	settings
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	idle    chan *worker
	// unusable is closed when no worker is left and none can be started.
	unusable chan struct{}
	giveUp   func()

	mu sync.Mutex
	// size counts workers, starting ones too. It follows demand, the calls made or waiting, up to the limit.
	size, demand, limit int
	slowInARow          int
}

func newPool(s settings) *pool {
	p := &pool{settings: s, idle: make(chan *worker, s.Jobs), unusable: make(chan struct{}), limit: min(firstWorkers, s.Jobs)}
	p.life, p.end = context.WithCancel(context.Background())
	p.giveUp = sync.OnceFunc(func() { close(p.unusable) })
	p.adjust(func() {})
	return p
}

// adjust changes the counts, then starts the workers that are missing.
func (p *pool) adjust(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for change(); p.size < min(p.limit, max(p.demand, firstWorkers)) && p.life.Err() == nil; p.size++ {
		p.running.Go(p.employ)
	}
}

func (p *pool) employ() {
	w, err := startWorker(p.life, p.install, p.login.Load())
	if err != nil {
		if p.life.Err() == nil {
			p.Log.Debug("a resident worker did not start", "reason", p.login.Load().mask(err.Error()))
		}
		p.adjust(func() {
			p.size--
			if p.limit = p.size; p.size == 0 {
				p.giveUp()
			}
		})
		return
	}
	p.idle <- w
	<-w.gone
}

func (p *pool) run(ctx context.Context, l *login, c call) (reply, error) {
	p.adjust(func() { p.demand++ })
	defer p.adjust(func() { p.demand-- })
	w, err := p.take(ctx)
	if err != nil {
		return reply{}, err
	}
	got, err := p.runOn(ctx, w, l, c)
	if err != nil {
		p.dismiss(w)
	} else {
		p.idle <- w
	}
	return got, err
}

func (p *pool) take(ctx context.Context) (*worker, error) {
	for {
		select {
		case w := <-p.idle:
			if w.alive() {
				return w, nil
			}
			p.dismiss(w)
		case <-p.unusable:
			return nil, errNotResident
		case <-p.life.Done():
			return nil, p.life.Err()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *pool) runOn(ctx context.Context, w *worker, l *login, c call) (reply, error) {
	ctx, cancel := p.deadline(ctx)
	defer cancel()
	if err := w.prepare(ctx, l, c.family(p.install)); err != nil {
		return reply{}, err
	}
	slow := time.AfterFunc(slowCall, func() { p.adjust(p.noteSlowCall) })
	got, err := w.run(ctx, c)
	if slow.Stop() {
		p.adjust(func() { p.slowInARow = 0 })
	}
	return got, err
}

// One slow call among quick ones means a busy machine, which more workers would slow down further.
func (p *pool) noteSlowCall() {
	if p.slowInARow++; p.slowInARow >= firstWorkers {
		p.limit = min(2*p.limit, p.Jobs)
	}
}

func (p *pool) dismiss(w *worker) {
	w.stop()
	p.adjust(func() { p.size-- })
}

func (p *pool) close() {
	p.adjust(p.end)
	p.running.Wait()
}
