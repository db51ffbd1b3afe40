package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

const hostile = "a\x1b[2Jb\rc\u009bd\u202ee\x07\x7f"

func TestNoWriterPassesControlCharactersToATerminal(t *testing.T) {
	writers := map[string]func(*Stream){
		"Printf":    func(s *Stream) { s.Printf("%s", hostile) },
		"Line":      func(s *Stream) { s.Line(Plain, "%s", hostile) },
		"Paragraph": func(s *Stream) { s.Paragraph(Plain, "", hostile) },
		"Table":     func(s *Stream) { s.Table(nil, []Row{{Cells: []string{hostile}}}) },
		"Data":      func(s *Stream) { _ = s.Data([]byte(hostile)) },
	}
	for name, write := range writers {
		var screen strings.Builder
		write(&Stream{writer: &screen, Width: 80})
		if got, want := strings.TrimSpace(screen.String()), `a\u001b[2Jb\u000dc\u009bd\u202ee\u0007\u007f`; got != want {
			t.Errorf("%s wrote %q, want %q", name, got, want)
		}
	}
}

func TestJSONEscapesControlCharactersAndKeepsTheValue(t *testing.T) {
	var screen strings.Builder
	if err := (&Stream{writer: &screen}).JSON(hostile); err != nil {
		t.Fatal(err)
	}
	var value string
	if err := json.Unmarshal([]byte(screen.String()), &value); err != nil || value != hostile {
		t.Errorf("read back %q, %v", value, err)
	}
	if strings.ContainsAny(screen.String(), "\x1b\u009b\u202e\x7f") {
		t.Errorf("wrote %q", screen.String())
	}
}

func TestLastColumnWrapsOnATerminalAndNotInAPipe(t *testing.T) {
	const filter = `"BUKRS" >= '1000' AND "BUKRS" < '2500' AND --allow-non-key`
	for width, want := range map[int]string{
		0:  "  +  TF_1  " + filter + "\n",
		50: "  +  TF_1  \"BUKRS\" >= '1000' AND \"BUKRS\" < '2500'\n           AND --allow-non-key\n",
		36: "  +  TF_1\n      \"BUKRS\" >= '1000' AND \"BUKRS\"\n      < '2500' AND --allow-non-key\n",
	} {
		var screen strings.Builder
		(&Stream{writer: &screen, Width: width}).Table(nil, []Row{{Cells: []string{"+", "TF_1", filter}}})
		if screen.String() != want {
			t.Errorf("width %d:\n%s\nwant\n%s", width, &screen, want)
		}
	}
}
