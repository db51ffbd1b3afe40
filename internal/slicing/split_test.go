package slicing

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

func text(length int) cqn.Type { return cqn.Type{Name: "cds.String", Length: length} }

var testColumns = map[string]cqn.Type{
	"BUKRS": text(4), "LAND": text(3), "DOC": text(10), "DATS": text(8), "CALMONTH": text(6), "FISCPER": text(7), "GJAHR": text(4),
	"ID": {Name: "cds.Integer"}, "KEY": {Name: "cds.Integer64"}, "AMOUNT": {Name: "cds.Decimal", Precision: 15, Scale: 2},
	"DAY": {Name: "cds.Date"}, "CLOCK": {Name: "cds.Time"}, "STAMP": {Name: "cds.Timestamp"}, "FLAG": {Name: "cds.Boolean"},
	"GUID": {Name: "cds.Binary", Length: 16}, "NOTE": {Name: "cds.LargeString"},
}

// input has the test columns, of which KEY is never NULL, and one file: s.csv.
func input(column, file string) Input {
	return Input{
		Column: column,
		Names:  slices.Sorted(maps.Keys(testColumns)),
		Resolve: func(name string) (Column, error) {
			t, found := testColumns[name]
			if !found {
				return Column{}, problem.New("no column %s", name)
			}
			return Column{Name: name, Type: t, NeverNull: name == "KEY"}, nil
		},
		ReadFile: func(path string) ([]byte, error) {
			if path != "s.csv" {
				return nil, problem.New("%w", fs.ErrNotExist)
			}
			return []byte(file), nil
		},
	}
}

func list(items string) []string { return strings.Split(items, ",") }

// splitCase wants either the slices, one "HINT: predicate" to a line and with no quotes round names, or a refusal.
type splitCase struct {
	name, column, file string
	scheme             Scheme
	want, refusal      string
}

