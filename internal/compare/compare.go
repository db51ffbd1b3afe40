// Package compare tells whether a definition in a space means what was asked for.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"dspgen/internal/object"
)

// Difference is one field that differs. Found or Wanted does not exist where that side lacks the field.
type Difference struct {
	Path          []string
	Found, Wanted gjson.Result
}

// Field is the path as users read it.
func (d Difference) Field() string { return strings.Join(d.Path, ".") }

// Same reports whether the object that was found needs no update.
func Same(wanted, found object.Object) bool { return len(Objects(wanted, found)) == 0 }

// Objects lists what an update would change. Fields that only the found object has are taken for
// the server's and passed over, unless they decide which rows are loaded.
func Objects(wanted, found object.Object) []Difference {
	var c comparison
	if wanted.Type == object.TaskChain {
		c.value([]string{"@EndUserText.label"}, wanted.Get(object.LabelKey), found.Get(object.LabelKey), settings)
		c.value([]string{"links"}, links(wanted), links(found), whole)
		c.value([]string{"nodes"}, nodesByID(wanted), nodesByID(found), named)
		return c
	}
	stored := gjson.GetBytes(found.JSON, found.Type.RootKey()).Map()
	for name, body := range gjson.GetBytes(wanted.JSON, wanted.Type.RootKey()).ForEach {
		if name.Str == wanted.Name {
			c.value(nil, body, stored[name.Str], settings)
		} else if half, read := stored[name.Str]; read { // a tenant may give X without X_Delta
			c.value([]string{name.Str}, body, half, settings)
		}
	}
	return c
}

type mode uint8

const (
	settings mode = iota // the server may add members
	named                // the keys are the user's names, and the values are settings
	columns              // named, and the order counts
	whole                // nothing may be added
	ignored
)

// modeOf says how a member of a settings object is compared, and whether it counts where only the space has it.
func modeOf(key string) (m mode, decisive bool) {
	switch key {
	case "_meta", "meta", "version", "$version", "editorSettings", "@DataWarehouse.querybuilder.model", "x", "y", "height", "width", "points":
		return ignored, false
	case "elements":
		return columns, true
	case "processes", "parameters", "params":
		return named, true
	case "query", "attributeMappings", "default", "script", "truncate", "loadType", "upsert", "ignoreError",
		"key", "notNull", "@DataWarehouse.sqlEditor.query", "@DataWarehouse.tableFunction.script",
		"@DataWarehouse.consumption.external", "@DataWarehouse.dataAccessControl.usage":
		return whole, true
	case "@DataWarehouse.delta":
		return settings, true
	}
	return settings, false
}

type comparison []Difference

func (c *comparison) differ(path []string, wanted, found gjson.Result) {
	*c = append(*c, Difference{Path: slices.Clone(path), Found: found, Wanted: wanted})
}

func (c *comparison) value(path []string, wanted, found gjson.Result, m mode) {
	switch {
	case m == ignored, wanted.Raw == found.Raw, isUnset(wanted) && isUnset(found):
	case m == whole:
		if !equal(wanted, found) {
			c.differ(path, wanted, found)
		}
	case wanted.IsObject() && found.IsObject():
		c.members(path, wanted, found, m)
	case wanted.IsArray() && found.IsArray():
		want, have := wanted.Array(), found.Array()
		if len(want) != len(have) {
			c.differ(path, wanted, found)
			return
		}
		for i := range want {
			c.value(append(path, strconv.Itoa(i)), want[i], have[i], settings)
		}
	case !equal(wanted, found):
		c.differ(path, wanted, found)
	}
}

