package dspcli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"dspgen/internal/space"
)

const (
	exitAsked = 86 // see guard.cjs
	maxReason = 1000
)

// The lines that the CLI prints for a request with --verbose.
var (
	requestLine  = regexp.MustCompile(`^(?:GET|POST|PUT|PATCH|DELETE) (https?://\S+)$`)
	statusLine   = regexp.MustCompile(`^(?:Request failed with )?([1-5]\d\d)(?: |$)`)
	noAnswerLine = regexp.MustCompile(`^Request failed with (?:(?:message|reason) "(.*)"|an unknown error)`)
)

// reply is what a call printed and how it ended, from either transport.
type reply struct {
	Printed []string `json:"printed"`
	// Failure is empty where the CLI claims success.
	Failure string `json:"failure"`
	// RetryAfter is the header of that name, which only a worker sees.
	RetryAfter string `json:"retryAfter"`
}

// exchange is one request of the CLI. A call may make several: for a token, and again after a 401.
type exchange struct {
	url      string
	status   int
	noAnswer string
	body     gjson.Result
}

// last gives the last request, whether any was refused for its token, and the lines that belong to none.
func (r reply) last() (last exchange, unauthorized bool, remarks []string) {
	for _, line := range r.Printed {
		line = strings.TrimSpace(line)
		if last.status != 0 && gjson.Valid(line) {
			last.body = gjson.Parse(line)
		} else if match := requestLine.FindStringSubmatch(line); match != nil {
			last = exchange{url: match[1]}
		} else if match := statusLine.FindStringSubmatch(line); match != nil {
			last.status, _ = strconv.Atoi(match[1])
			last.noAnswer, unauthorized = "", unauthorized || last.status == http.StatusUnauthorized
		} else if match := noAnswerLine.FindStringSubmatch(line); match != nil {
			last.noAnswer = cmp.Or(match[1], "the connection failed")
		} else if line != "" {
			remarks = append(remarks, line)
		}
	}
	return last, unauthorized, remarks
}

// answer believes the tenant's status and not the CLI's, which can end well having done nothing.
func (r reply) answer(l *login) (gjson.Result, error) {
	last, unauthorized, remarks := r.last()
	said := strings.Join(append(remarks, r.Failure), " ")
	forToken := l.isTokenURL(last.url)
	var failure *space.Error
	switch {
	case last.noAnswer != "":
		failure = unreachable(last.noAnswer)
	case last.status >= http.StatusBadRequest:
		failure = refused(last)
		failure.RetryAfter = retryAfter(r.RetryAfter)
		if forToken && failure.Kind != space.Throttled && failure.Kind != space.Unavailable {
			failure.Kind, failure.Reason = space.NotLoggedIn, "no token was granted: "+failure.Reason
		}
	case last.body.Type == gjson.String && strings.Contains(last.body.Str, "active account"):
		failure = &space.Error{Kind: space.NotLoggedIn, Reason: "the tenant has no active account for this login"}
	case last.body.Type == gjson.String && strings.HasPrefix(strings.TrimSpace(last.body.Str), "<"):
		failure = &space.Error{Kind: space.NotLoggedIn, Reason: "the tenant answered with a web page, as it does for a login that it does not know"}
	case r.Failure == "" && last.status != 0 && !forToken:
		return last.body, nil
	case unauthorized || forToken:
		failure = &space.Error{Kind: space.NotLoggedIn, Reason: "the login has run out"}
	case strings.Contains(said, "unknown command"):
		failure = &space.Error{Kind: space.Unsupported, Reason: "SAP's CLI does not have this command",
			Advice: "renew its list of commands with `datasphere config cache init --host " + l.host + "`"}
	case r.Failure == "":
		failure = &space.Error{Reason: "SAP's CLI ended without asking the tenant: " + said}
	default:
		failure = &space.Error{Reason: "SAP's CLI failed: " + said}
	}
	if failure.Kind == space.NotLoggedIn {
		failure.Advice = l.advice()
	}
	return gjson.Result{}, failure
}

