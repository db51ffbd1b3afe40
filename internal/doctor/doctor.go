// Package doctor checks what dspgen needs to reach a tenant, and probes which unconfirmed JSON shapes a tenant accepts.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dspgen/dspcli"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
	"dspgen/internal/terminal"
)

const (
	oldestNode    = 20
	consentNotice = 28 * 24 * time.Hour
	giveConsent   = "run `datasphere tasks consent give`"
)

// Status is how a check or a probe ended.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Finding is the result of one check or probe.
type Finding struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// Report is all that was found. It has no secrets.
type Report struct {
	Checks []Finding `json:"checks"`
	Probes []Finding `json:"probes,omitempty"`
}

// Healthy reports whether nothing failed.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(slices.Concat(r.Checks, r.Probes), func(f Finding) bool { return f.Status == Failed })
}

// ReachesSpace reports whether the space passed its check.
func (r Report) ReachesSpace() bool {
	return slices.ContainsFunc(r.Checks, func(f Finding) bool { return f.Name == "space" && f.Status == OK })
}

// Print writes the findings, each with its fix.
func (r Report) Print(out *terminal.Stream) {
	colours := map[Status]terminal.Colour{OK: terminal.Green, Warning: terminal.Yellow, Failed: terminal.Red, Skipped: terminal.Faint}
	table := func(findings []Finding) {
		var rows []terminal.Row
		for _, f := range findings {
			rows = append(rows, terminal.Row{Colour: colours[f.Status], Cells: []string{string(f.Status), f.Name, f.Detail}})
			if f.Fix != "" {
				rows = append(rows, terminal.Row{Cells: []string{"", "", "fix: " + f.Fix}})
			}
		}
		out.Table(nil, rows)
	}
	table(r.Checks)
	if len(r.Probes) > 0 {
		out.Printf("\n")
		out.Line(terminal.Bold, "What the space accepts")
		table(r.Probes)
	}
}

func failure(name string, err error) Finding {
	finding := Finding{Name: name, Status: Failed, Detail: err.Error()}
	if typed := new(space.Error); errors.As(err, &typed) {
		bare := *typed
		bare.Advice = ""
		finding.Detail, finding.Fix = strings.TrimPrefix(bare.Error(), bare.Call+": "), typed.Advice
	}
	return finding
}

// Examine checks Node.js, the CLI, the host, the login, the space and consent, as far as each lets it go on.
// The caller closes the client that open gives.
func Examine(ctx context.Context, options dspcli.Options, spaceName string, open func() (*dspcli.Client, error)) []Finding {
	findings := examine(ctx, options, spaceName, open)
	var all []Finding
	for _, name := range []string{"CLI", "Node.js", "host", "login", "space", "consent"} {
		if i := slices.IndexFunc(findings, func(f Finding) bool { return f.Name == name }); i >= 0 {
			all = append(all, findings[i])
		} else {
			all = append(all, Finding{Name: name, Status: Skipped})
		}
	}
	return all
}

func examine(ctx context.Context, options dspcli.Options, spaceName string, open func() (*dspcli.Client, error)) []Finding {
	install, err := dspcli.Locate(ctx, options.CLI)
	findings := []Finding{checkCLI(install, err), checkNode(ctx, install, err)}
	host, err := dspcli.Host(options)
	if err != nil {
		return append(findings, failure("host", err))
	}
	if findings = append(findings, Finding{Name: "host", Status: OK, Detail: host}); !(Report{Checks: findings}).Healthy() {
		return findings
	}
	client, err := open()
	if err != nil {
		return append(findings, failure("login", err))
	}
	// Consent needs no space, so it is the call that tries the login.
	s := client.Space(spaceName)
	consent, err := s.Consent(ctx)
	if typed := new(space.Error); errors.As(err, &typed) && (typed.Kind == space.NotLoggedIn || typed.Status == 0 && typed.Kind != space.Unsupported) {
		return append(findings, failure("login", err))
	}
	login := Finding{Name: "login", Status: OK, Detail: cmp.Or(options.SecretsFile, "the CLI's own")}
	return append(findings, login, CheckSpace(ctx, s, spaceName), checkConsent(consent, err, time.Now()))
}

func checkCLI(install dspcli.Install, err error) Finding {
	if err != nil {
		return failure("CLI", err)
	}
	finding := Finding{Name: "CLI", Status: OK, Detail: install.Version + " at " + install.Path}
	switch {
	case !install.AtLeast(2024, 23):
		finding.Status, finding.Fix = Warning, "dspgen is tested from 2024.23 on; run `"+dspcli.InstallCommand+"`"
	case install.Node == "":
		finding.Status, finding.Fix = Warning, "behind this wrapper each call takes a process; give --cli the package's terminal.js to keep it loaded"
	}
	return finding
}

func checkNode(ctx context.Context, install dspcli.Install, installErr error) Finding {
	if installErr == nil && install.Node == "" {
		return Finding{Name: "Node.js", Status: OK, Detail: "chosen by the wrapper"}
	}
	version, err := install.NodeVersion(ctx)
	var major int
	_, _ = fmt.Sscanf(version, "v%d", &major)
	if err != nil || major < oldestNode {
		return Finding{Name: "Node.js", Status: Failed, Detail: cmp.Or(version, "node was not found, or does not start"), Fix: dspcli.InstallNode}
	}
	return Finding{Name: "Node.js", Status: OK, Detail: version}
}

// CheckSpace checks that the user can list the space's flows.
func CheckSpace(ctx context.Context, s space.Space, name string) Finding {
	if name == "" {
		return Finding{Name: "space", Status: Skipped, Detail: "none is named", Fix: "pass --space ID, or set DSPGEN_SPACE"}
	}
	flows, err := s.List(ctx, object.TransformationFlow)
	if err != nil {
		finding := failure("space", err)
		if space.Is(err, space.NotFound) {
			finding.Fix = "give the space's ID in capitals, as `datasphere spaces list` shows it"
		}
		return finding
	}
	return Finding{Name: "space", Status: OK, Detail: name + " has " + problem.Count(len(flows), "transformation flow")}
}

func checkConsent(consent space.Consent, err error, now time.Time) Finding {
	finding := Finding{Name: "consent", Status: OK, Detail: "given"}
	switch {
	case err != nil:
		finding = failure("consent", err)
		finding.Status = Warning // deploying does not need it
	case !consent.Given:
		finding.Status, finding.Detail, finding.Fix = Failed, "not given or run out, so task chains will not run", giveConsent
	case !consent.Expires.IsZero():
		if finding.Detail += " until " + consent.Expires.Format(time.DateOnly); consent.Expires.Sub(now) < consentNotice {
			finding.Status, finding.Fix = Warning, "run `datasphere tasks consent revoke`, then `datasphere tasks consent give`"
		}
	}
	return finding
}
