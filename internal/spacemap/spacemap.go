// Package spacemap renames the spaces that sources are shared from, so that one definition serves DEV, QA and PROD.
package spacemap

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

var spaceID = regexp.MustCompile(`^[A-Z0-9_]+$`)

// Map gives, for a space's id, the id that takes its place. Applying it twice is the same as applying it once.
type Map map[string]string

// New checks the pairs. A space that is mapped to itself is left out, as `DEV: ${SPACE}` is in DEV.
func New(pairs map[string]string) (Map, error) {
	m := Map{}
	var problems problem.List
	for _, from := range slices.Sorted(maps.Keys(pairs)) {
		switch to := pairs[from]; {
		case !spaceID.MatchString(from) || !spaceID.MatchString(to):
			problems.Add(problem.New("%q to %q is no pair of space ids; an id has capital letters, digits and underscores", from, to))
		case from == to:
		case pairs[to] != "" && pairs[to] != to:
			problems.Add(problem.New("%s becomes %s, which becomes %s in turn; map each space straight to its last name", from, to, pairs[to]))
		default:
			m[from] = to
		}
	}
	return m, problems.Err()
}

// Parse reads pairs that are written DEV=PROD.
func Parse(texts []string) (Map, error) {
	pairs := map[string]string{}
	for _, text := range texts {
		from, to, isPair := strings.Cut(text, "=")
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		if !isPair {
			return nil, problem.New("%q lacks the new space; write it as DEV=PROD", text)
		}
		if other, repeated := pairs[from]; repeated && other != to {
			return nil, problem.New("%s is mapped to both %s and %s; keep one", from, other, to)
		}
		pairs[from] = to
	}
	return New(pairs)
}

// Name maps SPACE.NAME. Any other name stays.
func (m Map) Name(name string) string {
	if id, rest, shared := strings.Cut(name, "."); shared && m[id] != "" {
		return m[id] + "." + rest
	}
	return name
}

// Result maps all objects of a result, and the flows that it splits.
func (m Map) Result(result generator.Result) (generator.Result, error) {
	if len(m) == 0 {
		return result, nil
	}
	result.Objects, result.Splits = slices.Clone(result.Objects), slices.Clone(result.Splits)
	var problems problem.List
	for i, o := range result.Objects {
		var err error
		result.Objects[i].Object, err = m.Object(o.Object)
		problems.Add(problem.At(o.Place, err))
	}
	for i, split := range result.Splits {
		original, err := m.Object(split.Flow.Object)
		if err == nil {
			result.Splits[i].Flow, err = original.Flow()
		}
		problems.Add(problem.At(split.Chain.Place, err))
	}
	return result, problems.Err()
}

// Catalog gives a catalog in which DEV.X has the definition of PROD.X, so that generators can go by the user's names.
func (m Map) Catalog(inner *object.Catalog) *object.Catalog {
	if len(m) == 0 {
		return inner
	}
	return object.NewCatalog(store{m, inner})
}

type store struct {
	Map
	inner *object.Catalog
}

func (s store) Names(t object.Type) ([]string, error) { return s.inner.Names(t) }

func (s store) Fetch(names []string) ([]object.Object, error) {
	mapped := make([]string, len(names))
	for i, name := range names {
		mapped[i] = s.Name(name)
	}
	if err := s.inner.Preload(mapped...); err != nil {
		return nil, err
	}
	var objects []object.Object
	for i, name := range names {
		o, found, err := s.inner.Find(mapped[i])
		switch {
		case err != nil || mapped[i] == name:
		case found:
			from, _, _ := strings.Cut(name, ".")
			o, err = Map{s.Map[from]: from}.Object(o)
		default: // an export of DEV has it under the old name
			o, found, err = s.inner.Find(name)
		}
		if err != nil {
			return nil, err
		}
		if found {
			objects = append(objects, o)
		}
	}
	return objects, nil
}
