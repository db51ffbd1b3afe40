package templates

import (
	"embed"
	"strings"
)

//go:embed sql
var patterns embed.FS

// PatternNames lists the patterns, sorted.
func PatternNames() []string {
	files, _ := patterns.ReadDir("sql") // it is embedded
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".sql")
	}
	return names
}

// Pattern gives the text of sql/<name>.sql, and panics for a name that is not among PatternNames.
func Pattern(name string) string {
	text, err := patterns.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}
