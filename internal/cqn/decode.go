package cqn

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/problem"
)

// Decode reads the JSON of a `query`. A shape that it does not know is an error,
// since passing over a clause would give a wrong picture of the rows.
func Decode(query gjson.Result) (*Query, error) {
	var d decoder
	q := d.query(query, "")
	return q, d.err
}

// DecodeExpr reads one expression, such as a column's default.
func DecodeExpr(expr gjson.Result) (Expr, error) {
	var d decoder
	e := d.expr(expr, "")
	return e, d.err
}

// DecodeType reads the type of an element or a cast.
func DecodeType(element gjson.Result) Type {
	var t Type
	for key, value := range element.ForEach {
		t.ReadProperty(key.Str, value)
	}
	return t
}

// ReadProperty takes one property of an element, where it is part of the type.
func (t *Type) ReadProperty(key string, value gjson.Result) {
	switch key {
	case "type":
		t.Name = value.Str
	case "length":
		t.Length = int(value.Int())
	case "precision":
		t.Precision = int(value.Int())
	case "scale":
		t.Scale = int(value.Int())
	}
}

type decoder struct{ err error }

func (d *decoder) unknown(what string, value gjson.Result) {
	if d.err == nil {
		d.err = problem.New("the query tree has %s that dspgen does not know: %.80s", what, strings.Join(strings.Fields(value.Raw), " "))
	}
}

func (d *decoder) query(node gjson.Result, prefix string) *Query {
	for key, value := range node.ForEach {
		switch key.Str {
		case "SELECT":
			return &Query{Select: d.selectOf(value, prefix+"SELECT")}
		case "SET":
			return &Query{Set: d.set(value, prefix+"SET")}
		}
	}
	d.unknown("a kind of query", node)
	return nil
}

func (d *decoder) selectOf(node gjson.Result, path string) *Select {
	s := &Select{Path: path}
	for key, value := range node.ForEach {
		at := path + "." + key.Str
		switch key.Str {
		case "distinct":
			s.Distinct = value.Bool()
		case "all":
		case "columns":
			s.Columns = each(value, at, d.column)
		case "from":
			s.From = d.source(value, at)
		case "where":
			s.Where = d.tokens(value, at)
		case "groupBy":
			s.GroupBy = each(value, at, d.expr)
		case "having":
			s.Having = d.tokens(value, at)
		case "orderBy":
			s.OrderBy = each(value, at, d.order)
		case "limit":
			s.Limit = d.limit(value, at)
		case "mixin":
			for name := range value.ForEach {
				s.Associations = append(s.Associations, name.Str)
			}
		default:
			d.unknown("a clause", key)
		}
	}
	if s.From == nil {
		d.unknown("a SELECT without FROM", node)
	}
	if s.Columns == nil {
		s.Columns = []Column{{Expr: Word("*")}}
	}
	return s
}

func (d *decoder) set(node gjson.Result, path string) *Set {
	s := &Set{Op: "union"}
	for key, value := range node.ForEach {
		at := path + "." + key.Str
		switch key.Str {
		case "op":
			s.Op = strings.ToLower(value.Str)
		case "all":
			s.All = value.Bool()
		case "args":
			s.Args = each(value, at, func(arg gjson.Result, at string) *Query { return d.query(arg, at+".") })
		case "orderBy":
			s.OrderBy = each(value, at, d.order)
		case "limit":
			s.Limit = d.limit(value, at)
		default:
			d.unknown("a clause", key)
		}
	}
	if len(s.Args) == 0 {
		d.unknown("an empty set operation", node)
	}
	return s
}

func each[T any](array gjson.Result, path string, decode func(gjson.Result, string) T) []T {
	var items []T
	for _, item := range array.ForEach {
		items = append(items, decode(item, path+"."+strconv.Itoa(len(items))))
	}
	return items
}

func (d *decoder) column(node gjson.Result, path string) Column {
	return Column{Expr: d.expr(node, path), As: node.Get("as").Str, Key: node.Get("key").Bool()}
}

func (d *decoder) order(node gjson.Result, path string) Order {
	return Order{Expr: d.expr(node, path), Sort: node.Get("sort").Str, Nulls: node.Get("nulls").Str}
}

func (d *decoder) limit(node gjson.Result, path string) *Limit {
	limit := &Limit{Rows: d.expr(node.Get("rows"), path+".rows")}
	if offset := node.Get("offset"); offset.Exists() {
		skipped := d.expr(offset, path+".offset")
		limit.Offset = &skipped
	}
	return limit
}

func (d *decoder) source(node gjson.Result, path string) *Source {
	parts := node.Map()
	s := &Source{As: parts["as"].Str}
	switch ref := parts["ref"].Array(); {
	case parts["join"].Exists():
		s.Join = d.join(parts, path)
	case len(ref) == 0:
		s.Query = d.query(node, path+".")
	case len(ref) > 1 || ref[0].Get("where").Exists():
		d.unknown("a source", node)
	case ref[0].IsObject():
		s.Name = ref[0].Get("id").Str
		s.Args = d.named(ref[0].Get("args"), path+".ref.0.args")
	default:
		s.Name = ref[0].Str
	}
	return s
}

