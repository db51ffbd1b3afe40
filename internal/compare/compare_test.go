package compare_test

import (
	"testing"

	"dspgen/internal/compare"
	"dspgen/internal/object"
)

func of(t object.Type, body string) object.Object {
	return object.Object{Type: t, Name: "X", JSON: []byte(`{"` + t.RootKey() + `":{"X":` + body + `}}`)}
}

func TestObjects(t *testing.T) {
	where := func(value string) string {
		return `{"query":{"SELECT":{"where":[{"ref":["A"]},"=",{"val":` + value + `}]}}}`
	}
	target := func(config string) string { return `{"contents":{"processes":{"t":{"metadata":` + config + `}}}}` }
	chain := func(task, links string) string {
		return `{"nodes":[{"id":0},{"id":1,` + task + `}],"links":[` + links + `]}`
	}
	const link = `{"startNode":{"nodeId":0,"statusRequired":"ANY"},"endNode":{"nodeId":1}}`
	const task = `"taskIdentifier":{"objectId":"A"}`
	for _, c := range []struct {
		name                 string
		t                    object.Type
		wanted, found, field string
	}{
		{"key order and blanks", object.View, `{"a":1,"b":"x"}`, `{ "b": "\u0078", "a": 1 }`, ""},
		{"what the server adds", object.View, `{"elements":{"A":{}}}`, `{"_meta":{"a":1},"@X":1,"elements":{"A":{"key":false,"@Y":2}}}`, ""},
		{"what the server drops", object.View, `{"_meta":{"a":1},"params":{}}`, `{}`, ""},
		{"JavaScript's spelling", object.View, where("1.10"), where("1.1"), ""},
		{"JavaScript's rounding", object.View, where("9007199254740993"), where("9007199254740992"), "query"},
		{"a number for a text", object.View, where(`"1"`), where("1"), "query"},
		{"false for null", object.View, where("null"), where("false"), "query"},
		{"a clause more", object.View, `{"query":{"SELECT":{"from":1}}}`, `{"query":{"SELECT":{"from":1,"distinct":true}}}`, "query"},
		{"a text that only the space has", object.View, `{}`, `{"@DataWarehouse.sqlEditor.query":"SELECT"}`, "@DataWarehouse.sqlEditor.query"},
		{"a column more", object.LocalTable, `{"elements":{"A":{}}}`, `{"elements":{"A":{},"B":{"type":"x"}}}`, "elements.B"},
		{"a column named like a layout key", object.LocalTable, `{"elements":{"x":{"length":1}}}`, `{"elements":{"x":{"length":2}}}`, "elements.x.length"},
		{"a key more", object.LocalTable, `{"elements":{"A":{"type":"x"}}}`, `{"elements":{"A":{"type":"x","key":true}}}`, "elements.A.key"},
		{"order of columns", object.LocalTable, `{"elements":{"A":{},"B":{}}}`, `{"elements":{"B":{},"A":{}}}`, "elements"},
		{"JavaScript's order", object.LocalTable, `{"elements":{"A":{},"1":{}}}`, `{"elements":{"1":{},"A":{}}}`, ""},
		{"a moved operator", object.TransformationFlow, target(`{"x":1}`), target(`{"x":2}`), ""},
		{"truncate", object.TransformationFlow, target(`{"a":1}`), target(`{"a":1,"truncate":true}`), "contents.processes.t.metadata.truncate"},
		{"a task's retries", object.TaskChain, chain(task, link), chain(task+`,"retries":3`, link), ""},
		{"an ignored error", object.TaskChain, chain(task, link), chain(task+`,"ignoreError":true`, link), "nodes.1.ignoreError"},
		{"another task", object.TaskChain, chain(task, link), chain(`"taskIdentifier":{"objectId":"B"}`, link), "nodes.1.taskIdentifier.objectId"},
		{"a link less", object.TaskChain, chain(task, link), chain(task, ""), "links"},
	} {
		field := ""
		for _, difference := range compare.Objects(of(c.t, c.wanted), of(c.t, c.found)) {
			field += difference.Field()
		}
		if field != c.field {
			t.Errorf("%s: differs in %q, want %q", c.name, field, c.field)
		}
	}
}

func TestRoundedNumber(t *testing.T) {
	for number, want := range map[string]bool{
		"1.10": false, "9007199254740992": false, "1e21": false, `"9007199254740993"`: false,
		"9007199254740993": true, "0.12345678901234567890": true, "1e999999999": true,
	} {
		if _, rounded := compare.RoundedNumber(of(object.View, `{"query":[{"val":`+number+`}]}`)); rounded != want {
			t.Errorf("%s: rounded is %v", number, rounded)
		}
	}
}
