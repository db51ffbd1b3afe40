// Package partition splits a transformation flow into clones that each load one slice of its rows,
// and a task chain that runs them. The chain loads exactly the rows that the original loads; a split
// for which that cannot be shown is refused.
package partition

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// Options say how to split a flow. Their keys are the flags of `dspgen partition`.
type Options struct {
	Column string `json:"column,omitempty" jsonschema_description:"The column to split on: an output column of the transform, else a source column, as ALIAS.COLUMN where ambiguous. A sheet may name its own."`
	slicing.Scheme
	Lanes       int      `json:"lanes,omitempty" jsonschema_description:"How many branches of the chain run side by side. The default is one sequence."`
	NewestFirst bool     `json:"newest-first,omitempty" jsonschema_description:"Runs the slices in reverse order. The remainder stays last."`
	Chain       string   `json:"chain,omitempty" jsonschema_description:"The task chain's name. The default is <FLOW>_CHAIN."`
	Generation  int      `json:"generation,omitempty" jsonschema_description:"Raise it to give all partitions new names, so that they load in full again."`
	AllowNonKey bool     `json:"allow-non-key,omitempty" jsonschema_description:"Vouches that all rows for one key of the target, deletes too, have the same value in the column."`
	Before      []string `json:"before,omitempty" jsonschema_description:"Flows and chains to run, and views to persist, before the partitions."`
	After       []string `json:"after,omitempty" jsonschema_description:"Flows and chains to run, and views to persist, after the partitions."`
}

// Spec is one flow to split.
type Spec struct {
	Place problem.Place `json:"-"`
	Flow  string        `json:"flow" jsonschema_description:"The technical name of the transformation flow."`
	Options
}

// nameHashDigits keeps 2,000 slices with one hint apart.
const nameHashDigits = 8

// Generate gives the clones in the order in which they run, then their chain.
func Generate(env generator.Env, spec Spec) (generator.Result, error) {
	result, err := generate(env, spec)
	return result, problem.At(spec.Place, err)
}

func generate(env generator.Env, spec Spec) (generator.Result, error) {
	var problems problem.List
	problems.Add(spec.checkNumbers())
	f, err := analyse(env.Catalog, spec.Flow)
	if problems.Add(err) {
		return generator.Result{}, problems.Err()
	}
	chain, err := planChain(env, f, spec)
	problems.Add(err)
	chosen := f.choose(spec.Options)
	sliced, err := slicing.Split(spec.Scheme, slicing.Input{Column: spec.Column, Names: f.columnNames(), Resolve: chosen.resolve, ReadFile: env.ReadFile})
	if problems.Add(err); len(problems) > 0 {
		return generator.Result{}, problems.Err()
	}
	clones, err := f.template()
	if err != nil {
		return generator.Result{}, err
	}

	var result generator.Result
	split := generator.Split{Flow: f.original, Generation: spec.Generation}
	if !sliced.Horizon.IsZero() {
		split.Horizon = sliced.Horizon.Format(time.DateOnly)
	}
	label, logic := cmp.Or(generator.Unmarked(f.Object.Label()), f.name), generator.LogicNote(f.original)
	taken := map[string]bool{}
	for _, slice := range inRunOrder(sliced.Slices, spec.NewestFirst) {
		name := cloneName(f.name, slice, spec.Generation)
		if taken[name] || name == chain.Name {
			return generator.Result{}, problem.New("two objects would be named %s; raise --generation, which gives the partitions other names", name)
		}
		taken[name] = true
		// The slice comes first, since a long business name is cut at its end.
		clone := clones.fill(name, chain.Owner.NotedLabel(name, cmp.Or(slice.Label, slice.Hint)+": "+label, logic), chosen.filters(slice))
		result.Objects = append(result.Objects, generator.Generated{
			Object: clone, Owner: chain.Owner, Place: spec.Place, Detail: chosen.detail(slice), Cloned: true, Rows: slice.Rows,
		})
		split.Slices = append(split.Slices, generator.Slice{Flow: name, Hint: slice.Hint, Filter: chosen.detail(slice), Remainder: slice.Remainder})
	}
	chain.Lanes = intoLanes(result.Objects, spec.Lanes)
	split.Chain = chain
	result.Objects = append(result.Objects, chain.Generate()...)
	result.Notes = slices.Concat(sliced.Notes, chosen.notes(sliced.Columns, chain.Name, !env.Owner.Owns(f.name, f.Object.Label())))
	split.Notes = result.Notes
	result.Splits = []generator.Split{split}
	return result, nil
}

func (o Options) checkNumbers() error {
	var problems problem.List
	if o.Lanes < 0 {
		problems.Add(problem.New("--lanes must be 1 or more"))
	}
	if o.Generation < 0 {
		problems.Add(problem.New("--generation must be 0 or more"))
	}
	return problems.Err()
}

// cloneName comes from the slice, so that a changed slice is a new flow with a new watermark.
// Deployed flows are known by these names: a change here would reload their data.
func cloneName(flow string, slice slicing.Slice, generation int) string {
	hash := generator.Hash(flow, slice.Identity, strconv.Itoa(generation))[:nameHashDigits]
	return generator.Name(object.TransformationFlow, flow, slice.Hint+"_"+hash)
}

// ChainName is the default name of the chain that runs a flow's partitions.
func ChainName(flow string) string { return generator.Name(object.TaskChain, flow, "CHAIN") }
