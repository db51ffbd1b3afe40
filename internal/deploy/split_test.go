package deploy_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/slicing"
	"dspgen/internal/space/spacetest"
)

func values(all ...string) wish {
	return split(original, partition.Options{Column: "SOMESTRING", Scheme: slicing.Scheme{Values: all}})
}

// loaded has the rows 1, 15 and 25, which the chain has loaded.
func loaded(t *testing.T, wanted wish, more ...object.Object) *world {
	w := newWorld(t, more...)
	w.put(1, "A")
	w.put(15, "B")
	w.put(25, "C")
	w.apply(wanted, deploy.Consent{})
	w.run(chain)
	w.caughtUp()
	w.writes()
	return w
}

func TestAddingASliceKeepsADeleteThatCameInBetween(t *testing.T) {
	w := loaded(t, values("A", "B"))
	untouched := w.flowsOf(chain)[:2]
	w.remove(25)
	w.put(15, "C") // it moves to the new slice
	wider := values("A", "B", "C")
	w.refused(w.try(wider, deploy.Consent{}), "--reload", "UC2_TF_C_", "UC2_TF_REST_", "will load in full")
	w.equal(w.writes(), []string(nil))

	w.says(w.apply(wider, reloadPrune), "hand-over", "still used by "+chain)
	if written := w.writes(); len(written) != 3 || slices.Contains(written, untouched[0]) || slices.Contains(written, untouched[1]) {
		t.Fatalf("wrote %v", written)
	}
	w.equal(w.tasks(chain), "A B C REST REST")
	retired := w.flowsOf(chain)[4]
	w.run(chain)
	w.caughtUp()

	w.says(w.apply(wider, deploy.Consent{}), "has completed", "no longer wanted")
	w.equal(w.writes(), []string{chain})
	w.equal(w.tasks(chain), "A B C REST")
	w.apply(wider, deploy.Consent{Prune: true})
	w.equal(w.writes(), []string{retired})
}

func TestTheOriginalHandsOverOnlyIfItHasRun(t *testing.T) {
	w := newWorld(t)
	w.apply(values("A"), deploy.Consent{})
	w.equal(w.tasks(chain), "A REST")

	w = newWorld(t)
	before := w.snapshot()[original]
	w.put(1, "A")
	w.must(w.box.RunFlow(w.ctx, original))
	w.remove(1)
	w.apply(values("A"), deploy.Consent{Prune: true})
	w.equal(w.tasks(chain), "A REST "+original)

	// Its run on its own proves nothing, and neither does a run of the chain that fails before it.
	w.failTask = func(name string) bool { return strings.Contains(name, "REST") }
	w.run(chain)
	w.caughtUpAfter(func() { w.must(w.box.RunFlow(w.ctx, original)) })
	w.apply(values("A"), deploy.Consent{})
	w.equal(w.tasks(chain), "A REST "+original)

	w.failTask = nil
	_, err := w.box.RetryChain(w.ctx, chain)
	w.must(err)
	w.apply(values("A"), deploy.Consent{Prune: true})
	w.equal(w.tasks(chain), "A REST")
	w.equal(w.snapshot()[original], before)
}

func (w *world) caughtUpAfter(step func()) {
	w.t.Helper()
	if w.rows(target) == w.rows(source) {
		w.t.Fatalf("the target has caught up already")
	}
	step()
	w.caughtUp()
}

func TestSlicingAgainDuringAHandOverKeepsTheFlowsThatHaveRun(t *testing.T) {
	w := loaded(t, values("A"))
	w.remove(15)
	w.apply(values("A", "B"), reloadPrune)
	w.apply(values("A", "C"), reloadPrune) // B and its remainder never ran, and go at once
	w.equal(w.tasks(chain), "A C REST REST")
	w.caughtUpAfter(func() { w.run(chain) })
}

func TestAnEarlierRunOfTheSameShapeEndsNoHandOver(t *testing.T) {
	w := loaded(t, values("A"))
	w.apply(values("B"), reload)
	w.run(chain)
	w.apply(values("A"), reloadPrune)
	w.run(chain)
	w.apply(values("A"), reloadPrune)
	w.remove(15)
	w.apply(values("B"), reloadPrune)
	w.apply(values("B"), reloadPrune)
	w.equal(w.tasks(chain), "B REST A REST")
	w.caughtUpAfter(func() { w.run(chain) })
}

func generation(n int) wish {
	options := cuts("10")
	options.Generation = n
	return split(original, options)
}

func TestGoingBackToAGenerationSaysThatItDoesNotReload(t *testing.T) {
	w := loaded(t, generation(0))
	w.refused(w.try(generation(1), deploy.Consent{}), "will load in full", "--reload")
	w.apply(generation(1), reload)
	w.run(chain)
	w.apply(generation(1), deploy.Consent{})
	w.remove(1)
	w.refused(w.try(generation(0), deploy.Consent{}), "ran before", "no full load")
	w.apply(generation(0), reload)
	w.caughtUpAfter(func() { w.run(chain) })
}

func TestAChangeOfLogic(t *testing.T) {
	w := loaded(t, byID("10"))
	w.filter(0)
	w.refused(w.try(byID("20"), reload), "have both changed")
	w.refused(w.try(generation(1), reload), "have both changed")
	w.says(w.apply(byID("10"), deploy.Consent{}), "keep their watermarks", "--generation 1", `+ WHERE ("ID" > 0) AND`)
	w.equal(slices.Contains(w.writes(), chain), false)

	w.apply(byID("20"), reload)
	w.filter(-1)
	w.refused(w.try(byID("20"), reload), "during a hand-over")
	w.run(chain)
	w.apply(byID("20"), deploy.Consent{})
	w.equal(len(w.flowsOf(chain)), 2)
}

