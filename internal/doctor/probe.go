package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/space"
)

// Prober tries each shape in a scratch space, on the same path as every other deployment.
type Prober struct {
	Space space.Space
	Jobs  int
	// Progress is told of each shape before it is tried.
	Progress func(shape string)

	backups string
	// accepted has the objects that were deployed and read back.
	accepted *object.Catalog
}

// Probe deploys a tiny object of each shape, runs the chains on empty tables, and removes it all, after Ctrl-C too.
// It touches only objects with the probe's own mark.
func (p *Prober) Probe(ctx context.Context) ([]Finding, error) {
	all, err := shapes()
	if err != nil {
		return nil, err
	}
	if p.backups, err = os.MkdirTemp("", "dspgen-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.backups)
	if err := p.remove(ctx); err != nil {
		return nil, fmt.Errorf("the objects of an earlier probe cannot be removed: %w", err)
	}
	p.accepted = object.NewCatalog(nil)
	var findings []Finding
	for _, each := range all {
		if ctx.Err() == nil {
			p.Progress(each.name)
			findings = append(findings, p.try(ctx, each))
		}
	}
	p.Progress("removal")
	removal := Finding{Name: "removal", Status: OK, Detail: "nothing is left"}
	if err := p.remove(context.WithoutCancel(ctx)); err != nil {
		removal = failure(removal.Name, err)
		removal.Fix = "run the probe again, or delete the objects named " + prefix + "* in Datasphere"
		if ctx.Err() != nil {
			return nil, fmt.Errorf("interrupted, and not all was removed: %s; %s", removal.Detail, removal.Fix)
		}
	}
	return append(findings, removal), ctx.Err()
}

func (p *Prober) try(ctx context.Context, s shape) Finding {
	if missing := p.missing(s); missing != "" {
		return Finding{Name: s.name, Status: Skipped, Detail: "needs " + missing}
	}
	catalog := object.NewCatalog(nil, slices.Concat(s.known, s.Definitions())...)
	plan, err := deploy.NewPlan(deploy.NewInventory(ctx, p.Space, p.Jobs), deploy.Request{Result: s.Result, Catalog: catalog})
	if err == nil {
		_, err = plan.Apply(ctx, deploy.ApplyOptions{Backups: p.backups})
	}
	if err != nil {
		return Finding{Name: s.name, Status: Failed, Detail: problem.Split(err)[0].Error()}
	}
	p.accepted.Add(s.Definitions()...)
	last := s.Objects[len(s.Objects)-1]
	if last.Type != object.TaskChain {
		return Finding{Name: s.name, Status: OK, Detail: "deployed and read back"}
	}
	run, err := (&runner.Runner{Space: p.Space}).Run(ctx, last.Name)
	if err == nil {
		err = run.Err()
	}
	if i := slices.IndexFunc(run.Tasks, func(task runner.Task) bool { return task.Error != "" }); err != nil && i >= 0 {
		err = fmt.Errorf("%w: %s", err, run.Tasks[i].Error)
	}
	if err != nil {
		return Finding{Name: s.name, Status: Failed, Detail: "deployed, but did not run: " + err.Error()}
	}
	return Finding{Name: s.name, Status: OK, Detail: "deployed, read back and run"}
}

// missing names an object that the shape builds on and that was not accepted. It may be a stranger's, and must not be used.
func (p *Prober) missing(s shape) string {
	own := object.NewCatalog(nil, s.Definitions()...)
	for _, o := range s.Objects {
		for _, name := range o.Dependencies() {
			_, isOwn, _ := own.Find(name)
			if _, accepted, _ := p.accepted.Find(name); !isOwn && !accepted && strings.HasPrefix(name, prefix) {
				return name
			}
		}
	}
	return ""
}

// remove deletes all that the probe owns. A plan never deletes a table, but these have never held a row.
func (p *Prober) remove(ctx context.Context) error {
	inventory := deploy.NewInventory(ctx, p.Space, p.Jobs)
	plan, err := deploy.NewRemoval(inventory, owners()...)
	if err != nil {
		return err
	}
	if _, err := plan.Apply(ctx, deploy.ApplyOptions{Backups: p.backups}); err != nil {
		return err
	}
	tables, err := p.ownTables(inventory)
	for _, name := range tables {
		err = errors.Join(err, p.Space.Delete(ctx, object.LocalTable, name))
	}
	if err != nil || len(tables) == 0 {
		return err
	}
	if tables, err = p.ownTables(deploy.NewInventory(ctx, p.Space, p.Jobs)); len(tables) > 0 {
		return fmt.Errorf("still there after the delete: %s", strings.Join(tables, ", "))
	}
	return err
}

func (p *Prober) ownTables(inventory *deploy.Inventory) ([]string, error) {
	tables, err := inventory.Entries(object.LocalTable)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tables)), func(name string) bool { return !owner.Owns(name, tables[name].Label) }), err
}
