package cqn

import (
	"fmt"
	"strings"
)

// Type is a CDS type, such as cds.String with a length.
type Type struct {
	Name      string `json:"type"`
	Length    int    `json:"length,omitempty"`
	Precision int    `json:"precision,omitempty"`
	Scale     int    `json:"scale,omitempty"`
}

// Field is a column of a table, or of a query's result.
type Field struct {
	Name    string `json:"name"`
	Label   string `json:"label,omitempty"`
	Type    Type   `json:"type"`
	Key     bool   `json:"key,omitempty"`
	NotNull bool   `json:"not_null,omitempty"`
	Default *Expr  `json:"-"`
}

// Family groups the types whose values compare alike.
type Family uint8

// The families. FamilyOther has spatial types, and those we do not know.
const (
	FamilyOther Family = iota
	FamilyText
	FamilyInteger
	FamilyDecimal
	FamilyFloat
	FamilyDate
	FamilyTime
	FamilyTimestamp
	FamilyBoolean
	FamilyBinary
)

type typeFacts struct {
	family Family
	sql    string
}

var knownTypes = map[string]typeFacts{
	"cds.String":            {FamilyText, "NVARCHAR"},
	"cds.LargeString":       {FamilyText, "NCLOB"},
	"cds.UUID":              {FamilyText, "NVARCHAR(36)"},
	"cds.hana.VARCHAR":      {FamilyText, "VARCHAR"},
	"cds.hana.NCHAR":        {FamilyText, "NCHAR"},
	"cds.hana.CHAR":         {FamilyText, "CHAR"},
	"cds.Integer":           {FamilyInteger, "INTEGER"},
	"cds.Integer64":         {FamilyInteger, "BIGINT"},
	"cds.hana.SMALLINT":     {FamilyInteger, "SMALLINT"},
	"cds.hana.TINYINT":      {FamilyInteger, "TINYINT"},
	"cds.Decimal":           {FamilyDecimal, "DECIMAL"},
	"cds.DecimalFloat":      {FamilyDecimal, "DECIMAL"},
	"cds.hana.SMALLDECIMAL": {FamilyDecimal, "SMALLDECIMAL"},
	"cds.Double":            {FamilyFloat, "DOUBLE"},
	"cds.hana.REAL":         {FamilyFloat, "REAL"},
	"cds.Date":              {FamilyDate, "DATE"},
	"cds.Time":              {FamilyTime, "TIME"},
	"cds.DateTime":          {FamilyTimestamp, "SECONDDATE"},
	"cds.Timestamp":         {FamilyTimestamp, "TIMESTAMP"},
	"cds.Boolean":           {FamilyBoolean, "BOOLEAN"},
	"cds.Binary":            {FamilyBinary, "VARBINARY"},
	"cds.hana.BINARY":       {FamilyBinary, "BINARY"},
	"cds.LargeBinary":       {FamilyBinary, "BLOB"},
	"cds.hana.ST_GEOMETRY":  {FamilyOther, "ST_GEOMETRY"},
	"cds.hana.ST_POINT":     {FamilyOther, "ST_POINT"},
}

// Family is the type's family.
func (t Type) Family() Family { return knownTypes[t.Name].family }

// String is the type as Datasphere's editor shows it: Decimal(15,2).
func (t Type) String() string { return strings.TrimPrefix(t.Name, "cds.") + t.size() }

// SQL is the type as HANA spells it: DECIMAL(15,2).
func (t Type) SQL() string {
	facts, known := knownTypes[t.Name]
	if !known {
		return strings.ToUpper(t.Name[strings.LastIndex(t.Name, ".")+1:]) + t.size()
	}
	return facts.sql + t.size()
}

func (t Type) size() string {
	switch {
	case t.Precision > 0:
		return fmt.Sprintf("(%d,%d)", t.Precision, t.Scale)
	case t.Length > 0 && t.Name != "cds.UUID":
		return fmt.Sprintf("(%d)", t.Length)
	}
	return ""
}

// FindField finds a field by its exact name.
func FindField(fields []Field, name string) (Field, bool) {
	for i := range fields {
		if fields[i].Name == name {
			return fields[i], true
		}
	}
	return Field{}, false
}

// FieldNames gives the names, in order.
func FieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}

// KeyNames gives the names of the key fields, in order.
func KeyNames(fields []Field) []string {
	var names []string
	for i := range fields {
		if fields[i].Key {
			names = append(names, fields[i].Name)
		}
	}
	return names
}
