package object

import "fmt"

// FaultKind is a way in which a chain's graph can be wrong.
type FaultKind uint8

// The faults. Datasphere saves a chain with any of them, and fails to deploy it.
const (
	// Dangling is a link from or to a node that does not exist, or to an id that two nodes have.
	Dangling FaultKind = iota
	// Joining is a task that several links lead into.
	Joining
	// Unconnected is a node that nothing leads to from the start.
	Unconnected
	// Cyclic is a link that leads back to a node before it.
	Cyclic
)

// ChainFault is one fault in a chain's graph.
type ChainFault struct {
	Kind    FaultKind
	Message string
}

// Faults checks the chain's graph. Nodes other than tasks may join links, as the editor's ALL and ANY do.
func (c Chain) Faults() []ChainFault {
	var faults []ChainFault
	fault := func(kind FaultKind, format string, args ...any) {
		faults = append(faults, ChainFault{kind, fmt.Sprintf(format, args...)})
	}
	nodes := make(map[int]Node, len(c.Nodes))
	for _, node := range c.Nodes {
		if first, taken := nodes[node.ID]; taken {
			fault(Dangling, "%s and %s have the same id, so a link cannot tell them apart", first, node)
		}
		nodes[node.ID] = node
	}
	next, incoming := map[int][]int{}, map[int]int{}
	for _, link := range c.Links {
		if _, found := nodes[link.From]; !found {
			fault(Dangling, "a link starts at node %d, which does not exist", link.From)
		} else if _, found := nodes[link.To]; !found {
			fault(Dangling, "a link from %s leads to node %d, which does not exist", nodes[link.From], link.To)
		} else {
			next[link.From] = append(next[link.From], link.To)
			incoming[link.To]++
		}
	}

	reached, open := map[int]bool{}, map[int]bool{}
	var visit func(id int)
	visit = func(id int) {
		reached[id], open[id] = true, true
		for _, to := range next[id] {
			if open[to] {
				fault(Cyclic, "the link from %s leads back to %s", nodes[id], nodes[to])
				incoming[to]--
			} else if !reached[to] {
				visit(to)
			}
		}
		open[id] = false
	}
	for _, node := range c.Nodes {
		if node.Type == "START" && !reached[node.ID] {
			visit(node.ID)
		}
	}
	for _, node := range c.Nodes {
		switch {
		case !reached[node.ID]:
			fault(Unconnected, "no links lead from the start to %s", node)
		case node.Type == "TASK" && incoming[node.ID] > 1:
			fault(Joining, "%d links lead into %s", incoming[node.ID], node)
		}
	}
	return faults
}

// String names the node in a message.
func (n Node) String() string {
	switch n.Type {
	case "START":
		return "the start"
	case "TASK":
		return fmt.Sprintf("%s (node %d)", n.Task.Object, n.ID)
	}
	return fmt.Sprintf("node %d", n.ID)
}
