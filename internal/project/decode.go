package project

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"dspgen/generator/pattern"
	"dspgen/internal/problem"
)

// Aliases let a small file stand for a huge one, so the values are counted as they are expanded.
const maxValues = 1_000_000

var variable = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)

// decoder fills the generators' Spec types from YAML. The library's own decoding cannot keep each
// entry's line, expand variables in settings alone, or refuse a value that YAML would drop.
type decoder struct {
	file      string
	lookupEnv func(string) (string, bool)
	values    int
	problems  problem.List
}

// setting is a key of a mapping, and where its value goes.
type setting struct {
	key              string
	index            []int
	required, expand bool
}

func placeOf(file string, line int) problem.Place {
	return problem.Place(file + ":" + strconv.Itoa(line))
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	const mostReported = 1000
	if len(d.problems) < mostReported {
		d.problems.Add(placeOf(d.file, node.Line).Errorf(format, args...))
	}
}

func (d *decoder) decode(document *yaml.Node, p *Project) {
	d.value(document.Content[0], reflect.ValueOf(p).Elem(), setting{key: "the project", expand: true})
	if d.values > maxValues {
		d.problems = problem.List{problem.Place(d.file).Errorf("has over %d values once its aliases are expanded; move long lists into a sheet", maxValues)}
	}
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, s setting) {
	if d.values++; d.values > maxValues {
		return
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if option, isOption := into.Addr().Interface().(*pattern.Option); isOption {
		d.option(node, option, s)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(node, into.Elem(), s)
	case reflect.Struct:
		d.settings(node, into, s)
	case reflect.Map:
		d.dictionary(node, into, s)
	case reflect.Slice:
		d.list(node, into, s)
	default:
		d.scalar(node, into, s)
	}
}

func (d *decoder) settings(node *yaml.Node, into reflect.Value, parent setting) {
	var known []setting
	for _, field := range reflect.VisibleFields(into.Type()) {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type == reflect.TypeFor[problem.Place]() {
			into.FieldByIndex(field.Index).SetString(string(placeOf(d.file, node.Line)))
		} else if key != "" && key != "-" {
			known = append(known, setting{key, field.Index, options == "", parent.expand && field.Tag.Get("expand") != "no"})
		}
	}
	keys := make([]string, len(known))
	for i, s := range known {
		keys[i] = s.key
	}
	if node.Kind != yaml.MappingNode {
		d.fail(node, "%s needs `key: value` lines here; its keys are %s", parent.key, strings.Join(keys, ", "))
		return
	}
	accountedFor := map[string]bool{}
	for _, pair := range d.pairs(node, foldKey, 0) {
		key, value := pair[0], pair[1]
		i := slices.IndexFunc(keys, func(known string) bool { return foldKey(known) == foldKey(key.Value) })
		switch {
		case i < 0 && key.Value == "$schema":
		case i < 0:
			advice := "; its keys are " + strings.Join(keys, ", ")
			if nearest, found := problem.Nearest(key.Value, keys); found {
				advice, accountedFor[nearest] = fmt.Sprintf("; did you mean %q?", nearest), true
			} else if isNull(value) && node.Style&yaml.FlowStyle != 0 {
				advice = "; inside { }, put a list in [ ] and text with a comma in quotes"
			}
			d.fail(key, "%q is not a key of %s%s", key.Value, parent.key, advice)
		case !isNull(value) || value.Value != "":
			accountedFor[keys[i]] = true
			d.value(value, into.FieldByIndex(known[i].index), known[i])
		}
	}
	for _, s := range known {
		if s.required && !accountedFor[s.key] {
			d.fail(node, "%s needs `%s:` here; add it", parent.key, s.key)
		}
	}
}

// Flags have dashes and sheets have blanks where other keys have underscores.
func foldKey(key string) string { return strings.ToLower(keySeparators.Replace(key)) }

var keySeparators = strings.NewReplacer("-", "_", " ", "_")

// pairs gives a mapping's keys and values, followed by those of `<<:` that it does not set itself.
func (d *decoder) pairs(node *yaml.Node, fold func(string) string, depth int) [][2]*yaml.Node {
	const deepestMerge = 20
	var own, merged [][2]*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if d.values++; d.values > maxValues {
			return nil
		}
		if key.ShortTag() != "!!merge" {
			if line, repeated := lines[fold(key.Value)]; repeated {
				d.fail(key, "%q is set on line %d already; keep one of the two", key.Value, line)
			}
			lines[fold(key.Value)] = key.Line
			own = append(own, [2]*yaml.Node{key, value})
			continue
		}
		for _, base := range itemsOf(value) {
			if base.Kind == yaml.AliasNode {
				base = base.Alias
			}
			if base.Kind != yaml.MappingNode || depth > deepestMerge {
				d.fail(key, "`<<` must name `key: value` lines, at most %d merges deep; write the keys out", deepestMerge)
				continue
			}
			merged = append(merged, d.pairs(base, fold, depth+1)...)
		}
	}
	for _, pair := range merged {
		if _, set := lines[fold(pair[0].Value)]; !set {
			lines[fold(pair[0].Value)] = pair[0].Line
			own = append(own, pair)
		}
	}
	return own
}

