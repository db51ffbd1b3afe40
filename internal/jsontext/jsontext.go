// Package jsontext builds JSON whose keys stay in the order given, as SAP's column order needs.
package jsontext

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// Files are read in diffs, where `>=` must not be spelled `\u003e=`.
func init() { gjson.SetEscapeHTML(false) }

// Raw is valid JSON text.
type Raw []byte

// String is a JSON string.
func String(text string) Raw { return gjson.AppendJSONString(make([]byte, 0, len(text)+2), text) }

// Int is a JSON number.
func Int(n int) Raw { return strconv.AppendInt(nil, int64(n), 10) }

// Bool is true or false.
func Bool(b bool) Raw { return strconv.AppendBool(nil, b) }

// Array is a JSON array of the items, each encoded by the function.
func Array[T any](items []T, encode func(T) Raw) Raw {
	array := Raw{'['}
	for i, item := range items {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, encode(item)...)
	}
	return append(array, ']')
}

// Object is a JSON object under construction. Its zero value is empty.
type Object struct{ members []byte }

// Of starts an object with one member.
func Of(key string, value Raw) *Object { return new(Object).Add(key, value) }

// Add appends a member.
func (o *Object) Add(key string, value Raw) *Object {
	if len(o.members) > 0 {
		o.members = append(o.members, ',')
	}
	o.members = append(append(gjson.AppendJSONString(o.members, key), ':'), value...)
	return o
}

// AddText appends a string unless it is empty.
func (o *Object) AddText(key, text string) *Object {
	if text == "" {
		return o
	}
	return o.Add(key, String(text))
}

// AddFlag appends true where the flag is set.
func (o *Object) AddFlag(key string, set bool) *Object {
	if !set {
		return o
	}
	return o.Add(key, Raw("true"))
}

// Raw is the finished object.
func (o *Object) Raw() Raw {
	return append(append(append(make(Raw, 0, len(o.members)+2), '{'), o.members...), '}')
}
