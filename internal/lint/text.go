package lint

import (
	"strings"

	"dspgen/internal/hanasql"
	"dspgen/internal/object"
)

// checkText compares the SQL text of a view or transform with its tree. Where dspgen is the author, one was made from the other.
func checkText(s *subject, entity *object.Entity) {
	if s.origin == authored || strings.TrimSpace(entity.SQL) == "" || entity.Script != "" {
		return
	}
	if !entity.Tree.Exists() {
		s.report(sqlWithoutTree, "open it in Datasphere's editor and save it, or keep the SQL under `transformations:`",
			"it has SQL text and no query tree; Datasphere runs the tree, so it yields no rows")
		return
	}
	// What dspgen cannot read is no finding: HANA knows more syntax than we do.
	if tree, err := entity.Query(); err == nil {
		if difference, _ := hanasql.Disagreement(entity.SQL, tree); difference != "" {
			s.report(sqlDisagrees, "open it in Datasphere's editor, check the text and save it",
				"its SQL text and its query tree disagree (%s); the tree runs now, and the text after the next save", difference)
		}
	}
}
