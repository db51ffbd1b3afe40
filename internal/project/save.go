package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
	"go.yaml.in/yaml/v4"

	"dspgen/generator/partition"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

const partitionsKey = "partitions"

// WithPartition gives the project file's text with the partition in it, in place of any entry for the same flow.
// All other lines stay as they are. A file that does not exist yet starts with the space, if one is given.
func WithPartition(path, space string, spec partition.Spec) ([]byte, error) {
	entry, err := entryJSON(path, spec)
	if err != nil {
		return nil, err
	}
	isJSON := strings.EqualFold(filepath.Ext(path), ".json")
	document, err := readYAML(path)
	if errors.Is(err, fs.ErrNotExist) {
		return newFile(space, entry, isJSON)
	}
	if err != nil {
		return nil, err
	}
	text, err := userfile.Read(path)
	if err == nil {
		text, err = userfile.Text(text)
	}
	if err != nil {
		return nil, err
	}
	root := document.Content[0]
	key, list := member(root, partitionsKey)
	same := slices.IndexFunc(list.Content, func(item *yaml.Node) bool {
		_, flow := member(item, "flow")
		return flow.Value == spec.Flow
	})
	if json.Valid(text) {
		return editJSON(text, same, entry)
	}
	lines, err := entryLines(entry)
	if err != nil {
		return nil, err
	}
	edited := editLines(string(text), key, list, same, lines)
	if !changesOnlyTheEntry(root, edited, same) {
		return nil, problem.Place(path).Errorf("is laid out in a way that --save cannot extend; put this under `partitions:` yourself:\n%s", strings.Join(lines, "\n"))
	}
	return edited, nil
}

// entryJSON is the spec as the file needs it: with paths from the file's folder, and no text that reads as a variable.
func entryJSON(path string, spec partition.Spec) ([]byte, error) {
	for _, file := range []*string{&spec.Sheet, &spec.Histogram} {
		if *file == "" {
			continue
		}
		dir, dirErr := filepath.Abs(filepath.Dir(path))
		absolute, err := filepath.Abs(*file)
		if err = errors.Join(dirErr, err); err != nil {
			return nil, err
		}
		if *file, err = filepath.Rel(dir, absolute); err != nil {
			*file = absolute // on another drive
		}
		*file = filepath.ToSlash(*file)
	}
	entry, err := json.Marshal(spec)
	return bytes.ReplaceAll(entry, []byte("${"), []byte("$${")), err
}

func newFile(space string, entry []byte, asJSON bool) ([]byte, error) {
	file, err := json.Marshal(struct {
		Version    int               `json:"version"`
		Space      string            `json:"space,omitempty"`
		Partitions []json.RawMessage `json:"partitions"`
	}{formatVersion, space, []json.RawMessage{entry}})
	if err != nil || asJSON {
		return pretty.Pretty(file), err
	}
	return toYAML(file)
}

func editJSON(text []byte, same int, entry []byte) ([]byte, error) {
	index, _ := json.Marshal(same) // -1 appends
	edited, err := sjson.SetRawBytes(text, partitionsKey+"."+string(index), entry)
	return pretty.Pretty(edited), err
}

func entryLines(entry []byte) ([]string, error) {
	text, err := toYAML(slices.Concat([]byte("["), entry, []byte("]")))
	return strings.Split(strings.TrimSpace(string(text)), "\n"), err
}

// toYAML lays JSON out as people write a project: a key to a line, and lists of values in brackets.
func toYAML(text []byte) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	var relax func(node *yaml.Node)
	relax = func(node *yaml.Node) {
		if node.Kind != yaml.SequenceNode || node.Content[0].Kind != yaml.ScalarNode {
			node.Style = 0
			for _, child := range node.Content {
				relax(child)
			}
		}
		if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, ",") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	relax(&document)
	return yaml.Dump(&document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

// member gives a mapping's key and value. Where there is none, both are empty nodes.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && foldKey(pair[0].Value) == name {
			return pair[0], pair[1]
		}
	}
	return new(yaml.Node), new(yaml.Node)
}

func editLines(text string, key, list *yaml.Node, same int, entry []string) []byte {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	from, to, indent, heading := len(lines), len(lines), "  ", []string{partitionsKey + ":"}
	switch {
	case key.Line == 0 || lastLine(list) > len(lines) && len(list.Content) > 0:
	case len(list.Content) == 0:
		from, to = key.Line-1, key.Line
		if _, comment, found := strings.Cut(lines[from], " #"); found {
			heading[0] += " #" + comment
		}
	case same < 0:
		from, to, indent, heading = lastLine(list), lastLine(list), strings.Repeat(" ", list.Column-1), nil
	default:
		from, to, indent, heading = list.Content[same].Line-1, lastLine(list.Content[same]), strings.Repeat(" ", list.Column-1), nil
	}
	for _, line := range entry {
		heading = append(heading, indent+line)
	}
	return []byte(strings.Join(slices.Replace(lines, from, to, heading...), newline) + newline)
}

func lastLine(node *yaml.Node) int {
	if len(node.Content) == 0 {
		return node.Line
	}
	return lastLine(node.Content[len(node.Content)-1])
}

// The edit goes by lines, which YAML has ways to defeat. Reading the result back shows whether it held.
func changesOnlyTheEntry(before *yaml.Node, edited []byte, same int) bool {
	var after yaml.Node
	if yaml.Unmarshal(edited, &after) != nil || before.Kind != yaml.MappingNode {
		return false
	}
	_, old := member(before, partitionsKey)
	_, now := member(after.Content[0], partitionsKey)
	kept := slices.Clone(old.Content)
	if same < 0 {
		same = len(kept)
	} else {
		kept = slices.Delete(kept, same, same+1)
	}
	if len(now.Content) != len(kept)+1 || !slices.EqualFunc(kept, slices.Delete(slices.Clone(now.Content), same, same+1), sameValue) {
		return false
	}
	for pair := range slices.Chunk(before.Content, 2) {
		if _, value := member(after.Content[0], foldKey(pair[0].Value)); pair[1] != old && !sameValue(pair[1], value) {
			return false
		}
	}
	return true
}

func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}
