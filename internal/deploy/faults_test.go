package deploy_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/space"
	"dspgen/internal/space/spacetest"
)

// stage is a world in which a fault can strike one call.
type stage struct {
	*world
	cancel         context.CancelFunc
	failDeployment bool
}

func fails(kind space.Kind, afterLanding bool) func(*stage, spacetest.Call, func() error) error {
	return func(_ *stage, _ spacetest.Call, proceed func() error) error {
		if afterLanding {
			_ = proceed()
		}
		return &space.Error{Kind: kind, Reason: "injected"}
	}
}

var faults = []struct {
	name string
	// outlasted faults do not even fail the first apply.
	outlasted, writesOnly bool
	strike                func(s *stage, call spacetest.Call, proceed func() error) error
}{
	{"throttled", true, false, fails(space.Throttled, false)},
	{"reset before", true, false, fails(space.Unavailable, false)},
	{"reset after", true, true, fails(space.Unavailable, true)},
	{"logged out", false, false, fails(space.NotLoggedIn, false)},
	{"killed after", false, true, func(s *stage, _ spacetest.Call, proceed func() error) error {
		_ = proceed()
		s.cancel()
		return context.Canceled
	}},
	{"nothing done", false, true, func(*stage, spacetest.Call, func() error) error { return nil }},
	{"deployment fails", false, true, func(s *stage, _ spacetest.Call, proceed func() error) error {
		s.failDeployment = true
		defer func() { s.failDeployment = false }()
		return proceed()
	}},
}

func inLanes(at ...string) wish {
	options := cuts(at...)
	options.Lanes, options.After = 2, []string{"TF_OR"}
	return split(original, options)
}

type scenario struct {
	prepare func(w *world)
	wanted  wish
}

// deltaScenarios each end with a chain for the delta flow.
var deltaScenarios = map[string]scenario{
	"first apply": {func(w *world) { w.must(w.box.RunFlow(w.ctx, original)) }, byID("10")},
	"new slices": {func(w *world) {
		w.apply(byID("5"), reload)
		w.run(chain)
		w.apply(byID("10"), reload)
		w.run(chain)
	}, byID("10", "20")},
	"new slices in nested lanes": {func(w *world) {
		w.apply(inLanes("10"), reload)
		w.run(chain)
	}, inLanes("20")},
	"new logic": {func(w *world) {
		w.apply(byID("10"), reload)
		w.run(chain)
		w.filter(0)
	}, byID("10")},
}

func allScenarios() map[string]scenario {
	all := maps.Clone(deltaScenarios)
	all["a project"] = scenario{
		func(w *world) {
			w.apply(generated(table(id), view("A", "T"), view("OLD", "A"), view("OLDER", "OLD")), reload)
		},
		generated(table(id, name), view("B", "T"), view("A", "B")),
	}
	return all
}

func newStage(t *testing.T, objects []object.Object, backups string, prepare func(*world)) *stage {
	s := new(stage)
	s.world = openWorld(t, backups, sandbox.Options{BeforeDeploy: func(object.Object) error {
		if s.failDeployment {
			return errors.New("injected")
		}
		return nil
	}}, objects)
	s.jobs = 1 // so that the calls come in one order
	s.put(1, "A")
	s.put(15, "B")
	s.put(25, "C")
	prepare(s.world)
	s.remove(15)
	s.calls = nil
	return s
}

func neededCases(t *testing.T) []object.Object {
	return slices.DeleteFunc(cases(t), func(o object.Object) bool {
		return !slices.Contains([]string{original, source, target, "TF_OR", "T_OR", "SALES"}, o.Name)
	})
}

