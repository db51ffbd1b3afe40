package flows

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// wideSpace is a space of tables with 100 columns, which counts how it is read.
type wideSpace struct {
	tables map[string]object.Object
	reads  map[string]int
	rounds int
	err    error
}

func newWideSpace(tables, rows int) (*wideSpace, string) {
	columns := make([]cqn.Field, 100)
	for i := range columns {
		columns[i] = cqn.Field{Name: fmt.Sprint("COLUMN_", i), Type: cqn.Type{Name: "cds.String", Length: 20}, Key: i < 3}
	}
	s := &wideSpace{tables: map[string]object.Object{}, reads: map[string]int{}}
	for i := range tables {
		table := generator.Table{Name: fmt.Sprint("S", i), Columns: columns, DeltaCapture: i%4 == 0}.Generate()
		s.tables[table.Name] = table.Object
	}
	var sheet strings.Builder
	sheet.WriteString("Source;Target;Load;Filter\n")
	for i := range rows {
		fmt.Fprintf(&sheet, "S%d;T%d;%s;COLUMN_1 > '%[2]d'\n", i%tables, i, map[bool]string{true: "D", false: "F"}[i%tables%4 == 0])
	}
	return s, sheet.String()
}

func (s *wideSpace) Names(t object.Type) (names []string, _ error) {
	for name, table := range s.tables {
		if table.Type == t {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *wideSpace) Fetch(names []string) (found []object.Object, _ error) {
	s.rounds++
	for _, name := range names {
		if table, known := s.tables[name]; known {
			s.reads[name]++
			found = append(found, table)
		}
	}
	return found, s.err
}

func TestEachSourceIsReadOnceAndAllSideBySide(t *testing.T) {
	space, sheet := newWideSpace(8, 40)
	mustGenerate(t, object.NewCatalog(space), sheet, "")
	for name := range space.tables {
		if space.reads[name] != 1 {
			t.Errorf("%s was read %d times", name, space.reads[name])
		}
	}
	if space.rounds > 2 {
		t.Errorf("the space was asked in %d rounds", space.rounds)
	}
}

func TestATenantsFailureIsNotTheUsersMistake(t *testing.T) {
	space, sheet := newWideSpace(2, 2)
	space.err = errors.New("the tenant is down")
	if _, err := fromCSV(object.NewCatalog(space), sheet+"S0;X;Detla", ""); !errors.Is(err, space.err) || problem.Is(err) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkGenerate1000RowsOf100Columns(b *testing.B) {
	space, sheet := newWideSpace(1000, 1000)
	for _, mapped := range []int{0, 97} { // all but the keys
		var mappings strings.Builder
		for i := range 1000 * mapped {
			fmt.Fprintf(&mappings, "TF_T%d;COLUMN_%d;UPPER(COLUMN_%[2]d)\n", i/mapped, 3+i%mapped)
		}
		b.Run(fmt.Sprint("expressions=", mapped), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := fromCSV(object.NewCatalog(space), sheet, mappings.String()); err != nil || len(result.Objects) != 2001 {
					b.Fatal(len(result.Objects), err)
				}
			}
		})
	}
}
