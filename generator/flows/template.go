package flows

import (
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// template is a user's flow that reads one source row by row. A row takes over its settings, its parameters,
// its condition and its calculated columns, and has its own source, columns and target.
type template struct {
	flow   *object.Flow
	source string
}

func (b *builder) useTemplate(d *draft, known map[string]*template) {
	if d.Template == d.name {
		b.fault(d.row, templateColumn, problem.New("%s would replace its own template; give the flow another name under Flow", d.name))
		return
	}
	if known[d.Template] == nil {
		t, err := readTemplate(b.env.Catalog, d.Template)
		if b.fault(d.row, templateColumn, err) {
			return
		}
		known[d.Template] = t
	}
	d.template = known[d.Template]
	d.delta = d.template.flow.Delta
}

func readTemplate(catalog *object.Catalog, name string) (*template, error) {
	flow, err := catalog.Flow(name)
	if err != nil {
		return nil, err
	}
	t := &template{flow: flow}
	s, err := t.query()
	if err != nil || s == nil || len(flow.Others) > 0 || s.From.Name == "" || s.Distinct || len(s.GroupBy)+len(s.Having) > 0 || s.Limit != nil {
		return nil, problem.New("%s does more than read one source row by row, so it cannot be a template; name a simpler flow, or write the logic under `transformations:`", name)
	}
	t.source = s.From.Name
	return t, nil
}

// query decodes the template's SELECT afresh, so the caller may change it.
func (t *template) query() (*cqn.Select, error) {
	input := t.flow.Input
	if !input.IsTransform() {
		return generator.SelectAll(input.Entity.Name, input.Entity.Columns).Select, nil
	}
	query, err := input.Entity.Query()
	if err != nil {
		return nil, err
	}
	return query.Select, nil
}

// sourceAsRead describes the template's own source by the columns that it reads, for a space that hides the table.
func (t *template) sourceAsRead() *object.Entity {
	source := &object.Entity{Name: t.source, Object: t.source}
	s, _ := t.query()
	for _, column := range s.Columns {
		if field, found := cqn.FindField(t.flow.Input.Entity.Columns, column.Name()); found && column.Expr.Kind == cqn.KindRef && column.Expr.Cast == nil {
			field.Name = column.Expr.Path[len(column.Expr.Path)-1]
			source.Columns = append(source.Columns, field)
		}
	}
	return source
}

func (t *template) fills(column string) bool {
	return slices.ContainsFunc(t.flow.Mappings, func(m object.Mapping) bool { return strings.EqualFold(m.Target, column) })
}

// passParameters calls the new source as the template calls its own. An export may not list a bridge table's parameters.
func (t *template) passParameters(from *cqn.Source, source *object.Entity) {
	s, _ := t.query()
	from.As = s.From.As
	for _, arg := range s.From.Args {
		declared := slices.ContainsFunc(source.Params, func(p object.Parameter) bool { return p.Name == arg.Name })
		if declared || source.Name == t.source || object.IsBridgeParameter(arg.Name) {
			from.Args = append(from.Args, arg)
		}
	}
}

// applyTemplate takes over the template's condition and calculated columns, which must fit the row's source.
func (b *builder) applyTemplate(d *draft) {
	if d.template == nil {
		return
	}
	s, _ := d.template.query()
	cqn.Visitor{Expr: func(e *cqn.Expr) {
		if e.Kind == cqn.KindRef && len(e.Path) > 1 && e.Path[0] == d.template.source {
			e.Path[0] = d.from.Alias()
		}
	}}.Walk(&cqn.Query{Select: s})
	misfit := func(part, advice string, err error) bool {
		for _, each := range problem.Split(err) {
			if problem.Is(each) {
				reason, _, _ := strings.Cut(each.Error(), ";")
				each = problem.New("%s of %s does not fit %s: %s; %s", part, d.Template, d.source.Name, reason, advice)
			}
			b.fault(d.row, templateColumn, each)
		}
		return err != nil
	}
	if len(s.Where) > 0 {
		_, err := b.resolve(d, &cqn.Select{Columns: []cqn.Column{{Expr: cqn.Number("1"), As: "ONE"}}, Where: s.Where})
		if !misfit("the condition", "name another template", err) {
			d.where = s.Where
		}
	}
	for _, mapping := range d.template.flow.Mappings {
		i := slices.IndexFunc(s.Columns, func(column cqn.Column) bool { return column.Name() == mapping.Source })
		name := d.template.flow.Target.Entity.Changes.Standard(mapping.Target)
		if i < 0 || slices.ContainsFunc(d.rules, func(r rule) bool { return strings.EqualFold(r.column, name) }) {
			continue
		}
		expr := s.Columns[i].Expr
		ofChanges := name == object.ChangeType || name == object.ChangeDate
		if expr.Kind == cqn.KindRef && expr.Path[len(expr.Path)-1] == name || ofChanges && (!d.delta || d.source.Changes != nil) {
			continue
		}
		computed := []output{{Field: cqn.Field{Name: name}, tokens: []cqn.Expr{expr}}}
		err := b.infer(d, computed)
		if misfit("the column "+cqn.QuoteName(name), "give it an expression under Mappings, or "+leaveOut+" to leave it out", err) {
			computed[0].Type = cqn.Type{}
		} else if declared, found := cqn.FindField(d.template.flow.Input.Entity.Columns, mapping.Source); found && ofChanges {
			computed[0].Type = declared.Type
		}
		d.put(computed)
	}
}

// clone is the template with the parts of a plain flow that belong to the row. All else stays byte for byte.
func (t *template) clone(plain generator.Generated) (generator.Generated, error) {
	made, err := plain.Flow()
	if err != nil {
		return plain, err
	}
	body := jsontext.Raw(t.flow.Object.Body().Raw)
	clone := plain.Object
	clone.JSON = jsontext.Of(clone.Type.RootKey(), jsontext.Of(clone.Name, body).Raw()).Raw()
	var failures problem.List
	set := func(path, value string) {
		edited, err := clone.With(path, []byte(value))
		if !failures.Add(err) {
			clone = edited
		}
	}
	for _, path := range []string{object.LabelKey, "contents.description", "contents.metadata.loadType"} {
		set(path, plain.Get(path).Raw)
	}
	for _, key := range []string{"name", "attributeMappings", "definition", "truncate"} {
		set(t.flow.Target.ConfigPath()+"."+key, made.Target.Config.Get(key).Raw)
	}
	input := t.flow.Input
	if input.Component == object.SQLTransform {
		for _, key := range []string{"definition.elements", "definition.query", "definition." + object.SQLKey} {
			set(input.ConfigPath()+"."+key, made.Input.Config.Get(key).Raw)
		}
	} else {
		// A diagram, or a table wired straight to the target, gives way to the SQL transform.
		set("contents.processes."+object.Key(input.ID), plain.Get("contents.processes."+made.Input.ID).Raw)
		if params := input.Config.Get("definition.params"); params.Exists() && input.IsTransform() {
			set(input.ConfigPath()+".definition.params", params.Raw)
		}
	}
	set(input.ConfigPath()+".name", string(jsontext.String(generator.TransformName(clone.Name, input.ID))))
	plain.Object, err = clone.Without("_meta")
	failures.Add(err)
	return plain, failures.Err()
}
