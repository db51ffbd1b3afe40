// Package dspcli is the only code that starts SAP's datasphere CLI. It keeps the CLI loaded in a pool of Node.js
// workers, or starts a process for each call where that cannot be done, and gives typed results and errors.
package dspcli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/log"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/semaphore"

	"dspgen/internal/space"
)

const (
	// DefaultJobs keeps the workers below 1 GiB in all.
	DefaultJobs = 8
	// DefaultTimeout leaves room for a slow deployment or delete.
	DefaultTimeout = 3 * time.Minute
	startTimeout   = time.Minute
)

// Options say how to reach a tenant. All may be left out.
type Options struct {
	// CLI is the path of SAP's CLI; by default, datasphere on PATH.
	CLI string
	// Host is the tenant's address; by default, the CLI's own.
	Host string
	// SecretsFile is a login that is kept apart from the user's own.
	SecretsFile string
	// Jobs is the most calls at once.
	Jobs int
	// Timeout is for one call, without its wait for a turn.
	Timeout time.Duration
	Log     *log.Logger
}

// settings are what both transports work with.
type settings struct {
	Options
	install Install
	// login is replaced, never changed, when its token is renewed.
	login *atomic.Pointer[login]
}

func (s settings) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.Timeout, timedOut(s.Timeout))
}

// Client makes calls to one tenant. It is safe for concurrent use.
type Client struct {
	settings
	turns    *semaphore.Weighted
	renewing sync.Mutex
	// pool is nil where a wrapper hides the module.
	pool *pool
}

// Open finds the CLI, the host and the login. It asks the tenant only for a token or a list of commands that is missing.
func Open(ctx context.Context, options Options) (*Client, error) {
	options.Jobs, options.Timeout = cmp.Or(max(options.Jobs, 0), DefaultJobs), cmp.Or(max(options.Timeout, 0), DefaultTimeout)
	if options.Log == nil {
		options.Log = log.New(io.Discard)
	}
	c := &Client{settings: settings{Options: options, login: new(atomic.Pointer[login])}, turns: semaphore.NewWeighted(int64(options.Jobs))}
	var err error
	if c.install, err = Locate(ctx, options.CLI); err != nil {
		return nil, err
	}
	found, err := findLogin(options)
	if err != nil {
		return nil, err
	}
	c.login.Store(found)
	if _, err := c.freshLogin(ctx); err != nil {
		return nil, err
	}
	if c.install.module != "" {
		c.pool = newPool(c.settings)
	}
	return c, nil
}

// Host is the address of the tenant.
func (c *Client) Host() string { return c.login.Load().host }

// Space gives a space of the tenant. All spaces share the client's workers.
func (c *Client) Space(name string) space.Space { return tenantSpace{c, name} }

// Close ends the workers and removes their files.
func (c *Client) Close() error {
	if c.pool != nil {
		c.pool.close()
	}
	return nil
}

// do makes one attempt, and gives the tenant's answer, which does not exist where that was empty.
func (c *Client) do(ctx context.Context, each call) (gjson.Result, error) {
	if err := c.turns.Acquire(ctx, 1); err != nil {
		return gjson.Result{}, err
	}
	defer c.turns.Release(1)
	l, err := c.freshLogin(ctx)
	if err != nil {
		return gjson.Result{}, err
	}
	start := time.Now()
	got, err := reply{}, errNotResident
	if c.pool != nil {
		got, err = c.pool.run(ctx, l, each)
	}
	if errors.Is(err, errNotResident) {
		got, _, err = c.runProcess(ctx, l, each, each.inputs())
	}
	return c.conclude(ctx, l, each, start, got, err)
}

// runProcess is the transport of one process for each call.
func (c *Client) runProcess(ctx context.Context, l *login, each call, inputs files) (reply, files, error) {
	ctx, cancel := c.deadline(ctx)
	defer cancel()
	return c.install.runOnce(ctx, l.cache, inputs, each.arguments(l.host)...)
}

// conclude turns what a transport gave into an answer or an error that is free of secrets.
func (c *Client) conclude(ctx context.Context, l *login, each call, start time.Time, got reply, err error) (gjson.Result, error) {
	var answer gjson.Result
	if err == nil {
		answer, err = got.answer(l)
	}
	if err != nil && ctx.Err() != nil {
		return answer, ctx.Err()
	}
	trace := []any{"took", time.Since(start).Round(time.Millisecond)}
	if err != nil {
		failure := failedTo(each.what, err)
		failure.Reason, failure.Code = oneLine(l.mask(failure.Reason)), oneLine(l.mask(failure.Code))
		failure.Advice = cmp.Or(failure.Advice, adviceOn(failure, each))
		err, trace = failure, append(trace, "failed", failure.Reason)
	}
	c.Log.Debug("datasphere "+strings.Join(each.arguments(l.host), " "), trace...)
	return answer, err
}
