package chains

import (
	"fmt"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func environment(t *testing.T) generator.Env {
	env := generator.Env{Catalog: fixture.Cases(t), Owner: "us", Partitioned: map[string]string{"TF_OR": "OR_PARTS"}}
	env.Catalog.Add(
		generator.View{Name: "V", Logic: generator.Logic{Query: generator.SelectAll("T_FULL", []cqn.Field{{Name: "DOC"}})}}.Generate().Object,
		generator.Chain{Name: "UC2_TF_CHAIN", Owner: generator.FlowOwner("UC2_TF")}.Generate()[0].Object,
		generator.Chain{Name: "TF_UNION_CHAIN", Owner: "someone else"}.Generate()[0].Object,
		object.Object{Type: object.DataFlow, Name: "DF", JSON: []byte(`{"dataflows":{"DF":{}}}`)},
	)
	return env
}

// links words each chain as its links, in their order.
func links(result generator.Result) string {
	var words []string
	for _, generated := range result.Objects {
		chain := generated.Chain()
		words = append(words, generated.Name+":")
		for _, link := range chain.Links {
			to := chain.Nodes[link.To].Task
			words = append(words, fmt.Sprintf("%s>%s(%s)", chain.Nodes[link.From].Task.Object, to.Object, to.Activity))
		}
	}
	return strings.Join(words, " ")
}

func TestChains(t *testing.T) {
	for name, c := range map[string]struct {
		specs []Spec
		want  string
	}{
		"every kind of step, and a chain that is defined later": {
			[]Spec{{Name: "A", Steps: []string{"TF_FULL", "DF", "V", "B"}}, {Name: "B", Steps: []string{"TF_UNION"}}},
			"B: >TF_UNION(EXECUTE) A: >TF_FULL(EXECUTE) TF_FULL>DF(EXECUTE) DF>V(PERSIST) V>B(RUN_CHAIN)",
		},
		"lanes fan out": {
			[]Spec{{Name: "A", Before: []string{"DF"}, Lanes: [][]string{{"TF_FULL", "V"}, {"TF_JOIN"}}}},
			"A: >DF(EXECUTE) DF>TF_FULL(EXECUTE) TF_FULL>V(PERSIST) DF>TF_JOIN(EXECUTE)",
		},
		"lanes that a step follows are nested": {
			[]Spec{{Name: "A", Lanes: [][]string{{"TF_FULL"}, {"TF_JOIN"}}, After: []string{"V"}}},
			"A_LANES: >TF_FULL(EXECUTE) >TF_JOIN(EXECUTE) A: >A_LANES(RUN_CHAIN) A_LANES>V(PERSIST)",
		},
		"a partitioned flow means its chain": {
			[]Spec{{Name: "A", Steps: []string{"TF_OR", "UC2_TF"}}},
			"A: >OR_PARTS(RUN_CHAIN) OR_PARTS>UC2_TF_CHAIN(RUN_CHAIN)",
		},
	} {
		result, err := Generate(environment(t), c.specs)
		if got := links(result); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v\nwant %s", name, got, err, c.want)
		}
	}
}

func TestEachMistakeIsReportedOnce(t *testing.T) {
	for want, specs := range map[string][]Spec{
		"A runs B runs A":         {{Name: "A", Steps: []string{"B"}}, {Name: "B", Steps: []string{"A"}}, {Name: "C", Steps: []string{"A", "B"}}},
		"A runs A":                {{Name: "A", Steps: []string{"A"}}},
		`did you mean "TF_FULL"`:  {{Name: "A", Steps: []string{"TF_FUL"}}, {Name: "B", Steps: []string{"A"}}},
		"SALES is a local table":  {{Name: "A", Steps: []string{"SALES"}}},
		"has no steps":            {{Name: "A", Lanes: [][]string{{}}}},
		"cannot be the name":      {{Name: "A B", Steps: []string{"V"}}},
		"also the name":           {{Name: "A", Steps: []string{"V"}}, {Name: "A", Steps: []string{"DF"}}},
		"DF is in two lanes":      {{Name: "A", Lanes: [][]string{{"DF"}, {"DF"}}}},
		"V reads T_FULL while B ": {{Name: "A", Lanes: [][]string{{"V"}, {"B"}}}, {Name: "B", Steps: []string{"TF_FULL"}}},
	} {
		_, err := Generate(environment(t), specs)
		if !problem.Is(err) || len(problem.Split(err)) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
