package partition

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
)

// column is something to split on, as each branch of the flow's query computes it.
type column struct {
	slicing.Column
	// output is false for a source column that the transform does not put out.
	output bool
	values []*cqn.Node
	// operands are what the filter of each branch compares.
	operands []cqn.Expr
	// key tells that all rows for one key of the target have the same value.
	key bool
	lineage
}

// errNoColumn is in the error for a name that the flow does not have.
var errNoColumn = errors.New("is not a column of")

// columnNames lists the output columns, then the source columns that have other names.
func (f *flow) columnNames() []string {
	names := cqn.FieldNames(f.Input.Entity.Columns)
	if f.Input.Entity.Script != "" {
		return names
	}
	seen := map[string]bool{}
	for _, name := range names {
		seen[name] = true
	}
	for _, input := range f.branches[0].Inputs {
		for _, field := range input.Fields {
			if !seen[field.Name] {
				seen[field.Name], names = true, append(names, field.Name)
			}
		}
	}
	return names
}

// find gives an output column of that name, else a source column.
func (f *flow) find(name string) (*column, error) {
	position := slices.IndexFunc(f.Input.Entity.Columns, func(field cqn.Field) bool { return field.Name == name })
	switch {
	case position >= 0:
		return f.findOutput(position)
	case f.Input.Entity.Script != "":
		return nil, f.noColumn(name)
	}
	c := &column{Column: slicing.Column{Name: name}}
	for i, branch := range f.branches {
		value, err := f.findInSources(branch, name)
		if i > 0 && errors.Is(err, errNoColumn) {
			err = fmt.Errorf("it is no output column, and SELECT %d has no source column of that name", i+1)
		}
		if err != nil {
			return nil, err
		}
		c.values, c.operands = append(c.values, value), append(c.operands, *value.Token)
	}
	if len(f.branches) == 1 {
		// One column has one name, however it was asked for, since flows are named after it.
		for _, output := range f.query.Columns {
			if _, declared := cqn.FindField(f.Input.Entity.Columns, output.Name); declared && output.Node.Same(c.values[0]) {
				return f.find(output.Name)
			}
		}
		bare := c.values[0].Binding.Name
		if _, err := f.findInSources(f.query, bare); err == nil && f.query.Position(bare) < 0 {
			c.Name = bare
		}
	}
	return c, f.settleType(c, cqn.Type{})
}

func (f *flow) findOutput(declaredAt int) (*column, error) {
	declared := f.Input.Entity.Columns[declaredAt]
	c, name := &column{Column: slicing.Column{Name: declared.Name}, output: true}, declared.Name
	if f.returned != nil {
		if declaredAt >= len(f.returned) || !strings.EqualFold(f.returned[declaredAt], name) {
			return nil, fmt.Errorf("column %d of the script's RETURN has another name; add AS %s there", declaredAt+1, cqn.QuoteName(name))
		}
		name = f.returned[declaredAt]
	}
	position := f.query.Position(name)
	switch {
	case len(f.branches) > 1 && f.query.Open:
		return nil, fmt.Errorf("a * hides which column it is in each SELECT; %s", addDefinitions)
	case position < 0 && f.query.Open:
		value := &cqn.Node{Op: cqn.OpColumn, Token: new(cqn.Ref(name))}
		if len(f.query.Inputs) == 1 {
			value = f.query.Inputs[0].Column(name, false)
		}
		c.values, c.operands = []*cqn.Node{value}, []cqn.Expr{*value.Token}
		return c, f.settleType(c, declared.Type)
	}
	for _, branch := range f.branches {
		if position < 0 || position >= len(branch.Columns) {
			return nil, fmt.Errorf("the query does not yield it; %s", saveAgain)
		}
		output := branch.Columns[position]
		if containsToken([]cqn.Expr{output.Expr}, func(e *cqn.Expr) bool { return e.Kind == cqn.KindFunc && e.Text == unreadable }) {
			return nil, errors.New("its expression has syntax that dspgen does not know")
		}
		c.values, c.operands = append(c.values, output.Node), append(c.operands, output.Expr)
	}
	return c, f.settleType(c, declared.Type)
}

