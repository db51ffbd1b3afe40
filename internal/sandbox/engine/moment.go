package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"dspgen/internal/cqn"
)

// Dates and times are stored at a fixed width, so they sort as text.
const (
	dateLayout      = "2006-01-02"
	timeLayout      = "15:04:05"
	timestampLayout = dateLayout + " " + timeLayout + ".0000000"
)

// The spellings that HANA converts with no format. Go takes a fraction after any seconds.
var momentLayouts = []string{
	dateLayout + " " + timeLayout, dateLayout, "20060102", "20060102150405", "2006-1-2", "2006/1/2", "2006/1/2 15:04:05",
	"2006-01-02T15:04:05", "2006-01-02T15:04:05Z", "2006-1-2 15:04",
}

// Timestamp is a moment as a Timestamp column shows it.
func Timestamp(moment time.Time) string { return moment.UTC().Format(timestampLayout) }

func parseMoment(text string, to cqn.Type) (any, error) {
	text = strings.TrimSpace(text)
	layouts := momentLayouts
	if to.Family() == cqn.FamilyTime {
		layouts = append([]string{timeLayout, "150405", "15:04"}, layouts...)
	} else if strings.Trim(text, "0-:. ") == "" {
		return nil, nil // ABAP's initial date, which HANA takes and shows as empty
	}
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return fitMoment(moment, to)
		}
	}
	return nil, fmt.Errorf("%s is not a valid %s", quoted(text), to)
}

func fitMoment(moment time.Time, to cqn.Type) (any, error) {
	switch {
	case to.Family() == cqn.FamilyTime:
		return moment.Format(timeLayout), nil
	case moment.Year() < 1 || moment.Year() > 9999:
		return nil, errors.New("a date is outside the years 0001 to 9999")
	case to.Family() == cqn.FamilyDate:
		return moment.Format(dateLayout), nil
	case to.Name == "cds.DateTime":
		moment = moment.Truncate(time.Second)
	}
	return moment.Format(timestampLayout), nil
}

// momentOf reads a stored date, time or timestamp.
func momentOf(stored any) time.Time {
	text, _ := stored.(string)
	layout := timestampLayout
	switch len(text) {
	case len(dateLayout):
		layout = dateLayout
	case len(timeLayout):
		layout = timeLayout
	}
	moment, _ := time.Parse(layout, text)
	return moment
}

// addMonths stays within the month that it arrives in: 31 January plus one is the end of February.
func addMonths(moment time.Time, months int) time.Time {
	first := moment.AddDate(0, 0, 1-moment.Day()).AddDate(0, months, 0)
	return first.AddDate(0, 0, min(moment.Day(), lastDay(first).Day())-1)
}

func lastDay(moment time.Time) time.Time {
	return moment.AddDate(0, 0, 1-moment.Day()).AddDate(0, 1, -1)
}

// monthsBetween counts whole months, towards zero.
func monthsBetween(from, to time.Time) int64 {
	if to.Before(from) {
		return -monthsBetween(to, from)
	}
	months := (to.Year()-from.Year())*12 + int(to.Month()-from.Month())
	if addMonths(from, months).After(to) {
		months--
	}
	return int64(months)
}

// The elements of HANA's formats with Go's, longest first.
var formatElements = [][2]string{
	{"YYYY", "2006"}, {"MONTH", "January"}, {"HH24", "15"}, {"HH12", "03"}, {"MON", "Jan"}, {"DAY", "Monday"}, {"DDD", "002"},
	{".FF7", ".0000000"}, {".FF6", ".000000"}, {".FF3", ".000"}, {"YY", "06"}, {"MM", "01"}, {"DD", "02"}, {"DY", "Mon"},
	{"HH", "03"}, {"MI", "04"}, {"SS", "05"}, {"AM", "PM"}, {"PM", "PM"}, {`"T"`, "T"},
}

// layoutOf turns a format such as DD.MM.YYYY into Go's layout, element by element.
func layoutOf(pattern string) ([]string, error) {
	var layout []string
next:
	for rest := strings.ToUpper(pattern); rest != ""; {
		for _, element := range formatElements {
			if after, found := strings.CutPrefix(rest, element[0]); found {
				layout, rest = append(layout, element[1]), after
				continue next
			}
		}
		if !strings.Contains("-/.,:; ", rest[:1]) {
			return nil, Unsupportedf("the date format %s", quoted(pattern))
		}
		layout, rest = append(layout, rest[:1]), rest[1:]
	}
	return layout, nil
}

func formatMomentAs(moment time.Time, pattern string) (any, error) {
	layout, err := layoutOf(pattern)
	for i := range layout {
		layout[i] = moment.Format(layout[i])
	}
	return strings.ToUpper(strings.Join(layout, "")), err
}

func parseMomentAs(text, pattern string, to cqn.Type) (any, error) {
	layout, err := layoutOf(pattern)
	if err != nil || to.Family() != cqn.FamilyTime && strings.Trim(text, "0-:. ") == "" {
		return nil, err
	}
	moment, err := time.Parse(strings.Join(layout, ""), strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid %s in the format %s", quoted(text), to, quoted(pattern))
	}
	return fitMoment(moment, to)
}
