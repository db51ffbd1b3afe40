package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"dspgen/dspcli"
	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/project"
	"dspgen/internal/space"
)

// opened is what a command has connected to so far.
type opened struct {
	client    *dspcli.Client
	space     space.Space
	inventory *deploy.Inventory
}

// spaceName is the space that the flag, the environment or the loaded project names; it may be empty.
func (a *app) spaceName() string {
	name := cmp.Or(a.spaceFlag, os.Getenv("DSPGEN_SPACE"))
	if name == "" && a.project != nil {
		return a.project.Space
	}
	return name
}

// hasSpace reports whether the user named a space or a sandbox.
func (a *app) hasSpace() bool { return a.sandboxDir != "" || a.spaceName() != "" }

// openSpace gives the sandbox or the tenant's space. Load the project first, as it may name the space.
func (a *app) openSpace(ctx context.Context) (space.Space, error) {
	var direct space.Space
	var err error
	switch {
	case a.opened.space != nil:
		return a.opened.space, nil
	case a.sandboxDir != "":
		direct, err = a.openSandbox()
	case a.spaceName() != "":
		direct, err = a.openTenant(ctx, a.spaceName())
	default:
		err = problem.New("no space is named; pass --space ID, set DSPGEN_SPACE, or rehearse with --sandbox DIR")
	}
	if err != nil {
		return nil, err
	}
	a.opened.space = a.patient(direct)
	return a.opened.space, nil
}

func (a *app) patient(direct space.Space) space.Space { return space.Patient(direct, a.patience()) }

func (a *app) patience() space.Patience {
	return space.Patience{Retrying: func(cause error, after time.Duration) {
		a.err.Status("")
		a.log.Warn("trying again", "in", after.Round(time.Second), "cause", cause)
	}}
}

// openInventory gives the command's one cache of the space, which generators and the plan share.
func (a *app) openInventory(ctx context.Context) (*deploy.Inventory, error) {
	if a.opened.inventory != nil {
		return a.opened.inventory, nil
	}
	s, err := a.openSpace(ctx)
	if err != nil {
		return nil, err
	}
	a.opened.inventory = deploy.NewInventory(ctx, s, a.jobs)
	if a.sandboxDir == "" {
		a.opened.inventory.OtherSpace = func(id string) (space.Space, error) {
			other, err := a.openTenant(ctx, id)
			return a.patient(other), err
		}
	}
	return a.opened.inventory, nil
}

// openCatalog gives the definitions of --from, or else of the space. With neither it is empty.
func (a *app) openCatalog(ctx context.Context) (*object.Catalog, error) {
	switch {
	case a.catalog != nil:
	case a.from != "":
		objects, err := object.Read(a.from)
		if err != nil {
			return nil, err
		}
		a.catalog = object.NewCatalog(nil, objects...)
	case a.hasSpace():
		inventory, err := a.openInventory(ctx)
		if err != nil {
			return nil, err
		}
		a.catalog = object.NewCatalog(inventory)
	default:
		a.catalog = object.NewCatalog(nil)
	}
	return a.catalog, nil
}

// loadProject reads the file that -f names.
func (a *app) loadProject() (*project.Project, error) {
	if a.project == nil {
		loaded, err := project.Load(a.projectFile, os.LookupEnv)
		if err != nil {
			return nil, err
		}
		a.project = loaded
	}
	return a.project, nil
}

// buildProject generates the project's objects. Afterwards a.catalog holds them too.
func (a *app) buildProject(ctx context.Context) (generator.Result, error) {
	p, err := a.loadProject()
	if err != nil {
		return generator.Result{}, err
	}
	catalog, err := a.openCatalog(ctx)
	if err != nil {
		return generator.Result{}, err
	}
	return p.Build(catalog)
}
