// Package front serves spaces to SAP's real CLI over loopback, as a tenant would, with faults on demand.
// It is for tests. The CLI builds its commands from discovery.json, which is our own: its paths matter only here.
package front

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/space"
)

//go:embed discovery.json
var discovery []byte

// Options say how a server differs from a quick and current tenant.
type Options struct {
	// Port is 0 for any that is free.
	Port int
	// Latency delays every answer.
	Latency time.Duration
	// EditDiscovery changes the document that the CLI builds its commands from.
	EditDiscovery func(document string) string
}

// Request is a request of the CLI.
type Request struct {
	// Verb is list, read, create, update, delete, run, retry, cancel, logs, log, consent, discovery or token.
	Verb  string
	Space string
	Type  object.Type
	// Name is that of the object, or the id of a log.
	Name   string
	URL    string
	Header http.Header
	Body   []byte
}

// Server is a stand-in tenant.
type Server struct {
	// URL is the host to give the CLI.
	URL     string
	options Options
	spaces  map[string]space.Space
	http    http.Server

	mu       sync.Mutex
	inject   func(Request) Fault
	requests []Request
	tokens   map[string]bool
}

// Start serves the spaces, by name, on 127.0.0.1.
func Start(spaces map[string]space.Space, options Options) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(options.Port))
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), options: options, spaces: spaces, tokens: map[string]bool{}}
	s.http.Handler = s.routes()
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close drops all connections.
func (s *Server) Close() error { return s.http.Close() }

// Requests gives the requests since it was last called.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// handler gives the value to answer with; nil for an empty answer.
type handler func(r *http.Request, request Request, in space.Space) (any, error)

func (s *Server) serve(verb string, t object.Type, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request := Request{Verb: verb, Space: r.PathValue("space"), Type: t, Name: r.PathValue("name"), URL: r.URL.String(), Header: r.Header}
		request.Body, _ = io.ReadAll(r.Body)
		if objects, _ := object.Parse(request.Body); verb == "create" && len(objects) > 0 {
			request.Name = objects[0].Name
		}
		fault := s.record(request)
		if space.Sleep(r.Context(), s.options.Latency) != nil || fault.strike(s, w, r) {
			return
		}
		value, err := s.admit(r, request, handle)
		if fault == ResetAfter {
			reset(w)
			return
		}
		answer(w, value, err)
	}
}

func (s *Server) record(request Request) Fault {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	inject := s.inject
	s.mu.Unlock()
	if inject == nil {
		return None
	}
	return inject(request)
}

func (s *Server) admit(r *http.Request, request Request, handle handler) (any, error) {
	in, found := s.spaces[request.Space]
	switch {
	case request.Verb != "token" && !s.authorized(r):
		return nil, &space.Error{Kind: space.NotLoggedIn, Reason: "the token is not valid"}
	case request.Space != "" && !found:
		return nil, &space.Error{Kind: space.NotFound, Code: "SpaceNotFound", Reason: "there is no space " + request.Space}
	}
	return handle(r, request, in)
}

var statusOfKind = map[space.Kind]int{
	space.NotFound: http.StatusNotFound, space.Exists: http.StatusConflict, space.Rejected: http.StatusBadRequest,
	space.NotLoggedIn: http.StatusUnauthorized, space.Forbidden: http.StatusForbidden, space.Throttled: http.StatusTooManyRequests,
}

func answer(w http.ResponseWriter, value any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		failure := &space.Error{Reason: err.Error()}
		errors.As(err, &failure)
		if failure.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(failure.RetryAfter.Seconds())))
		}
		w.WriteHeader(cmp.Or(failure.Status, statusOfKind[failure.Kind], http.StatusInternalServerError))
		if failure.Reason != "" {
			value = map[string]string{"code": failure.Code, "message": failure.Reason}
		} else {
			value = nil
		}
	}
	if value != nil {
		_ = json.NewEncoder(w).Encode(value)
	}
}

// Count counts the requests with one of the verbs.
func Count(requests []Request, verbs ...string) (count int) {
	for _, request := range requests {
		if slices.Contains(verbs, request.Verb) {
			count++
		}
	}
	return count
}
