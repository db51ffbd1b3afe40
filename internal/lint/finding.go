package lint

import (
	"fmt"
	"slices"

	"dspgen/internal/problem"
)

// Severity tells a finding that stops a plan from one that is only shown.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one broken rule.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// Place is where the user asked for the object; "" for an object of a space.
	Place   problem.Place `json:"place,omitempty"`
	Object  string        `json:"object"`
	Message string        `json:"message"`
	Mend    string        `json:"mend"`
	// Others are further objects with the very same finding, such as a flow's other partitions.
	Others []string `json:"others,omitempty"`
}

// String is the finding on one line, without its severity.
func (f Finding) String() string { return f.problem().Error() }

func (f Finding) problem() error {
	objects := f.Object
	if len(f.Others) > 0 {
		objects += fmt.Sprintf(" and %d more", len(f.Others))
	}
	return f.Place.Errorf("%s: %s; %s [%s]", objects, f.Message, f.Mend, f.Code)
}

// Findings are in the order of their objects.
type Findings []Finding

// Of gives the findings of one severity.
func (findings Findings) Of(severity Severity) Findings {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Severity != severity })
}

// Err gives the errors as problems; nil where there are only warnings.
func (findings Findings) Err() error {
	var problems problem.List
	for _, finding := range findings.Of(Error) {
		problems.Add(finding.problem())
	}
	return problems.Err()
}

// merge keeps one of the findings that say the same about copies of a flow, or about objects from one place.
func merge(subjects []*subject) Findings {
	type wording struct {
		code, message, mend string
		place               problem.Place
	}
	findings, first := Findings{}, map[wording]int{}
	for _, s := range subjects {
		said := map[wording]bool{}
		for _, finding := range s.findings {
			anywhere := wording{finding.Code, finding.Message, finding.Mend, ""}
			if said[anywhere] {
				continue
			}
			said[anywhere] = true
			here := anywhere
			if s.origin != cloned {
				here.place = finding.Place
			}
			if i, repeated := first[here]; repeated && (finding.Severity == Warning || findings[i].Severity == Error) {
				findings[i].Others = append(append(findings[i].Others, finding.Object), finding.Others...)
				continue
			}
			first[here], first[anywhere] = len(findings), len(findings)
			findings = append(findings, finding)
		}
	}
	return findings
}
