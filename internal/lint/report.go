package lint

import (
	"bytes"
	"errors"
	"slices"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Report is the outcome of linting a project, exports or a space.
type Report struct {
	Objects  int      `json:"objects"`
	Errors   int      `json:"errors"`
	Warnings int      `json:"warnings"`
	Findings Findings `json:"findings"`
	// Skipped are the JSON files of a folder that are no exports.
	Skipped []string `json:"skipped,omitempty"`
}

// Add lints a set of objects.
func (r *Report) Add(result generator.Result, catalog *object.Catalog, deployed Deployed) error {
	findings, err := Check(result, catalog, deployed)
	r.Objects += len(result.Objects)
	r.Errors += len(findings.Of(Error))
	r.Warnings += len(findings.Of(Warning))
	r.Findings = append(append(Findings{}, r.Findings...), findings...)
	return err
}

// AddSpace lints all objects of a space.
func (r *Report) AddSpace(store object.Store) error {
	catalog := object.NewCatalog(store)
	names, err := catalog.Names(object.Types...)
	if err != nil {
		return err
	}
	objects, err := store.Fetch(names)
	if err != nil {
		return err
	}
	catalog.Add(objects...)
	return r.Add(generator.HandMade(objects, ""), catalog, nil)
}

// AddExports lints an export, or the exports below a folder. They are checked as one space, except that
// a file which defines an object differently from an earlier one, such as an older export, is checked apart.
func (r *Report) AddExports(path string, catalog *object.Catalog, deployed Deployed) error {
	files, err := object.Files(path)
	if err != nil {
		return err
	}
	var sets []*exportSet
	var problems problem.List
	for _, file := range files {
		objects, err := object.ReadFile(file)
		if errors.Is(err, object.ErrNoObjects) && file != path {
			r.Skipped = append(r.Skipped, file)
		} else if !problems.Add(err) {
			i := slices.IndexFunc(sets, func(set *exportSet) bool { return !slices.ContainsFunc(objects, set.contradicts) })
			if i < 0 {
				i, sets = len(sets), append(sets, &exportSet{files: map[string][]byte{}})
			}
			sets[i].add(objects, file)
		}
	}
	if len(sets) == 0 && len(problems) == 0 {
		return problem.Place(path).Errorf("%w; name a project, or CSN/JSON exports from Datasphere", object.ErrNoObjects)
	}
	for _, set := range sets {
		if len(problems) == 0 {
			catalog.Add(set.result.Definitions()...)
			problems.Add(r.Add(set.result, catalog, deployed))
		}
	}
	return problems.Err()
}

type exportSet struct {
	result generator.Result
	files  map[string][]byte
}

func (set *exportSet) contradicts(o object.Object) bool {
	return set.files[o.Name] != nil && !bytes.Equal(set.files[o.Name], o.JSON)
}

func (set *exportSet) add(objects []object.Object, file string) {
	objects = slices.DeleteFunc(objects, func(o object.Object) bool { return set.files[o.Name] != nil })
	for _, o := range objects {
		set.files[o.Name] = o.JSON
	}
	set.result.Add(generator.HandMade(objects, problem.Place(file)))
}
