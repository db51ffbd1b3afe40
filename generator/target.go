package generator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Load is what one flow asks of the table that it fills.
type Load struct {
	Flow  string
	Table string
	// Label and Place are for a table that has to be created.
	Label string
	Place problem.Place
	// Columns are what the flow yields, with its keys marked. They may include the two of delta capture.
	Columns []cqn.Field
	// Keys are the user's choice, and replace the marks in Columns.
	Keys  []string
	Delta bool
	// Truncate is the user's choice; nil leaves it to Fill.Truncate.
	Truncate *bool
	// Replace says that the table should hold the latest result alone, even where it has keys.
	Replace bool
	// ReadsTarget says that the flow reads the table that it fills.
	ReadsTarget bool
}

// Targets settles the tables that the flows of one project section fill. Add every load first, in the order
// that Order gives; only then ask a Fill anything, since a later load may add columns to the same table.
// Problems come without a place, unless they are about another load.
type Targets struct {
	env    Env
	byName map[string]*target
	order  []*target
	// spelling has the names of the space's tables and views, by their upper case.
	spelling map[string]string
}

type target struct {
	name   string
	entity *object.Entity // the one that is written
	ours   bool
	fresh  *Table // nil where the space has the table
	table  Generated
	loads  []*Load
}

// Fill is one load of a table.
type Fill struct {
	targets *Targets
	target  *target
	load    *Load
}

// KeysError and DeltaError are in those problems of Add that are about the load's keys, or its being a delta load.
type (
	KeysError  struct{ error }
	DeltaError struct{ error }
)

func keysProblem(format string, args ...any) error {
	return problem.New("%w", KeysError{fmt.Errorf(format, args...)})
}

// Filled records, for the sections that follow, each table that a project's flows fill.
type Filled map[string]filler

type filler struct {
	flow           string
	place          problem.Place
	emptiesUnasked bool
	// ours is as in target, and keysNamed tells that the user has chosen the table's keys.
	ours, keysNamed bool
}

// NewTargets starts with no loads.
func NewTargets(env Env) *Targets {
	if env.Filled == nil {
		env.Filled = Filled{}
	}
	return &Targets{env: env, byName: map[string]*target{}}
}

// Add finds the load's table. One that is missing is created, and one that carries our mark gains the columns
// that it lacks; either is in the catalog from now on. Any other table is used as it is.
func (t *Targets) Add(load Load) (Fill, error) {
	table, err := t.find(&load)
	if err != nil {
		return Fill{}, err
	}
	columns, err := keyedColumns(load, table)
	if err != nil {
		return Fill{}, err
	}
	if err := table.admit(load, columns); err != nil {
		return Fill{}, err
	}
	if err := t.checkSharing(table, load); err != nil {
		return Fill{}, err
	}
	if table.ours {
		if err := table.extend(columns, load.Delta); err != nil {
			return Fill{}, err
		}
		t.env.Catalog.Add(table.table.Object)
		if table.entity, err = written(t.env.Catalog, table.name); err != nil {
			return Fill{}, err
		}
	}
	if t.byName[table.name] == nil {
		t.byName[table.name], t.order = table, append(t.order, table)
	}
	table.loads = append(table.loads, &load)
	return Fill{t, table, &load}, nil
}

// checkSharing refuses a further load into a table whose keys dspgen has inferred. Such a key tells one flow's
// rows apart, but not from another flow's, which would overwrite them.
func (t *Targets) checkSharing(table *target, load Load) error {
	first, shared := t.env.Filled[table.name]
	if !shared && len(table.loads) > 0 {
		first = filler{flow: table.loads[0].Flow, ours: table.ours, keysNamed: len(table.loads[0].Keys) > 0}
	}
	if !first.ours || first.keysNamed && len(load.Keys) > 0 || len(cqn.KeyNames(table.entity.Columns)) == 0 {
		return nil
	}
	return keysProblem("%s and %s both fill %s, where rows with the same key (%s) replace each other; "+
		"name the keys for both flows, with a column that tells their rows apart if they can overlap",
		first.flow, load.Flow, table.name, strings.Join(cqn.KeyNames(table.entity.Columns), ", "))
}

// Check reports what is wrong with filling the table from any source.
func (t *Targets) Check(table string) error {
	_, err := t.find(&Load{Table: table, Flow: "another flow"})
	return err
}

// Tables gives the tables that are ours, each once.
func (t *Targets) Tables() []Generated {
	var tables []Generated
	for _, table := range t.order {
		if table.ours {
			tables = append(tables, table.table)
		}
	}
	return tables
}

func (t *Targets) find(load *Load) (*target, error) {
	existing, found, err := t.env.Catalog.Find(load.Table)
	switch {
	case err != nil:
		return nil, err
	case !found:
		fresh := &Table{Name: load.Table, Label: load.Label, Owner: t.env.Owner, Place: load.Place}
		return &target{name: load.Table, ours: true, fresh: fresh}, t.checkNewName(load.Table)
	case t.byName[existing.Name] != nil:
		return t.byName[existing.Name], nil
	case existing.Type != object.LocalTable:
		return nil, problem.New("%s is a %s, and a flow can only fill a local table; name one, or a new table", existing.Name, existing.Type.Noun())
	}
	earlier, shared := t.env.Filled[existing.Name]
	if earlier.emptiesUnasked {
		return nil, earlier.place.Errorf("%s would empty %s, which %s also fills; say whether it should, with truncate", earlier.flow, existing.Name, load.Flow)
	}
	table := &target{
		name:  existing.Name,
		ours:  !shared && t.env.Owner.Owns(existing.Name, existing.Label()),
		table: Generated{Object: existing, Owner: t.env.Owner, Place: load.Place},
	}
	table.entity, err = written(t.env.Catalog, existing.Name)
	return table, err
}

