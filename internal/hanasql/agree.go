package hanasql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
)

// Disagreement tells how an SQL text plainly differs from the tree stored beside it, such as
// "only the text has a WHERE"; "" where it sees no difference. It compares clauses by the values, names
// and operators in them, so the text need not be one that Parse reads. An error means that the text is no query.
func Disagreement(text string, tree *cqn.Query) (string, error) {
	typed, err := ReadOutline(text)
	if err != nil {
		return "", err
	}
	return typed.Disagreement(tree)
}

// Disagreement is the function of that name, for a text that was read already.
func (o *Outline) Disagreement(tree *cqn.Query) (string, error) {
	stored, err := ReadOutline(tree.SQL())
	if err != nil {
		return "", err
	}
	if !slices.Equal(o.operators, stored.operators) {
		return fmt.Sprintf("the text has %s and the tree has %s", o.shape(), stored.shape()), nil
	}
	// The tree spells WITH and USING out, so its clauses then hold more than was typed.
	spelledOut := len(o.tokens) > 0 && o.tokens[0].Is("WITH") || hasWord(o.body, "WITH", "USING")
	if limit := hasWord(o.tokens, "LIMIT") || hasTop(o.tokens); limit != hasWord(stored.tokens, "LIMIT") && !spelledOut {
		return onlyIn(limit, "a LIMIT"), nil
	}
	for i, branch := range tree.Branches() {
		if difference := o.selects[i].differ(stored.selects[i], dataColumns(branch), spelledOut); difference != "" {
			return difference, nil
		}
	}
	return "", nil
}

func (o *Outline) shape() string {
	if len(o.operators) == 0 {
		return "one SELECT"
	}
	return "SELECT " + strings.Join(o.operators, " SELECT ") + " SELECT"
}

func hasWord(tokens []Token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(token Token) bool { return token.Is(words...) })
}

func hasTop(tokens []Token) bool {
	for i, token := range tokens {
		if next := tokenAt(tokens, i+1); token.Is("TOP") && (next.Kind == Number || next.Kind == Parameter) {
			return true
		}
	}
	return false
}

// dataColumns counts the columns that the text shows too; it lacks the associations.
func dataColumns(s *cqn.Select) int {
	count := 0
	for _, column := range s.Columns {
		if column.Expr.Kind != cqn.KindRef || !slices.Contains(s.Associations, column.Expr.Path[0]) {
			count++
		}
	}
	return count
}

func onlyIn(text bool, what string) string {
	if text {
		return "only the text has " + what
	}
	return "only the tree has " + what
}

func (s clauses) differ(stored clauses, storedColumns int, spelledOut bool) string {
	if s.distinct != stored.distinct {
		return onlyIn(s.distinct, "DISTINCT")
	}
	if typed := len(s.columnList()); typed > 0 && stored.columnList() != nil && typed != storedColumns {
		return fmt.Sprintf("the number of columns is %d in the text and %d in the tree", typed, storedColumns)
	}
	for _, clause := range []struct {
		name          string
		typed, stored []Token
	}{{"FROM", s.from, stored.from}, {"WHERE", s.where, stored.where}, {"GROUP BY", s.groupBy, stored.groupBy}, {"HAVING", s.having, stored.having}} {
		if (len(clause.typed) == 0) != (len(clause.stored) == 0) {
			return onlyIn(len(clause.typed) > 0, "a "+clause.name)
		}
		if difference := differIn(clause.typed, clause.stored); difference != "" && !spelledOut {
			return difference + " in its " + clause.name
		}
	}
	return ""
}

func differIn(typed, stored []Token) string {
	withNumbers := !hasWord(typed, "CAST") && !hasWord(stored, "CAST") // a type's size has several spellings
	surplus := map[string]int{}
	for _, token := range typed {
		surplus[meaning(token, withNumbers)]++
	}
	for _, token := range stored {
		surplus[meaning(token, withNumbers)]--
	}
	for _, part := range slices.Sorted(maps.Keys(surplus)) {
		if part != "" && surplus[part] != 0 {
			return onlyIn(surplus[part] > 0, part)
		}
	}
	if hasStar(typed) { // the tree may list the columns
		return ""
	}
	names := map[string]bool{}
	for _, token := range typed {
		for part := range strings.SplitSeq(strings.ToUpper(token.Text), ".") {
			names[part] = true
		}
	}
	for i, token := range stored {
		last := token.Text[strings.LastIndexByte(token.Text, '.')+1:]
		if token.Kind == QuotedName && !names[strings.ToUpper(last)] && !tokenAt(stored, i+1).Is(".") && !tokenAt(stored, i-1).Is("AS") {
			return onlyIn(false, cqn.QuoteName(token.Text))
		}
	}
	return ""
}

func hasStar(tokens []Token) bool {
	for i, token := range tokens {
		if token.Is("*") && tokenAt(tokens, i-1).Is("SELECT", "DISTINCT", "ALL", ",", ".") {
			return true
		}
	}
	return false
}

// meaning is one spelling for a token that text and tree must have equally often; "" for any other.
func meaning(token Token, withNumbers bool) string {
	switch {
	case token.Kind == String:
		return cqn.QuoteText(token.Text)
	case token.Kind == Number && withNumbers:
		if number, err := decimal.NewFromString(token.Text); err == nil && len(token.Text) < 80 && max(number.Exponent(), -number.Exponent()) < 400 {
			return number.String()
		}
	case token.Is("!=", "^="):
		return "<>"
	case token.Is("=", "<>", "<", "<=", ">", ">=", "AND", "OR", "NOT", "IN", "LIKE", "BETWEEN", "NULL", "WHERE", "LEFT", "RIGHT", "FULL"):
		return strings.ToUpper(token.Text)
	}
	return ""
}
