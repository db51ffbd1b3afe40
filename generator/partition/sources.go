package partition

import (
	"slices"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// sources is a transform with all that it reads, through views at any depth.
type sources struct {
	catalog *object.Catalog
	// names has the transform first, then what is nearest to it.
	names []string
	// readers tells which view reads each source.
	readers map[string]string
	// entities lacks those whose definition was not found.
	entities map[string]*object.Entity
	views    map[string]*view
}

// view is the logic of a view or of the transform.
type view struct {
	// query is nil for a script that is more than a row of SELECTs, and where there is a fault.
	query  *cqn.Resolved
	script *hanasql.Script
	fault  error
	// reads are the sources that it names itself.
	reads []string
}

func readSources(catalog *object.Catalog, transform *object.Entity) (*sources, error) {
	s := &sources{
		catalog: catalog, names: []string{transform.Name}, readers: map[string]string{transform.Name: ""},
		entities: map[string]*object.Entity{}, views: map[string]*view{},
	}
	for level := []*object.Entity{transform}; len(level) > 0; {
		known := len(s.names)
		for _, entity := range level {
			s.addView(entity)
		}
		if err := catalog.Preload(s.names[known:]...); err != nil {
			return nil, err
		}
		for _, entity := range level {
			if err := s.resolveView(entity); err != nil {
				return nil, err
			}
		}
		level = nil
		for _, name := range s.names[known:] {
			entity, err := catalog.FindEntity(name)
			if err != nil {
				return nil, err
			}
			if s.entities[name] = entity; entity != nil && entity.Type == object.View {
				level = append(level, entity)
			}
		}
	}
	return s, nil
}

func (s *sources) addView(entity *object.Entity) {
	v := &view{reads: entity.Sources()}
	if entity.Script != "" {
		if v.script, v.fault = hanasql.ReadScript(entity.Script); v.fault == nil {
			v.reads = v.script.Sources()
		}
	}
	s.views[entity.Name] = v
	for _, name := range v.reads {
		if _, known := s.readers[name]; !known {
			s.names, s.readers[name] = append(s.names, name), entity.Name
		}
	}
}

func (s *sources) resolveView(entity *object.Entity) error {
	v := s.views[entity.Name]
	var err error
	switch {
	case v.script != nil:
		if query := queryOfScript(v.script); query != nil {
			v.query, err = s.resolve(query, entity)
		}
	case v.fault == nil:
		var query *cqn.Query
		if query, err = entity.Query(); err == nil {
			v.query, err = s.resolve(query, entity)
		}
		v.fault = err
	}
	if problem.Is(err) {
		return nil
	}
	return err
}

// queryOfScript gives the query that a script amounts to, or nil where it does more than SELECTs of its own variables.
func queryOfScript(script *hanasql.Script) *cqn.Query {
	last, err := script.Return()
	if err != nil {
		return nil
	}
	text, plain := last.AsQuery()
	if !plain {
		return nil
	}
	query, err := hanasql.Parse(text)
	if err != nil {
		return nil
	}
	return query
}

func (s *sources) resolve(query *cqn.Query, of *object.Entity) (*cqn.Resolved, error) {
	definitions := cqn.Definitions{Fields: s.catalog.Fields, Lenient: true}
	for _, parameter := range of.Params {
		definitions.Params = append(definitions.Params, cqn.Field{Name: parameter.Name, Type: parameter.Type})
	}
	cqn.Visitor{
		Query: func(q *cqn.Query) {
			if q.Select != nil {
				q.Select.Where, q.Select.Having = readable(q.Select.Where), readable(q.Select.Having)
				for i, column := range q.Select.Columns {
					if column.Expr.Kind != cqn.KindWord {
						q.Select.Columns[i].Expr = readable([]cqn.Expr{column.Expr})[0]
					}
				}
			}
		},
		Source: func(source *cqn.Source) {
			if source.Join != nil {
				source.Join.On = readable(source.Join.On)
			}
		},
	}.Walk(query)
	return cqn.Resolve(query, definitions)
}

// unreadable names the call that stands in for an expression whose syntax we do not know.
const unreadable = "?"

// readable lets the analysis pass over unknown syntax, by reading it as some function of its operands.
// A window stays a fault, since it depends on other rows.
func readable(tokens []cqn.Expr) []cqn.Expr {
	if _, err := cqn.Nest(tokens); err == nil || containsToken(tokens, func(e *cqn.Expr) bool { return e.IsWord("over") }) {
		return tokens
	}
	return []cqn.Expr{cqn.Call(unreadable, operandsOf(tokens)...)}
}

func operandsOf(tokens []cqn.Expr) []cqn.Expr {
	var operands []cqn.Expr
	for _, token := range tokens {
		switch token.Kind {
		case cqn.KindWord:
		case cqn.KindGroup, cqn.KindList:
			operands = append(operands, operandsOf(token.Items)...)
		default:
			token.Items = operandsOf(token.Items)
			operands = append(operands, token)
		}
	}
	return operands
}

func containsToken(tokens []cqn.Expr, matches func(*cqn.Expr) bool) bool {
	found := false
	cqn.Visitor{Expr: func(e *cqn.Expr) { found = found || matches(e) }}.WalkTokens(tokens)
	return found
}

// arbitraryWords let a query or script give other rows each time, or hide what it reads.
var arbitraryWords = []string{"LIMIT", "TOP", "TABLESAMPLE", "RAND", "RAND_SECURE", "RANDOM_PARTITION", "CALL", "EXEC", "EXECUTE"}

// arbitrary gives the first of arbitraryWords that the view uses, or "". A table, which has no view, uses none.
func (v *view) arbitrary() string {
	words := v.words()
	if i := slices.IndexFunc(arbitraryWords, func(word string) bool { return slices.Contains(words, word) }); i >= 0 {
		return arbitraryWords[i]
	}
	return ""
}

// words gives the functions that the view calls, and LIMIT; for a script, all its words.
func (v *view) words() []string {
	switch {
	case v == nil || v.fault != nil:
		return nil
	case v.script != nil:
		return v.script.Words()
	}
	return wordsOf(v.query.Query)
}

// unchecked lists the sources that we could not look into.
func (s *sources) unchecked() []string {
	return slices.DeleteFunc(slices.Clone(s.names[1:]), func(name string) bool {
		return name == cqn.Dummy || s.entities[name] != nil && (s.views[name] == nil || s.views[name].fault == nil)
	})
}

// isLocalTable reports whether the database enforces the entity's keys and NOT NULLs.
// What another space shares looks like a table even where it is a view.
func (s *sources) isLocalTable(name string) bool {
	entity := s.entities[name]
	if entity == nil || entity.Type != object.LocalTable {
		return false
	}
	table, found, _ := s.catalog.Find(name) // read already
	return found && !table.IsShared()
}
