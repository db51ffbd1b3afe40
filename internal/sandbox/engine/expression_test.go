package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

// run answers a query on the table T, with rows joined by ";" and an error as its text.
func run(t *testing.T, text string) (string, error) {
	t.Helper()
	table := &Table{Name: "T", Columns: []cqn.Field{
		{Name: "ID", Type: cqn.Type{Name: "cds.Integer"}, Key: true},
		{Name: "G", Type: cqn.Type{Name: "cds.String", Length: 4}},
		{Name: "N", Type: cqn.Type{Name: "cds.Decimal", Precision: 20, Scale: 2}},
		{Name: "D", Type: dateType},
		{Name: "d", Type: cqn.Type{Name: "cds.String", Length: 8}},
	}}
	given := Rows{Columns: table.Columns}
	for _, line := range []string{"1,a,0.10,2024-01-31,10", "2,a,0.20,2023-12-31,9", "3,B,-10,,100", "4,,9007199254740993.01,2024-02-29,", "5,B,,2024-03-01,"} {
		var row Row
		for cell := range strings.SplitSeq(line, ",") {
			row = append(row, Value{cell, cell != ""})
		}
		given.Rows = append(given.Rows, row)
	}
	db, err := Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(Schema); err != nil {
		t.Fatal(err)
	}
	writer, err := db.Writer(table, 1, time.Time{})
	q, parseErr := hanasql.Parse(text)
	if err := errors.Join(err, parseErr, writer.Upsert(t.Context(), given)); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	result, err := db.Query(t.Context(), q, Env{
		Now:    time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC),
		Params: []object.Parameter{{Name: "P", Type: textType, Default: new("2")}, {Name: "UNSET", Type: textType}},
		Lookup: func(name string) (*Table, *object.Entity, error) {
			if name != "T" {
				return nil, nil, fmt.Errorf("no table %s", name)
			}
			return table, nil, nil
		},
	})
	return strings.Join(result.Lines(), ";"), err
}

func eachCase(cases string, do func(input, want string)) {
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		input, want, _ := strings.Cut(line, " => ")
		do(strings.TrimSpace(input), strings.TrimSpace(want))
	}
}

