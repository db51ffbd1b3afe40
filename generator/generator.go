// Package generator turns definitions and wishes into objects. It has what all kinds share: names,
// ownership marks, and the JSON of tables, views, flows and chains. Each sub-package is one kind of wish.
// Nothing here prints, starts a process, or opens a file.
package generator

import (
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// Env is all that a generator may look at.
type Env struct {
	// Catalog has the definitions of the space or export, and what earlier generators made.
	Catalog *object.Catalog
	// Project is the project's name, or its file's stem. Default chains are named after it.
	Project string
	// Owner owns all that the project generates, partitions aside.
	Owner Owner
	// ReadFile reads a file that the user named, relative to the project.
	ReadFile func(path string) ([]byte, error)
	// Filled is shared by the sections of a project, so that none empties a table that another fills.
	Filled Filled
	// Partitioned gives the chain of each flow that the project partitions, in whichever section.
	Partitioned map[string]string
	// Scheduled has the names that the project lists as steps of its own chains. The default chain
	// of data flows leaves them out, since a data flow that appends would add its rows twice.
	Scheduled map[string]bool
}

// Generated is an object that is wanted in the space.
type Generated struct {
	object.Object
	// Owner is empty for a hand-made object, which carries no mark.
	Owner Owner
	// Place is where the user asked for it.
	Place problem.Place
	// Detail is its line in the plan, such as a partition's filter.
	Detail string
	// Step is the user's own name for it, which run reports carry.
	Step string
	// Delta is set for a flow that a generator makes for a delta load, but not for its partitions.
	Delta bool
	// Cloned tells a copy of the user's own flow from one that we author.
	Cloned bool
	// Rows is the number of rows that a histogram expects of a partition.
	Rows *int64
}

// Result is a set of objects, with what the user must know about them.
type Result struct {
	Objects []Generated
	Splits  []Split
	Notes   []string
}

// Split describes one partitioned flow, for the steps that depend on what is deployed already.
type Split struct {
	// Flow is the original. FlowOwner(Flow.Object.Name) owns the clones and their chain.
	Flow *object.Flow
	// Chain is the plan of the chain in Result.Objects, which a hand-over adds to.
	Chain      Chain
	Slices     []Slice
	Generation int
	// Notes are those of the Result that are about this split. A plan drops them where it leaves the clones alone.
	Notes []string
	// Horizon is the first day that calendar slices do not cover, as YYYY-MM-DD; "" for other schemes.
	Horizon string
}

// Slice is one clone of a split flow.
type Slice struct {
	Flow      string
	Hint      string // the readable part of its name: "2024" or "REST"
	Filter    string
	Remainder bool
}

// Add appends all of another result.
func (r *Result) Add(other Result) {
	r.Objects = append(r.Objects, other.Objects...)
	r.Splits = append(r.Splits, other.Splits...)
	r.Notes = append(r.Notes, other.Notes...)
}

// Definitions gives the objects alone.
func (r Result) Definitions() []object.Object {
	objects := make([]object.Object, len(r.Objects))
	for i, generated := range r.Objects {
		objects[i] = generated.Object
	}
	return objects
}

// HandMade wants objects just as the user wrote or exported them.
func HandMade(objects []object.Object, place problem.Place) Result {
	var result Result
	for _, o := range objects {
		result.Objects = append(result.Objects, Generated{Object: o, Place: place})
	}
	return result
}
