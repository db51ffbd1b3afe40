// Package slicing turns a partition scheme into slices that hold every row exactly once.
//
// Every scheme yields sets of values. One algebra proves that they do not overlap, finds the remainder,
// and gives each set its identity, its hint and its predicate.
package slicing

import (
	"strings"
	"time"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

// MaxSlices is the most slices that a scheme may give, the remainder aside.
const MaxSlices = 2000

// Scheme says how to slice. Its keys are the flags of `dspgen partition`.
type Scheme struct {
	Values    []string `json:"values,omitempty" jsonschema_description:"One slice for each value."`
	Ranges    []string `json:"ranges,omitempty" jsonschema_description:"One slice for each LO..HI. LO is included and HI is not; either may be left out."`
	Cuts      []string `json:"cuts,omitempty" jsonschema_description:"The values at which a new slice starts, in rising order."`
	Every     string   `json:"every,omitempty" jsonschema_description:"The width of a slice: a number, day, week, month, quarter, year, period, or a multiple such as 3month."`
	Between   string   `json:"between,omitempty" jsonschema_description:"LO..HI, the span that every divides. HI is excluded."`
	Sheet     string   `json:"sheet,omitempty" jsonschema_description:"A workbook or CSV file that lists the slices: FILE or FILE#Tab."`
	Histogram string   `json:"histogram,omitempty" jsonschema_description:"A workbook or CSV file of values and their row counts, to be split evenly."`
	Parts     int      `json:"parts,omitempty" jsonschema_description:"How many ranges to split the histogram into."`
	MaxRows   int      `json:"max-rows,omitempty" jsonschema_description:"The most rows that a range of the histogram may have."`
	As        string   `json:"as,omitempty" jsonschema_description:"integer compares a text column as numbers. Other text goes to the remainder."`
	Pad       *bool    `json:"pad,omitempty" jsonschema_description:"Whether all-digit values get leading zeros up to the column's length."`
}

// Column is a column that can be sliced.
type Column struct {
	// Name is part of each slice's identity, so one column must always have the same name.
	Name string
	Type cqn.Type
	// NeverNull is set only where that is proven. It can spare the remainder.
	NeverNull bool
}

// Input is what a scheme is applied to.
type Input struct {
	// Column is the column that the user named; "" is fine for a sheet that names its own.
	Column string
	// Names are the columns that a sheet's headers may name.
	Names []string
	// Resolve finds a column, or says why it cannot be sliced.
	Resolve func(name string) (Column, error)
	// ReadFile reads a sheet or a histogram.
	ReadFile func(path string) ([]byte, error)
}

// Result is a scheme's slices. Every row is in exactly one of them.
type Result struct {
	// Slices are in the scheme's order. The remainder is last, and missing only where no row can be in it.
	Slices []Slice
	// Columns are those that the predicates use, by name.
	Columns []Column
	// Notes are sentences for the plan.
	Notes []string
	// Horizon is the first day that a calendar scheme leaves to the remainder; zero for other schemes.
	Horizon time.Time
}

// Slice is one set of rows.
type Slice struct {
	// Hint is for the flow's name: at most 20 letters, digits and underscores, and REST for the remainder.
	// Like Identity, it depends on the set alone.
	Hint string
	// Identity is the same for the same columns, comparison and set of values, whatever the scheme. It never changes.
	Identity string
	// Label is the slice's name in a sheet, if it has one.
	Label     string
	Remainder bool
	// Rows is how many rows a histogram expects; nil for other schemes.
	Rows *int64

	// factors are the sets whose intersection the slice is.
	factors []*set
}

// Split applies a scheme. All errors are problems, except those that Resolve and ReadFile return.
func Split(scheme Scheme, input Input) (Result, error) {
	s := &splitter{scheme: scheme, input: input, axes: map[string]*axis{}, patterns: map[[2]string]*axis{}, algebra: newAlgebra()}
	build, err := s.chooseScheme()
	if err != nil {
		return Result{}, err
	}
	drafts, err := build()
	if err != nil {
		return Result{}, withOneShortValue(err)
	}
	return s.finish(drafts)
}

// splitter holds what one call of Split has learnt.
type splitter struct {
	*algebra
	scheme Scheme
	input  Input
	axes   map[string]*axis
	// patterns are the axes of modeLike, by column and pattern.
	patterns map[[2]string]*axis
	notes    []string

	horizon       time.Time
	remainderRows *int64
}

// draft is a slice as the user gave it.
type draft struct {
	set *set
	// extra is what the slice also takes, unless another slice does.
	extra *set
	place problem.Place
	// name is how a message refers to the slice.
	name  string
	label string
	rows  *int64
}

func (s *splitter) chooseScheme() (func() ([]draft, error), error) {
	scheme := s.scheme
	var chosen []string
	var build func() ([]draft, error)
	for _, option := range []struct {
		flag  string
		given bool
		build func() ([]draft, error)
	}{
		{"--values", len(scheme.Values) > 0, s.values},
		{"--ranges", len(scheme.Ranges) > 0, s.ranges},
		{"--cuts", len(scheme.Cuts) > 0 && scheme.Every == "" && scheme.Histogram == "", s.cuts},
		{"--every", scheme.Every != "", s.every},
		{"--sheet", scheme.Sheet != "", s.fromSheet},
		{"--histogram", scheme.Histogram != "", s.histogram},
	} {
		if option.given {
			chosen, build = append(chosen, option.flag), option.build
		}
	}
	var problems problem.List
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{len(chosen) > 1, strings.Join(chosen, " and ") + " are different schemes; keep one"},
		{scheme.Every != "" && scheme.Between == "", "--every needs --between LO..HI"},
		{scheme.Every == "" && scheme.Between != "", "--between needs --every STEP"},
		{scheme.Histogram == "" && (scheme.Parts != 0 || scheme.MaxRows != 0), "--parts and --max-rows need --histogram FILE, whose query `dspgen profile` prints"},
		{scheme.Histogram != "" && (scheme.Parts == 0) == (scheme.MaxRows == 0), "--histogram needs either --parts N or --max-rows R"},
		{scheme.Parts < 0 || scheme.MaxRows < 0, "--parts and --max-rows must be 1 or more"},
		{scheme.As != "" && !strings.EqualFold(scheme.As, "integer"), "--as takes only integer"},
		{scheme.As != "" && scheme.Pad != nil && *scheme.Pad, "--as integer ignores leading zeros, and --pad adds them; keep one"},
	} {
		if rule.broken {
			problems.Add(problem.New("%s", rule.message))
		}
	}
	if build == nil && problems == nil {
		return nil, problem.New("no scheme says how to slice; give --values, --ranges, --cuts, --every, --sheet or --histogram")
	}
	return build, problems.Err()
}

func checkCount(place problem.Place, slices int) error {
	if slices > MaxSlices {
		return place.Errorf("gives more than 2,000 slices, which is the limit; make the slices wider")
	}
	return nil
}
