package sheet

import (
	"strings"
	"testing"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

var testTypes = map[string]cqn.Type{
	"integer": {Name: "cds.Integer"}, "decimal": {Name: "cds.Decimal"}, "date": {Name: "cds.Date"}, "time": {Name: "cds.Time"},
	"timestamp": {Name: "cds.Timestamp"}, "boolean": {Name: "cds.Boolean"}, "binary": {Name: "cds.Binary"},
	"text": {Name: "cds.String", Length: 20}, "dats": {Name: "cds.String", Length: 8},
	"calmonth": {Name: "cds.String", Length: 6}, "fiscper": {Name: "cds.String", Length: 7},
}

// A want that starts with ! is part of a refusal.
var valueCases = []struct {
	typeName, raw, want string
	kind                Kind
}{
	{"decimal", "1.000,50", "1000.5", 0}, {"decimal", "1,000.50", "1000.5", 0}, {"decimal", "100-", "-100", 0},
	{"decimal", "1.000.000", "1000000", 0}, {"decimal", "1'000.5", "1000.5", 0}, {"decimal", "1\u00a0000,5", "1000.5", 0},
	{"decimal", "(12,5)", "-12.5", 0}, {"decimal", "0.125", "0.125", 0}, {"decimal", "1234,567", "1234.567", 0},
	{"decimal", "-0,00", "0", 0}, {"decimal", ".5", "0.5", 0}, {"decimal", "1.5E-3", "0.0015", 0}, {"decimal", "12,34,567", "1234567", 0},
	{"decimal", "1.000", "!may be 1 or 1000", 0}, {"decimal", "1,000", "!ambiguous", KindText}, {"decimal", "1.125", "1.125", KindNumber},
	{"decimal", "1.2.3", "!not a number", 0}, {"decimal", "-", "!not a number", 0}, {"decimal", "2024-01-01", "!is a date", KindDate},
	{"integer", "007", "7", 0}, {"integer", "5.0", "5", 0}, {"integer", "1.5", "!not a whole number", 0},
	{"integer", "1,23457E+17", "!lost digits", 0}, {"integer", "1234567890123450", "!lost digits", KindNumber},
	{"decimal", "1.0005E+03", "1000.5", 0}, {"decimal", "1.23E+06", "!lost digits", 0},
	{"integer", "1234567890123456789", "1234567890123456789", 0},
	{"text", "1,23457E+17", "!lost digits", 0}, {"text", "1,23457E+17", "!lost digits", KindText}, {"text", "123456789012345000", "!lost digits", KindNumber},
	{"text", " 1E5 ", " 1E5 ", 0}, {"text", "31.12.2024", "31.12.2024", 0}, {"text", "2024-12-31", "!is a date cell", KindDate},
	{"date", "2024-12-31", "2024-12-31", 0}, {"date", "31.12.2024", "2024-12-31", 0}, {"date", "20241231", "2024-12-31", KindNumber},
	{"date", "1.2.2024", "2024-02-01", 0}, {"date", "12/31/2024", "2024-12-31", 0}, {"date", "31/12/2024", "2024-12-31", 0},
	{"date", "1/1/2024", "2024-01-01", 0}, {"date", "3-Mrz-2024", "2024-03-03", 0}, {"date", "Dec 31, 2024", "2024-12-31", 0},
	{"date", "2024-12-31T00:00:00Z", "2024-12-31", 0}, {"date", "01/02/2024", "!ambiguous", 0}, {"date", "31.12.24", "!two digits", 0},
	{"date", "30.02.2024", "!not a day", 0}, {"date", "2024-12-31 10:00", "!has a time", 0}, {"date", "45657", "!format the cell as a date", KindNumber},
	{"dats", "31.12.2024", "20241231", 0}, {"dats", "2024-12-31", "20241231", KindDate}, {"dats", "00000000", "00000000", 0},
	{"dats", "00.00.0000", "00000000", 0}, {"dats", "01/02/2024", "!ambiguous", 0}, {"dats", "10-20-30", "10-20-30", 0},
	{"dats", "31.12.24", "!two digits", 0},
	{"calmonth", "12.2024", "202412", 0}, {"calmonth", "1.2024", "202401", KindNumber}, {"calmonth", "12.202", "202012", KindNumber},
	{"calmonth", "2024-03", "202403", 0}, {"calmonth", "2024-12-01", "202412", KindDate}, {"calmonth", "1.4711", "1.4711", 0},
	{"calmonth", "12:30:00", "123000", 0},
	{"fiscper", "001.2024", "2024001", 0}, {"fiscper", "016.2024", "2024016", 0}, {"fiscper", "2024/000", "2024000", 0},
	{"fiscper", "01-2024", "01-2024", 0},
	{"time", "9:05", "09:05:00", 0}, {"time", "235959", "23:59:59", 0}, {"time", "12:00 AM", "00:00:00", 0}, {"time", "24:00", "!not a time", 0},
	{"timestamp", "31.12.2024 1:02:03,500 PM", "2024-12-31 13:02:03.5", 0}, {"timestamp", "20241231235959", "2024-12-31 23:59:59", 0},
	{"timestamp", "2024-12-31", "2024-12-31 00:00:00", 0}, {"timestamp", "2024-12-31T10:00:00+02:00", "!no time zone", 0},
	{"boolean", "WAHR", "true", 0}, {"boolean", "-", "false", 0}, {"boolean", "maybe", "!neither yes nor no", 0},
	{"binary", "0xab01", "AB01", 0}, {"binary", "abc", "!hex", 0},
}

func TestValues(t *testing.T) {
	for _, c := range valueCases {
		got, err := Notation{}.Value(Cell{Raw: c.raw, Kind: c.kind}, testTypes[c.typeName])
		if refusal, refused := strings.CutPrefix(c.want, "!"); refused {
			if !problem.Is(err) || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s %q: got %q, %v; want a refusal with %q", c.typeName, c.raw, got, err, refusal)
			}
		} else if got != c.want || err != nil {
			t.Errorf("%s %q: got %q, %v; want %q", c.typeName, c.raw, got, err, c.want)
		}
	}
}

