package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dspgen/internal/object"
	"dspgen/internal/sandbox/front"
)

func TestWithoutALoginItSaysHowToLogIn(t *testing.T) {
	t.Parallel()
	u := newUser(t, front.Options{}, cases(t)...)
	wantText(t, u.run(1, splitUC2), "datasphere login --host URL")
	u.Datasphere("config", "host", "set", u.URL)
	wantText(t, u.run(1, splitUC2), "datasphere login --host "+u.URL)
}

func TestALoginWithNoListOfCommands(t *testing.T) {
	t.Parallel()
	u := loggedIn(t, cases(t)...)
	lists, _ := filepath.Glob(u.CacheFile("discovery-*"))
	for _, list := range lists {
		check(t, os.Remove(list))
	}
	check(t, os.WriteFile(filepath.Join(u.dir, ".env"), []byte("SPACE=OTHER\nLOG_LEVEL=6\nDELETE_ANYWAY=true\n"), 0o600))
	if u.run(0, splitUC2); front.Count(u.Requests(), "discovery") != 1 {
		t.Error("the commands were not fetched once")
	}
}

// finish looks for the canary in all output. This looks in arguments, environments, backups and the home.
func TestAFreshHomeWithASecretsFileKeepsNoSecret(t *testing.T) {
	t.Parallel()
	u := newUser(t, front.Options{}, cases(t)...)
	login := []string{"--host", u.URL, "--secrets-file", u.SecretsFile(u.ClientSecrets()), "--verbose"}
	j := u.prepare(splitUC2, login...)
	throttle := front.Nth(1, "discovery", front.Throttle)
	started := make(chan bool)
	u.Inject(func(request front.Request) front.Fault {
		<-started
		for _, child := range children(j.Process.Pid) {
			if given := procFile(child, "cmdline") + procFile(child, "environ"); strings.Contains(given, front.Canary) {
				t.Errorf("a child was given %q", given)
			}
		}
		return throttle(request)
	})
	check(t, j.Start())
	close(started)
	wantText(t, j.finish(0), "trying again", "objects task-chains create")

	u.Inject(nil)
	wantText(t, u.run(0, "destroy UC2_TF --space SALES --yes --json", login...), `"backup"`)

	u.Inject(front.Nth(1, "create", front.RepeatToken))
	wantText(t, u.run(1, splitUC2, login...), "bad header Bearer ***")

	for _, dir := range []string{u.dir, u.Home} {
		check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), front.Canary) {
				t.Errorf("%s has a secret", path)
			}
			return err
		}))
	}
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	u := newUser(t, front.Options{})
	squeezed := func(code int, line string) string { return strings.Join(strings.Fields(u.run(code, line)), " ") }
	wantText(t, squeezed(1, "doctor --host "+u.URL), "ok CLI 2026.19.0", "ok Node.js", "failed login", "fix: log in with", "skipped space")
	u.LogIn()
	wantText(t, squeezed(1, "doctor --space TYPO"), "ok login", "failed space there is no space TYPO", "ok consent")
	wantText(t, squeezed(0, "doctor --space SALES --probe"), "ok space", "ok lanes deployed, read back and run", "ok removal")
	for _, each := range object.Types {
		if left, err := u.box.List(t.Context(), each); len(left) > 0 || err != nil {
			t.Errorf("the probe left %v, %v", left, err)
		}
	}
	u.Inject(front.Nth(1, "consent", front.NoAccount))
	wantText(t, squeezed(1, "doctor"), "failed login the tenant has no active account")
}