func (d *decoder) join(parts map[string]gjson.Result, path string) *Join {
	sides := each(parts["args"], path+".args", d.source)
	if len(sides) != 2 {
		d.unknown("a join", parts["args"])
		return nil
	}
	bound := func(name string) string { return parts["cardinality"].Get(name).String() }
	return &Join{
		Kind: strings.TrimSuffix(strings.ToLower(parts["join"].Str), "outer"),
		Left: sides[0], Right: sides[1],
		On:          d.tokens(parts["on"], path+".on"),
		Cardinality: Cardinality{SrcMin: bound("srcmin"), Src: bound("src"), Min: bound("min"), Max: bound("max")},
	}
}

func (d *decoder) named(args gjson.Result, path string) []NamedArg {
	var named []NamedArg
	for name, value := range args.ForEach {
		named = append(named, NamedArg{name.Str, d.expr(value, path+"."+gjson.Escape(name.Str))})
	}
	return named
}

// tokens reads a flat list. Hand-written trees join keywords ("not in") and spell brackets as words.
func (d *decoder) tokens(array gjson.Result, path string) []Expr {
	levels := [][]Expr{nil}
	add := func(token Expr) { levels[len(levels)-1] = append(levels[len(levels)-1], token) }
	for _, token := range each(array, path, d.expr) {
		switch {
		case token.IsWord("("):
			levels = append(levels, nil)
		case token.IsWord(")") && len(levels) > 1:
			inner := levels[len(levels)-1]
			levels = levels[:len(levels)-1]
			add(Group(inner...))
		case token.Kind == KindWord:
			for word := range strings.FieldsSeq(token.Text) {
				add(Word(word))
			}
		default:
			add(token)
		}
	}
	if len(levels) > 1 {
		d.unknown("an open bracket", array)
	}
	return levels[0]
}

func (d *decoder) expr(node gjson.Result, path string) Expr {
	if node.Type == gjson.String {
		return Word(strings.ToLower(node.Str))
	}
	var key, operand, args, xpr, literal, cast gjson.Result
	param := false
	for name, value := range node.ForEach {
		switch name.Str {
		case "ref", "val", "func", "list", "SELECT", "SET":
			key, operand = name, value
		case "args":
			args = value
		case "xpr":
			xpr = value
		case "literal":
			literal = value
		case "cast":
			cast = value
		case "param":
			param = value.Bool()
		}
	}
	var e Expr
	switch key.Str {
	case "ref":
		e = d.ref(operand, param)
	case "val":
		e = d.value(operand, Literal(literal.Str))
	case "func":
		e = d.call(operand.Str, args, path+".args")
		if xpr.Exists() { // newer compilers hang a window's OVER on the call itself
			e = Group(append([]Expr{e}, d.tokens(xpr, path+".xpr")...)...)
		}
	case "list":
		e = Expr{Kind: KindList, Items: each(operand, path+".list", d.expr)}
	case "SELECT", "SET":
		e = Expr{Kind: KindSubquery, Query: d.query(node, path+".")}
	default:
		if !xpr.IsArray() {
			d.unknown("an expression", node)
		}
		e = Group(d.tokens(xpr, path+".xpr")...)
	}
	if to := DecodeType(cast); to.Name != "" && to.Name != "cds.Association" {
		e.Cast = &to
	}
	return e
}

func (d *decoder) ref(segments gjson.Result, param bool) Expr {
	var path []string
	for _, segment := range segments.ForEach {
		if segment.Type != gjson.String {
			d.unknown("a column path", segments)
		}
		path = append(path, segment.Str)
	}
	switch {
	case len(path) == 0:
		d.unknown("a column path", segments)
		return Null()
	case param, len(path) == 2 && path[0] == "$parameters":
		return Param(path[len(path)-1])
	}
	return Ref(path...)
}

func (d *decoder) value(value gjson.Result, literal Literal) Expr {
	switch value.Type {
	case gjson.Null:
		return Null()
	case gjson.True, gjson.False:
		return Value(LiteralBoolean, value.Raw)
	case gjson.Number:
		return Number(value.Raw)
	case gjson.String:
		if literal == "" {
			literal = LiteralString
		}
		return Value(literal, value.Str)
	default:
		d.unknown("a value", value)
		return Null()
	}
}

func (d *decoder) call(name string, args gjson.Result, path string) Expr {
	call := Expr{Kind: KindFunc, Text: name, Bare: !args.Exists()}
	if args.IsObject() {
		call.Named = d.named(args, path)
	} else {
		call.Items = each(args, path, d.expr)
	}
	return call
}
