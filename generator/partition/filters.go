package partition

import (
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

// filtersOf reads a clone's filter back, one for each branch. It gives none for a clone of other logic.
func (f *flow) filtersOf(clone object.Object) [][]cqn.Expr {
	cloned, err := clone.Flow()
	if err != nil {
		return nil
	}
	if f.Input.Entity.Script != "" {
		text, opens := strings.CutPrefix(cloned.Input.Entity.Script, f.text[0])
		text, closes := strings.CutSuffix(text, f.text[1])
		if filter, err := hanasql.ParseExpr(text); opens && closes && err == nil {
			return [][]cqn.Expr{filter}
		}
		return nil
	}
	query, err := cloned.Input.Entity.Query()
	if err != nil || len(query.Branches()) != len(f.branches) {
		return nil
	}
	var filters [][]cqn.Expr
	for i, branch := range query.Branches() {
		filter := branch.Where
		if len(f.branches[i].Query.Select.Where) > 0 {
			if len(filter) != 3 || !filter[1].IsWord("and") { // (old) AND (filter)
				return nil
			}
			filter = filter[2].Items
		}
		filters = append(filters, filter)
	}
	return filters
}

// loadedColumns gives, for what the branches compute, the column that holds it in the flow's result and in the target.
type loadedColumns map[string][2]cqn.Expr

func spelling(inEachBranch []cqn.Expr) string { return cqn.SQL(inEachBranch...) }

func (f *flow) loadedColumns() loadedColumns {
	loaded := loadedColumns{}
	for _, mapping := range slices.Backward(f.Mappings) {
		c, err := f.find(mapping.Source)
		field, known := cqn.FindField(f.target.Columns, mapping.Target)
		// A constant could not be told from the values that it is compared with.
		if err != nil || !known || !slices.ContainsFunc(c.operands, func(e cqn.Expr) bool { return e.Kind != cqn.KindValue || e.Text != c.operands[0].Text }) {
			continue
		}
		inResult, inTarget := cqn.Ref(mapping.Source), cqn.Ref(mapping.Target)
		if position := f.query.Position(mapping.Source); position < 0 || f.query.Columns[position].Type.Family() != c.Type.Family() {
			inResult = castTo(inResult, c.Type)
		}
		if field.Type.Family() != c.Type.Family() {
			inTarget = castTo(inTarget, c.Type)
		}
		loaded[spelling(c.operands)] = [2]cqn.Expr{inResult, inTarget}
	}
	return loaded
}

// rewrite gives the branches' filter on the columns of one side. The filters differ only in their operands, so they are read in step.
func (loaded loadedColumns) rewrite(filters [][]cqn.Expr, side int) (condition []cqn.Expr, found bool) {
	if len(filters) == 0 || slices.ContainsFunc(filters, func(filter []cqn.Expr) bool { return len(filter) != len(filters[0]) }) {
		return nil, false
	}
	for i, token := range filters[0] {
		tokens, items := make([]cqn.Expr, len(filters)), make([][]cqn.Expr, len(filters))
		for branch, filter := range filters {
			tokens[branch], items[branch] = filter[i], filter[i].Items
		}
		if columns, isColumn := loaded[spelling(tokens)]; isColumn {
			token = columns[side]
		} else if token.Kind == cqn.KindRef || token.Kind == cqn.KindSubquery || len(token.Named) > 0 {
			return nil, false
		} else if token.Items, found = loaded.rewrite(items, side); !found {
			return nil, false
		}
		condition = append(condition, token)
	}
	return condition, true
}
