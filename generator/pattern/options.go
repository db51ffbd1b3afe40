package pattern

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Option is what the user wrote for one option: a value, a list, or `key: value` lines, in their order.
type Option struct {
	Place   problem.Place
	Entries []Entry
	// Keyed is set for `key: value` lines.
	Keyed bool
}

// Entry is one value of an option.
type Entry struct {
	Place     problem.Place
	Key, Text string
}

// values gives all that the template may print: its tables, and its options as their declared types.
func (f *filling) values() (map[string]any, error) {
	inputs := make([]Table, len(f.Step.Inputs))
	for i, name := range f.Step.Inputs {
		entity, err := f.env.Catalog.Entity(name)
		if err != nil {
			return nil, err
		}
		inputs[i] = tableOf(entity)
	}
	f.input, f.read = inputs[0], map[string]any{"input": inputs[0], "inputs": inputs, "output": Table{name: generator.TableOf(f.Step.Output)}}
	f.named = map[string]string{}
	if err := f.checkOptionNames(); err != nil {
		return nil, err
	}
	var problems problem.List
	for _, d := range f.options {
		value, err := f.readOption(d)
		f.read[d.name] = value
		problems.Add(err)
	}
	return f.read, problems.Err()
}

func (f *filling) checkOptionNames() error {
	var known []string
	for _, d := range f.options {
		known = append(known, d.name)
	}
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(f.Options)) {
		if len(known) == 0 {
			return problem.New("%s has no options; remove them", f.name)
		} else if !slices.Contains(known, name) {
			problems.Add(problem.At(f.Options[name].Place, notOneOf(name, "an option of "+f.name, known)))
		}
	}
	return problems.Err()
}

// fault words a problem with an option. Without a place, it gets the step's.
func fault(place problem.Place, option string, err error) error {
	var problems problem.List
	for _, each := range problem.Split(err) {
		if !problem.Is(each) {
			return err
		}
		problems.Add(place.Errorf("option %s: %w", option, each))
	}
	return problems.Err()
}

func (f *filling) readOption(d declaration) (any, error) {
	option, given := f.Options[d.name]
	entries := d.entries(f.Options, f.Step.Output)
	switch isMap := d.key.name != ""; {
	case !given && d.initial == inputKey:
		if keys := f.input.Keys(); len(keys) > 0 {
			return keys, nil
		}
		return nil, problem.New("%s has no key, so %s needs the option %s; add %s", f.input.name, f.name, d.name, d.form())
	case len(entries) == 0 && d.optional:
		return collect(d, nil), nil
	case len(entries) == 0:
		return nil, option.Place.Errorf("%s needs the option %s; give it %s", f.name, d.name, d.form())
	case !d.several && len(entries) > 1, option.Keyed && !isMap, isMap && !option.Keyed && !namedByKey(d.item):
		return nil, option.Place.Errorf("option %s takes %s; write it so", d.name, d.form())
	}
	var problems problem.List
	var items []any
	seen := map[string]bool{}
	for _, entry := range entries {
		item, identity, err := f.readEntry(d, entry, option.Keyed)
		if err == nil && item != nil && seen[identity] {
			err = problem.New("%s is listed twice; keep one", identity)
		}
		if seen[identity] = err == nil; !problems.Add(fault(entry.Place, d.name, err)) {
			items = append(items, item)
		}
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return collect(d, items), nil
}

// namedByKey reports whether a map with such values may be written as a list of its keys.
func namedByKey(item kind) bool { return item.name == "name" || item.name == "text" }

// readEntry also gives what tells the entry from the option's others.
func (f *filling) readEntry(d declaration, entry Entry, keyed bool) (item any, identity string, err error) {
	if d.key.name == "" {
		item, err = readers[d.item.name](f, d, d.item, entry.Text)
		if column, isColumn := item.(Column); isColumn {
			return item, column.String(), err
		}
		return item, fmt.Sprint(item), err
	}
	if !keyed {
		if entry.Key = entry.Text; d.item.name == "name" {
			entry.Text = generator.Name(object.LocalTable, entry.Key, "")
		}
	}
	var pair Pair
	if pair.Key, err = readers[d.key.name](f, d, d.key, entry.Key); err == nil {
		pair.Value, err = readers[d.item.name](f, d, d.item, entry.Text)
	}
	return pair, fmt.Sprint(pair.Key), err
}

// collect gives an option's items the type that templates work with.
func collect(d declaration, items []any) any {
	switch {
	case !d.several && len(items) == 0:
		return nil
	case !d.several:
		return items[0]
	case d.key.name == "" && slices.Contains([]string{"column", "name", "order"}, d.item.name):
		columns, _ := listOf(items...) // they are columns
		return columns
	}
	return List(items)
}

// claim keeps two options from giving one name to different columns, or to different tables.
func (f *filling) claim(what, name, option string) error {
	key := what + strings.ToUpper(name)
	if other, taken := f.named[key]; taken {
		return problem.New("%q is the name of a %s already, by the option %s; choose another", name, what, other)
	}
	f.named[key] = option
	return nil
}
