package project

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

const maxFileSize = 8 << 20

// readYAML gives the file's one document. JSON is YAML too.
func readYAML(path string) (*yaml.Node, error) {
	place := problem.Place(path)
	data, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, place.Errorf("is over the limit of %d MiB for a project file; move long lists into a sheet", maxFileSize>>20)
	}
	documents := yaml.NewDecoder(bytes.NewReader(data))
	var document, next yaml.Node
	if err := documents.Decode(&document); errors.Is(err, io.EOF) {
		return nil, place.Errorf("is empty; start it with `version: %d`", formatVersion)
	} else if err != nil {
		return nil, syntaxProblem(path, data, err)
	}
	if err := documents.Decode(&next); err != nil && !errors.Is(err, io.EOF) {
		return nil, syntaxProblem(path, data, err)
	} else if err == nil && !isNull(next.Content[0]) {
		return nil, placeOf(path, next.Line).Errorf("a second YAML document starts here; remove the `---`, or give it a file of its own")
	}
	return &document, nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func syntaxProblem(path string, data []byte, err error) error {
	var syntax *yaml.LoadError
	if !errors.As(err, &syntax) {
		return problem.Place(path).Errorf("is not valid YAML: %w", err)
	}
	advice := "check the indentation, and put text that has `: `, `#`, `*` or `${` in 'single quotes'"
	switch {
	case syntax.Stage == yaml.ReaderStage:
		return problem.Place(path).Errorf("is not UTF-8 text (%s); save it as UTF-8", syntax.Message)
	case bytes.Contains(data, []byte(":\u00a0")) || bytes.Contains(data, []byte("\n\u00a0")):
		advice = "the file has non-breaking spaces, as text from a web page or an e-mail does; replace them with blanks"
	case strings.Contains(syntax.Message, "escape"), strings.Contains(syntax.Message, "hexadecimal"):
		advice = "put a Windows path in 'single quotes', or write it with /"
	case strings.Contains(syntax.Message, "tab"), strings.Contains(syntax.Message, "cannot start any token"):
		advice = "indent with blanks, not tabs, and put text that starts with a symbol in 'single quotes'"
	}
	return placeOf(path, max(syntax.Mark.Line, 1)).Errorf("is not valid YAML (%s); %s", syntax.Message, advice)
}
