package hanasql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	singleOperators = "+-*/%=<>()[]{},.;:?@&|^~!"
	byteOrderMark   = '\uFEFF'
)

var doubleOperators = []string{"<=", ">=", "<>", "!=", "^=", "||", "=>", ":=", "::", "..", "->"}

// Lex splits a text into tokens, and skips its comments. The last token is EOF.
func Lex(text string) ([]Token, error) {
	l := lexer{text: text}
	tokens := make([]Token, 0, len(text)/6+1)
	for {
		if err := l.skipBlanksAndComments(); err != nil {
			return nil, err
		}
		start := l.at
		kind, spelling, err := l.token()
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, Token{Kind: kind, Text: spelling, Offset: start, End: l.at})
		if kind == EOF {
			return tokens, nil
		}
	}
}

type lexer struct {
	text string
	at   int
}

// peek gives the character that starts so many bytes ahead; utf8.RuneError past the end.
func (l *lexer) peek(ahead int) rune {
	r, _ := utf8.DecodeRuneInString(l.text[min(l.at+ahead, len(l.text)):])
	return r
}

func (l *lexer) take(wanted func(rune) bool) string {
	rest := l.text[l.at:]
	taken := rest[:len(rest)-len(strings.TrimLeftFunc(rest, wanted))]
	l.at += len(taken)
	return taken
}

func (l *lexer) skipBlanksAndComments() error {
	for {
		l.take(func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
		switch rest := l.text[l.at:]; {
		case strings.HasPrefix(rest, "--"):
			l.take(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return ErrorAt(l.text, l.at, "this comment never ends; close it with */")
			}
			l.at += len(comment) + len("/**/")
		default:
			return nil
		}
	}
}

func (l *lexer) token() (Kind, string, error) {
	first, second := l.peek(0), l.peek(1)
	switch {
	case l.at == len(l.text):
		return EOF, "", nil
	case first == '"':
		return l.quoted(QuotedName)
	case first == '\'':
		return l.quoted(String)
	case (first == 'N' || first == 'n') && second == '\'':
		l.at++
		return l.quoted(String)
	case first == ':' && second == '"':
		l.at++
		return l.quoted(Parameter)
	case first == ':' && startsWord(second):
		l.at++
		return Parameter, l.take(continuesWord), nil
	case startsWord(first):
		return Word, l.take(continuesWord), nil
	case isDigit(first) || first == '.' && isDigit(second):
		return l.number()
	}
	return l.operator()
}

func (l *lexer) quoted(kind Kind) (Kind, string, error) {
	start, quote := l.at, l.text[l.at:l.at+1]
	for l.at < len(l.text) && l.text[l.at] == quote[0] {
		length := strings.Index(l.text[l.at+1:], quote)
		if length < 0 {
			return EOF, "", ErrorAt(l.text, start, "the %s here is never closed; add the missing %s", quote, quote)
		}
		l.at += length + 2
	}
	return kind, strings.ReplaceAll(l.text[start+1:l.at-1], quote+quote, quote), nil
}

func (l *lexer) number() (Kind, string, error) {
	start := l.at
	if l.peek(0) == '0' && unicode.ToLower(l.peek(1)) == 'x' && unicode.Is(unicode.ASCII_Hex_Digit, l.peek(2)) {
		l.at += len("0x")
		l.take(func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) })
	} else {
		l.decimal()
	}
	// Read as a number and an alias, BW's 0COMP_CODE would be a column of zeros.
	if l.take(continuesWord) != "" {
		return EOF, "", ErrorAt(l.text, start, "%s is not a number; put a name that starts with a digit in double quotes", l.text[start:l.at])
	}
	return Number, l.text[start:l.at], nil
}

func (l *lexer) decimal() {
	l.take(isDigit)
	if l.peek(0) == '.' && l.peek(1) != '.' { // SQLScript counts FOR i IN 1..9
		l.at++
		l.take(isDigit)
	}
	digits := 1
	if sign := l.peek(1); sign == '+' || sign == '-' {
		digits++
	}
	if unicode.ToLower(l.peek(0)) == 'e' && isDigit(l.peek(digits)) {
		l.at += digits
		l.take(isDigit)
	}
}

func (l *lexer) operator() (Kind, string, error) {
	rest := l.text[l.at:]
	for _, operator := range doubleOperators {
		if strings.HasPrefix(rest, operator) {
			l.at += len(operator)
			return Operator, operator, nil
		}
	}
	switch first := l.peek(0); {
	case strings.ContainsRune(singleOperators, first):
		l.at++
		return Operator, rest[:1], nil
	case strings.ContainsRune("‘’‚“”„´`", first):
		return EOF, "", ErrorAt(l.text, l.at, `%c is not a quote in SQL; use ' for text and " for names`, first)
	default:
		return EOF, "", ErrorAt(l.text, l.at, "the character %q has no meaning in SQL; remove it, or put the name or text in quotes", first)
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsWord(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '$' || r == '#' }

func continuesWord(r rune) bool { return startsWord(r) || isDigit(r) }
