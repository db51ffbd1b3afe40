package cqn

import (
	"slices"
	"strings"
)

// Nest turns flat tokens into a tree by HANA's precedence, from tightest to loosest:
// a sign; * and /; + and -; ||; comparisons and other predicates; NOT; AND; OR.
// No tokens give a nil node. The nodes point into tokens.
func Nest(tokens []Expr) (*Node, error) {
	if len(tokens) == 0 {
		return nil, nil
	}
	var err error
	node := nester{tokens: tokens, err: &err}.whole()
	if err != nil {
		return nil, err
	}
	return node, nil
}

// nester reads one list of tokens. After the first fault it sees no more of them, so every loop ends.
type nester struct {
	tokens []Expr
	at     int
	err    *error
}

func (n *nester) within(tokens []Expr) nester { return nester{tokens: tokens, err: n.err} }

func (n nester) whole() *Node {
	node := n.or()
	n.end()
	return node
}

func (n *nester) done() bool { return n.at >= len(n.tokens) || *n.err != nil }

func (n *nester) end() {
	if !n.done() {
		n.fail("an operator")
	}
}

// word is the next token where that is a word, else "".
func (n *nester) word() string {
	if n.done() || n.tokens[n.at].Kind != KindWord {
		return ""
	}
	return n.tokens[n.at].Text
}

// take passes over the next token if it is one of the words, and gives it.
func (n *nester) take(words ...string) string {
	if word := n.word(); slices.Contains(words, word) {
		n.at++
		return word
	}
	return ""
}

func (n *nester) accept(word string) bool { return n.take(word) != "" }

func (n *nester) expect(words ...string) string {
	word := n.take(words...)
	if word == "" {
		n.fail(strings.ToUpper(strings.Join(words, " or ")))
	}
	return word
}

func (n *nester) offset() int {
	if len(n.tokens) == 0 {
		return 0
	}
	return n.tokens[min(n.at, len(n.tokens)-1)].Offset
}

func (n *nester) fail(wanted string) *Node {
	if *n.err == nil {
		found := "its end"
		if !n.done() {
			found = SQL(n.tokens[n.at])
		}
		*n.err = ProblemAt(n.offset(), "expected %s in the expression %.80s, but found %.40s", wanted, SQL(n.tokens...), found)
	}
	return &Node{Op: OpKeyword}
}

func (n *nester) or() *Node  { return n.chain(OpOr, "or", (*nester).and) }
func (n *nester) and() *Node { return n.chain(OpAnd, "and", (*nester).not) }

func (n *nester) chain(op Op, word string, next func(*nester) *Node) *Node {
	first := next(n)
	if n.word() != word {
		return first
	}
	node := &Node{Op: op, Args: []*Node{first}, Offset: first.Offset}
	for n.accept(word) {
		node.Args = append(node.Args, next(n))
	}
	return node
}

func (n *nester) not() *Node {
	offset := n.offset()
	switch n.take("not", "exists") {
	case "not":
		return &Node{Op: OpNot, Args: []*Node{n.not()}, Offset: offset}
	case "exists":
		subquery := n.operand()
		if subquery.Op != OpSubquery {
			n.fail("a subselect after EXISTS")
		}
		return &Node{Op: OpExists, Args: []*Node{subquery}, Offset: offset}
	}
	return n.predicate(n.value())
}

func (n *nester) predicate(left *Node) *Node {
	word := n.take("=", "<>", "!=", "<", "<=", ">", ">=", "is", "not", "between", "in", "like", "like_regexpr", "member")
	if word == "" {
		return left
	}
	node := &Node{Args: []*Node{left}, Offset: left.Offset}
	more := func() { node.Args = append(node.Args, n.value()) }
	if word == "not" {
		node.Not, word = true, n.expect("between", "in", "like", "like_regexpr", "member")
	}
	switch word {
	case "is":
		node.Op, node.Not = OpIsNull, n.accept("not")
		if !n.done() && n.tokens[n.at].Literal == LiteralNull {
			n.at++
		} else {
			n.expect("null")
		}
	case "between":
		node.Op = OpBetween
		more()
		n.expect("and")
		more()
	case "in":
		node.Op, node.Args = OpIn, append(node.Args, n.set(left))
	case "like", "like_regexpr":
		option := "escape"
		if node.Op = OpLike; word != "like" {
			node.Op, option = OpRegexp, "flag"
		}
		more()
		if n.accept(option) {
			more()
		}
	case "member":
		node.Op = OpMember
		n.expect("of")
		more()
	default:
		node.Op, node.Text = OpCompare, strings.Replace(word, "!=", "<>", 1)
		if node.Quantifier = strings.Replace(n.take("any", "some", "all"), "some", "any", 1); node.Quantifier != "" {
			node.Args = append(node.Args, n.set(left))
		} else {
			more()
		}
	}
	return node
}

