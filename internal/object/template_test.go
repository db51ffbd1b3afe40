package object

import "testing"

func TestAnEditedCopyIsWrittenWithItsEdit(t *testing.T) {
	template, err := NewTemplate(Object{Type: View, JSON: []byte(`{"definitions":{"mark1":{"a":"mark0"}}}`)}, "mark")
	if err != nil {
		t.Fatal(err)
	}
	filled := template.Fill("V", [][]byte{[]byte(`[1,2]`), []byte(`"V"`)})
	edited, err := filled.With("a", []byte("3"))
	const want = `{ "definitions": { "V": { "a": [1, 2] } } }` + "\n" + `{ "definitions": { "V": { "a": 3 } } }` + "\n"
	if got := string(filled.Pretty()) + string(edited.Pretty()); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
