package slicing

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func mustSplit(t testing.TB, scheme Scheme, column, file string) Result {
	t.Helper()
	result, err := Split(scheme, input(column, file))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEvery(t *testing.T) {
	for _, c := range []struct{ column, every, between, cuts, want string }{
		{"ID", "10", "-5..20", "", "M5_5 5_15 15_20"},
		{"AMOUNT", "0.25", "0..0.5", "-1", "LT_M1 M1_0 0_0P25 0P25_0P5"},
		{"BUKRS", "4000", "0000..10000", "", "0000_4000 4000_8000 8000_9999"},
		{"DAY", "month", "2024-01-31..2024-04-01", "", "20240131_20240229 20240229_20240331 20240331"},
		{"DAY", "quarter", "2024..07.2024", "2020,2023", "LT_20200101 20200101_20230101 2023 2024Q1 2024Q2"},
		{"DAY", "5000year", "0001-01-01..9999-12-31", "", "00010101_50010101 50010101_99991231"},
		{"STAMP", "2 Weeks", "2024-01-01..2024-01-20", "", "20240101_20240115 20240115_20240120"},
		{"DATS", "day", "28.02.2024..20240302", "20240228", "LT_20240228 20240228 20240229 20240301"},
		{"CALMONTH", "3month", "11.2023..202405", "", "202311_202402 202402_202405"},
		{"ID", "month", "202312..202402", "", "202312_202401 202401"},
		{"GJAHR", "year", "2023..2025", "", "2023_2024 2024_2025"},
		{"FISCPER", "period", "015.2024..001.2025", "", "2024015_2024016 2024016_2025000 2025000_2025001"},
		{"FISCPER", "year", "2023..2025", "", "2023000_2024000 2024000_2025000"},
	} {
		scheme := Scheme{Every: c.every, Between: c.between}
		if c.cuts != "" {
			scheme.Cuts = list(c.cuts)
		}
		var hints []string
		for _, slice := range mustSplit(t, scheme, c.column, "").Slices {
			hints = append(hints, slice.Hint)
		}
		if got := strings.Join(hints, " "); got != c.want+" REST" {
			t.Errorf("%s by %s: got %s, want %s", c.column, c.every, got, c.want)
		}
	}
	result := mustSplit(t, Scheme{Every: "month", Between: "202401..202503"}, "CALMONTH", "")
	if got := result.Horizon.Format(time.DateOnly); got != "2025-03-01" || !strings.Contains(result.Notes[0], "from 202503 on") {
		t.Errorf("got the horizon %s and the notes %q", got, result.Notes)
	}
	if got := len(mustSplit(t, Scheme{Every: "1", Between: "0..2000"}, "ID", "").Slices); got != MaxSlices+1 {
		t.Errorf("got %d slices at the limit", got)
	}
}

func TestEveryRefusals(t *testing.T) {
	every := func(step, between string) Scheme { return Scheme{Every: step, Between: between} }
	check(t, []splitCase{
		{name: "one too many", column: "ID", scheme: every("1", "0..2001"), refusal: "more than 2,000 slices"},
		{name: "far too many", column: "KEY", scheme: every("1", "0..9000000000000000000"), refusal: "more than 2,000 slices"},
		{name: "no step", column: "ID", scheme: every("0", "0..9"), refusal: "is not a step"},
		{name: "no months", column: "DAY", scheme: every("0month", "2024-01-01..2025-01-01"), refusal: "is not a step"},
		{name: "half steps", column: "ID", scheme: every("0.5", "0..9"), refusal: "too many decimals"},
		{name: "open end", column: "ID", scheme: every("1", "0.."), refusal: "needs both ends"},
		{name: "no span", column: "ID", scheme: every("1", ""), refusal: "--every needs --between"},
		{name: "inverted", column: "DAY", scheme: every("year", "2025..2024"), refusal: "is inverted"},
		{name: "uneven text", column: "DOC", scheme: every("5", "1..35"), refusal: "--as integer"},
		{name: "no unit", column: "DAY", scheme: every("7", "2024-01-01..2025-01-01"), refusal: "as in 7day"},
		{name: "days of months", column: "CALMONTH", scheme: every("week", "202401..202402"), refusal: "finer"},
		{name: "months of periods", column: "FISCPER", scheme: every("month", "2024001..2025001"), refusal: "use period or year"},
		{name: "period 17", column: "FISCPER", scheme: every("period", "2024001..2024017"), refusal: "from 000 to 016"},
		{name: "late cut", column: "ID", scheme: Scheme{Every: "1", Between: "0..2", Cuts: list("1")}, refusal: "above the start"},
	})
}

var fromSheet = Scheme{Sheet: "s.csv"}

func TestSheetForms(t *testing.T) {
	cases := []splitCase{
		{name: "values in groups", column: "LAND", file: "LAND\nPartition;Wert;Kommentar\nEurope;DE\n;FR\nAmericas\n;US\nEUROPE;IT", want: `
			DE_ETC: LAND IN ('DE', 'FR', 'IT')
			US: LAND = 'US'
			REST: LAND NOT IN ('DE', 'FR', 'IT', 'US') OR LAND IS NULL`},
		{name: "one name, typed four ways", file: "Name,LAND\nSüd,IT\nSu\u0308d,ES\nSüd.,PT\nＳüd,GR", want: `
			ES_ETC: LAND IN ('ES', 'GR', 'IT', 'PT')
			REST: LAND NOT IN ('ES', 'GR', 'IT', 'PT') OR LAND IS NULL`},
		{name: "an exponent with every digit", file: "BUKRS\n3.000E+03", want: "3000: BUKRS = '3000'\nREST: BUKRS != '3000' OR BUKRS IS NULL"},
		{name: "values that are also headings", file: "land\nID\nTO", want: `
			ID: LAND = 'ID'
			TO: LAND = 'TO'
			REST: LAND NOT IN ('ID', 'TO') OR LAND IS NULL`},
		{name: "a title that is a heading", column: "DOC", file: "Values\nDOC\nA", want: "A: DOC = 'A'\nREST: DOC != 'A' OR DOC IS NULL"},
		{name: "a title over columns", file: "Values,\nDOC,ID\nA,", want: "A: DOC = 'A'\nREST: DOC != 'A' OR DOC IS NULL"},
		{name: "each To is a From", column: "ID", file: "From,To\n10,\n,5\n5,10", want: `
			GE_10: ID >= 10
			LT_5: ID < 5
			5_10: ID >= 5 AND ID < 10
			REST: ID IS NULL`},
		{name: "To as in BW", column: "BUKRS", file: "Von;Bis\n1000;1999\n2000;\n3000;", want: `
			1000_1999: BUKRS >= '1000' AND BUKRS <= '1999'
			2000: BUKRS = '2000'
			3000: BUKRS = '3000'
			REST: BUKRS < '1000' OR (BUKRS > '1999' AND BUKRS NOT IN ('2000', '3000')) OR BUKRS IS NULL`},
		{name: "through a day of timestamps", column: "STAMP", file: "From,Through\n,31.12.2024", want: `
			LT_20250101: STAMP < '2025-01-01 00:00:00'
			REST: STAMP >= '2025-01-01 00:00:00' OR STAMP IS NULL`},
		{name: "German numbers", column: "AMOUNT", file: "From;Below\n100-;1.000\n1.000;1.000,50", want: `
			M100_1000: AMOUNT >= -100 AND AMOUNT < 1000
			1000_1000P5: AMOUNT >= 1000 AND AMOUNT < 1000.5
			REST: AMOUNT < -100 OR AMOUNT >= 1000.5 OR AMOUNT IS NULL`},
		{name: "several columns", file: "GJAHR,LAND\n2023,\n2024,DE", want: `
			2023: GJAHR = '2023'
			2024_DE: GJAHR = '2024' AND LAND = 'DE'
			REST: GJAHR NOT IN ('2023', '2024') OR GJAHR IS NULL OR (GJAHR = '2024' AND (LAND != 'DE' OR LAND IS NULL))`},
		{name: "select-options", file: "Name,Field,Sign,Option,Low,High\nA,bukrs,I,BT,1000,1999\n,,E,EQ,1500,\n,ID,E,LT,0,", want: `
			1000_1500_ETC_GE_0: BUKRS >= '1000' AND BUKRS <= '1999' AND BUKRS != '1500' AND ID >= 0
			REST: BUKRS < '1000' OR BUKRS > '1999' OR BUKRS = '1500' OR BUKRS IS NULL OR (BUKRS >= '1000' AND BUKRS <= '1999' AND BUKRS != '1500' AND (ID < 0 OR ID IS NULL))`},
		{name: "a prefix is a range", column: "DOC", file: "Option,Low\nCP,4#**", want: `
			4_4: DOC >= '4*' AND DOC < '4+'
			REST: DOC < '4*' OR DOC >= '4+' OR DOC IS NULL`},
		{name: "patterns give way", column: "DOC", file: "Option,Low\nCP,*_\nCP,+A*", want: `
			LIKE: DOC IS NOT NULL AND DOC LIKE '%#_' ESCAPE '#'
			LIKE_A: DOC IS NOT NULL AND DOC NOT LIKE '%#_' ESCAPE '#' AND DOC LIKE '_A%'
			REST: (DOC IS NOT NULL AND DOC NOT LIKE '%#_' ESCAPE '#' AND DOC NOT LIKE '_A%') OR DOC IS NULL`},

		{name: "a value that a pattern takes", column: "DOC", file: "Option,Low\nCP,*Z\nEQ,AZ", refusal: `s.csv, B3: the slice overlaps the slice (s.csv, B2): a row with "DOC" = 'AZ'`},
		{name: "overlap in two columns", file: "GJAHR,LAND\n2024,\n,DE", refusal: `"GJAHR" = '2024' and "LAND" = 'DE'`},
		{name: "BT includes High", column: "ID", file: "Sign,Option,Low,High\nI,BT,1,5\nI,BT,5,9", refusal: `"ID" = 5`},
		{name: "all excluded", column: "ID", file: "Name,Sign,Low\nA,I,1\n,E,1", refusal: `the slice "A" is empty`},
		{name: "lost zeros", column: "BUKRS", file: "Value\n1000\n100", refusal: "s.csv, A3: 100 is shorter than the 4 characters of BUKRS, and Excel drops leading zeros; give --pad to add them, or --pad=false"},
		{name: "a code formatted as a number", column: "DOC", file: "Value\n4711.0", refusal: "looks like a formatted number"},
		{name: "zeros lost to an exponent", file: "BUKRS\n1.00E+02", refusal: "100 is shorter"},
		{name: "totals", file: "Name,BUKRS\nA,1000\nB,2000\nTotal,3000", refusal: `s.csv, A4: "Total" may be a row of totals`},
		{name: "a rule", file: "BUKRS\n----\n1000", refusal: "s.csv, A2: a row of dashes"},
		{name: "wide digits", column: "BUKRS", file: "Value\n１０００", refusal: "looks like a formatted number"},
		{name: "all errors at once", column: "ID", file: "Sign,Option,Low,High\nX,EQ,1,\nI,EQ,1,2\nI,XX,1,", refusal: "is not a sign; write I to include, or E to exclude\ns.csv, D3: EQ takes no High; empty the cell, or use BT\ns.csv, B4"},
		{name: "BW's name", file: "0BUKRS,GJAHR\n1000,2024", refusal: `did you mean "BUKRS"?`},
		{name: "unknown field", file: "Field,Low\nNOPE,1", refusal: "s.csv, A2: no column NOPE"},
		{name: "star", column: "DOC", file: "Value\n4*", refusal: "may be a pattern"},
		{name: "pattern on numbers", column: "ID", file: "Option,Low\nCP,4*", refusal: "needs a text column"},
		{name: "no upper bound", column: "ID", file: "From\n1", refusal: "no upper bound"},
		{name: "no header", column: "ID", file: "1\n2", refusal: "no header row"},
		{name: "no rows", column: "ID", file: "Value\n", refusal: "has 0 rows"},
		{name: "too many", column: "ID", file: "Value\n" + strings.Repeat("1\n", MaxSlices+1), refusal: "more than 2,000 slices"},
	}
	for i := range cases {
		cases[i].scheme = fromSheet
	}
	check(t, cases)
}

func TestHistogram(t *testing.T) {
	parts := func(n int) Scheme { return Scheme{Histogram: "s.csv", Parts: n} }
	for _, c := range []struct {
		column, file string
		scheme       Scheme
		want, note   string
	}{
		{"ID", "Value,Count\n10,5\n2,5\n?,3\n,1\n9,4\n9,6\n7,0", parts(3), "LT_9=5 9=10 GE_10=5 REST=4", "ID = 9 alone has 10 rows, over an even share of 7"},
		{"ID", "1;1.000\n2;1.000\n3;2.000\nSumme;4.000", parts(2), "LT_3=2000 GE_3=2000 REST=0", ""},
		{"", ",LAND,COUNT(*)\n1,DE,7\n2,#,1", parts(5), "LT_DE=1 GE_DE=7 REST=0", "only 2 values"},
		{"ID", "ID,N\n1,1\n2,2\n3,3", Scheme{Histogram: "s.csv", Parts: 2, Cuts: list("9,3,2")}, "LT_2=1 2=2 3_9=3 GE_9=0 REST=0", ""},
		{"KEY", "KEY,N\n1,2\n2,2\n?,1", parts(2), "LT_2=2 GE_2=2 REST=1", ""},
		{"DOC", "Anzahl;Beleg\n1;007\n1;10", parts(2), "LT_10=1 GE_10=1 REST=0", ""},
		{"DOC", "DOC,N\n9,1\n10,1\nX,5", Scheme{Histogram: "s.csv", Parts: 2, As: "integer"}, "LT_10=1 GE_10=1 REST=5", "The remainder alone has 5 rows"},
		{"DOC", "VALUE,ROW_COUNT\n,1\n\"\",4\n\"1.000\",2\n\"1E+5\",2", parts(2), "LT_1_000=4 GE_1_000=4 REST=1", ""},
		{"DOC", "\"Value\",\"Count\"\n\"\",\"1\"\n\"A\",\"2\"\n\"B\",\"2\"", parts(2), "LT_B=2 GE_B=2 REST=1", ""},
		{"AMOUNT", "Value;Count\n1.000;2\n2,5;2", parts(2), "LT_1000=2 GE_1000=2 REST=0", ""},
		{"KEY", "Value,Count\n9007199254740993,2\n9007199254740992,2", parts(2), "LT_9007199254740993=2 GE_9007199254740993=2", ""},
		{"KEY", "Value,Count\n1,3\n2,3\n3,3\n4,3\n5,50", Scheme{Histogram: "s.csv", MaxRows: 10}, "LT_3=6 3_5=6 GE_5=50", "KEY = 5 alone has 50 rows, over the limit of 10"},
	} {
		result := mustSplit(t, c.scheme, c.column, c.file)
		var got []string
		for _, slice := range result.Slices {
			got = append(got, fmt.Sprintf("%s=%d", slice.Hint, *slice.Rows))
		}
		if notes := strings.Join(result.Notes, "\n"); strings.Join(got, " ") != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%q: got %s with the notes %q; want %s", c.file, got, notes, c.want)
		}
	}
	check(t, []splitCase{
		{name: "another column's", column: "ID", file: "LAND,Count\nDE,1", scheme: parts(2), refusal: "a histogram of LAND, not of ID"},
		{name: "negative count", column: "ID", file: "Value,Count\n1,-1", scheme: parts(2), refusal: "s.csv, B2: \"-1\" is not a number of rows"},
		{name: "a cut of another type", column: "ID", file: "ID,N\n1,1", scheme: Scheme{Histogram: "s.csv", Parts: 1, Cuts: list("x")}, refusal: `--cuts: "x"`},
		{name: "an empty cut", column: "DOC", file: "DOC,N\nA,1", scheme: Scheme{Histogram: "s.csv", Parts: 1, Cuts: list("B,")}, refusal: "--cuts"},
		{name: "only NULL", column: "ID", file: "Value,Count\n?,1", scheme: parts(2), refusal: "counts no row with a value"},
		{name: "lost zeros", column: "BUKRS", file: "Value,Count\n100,1", scheme: parts(2), refusal: "--pad"},
		{name: "one column", column: "ID", file: "Value\n1", scheme: parts(2), refusal: "is not a histogram"},
		{name: "too many parts", column: "ID", scheme: parts(MaxSlices + 1), refusal: "more than 2,000 slices"},
		{name: "too few rows", column: "ID", file: histogramOf(MaxSlices+1, "%d"), scheme: Scheme{Histogram: "s.csv", MaxRows: 1}, refusal: "more than 2,000 slices"},
	})
}

