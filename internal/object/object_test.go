package object_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

func table(name string) object.Object {
	body := jsontext.Of(name, jsontext.Raw(`{"kind":"entity","elements":{}}`))
	return object.Object{Type: object.LocalTable, Name: name, JSON: jsontext.Of("definitions", body.Raw()).Raw()}
}

func TestAnyNameStaysInItsFolderAndComesBack(t *testing.T) {
	names := []string{"../../up", `..\..\up`, "/BIC/ZX", "C:x", "CON", "nul.x", "COM1", "aux ", "CONIN$", ".", "..", "a%2Fb", "a/b", "2024", "-1", ":x", "@a", "a.b", "a*#|?", "tab\t"}
	parent := t.TempDir()
	dir := filepath.Join(parent, "out")
	var objects []object.Object
	for _, name := range names {
		labelled, err := table(name).With(object.LabelKey, jsontext.String("of "+name))
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, labelled)
	}
	if err := object.Write(dir, objects); err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(filepath.Join(dir, "local-tables"))
	if beside, _ := os.ReadDir(parent); len(files) != len(names) || len(beside) != 1 {
		t.Fatalf("%d files in the folder and %d entries beside it", len(files), len(beside))
	}
	for _, file := range files {
		stem, _, _ := strings.Cut(strings.ToUpper(file.Name()), ".")
		if strings.ContainsAny(file.Name(), `<>:"\|?*`+"\t") || slices.Contains([]string{"CON", "NUL", "COM1", "AUX ", "CONIN$"}, stem) {
			t.Errorf("Windows cannot hold %q", file.Name())
		}
	}
	read := fixture.Objects(t, dir)
	for _, o := range read {
		if !slices.Contains(names, o.Name) || o.Label() != "of "+o.Name {
			t.Errorf("read %q with the label %q", o.Name, o.Label())
		}
	}
	if len(read) != len(names) {
		t.Errorf("read %d objects, want %d", len(read), len(names))
	}
}

func TestNamesThatDifferInCaseAreRefusedBeforeAnyWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	err := object.Write(dir, []object.Object{table("Other"), table("Sales"), table("SALES")})
	if _, statErr := os.Stat(dir); !problem.Is(err) || statErr == nil {
		t.Errorf("got %v, and the folder gives %v", err, statErr)
	}
	for i, name := range []string{"Sales", "Sales", "SALES"} {
		if err := object.Write(dir, []object.Object{table(name)}); problem.Is(err) != (name == "SALES") {
			t.Errorf("write %d, of %s, gave %v", i+1, name, err)
		}
	}
}

func TestParseTakesFilesAsWindowsSavesThem(t *testing.T) {
	text := strings.ReplaceAll(string(table("Ä").Pretty()), "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		if objects, err := object.Parse([]byte(saved)); err != nil || objects[0].Name != "Ä" || objects[0].JSON[0] != '{' {
			t.Errorf("got %v, %v", objects, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"definitions\": {,}\n}":       "line 2 is not valid JSON",
		`{"a": 1}`:                         "holds no table",
		``:                                 "not valid JSON",
		strings.Repeat("[", 5_000_000):     "nested more than",
		`{"transformationflows":{"X": 1}}`: "holds no table",
	} {
		if _, err := object.Parse([]byte(text)); !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestADeltaCaptureTableIsOneObject(t *testing.T) {
	objects := fixture.Objects(t, fixture.Export(t, "local-tables", "delta-sales-order.json"))
	if len(objects) != 1 || objects[0].Type != object.LocalTable {
		t.Fatalf("got %d objects", len(objects))
	}
	changes, err := object.NewCatalog(nil, objects...).Entity(objects[0].Name + object.DeltaSuffix)
	if err != nil || changes.Object != objects[0].Name || *changes.Changes != (object.ChangeColumns{Type: "Change_Type", Date: "Change_Date"}) {
		t.Errorf("got %+v, %v", changes, err)
	}
}

func TestEveryRealTreeDecodesAndEncodesToTheSameQuery(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(fixture.Export(t), "*-views", "*.json"))
	trees := 0
	for _, file := range files {
		for _, o := range fixture.Objects(t, file) {
			entity := o.Entities()[0]
			if o.Type != object.View || !entity.Tree.Exists() {
				continue
			}
			query, err := entity.Query()
			if err != nil {
				t.Fatalf("%s: %v", o.Name, err)
			}
			if again, err := cqn.Decode(gjson.ParseBytes(query.JSON())); err != nil || again.SQL() != query.SQL() {
				t.Errorf("%s changed in encoding: %v", o.Name, err)
			}
			if got, want := slices.Sorted(slices.Values(o.Dependencies())), slices.Sorted(slices.Values(query.SourceNames())); !slices.Equal(got, want) {
				t.Errorf("%s depends on %v, and reads %v", o.Name, got, want)
			}
			trees++
		}
	}
	if trees < 20 {
		t.Errorf("only %d trees were found", trees)
	}
}
