package dataflow

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"dspgen/internal/hanasql"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
)

// withTemplate deploys a flow of the user's that empties and fills THEIRS, with a setting that we do not know.
func withTemplate(t *testing.T, spec Spec) *world {
	w := newWorld(t)
	spec.Name, spec.Source, spec.Target, spec.Mode = "MODEL", sales, "THEIRS", "truncate"
	made := must(Generate(environment(w.objects), []Spec{spec}))
	model := must(find(made, "MODEL").With("contents.processes.target1.metadata.config.unheardOf", jsontext.Raw("1.50")))
	model = must(must(model.With(object.LabelKey, jsontext.String("Model"))).With("_meta", jsontext.Raw(`{"folder": 1}`)))
	for _, o := range []object.Object{find(made, "THEIRS").Object, model} {
		w.check(w.box.Create(t.Context(), o))
		w.objects = append(w.objects, o)
	}
	return w
}

func TestCloneGetsItsOwnSourceTargetAndDefaults(t *testing.T) {
	w := withTemplate(t, Spec{Columns: []string{"DOC", "KUNNR || :TAG AS TAG"}, Parameters: map[string]string{"TAG": "old"}})
	result := w.deploy(Spec{Template: "MODEL", Source: []string{"ARCHIVE"}, Target: "T", Parameters: map[string]string{"tag": "new"}})
	w.run("DF_T", "DF_T", "MODEL")
	w.want("T", "9 Bnew")
	w.want("THEIRS", "1 Aold, 2 Bold, 3 Aold, 4 -")
	clone := find(result, "DF_T")
	if !clone.Cloned || !bytes.Contains(clone.JSON, []byte(`"unheardOf":1.50`)) || !slices.Equal(clone.Dependencies(), []string{"ARCHIVE", "T"}) {
		t.Errorf("the clone is %s", clone.JSON)
	}
	for _, left := range []string{"MODEL", "SALES", "THEIRS", "_meta"} {
		if bytes.Contains(clone.JSON, []byte(left)) {
			t.Errorf("the clone still has %s", left)
		}
	}
}

func TestCloneDoesNotEmptyTheUsersTableUnasked(t *testing.T) {
	w := withTemplate(t, Spec{Columns: amounts})
	w.deploy(Spec{Template: "MODEL", ReplaceSources: map[string]string{"SALES": "ARCHIVE"}, Target: "KEYED"}, Spec{Template: "MODEL", Target: "T"})
	w.run("DF_KEYED", "DF_T")
	w.want("KEYED", "1 99.00, 7 70.00, 9 5.00")

	w.check(w.box.DeleteRows(t.Context(), "SALES", []string{"DOC"}, must(w.box.Rows(t.Context(), "SALES")).Rows[0][:1]))
	w.run("DF_T")
	w.want("T", "2 20.50, 3 30.00, 4 -") // our own table is replaced, as the template's is
}

func TestCloneTakesAnotherScript(t *testing.T) {
	w := withTemplate(t, Spec{Python: &Python{File: "net.py"}})
	graph := must(find(w.deploy(Spec{Template: "MODEL", Target: "T", Python: &Python{File: "other.py"}}), "DF_T").Graph())
	if script := graph.StepsOf(object.DataScript)[0].Script(); script != files["other.py"] {
		t.Errorf("the script is %q", script)
	}
}

func TestTemplateRefusals(t *testing.T) {
	w := withTemplate(t, Spec{Columns: amounts})
	wide := table("WIDER", "DOC* BIGINT", "BUKRS NVARCHAR(4)", "KUNNR NVARCHAR(10)", "AMOUNT DECIMAL(15,2)").Generate().Object
	for says, spec := range map[string]Spec{
		"is a local table, not a data flow": {Template: "SALES"},
		"would replace its template":        {Name: "MODEL"},
		"brings its own logic":              {Filter: "DOC = 1"},
		`"DOC", which CUSTOMER lacks`:       {Source: []string{"CUSTOMER"}},
		`"DOC" is Integer64 in WIDER`:       {Source: []string{"WIDER"}},
		`does not read "SALE"; did you`:     {ReplaceSources: map[string]string{"SALE": "ARCHIVE"}},
		"has no parameter YEAR":             {Parameters: map[string]string{"YEAR": "2024"}},
		"MODEL has 0 scripts":               {Python: &Python{File: "net.py"}},
	} {
		if spec.Target = "T"; spec.Template == "" {
			spec.Template = "MODEL"
		}
		if _, err := Generate(environment(append(w.objects, wide)), []Spec{spec}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestWhatCouldChangeTheRowsMakesAFlowOpaque(t *testing.T) {
	flow := find(must(Generate(environment(tables()), []Spec{{Source: sales, Target: "T"}})), "DF_T").Object
	const projection = "contents.processes.projection1."
	for _, edit := range [][2]string{
		{projection + "metadata.config.filter", `"\"DOC\" > 1"`},
		{projection + "component", `"com.sap.dataflow.aggregation"`},
		{projection + "metadata.config.attributeMappings.0.expression", `"${UNSET}"`},
		{"contents.connections.0.src.process", `"projection1"`},
		{"contents.connections", `[]`},
	} {
		if _, err := must(must(flow.With(edit[0], []byte(edit[1]))).Graph()).Query(hanasql.ParseExpr); !errors.Is(err, object.ErrOpaque) {
			t.Errorf("with %s as %s: got %v", edit[0], edit[1], err)
		}
	}
}
