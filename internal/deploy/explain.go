package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"dspgen/internal/compare"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/space"
)

const (
	mostReasons  = 4
	mostNames    = 6
	longestValue = 40
)

// explain says in the user's words what an update changes.
func (c *Change) explain(differences []compare.Difference, entry space.Entry) {
	var reasons []string
	for _, difference := range differences {
		if len(differences) > 1 && difference.Field() == "@EndUserText.label" && withoutNote(difference.Found.Str) == withoutNote(difference.Wanted.Str) {
			continue // our own note follows from the other changes
		}
		if reason := c.reasonFor(difference); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
		if len(reasons) > mostReasons {
			reasons[mostReasons] = "and more"
			break
		}
	}
	if !isDeployed(entry) {
		reasons = append(reasons, "saved but not deployed")
	}
	c.Reasons, c.Diff = reasons, sqlDiff(c.found, c.wanted.Object)
}

var labelNote = regexp.MustCompile(` \((logic|hand-over of) [^()]*\)( \[dspgen:\w+\])$`)

func withoutNote(label string) string { return labelNote.ReplaceAllString(label, "$2") }

func (c *Change) reasonFor(d compare.Difference) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(d.Path, func(key string) bool { return slices.Contains(keys, key) })
	}
	switch column := slices.Index(d.Path, "elements") + 1; {
	case len(d.Path) == 0:
		return "definition"
	case column == len(d.Path):
		return "order of columns"
	case column > 0 && column == len(d.Path)-1 && !d.Found.Exists():
		return "column " + d.Path[column] + " added"
	case column > 0 && column == len(d.Path)-1 && !d.Wanted.Exists():
		return "column " + d.Path[column] + " removed"
	case column > 0:
		return "column " + d.Path[column]
	case c.Type == object.TaskChain && has("nodes", "links") && !has("ignoreError"):
		return taskChanges(c.found, c.wanted.Object)
	case has("query", "@DataWarehouse.sqlEditor.query", "@DataWarehouse.tableFunction.script"):
		return "SQL"
	case has("attributeMappings"):
		return "mappings"
	case has("@EndUserText.label"):
		return "business name"
	}
	field := d.Path[len(d.Path)-1]
	short := func(value gjson.Result) bool { return value.Type != gjson.JSON && len(value.Raw) <= longestValue }
	if short(d.Found) && short(d.Wanted) {
		return fmt.Sprintf("%s from %s to %s", field, cmp.Or(d.Found.Raw, "none"), cmp.Or(d.Wanted.Raw, "none"))
	}
	return field
}

func taskChanges(found, wanted object.Object) string {
	balance := map[object.Task]int{}
	for _, task := range wanted.Chain().Tasks() {
		balance[task]++
	}
	for _, task := range found.Chain().Tasks() {
		balance[task]--
	}
	added, removed := 0, 0
	for _, n := range balance {
		added, removed = added+max(n, 0), removed+max(-n, 0)
	}
	switch {
	case added > 0 && removed > 0:
		return fmt.Sprintf("%s added, %d removed", problem.Count(added, "task"), removed)
	case added > 0:
		return problem.Count(added, "task") + " added"
	case removed > 0:
		return problem.Count(removed, "task") + " removed"
	}
	return "order of tasks"
}

// sqlDiff compares the texts. Where they agree or are missing, it compares the trees, which are what runs.
func sqlDiff(found, wanted object.Object) string {
	before, after := logicOf(found), logicOf(wanted)
	if before == nil || after == nil {
		return ""
	}
	old, next := cmp.Or(before.SQL, before.Script), cmp.Or(after.SQL, after.Script)
	if old == next || old == "" || next == "" {
		old, next = printTree(before), printTree(after)
	}
	lines := func(text string) string {
		return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
	}
	return udiff.Unified("deployed", "wanted", lines(old), lines(next))
}

func logicOf(o object.Object) *object.Entity {
	if o.Type == object.View {
		return object.ReadEntity(o.Name, o.Body())
	}
	if flow, err := o.Flow(); err == nil {
		return flow.Input.Entity
	}
	return nil
}

func printTree(e *object.Entity) string {
	if query, err := e.Query(); err == nil {
		return query.SQL()
	}
	return cmp.Or(e.Script, e.Tree.Get("@pretty").Raw)
}

// someOf lists names in a sentence, and counts those that would make it too long.
func someOf(names []string) string {
	if len(names) > mostNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames-1], ", "), len(names)-mostNames+1)
	}
	return strings.Join(names, ", ")
}
