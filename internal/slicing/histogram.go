package slicing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sheet"
)

// histogram gives the ranges that --cuts would, so NULL and its rows are the remainder's.
func (s *splitter) histogram() ([]draft, error) {
	if err := checkCount("--parts", s.scheme.Parts); err != nil {
		return nil, err
	}
	book, err := sheet.Open(s.scheme.Histogram, s.input.ReadFile)
	if err != nil {
		return nil, err
	}
	a, buckets, err := s.readHistogram(book)
	if err != nil {
		return nil, err
	}
	if len(buckets) == 0 {
		return nil, book.Place().Errorf("counts no row with a value of %s to split at; check the query, or choose another column", a.Name)
	}
	sums := make(totals, len(buckets)+1)
	for i, b := range buckets {
		sums[i+1] = sums[i] + b.rows
	}
	parts, limit := s.scheme.Parts, int64(s.scheme.MaxRows)
	if parts > len(buckets) {
		parts = len(buckets)
		s.note(fmt.Sprintf("The histogram has only %s, and so there are as many ranges.", problem.Count(parts, "value")))
	} else if parts == 0 {
		parts = sums.rangesNeeded(limit, MaxSlices)
	}
	if err := checkCount("--max-rows", parts); err != nil {
		return nil, err
	}
	s.noteHeavyValues(a, buckets, sums, parts)
	ends, err := s.addedCuts()
	if err != nil {
		return nil, err
	}
	for _, to := range sums.split(parts) {
		if to < len(buckets) {
			ends = append(ends, a.before(buckets[to].value))
		}
	}
	slices.SortFunc(ends, a.compareCuts)
	var drafts []draft
	from, values := 0, span{to: bottom}
	for _, end := range slices.Compact(append(ends, top)) {
		to, _ := slices.BinarySearchFunc(buckets, end, func(b bucket, end cut) int { return a.compareCuts(a.before(b.value), end) })
		values = span{values.to, end}
		drafts = append(drafts, draft{set: s.within(a, values), place: book.Place(), name: "a range", rows: new(sums.rows(from, to))})
		from = to
	}
	return drafts, checkCount("--cuts", len(drafts))
}

// addedCuts are those of --cuts. They divide a histogram's ranges further, so a new year leaves the other slices as they are.
func (s *splitter) addedCuts() ([]cut, error) {
	if len(s.scheme.Cuts) == 0 {
		return nil, nil
	}
	var cuts []cut
	_, err := fromList(s, "--cuts", s.scheme.Cuts, func(r reader, text string) (draft, error) {
		cell := sheet.TextCell(text)
		if cell.IsBlank() {
			return draft{}, errEmptyCut
		}
		values, err := r.exact(cell)
		if values.from != bottom {
			cuts = append(cuts, values.from)
		}
		return draft{}, err
	})
	return cuts, err
}

func (s *splitter) noteHeavyValues(a *axis, buckets []bucket, sums totals, parts int) {
	limit := int64(s.scheme.MaxRows)
	over := fmt.Sprintf("over the limit of %d", limit)
	if limit == 0 {
		limit = (sums[len(buckets)] + int64(parts) - 1) / int64(parts)
		over = fmt.Sprintf("over an even share of %d", limit)
	}
	var heavy []bucket
	for _, b := range buckets {
		if b.rows > limit {
			heavy = append(heavy, b)
		}
	}
	const advice = "No range can divide one value: slice by a second column too, with --sheet."
	if len(heavy) > 0 {
		most := slices.MaxFunc(heavy, func(x, y bucket) int { return cmp.Compare(x.rows, y.rows) })
		others := ""
		if len(heavy) > 1 {
			others = fmt.Sprintf(", and is the largest of %d such values", len(heavy))
		}
		s.note(fmt.Sprintf("%s = %s alone has %d rows, %s%s. %s", a.Name, cqn.SQL(a.literal(most.value)), most.rows, over, others, advice))
	}
	if *s.remainderRows > limit {
		s.note(fmt.Sprintf("The remainder alone has %d rows, %s. It holds the NULLs, which no range can divide: choose another column.", *s.remainderRows, over))
	}
}

// histogramColumns says where a histogram's two columns are.
type histogramColumns struct {
	value, count int
	hasHeader    bool
}

func isCountHeader(header string) bool {
	key := sheet.Key(header)
	return slices.Contains([]string{"count", "count1", "cnt", "n", "rows", "rowcount", "numrows", "records", "recordcount", "frequency", "anzahl", "zeilen", "sätze"}, key)
}