// set reads the values that left is looked up in. A single value, or a single row of values, has no list of its own.
func (n *nester) set(left *Node) *Node {
	node := n.operand()
	singleRow := left.Op == OpList && node.Op == OpList && len(node.Args) > 0 && node.Args[0].Op != OpList
	if node.Op == OpSubquery || node.Op == OpList && !singleRow {
		return node
	}
	return &Node{Op: OpList, Args: []*Node{node}, Offset: node.Offset}
}

func (n *nester) value() *Node { return n.binary(1) }

func (n *nester) binary(least int) *Node {
	left := n.signed()
	for {
		operator := n.word()
		strength := bindingStrength(operator)
		if strength < least {
			return left
		}
		n.at++
		left = &Node{Op: OpBinary, Text: operator, Args: []*Node{left, n.binary(strength + 1)}, Offset: left.Offset}
	}
}

func bindingStrength(operator string) int {
	switch operator {
	case "||":
		return 1
	case "+", "-":
		return 2
	case "*", "/":
		return 3
	}
	return 0
}

func (n *nester) signed() *Node {
	offset := n.offset()
	switch n.take("-", "+") {
	case "-":
		return &Node{Op: OpNegate, Args: []*Node{n.signed()}, Offset: offset}
	case "+":
		return n.signed()
	}
	return n.operand()
}

func (n *nester) operand() *Node {
	offset := n.offset()
	switch word := n.take("case", "null", "true", "false"); word {
	case "case":
		return n.caseOf(offset)
	case "null":
		return &Node{Op: OpValue, Text: word, Token: new(Null()), Offset: offset}
	case "true", "false":
		return &Node{Op: OpValue, Text: word, Token: new(Value(LiteralBoolean, word)), Offset: offset}
	}
	if n.done() || n.word() != "" {
		return n.fail("a value")
	}
	token := &n.tokens[n.at]
	n.at++
	node := n.token(token)
	if token.Kind == KindFunc && n.accept("over") {
		node.Window = n.window()
	}
	return withCast(node, token)
}

// single nests a token that stands alone, outside any list of tokens.
func (n *nester) single(token *Expr) *Node {
	if token.Kind == KindWord {
		return n.within([]Expr{*token}).whole()
	}
	return withCast(n.token(token), token)
}

func withCast(node *Node, token *Expr) *Node {
	if token.Cast == nil {
		return node
	}
	return &Node{Op: OpCast, Args: []*Node{node}, Type: *token.Cast, Offset: token.Offset}
}

func (n *nester) token(token *Expr) *Node {
	if token.Kind == KindGroup {
		inner := n.within(token.Items)
		first := inner.or()
		if !inner.accept(",") {
			inner.end()
			return first
		}
		list := &Node{Op: OpList, Args: append([]*Node{first}, inner.list()...), Offset: token.Offset}
		inner.end()
		return list
	}
	node := &Node{Text: token.Text, Token: token, Offset: token.Offset}
	switch token.Kind {
	case KindRef:
		node.Op = OpColumn
	case KindParam:
		node.Op = OpParam
	case KindValue:
		node.Op = OpValue
	case KindSubquery:
		node.Op = OpSubquery
	case KindList:
		node.Op = OpList
		for i := range token.Items {
			node.Args = append(node.Args, n.single(&token.Items[i]))
		}
	default:
		n.call(node)
	}
	return node
}

func (n *nester) list() []*Node {
	nodes := []*Node{n.or()}
	for n.accept(",") {
		nodes = append(nodes, n.or())
	}
	return nodes
}

func (n *nester) caseOf(offset int) *Node {
	node := &Node{Op: OpCase, Offset: offset}
	if n.word() != "when" {
		node.Subject = n.or()
	}
	for more := n.expect("when") != ""; more; more = n.accept("when") {
		when := n.or()
		n.expect("then")
		node.Args = append(node.Args, when, n.or())
	}
	if n.accept("else") {
		node.Else = n.or()
	}
	n.expect("end")
	return node
}
