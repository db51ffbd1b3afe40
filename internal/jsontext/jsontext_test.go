package jsontext

import "testing"

func TestSQLStaysReadable(t *testing.T) {
	got := Of("sql", String(`"A" >= 1 AND B <> '&ü'`)).AddText("none", "").AddFlag("key", true).Raw()
	if want := `{"sql":"\"A\" >= 1 AND B <> '&ü'","key":true}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
