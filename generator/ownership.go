package generator

import (
	"regexp"
	"strings"
)

const maxLabel = 120

var anyMark = regexp.MustCompile(`\s*\[dspgen:[0-9a-f]+\]$`)

// Owner is whom a generated object belongs to. A mark in the object's business name says so, in place of a state file.
type Owner string

// FlowOwner owns the partitions of a flow and their chain.
func FlowOwner(flow string) Owner { return Owner("flow:" + flow) }

// ProjectOwner owns what a named project generates.
func ProjectOwner(name string) Owner { return Owner("project:" + name) }

// UnnamedOwner owns what a project without a name generates. Many files may share its stem.
func UnnamedOwner(fileStem string) Owner { return Owner("unnamed:" + fileStem) }

// MayDelete reports whether the owner is sure enough of its objects to prune or destroy them.
func (o Owner) MayDelete() bool { return o != "" && !strings.HasPrefix(string(o), "unnamed:") }

// The mark covers the technical name, so a copy made under another name is not ours.
func (o Owner) mark(name string) string {
	return "[dspgen:" + strings.ToLower(Hash(string(o), name)[:12]) + "]"
}

// Label is the business name of the owner's object: the text, cut to fit, then the mark.
func (o Owner) Label(name, text string) string { return o.NotedLabel(name, text, "") }

// NotedLabel is Label with a note in brackets before the mark. The note is never cut, so it can be read back.
func (o Owner) NotedLabel(name, text, note string) string {
	mark := " " + o.mark(name)
	if note != "" {
		mark = " (" + note + ")" + mark
	}
	runes := []rune(Unmarked(text))
	return strings.TrimSpace(strings.TrimSpace(string(runes[:min(len(runes), maxLabel-len(mark))])) + mark)
}

// Owns reports whether the object of that technical and business name carries the owner's mark.
func (o Owner) Owns(name, label string) bool {
	return o != "" && strings.HasSuffix(label, o.mark(name))
}

// Unmarked is a business name without its mark.
func Unmarked(label string) string { return anyMark.ReplaceAllString(label, "") }

// MarkOf is the mark at the end of a business name, whoever its owner is, or "".
func MarkOf(label string) string { return strings.TrimSpace(anyMark.FindString(label)) }
