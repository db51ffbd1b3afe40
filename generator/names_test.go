package generator

import (
	"strings"
	"testing"

	"dspgen/internal/object"
)

// Deployed objects are found by these names and marks, so the values must never change.
func TestNamesAndMarksStayAsDeployed(t *testing.T) {
	long := strings.Repeat("TF_SALES_", 6)
	for got, want := range map[string]string{
		Name(object.TaskChain, "UC2_TF", "CHAIN"):       "UC2_TF_CHAIN",
		Name(object.View, "/BIC/AZSALES2", "V"):         "BIC_AZSALES2_V",
		Name(object.TaskChain, long+"A", "CHAIN"):       "TF_SALES_TF_SALES_TF_SALES_TF_SALES_T_2D6E9E_CHAIN",
		Name(object.TaskChain, long+"B", "CHAIN"):       "TF_SALES_TF_SALES_TF_SALES_TF_SALES_T_9DF7A5_CHAIN",
		FlowOwner("UC2_TF").Label("UC2_TF_CHAIN", "Hi"): "Hi [dspgen:8d84f38b8339]",
		ProjectOwner("sales").Label("TF_X", ""):         "[dspgen:f401d836c09c]",
		UnnamedOwner("sales").Label("TF_X", ""):         "[dspgen:aaae12e7dbd3]",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryNameIsLegal(t *testing.T) {
	for _, stem := range []string{"", "äöü", "../x", "a b.c", strings.Repeat("x", 500)} {
		if name := Name(object.TransformationFlow, stem, "REST_1234"); !IsLegalName(object.TransformationFlow, name) || !strings.HasSuffix(name, "_REST_1234") {
			t.Errorf("%q gave %q", stem, name)
		}
	}
}

func TestAMarkVerifiesForItsOwnerAndNameAlone(t *testing.T) {
	owner := FlowOwner("TF")
	label := owner.Label("TF_1", strings.Repeat("ä", 300))
	if !owner.Owns("TF_1", label) || len([]rune(label)) > maxLabel {
		t.Errorf("the label %q does not verify, or is too long", label)
	}
	if owner.Owns("TF_1_COPY", label) || FlowOwner("TF2").Owns("TF_1", label) || ProjectOwner("TF").Owns("TF_1", label) {
		t.Error("a copy or another owner verifies")
	}
	if again := owner.Label("TF_1", label); again != label {
		t.Errorf("marking twice gave %q", again)
	}
}