func (c *comparison) members(path []string, wanted, found gjson.Result, m mode) {
	before, extra := len(*c), found.Map()
	for key, value := range wanted.ForEach {
		inner := settings
		if m == settings {
			inner, _ = modeOf(key.Str)
		}
		c.value(append(path, key.Str), value, extra[key.Str], inner)
		delete(extra, key.Str)
	}
	for key, value := range found.ForEach {
		if _, only := extra[key.Str]; only {
			if _, decisive := modeOf(key.Str); m != settings || decisive && !isUnset(value) {
				c.differ(append(path, key.Str), gjson.Result{}, value)
			}
		}
	}
	if m == columns && len(*c) == before && !slices.Equal(columnOrder(wanted), columnOrder(found)) {
		c.differ(path, wanted.Get("@keys"), found.Get("@keys"))
	}
}

// JavaScript moves all-digit keys to the front, so their place says nothing.
func columnOrder(elements gjson.Result) []string {
	var names []string
	for name := range elements.ForEach {
		if strings.Trim(name.Str, "0123456789") != "" {
			names = append(names, name.Str)
		}
	}
	return names
}

// A tenant writes `"key": false` or leaves it out, as it likes.
func isUnset(value gjson.Result) bool {
	if value.Type == gjson.JSON {
		return strings.TrimSpace(value.Raw[1:len(value.Raw)-1]) == ""
	}
	return value.Type == gjson.Null || value.Type == gjson.False
}

func equal(a, b gjson.Result) bool {
	switch {
	case a.Raw == b.Raw:
		return true
	case a.Type != b.Type, a.IsArray() != b.IsArray():
		return false
	case a.Type == gjson.Number:
		return sameNumber(a.Raw, b.Raw)
	case a.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), equal)
	case a.IsObject():
		return equalMembers(a, b)
	}
	return a.Str == b.Str
}

func equalMembers(a, b gjson.Result) bool {
	rest := b.Map()
	same := func(key string, x, y gjson.Result) bool {
		return key != "val" && isUnset(x) && isUnset(y) || equal(x, y) // the literal false is not NULL
	}
	for key, value := range a.ForEach {
		if !same(key.Str, value, rest[key.Str]) {
			return false
		}
		delete(rest, key.Str)
	}
	for key, value := range rest {
		if !same(key, gjson.Result{}, value) {
			return false
		}
	}
	return true
}

// SAP's CLI turns 1.10 into 1.1, which is the same number; a rounded one is not.
func sameNumber(a, b string) bool {
	const maxExponent = 400 // past any double; comparing further out would take very long
	x, errX := decimal.NewFromString(a)
	y, errY := decimal.NewFromString(b)
	return errX == nil && errY == nil && max(x.Exponent(), -x.Exponent(), y.Exponent(), -y.Exponent()) < maxExponent && x.Equal(y)
}

// RoundedNumber finds a number in the object that SAP's CLI would change, as it reads JSON with JavaScript.
func RoundedNumber(o object.Object) (string, bool) { return roundedNumber(gjson.ParseBytes(o.JSON)) }

func roundedNumber(node gjson.Result) (string, bool) {
	for key, value := range node.ForEach {
		if value.Type == gjson.JSON {
			if number, found := roundedNumber(value); found {
				return number, true
			}
		} else if value.Type == gjson.Number && key.Str == "val" && !sameNumber(value.Raw, strconv.FormatFloat(value.Num, 'g', -1, 64)) {
			return value.Raw, true
		}
	}
	return "", false
}

// A link's own id and its place in the list mean nothing.
func links(chain object.Object) gjson.Result {
	sorted := chain.Chain().Links
	slices.SortFunc(sorted, func(a, b object.Link) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	texts := make([]string, len(sorted))
	for i, link := range sorted {
		texts[i] = fmt.Sprintf("[%d,%d,%s]", link.From, link.To, gjson.AppendJSONString(nil, link.Status))
	}
	return gjson.Parse("[" + strings.Join(texts, ",") + "]")
}

func nodesByID(chain object.Object) gjson.Result {
	var members []string
	for _, node := range chain.Get("nodes").ForEach {
		members = append(members, fmt.Sprintf(`"%d":%s`, node.Get("id").Int(), node.Raw))
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}")
}