func TestAHandOverThatCannotCompleteIsGivenUpInTheEditor(t *testing.T) {
	w := newWorld(t)
	w.must(w.box.RunFlow(w.ctx, original))
	w.apply(byID("10"), deploy.Consent{})
	w.filter(0)
	w.refused(w.try(byID("10"), deploy.Consent{}), "during a hand-over")
	edited, _ := w.read(object.TaskChain, chain).Without("nodes.3")
	edited, _ = edited.Without("links.2")
	w.must(w.box.Update(w.ctx, edited))
	w.apply(byID("10"), deploy.Consent{})
	w.equal(w.tasks(chain), "LT_10 GE_10")
}

func TestAHandEditDuringAHandOverIsMended(t *testing.T) {
	w := loaded(t, byID("10"))
	w.apply(byID("20"), reload)
	w.edit(object.TransformationFlow, w.flowsOf(chain)[0], querySQL+"query.SELECT.where", `[{"ref":["ID"]},"<",{"val":3}]`)
	w.says(w.apply(byID("20"), deploy.Consent{}), `- WHERE "ID" < 3`, `+ WHERE "ID" < 20`)
}

func TestAHandOverOutlivesItsNoteAndTheChainsName(t *testing.T) {
	w := loaded(t, values("A"))
	w.apply(values("B"), reload)
	w.edit(object.TaskChain, chain, object.LabelKey, `"`+generator.FlowOwner(original).Label(chain, "Nightly")+`"`)
	w.apply(values("B"), reload)
	w.equal(w.tasks(chain), "B REST A REST")

	renamed := split(original, partition.Options{Column: "SOMESTRING", Scheme: slicing.Scheme{Values: []string{"B"}}, Chain: "NIGHTLY"})
	w.says(w.apply(renamed, deploy.Consent{Prune: true}), "NIGHTLY takes the place of "+chain)
	w.equal(w.tasks("NIGHTLY"), "B REST A REST")

	w.must(w.box.Delete(w.ctx, object.TaskChain, "NIGHTLY"))
	w.apply(values("B"), deploy.Consent{Prune: true})
	w.equal(w.tasks(chain), "B REST A REST")
}

func renamed(t *testing.T, name, to string) object.Object {
	o := cases(t)[slices.IndexFunc(cases(t), func(o object.Object) bool { return o.Name == name })]
	return object.Object{Type: o.Type, Name: to, JSON: bytes.ReplaceAll(o.JSON, []byte(name), []byte(to))}
}

func (w *world) repoint(flow, from, to string) {
	o := w.read(object.TransformationFlow, flow)
	o.JSON = bytes.ReplaceAll(o.JSON, []byte(from), []byte(to))
	w.must(w.box.Update(w.ctx, o))
}

func TestANewSourceOrTargetNeedsAnUnusedGeneration(t *testing.T) {
	for _, table := range []string{source, target} {
		w := loaded(t, generation(0), renamed(t, table, "OTHER"))
		w.repoint(original, table, "OTHER")
		w.refused(w.try(generation(0), reload), "OTHER_Delta", "--generation")
		w.refused(w.try(generation(1), deploy.Consent{}), "--reload")
		w.says(w.apply(generation(1), reload), "no hand-over")
		w.equal(len(w.flowsOf(chain)), 2)

		w.repoint(original, "OTHER", table)
		w.refused(w.try(generation(0), reload), "old watermark")
	}
}

func TestAFullLoadIsSlicedAgainFreelyButNeverPointedElsewhere(t *testing.T) {
	byCompany := func(at string) wish {
		return split("TF_FULL", partition.Options{Column: "BUKRS", Scheme: slicing.Scheme{Cuts: []string{at}}})
	}
	w := newWorld(t, renamed(t, "T_FULL", "OTHER"))
	w.apply(byCompany("1000"), deploy.Consent{})
	w.run("TF_FULL_CHAIN")
	tasks := len(w.flowsOf("TF_FULL_CHAIN"))
	w.apply(byCompany("2000"), deploy.Consent{Prune: true})
	w.equal(len(w.flowsOf("TF_FULL_CHAIN")), tasks)
	w.repoint("TF_FULL", `"T_FULL"`, `"OTHER"`)
	w.refused(w.try(byCompany("2000"), reload), "--generation")
}

func TestARunBetweenPlanAndChainStopsTheApply(t *testing.T) {
	w := newWorld(t)
	w.put(1, "A")
	w.apply(values("A"), deploy.Consent{})
	w.jobs, w.around = 1, func(call spacetest.Call, proceed func() error) error {
		if call.Verb == "create" {
			w.run(chain) // the slices that the plan took for never run get a watermark
		}
		return proceed()
	}
	w.failed(w.try(values("B"), reloadPrune), "has run since")
	w.around = nil
	w.apply(values("B"), reloadPrune)
	w.equal(w.tasks(chain), "B REST A REST")
}

func TestAHandOverEndsInAChainThatAnotherNests(t *testing.T) {
	w := loaded(t, byID("10"))
	outer := generator.Chain{Name: "NIGHTLY", Owner: project, Before: []object.Task{object.TaskFor(object.TaskChain, chain)}}
	w.apply(generated(outer.Generate()...), deploy.Consent{})
	options := cuts("20")
	options.Lanes = 2
	w.remove(15)
	w.apply(split(original, options), reload)
	w.caughtUpAfter(func() { w.run("NIGHTLY") })
	w.says(w.apply(split(original, options), reloadPrune), "- delete  "+generator.LanesChain(chain))
	w.equal(len(w.flowsOf(chain)), 2)
}
