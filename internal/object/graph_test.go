package object

import (
	"slices"
	"testing"
)

func TestChainFaults(t *testing.T) {
	task := func(id int, name string) Node {
		return Node{ID: id, Type: "TASK", Task: TaskFor(TransformationFlow, name)}
	}
	nodes := []Node{{Type: "START"}, task(1, "A"), task(2, "B"), task(3, "C")}
	operator := append(slices.Clone(nodes[:3]), Node{ID: 3, Type: "OPERATOR"})
	for name, c := range map[string]struct {
		nodes []Node
		links [][2]int
		want  []ChainFault
	}{
		"sequence":       {nodes, [][2]int{{0, 1}, {1, 2}, {2, 3}}, nil},
		"lanes":          {nodes, [][2]int{{0, 1}, {0, 2}, {2, 3}}, nil},
		"operator joins": {operator, [][2]int{{0, 1}, {0, 2}, {1, 3}, {2, 3}}, nil},
		"dangling end": {nodes, [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 4}},
			[]ChainFault{{Dangling, "a link from C (node 3) leads to node 4, which does not exist"}}},
		"dangling start": {nodes[:2], [][2]int{{0, 1}, {7, 1}}, []ChainFault{{Dangling, "a link starts at node 7, which does not exist"}}},
		"same id": {[]Node{nodes[0], nodes[1], task(1, "B")}, [][2]int{{0, 1}},
			[]ChainFault{{Dangling, "A (node 1) and B (node 1) have the same id, so a link cannot tell them apart"}}},
		"joining":     {nodes, [][2]int{{0, 1}, {0, 2}, {1, 3}, {2, 3}}, []ChainFault{{Joining, "2 links lead into C (node 3)"}}},
		"unconnected": {nodes, [][2]int{{0, 1}, {1, 2}}, []ChainFault{{Unconnected, "no links lead from the start to C (node 3)"}}},
		"no start":    {nodes[1:2], nil, []ChainFault{{Unconnected, "no links lead from the start to A (node 1)"}}},
		"cycle":       {nodes, [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 1}}, []ChainFault{{Cyclic, "the link from C (node 3) leads back to A (node 1)"}}},
	} {
		chain := Chain{Nodes: c.nodes}
		for _, link := range c.links {
			chain.Links = append(chain.Links, Link{From: link[0], To: link[1], Status: "COMPLETED"})
		}
		if got := chain.Faults(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
