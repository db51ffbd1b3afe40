package lint

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
)

var parameterName = regexp.MustCompile(`^[A-Z0-9_]+$`)

func checkName(s *subject) {
	if checkLength(s, "its name", s.Name, generator.MaxName(s.Type)) {
		return
	}
	name := s.Name
	if s.origin != authored {
		name = strings.ReplaceAll(name, ".", "_") // SAP's own content has namespaces
	}
	if !generator.IsLegalName(s.Type, name) {
		s.report(nameCharacters, "use only letters, digits and _", "Datasphere does not take this name for a new %s", s.Type.Noun())
	}
}

// Columns keep names such as /BIC/ZTYPE from their source, so only their length is checked.
func checkColumnNames(s *subject, columns []cqn.Field) {
	for i := range columns {
		if name := columns[i].Name; len(name) > generator.MaxEntityName {
			checkLength(s, "the column "+cqn.QuoteName(name), name, generator.MaxEntityName)
		}
	}
}

func checkParameterNames(s *subject, parameters []object.Parameter) {
	for _, parameter := range parameters {
		checkLength(s, "the parameter "+parameter.Name, parameter.Name, generator.MaxEntityName)
		if !parameterName.MatchString(parameter.Name) {
			s.report(nameCharacters, "use only upper-case letters, digits and _", "Datasphere does not take %q for a new parameter", parameter.Name)
		}
	}
}

func checkLength(s *subject, what, name string, longest int) (tooLong bool) {
	length := utf8.RuneCountInString(name)
	if length > longest {
		s.report(nameTooLong, "shorten it", "%s has %d characters, and Datasphere takes %d", what, length, longest)
	}
	return length > longest
}

// checkBusinessNames looks at transformation flows alone: other objects may share a business name, and often do.
// A mark makes a business name unique, so only the user's own flows can clash.
func (c *checker) checkBusinessNames() error {
	flows := slices.DeleteFunc(slices.Clone(c.subjects), func(s *subject) bool { return s.Type != object.TransformationFlow || s.Owner != "" })
	holders := map[string]string{}
	if c.deployed != nil && len(flows) > 0 {
		entries, err := c.deployed.Entries(object.TransformationFlow)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if c.byName[name] == nil {
				holders[entries[name].Label] = name
			}
		}
	}
	for _, s := range flows {
		label := s.Label()
		if holder, taken := holders[label]; taken && label != "" {
			s.report(businessNameRepeated, "give each transformation flow its own", "%s has the business name %q too", holder, label)
		} else {
			holders[label] = s.Name
		}
	}
	return nil
}
