// Package rehearsal runs a project on sample rows in a throwaway sandbox, and checks the rows that come out.
package rehearsal

import (
	"context"
	"errors"
	"slices"
	"time"

	"dspgen/generator"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/sandbox"
)

// Request is what to rehearse.
type Request struct {
	Result generator.Result
	// Catalog has the Result's objects, and what they read.
	Catalog *object.Catalog
	// Dir has the folders data and expected.
	Dir string
	// Today is the day of the first load. Each further load runs a day later.
	Today time.Time
}

// rehearsal has the project as it is deployed, and a twin in which each original flow stands in for its partitions.
type rehearsal struct {
	Request
	project, twin *stage
	steps         []object.Object
	now           time.Time
	report        Report
}

// Run rehearses. That a check fails is no error: the report says so.
func Run(ctx context.Context, request Request) (Report, error) {
	loads, err := findLoads(request.Dir)
	if err != nil {
		return Report{}, err
	}
	r := &rehearsal{Request: request, report: Report{Loads: len(loads), Checks: []Check{}}}
	if r.steps, err = stepsOf(request); err != nil {
		return Report{}, err
	}
	given, err := surroundings(request, loads)
	if err != nil {
		return Report{}, err
	}
	r.project = r.newStage(given)
	defer r.project.Close()
	if err := r.deploy(ctx); err != nil {
		return Report{}, err
	}
	r.twin = r.newStage(slices.Concat(given, unsplit(request.Result)))
	defer r.twin.Close()
	for _, load := range loads {
		r.now = request.Today.AddDate(0, 0, load.number-1)
		if err := r.rehearse(ctx, load); err != nil {
			return Report{}, err
		}
	}
	return r.report, nil
}

// surroundings are the objects that a space has before the project is deployed: what the project and its files name.
func surroundings(request Request, loads []load) ([]object.Object, error) {
	var given []object.Object
	var next []string
	seen := map[string]bool{}
	for _, o := range request.Result.Objects {
		seen[o.Name] = true
		next = append(next, o.Dependencies()...)
		if !deploy.IsDeployable(o.Object) {
			given = append(given, o.Object)
		}
	}
	for _, split := range request.Result.Splits {
		next = append(next, split.Flow.Object.Name)
	}
	for _, load := range loads {
		for _, file := range slices.Concat(load.data, load.expected) {
			next = append(next, file.Table)
		}
	}
	for len(next) > 0 {
		if err := request.Catalog.Preload(next...); err != nil {
			return nil, err
		}
		names := next
		next = nil
		for _, name := range names {
			if o, found, _ := request.Catalog.Find(name); found && !seen[o.Name] {
				seen[o.Name] = true
				given, next = append(given, o), append(next, o.Dependencies()...)
			}
		}
	}
	return given, nil
}

// unsplit gives the project's objects, with each chain of partitions running the original flow instead.
func unsplit(result generator.Result) []object.Object {
	objects := result.Definitions()
	for _, split := range result.Splits {
		chain := split.Chain
		chain.Lanes = [][]object.Task{{object.TaskFor(object.TransformationFlow, split.Flow.Object.Name)}}
		objects = append(objects, split.Flow.Object, chain.Generate()[0].Object)
	}
	return objects
}

// stepsOf gives what `dspgen run` runs, and the generated flows that no chain runs, each after those that fill its sources.
func stepsOf(request Request) ([]object.Object, error) {
	chains, err := runner.Outermost(request.Result, request.Catalog)
	if err != nil {
		return nil, err
	}
	covered := map[string]bool{}
	for _, split := range request.Result.Splits {
		covered[split.Flow.Object.Name] = true
	}
	for _, o := range request.Result.Objects {
		for _, name := range o.Dependencies() {
			covered[name] = true
		}
	}
	names := chains
	for _, o := range request.Result.Objects {
		if isFlow(o.Type) && o.Owner != "" && !covered[o.Name] {
			names = append(names, o.Name)
		}
	}
	steps := make([]generator.Step, len(names))
	for i, name := range names {
		steps[i].Name = name
		if err := steps[i].AddTablesOf(request.Catalog, name); err != nil {
			return nil, err
		}
	}
	order, err := generator.Order(request.Catalog, steps)
	objects := make([]object.Object, len(order))
	for i, position := range order {
		objects[i], _, _ = request.Catalog.Find(names[position])
	}
	return objects, err
}

func isFlow(t object.Type) bool { return t == object.TransformationFlow || t == object.DataFlow }

func (r *rehearsal) deploy(ctx context.Context) error {
	plan, err := deploy.NewPlan(deploy.NewInventory(ctx, r.project, 1), deploy.Request{Result: r.Result, Catalog: r.Catalog})
	if err == nil {
		_, err = plan.Apply(ctx, deploy.ApplyOptions{}) // it only creates, so there is nothing to back up
	}
	return err
}

func (r *rehearsal) rehearse(ctx context.Context, load load) error {
	failure, err := r.project.run(ctx, load, r.steps)
	if err != nil {
		return err
	}
	add := func(check Check) {
		check.Load = load.number
		r.report.Checks = append(r.report.Checks, check)
	}
	for _, skipped := range r.project.takeSkipped() {
		add(skipped)
	}
	if failure != nil {
		add(*failure)
	}
	var problems problem.List
	for _, file := range load.expected {
		check, err := r.checkExpected(ctx, file)
		problems.Add(problem.At(problem.Place(file.Path), err))
		add(check)
	}
	if len(r.Result.Splits) > 0 {
		failure, err := r.twin.run(ctx, load, r.steps)
		if problems.Add(err); failure != nil && r.project.failed == "" {
			failure.Name += ", with the original flows"
			add(*failure)
		}
	}
	for _, split := range r.Result.Splits {
		check, err := r.checkSplit(ctx, split)
		problems.Add(err)
		add(check)
	}
	return problems.Err()
}

func (r *rehearsal) checkExpected(ctx context.Context, file sandbox.RowFile) (Check, error) {
	check := Check{Name: file.Table, Against: r.relative(file.Path)}
	entity, err := r.Catalog.Entity(file.Table)
	if err != nil {
		return check, err
	}
	want, err := sandbox.ReadRows(file.Path, entity.Columns)
	if err != nil {
		return check, err
	}
	got, err := r.project.rows(ctx, file.Table)
	return check.judge(want, got, err), ctx.Err()
}

func (r *rehearsal) checkSplit(ctx context.Context, split generator.Split) (Check, error) {
	check := Check{Name: split.Chain.Name, Against: "the original flow " + split.Flow.Object.Name}
	target, err := r.Catalog.Object(split.Flow.Target.Entity.Name)
	if err != nil {
		return check, err
	}
	got, err := r.project.rows(ctx, target.Name)
	want, twinErr := r.twin.rows(ctx, target.Name)
	if err == nil {
		err = twinErr
	}
	if err == nil && len(got.Rows)+len(want.Rows) == 0 {
		err = untested{errors.New("no sample row reaches " + target.Name)}
	}
	return check.judge(want, got, err), ctx.Err()
}
