package hanasql

import (
	"slices"
	"strings"

	"dspgen/internal/cqn"
)

// Script is the body of an SQLScript table function.
type Script struct {
	text   string
	tokens []Token
}

// ReadScript reads a script's tokens.
func ReadScript(text string) (*Script, error) {
	tokens, err := Lex(text)
	if err != nil {
		return nil, err
	}
	return &Script{text: text, tokens: tokens[:len(tokens)-1]}, nil
}

// nameOf is the identifier as HANA reads it. Unlike Datasphere's SQL editor, it folds a bare name to upper case.
func nameOf(token Token) string {
	if token.Kind == QuotedName {
		return token.Text
	}
	return strings.ToUpper(token.Text)
}

// Words gives the keywords and bare names, which include the functions, in upper case and each once.
func (s *Script) Words() []string {
	var words []string
	for i, token := range s.tokens {
		if token.Kind == Word && !token.Is("TOP") || hasTop(s.tokens[i:min(i+2, len(s.tokens))]) {
			words = append(words, nameOf(token))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Sources lists the tables and views that the script names in its FROM clauses, each once.
func (s *Script) Sources() []string {
	type level struct{ inSelect, inFrom bool }
	var names []string
	levels, expected := []level{{}}, false
	for i, token := range s.tokens {
		here := &levels[len(levels)-1]
		wasExpected := expected
		expected = false
		switch {
		case token.Is("("):
			levels, expected = append(levels, level{inFrom: wasExpected}), wasExpected
		case token.Is(")"):
			levels = levels[:max(1, len(levels)-1)]
		case token.Is("SELECT"):
			*here = level{inSelect: true}
		case here.inSelect && startsFrom(s.tokens, i), token.Is("JOIN"), here.inFrom && token.Is(","):
			here.inFrom, expected = true, true
		case token.Is(";", "WHERE", "GROUP", "HAVING", "ORDER", "DO"):
			*here = level{}
		case wasExpected && token.IsName():
			name := nameOf(token)
			for ; tokenAt(s.tokens, i+1).Is(".") && tokenAt(s.tokens, i+2).IsName(); i += 2 {
				name += "." + nameOf(s.tokens[i+2])
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Return is the statement that ends a script and gives its rows.
type Return struct {
	script *Script
	// before holds the statements that come first.
	before []Token
	// rows is what follows the keyword: a query, or a table variable.
	rows    []Token
	outline *Outline
}

// Return finds the script's RETURN, which must be its only one and its last statement.
func (s *Script) Return() (*Return, error) {
	start := slices.IndexFunc(s.tokens, func(token Token) bool { return token.Is("RETURN") })
	if start < 0 {
		return nil, ErrorAt(s.text, len(s.text), "the script has no RETURN")
	}
	if err := checkBrackets(s.text, s.tokens); err != nil {
		return nil, err
	}
	before, rest := s.tokens[:start], s.tokens[start+1:]
	end := findOutside(rest, wordAt(";"))
	after := rest[min(end+1, len(rest)):]
	if tokenAt(before, 0).Is("BEGIN") && tokenAt(after, 0).Is("END") {
		before, after = before[1:], after[1:]
	}
	if slices.ContainsFunc(after, func(token Token) bool { return !token.Is(";") }) {
		return nil, ErrorAt(s.text, s.tokens[start].Offset, "this RETURN is not the last statement")
	}
	r := &Return{script: s, before: before, rows: rest[:end]}
	if len(r.rows) == 1 && r.rows[0].Kind == Parameter {
		return r, nil
	}
	var err error
	r.outline, err = outlineOf(s.text, r.rows)
	return r, err
}

// Splice opens the RETURN for one filter on the columns that it gives.
func (r *Return) Splice() Splice {
	text, rows, opening, closing := r.script.text, r.rows, "", ""
	if r.outline != nil {
		rows, opening, closing = r.outline.body, "(", `) AS "ALL_ROWS"`
	}
	start, end := rows[0].Offset, rows[len(rows)-1].End
	head, tail := text[:start], text[end:]
	if strings.TrimSpace(head) == head {
		head += " "
	}
	if rest := (lexer{text: tail}); startsWord(rest.peek(0)) {
		tail = " " + tail
	}
	return Splice{head + "SELECT * FROM " + opening + text[start:end] + closing + lineBreak(text) + "WHERE ", tail}
}

// ColumnNames gives the names of the returned columns, with "" for one that has none; nil where the RETURN does not list them.
func (r *Return) ColumnNames() []string {
	if r.outline == nil {
		return nil
	}
	var names []string
	for _, entry := range r.outline.selects[0].columnList() {
		last, previous := tokenAt(entry, len(entry)-1), tokenAt(entry, len(entry)-2)
		if !last.IsName() || last.Is("END", "NULL") || previous.Kind == Operator && !previous.Is(".", ")") {
			last = Token{}
		}
		names = append(names, nameOf(last))
	}
	return names
}

// AsQuery writes the script as one query, with a WITH entry for each table variable. That takes a script
// which only assigns a SELECT to each variable once; for any other, ok is false.
func (r *Return) AsQuery() (query string, ok bool) {
	var entries []string
	defined := map[string]bool{}
	sources := r.script.Sources()
	for _, statement := range splitOutside(r.before, ";") {
		name := nameOf(tokenAt(statement, 0))
		assigns := tokenAt(statement, 0).IsName() && tokenAt(statement, 1).Is("=") && tokenAt(statement, 2).Is("SELECT", "WITH", "(")
		if !assigns || defined[name] || slices.Contains(sources, name) {
			return "", false
		}
		entries = append(entries, cqn.QuoteName(name)+" AS ("+r.spell(statement[2:], defined)+")")
		defined[name] = true
	}
	query = r.spell(r.rows, defined)
	if r.outline == nil {
		query = "SELECT * FROM " + query
	}
	if len(entries) == 0 {
		return query, true
	}
	if rest, hasOwn := strings.CutPrefix(query, "WITH "); hasOwn {
		return "WITH " + strings.Join(entries, ", ") + ", " + rest, true
	}
	return "WITH " + strings.Join(entries, ", ") + " " + query, true
}

func (r *Return) spell(tokens []Token, variables map[string]bool) string {
	words := make([]string, len(tokens))
	for i, token := range tokens {
		switch {
		case token.Kind == Parameter && variables[nameOf(token)]:
			words[i] = cqn.QuoteName(nameOf(token))
		case token.Kind == Word:
			words[i] = nameOf(token)
		default:
			words[i] = r.script.text[token.Offset:token.End]
		}
	}
	return strings.Join(words, " ")
}
