package slicing

import "testing"

// Deployed flows are named after these. If this test fails, mend the code and never the test: a new name reloads a user's data.
func TestNamesNeverChange(t *testing.T) {
	type spelling struct {
		column, file string
		scheme       Scheme
	}
	values := func(column, value string) spelling { return spelling{column, "", Scheme{Values: list(value)}} }
	ranges := func(column, value string) spelling { return spelling{column, "", Scheme{Ranges: list(value)}} }
	sheet := func(column, file string) spelling { return spelling{column, file, fromSheet} }
	for _, c := range []struct {
		want      string // the first slice's hint and identity, and the remainder's identity
		spellings []spelling
	}{
		{"1_4 0c16d36c6ad41ebe 73e92c93952be141", []spelling{ranges("ID", "1..4"), sheet("ID", "From,Through\n01,3.0"), sheet("", "Name,ID\nA,3\n,1\n,2"),
			{"ID", "", Scheme{Every: "3", Between: "1..4"}}, sheet("", "Name,Field,Sign,Option,Low\nA,ID,I,GT,0\n,,E,GE,4")}},
		{"0100 2c044e41af553250 53fbb1be50aacdaf", []spelling{values("BUKRS", "0100"), {"BUKRS", "", Scheme{Values: list("100"), Pad: new(true)}}, sheet("", "LAND,BUKRS\n,0100")}},
		{"4_5 660c5415f616d343 19f3abea09e92cbc", []spelling{ranges("DOC", "4..5"), sheet("DOC", "Option,Low\nCP,4*")}},
		{"4 194c1a744a93dce7 66b3e58bb56c2318", []spelling{{"DOC", "", Scheme{Ranges: list("4..5"), As: "integer"}}, {"DOC", "", Scheme{Values: list("004"), As: "integer"}}}},
		{"LT_M0P5 21dfd7b854d1a30e 1845c0a511d41b5e", []spelling{{"AMOUNT", "", Scheme{Cuts: list("-0.50")}}, {"AMOUNT", "Value;Count\n-7;1\n0,5-;1", Scheme{Histogram: "s.csv", Parts: 2}}}},
		{"2024Q1 6196d45519610ddf 1e692baae69ef220", []spelling{ranges("DAY", "20240101..1.4.2024"), sheet("DAY", "Von;Bis\n01.01.2024;31.03.2024"), {"DAY", "", Scheme{Every: "quarter", Between: "2024..2024-04"}}}},
		{"20241231 5ec1b9b7716b92be 213e46488e946d41", []spelling{values("STAMP", "2024-12-31"), ranges("STAMP", "2024-12-31T00:00:00.000..2025-01-01")}},
		{"LT_120000 71b0e60cc113e6f9 0e4f19f33eec1906", []spelling{ranges("CLOCK", "..12:00"), ranges("CLOCK", "000000..120000")}},
		{"TRUE 76c113586ef61252 093eeca79109edad", []spelling{values("FLAG", "X"), sheet("FLAG", "Option,Low\nNE,false")}},
		{"AB 7ceaa988e1f46219 031556771e0b9de6", []spelling{values("GUID", "ab"), values("GUID", "0xAB")}},
		{"2024_DE 13147c05d7faa56d 6ceb83fa28055a92", []spelling{sheet("", "GJAHR,LAND\n2024,DE"), sheet("", "Name,Field,Low\nA,LAND,DE\n,GJAHR,2024")}},
		{"LIKE_Z 22eacc3015f19cf3 5d1533cfea0e630c", []spelling{sheet("DOC", "Option,Low\nCP,*Z"), sheet("DOC", "Sign,Option,Low\nE,NP,**#Z")}},
	} {
		for _, each := range c.spellings {
			slices := mustSplit(t, each.scheme, each.column, each.file).Slices
			if got := slices[0].Hint + " " + slices[0].Identity[:16] + " " + slices[len(slices)-1].Identity[:16]; got != c.want {
				t.Errorf("%+v: got %s, want %s", each, got, c.want)
			}
		}
	}
}

func TestTextSortsAsInHANA(t *testing.T) {
	rising := []string{"", " ", "10", "5", "A", "A ", "a", "ä", "😀", "\uff21"}
	for i := 1; i < len(rising); i++ {
		if compareText(rising[i-1], rising[i]) >= 0 {
			t.Errorf("%q does not sort before %q", rising[i-1], rising[i])
		}
	}
}
