package hanasql

import "strings"

// Splice is a text cut open where filters go: one filter stands between each two pieces.
type Splice []string

// Fill gives the text with the filters in place.
func (s Splice) Fill(filters ...string) string {
	var text strings.Builder
	for i, filter := range filters {
		text.WriteString(s[i])
		text.WriteString(filter)
	}
	text.WriteString(s[len(filters)])
	return text.String()
}

// Splice opens each final SELECT for a filter: `WHERE filter`, or `WHERE (old) AND (filter)`.
// The filter directly follows a token, so no comment can swallow it. All other bytes stay.
func (o *Outline) Splice() Splice {
	var pieces Splice
	copied, closing := 0, ""
	for _, s := range o.selects {
		if len(s.where) > 0 {
			start, end := s.where[0].Offset, s.where[len(s.where)-1].End
			pieces = append(pieces, closing+o.text[copied:start]+"("+o.text[start:end]+") AND (")
			copied, closing = end, ")"
			continue
		}
		end := s.from[len(s.from)-1].End
		pieces = append(pieces, closing+o.text[copied:end]+lineBreak(o.text)+"WHERE ")
		copied, closing = end, ""
		if rest := (lexer{text: o.text, at: end}); startsWord(rest.peek(0)) {
			closing = " "
		}
	}
	return append(pieces, closing+o.text[copied:])
}

func lineBreak(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
