// Package cqn is the query tree that Datasphere stores and runs.
//
// As in SAP's JSON, an expression is a flat list of operands and words, with no nesting by precedence.
package cqn

// Query is a SELECT or a set operation; exactly one of the two is set.
type Query struct {
	Select *Select
	Set    *Set
}

// Select is one SELECT.
type Select struct {
	Distinct bool
	Columns  []Column
	From     *Source
	Where    []Expr
	GroupBy  []Expr
	Having   []Expr
	OrderBy  []Order
	Limit    *Limit

	// Associations are the names under `mixin`. They may be listed in Columns, but hold no data.
	Associations []string
	// Path is the gjson path of a decoded SELECT's object within its query, for edits in place.
	Path string
}

// Set is a UNION, EXCEPT or INTERSECT of two or more queries.
type Set struct {
	Op      string // lower case
	All     bool
	Args    []*Query
	OrderBy []Order
	Limit   *Limit
}

// Column is one entry of a select list. The word "*" stands for all columns. Until Resolve expands it,
// a parsed one may have the alias of one source as its Path, and the columns of EXCLUDE as its Items.
type Column struct {
	Expr Expr
	As   string
	Key  bool
}

// Name is the name that the column has in the result; "" for an expression without an alias.
func (c Column) Name() string {
	if c.As == "" && c.Expr.Kind == KindRef {
		return c.Expr.Path[len(c.Expr.Path)-1]
	}
	return c.As
}

// Order is one entry of ORDER BY.
type Order struct {
	Expr  Expr
	Sort  string // "", "asc" or "desc"
	Nulls string // "", "first" or "last"
}

// Limit is LIMIT with an optional OFFSET.
type Limit struct {
	Rows   Expr
	Offset *Expr
}

// Dummy is HANA's own table of one row. It is meant wherever the space has no table of that name.
const Dummy = "DUMMY"

// Source is an entry of FROM: a named entity, a subselect or a join.
type Source struct {
	Name  string
	Args  []NamedArg
	Query *Query
	Join  *Join
	As    string

	// Offset is the byte offset in the SQL text of a parsed source.
	Offset int
}

// Alias is the name that qualifies the source's columns.
func (s *Source) Alias() string {
	if s.As != "" {
		return s.As
	}
	return s.Name
}

// Join joins two sources.
type Join struct {
	Kind        string // "inner", "left", "right", "full" or "cross"
	Left, Right *Source
	On          []Expr
	Cardinality Cardinality
}

// Cardinality holds a join's bounds as SAP writes them: "", "1" or "*".
type Cardinality struct {
	SrcMin, Src, Min, Max string
}

// NamedArg is an argument given by name, to a source or a function.
type NamedArg struct {
	Name  string
	Value Expr
}

// Kind tells which fields of an Expr apply.
type Kind uint8

// The kinds of Expr.
const (
	KindWord     Kind = iota // a keyword in lower case, an operator, "," or "*": Text
	KindRef                  // a column: Path
	KindParam                // an input parameter: Text
	KindValue                // a literal: Literal and Text
	KindFunc                 // a call: Text with Items or Named; Bare where it has no brackets
	KindGroup                // `xpr`, a bracketed list of tokens: Items
	KindList                 // `list`, bracketed and separated by commas: Items
	KindSubquery             // Query
)

// Literal is the type of a literal value.
type Literal string

// The types of literal. Numbers keep their spelling and never pass through a float.
const (
	LiteralString    Literal = "string"
	LiteralNumber    Literal = "number"
	LiteralBoolean   Literal = "boolean"
	LiteralNull      Literal = "null"
	LiteralDate      Literal = "date"
	LiteralTime      Literal = "time"
	LiteralTimestamp Literal = "timestamp"
	LiteralBinary    Literal = "x"
)

// Expr is one token of an expression. A window is three tokens: the call, "over", and a group.
type Expr struct {
	Kind    Kind
	Text    string
	Literal Literal
	Bare    bool
	Path    []string
	Items   []Expr
	Named   []NamedArg
	Query   *Query
	Cast    *Type

	// Offset is the byte offset in the SQL text of a parsed token.
	Offset int
}

// Word is a keyword in lower case, or an operator.
func Word(word string) Expr { return Expr{Kind: KindWord, Text: word} }

// Ref is a column, with or without the alias of its source.
func Ref(path ...string) Expr { return Expr{Kind: KindRef, Path: path} }

// Param is an input parameter.
func Param(name string) Expr { return Expr{Kind: KindParam, Text: name} }

// Value is a literal.
func Value(literal Literal, text string) Expr {
	return Expr{Kind: KindValue, Literal: literal, Text: text}
}

// String is a text literal.
func String(text string) Expr { return Value(LiteralString, text) }

// Number is a numeric literal, spelled as given.
func Number(digits string) Expr { return Value(LiteralNumber, digits) }

// Null is the NULL literal.
func Null() Expr { return Value(LiteralNull, "null") }

// Call is a function call.
func Call(name string, args ...Expr) Expr { return Expr{Kind: KindFunc, Text: name, Items: args} }

// Group puts tokens in brackets.
func Group(tokens ...Expr) Expr { return Expr{Kind: KindGroup, Items: tokens} }

// List is the right side of IN. SAP's editor writes a single value as a group.
func List(items ...Expr) Expr {
	if len(items) == 1 {
		return Group(items...)
	}
	return Expr{Kind: KindList, Items: items}
}

// Operand makes one token of an expression: itself where it is one already, else a group.
func Operand(tokens []Expr) Expr {
	if len(tokens) == 1 {
		return tokens[0]
	}
	group := Group(tokens...)
	if len(tokens) > 0 {
		group.Offset = tokens[0].Offset
	}
	return group
}

// ColumnOf makes an entry of a select list. A cast on the entry itself would declare a type
// and convert nothing, so it goes into a group.
func ColumnOf(tokens []Expr, alias string) Column {
	e := Operand(tokens)
	if e.Cast != nil {
		e = Expr{Kind: KindGroup, Items: []Expr{e}, Offset: e.Offset}
	}
	return Column{Expr: e, As: alias}
}

// IsWord reports whether the token is that keyword or operator.
func (e Expr) IsWord(word string) bool { return e.Kind == KindWord && e.Text == word }

// And joins two conditions, each in brackets. Either may be empty.
func And(left, right []Expr) []Expr {
	switch {
	case len(left) == 0:
		return right
	case len(right) == 0:
		return left
	}
	return []Expr{Group(left...), Word("and"), Group(right...)}
}
