// Package object holds Datasphere's objects as JSON, typed views of them, and the folder layout they are kept in.
package object

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
)

// Type is the word that SAP's CLI has for a kind of object, and the name of its folder.
type Type string

// The types. dspgen never writes a replication flow, but tells one from a transformation flow.
const (
	RemoteTable        Type = "remote-tables"
	LocalTable         Type = "local-tables"
	View               Type = "views"
	TransformationFlow Type = "transformation-flows"
	DataFlow           Type = "data-flows"
	TaskChain          Type = "task-chains"
	ReplicationFlow    Type = "replication-flows"
)

// Types are the types that dspgen manages, those that others build on first.
var Types = []Type{RemoteTable, LocalTable, View, TransformationFlow, DataFlow, TaskChain}

// LabelKey is the key of an object's business name, escaped for a path.
const LabelKey = `\@EndUserText\.label`

// Noun is the type in a sentence: "transformation flow".
func (t Type) Noun() string { return strings.ReplaceAll(strings.TrimSuffix(string(t), "s"), "-", " ") }

// IsTable reports whether objects of the type hold or stand for data.
func (t Type) IsTable() bool { return t == LocalTable || t == RemoteTable }

// RootKey is the key under which a file holds objects of the type.
func (t Type) RootKey() string {
	if t.IsTable() || t == View {
		return "definitions"
	}
	return strings.ReplaceAll(string(t), "-", "")
}

// Object is one object. JSON is the whole file that `objects <type> create` takes; it is never changed in place.
type Object struct {
	Type Type
	Name string
	JSON []byte

	filled *filling
}

// Key escapes a name for use as one segment of a path, for reading and for setting.
func Key(name string) string {
	if name != "" && (name[0] == ':' || strings.Trim(name, "-0123456789") == "") {
		return `\` + name[:1] + gjson.Escape(name[1:])
	}
	return gjson.Escape(name)
}

// Path is the path of the object's definition within its file.
func (o Object) Path() string { return o.Type.RootKey() + "." + Key(o.Name) }

// Body is the object's definition.
func (o Object) Body() gjson.Result { return gjson.GetBytes(o.JSON, o.Path()) }

// Get reads a path within the definition.
func (o Object) Get(path string) gjson.Result { return gjson.GetBytes(o.JSON, o.Path()+"."+path) }

// Label is the business name.
func (o Object) Label() string { return o.Get(LabelKey).Str }

// With gives a copy that has the JSON value at a path within the definition. All other bytes stay.
func (o Object) With(path string, value []byte) (Object, error) {
	var err error
	o.JSON, err = sjson.SetRawBytes(o.JSON, o.Path()+"."+path, value)
	return o, err
}

// Without gives a copy that lacks a path within the definition.
func (o Object) Without(path string) (Object, error) {
	var err error
	o.JSON, err = sjson.DeleteBytes(bytes.Clone(o.JSON), o.Path()+"."+path)
	return o, err
}

var fileLayout = pretty.Options{Width: 100, Indent: "  "}

// Pretty is the file as it is written to a folder.
func (o Object) Pretty() []byte {
	if o.filled != nil && bytes.Equal(o.JSON, o.filled.json) {
		return o.filled.pretty()
	}
	return pretty.PrettyOptions(o.JSON, &fileLayout)
}