// findInSources reads COLUMN or ALIAS.COLUMN. Both parts may have dots of their own.
func (f *flow) findInSources(in *cqn.Resolved, name string) (*cqn.Node, error) {
	var found []*cqn.Node
	var spellings []string
	for _, input := range in.Inputs {
		alias := input.Source.Alias()
		bare, qualified := strings.CutPrefix(name, alias+".")
		value := input.Column(bare, len(in.Inputs) > 1)
		if value != nil && (qualified || value.Binding.Index >= 0) {
			found, spellings = append(found, value), append(spellings, alias+"."+bare)
		}
	}
	switch len(found) {
	case 0:
		return nil, f.noColumn(name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("several sources have it; write %s", strings.Join(spellings, " or "))
}

func (f *flow) noColumn(name string) error {
	return problem.New("%q %w %s%s", name, errNoColumn, f.name, problem.DidYouMean(name, f.columnNames()))
}

// settleType finds the one type that all branches compare in. Slices only fit together in that type:
// as numbers, '01' and '1' take the same rows. A branch that is not known to have it gets a CAST.
func (f *flow) settleType(c *column, declared cqn.Type) error {
	var actual cqn.Type
	mixed := false
	for _, value := range c.values {
		value.Type = f.typeThroughViews(value)
		switch {
		case value.Type.Name == "":
		case actual.Name == "":
			actual = value.Type
		case value.Type.Family() != actual.Family() && !keepsDuplicates(f.query):
			return fmt.Errorf("it is %s in one SELECT and %s in another, and the set operation compares them; CAST both to one type", actual, value.Type)
		default:
			mixed = mixed || value.Type.Family() != actual.Family()
			actual = cmp.Or(cqn.CommonType(actual, value.Type), actual)
		}
	}
	plain := len(c.values) == 1 && c.values[0].Op == cqn.OpColumn
	c.Type = cmp.Or(actual, declared)
	if declared.Name != "" && (mixed || !plain && declared.Family() == actual.Family()) {
		c.Type = declared
	}
	if c.Type.Name == "" {
		return fmt.Errorf("its type is not known; %s", addDefinitions)
	}
	for i, value := range c.values {
		// The editor copies a plain column's type from its source, so that needs no definition.
		copied := plain && value.Type.Name == "" && f.Input.Entity.Script == ""
		if value.Type.Family() != c.Type.Family() && !copied {
			c.operands[i] = castTo(c.operands[i], c.Type)
		}
	}
	return nil
}

// typeThroughViews looks below a view that leaves its columns' types to its query, as some exports do.
func (f *flow) typeThroughViews(value *cqn.Node) cqn.Type {
	for seen := map[*cqn.Node]bool{}; value.Type.Name == "" && value.Binding != nil && !seen[value]; {
		seen[value] = true
		if below := f.tracer.below(value.Binding.Input); below != nil && below.Position(value.Binding.Name) >= 0 {
			value = below.Columns[below.Position(value.Binding.Name)].Node
		}
	}
	return value.Type
}

func castTo(operand cqn.Expr, to cqn.Type) cqn.Expr {
	if to.Family() == cqn.FamilyText {
		to = cqn.Type{Name: "cds.String", Length: cqn.MaxTextLength} // cuts no value
	}
	if operand.Cast != nil {
		operand = cqn.Group(operand)
	}
	operand.Cast = &to
	return operand
}

// origins gives the columns of tables and views that the column is made of, in any branch.
func (c *column) origins() []cqn.Origin {
	var origins []cqn.Origin
	for _, value := range c.values {
		origins = append(origins, value.Origins()...)
	}
	return origins
}

// neverNull trusts only what the database enforces: a flag on a view's column proves nothing.
func (f *flow) neverNull(c *column) bool {
	makesNulls := func(word string) bool { return word == "ROLLUP" || word == "CUBE" || word == "SETS" }
	if slices.ContainsFunc(c.values, func(value *cqn.Node) bool { return !value.NotNull }) || slices.ContainsFunc(f.words, makesNulls) {
		return false
	}
	return !slices.ContainsFunc(c.origins(), func(origin cqn.Origin) bool {
		if origin.Input == nil || origin.Computed || origin.NullSupplying || !f.sources.isLocalTable(origin.Input.Source.Name) {
			return true
		}
		field, _ := cqn.FindField(origin.Input.Fields, origin.Column)
		return !field.Key && (f.Delta || !field.NotNull) // a delete may carry nothing but keys
	})
}
