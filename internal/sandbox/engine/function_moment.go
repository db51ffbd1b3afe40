package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"dspgen/internal/cqn"
)

const secondsPerDay = 24 * 60 * 60

func momentFunctions() map[string]function {
	part := func(do func(time.Time) int) function {
		return total("m", func(a arguments) int { return do(a.moment(0)) })
	}
	named := func(layout string) function {
		return total("m", func(a arguments) string { return strings.ToUpper(a.moment(0).Format(layout)) })
	}
	shift := func(do func(time.Time, int) time.Time) function {
		return total("mi", func(a arguments) time.Time {
			const pastAnyDate = 1e7
			return do(a.moment(0), max(-pastAnyDate, min(a.integer(1), pastAnyDate)))
		})
	}
	between := func(do func(from, to time.Time) int64) function {
		return total("mm", func(a arguments) int64 { return do(a.moment(0), a.moment(1)) })
	}
	mondayFirst := func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }
	parsing := function{"tt", func(a arguments) (any, error) { return parseMomentAs(a.text(0), a.text(1), a.result) }}
	formatting := function{"tt", func(a arguments) (any, error) {
		if isNumber(a.operands[0].Type) {
			return nil, Unsupportedf("the number format %s", quoted(a.text(1)))
		}
		stored, err := parse(a.text(0), timestampType)
		if a.operands[0].Family() == cqn.FamilyTime {
			stored, err = a.values[0], nil
		}
		if stored == nil {
			return nil, err
		}
		return formatMomentAs(momentOf(stored), a.text(1))
	}}
	return map[string]function{
		"TO_DATE": parsing, "TO_TIME": parsing, "TO_SECONDDATE": parsing, "TO_TIMESTAMP": parsing,
		"TO_NVARCHAR": formatting, "TO_VARCHAR": formatting, "TO_CHAR": formatting,
		"TO_DATS": {"t", toDATS},

		"YEAR": part(time.Time.Year), "DAYOFMONTH": part(time.Time.Day), "DAYOFYEAR": part(time.Time.YearDay),
		"HOUR": part(time.Time.Hour), "MINUTE": part(time.Time.Minute), "WEEKDAY": part(mondayFirst),
		"MONTH": part(func(t time.Time) int { return int(t.Month()) }),
		"WEEK":  part(func(t time.Time) int { return (t.YearDay()-1+mondayFirst(t.AddDate(0, 0, 1-t.YearDay())))/7 + 1 }),
		"SECOND": total("m", func(a arguments) decimal.Decimal {
			return decimal.New(int64(a.moment(0).Second())*1e9+int64(a.moment(0).Nanosecond()), -9)
		}),
		"DAYNAME": named("Monday"), "MONTHNAME": named("January"),
		"ISOWEEK": total("m", func(a arguments) string {
			year, week := a.moment(0).ISOWeek()
			return fmt.Sprintf("%04d-W%02d", year, week)
		}),
		"QUARTER": total("m i", func(a arguments) string {
			t := a.moment(0)
			if a.has(1) {
				t = addMonths(t, 1-a.integer(1))
			}
			return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)
		}),

		"ADD_DAYS":   shift(func(t time.Time, days int) time.Time { return t.AddDate(0, 0, days) }),
		"ADD_MONTHS": shift(addMonths),
		"ADD_YEARS":  shift(func(t time.Time, years int) time.Time { return addMonths(t, 12*years) }),
		"ADD_MONTHS_LAST": shift(func(t time.Time, months int) time.Time {
			if t.Equal(lastDay(t)) {
				return lastDay(addMonths(t, months))
			}
			return addMonths(t, months)
		}),
		"ADD_SECONDS": total("mn", func(a arguments) time.Time { return addSeconds(a.moment(0), a.number(1)) }),
		"ADD_NANO100": total("mn", func(a arguments) time.Time { return addSeconds(a.moment(0), a.number(1).Shift(-7)) }),
		"LAST_DAY":    total("m", func(a arguments) time.Time { return lastDay(a.moment(0)) }),
		"NEXT_DAY":    total("m", func(a arguments) time.Time { return a.moment(0).AddDate(0, 0, 1) }),

		"SECONDS_BETWEEN": between(func(from, to time.Time) int64 { return to.Unix() - from.Unix() }),
		"DAYS_BETWEEN":    between(func(from, to time.Time) int64 { return (to.Unix() - from.Unix()) / secondsPerDay }),
		"MONTHS_BETWEEN":  between(monthsBetween),
		"YEARS_BETWEEN":   between(func(from, to time.Time) int64 { return monthsBetween(from, to) / 12 }),
	}
}

func addSeconds(t time.Time, seconds decimal.Decimal) time.Time {
	pastAnyDate := decimal.New(1, 12)
	seconds = decimal.Max(pastAnyDate.Neg(), decimal.Min(seconds, pastAnyDate))
	fraction := seconds.Sub(seconds.Truncate(0)).Shift(9).IntPart()
	return time.Unix(t.Unix()+seconds.IntPart(), int64(t.Nanosecond())+fraction).UTC()
}

func toDATS(a arguments) (any, error) {
	date, err := parse(a.text(0), dateType)
	if date == nil {
		return "00000000", err
	}
	return momentOf(date).Format("20060102"), nil
}
