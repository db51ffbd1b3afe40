package flows

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"dspgen/internal/problem"
)

// Spec is one entry under `flows:`: a sheet, or one flow written out with the sheet's columns as keys.
type Spec struct {
	Place    problem.Place `json:"-"`
	Sheet    string        `json:"sheet,omitempty" jsonschema_description:"A workbook or CSV file with one flow per row: FILE or FILE#Tab."`
	Mappings string        `json:"mappings,omitempty" jsonschema_description:"A sheet of Flow, Target Column and Expression. The default is the workbook's Mappings tab."`
	Chain    string        `json:"chain,omitempty" jsonschema_description:"The chain that runs the flow, or the rows that name none. The default is <project>_ALL."`
	Wish
}

// Wish is what a row says of its flow.
type Wish struct {
	Source      string            `json:"source,omitempty" jsonschema_description:"The table or view to read. A shared one is SPACE.NAME."`
	Target      string            `json:"target,omitempty" jsonschema_description:"The local table to fill. A missing one is created."`
	Flow        string            `json:"flow,omitempty" jsonschema_description:"The flow's technical name. The default is TF_<target>."`
	Load        string            `json:"load,omitempty" jsonschema_description:"full (the default) or delta."`
	Keys        []string          `json:"keys,omitempty" jsonschema_description:"The keys of a target that is created. The default is the source's."`
	Truncate    *bool             `json:"truncate,omitempty" jsonschema_description:"Whether each run empties the target first. Unasked, only a created target without keys is emptied."`
	Active      *bool             `json:"active,omitempty" jsonschema_description:"false leaves the flow out."`
	Description string            `json:"description,omitempty" jsonschema_description:"The flow's business name."`
	Filter      string            `json:"filter,omitempty" expand:"no" jsonschema_description:"An SQL condition on the source's columns."`
	Template    string            `json:"template,omitempty" jsonschema_description:"A flow to clone for this source and target, keeping its settings and parameters."`
	Wave        *int              `json:"wave,omitempty" jsonschema_description:"The flow's order in its chain. It always follows the flows that fill its source."`
	Expressions map[string]string `json:"expressions,omitempty" expand:"no" jsonschema_description:"An SQL expression for each target column that is not mapped by name; - leaves the column out."`
	Split
}

// Split is how a row partitions its flow.
type Split struct {
	PartitionColumn string   `json:"partition_column,omitempty" jsonschema_description:"The column to partition the flow by."`
	Values          []string `json:"values,omitempty" jsonschema_description:"One partition for each value."`
	Cuts            []string `json:"cuts,omitempty" jsonschema_description:"The values at which a new partition starts."`
	Ranges          []string `json:"ranges,omitempty" jsonschema_description:"One partition for each LO..HI. HI is excluded."`
	Every           string   `json:"every,omitempty" jsonschema_description:"The width of a partition: a number, day, week, month, quarter, year or period."`
	Between         string   `json:"between,omitempty" jsonschema_description:"LO..HI, the span that every divides. HI is excluded."`
	AllowNonKey     bool     `json:"allow_non_key,omitempty" jsonschema_description:"Accepts a partition column that is not a key of a delta target."`
	Pad             *bool    `json:"pad,omitempty" jsonschema_description:"Whether all-digit values get leading zeros up to the column's length."`
	As              string   `json:"compare_as,omitempty" jsonschema_description:"integer compares a text column as numbers."`
	Lanes           int      `json:"lanes,omitempty" jsonschema_description:"How many partitions run side by side."`
	Generation      int      `json:"generation,omitempty" jsonschema_description:"A new number gives new partitions, which load in full."`
}

// row is one flow to generate, from a sheet or from the project.
type row struct {
	Wish
	chain string
	// at is the place of one of its columns.
	at    func(column) problem.Place
	rules []rule
	// unreadScheme tells that a list of partition values was refused.
	unreadScheme bool
	loneNumber   loneNumber
}

// loneNumber is a partition value that had its cell to itself, so that Excel may have dropped its leading zeros.
type loneNumber struct {
	column column
	digits string
}

// rule fills one column of the target with an expression.
type rule struct {
	column, expression           string
	columnPlace, expressionPlace problem.Place
}

func (s Spec) check() error {
	switch {
	case s.Sheet != "" && !reflect.ValueOf(s.Wish).IsZero():
		return s.Place.Errorf("an entry with sheet takes only mappings and chain; put the other keys in the sheet, as columns")
	case s.Sheet == "" && s.Source == "" && s.Target == "":
		return s.Place.Errorf("flows needs `sheet:` here, or `source:` and `target:`; add them")
	}
	return nil
}

func (s Spec) writtenOut() *row {
	r := &row{Wish: s.Wish, at: func(column) problem.Place { return s.Place }}
	for _, name := range slices.Sorted(maps.Keys(s.Expressions)) {
		r.rules = append(r.rules, rule{name, strings.TrimSpace(s.Expressions[name]), s.Place, s.Place})
	}
	return r
}

func (r *row) active() bool { return r.Active == nil || *r.Active }
