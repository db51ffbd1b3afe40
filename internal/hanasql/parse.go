package hanasql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

const (
	maxNesting = 200
	maxBytes   = 2 << 20
	maxName    = 256
	// maxTokens bounds a statement with its WITH queries written out at each use. Long tokens count as several.
	maxTokens     = 500_000
	bytesPerToken = 16
)

// Parse reads one SELECT into the tree that SAP's editor writes. WITH queries become subselects.
// `T.*` and `* EXCLUDE` have no JSON of their own: cqn.Resolve expands them.
func Parse(text string) (*cqn.Query, error) { return ParseOver(text, "") }

// ParseOver is Parse for a statement that may leave FROM out, and then reads the source, if that is not empty.
func ParseOver(text, source string) (*cqn.Query, error) {
	return parse(text, func(p *parser) *cqn.Query {
		p.defaultSource = source
		q := p.query()
		if p.accept(";") && p.peek().Kind != EOF {
			p.failAt(p.peek(), "only one statement is allowed; make this a step of its own, or use type sqlscript")
		}
		return q
	})
}

// ParseExpr reads one condition or expression, and nothing else, into flat tokens.
// cqn.Operand and cqn.ColumnOf make one value of them.
func ParseExpr(text string) ([]cqn.Expr, error) { return parse(text, (*parser).expression) }

// Locate puts line and column before each problem that cqn.Resolve found in the tree of this text.
func Locate(text string, err error) error {
	var located problem.List
	for _, each := range problem.Split(err) {
		if offset, known := cqn.OffsetOf(each); known {
			each = ErrorAt(text, offset, "%s", each)
		}
		located.Add(each)
	}
	return located.Err()
}

// parser reads tokens by recursive descent. After the first fault it sees only EOF, so every loop ends.
type parser struct {
	text   string
	tokens []Token
	// closers has, at the position of each opening bracket, that of its closing one.
	closers       map[int]int
	at            int
	depth, spent  int
	with          *withQuery
	defaultSource string
	err           error
}

func parse[T any](text string, read func(*parser) T) (T, error) {
	var none T
	if len(text) > maxBytes {
		return none, problem.New("the statement is too long: over %d MiB; split it into steps", maxBytes>>20)
	}
	if !utf8.ValidString(text) {
		return none, ErrorAt(text, strings.IndexRune(text, utf8.RuneError), "this character is not in UTF-8; save the text as UTF-8")
	}
	tokens, err := Lex(text)
	if err != nil {
		return none, err
	}
	p := &parser{text: text, tokens: tokens, closers: map[int]int{}}
	if err := checkBrackets(text, tokens); err != nil {
		return none, err
	}
	var open []int
	for i, token := range tokens {
		if token.Is("(") {
			open = append(open, i)
		} else if token.Is(")") {
			p.closers[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	result := read(p)
	if p.peek().Kind != EOF {
		p.expected("the end")
	}
	if p.err != nil {
		return none, p.err
	}
	return result, nil
}

func (p *parser) peek() Token { return p.ahead(0) }

func (p *parser) ahead(n int) Token {
	if p.err != nil {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[min(p.at+n, len(p.tokens)-1)]
}

func (p *parser) next() Token {
	token := p.peek()
	if token.Kind != EOF {
		p.at++
	}
	if p.spent += 1 + len(token.Text)/bytesPerToken; p.spent > maxTokens {
		p.failAt(token, "the statement is too long: over %d words, with each WITH query written out where it is used; split it into steps", maxTokens)
	}
	return token
}

// accept passes over the next token if it is one of the words.
func (p *parser) accept(words ...string) bool {
	found := p.peek().Is(words...)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.expected(word)
	}
}

// commaSeparated calls read once, and again after each comma.
func (p *parser) commaSeparated(read func()) {
	for read(); p.accept(","); {
		read()
	}
}

// columnList is commaSeparated for a list with one entry per column.
func (p *parser) columnList(read func()) {
	count := 0
	p.commaSeparated(func() {
		if count++; count > cqn.MaxColumns {
			p.failAt(p.peek(), "this list has more than %d columns; leave some out", cqn.MaxColumns)
		}
		read()
	})
}

// descend goes one level down; the caller restores the depth that it returns.
func (p *parser) descend() int {
	if p.depth++; p.depth > maxNesting {
		p.failAt(p.peek(), "the statement is nested more than %d deep; split it into steps", maxNesting)
	}
	return p.depth - 1
}

func (p *parser) ascend(depth int) { p.depth = depth }

func (p *parser) bracketed(read func()) {
	defer p.ascend(p.descend())
	p.expect("(")
	read()
	p.expect(")")
}

// reservedWords cannot be a name without quotes. They are fewer than HANA's, since every name is written back in quotes.
var reservedWords = []string{
	"ALL", "AND", "ANY", "AS", "BETWEEN", "BY", "CASE", "CROSS", "DISTINCT", "ELSE", "END", "EXCEPT", "EXISTS", "FALSE", "FROM", "FULL", "GROUP",
	"HAVING", "ILIKE", "IN", "INNER", "INTERSECT", "IS", "JOIN", "LATERAL", "LEFT", "LIKE", "LIMIT", "MINUS", "NATURAL", "NOT", "NULL", "ON", "OR",
	"ORDER", "OUTER", "OVER", "QUALIFY", "RIGHT", "SELECT", "SOME", "THEN", "TRUE", "UNION", "USING", "WHEN", "WHERE", "WITH",
}

func isReserved(token Token) bool {
	if token.Kind != Word || len(token.Text) > len("INTERSECT") {
		return false
	}
	_, found := slices.BinarySearch(reservedWords, strings.ToUpper(token.Text))
	return found
}

func isPlainName(token Token) bool { return token.IsName() && !isReserved(token) }

func (p *parser) name(what string) string {
	if !isPlainName(p.peek()) {
		p.expected(what)
	}
	return p.anyName(what)
}

// anyName reads a name where no keyword could stand, as after a dot.
func (p *parser) anyName(what string) string {
	if token := p.peek(); !token.IsName() {
		p.expected(what)
	} else if token.Text == "" {
		p.failAt(token, `"" is an empty name; the empty text is ''`)
	} else if len(token.Text) > maxName {
		p.failAt(token, "this name is longer than %d characters; check its quotes", maxName)
	}
	return p.next().Text
}

func (p *parser) alias() string {
	if p.accept("AS") {
		return p.name("a name after AS")
	}
	if isPlainName(p.peek()) && !p.startsJoin() {
		return p.name("a name")
	}
	return ""
}
