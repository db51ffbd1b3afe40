package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/nfp"
)

// format is what a number format says about the number.
type format struct {
	date, clock bool
	// digits is the width to which it shows leading zeros.
	digits int
}

func (w *workbook) formatOf(styleID int) format {
	f, known := w.formats[styleID]
	if known {
		return f
	}
	if style, err := w.GetStyle(styleID); err == nil && style.CustomNumFmt != nil {
		f = customFormat(*style.CustomNumFmt)
	} else if err == nil {
		id := style.NumFmt
		f.date = id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58
		f.clock = id >= 18 && id <= 22 || id >= 32 && id <= 35 || id >= 45 && id <= 47
	}
	w.formats[styleID] = f
	return f
}

func customFormat(code string) format {
	if positive, _, _ := strings.Cut(code, ";"); len(positive) > 1 && strings.Trim(positive, "0") == "" {
		return format{digits: len(positive)}
	}
	var f format
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes {
				f.date = f.date || strings.ContainsAny(token.TValue, "yYdD") || strings.Contains(strings.ToLower(token.TValue), "mmm")
				f.clock = f.clock || strings.ContainsAny(token.TValue, "hHsS")
			}
		}
	}
	return f
}

// read gives a stored number as the user sees it, but in one spelling.
func (f format) read(stored string, from1904 bool) (string, Kind) {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return stored, kindBroken
	}
	const serialAfterYear9999 = 2958466
	if (f.date || f.clock) && number >= 0 && number < serialAfterYear9999 {
		return f.moment(number, from1904), KindDate
	}
	if !IsDigits(stored) {
		// Binary noise shows past the digits that Excel keeps: 0.1 is stored as 0.10000000000000001.
		stored = decimal.RequireFromString(strconv.FormatFloat(number, 'e', excelDigits-1, 64)).String()
	}
	if f.digits > 0 && IsDigits(stored) {
		return strings.Repeat("0", max(0, f.digits-len(stored))) + stored, KindDigits
	}
	return stored, KindNumber
}

func (f format) moment(serial float64, from1904 bool) string {
	days, fraction := math.Modf(serial)
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		days++ // Excel counts a 29 February 1900
	}
	moment := start.AddDate(0, 0, int(days)).Add(time.Duration(fraction * float64(24*time.Hour))).Round(time.Millisecond)
	switch {
	case serial < 1 && f.clock:
		return moment.Format(time.TimeOnly + ".999")
	case fraction == 0 && !f.clock:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime + ".999")
}