func TestExpressions(t *testing.T) {
	eachCase(`
		7 / 2, 2 / 3, -2 / 3, 0.1 + 0.2, 1.5 * 1.5, 1 - 2 * 3 => 3.500000|0.666666|-0.666666|0.3|2.25|-5
		TO_DECIMAL(1) / 3, TO_DOUBLE(1) / 4, '3' + 4, -'1.5' => 0.3333333333333333333333333333333333|0.25|7|-1.5
		TO_DECIMAL(7654321.888888, 10, 3), CAST(-1.99 AS INTEGER), CAST('1.5' AS DECIMAL(5,2)) => 7654321.888|-1|1.50
		ROUND(2.345, 2), ROUND(-2.5), ROUND(2.5, 0, ROUND_HALF_EVEN), ROUND(2.5, 0, ROUND_HALF_DOWN), ROUND(1250, -2) => 2.350|-3.0|2.0|2.0|1300
		MOD(-15, 4), FLOOR(-1.5), CEIL(1.2), ABS(-3), SIGN(-0.1), NDIV0(1, 0), POWER(2, 10) => -3|-2.0|2.0|3|-1|0.000000|1024
		'a' || NULL, 'FR-' || 7, 1.50 || '', CONCAT('a', 'b'), 1 + NULL => NULL|FR-7|1.50|ab|NULL
		LPAD(7, 3, '0'), LPAD('abcd', 2), RPAD('a', 4, 'xy'), LEFT('äöü', 2), RIGHT('abc', 5), SUBSTRING('abcde', 2, 2) => 007|ab|axyx|äö|abc|bc
		UPPER('ä'), LENGTH('ä😀'), LOCATE('abc', 'c'), REPLACE('aXa', 'a', ''), LTRIM('0010', '0'), TRIM(' a ') => Ä|3|3|X|10|a
		TRIM(LEADING '0' FROM '0100'), SUBSTR_BEFORE('a-b', '-'), SUBSTR_AFTER('a', '-'), CAST('abc' AS NVARCHAR(2)) => 100|a|''|ab
		REPLACE_REGEXPR('(\d+)-' IN 'a12-b' WITH '<\1>'), OCCURRENCES_REGEXPR('A' FLAG 'i' IN 'aba') => a<12>b|2
		LEFT(BINTOHEX(HASH_SHA256(TO_BINARY('a'), TO_BINARY('bc'))), 8), HEXTOBIN('0aff') => BA7816BF|0AFF
		ADD_MONTHS('2024-01-31', 1), ADD_YEARS('2024-02-29', 1), ADD_MONTHS_LAST('2023-02-28', 1), ADD_DAYS('20241231', 1) => 2024-02-29|2025-02-28|2023-03-31|2025-01-01
		DAYS_BETWEEN('0001-01-01', '9999-12-31'), MONTHS_BETWEEN('2024-01-15', '2024-03-14'), LAST_DAY('2024-02-03') => 3652058|1|2024-02-29
		YEAR(NOW()), EXTRACT(DAY FROM CURRENT_DATE), QUARTER('2012-01-01', 2), WEEKDAY('2011-01-01'), WEEK('2011-05-30'), ISOWEEK('2011-05-30') => 2025|2|2011-Q4|5|23|2011-W22
		TO_DATE('31.12.2024', 'DD.MM.YYYY'), TO_NVARCHAR(CURRENT_TIMESTAMP, 'YYYYMM HH24'), TO_DATS(CURRENT_DATE), TO_DATE('00000000') => 2024-12-31|202501 03|20250102|NULL
		ADD_SECONDS('2024-12-31 23:59:59', 1.5), TO_SECONDDATE(NOW()), TO_TIME('123000') => 2025-01-01 00:00:00.5000000|2025-01-02 03:04:05|12:30:00
		COALESCE(NULL, 1, 2.5), GREATEST(1, 2.5), LEAST('b', 'a'), NULLIF(1, 1.0), MAP(NULL, 1, 'a', NULL, 'b'), GREATEST(1, NULL) => 1.0|2.5|a|NULL|b|NULL
		CASE 2 WHEN 2.0 THEN 1 ELSE 0.5 END, CASE WHEN 1 = 0 THEN 1 / 0 ELSE 1 END, TRUE, :P + 1 => 1.0|1.000000|TRUE|3`,
		func(list, want string) {
			if got, err := run(t, "SELECT "+list+" FROM DUMMY"); err != nil || got != want {
				t.Errorf("%s\n got %s (%v)\nwant %s", list, got, err, want)
			}
		})
}

