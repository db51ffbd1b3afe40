package e2e

import (
	"sync/atomic"
	"testing"

	"dspgen/internal/sandbox/front"
)

func TestOneApplyOutlastsEachFault(t *testing.T) {
	t.Parallel()
	l := uc2(t)
	u, original := loggedIn(t, l.objects...), newBox(t, l.objects...)
	l.fill(t, u.box)
	l.fill(t, original)
	faults := []front.Fault{front.Throttle, front.ServerError, front.ResetBefore, front.ResetAfter, front.ExpireToken}
	var creates atomic.Int64
	u.Inject(func(request front.Request) front.Fault {
		if request.Verb != "create" {
			return front.None
		}
		if n := int(creates.Add(1)); n <= len(faults) {
			return faults[n-1]
		}
		return front.None
	})
	u.run(0, splitUC2)

	// With a new token, the first request to start the chain is the one that lands.
	u.Inject(front.Nth(1, "run", front.ResetAfter))
	wantText(t, u.run(0, splitUC2+" --run", "--secrets-file", u.SecretsFile(u.ClientSecrets())), "trying again")
	if runs, err := u.box.Logs(t.Context(), "UC2_TF_CHAIN"); len(runs) != 1 {
		t.Errorf("the chain ran %d times, %v", len(runs), err)
	}
	l.wantSameTarget(u, original, len(l.rows))
}
