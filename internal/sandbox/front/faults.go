package front

import (
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"dspgen/internal/space"
)

// Fault is a way in which a request goes wrong.
type Fault string

// The faults. Only with ResetAfter is the request carried out.
const (
	None        Fault = ""
	Throttle    Fault = "throttle"     // 429, with Retry-After of one second
	ServerError Fault = "server-error" // 503, with a gateway's page
	ResetBefore Fault = "reset-before"
	ResetAfter  Fault = "reset-after"
	ExpireToken Fault = "expire-token" // all access tokens run out
	Hang        Fault = "hang"         // no answer until the caller gives up
	NoAccount   Fault = "no-account"   // 200, with the page for an unknown user
	DoNothing   Fault = "do-nothing"   // 200 and empty
	Forbid      Fault = "forbid"       // 403 and empty
	RepeatToken Fault = "repeat-token" // 400, with the access token in the message
)

// Inject has a function choose each request's fault from now on; nil for none. It is called side by side, and may block.
func (s *Server) Inject(choose func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inject = choose
}

// Nth gives the fault to the nth request with that verb, counted from 1, and to no other.
func Nth(n int, verb string, fault Fault) func(Request) Fault {
	var count atomic.Int64
	return func(request Request) Fault {
		if request.Verb == verb && count.Add(1) == int64(n) {
			return fault
		}
		return None
	}
}

// strike reports whether the fault has dealt with the request.
func (f Fault) strike(s *Server, w http.ResponseWriter, r *http.Request) bool {
	switch f {
	case Throttle:
		answer(w, nil, &space.Error{Kind: space.Throttled, Reason: "too many requests", RetryAfter: time.Second})
	case Forbid:
		answer(w, nil, &space.Error{Kind: space.Forbidden})
	case RepeatToken:
		answer(w, nil, &space.Error{Kind: space.Rejected, Reason: "bad header " + r.Header.Get("Authorization")})
	case ServerError:
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, "<html>\n<body>The service is restarting.</body>\n</html>")
	case NoAccount:
		_, _ = io.WriteString(w, "<html><body>Please contact your system administrator and ensure you have an active account on this system.</body></html>")
	case ResetBefore:
		reset(w)
	case Hang:
		<-r.Context().Done()
	case DoNothing:
	case ExpireToken:
		s.ExpireTokens()
		return false
	default:
		return false
	}
	return true
}

func reset(w http.ResponseWriter) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = connection.(*net.TCPConn).SetLinger(0)
		connection.Close()
	}
}
