package generator

import "dspgen/internal/cqn"

// Stage is one flow of a transformation. A plain step has one; a pattern may have several, which run in the order given.
type Stage struct {
	// Suffix tells the flow's name from those of the step's other stages. The main stage has none:
	// it is the one that the step's `partition` splits.
	Suffix string
	// Inputs are all the tables and views that it reads. They may include its own Output, or that of
	// a later stage of the step, if the stage that fills that table declares its Columns.
	Inputs []string
	Output string

	// SQL is a SELECT, and Script an SQLScript body; one of the two is set.
	SQL, Script string
	// Origin names where the text came from, such as its file, for the problems in it.
	Origin string
	// Templated says that no file has the text as it is, so that a problem must quote its line.
	Templated bool
	// Columns declare the result, for a script or for a table that is read before it is filled.
	// The table is then made of these, before any SQL of the step is compiled.
	Columns []cqn.Field

	// Keys replace those that are inferred.
	Keys []string
	// Unique, unless nil, stands for the keys that would be inferred: it yields to Keys, and to those of a table that is not ours.
	Unique []string
	// SplitBy, where set, are the only columns that the flow may be partitioned on.
	SplitBy []string
	// Alone refuses a table that another step fills too. Private refuses one that dspgen did not create.
	Alone, Private bool
	// Delta makes the flow load changes. The SQL then reads X_Delta, and yields Change_Type and Change_Date.
	Delta bool
	// AddChanges has that done for SQL that was written as for a full load, and refuses SQL that needs more than the changed rows.
	AddChanges bool
	// Replace says that the table holds the latest result alone, so that one of ours is emptied first. Otherwise rows are upserted.
	Replace bool
	// Truncate is the user's own choice, which overrides Replace.
	Truncate *bool
}
