package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

// Env is what a query runs in.
type Env struct {
	// Lookup tells what a name in FROM stands for: a table, or else a view.
	Lookup func(name string) (*Table, *object.Entity, error)
	// Params have their defaults as values.
	Params []object.Parameter
	// Changes narrows tables that the query names itself, and not those behind a view.
	Changes map[string]Changes
	Now     time.Time
}

// Changes selects the rows of a table that a delta load reads.
type Changes struct {
	After       int64
	SkipDeleted bool
}

// compiler turns a resolved query into SQLite's dialect. The columns of every subselect are called c0, c1 and so on.
type compiler struct {
	statement
	db      *DB
	env     Env
	sources map[string]*source
	aliases map[*cqn.Input]string
	params  map[string]operand
	inView  bool
}

// source is a table, or a view with its resolved query. Both are nil while the view is being resolved.
type source struct {
	table  *Table
	view   *cqn.Resolved
	params []object.Parameter
}

func (db *DB) compiler(env Env) *compiler {
	return &compiler{db: db, env: env, sources: map[string]*source{}, aliases: map[*cqn.Input]string{}}
}

// compile gives the SQL and the columns of a query. A failure is kept for run.
func (c *compiler) compile(q *cqn.Query) (string, []cqn.Field) {
	resolved, err := c.resolve(q, c.env.Params)
	if err != nil {
		return c.fail(err), nil
	}
	c.params = c.bind(c.env.Params, nil)
	return c.query(resolved), resolved.Fields()
}

func (c *compiler) resolve(q *cqn.Query, params []object.Parameter) (*cqn.Resolved, error) {
	if err := refuseAssociations(q); err != nil {
		return nil, err
	}
	definitions := cqn.Definitions{Fields: c.fields}
	for _, param := range params {
		definitions.Params = append(definitions.Params, cqn.Field{Name: param.Name, Type: param.Type})
	}
	return cqn.Resolve(q, definitions)
}

func refuseAssociations(q *cqn.Query) (err error) {
	starts := []string{"$projection"}
	cqn.Visitor{
		Query: func(q *cqn.Query) {
			if q.Select != nil {
				starts = append(starts, q.Select.Associations...)
			}
		},
		Expr: func(e *cqn.Expr) {
			if e.Kind == cqn.KindRef && len(e.Path) > 1 && slices.Contains(starts, e.Path[0]) {
				err = Unsupportedf("the path %s", strings.Join(e.Path, "."))
			}
		},
	}.Walk(q)
	return err
}

// fields gives a view the types that its query computes, which its definition only declares.
func (c *compiler) fields(name string) ([]cqn.Field, error) {
	found, seen := c.sources[name]
	if !seen {
		found = new(source)
		c.sources[name] = found
		if err := c.open(name, found); err != nil {
			return nil, err
		}
	}
	switch {
	case found.table != nil:
		return found.table.Columns, nil
	case found.view != nil:
		return found.view.Fields(), nil
	case name == cqn.Dummy:
		return nil, nil
	}
	return nil, fmt.Errorf("the view %s reads itself", name)
}

func (c *compiler) open(name string, into *source) error {
	table, view, err := c.env.Lookup(name)
	switch {
	case err != nil && name == cqn.Dummy:
		return nil
	case err != nil:
		return err
	case table != nil:
		into.table = table
		return c.db.ensure(table)
	}
	q, err := QueryOf(view)
	if err == nil {
		into.params = view.Params
		into.view, err = c.resolve(q, view.Params)
	}
	return err
}

// QueryOf gives the query of a view or transform, or says that the sandbox cannot run it.
func QueryOf(entity *object.Entity) (*cqn.Query, error) {
	if entity.Script != "" {
		return nil, Unsupportedf("SQLScript (in %s)", entity.Name)
	}
	if !entity.Tree.Exists() {
		return nil, Unsupportedf("%s, which has no query tree", entity.Name)
	}
	q, err := entity.Query()
	if err != nil {
		return nil, Unsupportedf("%s: %v", entity.Name, err)
	}
	return q, nil
}

