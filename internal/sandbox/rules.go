package sandbox

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

// isShared reports whether the name may be SPACE.NAME, which another space need not show us.
func isShared(name string) bool { return strings.Contains(name, ".") }

func (c call) taken(name string, by *saved) error {
	return c.fail(space.Exists, http.StatusConflict, "ObjectAlreadyExists", "the name %s is taken by a %s", name, by.Type.Noun())
}

func checkName(c call, o object.Object) error {
	name := o.Name
	if o.Type.RootKey() == "definitions" {
		name = strings.ReplaceAll(name, ".", "_") // SAP's own content has such names
	}
	if !generator.IsLegalName(o.Type, name) {
		return c.reject("the name of a %s has at most %d letters, digits and underscores", o.Type.Noun(), generator.MaxName(o.Type))
	}
	return nil
}

// admit makes the checks that keep an object from being saved, and gives it as a later read will.
func (sh *shelf) admit(c call, sent object.Object) (*saved, error) {
	objects, err := object.Parse(sent.JSON)
	switch {
	case err != nil:
		return nil, c.reject("the file %v", err)
	case len(objects) != 1 || objects[0].Name != sent.Name || objects[0].Type != sent.Type:
		return nil, c.reject("the file must define the %s %s and nothing else", sent.Type.Noun(), sent.Name)
	}
	item := describe(objects[0], "")
	for _, entity := range item.entities {
		if other := sh.owner(entity.Name); other != nil && other.Name != item.Name {
			return nil, c.taken(entity.Name, other)
		}
	}
	if item.Type == object.TransformationFlow && item.label != "" {
		for _, other := range sh.objects {
			if other.label == item.label && other.Type == item.Type && other.Name != item.Name {
				return nil, c.reject("the business name %q is taken by the flow %s", item.label, other.Name)
			}
		}
	}
	isThere := func(name string) bool { return isShared(name) || name == cqn.Dummy || sh.owner(name) != nil }
	missing := func() []string { return slices.DeleteFunc(slices.Clone(item.needs), isThere) }
	if len(missing()) > 0 {
		if err := sh.scan(); err != nil {
			return nil, err
		}
	}
	if names := missing(); len(names) > 0 {
		return nil, c.fail(space.Rejected, http.StatusUnprocessableEntity, "MISSING_DEPENDENCY", "it needs %s, which the space does not have", strings.Join(names, ", "))
	}
	return item, nil
}

func (sh *shelf) checkUnused(c call, item *saved) error {
	names := []string{item.Name}
	for _, entity := range item.entities {
		names = append(names, entity.Name)
	}
	uses := func(other *saved) bool {
		return other != nil && slices.ContainsFunc(other.needs, func(name string) bool { return slices.Contains(names, name) })
	}
	var users []string
	for _, other := range sh.objects {
		if other != item && (uses(other) || uses(sh.deployed(other))) {
			users = append(users, other.Name)
		}
	}
	if len(users) == 0 {
		return nil
	}
	slices.Sort(users)
	return c.fail(space.Rejected, http.StatusUnprocessableEntity, "NOT_MODIFY_IN_USE", "it is used by %s", strings.Join(users, ", "))
}

// checkDeployment says why a saved object cannot take the place of the running one, which may be nil.
func (sh *shelf) checkDeployment(item, running *saved) error {
	for _, name := range item.needs {
		if needed := sh.owner(name); needed != nil && sh.deployed(needed) == nil {
			return fmt.Errorf("%s is not deployed", name)
		}
	}
	if running != nil && sh.reaches(item, item.Name, map[string]bool{}) {
		return errors.New("it depends on itself")
	}
	switch item.Type {
	case object.LocalTable:
		return checkTable(item, running)
	case object.TransformationFlow:
		return sh.checkFlow(item)
	case object.TaskChain:
		return sh.checkChain(item.Chain())
	default:
		return nil
	}
}

func (sh *shelf) reaches(from *saved, goal string, seen map[string]bool) bool {
	return slices.ContainsFunc(from.needs, func(name string) bool {
		if name == goal || seen[name] {
			return name == goal
		}
		seen[name] = true
		next := sh.owner(name)
		return next != nil && sh.reaches(next, goal, seen)
	})
}

func checkTable(item, running *saved) error {
	capturesDelta := func(table *saved) bool { return slices.ContainsFunc(table.entities, (*object.Entity).CapturesDelta) }
	if running != nil && capturesDelta(running) != capturesDelta(item) {
		return errors.New("delta capture cannot be switched on or off once a table is deployed")
	}
	return nil
}

func (sh *shelf) checkFlow(item *saved) error {
	flow, err := item.Flow()
	if err != nil {
		return err
	}
	switch target := sh.entities[flow.Target.Entity.Name]; {
	case target == nil || target.Type != object.LocalTable:
		return fmt.Errorf("its target %s is not a local table", flow.Target.Entity.Name)
	case flow.Truncate && target.CapturesDelta():
		return fmt.Errorf("its target %s captures delta, and cannot be truncated", target.Name)
	}
	return nil
}

func (sh *shelf) checkChain(chain object.Chain) error {
	if faults := chain.Faults(); len(faults) > 0 {
		return errors.New(faults[0].Message)
	}
	for _, task := range chain.Tasks() {
		if named := sh.objects[task.Object]; named != nil && task.Type() != "" && named.Type != task.Type() {
			return fmt.Errorf("a task needs a %s, and %s is a %s", task.Type().Noun(), named.Name, named.Type.Noun())
		}
	}
	return nil
}
