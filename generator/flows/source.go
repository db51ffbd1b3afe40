package flows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// findSource sets the entity to read and the FROM clause, and reports whether the source's columns are known.
func (b *builder) findSource(d *draft) bool {
	source, err := b.env.Catalog.Entity(d.Source)
	if errors.Is(err, object.ErrUnknown) {
		if b.unsettled[generator.TableOf(d.Source)] {
			return false
		}
		if d.template != nil && d.template.source == d.Source {
			source, err = d.template.sourceAsRead(), nil
		}
	}
	if b.fault(d.row, sourceColumn, err) {
		return false
	}
	if source.Type == object.RemoteTable && !isShared(source) {
		b.fault(d.row, sourceColumn, problem.New("%s is a remote table, and a transformation flow reads only those that a BW bridge space shares; load it under `data_flows:`", source.Name))
	}
	if d.source, err = b.halfToRead(d, source); b.fault(d.row, sourceColumn, err) {
		return false
	}
	d.from = &cqn.Source{Name: d.source.Name}
	if d.template != nil {
		d.template.passParameters(d.from, d.source)
	}
	b.passDefaults(d)
	b.checkDeltaSource(d)
	return true
}

func isShared(source *object.Entity) bool { return strings.Contains(source.Name, ".") }

// halfToRead picks X_Delta for a delta load, and X for a full one, which would else bring deleted rows back.
func (b *builder) halfToRead(d *draft, source *object.Entity) (*object.Entity, error) {
	switch {
	case d.delta && source.CapturesDelta():
		return generator.DeltaEntity(b.env.Catalog, source)
	case source.Changes != nil && source.Object != source.Name:
		b.note("%s reads %s, the active records of %s, since it is a full load.", d.name, source.Object, source.Name)
		return b.env.Catalog.Entity(source.Object)
	}
	return source, nil
}

// passDefaults gives each input parameter that no template fills its default.
func (b *builder) passDefaults(d *draft) {
	for _, parameter := range d.source.Params {
		switch {
		case slices.ContainsFunc(d.from.Args, func(arg cqn.NamedArg) bool { return arg.Name == parameter.Name }):
		case parameter.Default != nil && (!d.delta || !object.IsBridgeParameter(parameter.Name)):
			d.from.Args = append(d.from.Args, cqn.NamedArg{Name: parameter.Name, Value: cqn.String(*parameter.Default)})
		default:
			if d.Template == "" || d.template != nil {
				b.fault(d.row, templateColumn, problem.New("%s needs the input parameter %s; under Template, name a flow that passes it to its source", d.source.Name, parameter.Name))
			}
			return
		}
	}
}

func (b *builder) checkDeltaSource(d *draft) {
	needsParameters := slices.ContainsFunc(d.source.Params, func(p object.Parameter) bool { return object.IsBridgeParameter(p.Name) })
	bridge := d.template != nil && d.template.flow.ReadsBridge()
	var err error
	switch {
	case bridge && !needsParameters && !isShared(d.source):
		b.fault(d.row, templateColumn, problem.New("%s reads from BW bridge, and %s is not a table that a bridge space shares; name another template, or none", d.Template, d.source.Name))
	case !d.delta || d.source.Changes != nil || bridge || needsParameters || d.Template != "" && d.template == nil:
	case d.source.Type == object.View:
		err = problem.New("%s is a view, and delta comes only from a table; load it in full", d.source.Name)
	case d.source.Type == object.RemoteTable:
		err = problem.New("a delta from %s needs the bridge's parameters; build one such flow in the editor, and name it under Template", d.source.Name)
	default:
		err = problem.New("%s has no delta capture, which a delta load needs; load it in full", d.source.Name)
	}
	d.deltaRefused = b.fault(d.row, loadColumn, err)
}

func (b *builder) note(format string, args ...any) {
	b.result.Notes = append(b.result.Notes, fmt.Sprintf(format, args...))
}
