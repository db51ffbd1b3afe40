package cqn

import (
	"errors"
	"fmt"
	"slices"

	"dspgen/internal/problem"
)

// Op tells what a Node computes, and which of its fields apply.
type Op uint8

// The operations. Brackets leave no node: the tree's shape has their meaning.
const (
	OpColumn   Op = iota // Token.Path; Binding once resolved
	OpParam              // Text is the name
	OpValue              // Token.Literal and Text
	OpKeyword            // Text, in lower case: the * of COUNT(*), the words of EXTRACT(YEAR FROM x), ROUND_HALF_UP
	OpCall               // Text, in upper case, with Args; Distinct, OrderBy and Window. Token.Named has the names of named Args
	OpCast               // Args[0] as Type
	OpNegate             // -Args[0]
	OpBinary             // Args[0] Text Args[1], where Text is one of + - * / ||
	OpCompare            // Args[0] Text Args[1], where Text is one of = <> < <= > >=; Quantifier
	OpAnd                // two or more Args
	OpOr                 // two or more Args
	OpNot                // NOT Args[0]
	OpIsNull             // Args[0] IS [Not] NULL
	OpBetween            // Args[0] [Not] BETWEEN Args[1] AND Args[2]
	OpIn                 // Args[0] [Not] IN Args[1], which is an OpList or an OpSubquery
	OpLike               // Args[0] [Not] LIKE Args[1] [ESCAPE Args[2]]
	OpRegexp             // Args[0] [Not] LIKE_REGEXPR Args[1] [FLAG Args[2]]
	OpMember             // Args[0] [Not] MEMBER OF Args[1]
	OpExists             // EXISTS Args[0], which is an OpSubquery
	OpCase               // CASE [Subject] WHEN Args[0] THEN Args[1] WHEN Args[2] THEN Args[3] ... [ELSE Else] END
	OpList               // (Args...)
	OpSubquery           // Token.Query; Query once resolved
)

// Node is an expression nested by precedence. Nest makes it, and Resolve fills in its last four fields.
type Node struct {
	Op   Op
	Text string
	Args []*Node
	Not  bool
	// Token points into the flat tokens, for a column, parameter, value, call or subquery.
	Token *Expr
	// Offset is the byte offset in the SQL text of a parsed expression.
	Offset int

	// Quantifier is "any" or "all" where Args[1] of a comparison is an OpList or an OpSubquery.
	Quantifier    string
	Subject, Else *Node
	Distinct      bool
	OrderBy       []SortKey // inside the brackets of an aggregate, as in STRING_AGG
	Window        *Window

	// Type has no Name where it cannot be inferred, and for a bare NULL.
	Type Type
	// NotNull is true only where the value cannot be NULL, given the definitions.
	NotNull bool
	// Binding is nil for a column that a lenient Resolve could not place.
	Binding *Binding
	Query   *Resolved

	// alwaysNull marks a NULL without a type, which takes the type of the values beside it.
	alwaysNull bool
	// size counts the resolved nodes below, so that Same need not descend into two long sums to tell them apart.
	size int
}

// Window is what follows OVER.
type Window struct {
	PartitionBy []*Node
	OrderBy     []SortKey
	Frame       *Frame
}

// SortKey is one entry of an ORDER BY.
type SortKey struct {
	Node       *Node
	Descending bool
	Nulls      string // "", "first" or "last"
}

// Frame is a window's frame. `ROWS 2 PRECEDING` is given as ending at the current row.
type Frame struct {
	Unit       string // "rows", "range" or "groups"
	Start, End Bound
}

// Bound is one end of a frame.
type Bound struct {
	Side     string // "preceding", "current" or "following"
	Distance *Node  // nil for UNBOUNDED and for the current row
}

// Walk visits the node and all its operands, parents first, and goes below a node only where visit returns true.
// It does not enter subqueries. A nil node has nothing to visit.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		n.eachOperand(func(operand *Node) { operand.Walk(visit) })
	}
}

// Contains reports whether the node or an operand at any depth matches, subqueries aside.
func (n *Node) Contains(match func(*Node) bool) bool {
	found := false
	n.Walk(func(each *Node) bool {
		found = found || match(each)
		return !found
	})
	return found
}

func (n *Node) eachOperand(do func(*Node)) {
	optional := func(operand *Node) {
		if operand != nil {
			do(operand)
		}
	}
	optional(n.Subject)
	for _, arg := range n.Args {
		do(arg)
	}
	optional(n.Else)
	for _, key := range n.OrderBy {
		do(key.Node)
	}
	if w := n.Window; w != nil {
		for _, part := range w.PartitionBy {
			do(part)
		}
		for _, key := range w.OrderBy {
			do(key.Node)
		}
		if w.Frame != nil {
			optional(w.Frame.Start.Distance)
			optional(w.Frame.End.Distance)
		}
	}
}

// IsAggregate reports whether the node is a call that folds rows into one. With OVER, it is not.
func (n *Node) IsAggregate() bool {
	return n.Op == OpCall && n.Window == nil && LookupFunction(n.Text).Aggregate
}

// IsCondition reports whether the node is a predicate, or conditions joined by AND, OR or NOT.
func (n *Node) IsCondition() bool { return n.Op >= OpCompare && n.Op <= OpExists }

// IsWindow reports whether the node is a call with OVER.
func (n *Node) IsWindow() bool { return n.Window != nil }

// IsVolatile reports whether the node is a call whose value changes between runs.
func (n *Node) IsVolatile() bool { return n.Op == OpCall && LookupFunction(n.Text).Volatile }

// Conjuncts gives the conditions that are joined by AND at the top of this one; none for a nil node.
func (n *Node) Conjuncts() []*Node {
	var parts []*Node
	n.Walk(func(each *Node) bool {
		if each.Op != OpAnd {
			parts = append(parts, each)
		}
		return each.Op == OpAnd
	})
	return parts
}

// Same reports whether two expressions of one SELECT compute the same, however they are bracketed or their columns qualified.
func (n *Node) Same(other *Node) bool {
	if n == other || n == nil || other == nil {
		return n == other
	}
	if n.size != other.size || n.Op != other.Op || n.Text != other.Text || n.Not != other.Not || n.Distinct != other.Distinct || n.Quantifier != other.Quantifier ||
		n.Window != other.Window || len(n.OrderBy)+len(other.OrderBy) > 0 {
		return false
	}
	switch n.Op {
	case OpColumn:
		if n.Binding != nil && other.Binding != nil {
			return n.Binding.Input == other.Binding.Input && n.Binding.Name == other.Binding.Name
		}
		return slices.Equal(n.Token.Path, other.Token.Path)
	case OpValue:
		return n.Token.Literal == other.Token.Literal
	case OpSubquery:
		return n.Token.Query.SQL() == other.Token.Query.SQL()
	}
	return (n.Op != OpCast || n.Type == other.Type) &&
		n.Subject.Same(other.Subject) && n.Else.Same(other.Else) && slices.EqualFunc(n.Args, other.Args, (*Node).Same)
}

type offsetError struct {
	error
	offset int
}

func (e offsetError) Unwrap() error { return e.error }

// ProblemAt words a problem at a byte offset of the SQL text.
func ProblemAt(offset int, format string, args ...any) error {
	return problem.New("%w", offsetError{fmt.Errorf(format, args...), offset})
}

// OffsetOf gives the offset of a single problem from Nest, Resolve or ProblemAt.
func OffsetOf(err error) (int, bool) {
	at, found := errors.AsType[offsetError](err)
	return at.offset, found
}
