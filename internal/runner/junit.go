package runner

import (
	"cmp"
	"encoding/xml"

	"dspgen/internal/space"
)

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// JUnit is the runs as CI systems show tests: a suite for each chain, and a case for each task.
func JUnit(runs []Run) ([]byte, error) {
	var all junitSuites
	for _, run := range runs {
		suite := junitSuite{Name: run.Chain, Seconds: run.Seconds}
		for _, task := range run.Tasks {
			test := junitCase{Name: task.Title(), Class: run.Chain, Seconds: task.Seconds}
			switch task.Status {
			case space.Completed:
			case space.NotTriggered, space.Running:
				test.Skipped = &junitMessage{task.Status}
				suite.Skipped++
			default:
				test.Failure = &junitMessage{cmp.Or(task.Error, task.Status)}
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, test)
		}
		// A run can fail with no task to blame, and CI must not show that as green.
		if err := run.Err(); err != nil && suite.Failures == 0 {
			suite.Cases = append(suite.Cases, junitCase{Name: run.Chain, Class: run.Chain, Failure: &junitMessage{err.Error()}})
			suite.Failures++
		}
		suite.Tests = len(suite.Cases)
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return append(append([]byte(xml.Header), text...), '\n'), err
}
