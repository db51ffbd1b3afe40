package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"dspgen/internal/clitest"
	"dspgen/internal/fixture"
	"dspgen/internal/object"
	"dspgen/internal/sandbox/front"
)

// BenchmarkDeploy sets `partition --apply` against a script that starts SAP's CLI once for each object.
// dspgen's time has start-up, reading the flow, the plan and read-back in it; the script only creates files that are ready.
//
//	go test ./internal/e2e -run '^$' -bench Deploy -benchtime 1x -timeout 30m
func BenchmarkDeploy(b *testing.B) {
	for _, each := range []struct {
		partitions int
		latency    time.Duration
	}{{100, 0}, {100, 300 * time.Millisecond}, {20, 0}} {
		b.Run(fmt.Sprintf("partitions=%d/latency=%v", each.partitions, each.latency), func(b *testing.B) {
			// The remainder is the last partition.
			split := fmt.Sprintf("partition UC2_TF --space SALES --column ID --every 10 --between 0..%d", 10*(each.partitions-1))
			start := func() *user {
				u := newUser(b, front.Options{Latency: each.latency}, cases(b)...)
				u.LogIn()
				return u
			}
			var ours, script time.Duration
			var peak int
			for range b.N {
				script += timeScript(start(), split)
				took, memory := timeApply(start(), split, each.partitions+1)
				ours, peak = ours+took, max(peak, memory)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()/float64(b.N), "dspgen-s")
			b.ReportMetric(script.Seconds()/float64(b.N), "script-s")
			b.ReportMetric(float64(script)/float64(ours), "times-faster")
			b.ReportMetric(float64(peak>>20), "peak-MiB")
		})
	}
}

func timeScript(u *user, split string) time.Duration {
	u.run(0, split+" --out out")
	out := filepath.Join(u.dir, "out")
	start := time.Now()
	for _, t := range []object.Type{object.TransformationFlow, object.TaskChain} {
		for _, o := range fixture.Objects(u.tb, filepath.Join(out, string(t))) {
			u.Datasphere("objects", string(t), "create", "--space", clitest.Space, "--file-path", object.File(out, t, o.Name))
		}
	}
	return time.Since(start)
}

func timeApply(u *user, split string, objects int) (time.Duration, int) {
	took, peak := u.measure(split + " --apply")
	if requests := u.Requests(); front.Count(requests, "create") != objects || front.Count(requests, "read") < objects {
		u.tb.Fatalf("%d creates and %d reads, want %d of each", front.Count(requests, "create"), front.Count(requests, "read"), objects)
	}
	return took, peak
}
