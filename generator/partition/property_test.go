package partition

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
	"dspgen/internal/slicing"
)

// dice builds random flows. Every query that it builds yields the integers N and M, the text S and the date D.
type dice struct {
	*rand.Rand
	aliases int
}

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *dice) world(t failer) *world {
	integer, text := cqn.Type{Name: "cds.Integer"}, cqn.Type{Name: "cds.String", Length: 4}
	w := &world{rows: map[string][]sandbox.Row{}}
	for _, name := range []string{"A", "B"} {
		columns := []cqn.Field{{Name: "N", Type: integer, Key: true}, {Name: "M", Type: integer}, {Name: "S", Type: text}, {Name: "H", Type: integer}, {Name: "D", Type: cqn.Type{Name: "cds.Date"}}}
		w.objects = append(w.objects, generator.Table{Name: name, Columns: columns}.Generate().Object)
		for n := range 10 {
			if d.IntN(5) > 0 {
				w.rows[name] = append(w.rows[name], sandbox.RowOf(n-1, pick[any](d, nil, -1, 0, 1, 2, 5), pick[any](d, nil, "", "01", "1", "10", "5", "a'"), pick[any](d, nil, 1, 2),
					pick[any](d, nil, "2023-12-31", "2024-02-01", "2024-02-29")))
			}
		}
	}
	return w.view(t, "V", "SELECT A.N, B.M, A.S, B.H, B.D FROM B LEFT JOIN A ON A.N = B.M")
}

func (d *dice) source(depth int) (from, alias string) {
	d.aliases++
	alias = fmt.Sprint("X", d.aliases)
	if depth > 0 && d.IntN(3) == 0 {
		return "(" + d.query(depth-1) + ") " + alias, alias
	}
	return pick(d, "A ", "B ", "V ") + alias, alias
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
		if kind := pick(d, "INNER", "LEFT", "RIGHT", "FULL", "CROSS"); kind == "CROSS" {
			from += " CROSS JOIN " + joined
		} else {
			from += fmt.Sprintf(" %s JOIN %s ON %s.M = %s.%s", kind, joined, left, right, pick(d, "N", "M"))
		}
	}
	spell := func(forms ...string) string {
		return strings.NewReplacer("@", pick(d, left, right)+".", "#", left+".").Replace(pick(d, forms...))
	}
	n := spell("@N", "@N", "@M", "@N + #M", "COALESCE(@M, 0)")
	s := spell("@S", "@S", "@S", "LEFT(@S, 1)", "@S || 'x'", "CASE WHEN @M > 0 OR #N = 1 THEN 'p' END", "'5'")
	day := spell("@D", "@D", "ADD_DAYS(@D, 1)")
	m, distinct, tail := spell("@M", "@M", "@N", "(SELECT MAX(Q.M) FROM B Q WHERE Q.N = @N)"), "", ""
	where := spell("", "", " WHERE @M < 1 OR #S = '1' -- or\n", " where @M IS NOT NULL", " WHERE /* c */ @N IN (SELECT M FROM A) OR @N > 3")
	switch d.IntN(8) {
	case 0:
		distinct = "DISTINCT "
	case 1, 2:
		m, distinct = spell("SUM(@M)", "COUNT(*)", "MAX(@N)"), pick(d, "", "", "DISTINCT ")
		tail = " GROUP BY " + n + ", " + s + ", " + day + spell("", "", ", @M") + pick(d, "", " HAVING COUNT(*) < 3")
	case 3:
		by := pick(d, n, s, day, n+", "+s)
		m = pick(d, "COUNT(*) OVER (PARTITION BY "+by+")", "RANK() OVER (PARTITION BY "+by+spell(" ORDER BY @M)"))
	}
	return fmt.Sprintf("SELECT %s%s AS N, %s AS M, %s AS S, %s AS D FROM %s%s%s", distinct, n, m, s, day, from, where, tail)
}

// options gives a scheme of any kind, and the file that it reads.
func (d *dice) options() (options Options, file string) {
	options = Options{Column: pick(d, "N", "N", "S", "S", "M", "H", "D"), Lanes: d.IntN(3), NewestFirst: d.IntN(2) == 0}
	points, step, as := []string{"-1", "0", "1", "2", "5"}, "2", ""
	switch {
	case options.Column == "D":
		points, step = []string{"2023-12-31", "2024-01-01", "2024-02-01", "2024-02-29", "2024-03-01"}, pick(d, "month", "3week")
	case options.Column == "S" && d.IntN(4) == 0:
		points, as = []string{"1", "2", "5", "9", "10"}, "integer"
	case options.Column == "S":
		points = []string{"0", "1", "5", "6", "9"}
	}
	for len(points) > 3 {
		i := d.IntN(len(points))
		points = slices.Delete(points, i, i+1)
	}
	fromSheet := slicing.Scheme{Sheet: "s.csv", Pad: new(false)}
	switch d.IntN(8) {
	case 0:
		options.Scheme = slicing.Scheme{Values: points}
	case 1:
		options.Scheme = slicing.Scheme{Cuts: points[1:]}
	case 2:
		options.Scheme = slicing.Scheme{Ranges: []string{points[0] + ".." + points[1], points[2] + ".."}}
	case 3:
		options.Scheme = slicing.Scheme{Every: step, Between: points[1] + ".." + points[2], Cuts: points[:d.IntN(2)]}
	case 4:
		options.Scheme, file = slicing.Scheme{Histogram: "s.csv", Parts: 2, Pad: new(false)}, "Value,Count\n{0},3\n{1},1\n{2},2"
	case 5:
		options.Scheme, file = fromSheet, "Name,Sign,Option,Low,High\nA,I,BT,{0},{2}\n,E,EQ,{1},\nB,I,GT,{2},"
	case 6:
		options.Column, as, options.Scheme, file = "", "", fromSheet, "N,S\n1,\n2,5\n2,#\n3,'"
	case 7:
		options.Column, as, options.Scheme, file = "", "", fromSheet, "Name,Field,Option,Low\nA,S,CP,*1\n,N,GE,2\nB,S,CP,+"
	}
	options.As = as
	return options, strings.NewReplacer("{0}", points[0], "{1}", points[1], "{2}", points[2]).Replace(file)
}

var flowCount = flag.Int("flows", 200, "how many random flows to split")

func TestRandomFlowsKeepTheirRows(t *testing.T) {
	runs, refused, withRows := *flowCount, 0, 0
	for seed := range uint64(runs) {
		d := &dice{Rand: rand.New(rand.NewPCG(seed, 1))}
		w := d.world(t)
		flow := authored{sql: d.query(2)}
		switch d.IntN(8) {
		case 0:
			flow.graphical = true
		case 1:
			flow.script = "found = " + flow.sql + ";\nRETURN " + pick(d, ":found;", "SELECT DISTINCT n, m, s, d FROM :found;")
		case 2:
			flow.sql = "WITH W AS (" + flow.sql + ") SELECT N, M, S, D FROM W" + pick(d, "", " WHERE N != :P OR M = 0", " ORDER BY S")
			flow.parameters = []object.Parameter{{Name: "P", Default: new("1")}}
		}
		w = w.flow(t, flow)
		options, file := d.options()
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Logf("%+v\n%s\n%s\n%s", options, file, flow.sql, flow.script)
			known := w
			if d.IntN(4) == 0 {
				known = w.only("F")
			}
			env := generator.Env{Catalog: known.catalog(), ReadFile: func(string) ([]byte, error) { return []byte(file), nil }}
			result, err := Generate(env, Spec{Flow: "F", Options: options})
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
