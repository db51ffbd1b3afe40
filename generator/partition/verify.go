package partition

import (
	"cmp"
	"slices"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// The words of a verification.
const (
	same        = "OK"
	different   = "DIFFERENT"
	sliceColumn = "SLICE"
	allRows     = "ALL"
	noSlice     = "IN NO SLICE"
)

// clonesIn gives the partitions of a flow that a chain runs, nested lanes included; none where there is no such chain.
func clonesIn(catalog *object.Catalog, flow, chain string) ([]object.Object, error) {
	var names []string
	for _, name := range []string{chain, generator.LanesChain(chain)} {
		found, _, err := catalog.Find(name)
		if err != nil {
			return nil, err
		}
		tasks := found.Chain().Tasks()
		for _, task := range tasks {
			if task.Type() == object.TransformationFlow {
				names = append(names, task.Object)
			}
		}
		if !slices.Contains(tasks, object.TaskFor(object.TaskChain, generator.LanesChain(chain))) {
			break
		}
	}
	if err := catalog.Preload(names...); err != nil {
		return nil, err
	}
	var clones []object.Object
	for _, name := range names {
		if clone, _, _ := catalog.Find(name); generator.FlowOwner(flow).Owns(name, clone.Label()) { // read already
			clones = append(clones, clone)
		}
	}
	return clones, nil
}

// measure is what a verification adds up on both sides.
type measure struct {
	name           string
	source, target cqn.Expr
	total          cqn.Type
}

// Verify gives the query that sets what the flow yields beside what its target holds: for each slice of the chain that has rows,
// their number and the sums of the named columns.
func Verify(catalog *object.Catalog, flow, chain string, sums []string) (Check, error) {
	f, err := analyse(catalog, flow)
	if err != nil {
		return Check{}, err
	}
	clones, err := clonesIn(catalog, flow, chain)
	if err != nil {
		return Check{}, err
	}
	measures, err := f.measures(sums)
	if err != nil {
		return Check{}, err
	}
	rows, err := f.rows()
	if err != nil {
		return Check{}, err
	}
	if rows.Select != nil {
		rows.Select.OrderBy = nil
	}
	sourceSlice, targetSlice, note := f.sliceExpressions(clones)
	source := &cqn.Select{From: &cqn.Source{Query: rows, As: "SOURCE"}, Columns: []cqn.Column{{Expr: sourceSlice, As: sliceColumn}}}
	target := &cqn.Select{From: &cqn.Source{Name: f.targetTable}, Columns: []cqn.Column{{Expr: targetSlice, As: sliceColumn}}}
	if deletes := f.mappedTo(changeColumns(f.target).Type); deletes != "" && (f.target.Name != f.targetTable || f.target.CapturesDelta()) {
		source.Where = []cqn.Expr{cqn.Ref(deletes), cqn.Word("not"), cqn.Word("in"), cqn.List(cqn.String("D"), cqn.String("M"))}
	}
	both := &cqn.Source{Query: unionAll([]*cqn.Query{{Select: source}, {Select: target}}), As: "BOTH_SIDES"}
	totals := &cqn.Select{From: both, Columns: []cqn.Column{{Expr: cqn.Ref(sliceColumn)}}, GroupBy: []cqn.Expr{cqn.Ref(sliceColumn)}}
	fields := []cqn.Field{{Name: sliceColumn, Type: cqn.Type{Name: "cds.String", Length: generator.MaxFlowName}}}
	verdict, zero := []cqn.Expr{cqn.Word("case")}, cqn.Number("0")
	for _, m := range measures {
		left, right := generator.Name(object.View, SourcePrefix+m.name, ""), generator.Name(object.View, "TARGET_"+m.name, "")
		leftSum, rightSum := cqn.Call("SUM", cqn.Ref(left)), cqn.Call("SUM", cqn.Ref(right))
		source.Columns = append(source.Columns, cqn.Column{Expr: m.source, As: left}, cqn.Column{Expr: zero, As: right})
		target.Columns = append(target.Columns, cqn.Column{Expr: zero, As: left}, cqn.Column{Expr: m.target, As: right})
		totals.Columns = append(totals.Columns, cqn.Column{Expr: leftSum, As: left}, cqn.Column{Expr: rightSum, As: right})
		fields = append(fields, cqn.Field{Name: left, Type: m.total}, cqn.Field{Name: right, Type: m.total})
		verdict = append(verdict, cqn.Word("when"), leftSum, cqn.Word("!="), rightSum, cqn.Word("then"), cqn.String(different))
	}
	verdict = append(verdict, cqn.Word("else"), cqn.String(same), cqn.Word("end"))
	totals.Columns = append(totals.Columns, cqn.Column{Expr: cqn.Group(verdict...), As: "RESULT"})
	fields = append(fields, cqn.Field{Name: "RESULT", Type: cqn.Type{Name: "cds.String", Length: len(different)}})

	check, err := f.asCheck("VERIFY", "Source and target of "+f.name, &cqn.Query{Select: totals}, fields)
	if note != "" {
		check.Notes, check.slices = append(check.Notes, note), []string{allRows}
		return check, err
	}
	for _, clone := range clones {
		check.slices = append(check.slices, clone.Name)
	}
	return check, err
}

// measures gives the count of rows, then the sums. A sum is named by its column in the transform or in the target.
func (f *flow) measures(sums []string) ([]measure, error) {
	one := cqn.Call("TO_BIGINT", cqn.Number("1"))
	measures := []measure{{name: "ROWS", source: one, target: one, total: countType}}
	var problems problem.List
	for _, name := range sums {
		var names []string
		for _, mapping := range f.Mappings {
			names = append(names, mapping.Target)
		}
		i := slices.Index(names, name)
		if i < 0 {
			i = slices.IndexFunc(f.Mappings, func(m object.Mapping) bool { return m.Source == name })
		}
		if i < 0 {
			problems.Add(problem.Place("--sum").Errorf("%s loads no column %q%s", f.name, name, cmp.Or(problem.DidYouMean(name, names), "; it loads "+listed(names))))
			continue
		}
		mapping := f.Mappings[i]
		field, _ := cqn.FindField(f.target.Columns, mapping.Target)
		if !isNumeric(field.Type) {
			problems.Add(problem.Place("--sum").Errorf("%s is of type %s; name a column of numbers", name, field.Type))
			continue
		}
		// What the target holds was converted to its type, so the source is too.
		loaded, total := cqn.Ref(mapping.Source), cqn.Type{Name: "cds.Decimal", Precision: 38, Scale: field.Type.Scale}
		if position := f.query.Position(mapping.Source); position < 0 || f.query.Columns[position].Type != field.Type {
			loaded = castTo(loaded, field.Type)
		}
		if field.Type.Precision == 0 && field.Type.Family() != cqn.FamilyInteger {
			total.Scale = 10 // floating sums depend on the order of their rows
		}
		summand := func(value cqn.Expr) cqn.Expr {
			if field.Type.Precision == 0 {
				value = castTo(value, total)
			}
			return cqn.Call("COALESCE", value, cqn.Number("0"))
		}
		m := measure{name: "SUM_" + mapping.Target, source: summand(loaded), target: summand(cqn.Ref(mapping.Target)), total: total}
		if !slices.ContainsFunc(measures, func(other measure) bool { return other.name == m.name }) {
			measures = append(measures, m)
		}
	}
	return measures, problems.Err()
}

// sliceExpressions name the slice of a row of the flow's result, and of a row of its target.
func (f *flow) sliceExpressions(clones []object.Object) (source, target cqn.Expr, note string) {
	if len(clones) == 0 {
		return cqn.String(allRows), cqn.String(allRows), "No chain with partitions of " + f.name + " was found, so all rows count as one slice. Name it with --chain, or the project with -f."
	}
	loaded := f.loadedColumns()
	sides := [2][]cqn.Expr{{cqn.Word("case")}, {cqn.Word("case")}}
	for _, clone := range clones {
		filters := f.filtersOf(clone)
		for side := range sides {
			condition, found := loaded.rewrite(filters, side)
			if !found {
				return cqn.String(allRows), cqn.String(allRows), "The filter of " + clone.Name + " is not on columns that " + f.name + " loads into " + f.targetTable + ", so all rows count as one slice."
			}
			sides[side] = append(append(append(sides[side], cqn.Word("when")), condition...), cqn.Word("then"), cqn.String(clone.Name))
		}
	}
	rest := []cqn.Expr{cqn.Word("else"), cqn.String(noSlice), cqn.Word("end")}
	return cqn.Group(append(sides[0], rest...)...), cqn.Group(append(sides[1], rest...)...), ""
}
