package dspcli

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"dspgen/internal/problem"
	"dspgen/internal/space"
	"dspgen/internal/userfile"
)

// The files in the CLI's cache.
const (
	secretsFile  = "secrets.json"
	settingsFile = "settings.json"
	commandsFile = "discovery-metadata.json"
)

var (
	hostName = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)
	// A token that a child fetched is not known to us.
	anyToken = regexp.MustCompile(`(?i:bearer|basic) [\w.~+/=-]{16,}|eyJ[\w-]+\.[\w-]+\.[\w-]*|://[^/\s@]+@`)
)

// credentials are a secrets file, in the CLI's own words.
type credentials struct {
	ClientID         string `json:"client_id,omitempty"`
	ClientSecret     string `json:"client_secret,omitempty"`
	AuthorizationURL string `json:"authorization_url,omitempty"`
	TokenURL         string `json:"token_url,omitempty"`
	AccessToken      string `json:"access_token,omitempty"`
	RefreshToken     string `json:"refresh_token,omitempty"`
	Flow             string `json:"authorization_flow,omitempty"`
	Tenant           string `json:"tenantUrl,omitempty"`
	Host             string `json:"host,omitempty"`
}

func (c credentials) hasToken() bool { return c.AccessToken != "" || c.RefreshToken != "" }
func (c credentials) usable() bool {
	return c.AccessToken != "" || c.ClientID != "" && c.ClientSecret != ""
}

// login is how children get in. It is kept in memory, and each child gets a copy of the cache.
type login struct {
	host string
	// source names the file or variables that gave the credentials; "" for the user's own login.
	source      string
	credentials credentials
	// cache has the CLI's files for this host alone.
	cache files
}

// Host gives the address of the tenant that Open would use.
func Host(options Options) (string, error) {
	given, err := readCredentials(options.SecretsFile)
	if err != nil {
		return "", err
	}
	return findHost(options.Host, given, userCache())
}

func userCache() files {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	return readCache(home)
}

func findHost(flag string, given credentials, cache files) (string, error) {
	text := strings.TrimSpace(cmp.Or(flag, given.Tenant, given.Host, gjson.GetBytes(cache[settingsFile], "host").Str))
	if text == "" {
		return "", &space.Error{Kind: space.NotLoggedIn, Call: "find the tenant", Reason: "SAP's CLI has no host",
			Advice: "log in with `datasphere login --host URL`, or give --host and --secrets-file"}
	}
	address, err := parseHost(text)
	if err != nil || address.User != nil || !hostName.MatchString(address.Hostname()) {
		return "", problem.Place("--host").Errorf("is not a tenant's address; give it as https://mytenant.eu10.hcs.cloud.sap")
	}
	if address.Scheme != "https" && (address.Scheme != "http" || !net.ParseIP(address.Hostname()).IsLoopback()) {
		return "", problem.Place("--host").Errorf("would send the login unencrypted; give it as https://%s", address.Host)
	}
	return address.Scheme + "://" + address.Host, nil
}

func parseHost(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.ToLower(text))
	if err == nil {
		address.Host = strings.TrimSuffix(address.Host, ":443")
	}
	return address, err
}

// forHost finds a host's entry in one of the cache's lists.
func forHost(list []byte, key, host string) (int, gjson.Result) {
	for i, entry := range gjson.ParseBytes(list).Array() {
		if address, err := parseHost(entry.Get(key).Str); err == nil && strings.HasSuffix(host, "://"+address.Host) {
			return i, entry
		}
	}
	return -1, gjson.Result{}
}

func readCredentials(file string) (credentials, error) {
	var given credentials
	if file == "" {
		return given, nil
	}
	data, err := userfile.Read(file)
	if err != nil {
		return given, err
	}
	// The decoder's own message could quote a secret.
	if data, err = userfile.Text(data); err != nil || json.Unmarshal(data, &given) != nil || !given.usable() {
		return given, problem.Place(file).Errorf("is not a secrets file; it must be a JSON object with client_id, client_secret, authorization_url and token_url")
	}
	return given, nil
}

// findLogin prefers --secrets-file, then the user's own login, then the variables that the CLI documents.
func findLogin(options Options) (*login, error) {
	given, err := readCredentials(options.SecretsFile)
	if err != nil {
		return nil, err
	}
	cache := userCache()
	l := &login{source: options.SecretsFile, credentials: given}
	if l.host, err = findHost(options.Host, given, cache); err != nil || l.source != "" {
		return l, err
	}
	if l.adopt(cache) {
		return l, nil
	}
	if l.source = os.Getenv("SECRETS_FILE"); l.source != "" {
		l.credentials, err = readCredentials(l.source)
		return l, err
	}
	l.source, l.credentials = "the environment", credentials{
		ClientID: os.Getenv("CLIENT_ID"), ClientSecret: os.Getenv("CLIENT_SECRET"),
		AuthorizationURL: os.Getenv("AUTHORIZATION_URL"), TokenURL: os.Getenv("TOKEN_URL"),
		AccessToken: os.Getenv("ACCESS_TOKEN"), RefreshToken: os.Getenv("REFRESH_TOKEN"),
	}
	if !l.credentials.usable() {
		l.source = ""
		return nil, &space.Error{Kind: space.NotLoggedIn, Call: "log in", Reason: "SAP's CLI has no login for " + l.host, Advice: l.advice()}
	}
	return l, nil
}

