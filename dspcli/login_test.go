package dspcli

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/log"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"dspgen/internal/clitest"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/sandbox/front"
	"dspgen/internal/space"
)

func wantWorks(t *testing.T, options Options) {
	t.Helper()
	client := must(Open(t.Context(), options))(t)
	defer client.Close()
	must(client.Space(clitest.Space).Read(t.Context(), object.TransformationFlow, "TF_OR"))(t)
}

func TestTheUsersOwnLogin(t *testing.T) {
	for _, version := range []string{clitest.Current, clitest.Old} {
		t.Run(version, func(t *testing.T) {
			tenant := clitest.Serve(t, version, cases(t, sandbox.Options{}), front.Options{})
			become(t, tenant)
			_, err := Open(t.Context(), Options{})
			wantFailure(t, err, space.NotLoggedIn, "no host", "datasphere login")
			_, err = Open(t.Context(), Options{Host: tenant.URL})
			wantFailure(t, err, space.NotLoggedIn, "datasphere login --host "+tenant.URL)

			tenant.LogIn()
			before := readCache(tenant.Home)
			t.Setenv("ACCEPT", "stray")
			t.Setenv("LOG_LEVEL", "6")
			wantWorks(t, Options{})
			if requests := tenant.Requests(); len(requests) != 1 || requests[0].Header.Get("Accept") == "stray" {
				t.Errorf("requests: %v", requests)
			}
			if !reflect.DeepEqual(readCache(tenant.Home), before) {
				t.Error("the user's files were changed")
			}

			// The token has run out, and the list of commands is gone.
			stale := must(sjson.SetBytes(before[secretsFile], "0.expires_after", 1))(t)
			check(t, os.WriteFile(tenant.CacheFile(secretsFile), stale, 0o600))
			check(t, os.Remove(tenant.CacheFile(commandsFile)))
			tenant.ExpireTokens()
			wantWorks(t, Options{})
			if renewals := front.Count(tenant.Requests(), "token"); renewals != 1 {
				t.Errorf("the token was renewed %d times", renewals)
			}
			tenant.Datasphere("config", "cache", "init")
			if front.Count(tenant.Requests(), "token") > 0 {
				t.Error("the renewed token was not saved for the user")
			}

			check(t, os.WriteFile(tenant.CacheFile(secretsFile), must(sjson.SetBytes(stale, "0.refresh_token", "withdrawn"))(t), 0o600))
			_, err = Open(t.Context(), Options{})
			wantFailure(t, err, space.NotLoggedIn, "no token was granted", "datasphere login")
		})
	}
}

func TestClientCredentials(t *testing.T) {
	tenant := clitest.Serve(t, clitest.Current, cases(t, sandbox.Options{}), front.Options{})
	become(t, tenant)
	var trace bytes.Buffer
	options := Options{Host: tenant.URL, Log: log.NewWithOptions(&trace, log.Options{Level: log.DebugLevel})}

	for key, value := range gjson.ParseBytes(tenant.ClientSecrets()).Map() {
		t.Setenv(strings.ToUpper(key), value.Str)
	}
	wantWorks(t, options)
	if readCache(tenant.Home) != nil {
		t.Error("the login went to the user's home")
	}

	// A secrets file is used even where the user is logged in, and may be saved by Notepad.
	tenant.LogIn()
	before := readCache(tenant.Home)
	options.SecretsFile = tenant.SecretsFile(append([]byte("\ufeff"), tenant.ClientSecrets()...))
	wantWorks(t, options)
	if first := tenant.Requests()[0]; !bytes.Contains(first.Body, []byte("grant_type=client_credentials")) {
		t.Errorf("the first request is %s %s", first.URL, first.Body)
	}
	options.SecretsFile = tenant.SecretsFile(must(sjson.SetBytes(tenant.ClientSecrets(), "client_secret", front.Canary+"-wrong"))(t))
	_, err := Open(t.Context(), options)
	wantFailure(t, err, space.NotLoggedIn, "no token was granted", options.SecretsFile)
	if said := err.Error() + trace.String(); strings.Contains(said, front.Canary) || !strings.Contains(said, "objects transformation-flows read") {
		t.Errorf("said: %s", said)
	}
	if !reflect.DeepEqual(readCache(tenant.Home), before) {
		t.Error("the user's files were changed")
	}

	options.CLI = clitest.CLI(t, clitest.Old)
	_, err = Open(t.Context(), options)
	wantFailure(t, err, space.NotLoggedIn, "2024.23.0 cannot log in by client credentials", InstallCommand)
}

func TestATokenThatRunsOutIsRenewedOnceForAll(t *testing.T) {
	onEveryTransport(t, front.Options{}, func(t *testing.T, tenant *clitest.Tenant, client *Client) {
		s := client.Space(clitest.Space)
		must(s.List(t.Context(), object.View))(t)
		hourLater := new(*client.login.Load())
		hourLater.cache = maps.Clone(hourLater.cache)
		hourLater.cache[secretsFile] = must(sjson.SetBytes(hourLater.cache[secretsFile], "0.expires_after", 1))(t)
		client.login.Store(hourLater)
		tenant.ExpireTokens()
		tenant.Requests()
		must(s.List(t.Context(), object.View))(t)
		must(s.Consent(t.Context()))(t)
		if requests := tenant.Requests(); front.Count(requests, "token") != 1 || front.Count(requests, "list", "consent") != 2 {
			t.Errorf("requests: %v", requests)
		}

		// An access token alone is a login too, for as long as it lasts.
		bare := tenant.SecretsFile([]byte(`{"access_token": "` + client.login.Load().credentials.AccessToken + `"}`))
		options := Options{CLI: tenant.CLI, Host: tenant.URL, SecretsFile: bare}
		wantWorks(t, options)
		tenant.ExpireTokens()
		_, err := Open(t.Context(), options)
		wantFailure(t, err, space.NotLoggedIn, bare)
	})
}

func TestHost(t *testing.T) {
	const tenant = "https://my.tenant.invalid"
	for given, want := range map[string]string{
		"my.tenant.invalid": tenant,
		" HTTPS://My.tenant.invalid:443/dwaas-ui/index.html#/home": tenant,
		"http://127.0.0.1:8080/":                                   "http://127.0.0.1:8080",
		"http://my.tenant.invalid":                                 "",
		"https://user:password@my.tenant.invalid":                  "",
		"my tenant": "",
		"SALES":     "",
	} {
		if got, err := findHost(given, credentials{}, nil); got != want || want == "" && !problem.Is(err) {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
	settings := files{settingsFile: []byte(`{"host": "https://own.tenant.invalid"}`)}
	if got, _ := findHost("", credentials{Tenant: tenant}, settings); got != tenant {
		t.Errorf("a secrets file's own tenant must win, but got %s", got)
	}
}

func TestABrokenSecretsFileIsNotQuoted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secrets.json")
	for _, content := range []string{`{"client_secret": CANARY}`, `{"client_secret": "CANARY"}`, `["CANARY"]`, ``} {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		if _, err := readCredentials(file); !problem.Is(err) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%s: %v", content, err)
		}
	}
}
