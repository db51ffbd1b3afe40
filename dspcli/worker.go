package dspcli

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed worker.cjs
var workerScript []byte

// answerMark starts an answer's line, since a library may print to the same stream.
const answerMark = "\x1e"

// request loads the commands of a host afresh, or runs one of them.
type request struct {
	Host    string            `json:"host,omitempty"`
	Command string            `json:"command,omitempty"`
	Options map[string]string `json:"options,omitempty"`
}

// worker is a Node.js process that keeps the CLI loaded. It serves one call at a time.
type worker struct {
	home   folder
	login  *login
	child  *exec.Cmd
	kill   context.CancelFunc
	input  io.Writer
	output *bufio.Reader
	stderr strings.Builder
	gone   chan struct{}
	// family is that of the calls since the commands were loaded; "" before the first.
	family string
}

// startWorker gives a worker whose commands are loaded. It lives until the context ends or it is stopped.
func startWorker(life context.Context, install Install, login *login) (*worker, error) {
	home, err := newFolder(login.cache, files{"worker.cjs": workerScript})
	if err != nil {
		return nil, err
	}
	life, kill := context.WithCancel(life)
	// The optimising compiler costs a worker more time than it saves.
	child := home.command(life, install.Node, "--no-opt", "worker.cjs", install.module)
	w := &worker{home: home, login: login, kill: kill, gone: make(chan struct{}), child: child}
	// Unlike StdoutPipe, this stays readable to its end while Wait runs.
	output, written := io.Pipe()
	w.child.Stdout, w.child.Stderr, w.output = written, &w.stderr, bufio.NewReader(output)
	if w.input, err = w.child.StdinPipe(); err == nil {
		err = w.child.Start()
	}
	if err != nil {
		kill()
		home.remove()
		return nil, err
	}
	context.AfterFunc(life, func() { output.Close() })
	go func() {
		_ = w.child.Wait()
		written.Close()
		home.remove()
		close(w.gone)
	}()
	ctx, cancel := context.WithTimeoutCause(life, startTimeout, timedOut(startTimeout))
	defer cancel()
	if err := w.load(ctx); err != nil {
		w.stop()
		return nil, err
	}
	return w, nil
}

func (w *worker) load(ctx context.Context) error {
	got, err := w.ask(ctx, request{Host: w.login.host})
	if err == nil && got.Failure != "" {
		return errors.New(got.Failure)
	}
	return err
}

// prepare hands over a renewed login, and makes sure that nothing which earlier calls left behind reaches a call of this family.
func (w *worker) prepare(ctx context.Context, l *login, family string) error {
	reusable := w.login == l && (w.family == "" || w.family == family)
	if w.login, w.family = l, family; reusable {
		return nil
	}
	if err := l.cache.write(cacheIn(string(w.home))); err != nil {
		return err
	}
	return w.load(ctx)
}

func (w *worker) run(ctx context.Context, c call) (reply, error) {
	if c.input != nil {
		if err := os.WriteFile(filepath.Join(string(w.home), inputFile), c.input, 0o600); err != nil {
			return reply{}, err
		}
	}
	options := map[string]string{}
	for _, each := range c.allOptions(w.login.host) {
		options[each.flag] = each.value
	}
	return w.ask(ctx, request{Command: c.command, Options: options})
}

// ask waits for the answer. After an error the worker is of no more use.
func (w *worker) ask(ctx context.Context, r request) (reply, error) {
	spared := context.AfterFunc(ctx, w.kill)
	_ = json.NewEncoder(w.input).Encode(r) // a broken pipe shows as the end of the output
	var stray []byte
	for {
		line, err := w.output.ReadBytes('\n')
		if answer, found := bytes.CutPrefix(line, []byte(answerMark)); found && err == nil && spared() {
			var got reply
			return got, json.Unmarshal(answer, &got)
		}
		if stray = append(stray, line...); err != nil {
			spared()
			w.stop()
			if ctx.Err() != nil {
				return reply{}, context.Cause(ctx)
			}
			return reply{}, ended(w.child.ProcessState, string(stray), w.stderr.String())
		}
	}
}

func (w *worker) alive() bool {
	select {
	case <-w.gone:
		return false
	default:
		return true
	}
}

func (w *worker) stop() {
	w.kill()
	<-w.gone
}