// bind gives each parameter its argument or its default. One with neither fails where it is used.
func (c *compiler) bind(params []object.Parameter, in *cqn.Input) map[string]operand {
	bound := map[string]operand{}
	for _, param := range params {
		if param.Default != nil {
			bound[param.Name] = c.cast(operand{literal(*param.Default), textType}, param.Type)
		}
		if in == nil {
			continue
		}
		if i := slices.IndexFunc(in.Source.Args, func(arg cqn.NamedArg) bool { return arg.Name == param.Name }); i >= 0 {
			bound[param.Name] = c.cast(c.value(in.Args[i]), param.Type)
		}
	}
	return bound
}

func (c *compiler) query(r *cqn.Resolved) string {
	if r.Query.Set != nil {
		return c.set(r)
	}
	s := r.Query.Select
	from := c.input(r.From)
	columns := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		columns[i] = fmt.Sprintf("%s AS c%d", c.value(column.Node).sql, i)
	}
	text := "SELECT "
	if s.Distinct {
		text += "DISTINCT "
	}
	text += strings.Join(columns, ", ") + " FROM " + from
	if r.Where != nil {
		c.index(r.Where)
		text += " WHERE " + c.condition(r.Where)
	}
	if len(r.GroupBy) > 0 {
		text += " GROUP BY " + joinEach(r.GroupBy, c.key)
	}
	if r.Having != nil {
		text += " HAVING " + c.condition(r.Having)
	}
	return text + c.orderBy(r.OrderBy, r) + c.limit(s.Limit)
}

func (c *compiler) set(r *cqn.Resolved) string {
	set := r.Query.Set
	op := strings.ToUpper(strings.Replace(set.Op, "minus", "except", 1))
	if set.All {
		op += " ALL"
	}
	if !slices.Contains([]string{"UNION", "UNION ALL", "EXCEPT", "INTERSECT"}, op) {
		return c.fail(Unsupportedf("%s", op))
	}
	branches := make([]string, len(r.Branches))
	for i, branch := range r.Branches {
		branches[i] = c.widened(branch, func(i int) cqn.Type { return r.Columns[i].Type })
	}
	for _, key := range r.OrderBy {
		if positionOf(key.Node, r) < 0 {
			return c.fail(Unsupportedf("a set operation that is ordered by an expression"))
		}
	}
	return strings.Join(branches, " "+op+" ") + c.orderBy(r.OrderBy, r) + c.limit(set.Limit)
}

// widened is a query whose columns compare with those of other types.
func (c *compiler) widened(r *cqn.Resolved, typeAt func(position int) cqn.Type) string {
	columns := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		name := fmt.Sprint("c", i)
		columns[i] = c.widen(operand{name, column.Type}, typeAt(i)) + " AS " + name
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM (" + c.query(r) + ")"
}

func positionOf(n *cqn.Node, r *cqn.Resolved) int {
	return slices.IndexFunc(r.Columns, func(column cqn.Output) bool { return column.Node == n })
}

// key keeps SQLite from taking a constant for the position of a column.
func (c *compiler) key(n *cqn.Node) string {
	if n.Op == cqn.OpColumn {
		return c.value(n).sql
	}
	return "coalesce(" + c.value(n).sql + ", NULL)"
}

// orderBy needs no help with NULL: both engines put it first when ascending. r is nil within a window.
func (c *compiler) orderBy(keys []cqn.SortKey, r *cqn.Resolved) string {
	if len(keys) == 0 {
		return ""
	}
	return " ORDER BY " + joinEach(keys, func(key cqn.SortKey) string {
		var text string
		if r != nil && positionOf(key.Node, r) >= 0 {
			text = fmt.Sprint(positionOf(key.Node, r) + 1)
		} else {
			text = c.key(key.Node)
		}
		if key.Descending {
			text += " DESC"
		}
		return text + map[string]string{"first": " NULLS FIRST", "last": " NULLS LAST"}[strings.ToLower(key.Nulls)]
	})
}

