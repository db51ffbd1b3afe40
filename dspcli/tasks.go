package dspcli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/space"
)

func chainCall(verb, chain string) call {
	return call{what: verb + " task chain " + chain, command: "tasks chains " + verb, options: []option{{"--object", chain}}}
}

func logCall(what, command string, id space.LogID) call {
	number := strconv.FormatInt(int64(id), 10)
	return call{what: what + " " + number, command: command, options: []option{{"--log-id", number}}}
}

func (s tenantSpace) RunChain(ctx context.Context, chain string) (space.LogID, error) {
	c := chainCall("run", chain)
	answer, err := s.do(ctx, c)
	id := space.LogID(answer.Get("logId").Int())
	if err == nil && id == 0 {
		err = s.unexpected(c, answer, "a log id")
	}
	return id, err
}

func (s tenantSpace) RetryChain(ctx context.Context, chain string) (space.LogID, error) {
	c := chainCall("retry", chain)
	answer, err := s.do(ctx, c)
	if id := answer.Get("logId").Int(); err != nil || id != 0 {
		return space.LogID(id), err
	}
	// Nobody has published the answer to a retry, but it is known to go on in the last log.
	logs, err := s.Logs(ctx, chain)
	if len(logs) == 0 {
		return 0, cmp.Or(err, s.unexpected(c, answer, "a log id"))
	}
	return logs[0].ID, nil
}

func (s tenantSpace) CancelRun(ctx context.Context, id space.LogID) error {
	_, err := s.do(ctx, logCall("cancel run", "tasks chains cancel", id))
	return err
}

func (s tenantSpace) Logs(ctx context.Context, name string) ([]space.Log, error) {
	c := call{what: "list the runs of " + name, command: "tasks logs list", options: []option{{"--objectname", name}}}
	answer, err := s.do(ctx, c)
	if err != nil {
		return nil, err
	}
	var logs []space.Log
	if !answer.IsArray() || json.Unmarshal([]byte(answer.Raw), &logs) != nil {
		return nil, s.unexpected(c, answer, "a list of runs")
	}
	slices.SortStableFunc(logs, func(a, b space.Log) int { return cmp.Compare(b.ID, a.ID) })
	return logs, nil
}

func (s tenantSpace) Log(ctx context.Context, id space.LogID) (space.Log, error) {
	c := logCall("read log", "tasks logs get", id)
	// Versions differ in the spelling, and each ignores the other's.
	c.options = append(c.options, option{"--info-level", "details"}, option{"--infolevel", "details"})
	answer, err := s.do(ctx, c)
	var log space.Log
	// A bare status would hide a task that failed.
	if err == nil && (json.Unmarshal([]byte(answer.Raw), &log) != nil || log.ID != id || log.Status == "") {
		return space.Log{}, s.unexpected(c, answer, "the details of the run")
	}
	return log, err
}

func (s tenantSpace) Consent(ctx context.Context) (space.Consent, error) {
	c := call{what: "read the consent", command: "tasks consent get"}
	answer, err := s.client.do(ctx, c)
	if space.Is(err, space.NotFound) {
		return space.Consent{}, nil
	}
	status := answer.Get("status").Str
	if err != nil || status == "" {
		return space.Consent{}, cmp.Or(err, s.unexpected(c, answer, "a status"))
	}
	// SAP's help and its tenants differ in these words.
	expiry := answer.Get("validUntil")
	if !expiry.Exists() {
		expiry = answer.Get("validTo")
	}
	return space.Consent{Given: strings.TrimPrefix(status, "CONSENT_") == "GIVEN", Expires: expiry.Time()}, nil
}
