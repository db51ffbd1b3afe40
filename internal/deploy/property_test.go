package deploy_test

import (
	"errors"
	"flag"
	"testing"

	"pgregory.net/rapid"

	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/runner"
	"dspgen/internal/sandbox"
	"dspgen/internal/space/spacetest"
)

func drawOptions(t *rapid.T) partition.Options {
	options := partition.Options{Generation: rapid.IntRange(0, 1).Draw(t, "generation"), NewestFirst: rapid.Bool().Draw(t, "newest first")}
	if rapid.Bool().Draw(t, "by key") {
		options.Column, options.Lanes = "ID", rapid.IntRange(1, 2).Draw(t, "lanes")
		options.Cuts = rapid.SampledFrom([][]string{{"2"}, {"4"}, {"2", "4"}}).Draw(t, "cuts")
	} else {
		options.Column = "SOMESTRING"
		options.Values = rapid.SampledFrom([][]string{{"A"}, {"B"}, {"A", "B"}}).Draw(t, "values")
	}
	if rapid.Bool().Draw(t, "a step after") {
		options.After = []string{"TF_OR"}
	}
	return options
}

// The history starts with one whole load, by the original or by the chain. Before it no flow has a watermark, so
// on a column that is no key, a delete that first loads do not carry has no flow that could see it.
func TestTheTargetAlwaysCatchesUp(t *testing.T) {
	for name, quick := range map[string]string{"rapid.seed": "4", "rapid.checks": "40"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			_ = setting.Value.Set(quick)
		}
	}
	t.Parallel()
	objects, backups := neededCases(t), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		w := openWorld(t, backups, sandbox.Options{
			FirstLoadCarriesDeletes: rapid.Bool().Draw(t, "first loads carry deletes"), DeletesCarryKeysOnly: rapid.Bool().Draw(t, "keys only"),
		}, objects)
		w.jobs = 1
		for id := range 6 {
			w.put(id, string(rune('A'+id%3)))
		}
		options := drawOptions(t)
		if rapid.Bool().Draw(t, "the original ran") {
			w.must(w.box.RunFlow(w.ctx, original))
			w.apply(split(original, options), deploy.Consent{})
		} else {
			w.apply(split(original, options), deploy.Consent{})
			w.run(chain)
		}
		apply := func(t *rapid.T) {
			writes, most := 0, rapid.SampledFrom([]int{99, 99, 99, 1, 2, 3, 4, 5}).Draw(t, "writes before a crash")
			crash := errors.New("killed")
			w.around = func(call spacetest.Call, proceed func() error) error {
				if writes == most {
					return crash
				}
				if call.Writes() {
					writes++
				}
				return proceed()
			}
			if err := w.try(split(original, options), deploy.Consent{Reload: true, Prune: rapid.Bool().Draw(t, "prune")}); !errors.Is(err, crash) {
				w.must(err)
			}
		}
		failOne := func(t *rapid.T) {
			left := rapid.IntRange(0, 6).Draw(t, "tasks before the failure")
			w.failTask = func(string) bool { left--; return left == -1 }
		}
		t.Repeat(map[string]func(*rapid.T){
			"upsert": func(t *rapid.T) {
				w.put(rapid.IntRange(0, 5).Draw(t, "id"), rapid.SampledFrom([]any{"A", "B", "C", "", nil}).Draw(t, "text"))
			},
			"delete": func(t *rapid.T) { w.remove(rapid.IntRange(0, 5).Draw(t, "id")) },
			"apply":  apply,
			"slice again": func(t *rapid.T) {
				options = drawOptions(t)
				apply(t)
			},
			"run": func(*rapid.T) {
				w.failTask = nil
				w.run(chain)
				w.caughtUp()
			},
			"failing run": func(t *rapid.T) {
				failOne(t)
				w.run(chain)
			},
			"retry": func(*rapid.T) {
				w.failTask = nil
				if _, err := (&runner.Runner{Space: w.box}).Retry(w.ctx, chain); !problem.Is(err) {
					w.must(err)
				}
			},
			"run one partition": func(t *rapid.T) {
				w.failTask = nil
				w.must(w.box.RunFlow(w.ctx, rapid.SampledFrom(w.flowsOf(chain)).Draw(t, "flow")))
			},
		})
		w.failTask, w.around = nil, nil
		for range 2 {
			w.apply(split(original, options), reloadPrune)
			w.run(chain)
			w.caughtUp()
		}
		flows, err := w.box.List(w.ctx, object.TransformationFlow)
		w.must(err)
		const strangers = 2
		w.equal(len(flows)-strangers, len(options.Values)+len(options.Cuts)+1)
	})
}