func (t *Targets) checkNewName(name string) error {
	if t.spelling == nil {
		names, err := t.env.Catalog.Names(object.LocalTable, object.RemoteTable, object.View)
		if err != nil {
			return err
		}
		t.spelling = make(map[string]string, len(names))
		for _, known := range names {
			t.spelling[strings.ToUpper(known)] = known
		}
	}
	if twin, taken := t.spelling[strings.ToUpper(name)]; taken && twin != name {
		return problem.New("%q differs from %s only in letter case; write %s, or choose another name", name, twin, twin)
	}
	if !IsLegalName(object.LocalTable, name) {
		names, err := t.env.Catalog.Names(object.LocalTable)
		if advice := problem.DidYouMean(name, names); advice != "" {
			return problem.New("%q cannot be the name of a table%s", name, advice)
		}
		return cmp.Or(err, CheckName(object.LocalTable, name))
	}
	if stem, found := strings.CutSuffix(name, object.DeltaSuffix); found {
		return problem.New("%q was not found, and delta capture reserves such names; write %s", name, stem)
	}
	t.spelling[strings.ToUpper(name)] = name
	return nil
}

func written(catalog *object.Catalog, name string) (*object.Entity, error) {
	entity, err := catalog.Entity(name)
	if err != nil || !entity.CapturesDelta() {
		return entity, err
	}
	return DeltaEntity(catalog, entity)
}

// DeltaEntity gives X_Delta for either half of a table with delta capture. An export may hold X alone.
func DeltaEntity(catalog *object.Catalog, table *object.Entity) (*object.Entity, error) {
	if table.Changes != nil {
		return table, nil
	}
	if delta, err := catalog.FindEntity(table.DeltaTable); delta != nil || err != nil {
		return delta, err
	}
	return &object.Entity{
		Name: table.DeltaTable, Label: table.Label, Object: table.Object, Type: table.Type,
		Columns: slices.Concat(table.Columns, changeColumns),
		Changes: &object.ChangeColumns{Type: object.ChangeType, Date: object.ChangeDate},
	}, nil
}

// Entity is the entity to write: X_Delta for a table with delta capture.
func (f Fill) Entity() *object.Entity { return f.target.entity }

// Ours reports whether dspgen creates or created the table.
func (f Fill) Ours() bool { return f.target.ours }

// Mappings maps the load's columns to the table's by name, in any letter case where that is unambiguous.
// It also names the load's columns that the table lacks.
func (f Fill) Mappings() (mappings []object.Mapping, left []string) {
	return MapByName(f.load.Columns, f.target.entity)
}

// MapByName is Fill.Mappings for a table that is not filled, such as one that a flow deletes from.
func MapByName(columns []cqn.Field, table *object.Entity) (mappings []object.Mapping, left []string) {
	index := IndexColumns(table.Columns)
	for _, column := range columns {
		i, found := index.Find(column.Name)
		if changes := table.Changes; !found && changes != nil {
			i = slices.IndexFunc(table.Columns, func(c cqn.Field) bool { return changes.Standard(c.Name) == column.Name })
			found = i >= 0
		}
		if !found {
			left = append(left, column.Name)
			continue
		}
		name := table.Columns[i].Name
		if name != column.Name && slices.ContainsFunc(columns, func(c cqn.Field) bool { return c.Name == name }) {
			left = append(left, column.Name)
			continue
		}
		mappings = append(mappings, object.Mapping{Source: column.Name, Target: name})
	}
	return mappings, left
}

// CheckUnique refuses to upsert rows that may share a key of the table, unless the user has named its keys.
// apart are columns of the load that provably tell its rows apart; there may be none.
func (f Fill) CheckUnique(apart []string) error {
	keys := cqn.KeyNames(f.target.entity.Columns)
	if len(keys) == 0 || len(f.load.Keys) > 0 || len(apart) > 0 && allAmong(apart, keys) {
		return nil
	}
	return keysProblem("rows of %s may have the same key (%s) in %s, and all but one would be lost; if they cannot, or that is meant, name those keys for the flow",
		f.load.Flow, strings.Join(keys, ", "), f.target.name)
}

// Truncate decides whether the flow empties its table first. Unasked, it does so only where the table is ours, no
// other load fills it, and the rows would else be doubled or should be replaced. A choice that doubles rows is refused.
func (f Fill) Truncate() (bool, error) {
	table, load := f.target, f.load
	keyed := len(cqn.KeyNames(table.entity.Columns)) > 0
	truncate := table.ours && len(table.loads) == 1 && !table.entity.CapturesDelta() && !load.ReadsTarget && (load.Replace || !keyed)
	if load.Truncate != nil {
		truncate = *load.Truncate
	}
	f.targets.env.Filled[table.name] = filler{load.Flow, load.Place, truncate && load.Truncate == nil, table.ours, len(load.Keys) > 0}
	switch {
	case truncate && table.entity.CapturesDelta():
		return false, problem.New("%s has delta capture, so a flow cannot empty it; leave out truncate", table.name)
	case truncate && load.ReadsTarget:
		return false, problem.New("%s reads %s, so it cannot empty it first; leave out truncate", load.Flow, table.name)
	case truncate || keyed:
		return truncate, nil
	}
	advice := "set truncate to yes, or give the table a key"
	if table.fresh != nil && (len(table.loads) > 1 || load.ReadsTarget) {
		advice = "name its keys"
	} else if len(table.loads) > 1 {
		advice = "give the table a key, since several flows fill it"
	}
	return false, problem.New("%s has no key, so each run of %s would add its rows again; %s", table.name, load.Flow, advice)
}