func TestClearCellsSettleTheOthers(t *testing.T) {
	for _, c := range []struct{ typeName, column, want string }{
		{"decimal", "1.000 2,5", "1000"}, {"decimal", "1.000 2.5", "1"}, {"decimal", "1.000 2.000.000", "1000"},
		{"decimal", "1.000 2,5 3.5", ""}, {"decimal", "1.000 7", ""},
		{"date", "01/02/2024 31/12/2024", "2024-02-01"}, {"date", "01/02/2024 12/31/2024", "2024-01-02"},
		{"date", "01/02/2024 12/31/2024 31/12/2024", ""},
	} {
		var rows []Row
		for text := range strings.FieldsSeq(c.column) {
			rows = append(rows, Row{[]Cell{{Raw: text}}})
		}
		if got, _ := NotationOf(rows, 0).Value(rows[0].Cell(0), testTypes[c.typeName]); got != c.want {
			t.Errorf("%s: got %q, want %q", c.column, got, c.want)
		}
	}
}

// A value's one spelling must read as itself.
func FuzzValue(f *testing.F) {
	for _, c := range valueCases {
		f.Add(c.raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		for name, columnType := range testTypes {
			value, err := Notation{}.Value(Cell{Raw: raw}, columnType)
			if err != nil {
				if !problem.Is(err) {
					t.Errorf("%s: %v is no problem", name, err)
				}
				continue
			}
			if again, err := (Notation{DecimalMark: '.'}).Value(Cell{Raw: value}, columnType); again != value && len(value) <= maxNumberLength {
				t.Errorf("%s: %q gives %q, and that gives %q, %v", name, raw, value, again, err)
			}
		}
	})
}
