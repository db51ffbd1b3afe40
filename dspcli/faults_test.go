package dspcli

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"dspgen/internal/clitest"
	"dspgen/internal/object"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
	"dspgen/internal/space"
)

func onEveryTransport(t *testing.T, options front.Options, test func(*testing.T, *clitest.Tenant, *Client)) {
	t.Parallel()
	for _, version := range []string{clitest.Current, clitest.Old} {
		for _, resident := range []bool{true, false} {
			t.Run(version+"/"+transportName(resident), func(t *testing.T) {
				t.Parallel()
				tenant := clitest.Serve(t, version, cases(t, sandbox.Options{}), options)
				test(t, tenant, open(t, tenant, resident, Options{Jobs: 1}))
			})
		}
	}
}

func TestFaultsAreTypedAndTriedOnce(t *testing.T) {
	onEveryTransport(t, front.Options{}, func(t *testing.T, tenant *clitest.Tenant, client *Client) {
		s := client.Space(clitest.Space)
		for i, each := range []struct {
			fault front.Fault
			kind  space.Kind
			text  string
		}{
			{front.Throttle, space.Throttled, "too many requests (HTTP 429)"},
			{front.ServerError, space.Unavailable, "service unavailable (HTTP 503)"},
			{front.ResetAfter, space.Unavailable, "no answer from the tenant"},
			{front.NoAccount, space.NotLoggedIn, "no active account"},
			{front.Forbid, space.Forbidden, "DW Modeler"},
		} {
			tenant.Inject(front.Nth(1, "create", each.fault))
			err := s.Create(t.Context(), chainOf(fmt.Sprint("C", i), "TF_OR"))
			wantFailure(t, err, each.kind, each.text)
			failure, _ := errors.AsType[*space.Error](err)
			if requests := tenant.Requests(); len(requests) != 1 {
				t.Errorf("%s: %d requests", each.fault, len(requests))
			}
			if each.fault == front.Throttle && client.pool != nil && failure.RetryAfter != time.Second {
				t.Errorf("Retry-After is %v", failure.RetryAfter)
			}
		}
		tenant.Inject(front.Nth(1, "create", front.ExpireToken))
		check(t, s.Create(t.Context(), chainOf("AFTER_EXPIRY", "TF_OR")))

		must(s.Read(t.Context(), object.TaskChain, "AFTER_EXPIRY"))(t)
		tenant.Inject(front.Nth(1, "read", front.DoNothing))
		_, err := s.Read(t.Context(), object.TaskChain, "AFTER_EXPIRY")
		wantFailure(t, err, space.Other, "expected its definition, but the tenant answered nothing")
	})
}

func TestARefusalIsUnderstoodThroughAProxyWithOldTLS(t *testing.T) {
	tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(must(url.Parse(tenant.URL))(t)))
	proxy.TLS = &tls.Config{MaxVersion: tls.VersionTLS12}
	proxy.StartTLS()
	defer proxy.Close()
	root := filepath.Join(t.TempDir(), "root.pem")
	check(t, os.WriteFile(root, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))
	t.Setenv("NODE_EXTRA_CA_CERTS", root)
	client := must(Open(t.Context(), Options{CLI: tenant.CLI, Host: proxy.URL, SecretsFile: tenant.SecretsFile(tenant.UserSecrets()), Jobs: 1}))(t)
	defer client.Close()
	_, err := client.Space(clitest.Space).Read(t.Context(), object.View, "GONE")
	wantFailure(t, err, space.NotFound, "RepoObjNotFound")
}

func TestOtherTenantsCommands(t *testing.T) {
	edit := strings.NewReplacer(
		"objects replication-flows", "objects others",
		`"name": "infoLevel"`, `"name": "infolevel"`,
		`"name": "deleteAnyway", "in": "query", "description": "delete although other objects depend on it", "required": false`,
		`"name": "reason", "in": "query", "description": "why", "required": true`,
	)
	onEveryTransport(t, front.Options{EditDiscovery: edit.Replace}, func(t *testing.T, _ *clitest.Tenant, client *Client) {
		s := client.Space(clitest.Space)
		_, err := s.List(t.Context(), object.ReplicationFlow)
		wantFailure(t, err, space.Unsupported, "config cache init")
		wantFailure(t, s.Delete(t.Context(), object.TransformationFlow, "TF_OR"), space.Unsupported, "asks for something")
		check(t, s.Create(t.Context(), chainOf("C", "TF_OR")))
		if log := must(s.Log(t.Context(), must(s.RunChain(t.Context(), "C"))(t)))(t); len(log.Children) != 1 {
			t.Errorf("no details: %+v", log)
		}
	})
}

