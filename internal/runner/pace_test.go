package runner_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/runner"
	"dspgen/internal/space"
	"dspgen/internal/space/spacetest"
)

// steady has one chain, whose tasks take three seconds each.
type steady struct {
	space.Space
	chain object.Object
	began time.Time
}

func (s steady) Read(context.Context, object.Type, string) (object.Object, error) {
	return s.chain, nil
}
func (steady) Logs(context.Context, string) ([]space.Log, error)     { return nil, nil }
func (steady) RunChain(context.Context, string) (space.LogID, error) { return 1, nil }

func (s steady) Log(context.Context, space.LogID) (space.Log, error) {
	log := space.Log{Status: space.Completed}
	for i, task := range s.chain.Chain().Tasks() {
		if time.Since(s.began) < time.Duration(i+1)*3*time.Second {
			log.Status = space.Running
		}
		log.Children = append(log.Children, space.Log{ID: space.LogID(i + 2), NodeID: i + 1, Task: task, Status: log.Status})
		if log.Status == space.Running {
			break
		}
	}
	return log, nil
}

// A tenant throttles at about 300 requests a minute. The clock is synctest's.
func TestFollowingALongChainTakesFewRequests(t *testing.T) {
	long := generator.Chain{Name: chain}
	for i := range 200 {
		long.Before = append(long.Before, object.TaskFor(object.TransformationFlow, fmt.Sprint("TF_", i)))
	}
	synctest.Test(t, func(t *testing.T) {
		tenant := steady{chain: long.Generate()[0].Object, began: time.Now()}
		perMinute := make([]int, 11)
		counted := spacetest.Intercepted{Space: tenant, Around: func(_ spacetest.Call, proceed func() error) error {
			perMinute[time.Since(tenant.began)/time.Minute]++
			return proceed()
		}}
		run := must((&runner.Runner{Space: space.Patient(counted, space.Patience{})}).Run(t.Context(), chain))(t)
		t.Log("requests in each minute:", perMinute)
		if run.Count(space.Completed) != 200 || perMinute[0] > 35 || slices.Max(perMinute[1:]) > 6 {
			t.Errorf("%d tasks completed, with %v requests in each minute", run.Count(space.Completed), perMinute)
		}
	})
}