// histogramColumnsOf takes a row as the header or, failing that, as the first value and count.
func (s *splitter) histogramColumnsOf(row sheet.Row) (found histogramColumns, rank int) {
	value, count, other, last := -1, -1, -1, -1
	for column := range row.Width() {
		text := row.Cell(column).Text()
		switch key := sheet.Key(text); {
		case text == "":
			continue
		case value < 0 && (key == "value" || key == "wert" || key != "" && key == sheet.Key(s.input.Column)):
			value = column
		case count < 0 && isCountHeader(text):
			count = column
		case other < 0 && !sheet.IsComment(text) && !sheet.IsDigits(text):
			other = column
		}
		last = column
	}
	_, notCount := countOf(row.Cell(last))
	switch {
	case value >= 0 && count >= 0:
		return histogramColumns{value, count, true}, sheet.SureRank + 1
	case count >= 0 && other >= 0 && notCount != nil:
		return histogramColumns{other, count, true}, 3
	case value >= 0 && other >= 0 && notCount != nil:
		return histogramColumns{value, other, true}, 2
	case last >= 1 && notCount == nil:
		return histogramColumns{last - 1, last, false}, 1
	}
	return histogramColumns{}, 0
}

// readHistogram gives the values in their order, each once, and counts the remainder's rows.
func (s *splitter) readHistogram(book *sheet.Book) (*axis, []bucket, error) {
	rows, err := book.Find([]string{"Histogram"}, func(row sheet.Row) int {
		_, rank := s.histogramColumnsOf(row)
		return rank
	})
	if err != nil {
		return nil, nil, err
	}
	if rows == nil {
		return nil, nil, book.Place().Errorf("is not a histogram; give it the columns Value and Count, as the query of `dspgen profile` does")
	}
	first := rows[0]
	columns, _ := s.histogramColumnsOf(first)
	var title sheet.Cell
	if columns.hasHeader {
		title, rows = first.Cell(columns.value), rows[1:]
	}
	a, err := s.histogramAxis(title)
	if err != nil {
		return nil, nil, err
	}
	r := newHistogramReader(reader{axis: a, pad: s.scheme.Pad}, rows, columns)
	buckets := make([]bucket, 0, len(rows))
	var problems problem.List
	var total, unranged int64
	for _, row := range rows {
		cell, countCell := row.Cell(columns.value), row.Cell(columns.count)
		if countCell.IsBlank() && cell.IsBlank() || columns.hasHeader && countCell.Raw == first.Cell(columns.count).Raw {
			continue
		}
		count, err := countOf(countCell)
		if problems.Add(row.CheckWidth(first)) || problems.Add(err) {
			count = 0
		} else if count == total && isTotal(cell) {
			continue
		}
		if total += count; total > mostRows {
			return nil, nil, countCell.Place().Errorf("the counts add up to more rows than a table can have; check that this column holds the counts")
		}
		if value, ranged, err := r.read(cell); !problems.Add(err) && !ranged {
			unranged += count
		} else if count > 0 {
			buckets = append(buckets, bucket{value: value, rows: count})
		}
		if sheet.Enough(&problems) {
			break
		}
	}
	if problems != nil {
		return nil, nil, problems.Err()
	}
	// A NULL that was counted outweighs any proof that there is none.
	s.remainderRows, a.NeverNull = &unranged, a.NeverNull && unranged == 0
	return a, a.merged(buckets), nil
}

func (s *splitter) histogramAxis(title sheet.Cell) (*axis, error) {
	named := s.columnNamed(title.Text())
	if key := sheet.Key(named); named == "" || key == "value" || key == "wert" {
		return s.defaultAxis()
	}
	a, err := s.axis(named)
	if err != nil || s.input.Column == "" {
		return a, problem.At(title.Place(), err)
	}
	wanted, err := s.defaultAxis()
	if err == nil && wanted != a && sheet.Key(named) != sheet.Key(s.input.Column[strings.LastIndex(s.input.Column, ".")+1:]) {
		err = title.Place().Errorf("this is a histogram of %s, not of %s; give --column %s, or another file", named, wanted.Name, named)
	}
	return wanted, err
}

func isTotal(cell sheet.Cell) bool {
	return slices.Contains([]string{"total", "grandtotal", "sum", "summe", "gesamt", "gesamtergebnis", "ergebnis"}, sheet.Key(cell.Text()))
}

const mostRows = 1e18

// countOf knows that a count is whole, so 1.000 is a thousand.
func countOf(cell sheet.Cell) (int64, error) {
	notation := sheet.Notation{DecimalMark: '.'}
	if strings.Contains(cell.Raw, ".") {
		notation.DecimalMark = ','
	}
	number, err := notation.Number(cell)
	count, countErr := strconv.ParseInt(number, 10, 64)
	if err != nil || countErr != nil || count < 0 || count > mostRows {
		return 0, cmp.Or(cell.Err(), cell.Place().Errorf("%.60q is not a number of rows; write a whole number, 0 or more", cell.Text()))
	}
	return count, nil
}
