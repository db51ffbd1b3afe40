// Package hanasql reads SQL and SQLScript text in HANA's dialect: as tokens with offsets, which is enough
// to splice a filter into any text, and as a query tree.
package hanasql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"dspgen/internal/problem"
)

// Kind is the kind of a token.
type Kind uint8

// The kinds of token. A typed literal such as DATE'2024-01-01' or X'0A' is a Word and a String.
const (
	EOF        Kind = iota
	Word            // a keyword, or a name without quotes
	QuotedName      // "NAME"
	String          // 'text' or N'text'
	Number          // without a sign
	Parameter       // :NAME or :"NAME"
	Operator        // brackets and punctuation too
)

// Token is one piece of a text. Blanks and comments lie between tokens.
type Token struct {
	Kind Kind
	// Text is spelled as typed, without quotes, their escapes, or a parameter's colon.
	Text string
	// Offset and End are byte offsets: text[Offset:End] is the token.
	Offset, End int
}

// Is reports whether the token is one of the keywords, in any letter case, or operators.
func (t Token) Is(words ...string) bool {
	if t.Kind != Word && t.Kind != Operator {
		return false
	}
	for _, word := range words {
		if len(word) == len(t.Text) && strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// IsName reports whether the token can be an identifier. Keywords are not told apart from names.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Error is a fault at a place in a text.
type Error struct {
	Offset, Line, Column int
	Message              string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// ErrorAt words a problem at a byte offset of the text. It wraps an *Error.
func ErrorAt(text string, offset int, format string, args ...any) error {
	line, column := Position(text, offset)
	return problem.New("%w", &Error{Offset: offset, Line: line, Column: column, Message: fmt.Sprintf(format, args...)})
}

// Position gives the line and the column of a byte offset. Both count from 1, and columns count characters.
func Position(text string, offset int) (line, column int) {
	before := text[:max(0, min(offset, len(text)))]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}
