package front

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/space"
)

const (
	api         = "/dwaas-core/api/v1"
	defaultPage = 25
	largestPage = 200
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, t := range append(slices.Clone(object.Types), object.ReplicationFlow) {
		path := api + "/spaces/{space}/" + strings.ReplaceAll(string(t), "-", "")
		mux.Handle("GET "+path, s.serve("list", t, list))
		mux.Handle("POST "+path, s.serve("create", t, write))
		mux.Handle("GET "+path+"/{name}", s.serve("read", t, read))
		mux.Handle("PUT "+path+"/{name}", s.serve("update", t, write))
		mux.Handle("DELETE "+path+"/{name}", s.serve("delete", t, remove))
	}
	mux.Handle("POST "+api+"/tasks/chains/{space}/run/{name}", s.serve("run", object.TaskChain, start))
	mux.Handle("POST "+api+"/tasks/chains/{space}/retry/{name}", s.serve("retry", object.TaskChain, start))
	mux.Handle("POST "+api+"/tasks/chains/{space}/cancel/{name}", s.serve("cancel", "", cancel))
	mux.Handle("GET "+api+"/tasks/logs/{space}/objects/{name}", s.serve("logs", "", logs))
	mux.Handle("GET "+api+"/tasks/logs/{space}/{name}", s.serve("log", "", log))
	mux.Handle("GET "+api+"/tasks/consent", s.serve("consent", "", s.consent))
	mux.Handle("GET "+api+"/discovery", s.serve("discovery", "", s.discovery))
	mux.Handle("POST /oauth/token", s.serve("token", "", s.token))
	return mux
}

func (s *Server) discovery(*http.Request, Request, space.Space) (any, error) {
	if s.options.EditDiscovery != nil {
		return json.RawMessage(s.options.EditDiscovery(string(discovery))), nil
	}
	return json.RawMessage(discovery), nil
}

func list(r *http.Request, request Request, in space.Space) (any, error) {
	entries, err := in.List(r.Context(), request.Type)
	top, _ := strconv.Atoi(r.FormValue("top"))
	skip, _ := strconv.Atoi(r.FormValue("skip"))
	if top < 0 || top > largestPage || skip < 0 {
		return nil, &space.Error{Kind: space.Rejected, Reason: "top must be from 1 to 200"}
	}
	entries = entries[min(skip, len(entries)):]
	selected := strings.Split(r.FormValue("select"), ",")
	var deployed map[string]time.Time
	if err == nil && slices.Contains(selected, "deployedOn") {
		deployed, err = in.DeployTimes(r.Context(), request.Type)
	}
	page := []map[string]string{}
	for _, entry := range entries[:min(cmp.Or(top, defaultPage), len(entries))] {
		row := map[string]string{"technicalName": entry.Name, "businessName": entry.Label, "status": entry.Status}
		row["deployedOn"] = deployed[entry.Name].Format(time.RFC3339Nano)
		maps.DeleteFunc(row, func(key, _ string) bool { return !slices.Contains(selected, key) })
		page = append(page, row)
	}
	return page, err
}

func read(r *http.Request, request Request, in space.Space) (any, error) {
	o, err := in.Read(r.Context(), request.Type, request.Name)
	return json.RawMessage(o.JSON), err
}

func write(r *http.Request, request Request, in space.Space) (any, error) {
	o := object.Object{Type: request.Type, Name: request.Name, JSON: request.Body}
	if request.Verb == "create" {
		return nil, in.Create(r.Context(), o)
	}
	return nil, in.Update(r.Context(), o)
}

func remove(r *http.Request, request Request, in space.Space) (any, error) {
	return nil, in.Delete(r.Context(), request.Type, request.Name)
}

func start(r *http.Request, request Request, in space.Space) (any, error) {
	begin := in.RunChain
	if request.Verb == "retry" {
		begin = in.RetryChain
	}
	id, err := begin(r.Context(), request.Name)
	return map[string]space.LogID{"logId": id}, err
}

func logID(request Request) space.LogID {
	id, _ := strconv.ParseInt(request.Name, 10, 64)
	return space.LogID(id)
}

func cancel(r *http.Request, request Request, in space.Space) (any, error) {
	return nil, in.CancelRun(r.Context(), logID(request))
}

func logs(r *http.Request, request Request, in space.Space) (any, error) {
	runs, err := in.Logs(r.Context(), request.Name)
	return append([]space.Log{}, runs...), err
}

func log(r *http.Request, request Request, in space.Space) (any, error) {
	run, err := in.Log(r.Context(), logID(request))
	if r.FormValue("infoLevel") != "details" && r.FormValue("infolevel") != "details" {
		return map[string]string{"status": run.Status}, err
	}
	return run, err
}

// consent belongs to the user and not to a space, so it is given where every space says so.
func (s *Server) consent(r *http.Request, _ Request, _ space.Space) (any, error) {
	status := struct {
		Status     string    `json:"status"`
		ValidUntil time.Time `json:"validUntil,omitzero"`
	}{Status: "CONSENT_GIVEN"}
	for _, each := range s.spaces {
		consent, err := each.Consent(r.Context())
		if status.ValidUntil = consent.Expires; err != nil || !consent.Given {
			status.Status = "NO_CONSENT"
			return status, err
		}
	}
	return status, nil
}