// adopt takes this host's login and commands from a cache, and reports whether it has a login.
func (l *login) adopt(cache files) bool {
	_, secret := forHost(cache[secretsFile], "tenantUrl", l.host)
	var saved credentials
	if json.Unmarshal([]byte(secret.Raw), &saved) != nil || !saved.hasToken() {
		return false
	}
	l.credentials, l.cache = saved, files{secretsFile: []byte("[" + secret.Raw + "]")}
	_, commands := forHost(cache[commandsFile], "tenant", l.host)
	if name := "discovery-" + commands.Get("hash").Str + ".json"; len(cache[name]) > 0 {
		l.cache[commandsFile], l.cache[name] = []byte("["+commands.Raw+"]"), cache[name]
	}
	return true
}

func (l *login) expired() bool {
	expiry := gjson.GetBytes(l.cache[secretsFile], "0.expires_after")
	return expiry.Type == gjson.Number && expiry.Int() <= time.Now().Unix()
}

// freshLogin makes one call alone where a token or the list of commands is missing, so that no child fetches its own.
func (c *Client) freshLogin(ctx context.Context) (*login, error) {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	old := c.login.Load()
	if old.cache[commandsFile] != nil && !old.expired() {
		return old, nil
	}
	first, inputs := call{what: "log in to " + old.host, command: "config cache init"}, files{}
	if old.cache == nil {
		given := old.credentials
		given.Tenant, given.Host = old.host, ""
		if !c.install.AtLeast(2024, 25) && !given.hasToken() {
			return nil, &space.Error{Kind: space.NotLoggedIn, Call: first.what, Advice: "update it with `" + InstallCommand + "`",
				Reason: "SAP's CLI " + c.install.Version + " cannot log in by client credentials"}
		}
		if given.RefreshToken == "" {
			given.Flow = "client_credentials" // the CLI ignores --authorization-flow beside a secrets file
		}
		inputs[secretsFile], _ = json.Marshal(given)
		first.options = []option{{"--secrets-file", secretsFile}}
	}
	start := time.Now()
	got, cache, err := c.runProcess(ctx, old, first, inputs)
	l := new(*old)
	loggedIn := l.adopt(cache)
	if loggedIn {
		c.login.Store(l)
	}
	if l.source == "" && l.credentials != old.credentials {
		if err := l.saveForUser(); err != nil {
			c.Log.Warn("the renewed login could not be saved", "reason", err)
		}
	}
	if _, err := c.conclude(ctx, l, first, start, got, err); err != nil {
		return nil, err
	}
	if !loggedIn || l.cache[commandsFile] == nil {
		return nil, &space.Error{Kind: space.NotLoggedIn, Call: first.what, Reason: "SAP's CLI kept no login or no commands", Advice: l.advice()}
	}
	return l, nil
}

// saveForUser puts a renewed token in the user's own login, where the old one may no longer be valid.
// Unlike the CLI, it replaces the file in one step.
func (l *login) saveForUser() error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	secrets := readCache(home)[secretsFile]
	i, _ := forHost(secrets, "tenantUrl", l.host)
	if i < 0 {
		return nil // the user has logged out meanwhile
	}
	if secrets, err = sjson.SetRawBytes(secrets, strconv.Itoa(i), []byte(gjson.GetBytes(l.cache[secretsFile], "0").Raw)); err != nil {
		return err
	}
	return userfile.Write(filepath.Join(cacheIn(home), secretsFile), secrets)
}

func (l *login) isTokenURL(address string) bool {
	tokenURL, _, _ := strings.Cut(l.credentials.TokenURL, "?")
	return address != "" && address == tokenURL || strings.HasSuffix(address, "/oauth/token") && !strings.HasPrefix(address, l.host)
}

func (l *login) advice() string {
	if l.source != "" {
		return "check the OAuth client in " + l.source + " against System > Administration > App Integration on " + l.host
	}
	return "log in with `datasphere login --host " + l.host + "`, or give --secrets-file"
}

func (l *login) mask(text string) string {
	for _, secret := range []string{l.credentials.ClientSecret, l.credentials.AccessToken, l.credentials.RefreshToken} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return anyToken.ReplaceAllString(text, "***")
}
