package hanasql

import (
	"errors"
	"strings"
	"testing"

	"dspgen/internal/problem"
)

func TestLex(t *testing.T) {
	marks := map[Kind]string{Word: "w:", QuotedName: "q:", String: "s:", Number: "n:", Parameter: "p:", EOF: "$"}
	for text, want := range map[string]string{
		``:                             `$`,
		`select "A""B", t.Größe`:       `w:select q:A"B , w:t . w:Größe $`,
		`'it''s' '' '''' N'ä' '--'`:    `s:it's s: s:' s:ä s:-- $`,
		"a -- it's\r\nb /* ' */ c --":  `w:a w:b w:c $`,
		`1 1.50 .5 1. 2e-3 0x1F 1..9`:  `n:1 n:1.50 n:.5 n:1. n:2e-3 n:0x1F n:1 .. n:9 $`,
		`"V"(P: :P, Q::"a b") x := :t`: `q:V ( w:P : p:P , w:Q :: q:a b ) w:x := p:t $`,
		`:"a b"<>b!=c||d=>e<=-1`:       `p:a b <> w:b != w:c || w:d => w:e <= - n:1 $`,
		"\uFEFFDATE'2024-01-01'\u00A0": `w:DATE s:2024-01-01 $`,
	} {
		tokens, err := Lex(text)
		var got []string
		for _, token := range tokens {
			got = append(got, marks[token.Kind]+token.Text)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, strings.Join(got, " "), err, want)
		}
	}
}

func TestLexErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a\n ä 'b''":      "line 2, column 4: the ' here is never closed",
		`"a`:              `line 1, column 1: the " here is never closed`,
		"a /*/":           "line 1, column 3: this comment never ends",
		"a = ‘X’":         "line 1, column 5: ‘ is not a quote",
		"a, 0COMP_CODE b": "line 1, column 4: 0COMP_CODE is not a number",
		"a § b":           "line 1, column 3: the character '§'",
	} {
		_, err := Lex(text)
		var at *Error
		if !problem.Is(err) || !errors.As(err, &at) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzLex(f *testing.F) {
	for _, seed := range []string{`SELECT "A" FROM t WHERE b = :P -- c`, "'\xff", "1e+", "0x", ":", "N'", "/**/."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tokens, _ := Lex(text)
		end := 0
		for _, token := range tokens {
			again, err := Lex(text[token.Offset:token.End])
			if token.Offset < end || err != nil || again[0].Kind != token.Kind || again[0].Text != token.Text {
				t.Fatalf("%q: the offsets of %+v do not hold it", text, token)
			}
			end = token.End
		}
	})
}
