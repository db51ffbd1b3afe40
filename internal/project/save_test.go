package project

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"dspgen/generator/partition"
	"dspgen/internal/problem"
	"dspgen/internal/slicing"
	"dspgen/internal/userfile"
)

func byValues(values ...string) partition.Spec {
	return partition.Spec{Flow: "TF", Options: partition.Options{Scheme: slicing.Scheme{Values: values}}}
}

func TestSavingChangesOnlyTheEntry(t *testing.T) {
	const entry = "  - flow: TF\n    values: [\"0010\"]\n"
	for before, want := range map[string]string{
		"# mine\nversion: 1\n\nname: x":                                            "# mine\nversion: 1\n\nname: x\npartitions:\n" + entry,
		"version: 1\npartitions: [] # none yet\n\nname: x\n":                       "version: 1\npartitions: # none yet\n" + entry + "\nname: x\n",
		"version: 1\npartitions:\n  # - flow: EXAMPLE\n":                           "version: 1\npartitions:\n" + entry + "  # - flow: EXAMPLE\n",
		"partitions:\n  - {flow: A} # a\n\n# end\nversion: 1\n":                    "partitions:\n  - {flow: A} # a\n" + entry + "\n# end\nversion: 1\n",
		"partitions:\n  - flow: TF\n    cuts:\n      - 1\n  - flow: B\nversion: 1": "partitions:\n" + entry + "  - flow: B\nversion: 1\n",
		"version: 1\r\npartitions:\r\n- flow: A\r\n":                               "version: 1\r\npartitions:\r\n- flow: A\r\n- flow: TF\r\n  values: [\"0010\"]\r\n",
	} {
		file := filepath.Join(t.TempDir(), DefaultFile)
		if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := WithPartition(file, "S", byValues("0010")); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func TestALayoutThatCannotBeExtendedIsRefusedWithTheEntry(t *testing.T) {
	for _, before := range []string{"{version: 1}", "version: 1\npartitions: [{flow: A}]\n", "version: 1\npartitions:\n  - flow: A\n    column: |\n      X\n"} {
		file := filepath.Join(t.TempDir(), DefaultFile)
		if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := WithPartition(file, "", byValues("A")); !problem.Is(err) || !strings.Contains(err.Error(), "- flow: TF") {
			t.Errorf("%q gave %q, %v", before, got, err)
		}
	}
}

func TestWhatIsSavedLoadsAsItWasGiven(t *testing.T) {
	for _, name := range []string{"dspgen.yaml", "project.json"} {
		t.Chdir(t.TempDir())
		file := filepath.Join("team", name)
		spec := byValues("0010", "", "null", "a,b", "${HOME}", "$${X}", "x: #y", "<ä>", `"\`)
		spec.Column, spec.Sheet, spec.Pad, spec.Lanes, spec.Chain = "null", "slices.xlsx#Tab 1", new(false), 2, "0010"
		for _, saved := range []partition.Spec{byValues("old"), {Flow: "OTHER"}, spec} {
			text, err := WithPartition(file, "SALES", saved)
			if err == nil {
				err = userfile.Write(file, text)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		p, err := Load(file, environment)
		if err != nil {
			t.Fatal(err)
		}
		spec.Sheet, spec.Place = "../slices.xlsx#Tab 1", p.Partitions[0].Place
		if p.Space != "SALES" || len(p.Partitions) != 2 || !reflect.DeepEqual(p.Partitions[0], spec) {
			t.Errorf("%s loads as %+v", name, p)
		}
	}
}
