package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Midnight is the time at which a day starts.
const Midnight = "00:00:00"

// hanaDecimals is how many decimals of a second HANA keeps.
const hanaDecimals = 7

type dateOrder uint8

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
)

// Each pattern ends in a group for the time of day.
var (
	yearFirstDate = lazyRegexp(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T, ]+(.+))?$`)
	compactDate   = lazyRegexp(`^(\d{4})(\d\d)(\d\d)[T ]?(\d{6}(?:[.,]\d+)?)?$`)
	dottedDate    = lazyRegexp(`^(\d\d?)\. ?(\d\d?)\. ?(\d{4}|\d\d)(?:[, ]+(.+))?$`)
	looseDate     = lazyRegexp(`^(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)(?:[, ]+(.+))?$`)
	dayAndName    = lazyRegexp(`^(\d\d?)[-. ]+(\pL{3,9})[-., ]+(\d{4}|\d\d)(?:[, ]+(.+))?$`)
	nameAndDay    = lazyRegexp(`^(\pL{3,9})[. ]+(\d\d?),? +(\d{4})(?:[, ]+(.+))?$`)

	clockTime   = lazyRegexp(`(?i)^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[ \x{202f}]?(AM|PM|Z|UTC|\+00:?00)?$`)
	compactTime = lazyRegexp(`^(\d\d)(\d\d)(\d\d)(?:[.,](\d+))?()$`)

	periodFirst = lazyRegexp(`^(\d{1,3})[./-](\d{4})$`)
	periodLast  = lazyRegexp(`^(\d{4})[./-](\d{2,3})$`)
)

// writtenDate is a date taken apart, but not yet checked.
type writtenDate struct {
	year, month, day, clock string
	// order is set where the day and the month might be the other way round.
	order *dateOrder
}

func takeApart(text string) (writtenDate, bool) {
	for _, pattern := range []func() *regexp.Regexp{yearFirstDate, compactDate} {
		if m := pattern().FindStringSubmatch(text); m != nil {
			return writtenDate{year: m[1], month: m[2], day: m[3], clock: m[4]}, true
		}
	}
	if m := dottedDate().FindStringSubmatch(text); m != nil {
		return writtenDate{year: m[3], month: m[2], day: m[1], clock: m[4]}, true
	}
	if m := looseDate().FindStringSubmatch(text); m != nil {
		return writtenDate{year: m[3], month: m[2], day: m[1], clock: m[4], order: new(orderShownBy(m))}, true
	}
	if m := dayAndName().FindStringSubmatch(text); m != nil && monthNamed(m[2]) != "" {
		return writtenDate{year: m[3], month: monthNamed(m[2]), day: m[1], clock: m[4]}, true
	}
	if m := nameAndDay().FindStringSubmatch(text); m != nil && monthNamed(m[1]) != "" {
		return writtenDate{year: m[3], month: monthNamed(m[1]), day: m[2], clock: m[4]}, true
	}
	return writtenDate{}, false
}

// A text such as 10-20-30 fits a DATS column as it is, and is a code.
func looksLikeDate(c Cell) bool {
	written, found := takeApart(c.Text())
	day, month := toInt(written.day), toInt(written.month)
	couldBeDay := min(day, month) >= 1 && min(day, month) <= 12 && max(day, month) <= 31 && !strings.Contains(c.Raw, "-")
	return found && (len(written.year) == 4 || len(c.Text()) > datsLength || couldBeDay)
}

func orderShownBy(looseDateParts []string) dateOrder {
	switch {
	case toInt(looseDateParts[1]) > 12:
		return dayFirst
	case toInt(looseDateParts[2]) > 12:
		return monthFirst
	}
	return 0
}

// monthNamed gives the number of an English or German month, in full or cut short.
func monthNamed(name string) string {
	months := [...]string{"january januar", "february februar", "march märz mrz", "april", "may mai", "june juni",
		"july juli", "august", "september", "october oktober", "november", "december dezember"}
	for i, names := range months {
		if strings.Contains(" "+names, " "+strings.ToLower(name)) {
			return strconv.Itoa(i + 1)
		}
	}
	return ""
}

// Date reads a day, and spells it as 2024-12-31.
func (n Notation) Date(c Cell) (string, error) {
	day, clock, err := n.Moment(c)
	if err == nil && clock != "" && clock != Midnight {
		return "", c.errorf("has a time of day, where a date belongs; leave the time out")
	}
	return day, err
}

// Moment reads a day and its time. The time is "" where the cell has none.
func (n Notation) Moment(c Cell) (day, clock string, err error) {
	text := c.Text()
	// What databases export is spared the patterns.
	if spelled, found := exportedMoment(text); found {
		return spelled[:len(time.DateOnly)], strings.TrimPrefix(spelled[len(time.DateOnly):], " "), nil
	}
	written, found := takeApart(text)
	if serial, _, _ := strings.Cut(text, "."); !found && len(serial) == len("45657") && IsDigits(serial) {
		return "", "", c.errorf("is not a date, but may be Excel's number for one; format the cell as a date, or write it like 2024-12-31")
	} else if !found {
		return "", "", c.errorf("is not a date; write it like 2024-12-31 or 31.12.2024")
	}
	if len(written.year) < 4 {
		return "", "", c.errorf("is ambiguous, as its year has two digits; write it like 2024-12-31")
	}
	if order := written.order; order != nil && toInt(written.day) != toInt(written.month) {
		if *order == 0 && n.dateOrder == 0 {
			return "", "", c.errorf("is ambiguous: the day may come first, or the month; write it like 2024-12-31 or 31.12.2024")
		}
		if *order == monthFirst || *order == 0 && n.dateOrder == monthFirst {
			written.day, written.month = written.month, written.day
		}
	}
	day = fmt.Sprintf("%s-%02s-%02s", written.year, written.month, written.day)
	if !isSpelledMoment(day) {
		return "", "", c.errorf("is not a day of the calendar")
	}
	if written.clock != "" {
		if clock, found = readClock(written.clock); !found {
			return "", "", c.errorf("has a time that cannot be read; write it like 2024-12-31 23:59:59, with no time zone")
		}
	}
	return day, clock, nil
}

// exportedMoment spells 2024-12-31 or 31.12.2024, with or without a time such as 23:59:59.500.
func exportedMoment(text string) (string, bool) {
	if len(text) >= len(time.DateOnly) && text[2] == '.' && text[5] == '.' {
		text = text[6:10] + "-" + text[3:5] + "-" + text[:2] + text[10:]
	}
	seconds, fraction, _ := strings.Cut(text, ".")
	if !isSpelledMoment(seconds) {
		return "", false
	}
	if len(seconds) == len(time.DateTime) && IsDigits(fraction) && len(fraction) <= hanaDecimals {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), "."), true
	}
	return text, seconds == text
}

func isSpelledMoment(text string) bool {
	layout := time.DateOnly
	if len(text) == len(time.DateTime) && text[len(time.DateOnly)+1] != ' ' {
		layout = time.DateTime
	}
	if len(text) != len(layout) || text[4] != '-' {
		return false
	}
	moment, err := time.Parse(layout, text)
	return err == nil && moment.Year() > 0
}

func timeOf(c Cell) (string, error) {
	clock, found := readClock(c.Text())
	if !found || len(clock) != len(Midnight) {
		return "", c.errorf("is not a time; write it like 23:59:59")
	}
	return clock, nil
}

func readClock(text string) (string, bool) {
	m := clockTime().FindStringSubmatch(text)
	if m == nil {
		if m = compactTime().FindStringSubmatch(text); m == nil {
			return "", false
		}
	}
	hour, minute, second, fraction := toInt(m[1]), toInt(m[2]), toInt(m[3]), strings.TrimRight(m[4], "0")
	if half := strings.ToUpper(m[5]); hour <= 12 && half == "AM" {
		hour %= 12
	} else if hour < 12 && half == "PM" {
		hour += 12
	}
	clock := strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d.%s", hour, minute, second, fraction), ".")
	return clock, hour < 24 && minute < 60 && second < 60 && len(fraction) <= hanaDecimals
}

// periodOf reads 12.2024 as the CALMONTH 202412, and 001.2024 as the FISCPER 2024001.
func periodOf(c Cell, length int) (string, bool) {
	const lastFiscalPeriod = 16
	text := c.Text()
	if length != calmonthLength && length != fiscperLength || IsDigits(text) {
		return "", false
	}
	if whole, fraction, found := strings.Cut(text, "."); found && c.Kind == KindNumber && len(fraction) == 3 && len(whole) <= 2 {
		text += "0" // the number 12.2020 is stored as 12.202
	}
	var year, period string
	if m := periodFirst().FindStringSubmatch(text); m != nil {
		year, period = m[2], m[1]
	} else if m := periodLast().FindStringSubmatch(text); m != nil {
		year, period = m[1], m[2]
	}
	// A code that fits the column, such as 01-2024 or 01.4711, stays as it is.
	isBWSpelling := strings.Contains(text, ".") && year >= "1900" && year < "2200"
	if year == "" || len(text) <= length && !isBWSpelling {
		return "", false
	}
	number := toInt(period)
	if length == calmonthLength {
		return fmt.Sprintf("%s%02d", year, number), number >= 1 && number <= 12
	}
	return fmt.Sprintf("%s%03d", year, number), number <= lastFiscalPeriod
}

// toInt reads digits that a pattern has matched; none at all are 0.
func toInt(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
