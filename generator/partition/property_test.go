package partition

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
)

// dice builds random flows. Every query that it builds yields the integers N and M and the text S.
type dice struct {
	*rand.Rand
	aliases int
}

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *dice) world() *world {
	integer, text := cqn.Type{Name: "cds.Integer"}, cqn.Type{Name: "cds.String", Length: 4}
	w := &world{rows: map[string][]sandbox.Row{}}
	for _, name := range []string{"A", "B"} {
		columns := []cqn.Field{{Name: "N", Type: integer, Key: true}, {Name: "M", Type: integer}, {Name: "S", Type: text}, {Name: "H", Type: integer}}
		w.objects = append(w.objects, generator.Table{Name: name, Columns: columns}.Generate().Object)
		for n := range 10 {
			if d.IntN(5) > 0 {
				w.rows[name] = append(w.rows[name], sandbox.RowOf(n-1, pick[any](d, nil, -1, 0, 1, 2, 5), pick[any](d, nil, "", "01", "1", "10", "5", "a'"), pick[any](d, nil, 1, 2)))
			}
		}
	}
	return w
}

func (d *dice) source(depth int) (from, alias string) {
	d.aliases++
	alias = fmt.Sprint("X", d.aliases)
	if depth > 0 && d.IntN(3) == 0 {
		return "(" + d.query(depth-1) + ") " + alias, alias
	}
	return pick(d, "A ", "B ") + alias, alias
}

func (d *dice) query(depth int) string {
	query := d.selectOf(depth)
	for d.IntN(5) == 0 {
		query += pick(d, " UNION ALL ", "\nunion all\n", " UNION ", " EXCEPT ", " INTERSECT ") + d.selectOf(0)
	}
	return query
}

func (d *dice) selectOf(depth int) string {
	from, left := d.source(depth)
	right := left
	if d.IntN(3) == 0 {
		var joined string
		joined, right = d.source(depth)
		from += fmt.Sprintf(" %s JOIN %s ON %s.M = %s.%s", pick(d, "INNER", "LEFT", "RIGHT", "FULL"), joined, left, right, pick(d, "N", "M"))
	}
	spell := func(forms ...string) string {
		return strings.NewReplacer("@", pick(d, left, right)+".", "#", left+".").Replace(pick(d, forms...))
	}
	n := spell("@N", "@N", "@M", "@N + #M", "COALESCE(@M, 0)")
	s := spell("@S", "@S", "@S", "LEFT(@S, 1)", "@S || 'x'", "CASE WHEN @M > 0 OR #N = 1 THEN 'p' END", "'5'")
	m, distinct, tail := spell("@M", "@M", "@N", "(SELECT MAX(Q.M) FROM B Q WHERE Q.N = @N)"), "", ""
	where := spell("", "", " WHERE @M < 1 OR #S = '1' -- or\n", " where @M IS NOT NULL", " WHERE /* c */ @N IN (SELECT M FROM A) OR @N > 3")
	switch d.IntN(8) {
	case 0:
		distinct = "DISTINCT "
	case 1, 2:
		m, distinct = spell("SUM(@M)", "COUNT(*)", "MAX(@N)"), pick(d, "", "", "DISTINCT ")
		tail = " GROUP BY " + n + ", " + s + spell("", "", ", @M") + pick(d, "", " HAVING COUNT(*) < 3")
	case 3:
		by := pick(d, n, s, n+", "+s)
		m = pick(d, "COUNT(*) OVER (PARTITION BY "+by+")", "RANK() OVER (PARTITION BY "+by+spell(" ORDER BY @M)"))
	}
	return fmt.Sprintf("SELECT %s%s AS N, %s AS M, %s AS S FROM %s%s%s", distinct, n, m, s, from, where, tail)
}

func (d *dice) options() Options {
	options := Options{Column: pick(d, "N", "N", "S", "S", "M", "H"), Lanes: d.IntN(3), NewestFirst: d.IntN(2) == 0}
	points := []string{"-1", "0", "1", "2", "5"}
	if options.Column == "S" {
		points = []string{"0", "1", "5", "a", "p"}
		if d.IntN(4) == 0 {
			points, options.As = []string{"0", "1", "2", "5", "9"}, "integer"
		}
	}
	for len(points) > 3 {
		i := d.IntN(len(points))
		points = slices.Delete(points, i, i+1)
	}
	as := options.As
	options.Scheme = pick(d, slicing.Scheme{Values: points}, slicing.Scheme{Cuts: points[1:]}, slicing.Scheme{Ranges: []string{points[0] + ".." + points[1], points[2] + ".."}})
	options.As = as
	return options
}

func TestRandomFlowsKeepTheirRows(t *testing.T) {
	const runs = 150
	refused, withRows := 0, 0
	for seed := range uint64(runs) {
		d := &dice{Rand: rand.New(rand.NewPCG(seed, 1))}
		flow := authored{sql: d.query(2)}
		switch d.IntN(6) {
		case 0:
			flow.graphical = true
		case 1:
			flow.script = "found = " + flow.sql + ";\nRETURN " + pick(d, ":found;", "SELECT DISTINCT n, m, s FROM :found;")
		}
		w, options := d.world().flow(t, flow), d.options()
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Logf("%+v\n%s\n%s", options, flow.sql, flow.script)
			known := w
			if d.IntN(4) == 0 {
				known = w.only("F")
			}
			result, err := known.split("F", options)
			if problem.Is(err) {
				refused++
				wantParts(t, err.Error(), " would work")
				return
			}
			must(t, err)
			if w.keepsRows(t, result) > 0 {
				withRows++
			}
		})
	}
	if t.Logf("%d refused, %d with rows", refused, withRows); refused > runs/3 || withRows < runs/2 {
		t.Errorf("of %d flows, %d were refused and %d had rows; that proves too little", runs, refused, withRows)
	}
}
