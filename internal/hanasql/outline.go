package hanasql

import (
	"slices"
	"strings"
)

// Outline is the clauses of those SELECTs in a text that yield its final rows. It is found by brackets
// and keywords alone, so it needs no grammar for what stands within a clause.
type Outline struct {
	text   string
	tokens []Token
	// body is the query without the WITH list before it and the hints after it.
	body    []Token
	selects []clauses
	// operators are the set operations between the SELECTs, such as "UNION ALL".
	operators []string
}

// clauses holds the tokens of each clause of a SELECT, without its keyword.
type clauses struct {
	distinct                              bool
	columns, from, where, groupBy, having []Token
}

// ReadOutline finds the final SELECTs of a query.
func ReadOutline(text string) (*Outline, error) {
	tokens, err := Lex(text)
	if err != nil {
		return nil, err
	}
	return outlineOf(text, tokens[:len(tokens)-1])
}

func outlineOf(text string, tokens []Token) (*Outline, error) {
	if err := checkBrackets(text, tokens); err != nil {
		return nil, err
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].Is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if end := findOutside(tokens, wordAt(";")); end < len(tokens) {
		return nil, ErrorAt(text, tokens[end].Offset, "a second statement follows; give one query")
	}
	o := &Outline{text: text, tokens: tokens, body: withoutWith(tokens)}
	return o, o.readQuery(o.body, 0)
}

func checkBrackets(text string, tokens []Token) error {
	var open []int
	for _, token := range tokens {
		switch {
		case token.Is("(") && len(open) == maxNesting:
			return ErrorAt(text, token.Offset, "brackets nest more than %d deep", maxNesting)
		case token.Is("("):
			open = append(open, token.Offset)
		case token.Is(")") && len(open) == 0:
			return ErrorAt(text, token.Offset, "this bracket was never opened")
		case token.Is(")"):
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return ErrorAt(text, open[len(open)-1], "this bracket is never closed")
	}
	return nil
}

// A landmark tells whether something of interest starts at an index.
type landmark func(tokens []Token, i int) bool

// findOutside gives the index of the first landmark outside brackets, or else len(tokens).
func findOutside(tokens []Token, found landmark) int {
	depth := 0
	for i, token := range tokens {
		if token.Is(")") {
			depth--
		}
		if depth == 0 && found(tokens, i) && !tokenAt(tokens, i-1).Is(".") {
			return i
		}
		if token.Is("(") {
			depth++
		}
	}
	return len(tokens)
}

func tokenAt(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

func wordAt(words ...string) landmark {
	return func(tokens []Token, i int) bool { return tokens[i].Is(words...) }
}

func splitOutside(tokens []Token, separator string) [][]Token {
	var pieces [][]Token
	for len(tokens) > 0 {
		end := findOutside(tokens, wordAt(separator))
		pieces = append(pieces, tokens[:end])
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return pieces
}

func withoutWith(tokens []Token) []Token {
	if tokenAt(tokens, 0).Is("WITH") {
		tokens = tokens[findOutside(tokens, func(tokens []Token, i int) bool {
			return tokens[i].Is("SELECT") || tokens[i].Is("(") && tokenAt(tokens, i-1).Is(")")
		}):]
	}
	return tokens[:findOutside(tokens, func(tokens []Token, i int) bool {
		return tokens[i].Is("WITH") && tokenAt(tokens, i+1).Is("HINT", "PARAMETERS", "RANGE_RESTRICTION")
	})]
}

// readQuery reads a query that starts at about that offset.
func (o *Outline) readQuery(tokens []Token, offset int) error {
	for {
		end := findOutside(tokens, wordAt("UNION", "EXCEPT", "MINUS", "INTERSECT"))
		if err := o.readBranch(tokens[:end], offset); err != nil || end == len(tokens) {
			return err
		}
		operator := strings.Replace(strings.ToUpper(tokens[end].Text), "MINUS", "EXCEPT", 1)
		offset, tokens = tokens[end].End, tokens[end+1:]
		if tokenAt(tokens, 0).Is("ALL") {
			operator += " ALL"
		}
		if tokenAt(tokens, 0).Is("ALL", "DISTINCT") {
			tokens = tokens[1:]
		}
		o.operators = append(o.operators, operator)
	}
}

func (o *Outline) readBranch(tokens []Token, offset int) error {
	first := tokenAt(tokens, 0)
	if first.Is("(") {
		return o.readQuery(withoutWith(tokens[1:findOutside(tokens, wordAt(")"))]), first.End)
	}
	if !first.Is("SELECT") {
		return ErrorAt(o.text, max(offset, first.Offset), "SELECT is expected here")
	}
	var s clauses
	tokens = tokens[1:]
	if tokenAt(tokens, 0).Is("TOP") && tokenAt(tokens, 1).Kind == Number {
		tokens = tokens[2:]
	}
	if s.distinct = tokenAt(tokens, 0).Is("DISTINCT"); s.distinct || tokenAt(tokens, 0).Is("ALL") {
		tokens = tokens[1:]
	}
	tokens = tokens[:findOutside(tokens, endsSelect)]
	for _, clause := range []struct {
		into     *[]Token
		starts   landmark
		keywords int
	}{{&s.having, wordAt("HAVING"), 1}, {&s.groupBy, startsGroupBy, 2}, {&s.where, wordAt("WHERE"), 1}, {&s.from, startsFrom, 1}} {
		start := findOutside(tokens, clause.starts)
		if start+clause.keywords == len(tokens) {
			return ErrorAt(o.text, tokens[start].Offset, "this clause is empty")
		}
		tokens, *clause.into = tokens[:start], tokens[min(start+clause.keywords, len(tokens)):]
	}
	if len(s.from) == 0 {
		return ErrorAt(o.text, first.Offset, "this SELECT has no FROM")
	}
	s.columns = tokens
	o.selects = append(o.selects, s)
	return nil
}

func startsFrom(tokens []Token, i int) bool {
	return tokens[i].Is("FROM") && !tokenAt(tokens, i-1).Is("DISTINCT") // IS DISTINCT FROM
}

func startsGroupBy(tokens []Token, i int) bool {
	return tokens[i].Is("GROUP") && tokenAt(tokens, i+1).Is("BY")
}

func endsSelect(tokens []Token, i int) bool {
	token, next := tokens[i], tokenAt(tokens, i+1)
	return token.Is("LIMIT") || token.Is("ORDER") && next.Is("BY") ||
		token.Is("FOR") && next.Is("UPDATE", "SHARE", "JSON", "XML") ||
		token.Is("WINDOW") && next.IsName() && tokenAt(tokens, i+2).Is("AS")
}

// columnList gives the entries of the select list, or nil where a * hides them.
func (s clauses) columnList() [][]Token {
	entries := splitOutside(s.columns, ",")
	if slices.ContainsFunc(entries, func(entry []Token) bool {
		return tokenAt(entry, 0).Is("*") || tokenAt(entry, 1).Is(".") && tokenAt(entry, 2).Is("*") || tokenAt(entry, len(entry)-1).Is("*")
	}) {
		return nil
	}
	return entries
}
