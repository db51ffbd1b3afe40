package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dspgen/internal/cqn"
)

// Schema is what the engine needs in a new database: the columns that each table was last stored with.
const Schema = "CREATE TABLE stored (name TEXT PRIMARY KEY, columns TEXT NOT NULL);"

// tickColumn says when each row was last written. No user's column can have its name.
const tickColumn = `"^$tick"`

// Table is a table that holds rows.
type Table struct {
	Name    string
	Columns []cqn.Field
	// ChangeType is set where deleted rows stay, marked in that column. ChangeDate may be set with it.
	ChangeType, ChangeDate string
}

// identifier quotes a name so that letter case counts, which it does not in SQLite.
func identifier(name string) string {
	var marked strings.Builder
	for _, r := range name {
		if r == '^' || unicode.IsLower(r) {
			marked.WriteByte('^')
		}
		marked.WriteRune(r)
	}
	return cqn.QuoteName(marked.String())
}

func (t *Table) identifier() string { return identifier("T:" + t.Name) }

func isDeleted(changeType string) string { return "(coalesce(" + changeType + ", '') IN ('D', 'M'))" }

// ensure makes the table, or carries its rows over where its definition has changed.
func (db *DB) ensure(t *Table) error {
	shape := make([]cqn.Field, len(t.Columns))
	for i, column := range t.Columns {
		shape[i] = cqn.Field{Name: column.Name, Type: column.Type, Key: column.Key}
	}
	wanted, err := json.Marshal(shape)
	if err != nil {
		return err
	}
	var stored string
	if err := db.Get("SELECT columns FROM stored WHERE name = ?", []any{t.Name}, &stored); err != nil || stored == string(wanted) {
		return err
	}
	if stored == "" {
		err = db.create(t.identifier(), t)
	} else if err = db.reshape(t, stored); err != nil {
		err = fmt.Errorf("the rows of %s do not fit its new definition: %w", t.Name, err)
	}
	if err != nil {
		return err
	}
	return db.Exec("REPLACE INTO stored VALUES (?, ?)", t.Name, string(wanted))
}

// create declares no types, so that SQLite converts nothing.
func (db *DB) create(name string, t *Table) error {
	columns := joinEach(cqn.FieldNames(t.Columns), identifier) + ", " + tickColumn
	if keys := cqn.KeyNames(t.Columns); len(keys) > 0 {
		columns += ", PRIMARY KEY (" + joinEach(keys, identifier) + ")"
	}
	return db.Exec("CREATE TABLE " + name + " (" + columns + ")")
}

func (db *DB) reshape(t *Table, stored string) error {
	var old []cqn.Field
	if err := json.Unmarshal([]byte(stored), &old); err != nil {
		return err
	}
	if err := db.create("reshaped", t); err != nil {
		return err
	}
	c := db.compiler(Env{})
	values := joinEach(t.Columns, func(column cqn.Field) string {
		if before, kept := cqn.FindField(old, column.Name); kept {
			return c.convert(operand{identifier(column.Name), before.Type}, column.Type, column.Name+": ")
		}
		return c.initial(column)
	})
	return c.run(func() error {
		return db.Exec(fmt.Sprintf("INSERT INTO reshaped SELECT %s, %s FROM %[3]s; DROP TABLE %[3]s; ALTER TABLE reshaped RENAME TO %[3]s",
			values, tickColumn, t.identifier()))
	})
}

// initial is the value of a column that a new row does not give.
func (c *compiler) initial(column cqn.Field) string {
	if column.Default == nil {
		return "NULL"
	}
	return c.convert(c.constant(*column.Default), column.Type, "")
}

func (db *DB) index(t *Table, column string) error {
	if keys := cqn.KeyNames(t.Columns); slices.Index(keys, column) == 0 {
		return nil
	}
	name := identifier(fmt.Sprintf("I:%d:%s:%s", len(t.Name), t.Name, column))
	return db.Exec("CREATE INDEX IF NOT EXISTS " + name + " ON " + t.identifier() + " (" + identifier(column) + ")")
}

// Drop removes a table's rows, and all trace of it.
func (db *DB) Drop(name string) error {
	table := Table{Name: name}
	if err := db.Exec("DROP TABLE IF EXISTS " + table.identifier()); err != nil {
		return err
	}
	return db.Exec("DELETE FROM stored WHERE name = ?", name)
}
