package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"dspgen/generator"
	"dspgen/internal/lint"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

// Action is what a plan does with an object.
type Action string

// The actions. Only the first three write to a space.
const (
	Create    Action = "create"
	Update    Action = "update"
	Delete    Action = "delete"
	Unchanged Action = "unchanged"
	// Keep is an object of ours that is no longer wanted, and stays.
	Keep Action = "keep"
	// Write is an object in a plan that has no space, only a folder.
	Write Action = "write"
)

// Change is one object's line in a plan.
type Change struct {
	Action Action      `json:"action"`
	Type   object.Type `json:"type"`
	Name   string      `json:"name"`
	// Detail says what the object is, such as a partition's filter.
	Detail string `json:"detail,omitempty"`
	Step   string `json:"step,omitempty"`
	Rows   *int64 `json:"expected_rows,omitempty"`
	// Reasons say what an update changes, or why an object is deleted or kept.
	Reasons []string `json:"reasons,omitempty"`
	// Diff is a unified diff of the SQL.
	Diff string `json:"diff,omitempty"`
	// Done is set once Apply has read the change back.
	Done bool `json:"done,omitempty"`

	wanted generator.Generated
	found  object.Object // has no name where there is none, or it was not read
	// splits names the flow that must outlast this partition, since a rerun finds the partition by it.
	splits string
	// inUse marks an object that is kept for a wanted one.
	inUse bool
	// after names what must be written first, where the definition alone would mislead.
	after []string
	// idle names the chains, or the flow itself, that must not be running when it is written.
	idle []string
}

// Writes reports whether applying the change writes to the space.
func (c *Change) Writes() bool { return c.Action == Create || c.Action == Update || c.Action == Delete }

// Plan is all that a command would do. The text, the JSON and Apply read this one value.
type Plan struct {
	// Changes are sorted by type. Within a type they are in the order generated; those no longer wanted come last, by name.
	Changes  []*Change     `json:"changes"`
	Warnings lint.Findings `json:"warnings,omitempty"`
	// Notes are about what the plan writes. Reminders stay until the user acts.
	Notes     []string `json:"notes,omitempty"`
	Reminders []string `json:"reminders,omitempty"`

	inventory *Inventory
	// waves are the changes that write. Each wave needs only those before it.
	waves [][]*Change
	// lastRuns are the newest runs of the chains whose hand-over rests on them.
	lastRuns map[string]space.Log
}

// Consent is what the user allows a plan beyond creating objects and updating our own.
type Consent struct {
	Prune  bool
	Reload bool
	// OverwriteAll and Overwrite allow changing objects that do not carry our mark.
	OverwriteAll bool
	Overwrite    []string
}

// Request is what is wanted of a space.
type Request struct {
	generator.Result
	// Catalog has what the objects read and fill, for lint.
	Catalog *object.Catalog
	// Project, if set, owns objects that are no longer wanted unless they are in the Result. Split flows own theirs.
	Project generator.Owner
	Consent
}

// Count is the number of objects with that action.
func (p *Plan) Count(action Action) int {
	n := 0
	for _, change := range p.Changes {
		if change.Action == action {
			n++
		}
	}
	return n
}

// Writes reports whether applying the plan writes anything.
func (p *Plan) Writes() bool { return slices.ContainsFunc(p.Changes, (*Change).Writes) }

// Wanted gives the objects that are to be in the space, with any hand-over in their chains.
func (p *Plan) Wanted() []object.Object {
	var wanted []object.Object
	for _, change := range p.Changes {
		if change.wanted.Name != "" {
			wanted = append(wanted, change.wanted.Object)
		}
	}
	return wanted
}

// planner works out one plan.
type planner struct {
	*Plan
	Request
	byName   map[string]*Change
	refusals problem.List
}

func newPlanner(inv *Inventory, request Request) *planner {
	plan := &Plan{Changes: []*Change{}, Notes: object.Distinct(slices.Clone(request.Notes)), inventory: inv, lastRuns: map[string]space.Log{}}
	p := &planner{Plan: plan, Request: request, byName: make(map[string]*Change, len(request.Objects))}
	p.Objects = nil
	var outside []string
	for _, o := range request.Objects {
		if o.Owner != "" || IsDeployable(o.Object) {
			p.Objects = append(p.Objects, o)
			p.want(o)
		} else {
			outside = append(outside, o.Name)
		}
	}
	if len(outside) > 0 {
		p.note("Shared sources and replication flows are not deployed, and must be there already: %s.", someOf(outside))
	}
	return p
}

