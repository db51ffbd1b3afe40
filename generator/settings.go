package generator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

// ReadText reads an SQL or Python file that the user named.
func (env Env) ReadText(file string) (string, error) {
	data, err := env.ReadFile(file)
	if err != nil {
		return "", err
	}
	if data, err = userfile.Text(data); err != nil || !utf8.Valid(data) {
		return "", problem.New("%s is not in UTF-8; save it as UTF-8", file)
	}
	// Git gives Windows other line ends than CI, and both must generate the same flow.
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil
}

var parameterName = regexp.MustCompile(`^\w{1,100}$`)

// Parameters gives the parameters that have these defaults: sorted, and in upper case as Datasphere wants them.
func Parameters(defaults map[string]string) []object.Parameter {
	var parameters []object.Parameter
	for name, value := range defaults {
		parameters = append(parameters, object.Parameter{Name: strings.ToUpper(name), Default: &value})
	}
	slices.SortFunc(parameters, func(a, b object.Parameter) int { return cmp.Compare(a.Name, b.Name) })
	return parameters
}

// CheckParameters refuses the names that Datasphere would.
func CheckParameters(parameters []object.Parameter) error {
	var problems problem.List
	for i, parameter := range parameters {
		if !parameterName.MatchString(parameter.Name) {
			problems.Add(problem.New("%q cannot be the name of a parameter; use at most 100 letters, digits and _", parameter.Name))
		} else if i > 0 && parameter.Name == parameters[i-1].Name {
			problems.Add(problem.New("the parameter %s is given twice, in different letter case; keep one", parameter.Name))
		}
	}
	return problems.Err()
}