// A new process can inherit nothing, so a worker must send just what a process sends.
func TestNothingLeaksBetweenCalls(t *testing.T) {
	t.Parallel()
	type sent struct {
		verb, url, body string
		header          http.Header
	}
	calls := func(ctx context.Context, s space.Space) []func() {
		return []func(){
			func() { _ = s.Create(ctx, chainOf("NEW", "TF_OR", "TF_FULL")) },
			func() { _, _ = s.Read(ctx, object.TransformationFlow, "TF_OR") },
			func() { _, _ = s.List(ctx, object.View) },
			func() { _ = s.Update(ctx, chainOf("OLD", "TF_JOIN")) },
			func() { _ = s.Delete(ctx, object.TaskChain, "GONE") },
			func() { _, _ = s.RunChain(ctx, "C") },
			func() { _, _ = s.Log(ctx, 7) },
		}
	}
	for _, version := range []string{clitest.Current, clitest.Old} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			tenant := clitest.Serve(t, version, cases(t, sandbox.Options{}), front.Options{})
			observe := func(call func()) sent {
				call()
				r := tenant.Requests()[0]
				r.Header.Del("Authorization")
				return sent{r.Verb, r.URL, string(r.Body), r.Header}
			}
			var want []sent
			for _, call := range calls(t.Context(), open(t, tenant, false, Options{}).Space(clitest.Space)) {
				want = append(want, observe(call))
			}
			resident := calls(t.Context(), open(t, tenant, true, Options{Jobs: 1}).Space(clitest.Space))
			for i := range resident {
				for j := range i + 1 {
					for _, k := range []int{i, j} {
						if got := observe(resident[k]); !reflect.DeepEqual(got, want[k]) {
							t.Fatalf("between %s and %s:\n got %v\nwant %v", want[i].verb, want[j].verb, got, want[k])
						}
					}
				}
			}
		})
	}
}

func TestAHungCallEndsAndTheNextWorks(t *testing.T) {
	t.Parallel()
	for _, resident := range []bool{true, false} {
		t.Run(transportName(resident), func(t *testing.T) {
			tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
			client := open(t, tenant, resident, Options{Jobs: 1})
			list := func(ctx context.Context) error {
				_, err := client.Space(clitest.Space).List(ctx, object.View)
				return err
			}
			setTimeout := func(timeout time.Duration) {
				if client.Timeout = timeout; resident {
					client.pool.Timeout = timeout
				}
			}
			check(t, list(t.Context()))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			tenant.Inject(func(front.Request) front.Fault { cancel(); return front.Hang })
			if err := list(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			setTimeout(300 * time.Millisecond)
			wantFailure(t, list(t.Context()), space.Unavailable, "no answer within 300ms", "--timeout")
			setTimeout(time.Minute)
			tenant.Inject(nil)
			check(t, list(t.Context()))
		})
	}
}

func TestThePoolGrowsToJobsWhileCallsAreSlow(t *testing.T) {
	t.Parallel()
	const jobs = 3
	tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
	client := open(t, tenant, true, Options{Jobs: jobs, Timeout: time.Minute})
	size := func() int {
		client.pool.mu.Lock()
		defer client.pool.mu.Unlock()
		return client.pool.size
	}
	if size() != firstWorkers {
		t.Errorf("it starts with %d workers", size())
	}
	// No call is answered before three are under way.
	arrived, all := make(chan bool, 2*jobs), make(chan bool)
	release := sync.OnceFunc(func() { close(all) })
	defer release()
	tenant.Inject(func(front.Request) front.Fault {
		if arrived <- true; len(arrived) >= jobs {
			release()
		}
		<-all
		return front.None
	})
	var group errgroup.Group
	for range 2 * jobs {
		group.Go(func() error {
			_, err := client.Space(clitest.Space).List(t.Context(), object.View)
			return err
		})
	}
	if check(t, group.Wait()); size() != jobs {
		t.Errorf("it has %d workers", size())
	}
}

func TestADeadWorkerIsReplaced(t *testing.T) {
	t.Parallel()
	tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
	client := open(t, tenant, true, Options{Jobs: 1})
	s := client.Space(clitest.Space)
	peek := func() *worker {
		w := <-client.pool.idle
		client.pool.idle <- w
		return w
	}
	peek().stop()
	must(s.List(t.Context(), object.View))(t)

	busy := peek()
	tenant.Inject(func(front.Request) front.Fault { _ = busy.child.Process.Kill(); return front.Hang })
	_, err := s.List(t.Context(), object.View)
	wantFailure(t, err, space.Unavailable, "ended unexpectedly")
	tenant.Inject(nil)
	must(s.List(t.Context(), object.View))(t)
}

func TestFallsBackWhereTheModuleDoesNotLoad(t *testing.T) {
	t.Parallel()
	tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
	client := open(t, tenant, false, Options{})
	client.install.module += ".gone"
	client.pool = newPool(client.settings)
	must(client.Space(clitest.Space).Read(t.Context(), object.TransformationFlow, "TF_OR"))(t)

	tenant.CLI = clitest.Wrapped(t, tenant.CLI)
	wrapped := open(t, tenant, true, Options{})
	must(wrapped.Space(clitest.Space).Read(t.Context(), object.TransformationFlow, "TF_OR"))(t)
	if wrapped.pool != nil || wrapped.install.Version != clitest.Current {
		t.Errorf("behind a wrapper: %+v", wrapped.install)
	}
}
