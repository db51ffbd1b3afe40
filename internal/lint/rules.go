package lint

// origin is who made an object, from the most to the least strictly checked.
type origin uint8

const (
	authored origin = iota // dspgen wrote its logic
	handMade               // the user's own object
	cloned                 // a copy of the user's flow, or something that dspgen generated in an earlier run
	nobody
)

// rule is a stable code, and the first origin for which it is only a warning. A flow that already
// runs in a tenant must not be refused for what is a risk rather than a certain failure.
type rule struct {
	code      string
	warnsFrom origin
}

// The rules. docs/lint.md explains each, and a test holds it to this file.
var (
	deltaSourceMissing   = rule{"delta-source-missing", nobody}
	deltaSourceView      = rule{"delta-source-view", nobody}
	deltaSourcesMany     = rule{"delta-sources-many", nobody}
	deltaTargetMissing   = rule{"delta-target-missing", nobody}
	deltaTruncate        = rule{"delta-truncate", nobody}
	deltaChangeUnmapped  = rule{"delta-change-unmapped", handMade}
	deltaDateCalculated  = rule{"delta-date-calculated", nobody}
	deltaJoin            = rule{"delta-join-loses-deletes", authored}
	deltaTooComplex      = rule{"delta-too-complex", handMade}
	deltaChangeKey       = rule{"delta-change-key", nobody}
	deltaKeyMissing      = rule{"delta-key-missing", nobody}
	deltaCaptureChanged  = rule{"delta-capture-changed", nobody}
	deltaDataFlowTarget  = rule{"delta-data-flow-target", nobody}
	flowUnfinished       = rule{"flow-unfinished", authored}
	targetNotLocal       = rule{"target-not-local", nobody}
	columnMissing        = rule{"mapping-column-missing", nobody}
	columnMappedTwice    = rule{"mapping-twice", nobody}
	keyUnmapped          = rule{"mapping-key-unmapped", nobody}
	notNullUnmapped      = rule{"mapping-not-null-unmapped", nobody}
	typeCut              = rule{"mapping-type-cut", cloned}
	typeClash            = rule{"mapping-type-clash", cloned}
	typeConverted        = rule{"mapping-type-converted", authored}
	rerunDoubles         = rule{"rerun-doubles-rows", handMade}
	rerunAppends         = rule{"rerun-appends", authored}
	sqlDisagrees         = rule{"sql-disagrees", nobody}
	sqlWithoutTree       = rule{"sql-without-tree", nobody}
	nameCharacters       = rule{"name-characters", handMade}
	nameTooLong          = rule{"name-too-long", nobody}
	businessNameRepeated = rule{"business-name-repeated", nobody}
	chainDangles         = rule{"chain-link-dangles", nobody}
	chainJoins           = rule{"chain-links-join", nobody}
	chainUnconnected     = rule{"chain-task-unconnected", nobody}
	chainCycle           = rule{"chain-cycle", nobody}
	chainErases          = rule{"chain-erases-rows", nobody}
	pythonNoTransform    = rule{"python-transform-missing", nobody}
	pythonImport         = rule{"python-import", nobody}
	pythonBuiltin        = rule{"python-builtin", handMade}
)

// asWarning is the rule for a case in which it cannot be sure.
func (r rule) asWarning() rule { return rule{r.code, authored} }
