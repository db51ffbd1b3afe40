package hanasql

import (
	"fmt"
	"strings"

	"dspgen/internal/problem"
)

func (p *parser) failAt(token Token, format string, args ...any) {
	if p.err == nil {
		p.err = ErrorAt(p.text, token.Offset, format, args...)
	}
}

// expected fails at the next token, with the best advice that it and its neighbours allow.
func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	found, before, after := p.peek(), tokenAt(p.tokens, max(p.at-1, 0)), p.ahead(1)
	if p.at == 0 {
		before = Token{}
	}
	if advice := adviceOnDialect(before, found, after); advice != "" {
		p.failAt(found, "%s", advice)
		return
	}
	shown := "the end"
	if found.Kind != EOF {
		shown = fmt.Sprintf("%.40s", p.text[found.Offset:found.End])
	}
	// A mistyped keyword is often taken for an alias, and the fault shows only at the token after it.
	for _, token := range []Token{found, before} {
		if token.Kind != Word || isReserved(token) || len(token.Text) < len("FROM") {
			continue
		}
		if keyword, near := problem.Nearest(token.Text, oftenMistyped); near {
			p.failAt(token, "expected %s, but found %s; did you mean %s for %s?", what, shown, keyword, token.Text)
			return
		}
	}
	p.failAt(found, "expected %s, but found %s; %s", what, shown, adviceOnSlip(what, before, found))
}

var oftenMistyped = []string{"SELECT", "DISTINCT", "FROM", "JOIN", "INNER", "LEFT", "WHERE", "BETWEEN", "GROUP", "HAVING", "ORDER", "UNION", "WHEN", "THEN"}

func adviceOnSlip(what string, before, found Token) string {
	wantsName := strings.Contains(what, "name") || strings.Contains(what, "column") || strings.Contains(what, "table")
	switch {
	case before.Is(",") && (isReserved(found) || found.Is(")", ",") || found.Kind == EOF):
		return "remove the comma before it, or put a name in double quotes"
	case found.Kind == EOF:
		return "the text stops too early"
	case wantsName && (isReserved(found) || found.Kind == String):
		return "if it is a name, put it in double quotes"
	case (what == "the end" || what == ")" || strings.Contains(what, "comma")) && found.Kind != Operator && !isReserved(found):
		return "a comma or an operator may be missing before it"
	case isReserved(found):
		return "check what comes before it, and the order of the clauses"
	}
	return "correct or remove it"
}

// adviceOnDialect knows what people bring from other databases, DuckDB above all.
func adviceOnDialect(before, found, after Token) string {
	switch {
	case found.Is("::"):
		return "HANA has no ::; write CAST(value AS type)"
	case found.Is("%"):
		return "HANA has no %; write MOD(a, b)"
	case found.Is("^"), found.Is("*") && before.Is("*"):
		return "HANA has no operator for a power; write POWER(a, b)"
	case found.Is("/") && before.Is("/"):
		return "HANA has no //; write FLOOR(a / b), or start a comment with --"
	case found.Is("=") && before.Is("="):
		return "HANA has no ==; write ="
	case found.Is("^="):
		return "Datasphere has no ^=; write <>"
	case found.Is("&", "|") && after.Is("&"):
		return "HANA has no &&; write AND"
	case found.Is("ILIKE"):
		return "HANA has no ILIKE; write UPPER(text) LIKE 'PATTERN'"
	case found.Is("QUALIFY"):
		return "HANA has no QUALIFY; compute the window function in a subselect, and filter on it outside"
	case found.Is("USING", "NATURAL"):
		return "HANA has no USING or NATURAL join; write ON a.column = b.column"
	case found.Is("LATERAL"):
		return "the query tree has no place for LATERAL; use a correlated subselect, or type sqlscript"
	case found.Is("BY") && after.Is("NAME"):
		return "HANA has no BY NAME; list the columns of each branch in the same order"
	case found.Is("ALL") && before.Is("BY"):
		return "HANA has no BY ALL; list the columns"
	case found.Is("ALL") && before.Is("EXCEPT", "MINUS", "INTERSECT"):
		return "HANA has ALL only after UNION; remove it, which drops duplicates"
	case found.Is("ON") && before.Is("DISTINCT"):
		return "HANA has no DISTINCT ON; number the rows with ROW_NUMBER in a subselect, or use the pattern dedup"
	case found.Is("REPLACE", "RENAME") && before.Is("*"):
		return "write * EXCLUDE column, and then the column's new expression with AS"
	case found.Is("DISTINCT") && after.Is("FROM"):
		return "HANA has no IS DISTINCT FROM; compare the values, and test each with IS NULL"
	case found.Is("TRUE", "FALSE") && before.Is("IS", "NOT"):
		return "HANA has no IS TRUE or IS FALSE; compare with = TRUE or = FALSE"
	case found.Is("FILTER") && before.Is(")"):
		return "HANA has no FILTER; put a CASE inside the function: SUM(CASE WHEN condition THEN value END)"
	case found.Is("IGNORE", "WITHIN") && before.Is(")"):
		return "Datasphere has no IGNORE NULLS or WITHIN GROUP; put ORDER BY inside the function's brackets or its window"
	case before.Is("INTERVAL") && (found.Kind == String || found.Kind == Number):
		return "HANA has no INTERVAL; write ADD_DAYS(date, n), ADD_MONTHS or ADD_SECONDS"
	case found.Is("FETCH", "OFFSET") || before.Is("FETCH", "OFFSET") && (found.Is("FIRST", "NEXT") || found.Kind == Number):
		return "write LIMIT n, or LIMIT n OFFSET m"
	case found.Is("WITH") && after.Is("HINT"):
		return "the query tree has no place for a hint; remove it"
	case found.Is("PIVOT", "UNPIVOT") || before.Is("PIVOT", "UNPIVOT") && found.Is("("):
		return "HANA has no PIVOT or UNPIVOT; use the pattern of that name"
	case found.Is("INSERT", "UPDATE", "DELETE", "MERGE", "UPSERT", "CREATE", "DROP", "TRUNCATE") && before.Kind == EOF:
		return "only a SELECT is allowed; the flow writes its rows to the target"
	}
	return ""
}

// adviceOnFunction knows functions of other databases that would fail only on the tenant. Any other unknown one passes.
func adviceOnFunction(name string) string {
	switch strings.ToUpper(name) {
	case "TRY_CAST":
		return "test the value in a CASE, and CAST it there"
	case "IF", "IIF":
		return "write CASE WHEN condition THEN a ELSE b END"
	case "NVL", "ISNULL":
		return "write COALESCE"
	case "STRFTIME":
		return "write TO_NVARCHAR(date, 'YYYY-MM-DD')"
	case "STRPTIME":
		return "write TO_DATE(text, 'YYYY-MM-DD')"
	case "DATE_DIFF", "DATEDIFF":
		return "write DAYS_BETWEEN, MONTHS_BETWEEN or SECONDS_BETWEEN"
	case "REGEXP_REPLACE":
		return "write REPLACE_REGEXPR(pattern IN text WITH replacement)"
	}
	return ""
}
