package cqn

import (
	"math"
	"strconv"

	"dspgen/internal/jsontext"
)

// JSON is the query as SAP's editor writes it.
func (q *Query) JSON() jsontext.Raw { return q.object().Raw() }

// TokensJSON is a condition as the array that `where` holds.
func TokensJSON(tokens []Expr) jsontext.Raw { return jsontext.Array(tokens, Expr.JSON) }

// JSON is one token.
func (e Expr) JSON() jsontext.Raw {
	if e.Kind == KindWord {
		return jsontext.String(e.Text)
	}
	return e.object().Raw()
}

// AddTo appends the type's properties to an element or a cast.
func (t Type) AddTo(element *jsontext.Object) *jsontext.Object {
	element.Add("type", jsontext.String(t.Name))
	if t.Length > 0 {
		element.Add("length", jsontext.Int(t.Length))
	}
	if t.Precision > 0 {
		element.Add("precision", jsontext.Int(t.Precision)).Add("scale", jsontext.Int(t.Scale))
	}
	return element
}

func (q *Query) object() *jsontext.Object {
	if set := q.Set; set != nil {
		body := jsontext.Of("op", jsontext.String(set.Op)).AddFlag("all", set.All).Add("args", jsontext.Array(set.Args, (*Query).JSON))
		return jsontext.Of("SET", addOrderAndLimit(body, set.OrderBy, set.Limit).Raw())
	}
	s := q.Select
	body := jsontext.Of("from", s.From.json()).AddFlag("distinct", s.Distinct).Add("columns", jsontext.Array(s.Columns, Column.json))
	addTokens(body, "where", s.Where)
	addTokens(body, "groupBy", s.GroupBy)
	addTokens(body, "having", s.Having)
	return jsontext.Of("SELECT", addOrderAndLimit(body, s.OrderBy, s.Limit).Raw())
}

func addTokens(o *jsontext.Object, key string, tokens []Expr) {
	if len(tokens) > 0 {
		o.Add(key, TokensJSON(tokens))
	}
}

func addOrderAndLimit(o *jsontext.Object, orderBy []Order, limit *Limit) *jsontext.Object {
	if len(orderBy) > 0 {
		o.Add("orderBy", jsontext.Array(orderBy, func(order Order) jsontext.Raw {
			return order.Expr.object().AddText("sort", order.Sort).AddText("nulls", order.Nulls).Raw()
		}))
	}
	if limit != nil {
		bounds := jsontext.Of("rows", limit.Rows.JSON())
		if limit.Offset != nil {
			bounds.Add("offset", limit.Offset.JSON())
		}
		o.Add("limit", bounds.Raw())
	}
	return o
}

func (c Column) json() jsontext.Raw {
	if c.Expr.Kind == KindWord {
		return c.Expr.JSON()
	}
	return c.Expr.object().AddText("as", c.As).AddFlag("key", c.Key).Raw()
}

func (s *Source) json() jsontext.Raw {
	var o *jsontext.Object
	switch {
	case s.Join != nil:
		o = jsontext.Of("join", jsontext.String(s.Join.Kind)).Add("args", jsontext.Array([]*Source{s.Join.Left, s.Join.Right}, (*Source).json))
		addTokens(o, "on", s.Join.On)
		if s.Join.Cardinality != (Cardinality{}) {
			o.Add("cardinality", s.Join.Cardinality.json())
		}
	case s.Query != nil:
		o = s.Query.object()
	case len(s.Args) > 0:
		segment := jsontext.Of("id", jsontext.String(s.Name)).Add("args", namedJSON(s.Args))
		o = jsontext.Of("ref", jsontext.Array([]*jsontext.Object{segment}, (*jsontext.Object).Raw))
	default:
		o = Ref(s.Name).object()
	}
	return o.AddText("as", s.As).Raw()
}

func (c Cardinality) json() jsontext.Raw {
	var o jsontext.Object
	for _, bound := range [][2]string{{"srcmin", c.SrcMin}, {"src", c.Src}, {"min", c.Min}, {"max", c.Max}} {
		if n, err := strconv.Atoi(bound[1]); err == nil {
			o.Add(bound[0], jsontext.Int(n))
		} else {
			o.AddText(bound[0], bound[1])
		}
	}
	return o.Raw()
}

func namedJSON(args []NamedArg) jsontext.Raw {
	var o jsontext.Object
	for _, arg := range args {
		o.Add(arg.Name, arg.Value.JSON())
	}
	return o.Raw()
}

func (e Expr) object() *jsontext.Object {
	var o *jsontext.Object
	switch e.Kind {
	case KindWord:
		o = Group(e).object()
	case KindRef:
		o = jsontext.Of("ref", jsontext.Array(e.Path, jsontext.String))
	case KindParam:
		o = Ref(e.Text).object().AddFlag("param", true)
	case KindValue:
		o = e.valueObject()
	case KindFunc:
		o = jsontext.Of("func", jsontext.String(e.Text))
		if len(e.Named) > 0 {
			o.Add("args", namedJSON(e.Named))
		} else if !e.Bare {
			o.Add("args", TokensJSON(e.Items))
		}
	case KindGroup:
		o = jsontext.Of("xpr", TokensJSON(e.Items))
	case KindList:
		o = jsontext.Of("list", TokensJSON(e.Items))
	case KindSubquery:
		o = e.Query.object()
	}
	if e.Cast != nil {
		o.Add("cast", e.Cast.AddTo(new(jsontext.Object)).Raw())
	}
	return o
}

func (e Expr) valueObject() *jsontext.Object {
	switch {
	case e.Literal == LiteralString:
		return jsontext.Of("val", jsontext.String(e.Text))
	case e.Literal == LiteralNull, e.Literal == LiteralBoolean, e.Literal == LiteralNumber && survivesJavaScript(e.Text):
		return jsontext.Of("val", jsontext.Raw(e.Text))
	}
	return jsontext.Of("val", jsontext.String(e.Text)).AddText("literal", string(e.Literal))
}

// SAP's CLI passes JSON through JavaScript numbers, which round past 2^53 and turn 1.10 into 1.1.
func survivesJavaScript(number string) bool {
	f, err := strconv.ParseFloat(number, 64)
	size := math.Abs(f)
	return err == nil && size < 1<<53 && (size >= 1e-6 || number == "0") && strconv.FormatFloat(f, 'f', -1, 64) == number
}