// want adds an object, or replaces the one of its name.
func (p *planner) want(o generator.Generated) {
	change := p.byName[o.Name]
	if change == nil {
		change = new(Change)
		p.byName[o.Name] = change
		p.Changes = append(p.Changes, change)
	}
	*change = Change{Action: Write, Type: o.Type, Name: o.Name, Detail: o.Detail, Step: o.Step, Rows: o.Rows, wanted: o}
}

// FolderPlan lists the objects of a result that goes to a folder and to no space.
func FolderPlan(request Request) (*Plan, error) {
	p := newPlanner(nil, request)
	if err := p.lint(); err != nil {
		return nil, err
	}
	p.sort()
	return p.Plan, p.refusals.Err()
}

// NewPlan compares what is wanted with the space. It writes nothing.
// Where the error is a refusal, the plan is given too, to be shown and never applied.
func NewPlan(inv *Inventory, request Request) (*Plan, error) {
	p := newPlanner(inv, request)
	if err := p.readExisting(); err != nil {
		return nil, err
	}
	if err := p.planSplits(); err != nil {
		return nil, err
	}
	if err := p.compareAll(); err != nil {
		return nil, err
	}
	p.dropStaleNotes()
	if err := p.lint(); err != nil {
		return nil, err
	}
	return p.finish(p.scopes())
}

// NewRemoval plans to delete all that the owners have in the space, tables aside.
func NewRemoval(inv *Inventory, owners ...generator.Owner) (*Plan, error) {
	scopes := make([]scope, len(owners))
	for i, owner := range owners {
		scopes[i] = scope{owner, object.Types}
	}
	return newPlanner(inv, Request{Consent: Consent{Prune: true}}).finish(scopes)
}

// NewFlowRemoval plans to delete the partitions of a flow, which need not be there any more.
func NewFlowRemoval(inv *Inventory, flow string) (*Plan, error) {
	plan, err := NewRemoval(inv, generator.FlowOwner(flow))
	if err != nil || plan.Writes() {
		return plan, err
	}
	// A slip in the name must not pass for "nothing to do".
	_, err = object.NewCatalog(inv).Flow(flow)
	return plan, err
}

func (p *planner) finish(scopes []scope) (*Plan, error) {
	if err := p.addUnwanted(scopes); err != nil {
		return nil, err
	}
	p.sort()
	p.findRunners()
	if !p.Writes() {
		p.Notes = nil
	}
	waves, err := p.order()
	if p.refusals.Add(err); len(p.refusals) == 0 {
		p.waves = waves
	}
	return p.Plan, p.refusals.Err()
}

func (p *planner) dropStaleNotes() {
	var stale, current []string
	for _, split := range p.Splits {
		if slices.ContainsFunc(split.Slices, func(s generator.Slice) bool { return p.byName[s.Flow].Writes() }) {
			current = append(current, split.Notes...)
		} else {
			stale = append(stale, split.Notes...)
		}
	}
	p.Notes = without(p.Notes, without(stale, current))
}

func (p *planner) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *planner) remind(format string, args ...any) {
	p.Reminders = append(p.Reminders, fmt.Sprintf(format, args...))
}

func (p *planner) sort() {
	slices.SortStableFunc(p.Changes, func(a, b *Change) int {
		return cmp.Compare(slices.Index(object.Types, a.Type), slices.Index(object.Types, b.Type))
	})
}

// entry looks a name up in a list that has been fetched.
func (p *planner) entry(t object.Type, name string) (space.Entry, bool) {
	entries, _ := p.inventory.lists.peek(t)
	entry, found := entries[name]
	return entry, found
}

// readExisting fetches, side by side, what the steps after it would ask for one by one.
func (p *planner) readExisting() error {
	if err := p.inventory.listAll(typesOf(p.Changes)); err != nil {
		return err
	}
	var existing []ref
	for _, change := range p.Changes {
		if _, exists := p.entry(change.Type, change.Name); exists {
			existing = append(existing, ref{change.Type, change.Name})
		}
	}
	_, err := p.inventory.readAll(existing)
	return err
}
