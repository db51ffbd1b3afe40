package object

import (
	"bytes"
	"strconv"

	"github.com/tidwall/pretty"
)

// Template is an object's JSON, cut open once at each place where its copies differ. All other bytes stay as they are.
// It is also indented once, since indenting each of a thousand copies takes longer than making and writing them.
type Template struct {
	kind Type
	// The value with the number holes[i] follows pieces[i], and indented[i].
	pieces, indented [][]byte
	holes            []int
}

// NewTemplate cuts out each JSON string that is the mark and a number. It must be a member's name or value.
func NewTemplate(original Object, mark string) (*Template, error) {
	opening := []byte(`"` + mark)
	t := &Template{kind: original.Type, pieces: bytes.Split(original.JSON, opening), indented: bytes.Split(original.Pretty(), opening)}
	for i := 1; i < len(t.pieces); i++ {
		digits, rest, _ := bytes.Cut(t.pieces[i], []byte(`"`))
		number, err := strconv.Atoi(string(digits))
		if err != nil {
			return nil, err
		}
		t.pieces[i], t.indented[i], t.holes = rest, t.indented[i][len(digits)+1:], append(t.holes, number)
	}
	return t, nil
}

// filling is how an object came from a template.
type filling struct {
	*Template
	values [][]byte
	json   []byte
}

// Fill gives the copy that has these JSON values, by the number of their hole.
func (t *Template) Fill(name string, values [][]byte) Object {
	json := t.join(t.pieces, func(i int) []byte { return values[t.holes[i]] })
	return Object{Type: t.kind, Name: name, JSON: json, filled: &filling{t, values, json}}
}

func (t *Template) join(pieces [][]byte, valueAfter func(piece int) []byte) []byte {
	parts := make([][]byte, 0, 2*len(pieces))
	for i := range t.holes {
		parts = append(parts, pieces[i], valueAfter(i))
	}
	return bytes.Join(append(parts, pieces[len(t.holes)]), nil)
}

func (f *filling) pretty() []byte {
	return f.join(f.indented, func(i int) []byte {
		line := f.indented[i][bytes.LastIndexByte(f.indented[i], '\n')+1:]
		options := fileLayout
		options.Prefix = string(line[:len(line)-len(bytes.TrimLeft(line, " "))])
		return bytes.TrimSpace(pretty.PrettyOptions(f.values[f.holes[i]], &options))
	})
}