// histogramOf has its values in no order.
func histogramOf(values int, format string) string {
	var file strings.Builder
	file.WriteString("VALUE,COUNT\n")
	for i := range values {
		fmt.Fprintf(&file, format+",%d\n", i*7919%values, 1+i%1000)
	}
	return file.String()
}

func BenchmarkHistogramOfAMillion(b *testing.B) {
	for _, c := range [][2]string{{"ID", "%d"}, {"DOC", "%010d"}, {"AMOUNT", "%d.25"}, {"STAMP", "2024-01-01 10:00:00.%07d"}} {
		b.Run(c[0], func(b *testing.B) {
			file := histogramOf(1_000_000, c[1])
			b.ReportAllocs()
			for b.Loop() {
				mustSplit(b, Scheme{Histogram: "s.csv", Parts: MaxSlices}, c[0], file)
			}
		})
	}
}

func BenchmarkSheetOf2000Slices(b *testing.B) {
	for _, c := range []struct {
		name string
		row  func(i int) string
	}{
		{"grid", func(i int) string { return fmt.Sprintf("%04d,%d,D%d", i%50, 2000+i/50%10, i/500) }},
		{"diagonal", func(i int) string { return fmt.Sprintf("%04d,%04d,D%d", i, i, i) }},
		{"crossing", func(i int) string { return [...]string{fmt.Sprintf("%04d", i), ""}[i%2] + fmt.Sprintf(",%04d,", i) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			lines := []string{"BUKRS,GJAHR,DOC"}
			for i := range MaxSlices {
				lines = append(lines, c.row(i))
			}
			b.ReportAllocs()
			for b.Loop() {
				for _, slice := range mustSplit(b, fromSheet, "", strings.Join(lines, "\n")).Slices {
					slice.SQL()
				}
			}
		})
	}
}
