package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dspgen/internal/object"
	"dspgen/internal/parallel"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

// shelf holds the saved objects, and mirrors the folder where there is one.
type shelf struct {
	dir        string
	objects    map[string]*saved
	entities   map[string]*object.Entity
	files      map[string]fs.FileInfo
	undeployed map[string]failedDeployment
}

// saved is an object with what is looked up often.
type saved struct {
	object.Object
	file     string
	label    string
	needs    []string
	entities []*object.Entity
	// written is when it last changed; zero for one that a sandbox in memory began with.
	written time.Time
}

func newShelf(dir string) *shelf {
	return &shelf{
		dir: dir, objects: map[string]*saved{}, entities: map[string]*object.Entity{},
		files: map[string]fs.FileInfo{}, undeployed: map[string]failedDeployment{},
	}
}

func describe(o object.Object, file string) *saved {
	item := &saved{Object: o, file: file, label: o.Label(), needs: o.Dependencies()}
	if o.Type.RootKey() == "definitions" {
		item.entities = entitiesOf(o)
	}
	return item
}

func (sh *shelf) add(item *saved) {
	sh.forget(item.Name)
	sh.objects[item.Name] = item
	for _, entity := range item.entities {
		sh.entities[entity.Name] = entity
	}
}

func (sh *shelf) forget(name string) {
	if item := sh.objects[name]; item != nil {
		for _, entity := range item.entities {
			delete(sh.entities, entity.Name)
		}
		delete(sh.objects, name)
	}
}

// owner is the object of that name, or the table X for X_Delta; nil where there is none.
func (sh *shelf) owner(name string) *saved {
	if entity := sh.entities[name]; entity != nil {
		name = entity.Object
	}
	return sh.objects[name]
}

func unchanged(old, now fs.FileInfo) bool {
	if old == nil || now == nil {
		return old == now
	}
	return old.Size() == now.Size() && old.ModTime().Equal(now.ModTime()) && os.SameFile(old, now)
}

// check looks at one object's file, so that a call costs the same however many objects there are.
func (sh *shelf) check(t object.Type, name string) error {
	if sh.dir == "" {
		return nil
	}
	file := object.File(sh.dir, t, name)
	if item := sh.objects[name]; item != nil {
		file = item.file
	}
	if now, _ := os.Stat(file); unchanged(sh.files[file], now) {
		return nil
	}
	return sh.scan()
}

// scan reads the files that have changed since the last scan.
func (sh *shelf) scan() error {
	if sh.dir == "" {
		return nil
	}
	var problems problem.List
	var changed []string
	present := map[string]fs.FileInfo{}
	for _, t := range append(slices.Clone(object.Types), object.ReplicationFlow) {
		folder := filepath.Join(sh.dir, string(t))
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return problem.Place(folder).Errorf("cannot be read: %w", errors.Unwrap(err))
		}
		for _, entry := range entries {
			file := filepath.Join(folder, entry.Name())
			info, err := os.Stat(file)
			if err != nil || info.IsDir() || strings.HasPrefix(entry.Name(), ".") || !strings.EqualFold(filepath.Ext(file), ".json") {
				continue
			}
			if present[file] = info; !unchanged(sh.files[file], info) {
				changed = append(changed, file)
			}
		}
	}
	for name, item := range sh.objects {
		if !unchanged(sh.files[item.file], present[item.file]) {
			sh.forget(name)
		}
	}
	for i, read := range parallel.All(changed, readSaved) {
		if problems.Add(read.Err) || problems.Add(sh.addNew(read.Value)) {
			delete(present, changed[i])
		}
	}
	sh.files = present
	return problems.Err()
}

func readSaved(file string) (*saved, error) {
	objects, err := object.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if len(objects) > 1 {
		return nil, problem.Place(file).Errorf("holds %d objects, and a sandbox keeps one in each file; move it out of the folder, "+
			"and bring it in with `dspgen push FILE --sandbox DIR --apply`", len(objects))
	}
	return describe(objects[0], file), nil
}

func (sh *shelf) addNew(item *saved) error {
	if other := sh.objects[item.Name]; other != nil {
		return problem.Place(item.file).Errorf("defines %s, and so does %s; keep one of the two", item.Name, other.file)
	}
	sh.add(item)
	return nil
}

func (sh *shelf) save(item *saved) error {
	if sh.dir == "" {
		sh.add(item)
		return nil
	}
	file := object.File(sh.dir, item.Type, item.Name)
	if old := sh.objects[item.Name]; old != nil {
		file = old.file
	} else if _, err := os.Stat(file); err == nil {
		return problem.Place(file).Errorf("holds another object than %s; rename the file or the object", item.Name)
	}
	if err := userfile.Write(file, item.Pretty()); err != nil {
		return err
	}
	info, err := os.Stat(file)
	item.file, sh.files[file] = file, info
	sh.add(item)
	return err
}

func (sh *shelf) remove(item *saved) error {
	if sh.dir != "" {
		if err := os.Remove(item.file); err != nil {
			return err
		}
		delete(sh.files, item.file)
	}
	sh.forget(item.Name)
	return nil
}
