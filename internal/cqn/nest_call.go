package cqn

import (
	"slices"
	"strings"
)

func (n *nester) call(node *Node) {
	token := node.Token
	node.Op, node.Text = OpCall, strings.ToUpper(token.Text)
	for i := range token.Named {
		node.Args = append(node.Args, n.single(&token.Named[i].Value))
	}
	for i := range token.Items {
		tokens := token.Items[i : i+1]
		if tokens[0].Kind == KindGroup && tokens[0].Cast == nil {
			tokens = tokens[0].Items
		}
		argument := n.within(tokens)
		argument.argument(node)
	}
}

// argument reads what stands between two commas of a call, which may be several values with keywords between them.
func (n *nester) argument(call *Node) {
	if len(call.Args) == 0 && n.take("distinct", "all") == "distinct" {
		call.Distinct = true
	}
	keywords := LookupFunction(call.Text).Keywords
	for more := true; more; more = !n.done() && (len(keywords) > 0 || n.word() == "") {
		switch word := n.word(); {
		case word == "*" || slices.Contains(keywords, word):
			call.Args = append(call.Args, &Node{Op: OpKeyword, Text: word, Offset: n.offset()})
			n.at++
		case slices.Contains(keywords, "in"):
			call.Args = append(call.Args, n.value())
		default:
			call.Args = append(call.Args, n.or())
		}
	}
	if n.word() == "order" {
		call.OrderBy = n.orderBy()
	}
	n.end()
}

func (n *nester) window() *Window {
	if n.done() || n.tokens[n.at].Kind != KindGroup {
		n.fail("a window in brackets")
		return nil
	}
	inner := n.within(n.tokens[n.at].Items)
	n.at++
	window := new(Window)
	if inner.accept("partition") {
		inner.expect("by")
		window.PartitionBy = inner.list()
		if first := window.PartitionBy[0]; first.Op == OpList && len(window.PartitionBy) == 1 {
			window.PartitionBy = first.Args
		}
	}
	window.OrderBy = inner.orderBy()
	if unit := inner.take("rows", "range", "groups"); unit != "" {
		window.Frame = &Frame{Unit: unit, End: Bound{Side: "current"}}
		between := inner.accept("between")
		window.Frame.Start = inner.bound()
		if between {
			inner.expect("and")
			window.Frame.End = inner.bound()
		}
	}
	inner.end()
	return window
}

func (n *nester) orderBy() []SortKey {
	if !n.accept("order") {
		return nil
	}
	n.expect("by")
	var keys []SortKey
	for more := true; more; more = n.accept(",") {
		key := SortKey{Node: n.or(), Descending: n.take("asc", "desc") == "desc"}
		if n.accept("nulls") {
			key.Nulls = n.expect("first", "last")
		}
		keys = append(keys, key)
	}
	return keys
}

func (n *nester) bound() Bound {
	if n.accept("current") {
		n.expect("row")
		return Bound{Side: "current"}
	}
	var bound Bound
	if !n.accept("unbounded") {
		bound.Distance = n.value()
	}
	bound.Side = n.expect("preceding", "following")
	return bound
}