func (c *compiler) limit(limit *cqn.Limit) string {
	if limit == nil {
		return ""
	}
	text := " LIMIT " + c.widen(c.constant(limit.Rows), integerType)
	if limit.Offset != nil {
		text += " OFFSET " + c.widen(c.constant(*limit.Offset), integerType)
	}
	return text
}

// constant is an expression that stands outside any SELECT, such as a column's default.
func (c *compiler) constant(e cqn.Expr) operand {
	q := &cqn.Query{Select: &cqn.Select{Columns: []cqn.Column{{Expr: e}}, From: &cqn.Source{Name: cqn.Dummy}}}
	resolved, err := cqn.Resolve(q, cqn.Definitions{Lenient: true})
	if err != nil {
		return operand{sql: c.fail(err)}
	}
	return c.value(resolved.Columns[0].Node)
}

func (c *compiler) input(in *cqn.Input) string {
	if join := in.Source.Join; join != nil {
		left, right := c.input(in.Left), c.input(in.Right)
		if in.Right.Source.Join != nil {
			right = "(" + right + ")"
		}
		kind := map[string]string{"inner": "", "cross": "", "left": " LEFT", "right": " RIGHT", "full": " FULL"}
		word, known := kind[strings.TrimSpace(join.Kind)]
		if !known {
			return c.fail(Unsupportedf("a join of the kind %q", join.Kind))
		}
		on := "1"
		if in.On != nil {
			on = c.condition(in.On)
		}
		return left + word + " JOIN " + right + " ON " + on
	}
	var text string
	switch found := cmp.Or(c.sources[in.Source.Name], new(source)); {
	case in.Query != nil:
		text = c.query(in.Query)
	case found.table != nil:
		text = c.scan(found.table)
	case found.view != nil:
		params, inView := c.params, c.inView
		c.params, c.inView = c.bind(found.params, in), true
		text = c.query(found.view)
		c.params, c.inView = params, inView
	default:
		text = "SELECT 'X' AS c0" // DUMMY
	}
	if c.aliases[in] == "" {
		c.aliases[in] = fmt.Sprint("i", len(c.aliases))
	}
	return "(" + text + ") AS " + c.aliases[in]
}

func (c *compiler) scan(table *Table) string {
	columns := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = fmt.Sprintf("%s AS c%d", identifier(column.Name), i)
	}
	text := "SELECT " + strings.Join(columns, ", ") + " FROM " + table.identifier()
	if changes, narrowed := c.env.Changes[table.Name]; narrowed && !c.inView {
		text += fmt.Sprintf(" WHERE %s > %d", tickColumn, changes.After)
		if changes.SkipDeleted {
			text += " AND NOT " + isDeleted(identifier(table.ChangeType))
		}
	}
	return text
}

// index indexes the stored columns that a filter looks values up in. Without that, each of 200 partitions would read
// the whole table, and a correlated subselect would read it once for every row.
func (c *compiler) index(filter *cqn.Node) {
	isOwn := func(n *cqn.Node) bool { return n.Binding != nil && n.Binding.Outer == 0 }
	filter.Walk(func(n *cqn.Node) bool {
		if !n.Not && (n.Op == cqn.OpCompare && n.Text != "<>" || n.Op == cqn.OpIn || n.Op == cqn.OpBetween) {
			for i, side := range n.Args[:2] {
				if isOwn(side) && !n.Args[1-i].Contains(isOwn) {
					c.indexOrigins(side.Origins())
				}
			}
		}
		return n.Op == cqn.OpAnd || n.Op == cqn.OpOr
	})
}

func (c *compiler) indexOrigins(origins []cqn.Origin) {
	for _, origin := range origins {
		if origin.Computed || origin.Input == nil {
			continue
		}
		if found := c.sources[origin.Input.Source.Name]; found.view != nil {
			c.indexOrigins(found.view.Origins(found.view.Position(origin.Column)))
		} else if found.table != nil {
			if err := c.db.index(found.table, origin.Column); err != nil {
				c.fail(err)
			}
		}
	}
}

func joinEach[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}
