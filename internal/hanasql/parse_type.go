package hanasql

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
)

// ParseType reads a type as HANA spells it, NVARCHAR(10), or as Datasphere's editor does, String(10).
func ParseType(text string) (cqn.Type, error) { return parse(text, (*parser).dataType) }

// typeNames gives the CDS type, without its prefix, of each spelling. HANA Cloud's VARCHAR and CHAR are NVARCHAR.
var typeNames = map[string]string{
	"NVARCHAR": "String", "VARCHAR": "String", "NCHAR": "String", "CHAR": "String", "STRING": "String", "UUID": "UUID",
	"NCLOB": "LargeString", "CLOB": "LargeString", "LARGESTRING": "LargeString",
	"TINYINT": "hana.TINYINT", "SMALLINT": "hana.SMALLINT", "INT": "Integer", "INTEGER": "Integer", "BIGINT": "Integer64", "INTEGER64": "Integer64",
	"DECIMAL": "Decimal", "DEC": "Decimal", "NUMERIC": "Decimal", "DECIMALFLOAT": "DecimalFloat", "SMALLDECIMAL": "hana.SMALLDECIMAL",
	"DOUBLE": "Double", "FLOAT": "Double", "REAL": "hana.REAL", "BOOLEAN": "Boolean",
	"DATE": "Date", "TIME": "Time", "SECONDDATE": "DateTime", "DATETIME": "DateTime", "TIMESTAMP": "Timestamp",
	"VARBINARY": "Binary", "BINARY": "Binary", "BLOB": "LargeBinary", "LARGEBINARY": "LargeBinary",
	"ST_GEOMETRY": "hana.ST_GEOMETRY", "ST_POINT": "hana.ST_POINT",
}

func (p *parser) dataType() cqn.Type {
	for p.peek().Is("cds", "hana") && p.ahead(1).Is(".") {
		p.next()
		p.next()
	}
	token := p.peek()
	spelling := strings.ToUpper(p.name("a type"))
	name, known := typeNames[spelling]
	if !known {
		advice := problem.DidYouMean(spelling, slices.Sorted(maps.Keys(typeNames)))
		p.failAt(token, "%q is not a type%s", token.Text, cmp.Or(advice, "; use one such as NVARCHAR(10), INTEGER, DECIMAL(15,2) or DATE"))
	}
	if spelling == "DOUBLE" {
		p.accept("PRECISION")
	}
	t := cqn.Type{Name: "cds." + name}
	switch sized := p.peek().Is("("); {
	case !sized && name == "Decimal":
		t.Name = "cds.DecimalFloat"
	case !sized:
	case name == "String":
		p.bracketed(func() { t.Length = p.size("length", 1, cqn.MaxTextLength) })
	case name == "Binary":
		p.bracketed(func() { t.Length = p.size("length", 1, cqn.MaxBinaryLength) })
	case name == "Decimal":
		p.bracketed(func() {
			if t.Precision = p.size("precision", 1, cqn.MaxPrecision); p.accept(",") {
				t.Scale = p.size("scale", 0, t.Precision)
			}
		})
	default:
		p.failAt(p.peek(), "%s has no size; remove the brackets", spelling)
	}
	return t
}

func (p *parser) size(what string, least, most int) int {
	token := p.next()
	size, err := strconv.Atoi(token.Text)
	if err != nil || token.Kind != Number || size < least || size > most {
		p.failAt(token, "the %s must be a number from %d to %d", what, least, most)
	}
	return size
}
