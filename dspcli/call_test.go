package dspcli

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"dspgen/internal/clitest"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

func TestArguments(t *testing.T) {
	c := objectCall("update", object.View, "A B")
	c.input = []byte("{}")
	want := "objects views update --host https://t.invalid --technical-name A%20B --file-path input.json --verbose --no-pretty"
	if got := c.arguments("https://t.invalid"); !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q", got)
	}
}

func TestEnvironment(t *testing.T) {
	got := folder(`/my "temp"`).environment([]string{
		"Path=/bin", "HOST=h", "SPACE=s", "FORCE=1", "OUTPUT=o", "TOP=1", "LOG_LEVEL=6", "CLIENT_SECRET=x", "NODE_CONFIG={}",
		"https_proxy=p", "NODE_EXTRA_CA_CERTS=c", "NODE_OPTIONS=--use-openssl-ca",
	})
	want := []string{"Path=/bin", "https_proxy=p", "NODE_EXTRA_CA_CERTS=c", `NODE_OPTIONS=--use-openssl-ca --require "/my \"temp\"/guard.cjs"`}
	if got[len(got)-1] = strings.ReplaceAll(got[len(got)-1], `\\`, "/"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFoldersArePrivate(t *testing.T) {
	home := must(newFolder(files{secretsFile: nil}, nil))(t)
	if mode := must(os.Stat(string(home)))(t).Mode().Perm(); mode != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("mode %v", mode)
	}
	if home.remove(); readCache(string(home)) != nil {
		t.Error("it is still there")
	}
}

func TestNamesThatWouldReachSomethingElseAreNotSent(t *testing.T) {
	s := tenantSpace{name: "SALES"} // with no client, so a call would panic
	for _, name := range []string{"", "..", "A/B", "%41", "'A'", "--force", "A\nB"} {
		wantFailure(t, s.Delete(t.Context(), object.View, name), space.NotFound, "is not a technical name")
	}
}

func TestAnswers(t *testing.T) {
	const get = "GET https://t.invalid/x\n"
	l := &login{host: "https://t.invalid", credentials: credentials{TokenURL: "https://a.invalid/oauth/token"}}
	answer := func(printed, failure string) (string, error) {
		got, err := reply{Printed: strings.Split(printed, "\n"), Failure: failure}.answer(l)
		return got.Raw, err
	}
	for printed, want := range map[string]string{
		"WARNING: old\n" + get + "200 OK\r\n[1]\r\nYour local CLI cache is outdated.":      "[1]",
		get + "Request failed with 401 Unauthorized\n{\"a\":1}\n" + get + "204 No Content": "",
		get + "Request failed with message \"EPROTO\"\n200 OK (fallback to TLSv1.2)\n{}":   "{}",
	} {
		if got, err := answer(printed, ""); got != want || err != nil {
			t.Errorf("%q: got %q, %v", printed, got, err)
		}
	}
	for _, each := range []struct {
		printed, failure string
		kind             space.Kind
		want             string
	}{
		{"", "", space.Other, "ended without asking the tenant"},
		{"POST https://a.invalid/oauth/token\n200 OK", "", space.NotLoggedIn, "datasphere login"},
		{"POST https://a.invalid/oauth/token\nRequest failed with 502 Bad Gateway", "", space.Unavailable, "HTTP 502"},
		{get + "Request failed with 422 \n" + `{"code":"X","message":"no","details":{"code":"MISSING_DEPENDENCY","message":"T"}}`, "", space.Rejected, "no: T (HTTP 422, MISSING_DEPENDENCY)"},
		{get + "Request failed with 400 Bad Request\n" + `{"problems":[1]}`, "", space.Rejected, `{"problems":[1]}`},
		{get + `Request failed with message "getaddrinfo ENOTFOUND t.invalid"`, "", space.Other, "HTTPS_PROXY"},
		{get + `Request failed with message "self-signed certificate in certificate chain"`, "", space.Other, "NODE_EXTRA_CA_CERTS"},
		{get + "200 OK\n\"<html>Log on</html>\"", "", space.NotLoggedIn, "web page"},
		{get + "200 OK", "disk full", space.Other, "SAP's CLI failed: disk full"},
	} {
		_, err := answer(each.printed, each.failure)
		wantFailure(t, err, each.kind, each.want)
	}
}

func TestDeployTime(t *testing.T) {
	want := time.Date(2026, 3, 1, 9, 30, 0, 5e8, time.UTC)
	for text, readable := range map[string]bool{
		"2026-03-01T10:30:00.5+01:00": true, "2026-03-01 09:30:00.500000000 UTC": true, "2026-03-01 09:30:00": false, "": false,
	} {
		if got, known := deployTime(text); known != readable || known && !got.Equal(want) {
			t.Errorf("%q: got %v, %v", text, got, known)
		}
	}
}

func TestMask(t *testing.T) {
	l := &login{credentials: credentials{ClientSecret: "s3cret"}}
	got := l.mask("s3cret, Bearer abcdefghijklmnopqrstuvwxyz, eyJhbGc.eyJzdWI.c2ln, http://me:pw@proxy.invalid")
	if want := "***, ***, ***, http***proxy.invalid"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAChildThatWritesAfterOurEndRemovesItsFolder(t *testing.T) {
	clitest.CLI(t, clitest.Current) // where that is installed, so is Node.js
	for _, stream := range []string{"stdout", "stderr"} {
		home := must(newFolder(files{secretsFile: nil}, nil))(t)
		t.Cleanup(home.remove)
		child := home.command(t.Context(), "node", "--eval", "process."+stream+".write('late')")
		must(child.StdinPipe())(t)
		reader, writer, err := os.Pipe()
		if err = errors.Join(err, reader.Close()); err != nil {
			t.Fatal(err)
		}
		child.Stdout, child.Stderr = writer, writer
		if err := errors.Join(child.Run(), writer.Close()); readCache(string(home)) != nil {
			t.Errorf("after a write to %s and %v, the login is still there", stream, err)
		}
	}
}
