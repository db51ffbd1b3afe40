// Package templates holds all of SAP's JSON that dspgen writes from nothing, and the SQL of the patterns.
package templates

import (
	"embed"
	"strings"

	"dspgen/internal/jsontext"
)

//go:embed json
var skeletons embed.FS

// Slots are the JSON values for a skeleton's slots.
type Slots map[string]jsontext.Raw

// Fill gives the skeleton json/<name>.json with each "<slot>" replaced, as a key or as a value.
// Values go in as JSON and are not searched again, so a user's text cannot change the shape.
// An unknown skeleton or an unfilled slot is a fault in dspgen, and panics.
func Fill(name string, slots Slots) jsontext.Raw {
	skeleton, err := skeletons.ReadFile("json/" + name + ".json")
	if err != nil {
		panic(err)
	}
	size := len(skeleton)
	for _, value := range slots {
		size += len(value)
	}
	filled := make(jsontext.Raw, 0, size)
	for rest := strings.TrimSpace(string(skeleton)); ; {
		before, after, found := strings.Cut(rest, `"<`)
		filled = append(filled, before...)
		if !found {
			return filled
		}
		var slot string
		slot, rest, _ = strings.Cut(after, `>"`)
		if slots[slot] == nil {
			panic("templates: " + name + " needs the slot " + slot)
		}
		filled = append(filled, slots[slot]...)
	}
}
