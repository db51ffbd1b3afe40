package slicing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/sheet"
)

// rangeStyle is how a sheet means the bounds of rows that have no option.
type rangeStyle struct {
	excludesHigh bool
	// openEnded tells that an empty upper bound is none, and does not make the lower one a single value.
	openEnded bool
}

// rangeStyles works out, for each field, what From and To leave unsaid, and notes it for the plan.
func (p *partitionSheet) rangeStyles(readers []*reader) map[*reader]rangeStyle {
	styles := map[*reader]rangeStyle{}
	for _, r := range readers {
		if _, done := styles[r]; done || r == nil {
			continue
		}
		style := rangeStyle{excludesHigh: p.upper == headBelow, openEnded: p.upper == headBelow || p.upper == headThrough}
		if p.upper == headTo && !p.Has(headOption) {
			style = p.styleOfTo(r, readers)
			lower, upper := p.Cell(p.Header, p.lower).Text(), p.Cell(p.Header, p.upper).Text()
			if style.excludesHigh {
				p.note(fmt.Sprintf("Each %s of %s is the next %s, so %[1]s is excluded.", upper, r.Name, lower))
			} else {
				p.note(fmt.Sprintf("%s of %s is included, as in BW. To exclude it, call the column Below.", upper, r.Name))
			}
		}
		styles[r] = style
	}
	return styles
}

// styleOfTo looks at the ranges in their order, among those that agree in the other columns.
func (p *partitionSheet) styleOfTo(r *reader, readers []*reader) rangeStyle {
	runs := map[string][]span{}
	for i, row := range p.Rows {
		if readers[i] != r {
			continue
		}
		var others []string
		for _, name := range p.columns {
			others = append(others, p.Cell(row, columnPrefix+name).Text())
		}
		start := func(heading string, open cut) cut {
			if cell := p.Cell(row, heading); !cell.IsBlank() {
				if values, err := r.bound(cell); err == nil {
					return values.from
				}
			}
			return open
		}
		key := strings.Join(others, "\x00")
		runs[key] = append(runs[key], span{start(p.lower, bottom), start(p.upper, top)})
	}
	meeting, apart, singles := false, false, false
	for _, run := range runs {
		slices.SortFunc(run, func(x, y span) int { return cmp.Or(r.compareCuts(x.from, y.from), r.compareCuts(x.to, y.to)) })
		run = slices.Compact(run)
		for i, values := range run[:len(run)-1] {
			meets := values.to == run[i+1].from
			meeting, apart, singles = meeting || meets, apart || !meets, singles || values.to == top
		}
	}
	chained := meeting && !apart
	// In BW, a Low with no High is one value.
	isBW := sheet.Key(p.Cell(p.Header, p.upper).Text()) == "high" || p.isSelectOptions()
	return rangeStyle{excludesHigh: chained, openEnded: chained || !singles && !isBW}
}