func TestEachFaultAtEachCall(t *testing.T) {
	objects := neededCases(t)
	for name, scenario := range allScenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			backups := t.TempDir()
			clean := newStage(t, objects, backups, scenario.prepare)
			before := clean.snapshot()
			clean.must(clean.try(scenario.wanted, reloadPrune))
			want := clean.snapshot()
			for _, stranger := range objects {
				clean.equal(want[stranger.Name], before[stranger.Name])
			}
			for n, struck := range clean.calls {
				for _, fault := range faults {
					if fault.writesOnly && !struck.Writes() {
						continue
					}
					t.Run(fmt.Sprintf("%s at %d %s", fault.name, n, struck.Verb), func(t *testing.T) {
						s := newStage(t, objects, backups, scenario.prepare)
						s.ctx, s.cancel = context.WithCancel(t.Context())
						s.around = func(call spacetest.Call, proceed func() error) error {
							if len(s.calls) == n+1 {
								return fault.strike(s, call, proceed)
							}
							return proceed()
						}
						err := s.try(scenario.wanted, reloadPrune)
						s.ctx, s.around = t.Context(), nil
						if fault.outlasted {
							s.must(err)
						} else if err != nil {
							s.must(s.try(scenario.wanted, reloadPrune))
						}
						if got := s.snapshot(); !maps.Equal(got, want) {
							t.Fatalf("the space has %v", slices.Sorted(maps.Keys(got)))
						}
						for _, written := range s.writes() {
							if slices.ContainsFunc(objects, func(stranger object.Object) bool { return stranger.Name == written }) {
								t.Fatalf("%s was written", written)
							}
						}
					})
				}
			}
		})
	}
}

// A schedule may start the chain at any moment of an apply, or after one that stopped there.
func TestTheChainIsWholeAfterEachWrite(t *testing.T) {
	objects := neededCases(t)
	for name, scenario := range deltaScenarios {
		for stopAfter, stopped := 1, true; stopped; stopAfter++ {
			t.Run(fmt.Sprint(name, " after ", stopAfter), func(t *testing.T) {
				s := newStage(t, objects, t.TempDir(), scenario.prepare)
				written := 0
				s.around = func(call spacetest.Call, proceed func() error) error {
					if written == stopAfter {
						return errors.New("killed")
					}
					if call.Writes() {
						written++
					}
					return proceed()
				}
				stopped = false
				if err := s.try(scenario.wanted, reloadPrune); err != nil {
					stopped = true
				}
				s.around = nil
				for _, id := range []int{2, 7, 12, 17, 22} {
					s.put(id, "new")
				}
				if _, made := s.snapshot()[chain]; made {
					s.caughtUpAfter(func() { s.run(chain) })
				}
				s.remove(12)
				s.remove(1)
				s.apply(scenario.wanted, reloadPrune)
				s.caughtUpAfter(func() { s.run(chain) })
			})
		}
	}
}

func TestTwoAppliesAtOnceEndAlike(t *testing.T) {
	objects := neededCases(t)
	for name, scenario := range allScenarios() {
		alone := newStage(t, objects, t.TempDir(), scenario.prepare)
		alone.must(alone.try(scenario.wanted, reloadPrune))
		both := newStage(t, objects, t.TempDir(), scenario.prepare)
		done := make(chan error)
		go func() { done <- both.try(scenario.wanted, reloadPrune) }()
		both.must(errors.Join(both.try(scenario.wanted, reloadPrune), <-done))
		both.equal(both.snapshot(), alone.snapshot())

		// The second apply plans and writes in the middle of the first, at each of its calls.
		for n := range alone.calls {
			t.Run(fmt.Sprint(name, " at ", n), func(t *testing.T) {
				s := newStage(t, objects, t.TempDir(), scenario.prepare)
				second := &world{t: t, ctx: s.ctx, box: s.box, backups: s.backups, jobs: 4}
				var once sync.Once
				var secondErr error
				s.around = func(_ spacetest.Call, proceed func() error) error {
					if len(s.calls) > n {
						once.Do(func() { secondErr = second.try(scenario.wanted, reloadPrune) })
					}
					return proceed()
				}
				s.must(errors.Join(s.try(scenario.wanted, reloadPrune), secondErr))
				s.equal(s.snapshot(), alone.snapshot())
			})
		}
	}
}

func TestAFirstApplyMakesTwoCallsForEachObject(t *testing.T) {
	w := newWorld(t)
	options := partition.Options{Column: "ID"}
	for id := range 100 {
		options.Values = append(options.Values, fmt.Sprint(id))
	}
	w.apply(split(original, options), deploy.Consent{})
	counts := map[string]int{}
	for _, call := range w.calls {
		counts[call.Verb]++
	}
	// 100 slices, a remainder and a chain; the original and its two tables; each type, and each wave's status.
	w.equal(counts, map[string]int{"create": 102, "read": 102 + 3, "list": 7 + 2, "logs": 1})
	w.destroy(generator.FlowOwner(original))
	w.equal(len(w.snapshot()), len(cases(t)))
}
