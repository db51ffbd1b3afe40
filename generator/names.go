package generator

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// The longest technical names that Datasphere takes.
const (
	MaxFlowName   = 50
	MaxEntityName = 100
)

var illegalInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// MaxName is the longest technical name of a type.
func MaxName(t object.Type) int {
	if t.RootKey() == "definitions" {
		return MaxEntityName
	}
	return MaxFlowName
}

// IsLegalName reports whether Datasphere takes the name for a new object of the type.
func IsLegalName(t object.Type, name string) bool {
	return name != "" && len(name) <= MaxName(t) && !illegalInName.MatchString(name)
}

// CheckName words the problem with a name that the user gave a new object, if it has one.
func CheckName(t object.Type, name string) error {
	if IsLegalName(t, name) {
		return nil
	}
	return problem.New("%.110q cannot be the name of a %s; use at most %d letters, digits and _, as in %s", name, t.Noun(), MaxName(t), Name(t, name, ""))
}

// Name makes the technical name of every generated object: <stem>_<suffix>, with illegal characters replaced.
// The suffix, which may be empty, is kept whole. A stem that is too long is cut, and a hash of it keeps it unique.
// Deployed flows are known by these names, so a change here would reload their data.
func Name(t object.Type, stem, suffix string) string {
	if suffix != "" {
		suffix = "_" + legal(suffix)
	}
	name := legal(stem)
	if name != "" && len(name)+len(suffix) <= MaxName(t) {
		return name + suffix
	}
	suffix = "_" + Hash(stem)[:6] + suffix
	return strings.TrimLeft(strings.TrimRight(name[:max(0, min(len(name), MaxName(t)-len(suffix)))], "_")+suffix, "_")
}

func legal(text string) string {
	pieces := illegalInName.Split(text, -1)
	if len(pieces) == 1 {
		return text
	}
	return strings.Trim(strings.Join(pieces, "_"), "_")
}

// Hash gives 64 upper-case hex digits for a list of texts. Callers keep as many as they need.
func Hash(parts ...string) string {
	var framed []byte
	for _, part := range parts {
		framed = fmt.Appendf(framed, "%d:%s", len(part), part)
	}
	sum := sha256.Sum256(framed)
	return strings.ToUpper(hex.EncodeToString(sum[:]))
}
