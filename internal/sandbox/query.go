package sandbox

import (
	"context"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/sandbox/engine"
)

// Query runs a query, and leaves both it and the folder as they are. A source with delta capture gives all its rows.
func (s *Sandbox) Query(ctx context.Context, q *cqn.Query, params ...object.Parameter) (Table, error) {
	return s.read(ctx, func() (*cqn.Query, []object.Parameter, error) {
		own, err := cqn.Decode(gjson.ParseBytes(q.JSON()))
		return own, withBridgeValues(slices.Clone(params)), err
	})
}

// Rows gives all rows of a table or view, sorted by its columns from left to right. X gives the active rows of a table
// with delta capture, and X_Delta all of them.
func (s *Sandbox) Rows(ctx context.Context, name string) (Table, error) {
	return s.Preview(ctx, name, -1)
}

// Preview is Rows with a limit, where -1 is none. For a flow it gives the rows that a full load would bring to the target.
func (s *Sandbox) Preview(ctx context.Context, name string, limit int) (Table, error) {
	return s.read(ctx, func() (*cqn.Query, []object.Parameter, error) {
		q := selectAll(name)
		q.Select.Limit = &cqn.Limit{Rows: cqn.Number(strconv.Itoa(limit))}
		var flow *object.Flow
		var err error
		switch item := s.shelf.objects[name]; {
		case item != nil && item.Type == object.DataFlow:
			_, q.Select.From.Query, err = readDataFlow(item.Object)
		case item != nil && item.Type == object.TransformationFlow:
			if flow, err = item.Flow(); err == nil {
				q.Select.From.Query, err = inputOf(flow)
				return q, parametersOf(flow), err
			}
		default:
			var entity *object.Entity
			if entity, err = s.entity(name); err == nil {
				for i := range entity.Columns {
					q.Select.OrderBy = append(q.Select.OrderBy, cqn.Order{Expr: cqn.Number(strconv.Itoa(i + 1))})
				}
			}
		}
		return q, nil, err
	})
}

// read sees the sample files as they are now, yet writes nothing to the folder.
func (s *Sandbox) read(ctx context.Context, prepare func() (*cqn.Query, []object.Parameter, error)) (Table, error) {
	mode := engine.Try
	if s.dir == "" {
		mode = engine.Write // keeps the indexes
	}
	var result Table
	err := s.transact(ctx, mode, func() error {
		if err := s.refresh(ctx); err != nil {
			return err
		}
		q, params, err := prepare()
		if err == nil {
			env := s.env()
			env.Params = params
			result, err = s.db.Query(ctx, q, env)
		}
		return err
	})
	return result, err
}
