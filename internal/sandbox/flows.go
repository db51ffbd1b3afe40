package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/space"
)

// Unsupported is the error for what the sandbox cannot run, such as SQLScript, Python or a function that it lacks.
type Unsupported = engine.Unsupported

// RunFlow runs one transformation flow or data flow, as the editor's Run button does, and gives the reason where it fails.
func (s *Sandbox) RunFlow(ctx context.Context, name string) error {
	task := object.TaskFor(object.TransformationFlow, name)
	var id space.LogID
	err := s.transact(ctx, engine.Write, func() error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		if item := s.shelf.objects[name]; item != nil && item.Type == object.DataFlow {
			task = object.TaskFor(item.Type, name)
		}
		c := callOn("run", task.Type(), name)
		if _, err := s.findDeployed(c, task.Type(), name); err != nil {
			return err
		}
		last, err := s.runsOf(name, 1)
		if err = errors.Join(err, checkIdle(c, last)); err == nil {
			id, err = s.openLog(0, 0, task)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.runTask(ctx, id, task, nil, nil)
}

// execute does the work of any task but a chain, and says what it did.
func (s *Sandbox) execute(ctx context.Context, task object.Task) (string, error) {
	t := task.Type()
	if t == object.ReplicationFlow || task != object.TaskFor(t, task.Object) {
		return "", engine.Unsupportedf("the task %s/%s", task.Application, task.Activity)
	}
	item, err := s.findDeployed(callOn("run", t, task.Object), t, task.Object)
	if err != nil {
		return "", err
	}
	var rows int64
	switch t {
	case object.TransformationFlow:
		rows, err = s.runTransformationFlow(ctx, item)
	case object.DataFlow:
		rows, err = s.runDataFlow(ctx, item)
	case object.View:
		// Views are always computed afresh here, so persisting one only shows that it runs.
		var result Table
		result, err = s.db.Query(ctx, selectAll(item.Name), s.env())
		rows = int64(len(result.Rows))
	default:
		writer, _, err := s.writer(item.Name)
		if err != nil {
			return "", err
		}
		return "all rows deleted", writer.Empty(ctx)
	}
	return problem.Count(int(rows), "row") + " processed", err
}

func selectAll(name string) *cqn.Query {
	return &cqn.Query{Select: &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Word("*")}}, From: &cqn.Source{Name: name}}}
}

func (s *Sandbox) runTransformationFlow(ctx context.Context, item *saved) (int64, error) {
	if err := s.shelf.checkFlow(item); err != nil {
		return 0, err
	}
	flow, err := item.Flow()
	if err != nil {
		return 0, err
	}
	q, err := inputOf(flow)
	if err != nil {
		return 0, err
	}
	env := s.env()
	env.Params = parametersOf(flow)
	writer, target, err := s.writer(flow.Target.Entity.Name)
	if err != nil {
		return 0, err
	}
	readsChanges, err := s.narrowToChanges(flow, &env)
	if err != nil {
		return 0, err
	}
	if flow.Truncate {
		if err := writer.Empty(ctx); err != nil {
			return 0, err
		}
	}
	mappings := flow.Mappings
	if !readsChanges { // Datasphere then marks every row as inserted
		mappings = slices.DeleteFunc(mappings, func(m object.Mapping) bool { return m.Target == target.ChangeType })
	}
	return writer.Load(ctx, q, env, mappings, engine.Upsert)
}

// inputOf gives the rows that reach a flow's target.
func inputOf(flow *object.Flow) (*cqn.Query, error) {
	if len(flow.Others) > 0 {
		return nil, engine.Unsupportedf("the operator %s (in %s)", flow.Others[0].Component, flow.Object.Name)
	}
	if !flow.Input.IsTransform() {
		return selectAll(flow.Input.Entity.Name), nil
	}
	transform := *flow.Input.Entity
	transform.Name = flow.Object.Name
	return engine.QueryOf(&transform)
}

// parametersOf merges the flow's parameters with its transform's types.
func parametersOf(flow *object.Flow) []object.Parameter {
	params := slices.Clone(flow.Input.Entity.Params)
	for _, param := range flow.Parameters {
		if i := slices.IndexFunc(params, func(p object.Parameter) bool { return p.Name == param.Name }); i < 0 {
			params = append(params, param)
		} else if param.Default != nil {
			params[i].Default = param.Default
		}
	}
	return withBridgeValues(params)
}

// withBridgeValues fills the parameters that the tenant would. The sandbox's own watermark does their work.
func withBridgeValues(params []object.Parameter) []object.Parameter {
	for i, param := range params {
		if object.IsBridgeParameter(param.Name) {
			params[i].Type, params[i].Default = cqn.Type{Name: "cds.String"}, new("")
		}
	}
	return params
}

// narrowToChanges makes a delta flow read what changed since its watermark, and moves that on. It reports whether
// the flow has a source with changes at all.
func (s *Sandbox) narrowToChanges(flow *object.Flow, env *engine.Env) (readsChanges bool, err error) {
	env.Changes = map[string]engine.Changes{}
	for _, name := range flow.Sources() {
		table, _, _ := s.lookup(name) // running the query words a missing source
		if table == nil || table.ChangeType == "" {
			continue
		}
		if readsChanges = true; !flow.Delta {
			continue
		}
		var watermark int64
		key := []any{flow.Object.Name, name}
		if err := s.db.Get("SELECT tick FROM watermark WHERE flow = ? AND source = ?", key, &watermark); err != nil {
			return false, err
		}
		env.Changes[name] = engine.Changes{After: watermark, SkipDeleted: watermark == 0 && !s.options.FirstLoadCarriesDeletes}
		if err := s.db.Exec("REPLACE INTO watermark SELECT ?, ?, tick FROM clock", key...); err != nil {
			return false, err
		}
	}
	return readsChanges, nil
}

func readDataFlow(o object.Object) (*object.Graph, *cqn.Query, error) {
	graph, err := o.Graph()
	if err != nil {
		return nil, nil, err
	}
	q, err := graph.Query(hanasql.ParseExpr)
	if errors.Is(err, object.ErrOpaque) {
		err = engine.Unsupportedf("a data flow: %v", err)
	}
	return graph, q, err
}

func (s *Sandbox) runDataFlow(ctx context.Context, item *saved) (int64, error) {
	graph, q, err := readDataFlow(item.Object)
	if err != nil {
		return 0, err
	}
	writer, target, err := s.writer(graph.Target.Table())
	if err != nil {
		return 0, err
	}
	if target.ChangeType != "" {
		return 0, fmt.Errorf("a data flow cannot write to %s, which captures delta", graph.Target.Table())
	}
	var mappings []object.Mapping
	for _, column := range q.Select.Columns {
		mappings = append(mappings, object.Mapping{Source: column.Name(), Target: column.Name()})
	}
	action := engine.Insert
	switch {
	case graph.Mode == object.Delete:
		action = engine.Delete
	case graph.Mode == object.Truncate:
		if err := writer.Empty(ctx); err != nil {
			return 0, err
		}
	case graph.Upsert:
		action = engine.UpsertEach
	}
	return writer.Load(ctx, q, s.env(), mappings, action)
}