func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (d *decoder) dictionary(node *yaml.Node, into reflect.Value, s setting) {
	if node.Kind != yaml.MappingNode {
		d.fail(node, "%s needs `name: value` lines here", s.key)
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, pair := range d.pairs(node, strings.TrimSpace, 0) {
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		d.value(pair[0], key, s)
		d.value(pair[1], value, setting{key: s.key + " " + pair[0].Value, expand: s.expand})
		into.SetMapIndex(key, value)
	}
}

// option keeps the shape, order and lines of a pattern's option, whose type only its template knows.
func (d *decoder) option(node *yaml.Node, into *pattern.Option, s setting) {
	*into = pattern.Option{Place: placeOf(d.file, node.Line), Keyed: node.Kind == yaml.MappingNode}
	add := func(key, value *yaml.Node) {
		entry := pattern.Entry{Place: placeOf(d.file, value.Line)}
		if into.Keyed {
			d.value(key, reflect.ValueOf(&entry.Key).Elem(), s)
		}
		d.value(value, reflect.ValueOf(&entry.Text).Elem(), s)
		into.Entries = append(into.Entries, entry)
	}
	if into.Keyed {
		for _, pair := range d.pairs(node, strings.TrimSpace, 0) {
			add(pair[0], pair[1])
		}
		return
	}
	for _, item := range itemsOf(node) {
		add(nil, item)
	}
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, s setting) {
	if isNull(node) && into.Type().Elem().Kind() == reflect.Struct {
		return
	}
	if node.Kind == yaml.ScalarNode && node.Style == 0 && strings.Contains(node.Value, ",") && s.expand {
		d.fail(node, "%s is a list; write [%s], or put quotes round a single value that has a comma", s.key, node.Value)
		return
	}
	items := itemsOf(node)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, into.Index(i), s)
	}
}

func (d *decoder) scalar(node *yaml.Node, into reflect.Value, s setting) {
	switch {
	case node.Kind != yaml.ScalarNode:
		d.fail(node, "%s takes a single value here, not a list or keys; put text that has `: `, `[` or `{` in quotes", s.key)
		return
	case isNull(node):
		d.fail(node, "%s has an empty or null value; give one, or put the word in quotes if it is text", s.key)
		return
	case node.Style&yaml.TaggedStyle != 0 && node.ShortTag() != "!!str":
		d.fail(node, "%s starts with `!`, which YAML reads as a tag; put the value in quotes", s.key)
		return
	}
	text := node.Value
	if s.expand {
		var known bool
		if text, known = d.expand(node); !known {
			return
		}
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(text)
	case reflect.Bool:
		yes := slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(text))
		if !yes && !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) {
			d.fail(node, "%s is %q; write true or false", s.key, node.Value)
		}
		into.SetBool(yes)
	default:
		n, err := strconv.ParseInt(text, 10, into.Type().Bits())
		if err != nil {
			d.fail(node, "%s is %q; write a whole number, with no separators", s.key, node.Value)
		}
		into.SetInt(n)
	}
}

func (d *decoder) expand(node *yaml.Node) (text string, known bool) {
	known = true
	text = variable.ReplaceAllStringFunc(node.Value, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name, closed := strings.CutSuffix(match[2:], "}")
		// CI systems pass a variable that nobody defined as an empty one.
		value, _ := d.lookupEnv(name)
		if !closed {
			d.fail(node, "%s lacks its closing brace; inside { } or [ ], put the value in quotes", match)
		} else if value == "" {
			d.fail(node, "the environment variable %s is not set; set it, or write $${ for a plain ${", name)
		}
		known = known && closed && value != ""
		return value
	})
	return text, known
}
