package slicing

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/problem"
)

// testRow has nil for NULL.
type testRow map[string]*string

var testValues = map[string][]string{
	"DOC":    {"", "0", "007", "1", "10", "5", "A", "AB", "A%", "AZ", "B", "B_Z", "Z", "0000000000"},
	"ID":     {"-2", "-1", "0", "1", "2", "3", "5", "10", "11"},
	"AMOUNT": {"-1", "0", "0.25", "0.5", "2", "10"},
}

// database holds every combination of the test values and NULL, and runs predicates as SQL.
type database struct {
	*sql.DB
	rows []testRow
}

func newDatabase(t *testing.T) database {
	db, err := sql.Open("sqlite", ":memory:?_dqs=0&_pragma=case_sensitive_like(1)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	d := database{db, []testRow{{}}}
	for _, column := range []string{"DOC", "ID", "AMOUNT"} {
		for _, row := range d.rows {
			for _, value := range testValues[column] {
				grown := maps.Clone(row)
				grown[column] = &value
				d.rows = append(d.rows, grown)
			}
		}
	}
	_, err = db.Exec(`CREATE TABLE T (N INTEGER, DOC TEXT, ID INTEGER, AMOUNT REAL)`)
	for i := 0; i < len(d.rows) && err == nil; i++ {
		_, err = db.Exec(`INSERT INTO T VALUES (?, ?, ?, ?)`, i, d.rows[i]["DOC"], d.rows[i]["ID"], d.rows[i]["AMOUNT"])
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// owners gives each row's slice, and fails unless it has exactly one.
func (d database) owners(t *testing.T, result Result, scheme string) []int {
	t.Helper()
	owners := slices.Repeat([]int{-1}, len(d.rows))
	for i, slice := range result.Slices {
		var numbers string
		where := strings.ReplaceAll(slice.SQL(), `TO_BIGINT("DOC")`, `CAST("DOC" AS INTEGER)`)
		if err := d.QueryRow(`SELECT IFNULL(GROUP_CONCAT(N, ' '), '') FROM T WHERE ` + where).Scan(&numbers); err != nil {
			t.Fatalf("%s: %v", scheme, err)
		}
		for number := range strings.FieldsSeq(numbers) {
			row, _ := strconv.Atoi(number)
			if owners[row] >= 0 {
				t.Fatalf("%s: row %d is in slices %d and %d", scheme, row, owners[row], i)
			}
			owners[row] = i
		}
	}
	if row := slices.Index(owners, -1); row >= 0 {
		t.Fatalf("%s: row %d is in no slice", scheme, row)
	}
	return owners
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func TestEveryRowIsInOneSliceOfAFlagScheme(t *testing.T) {
	d, random, accepted := newDatabase(t), rand.New(rand.NewPCG(1, 1)), 0
	for range 250 {
		column := pick(random, "DOC", "ID", "AMOUNT")
		value := func() string { return pick(random, testValues[column]...) }
		scheme := pick(random, Scheme{Values: []string{value(), value(), "#"}}, Scheme{Cuts: []string{value(), value()}},
			Scheme{Ranges: []string{".." + value(), value() + ".." + value()}}, Scheme{Every: "3", Between: value() + ".." + value()})
		if column == "DOC" && random.IntN(2) == 0 {
			scheme.As = "integer"
		}
		if result, err := Split(scheme, input(column, "")); err == nil {
			d.owners(t, result, fmt.Sprint(column, scheme))
			accepted++
		}
	}
	if accepted < 50 {
		t.Errorf("only %d schemes were accepted", accepted)
	}
}

// selectOption is a row of a sheet, with a model of its meaning that shares nothing with the algebra.
type selectOption struct{ field, sign, option, low, high string }

func randomOption(random *rand.Rand) selectOption {
	o := selectOption{field: pick(random, "DOC", "DOC", "ID", "AMOUNT"), sign: pick(random, "I", "I", "I", "E"),
		option: pick(random, "EQ", "EQ", "EQ", "BT", "BT", "NE", "GT", "GE", "LT", "LE", "NB")}
	values := testValues[o.field][1:]
	if o.low = pick(random, values...); o.option == "BT" || o.option == "NB" {
		if o.high = pick(random, values...); o.compare(o.low, o.high) > 0 {
			o.low, o.high = o.high, o.low
		}
	} else if o.field == "DOC" && random.IntN(2) == 0 {
		o.option, o.low = pick(random, "CP", "CP", "NP"), pick(random, "A*", "*Z", "+", "A+", "*_*", "*%", "*0*", "B*Z")
	}
	return o
}

func (o selectOption) compare(x, y string) int {
	if o.field == "DOC" {
		return strings.Compare(x, y)
	}
	a, _ := strconv.ParseFloat(x, 64)
	b, _ := strconv.ParseFloat(y, 64)
	return cmp.Compare(a, b)
}

func (o selectOption) holds(value string) bool {
	order := o.compare(value, o.low)
	switch o.option {
	case "BT", "NB":
		return (order >= 0 && o.compare(value, o.high) <= 0) == (o.option == "BT")
	case "CP", "NP":
		matches, _ := path.Match(strings.ReplaceAll(o.low, "+", "?"), value)
		return matches == (o.option == "CP")
	}
	return order == 0 && strings.Contains("EQ GE LE", o.option) || order > 0 && strings.Contains("NE GT GE", o.option) ||
		order < 0 && strings.Contains("NE LT LE", o.option)
}

func selects(options []selectOption, row testRow) bool {
	for _, o := range options {
		value := row[o.field]
		if value == nil || o.sign == "E" && o.holds(*value) {
			return false
		}
		includes := func(other selectOption) bool {
			return other.field == o.field && other.sign == "I" && other.holds(*value)
		}
		if o.sign == "I" && !slices.ContainsFunc(options, includes) {
			return false
		}
	}
	return true
}

func TestEveryRowIsInTheFirstSliceThatSelectsIt(t *testing.T) {
	d, random, accepted := newDatabase(t), rand.New(rand.NewPCG(2, 2)), 0
	for range 900 {
		file, groups := "Partition,Field,Sign,Option,Low,High\n", make([][]selectOption, 2+random.IntN(2))
		for g := range groups {
			for range 1 + random.IntN(4) {
				o := randomOption(random)
				groups[g] = append(groups[g], o)
				file += fmt.Sprintf("P%d,%s,%s,%s,%s,%s\n", g, o.field, o.sign, o.option, o.low, o.high)
			}
		}
		result, err := Split(Scheme{Sheet: "s.csv", Pad: new(false)}, input("", file))
		if err != nil {
			if !strings.Contains(err.Error(), "overlaps") && !strings.Contains(err.Error(), "is empty") {
				t.Fatalf("%s: %v", file, err)
			}
			continue
		}
		accepted++
		for row, owner := range d.owners(t, result, file) {
			first := slices.IndexFunc(groups, func(options []selectOption) bool { return selects(options, d.rows[row]) })
			if owner != first && (first >= 0 || !result.Slices[owner].Remainder) {
				t.Fatalf("%s: row %d is in slice %d, and belongs in %d", file, row, owner, first)
			}
		}
	}
	if accepted < 100 {
		t.Errorf("only %d sheets were accepted", accepted)
	}
}

// The remainder of these sheets is long enough for a database's limit on depth, and in the second is written as "in no slice".
func TestLongRemaindersRun(t *testing.T) {
	d := newDatabase(t)
	for _, shape := range []struct {
		rows    int
		format  string
		negated bool
	}{{1200, "D%[1]d,%[1]d\n", false}, {60, "D%[1]d,%[1]d\n,-%[1]d\n", true}} {
		file := "DOC,ID\nA,1\n"
		for i := range shape.rows {
			file += fmt.Sprintf(shape.format, 2*i+2)
		}
		result := mustSplit(t, fromSheet, "", file)
		rest := result.Slices[len(result.Slices)-1]
		if negated := len(rest.factors) > 1; negated != shape.negated {
			t.Errorf("the remainder has %d factors", len(rest.factors))
		}
		result.Slices = append(result.Slices[:3], rest) // no test row is in the others
		d.owners(t, result, shape.format)
	}
}

func TestSlicesThatCrossTooMuchAreRefused(t *testing.T) {
	file := "Name,Field,Option,Low\n"
	for i := range 40 {
		file += fmt.Sprintf("P%[1]d,DOC,CP,*%[1]d\n,DATS,CP,*%[1]d\n", i)
	}
	if _, err := Split(fromSheet, input("", file)); !problem.Is(err) || !strings.Contains(err.Error(), "too many ways") {
		t.Errorf("got %v", err)
	}
}

func bruteForce(counts []int64, parts int) int64 {
	var first int64
	best := int64(1 << 62)
	for i, count := range counts[:len(counts)-parts+1] {
		if first += count; parts > 1 {
			best = min(best, max(first, bruteForce(counts[i+1:], parts-1)))
		}
	}
	if parts == 1 {
		return first
	}
	return best
}

func TestTheBalancedSplitIsOptimal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		counts, file := make([]int64, 1+random.IntN(11)), "Value,Count\n"
		for i := range counts {
			counts[i] = 1 + random.Int64N(pick[int64](random, 3, 20, 200))
			file += fmt.Sprintf("%d,%d\n", i, counts[i])
		}
		// measure checks each slice's rows against the counts, and gives the most that a slice of several values has.
		measure := func(scheme Scheme) (ranges int, largest, largestDivisible int64) {
			result, next := mustSplit(t, scheme, "KEY", file), 0
			for _, slice := range result.Slices {
				start, rows := next, int64(0)
				for ; next < len(counts) && slice.factors[0].contains(strconv.Itoa(next)); next++ {
					rows += counts[next]
				}
				if rows != *slice.Rows || rows == 0 {
					t.Fatalf("%v: %s has %d rows, and says %d", counts, slice.Hint, rows, *slice.Rows)
				}
				if largest = max(largest, rows); next-start > 1 {
					largestDivisible = max(largestDivisible, rows)
				}
			}
			return len(result.Slices), largest, largestDivisible
		}
		parts := 1 + random.IntN(len(counts))
		if ranges, largest, _ := measure(Scheme{Histogram: "s.csv", Parts: parts}); ranges != parts || largest != bruteForce(counts, parts) {
			t.Fatalf("%v in %d parts: got %d, the largest of %d rows", counts, parts, ranges, largest)
		}
		limit := 1 + random.Int64N(250)
		ranges, _, divisible := measure(Scheme{Histogram: "s.csv", MaxRows: int(limit)})
		if divisible > limit || ranges > 1 && bruteForce(counts, ranges-1) <= limit {
			t.Fatalf("%v with at most %d rows: got %d ranges, one of %d rows", counts, limit, ranges, divisible)
		}
	}
}

// contains is for a set of one axis.
func (s *set) contains(value string) bool {
	part := 0
	for part < len(s.cuts) && s.axis.compareCuts(s.cuts[part], s.axis.before(value)) <= 0 {
		part++
	}
	return s.parts[part] == everything
}

// A user's value stays one literal in the SQL, whatever it holds.
func FuzzValue(f *testing.F) {
	for _, value := range []string{"#", "it's", "1.000,50", "100-", "31.12.2024", "9999-12-31 23:59:59.5", "001.2024", "0xAB", "ja", "1.0E+03"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for column := range testColumns {
			for _, scheme := range []Scheme{{Values: []string{value}}, {Cuts: []string{value}, Pad: new(true)}, {Cuts: []string{value}, As: "integer"}} {
				result, err := Split(scheme, input(column, ""))
				if err != nil && !problem.Is(err) {
					t.Errorf("%v is no problem", err)
				}
				for _, slice := range result.Slices {
					if tokens, err := hanasql.ParseExpr(slice.SQL()); err != nil || cqn.SQL(tokens...) != slice.SQL() {
						t.Errorf("%s reads as %s, %v", slice.SQL(), cqn.SQL(tokens...), err)
					}
				}
			}
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("Name;Field;Sign;Option;Low;High\nA;DOC;I;CP;A*#+;\n;DAY;E;BT;1.1.2024;20241231\nB;AMOUNT;I;GT;1,5", "DOC", "2", "1..9")
	f.Add("From,To,LAND\n1,2,DE\n2,,#", "ID", "3month", "202401..202501")
	f.Add("Value,Count\n2024001,5\n?,1\n2024003,2", "FISCPER", "period", "2024..2025")
	f.Add("Value\n2024-01-01 10:00", "STAMP", "week", "2024..9999-12-31")
	f.Fuzz(func(t *testing.T, file, column, step, between string) {
		for _, scheme := range []Scheme{
			fromSheet, {Sheet: "s.csv", As: "integer"}, {Histogram: "s.csv", Parts: 3}, {Histogram: "s.csv", MaxRows: 2, As: "integer"},
			{Every: step, Between: between}, {Every: step, Between: between, As: "integer"}, {Values: list(between)}, {Ranges: list(between)},
		} {
			result, err := Split(scheme, input(column, file))
			if err != nil && !problem.Is(err) {
				t.Errorf("%v is no problem", err)
			}
			identities := map[string]bool{}
			for _, slice := range result.Slices {
				if identities[slice.Identity] || slice.SQL() == "" || slice.Hint == "" || len(slice.Hint) > maxHint {
					t.Errorf("%+v gives the slice %+v", scheme, slice)
				}
				identities[slice.Identity] = true
			}
		}
	})
}