func TestQueries(t *testing.T) {
	eachCase(`
		SELECT G, SUM(N), COUNT(*), COUNT(N), MIN(N) FROM T GROUP BY G ORDER BY G => NULL|9007199254740993.01|1|1|9007199254740993.01;B|-10.00|2|1|-10.00;a|0.30|2|2|0.10
		SELECT AVG(ID), AVG(N), SUM(DISTINCT ID * 0.5), STRING_AGG(ID, '-' ORDER BY ID DESC) FROM T WHERE G = 'a' => 1.5|0.15|1.5|2-1
		SELECT SUM(N), COUNT(*) FROM T WHERE ID > 9 => NULL|0
		SELECT ID FROM T ORDER BY N => 5;3;1;2;4
		SELECT ID FROM T ORDER BY N DESC LIMIT :P OFFSET 3 => 3;5
		SELECT ID, 7 AS K FROM T ORDER BY K, D NULLS LAST LIMIT 1 => 2|7
		SELECT ID FROM T WHERE "d" < '9' ORDER BY 1 => 1;3
		SELECT ID FROM T WHERE "d" < 10 => 2
		SELECT ID FROM T WHERE D BETWEEN '20240101' AND '2024-02-29' AND N IN (0.1, -10) => 1
		SELECT ID FROM T WHERE G LIKE 'b%' OR G || '%' LIKE 'a!%' ESCAPE '!' AND ID = :P => 2
		SELECT ID FROM T WHERE G NOT IN ('a') AND G LIKE_REGEXPR '^[A-Z]$' ORDER BY ID => 3;5
		SELECT ID FROM T WHERE (G, ID) IN (SELECT G, MAX(ID) * 1.0 FROM T GROUP BY G) ORDER BY ID => 2;5
		SELECT ID FROM T A WHERE NOT EXISTS (SELECT 1 FROM T B WHERE B.G = A.G AND B.ID > A.ID) ORDER BY ID => 2;4;5
		SELECT (SELECT B.G FROM T B WHERE B.ID = A.ID + 2) FROM T A WHERE ID < 3 ORDER BY ID => B;NULL
		SELECT A.ID, B.ID FROM T A LEFT JOIN T B ON B.ID = A.N * 10 WHERE A.ID IN (2, 3) ORDER BY 1 => 2|2;3|NULL
		SELECT COUNT(*) FROM T A FULL JOIN (T B CROSS JOIN DUMMY) ON A.ID = B.ID + 3 => 8
		SELECT ID FROM T WHERE ID < 3 UNION SELECT N * 10 FROM T WHERE ID < 4 ORDER BY 1 => -100.00;1.00;2.00
		SELECT G FROM T EXCEPT SELECT 'a' FROM DUMMY ORDER BY G DESC => B;NULL
		SELECT SUM(N) OVER (ORDER BY ID ROWS 1 PRECEDING), LAG(N, 1, 0) OVER (ORDER BY ID) FROM T WHERE ID < 4 => 0.10|0.00;0.30|0.10;-9.80|0.20
		SELECT ID FROM (SELECT ID, ROW_NUMBER() OVER (PARTITION BY G ORDER BY N DESC) AS R FROM T) WHERE R = 1 ORDER BY ID => 2;3;4
		SELECT G FROM T GROUP BY G HAVING SUM(N) = 0.3 => a`,
		func(query, want string) {
			if got, err := run(t, query); err != nil || got != want {
				t.Errorf("%s\n got %s (%v)\nwant %s", query, got, err, want)
			}
		})
}

func TestFailures(t *testing.T) {
	eachCase(`
		N / 0 => division by zero
		2147483647 + ID => 2147483648 does not fit Integer
		TO_DECIMAL(N, 5, 2) => 9007199254740993.01 does not fit Decimal(5,2)
		TO_INT(G) => 'a' is not a whole number
		TO_DECIMAL('1e999999999') => is not a number
		TO_DATE('2023-02-29') => is not a valid Date
		ADD_DAYS('9999-12-31', 1) => outside the years
		(SELECT ID FROM T) => gives several rows
		:UNSET => has no value
		NOPE => is not a column
		LPAD('a', 2000000000) => cannot be padded
		SOUNDEX(G) => the sandbox cannot run the function SOUNDEX
		MY_FUNCTION(NULL) => the sandbox cannot run the function MY_FUNCTION
		TO_NVARCHAR(D, 'WW') => the sandbox cannot run the date format
		COUNT(DISTINCT G) OVER () => the sandbox cannot run this query`,
		func(column, want string) {
			_, err := run(t, "SELECT "+column+" FROM T")
			_, unsupported := errors.AsType[*Unsupported](err)
			if err == nil || !strings.Contains(err.Error(), want) || unsupported != strings.Contains(want, "sandbox") {
				t.Errorf("%s: got %v, want %s", column, err, want)
			}
		})
}

func TestStoredDecimalsSortAsNumbers(t *testing.T) {
	number := rapid.Custom(func(t *rapid.T) decimal.Decimal {
		d := decimal.New(rapid.Int64().Draw(t, "digits"), rapid.Int32Range(-12, 12).Draw(t, "exponent"))
		return d.Add(decimal.New(rapid.Int64Range(-9, 9).Draw(t, "tail"), -20))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		if got := strings.Compare(encodeDecimal(a), encodeDecimal(b)); got != a.Cmp(b) {
			t.Fatalf("%s and %s compare as %d", a, b, got)
		}
		if back := decodeDecimal(encodeDecimal(a)); !back.Equal(a) {
			t.Fatalf("%s comes back as %s", a, back)
		}
	})
}