func refused(e exchange) *space.Error {
	failure := &space.Error{Status: e.status, Code: cmp.Or(e.body.Get("details.code").Str, e.body.Get("code").Str, e.body.Get("error.code").Str)}
	var reasons []string
	for _, path := range []string{"message", "details.message", "error.message", "error_description", "error", "@this"} {
		if reason := e.body.Get(path).Str; reason != "" && !strings.HasPrefix(strings.TrimSpace(reason), "<") && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 && e.body.Type == gjson.JSON && e.body.Raw != "{}" {
		reasons = []string{e.body.Raw}
	}
	failure.Reason = cmp.Or(strings.Join(reasons, ": "), strings.ToLower(http.StatusText(e.status)), "the tenant gave no reason")
	switch {
	case e.status == http.StatusNotFound:
		failure.Kind = space.NotFound
	case e.status == http.StatusConflict && strings.Contains(failure.Code, "AlreadyExists"):
		failure.Kind = space.Exists
	case e.status == http.StatusUnauthorized:
		failure.Kind = space.NotLoggedIn
	case e.status == http.StatusForbidden:
		failure.Kind = space.Forbidden
	case e.status == http.StatusTooManyRequests:
		failure.Kind = space.Throttled
	case e.status == http.StatusRequestTimeout, e.status >= http.StatusInternalServerError:
		failure.Kind = space.Unavailable
	default:
		failure.Kind = space.Rejected
	}
	return failure
}

// unreachable tells the faults that another attempt will not mend from a broken connection.
func unreachable(reason string) *space.Error {
	failure := &space.Error{Reason: "no answer from the tenant: " + reason}
	switch {
	case strings.Contains(reason, "ENOTFOUND"):
		failure.Advice = "check --host, and set HTTPS_PROXY if your network has a proxy"
	case strings.Contains(reason, "certificate"):
		failure.Advice = "if your network inspects TLS, set NODE_EXTRA_CA_CERTS to the file of its root certificate"
	default:
		failure.Kind = space.Unavailable
	}
	return failure
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

func adviceOn(failure *space.Error, c call) string {
	switch {
	case failure.Kind == space.Forbidden && strings.HasPrefix(c.command, "tasks"):
		return "the user needs a scoped DW Integrator role in this space, and to have run `datasphere tasks consent give`"
	case failure.Kind == space.Forbidden:
		return "check --space, and that the user has a scoped DW Modeler role in it"
	case failure.Code == "MISSING_DEPENDENCY":
		return "deploy what it depends on first, or have that shared to this space"
	case failure.Code == "NOT_MODIFY_IN_USE":
		return "change or delete the objects that use it first"
	}
	return ""
}

func timedOut(after time.Duration) error {
	return &space.Error{Kind: space.Unavailable, Reason: fmt.Sprintf("no answer within %v", after), Advice: "if the tenant is slow, raise --timeout"}
}

// ended describes a child that stopped in the middle of a call.
func ended(state *os.ProcessState, stdout, stderr string) error {
	if state.ExitCode() == exitAsked {
		return &space.Error{Kind: space.Unsupported, Reason: "SAP's CLI asks for something that dspgen does not give it",
			Advice: "run the command that --verbose shows to see the question"}
	}
	return &space.Error{Kind: space.Unavailable, Reason: fmt.Sprintf("SAP's CLI ended unexpectedly (%v) %s", state, cmp.Or(stderr, stdout))}
}

// failedTo gives an error as the failure of a call.
func failedTo(what string, err error) *space.Error {
	failure := space.Error{Reason: err.Error()}
	if typed := new(space.Error); errors.As(err, &typed) {
		failure = *typed
	}
	failure.Call = what
	return &failure
}

func oneLine(text string) string {
	return ansi.Truncate(strings.Join(strings.Fields(ansi.Strip(text)), " "), maxReason, "...")
}
