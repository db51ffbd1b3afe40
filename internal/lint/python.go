package lint

import (
	"regexp"
	"strings"
	"sync"
)

// The builtins that Datasphere's script operator withholds.
const withheld = "eval|exec|compile|classmethod|staticmethod|breakpoint|memoryview|input|open|dir|object|print|id|vars|hasattr|getattr|setattr|delattr"

type pythonPatterns struct{ text, transform, imports, builtin *regexp.Regexp }

var python = sync.OnceValue(func() pythonPatterns {
	return pythonPatterns{
		text:      regexp.MustCompile(`(?s)#[^\n]*|"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'`),
		transform: regexp.MustCompile(`(?m)^(?:def\s+transform\s*\(\s*[^)\s]|transform\s*=[^=])`),
		imports:   regexp.MustCompile(`(?:^|[^\pL\pN_.])(?:import|__import__)(?:$|[^\pL\pN_])`),
		builtin:   regexp.MustCompile(`(?:^|[^\pL\pN_.])(` + withheld + `)\s*\(`),
	}
})

func checkPython(s *subject, script string) {
	patterns := python()
	code := patterns.text.ReplaceAllStringFunc(script, func(text string) string { return " " + strings.Repeat("\n", strings.Count(text, "\n")) })
	if !patterns.transform.MatchString(code) {
		s.report(pythonNoTransform, "write `def transform(data):` at the start of a line, and return a DataFrame", "the Python script has no function transform(data)")
	}
	for i, line := range strings.Split(code, "\n") {
		if patterns.imports.MatchString(line) {
			s.report(pythonImport, "remove it: pd, np and Decimal are there already, and nothing else can be had", "line %d of the Python script has an import, which fails the run", i+1)
		}
		if call := patterns.builtin.FindStringSubmatch(line); call != nil && !strings.Contains(code, "def "+call[1]+"(") {
			s.report(pythonBuiltin, "do without it", "line %d of the Python script calls %s, which Datasphere withholds", i+1, call[1])
		}
	}
}
