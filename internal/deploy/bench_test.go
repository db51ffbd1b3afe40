package deploy_test

import (
	"fmt"
	"testing"

	"dspgen/generator/partition"
	"dspgen/internal/deploy"
	"dspgen/internal/sandbox"
)

// BenchmarkPlan generates partitions and compares them with a space in memory that has them all.
func BenchmarkPlan(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count, " partitions"), func(b *testing.B) {
			options := partition.Options{Column: "ID"}
			options.Every, options.Between = "1", fmt.Sprint("0..", count)
			w := openWorld(b, b.TempDir(), sandbox.Options{}, cases(b))
			w.apply(split(original, options), deploy.Consent{})
			b.ReportAllocs()
			for b.Loop() {
				plan, err := w.plan(split(original, options), deploy.Consent{})
				w.must(err)
				w.equal(plan.Writes(), false)
				w.calls = nil
			}
		})
	}
}