func check(t *testing.T, cases []splitCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result, err := Split(c.scheme, input(c.column, c.file))
			if c.refusal != "" {
				if !problem.Is(err) || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("got %v, want a refusal with %q", err, c.refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var lines []string
			for _, slice := range result.Slices {
				lines = append(lines, slice.Hint+": "+strings.ReplaceAll(slice.SQL(), `"`, ""))
			}
			if got, want := strings.Join(lines, "\n"), strings.ReplaceAll(strings.TrimSpace(c.want), "\t", ""); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestValuesRangesAndCuts(t *testing.T) {
	const number = "(CASE WHEN LENGTH(DOC) > 0 AND LENGTH(LTRIM(DOC, '0123456789')) = 0 AND LENGTH(LTRIM(DOC, '0')) <= 18 THEN TO_BIGINT(DOC) END)"
	check(t, []splitCase{
		{name: "values", column: "LAND", scheme: Scheme{Values: list("US,D'E")}, want: `
			US: LAND = 'US'
			D_E: LAND = 'D''E'
			REST: LAND NOT IN ('D''E', 'US') OR LAND IS NULL`},
		{name: "cuts in text order", column: "DOC", scheme: Scheme{Cuts: list("15,2")}, want: `
			LT_15: DOC < '15'
			15_2: DOC >= '15' AND DOC < '2'
			GE_2: DOC >= '2'
			REST: DOC IS NULL`},
		{name: "adjacent ranges", column: "ID", scheme: Scheme{Ranges: list("-1..5,5..10")}, want: `
			M1_5: ID >= -1 AND ID < 5
			5_10: ID >= 5 AND ID < 10
			REST: ID < -1 OR ID >= 10 OR ID IS NULL`},
		{name: "no remainder where NULL cannot be", column: "KEY", scheme: Scheme{Cuts: list("9007199254740993")}, want: `
			LT_9007199254740993: KEY < 9007199254740993
			GE_9007199254740993: KEY >= 9007199254740993`},
		{name: "as integer", column: "DOC", scheme: Scheme{Ranges: list("..5"), As: "integer"},
			want: "LT_5: " + number + " < 5\nREST: " + number + " >= 5 OR " + number + " IS NULL"},
		{name: "pad", column: "BUKRS", scheme: Scheme{Values: list("100"), Pad: new(true)}, want: `
			0100: BUKRS = '0100'
			REST: BUKRS != '0100' OR BUKRS IS NULL`},
		{name: "initial value", column: "BUKRS", scheme: Scheme{Values: list("#")}, want: `
			BLANK: BUKRS IN ('', '0000')
			REST: BUKRS NOT IN ('', '0000') OR BUKRS IS NULL`},
		{name: "zeros of their own", column: "BUKRS", scheme: Scheme{Values: list("#,0000")}, want: `
			BLANK: BUKRS = ''
			0000: BUKRS = '0000'
			REST: BUKRS NOT IN ('', '0000') OR BUKRS IS NULL`},
		{name: "booleans", column: "FLAG", scheme: Scheme{Values: list("X,no")}, want: `
			TRUE: FLAG = TRUE
			FALSE: FLAG = FALSE
			REST: FLAG IS NULL`},
		{name: "a day of timestamps", column: "STAMP", scheme: Scheme{Values: list("31.12.2024")}, want: `
			20241231: STAMP >= '2024-12-31 00:00:00' AND STAMP < '2025-01-01 00:00:00'
			REST: STAMP < '2024-12-31 00:00:00' OR STAMP >= '2025-01-01 00:00:00' OR STAMP IS NULL`},
		{name: "times", column: "CLOCK", scheme: Scheme{Ranges: list("00:00..12:30")}, want: `
			LT_123000: CLOCK < '12:30:00'
			REST: CLOCK >= '12:30:00' OR CLOCK IS NULL`},
		{name: "decimals", column: "AMOUNT", scheme: Scheme{Ranges: list("0.50..")}, want: `
			GE_0P5: AMOUNT >= 0.5
			REST: AMOUNT < 0.5 OR AMOUNT IS NULL`},
		{name: "binary", column: "GUID", scheme: Scheme{Ranges: list("a0..")}, want: `
			GE_A0: GUID >= X'A0'
			REST: GUID < X'A0' OR GUID IS NULL`},

		{name: "numbers in a text column", column: "DOC", scheme: Scheme{Ranges: list("1..5,5..10")}, refusal: "'10' sorts before '5'; give --as integer"},
		{name: "overlap", column: "ID", scheme: Scheme{Ranges: list("1..6,20..30,5..10")}, refusal: `--ranges: the range "5..10" overlaps the range "1..6": a row with "ID" = 5 would`},
		{name: "overlap as text", column: "DOC", scheme: Scheme{Ranges: list("1..5,10..20")}, refusal: "DOC is text, where"},
		{name: "open ranges overlap", column: "ID", scheme: Scheme{Ranges: list("..6,..3")}, refusal: `"ID" = 2 would`},
		{name: "one value twice", column: "AMOUNT", scheme: Scheme{Values: list("1.5,1.50")}, refusal: `"AMOUNT" = 1.5 would`},
		{name: "empty range", column: "ID", scheme: Scheme{Ranges: list("5..5")}, refusal: "is empty"},
		{name: "range past the type", column: "ID", scheme: Scheme{Ranges: list("3000000000..")}, refusal: "is empty, since ID is of type Integer"},
		{name: "falling cuts", column: "ID", scheme: Scheme{Cuts: list("5,3")}, refusal: "is inverted"},
		{name: "long text", column: "BUKRS", scheme: Scheme{Values: list("10000")}, refusal: "is too long for BUKRS"},
		{name: "decimals past the scale", column: "AMOUNT", scheme: Scheme{Values: list("0.125")}, refusal: "too many decimals"},
		{name: "thousands or decimals", column: "AMOUNT", scheme: Scheme{Cuts: list("1.000")}, refusal: "ambiguous"},
		{name: "no range", column: "ID", scheme: Scheme{Ranges: list("1-5")}, refusal: "write LO..HI"},
		{name: "large text", column: "NOTE", scheme: Scheme{Values: list("A")}, refusal: "cannot compare"},
		{name: "two schemes", column: "ID", scheme: Scheme{Values: list("1"), Cuts: list("1")}, refusal: "--values and --cuts"},
		{name: "no scheme", column: "ID", refusal: "no scheme"},
		{name: "no column", scheme: Scheme{Values: list("1")}, refusal: "give --column"},
		{name: "too many", column: "ID", scheme: Scheme{Values: make([]string, MaxSlices+1)}, refusal: "more than 2,000 slices"},
	})
}

// SQL is the predicate on the columns' plain names.
func (s Slice) SQL() string {
	return cqn.SQL(s.Predicate(func(column string) cqn.Expr { return cqn.Ref(column) })...)
}
