package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"dspgen/internal/cqn"
	"dspgen/internal/problem"
	"dspgen/internal/sandbox/engine"
	"dspgen/internal/userfile"
)

// DataDir is the folder of sample rows, within a sandbox or beside a project.
const DataDir = "data"

// sample is the content of a file of rows when it was last loaded.
type sample struct {
	Columns []string
	Rows    []Row
}

// LoadSamples takes each file in the folder as all that a source system now has for that table. What differs from
// the table's last file arrives as inserts, updates and deletes. A sandbox does this for its own DataDir before each run.
func (s *Sandbox) LoadSamples(ctx context.Context, dir string) error {
	return s.transact(ctx, engine.Write, func() error { return s.loadSamples(ctx, dir) })
}

// refresh takes in what the user has changed in the folder.
func (s *Sandbox) refresh(ctx context.Context) error {
	if err := s.shelf.scan(); err != nil || s.dir == "" {
		return err
	}
	return s.loadSamples(ctx, filepath.Join(s.dir, DataDir))
}

func (s *Sandbox) loadSamples(ctx context.Context, dir string) error {
	files, err := RowFiles(dir)
	if err != nil {
		return err
	}
	var problems problem.List
	paths := map[string]string{}
	for _, file := range files {
		table, err := s.storage(file.Table)
		switch {
		case err != nil:
		case paths[table.Name] != "":
			err = problem.New("has rows for the same table as %s; keep one of the two", paths[table.Name])
		default:
			paths[table.Name] = file.Path
			err = s.loadSample(ctx, file.Path, table)
		}
		problems.Add(problem.At(problem.Place(file.Path), err))
	}
	return problems.Err()
}

func (s *Sandbox) loadSample(ctx context.Context, path string, table *engine.Table) error {
	data, err := userfile.Read(path)
	if err != nil {
		return err
	}
	digest, loaded := fmt.Sprintf("%x", sha256.Sum256(data)), ""
	if err := s.db.Get("SELECT digest FROM sample WHERE name = ?", []any{table.Name}, &loaded); err != nil || loaded == digest {
		return err
	}
	rows, err := readSample(path, data, table)
	if err != nil {
		return err
	}
	var content []byte
	var before sample
	err = s.db.Get("SELECT content FROM sample WHERE name = ?", []any{table.Name}, &content)
	if err == nil && content != nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&before)
	}
	if err != nil {
		return err
	}
	var now bytes.Buffer
	if err := errors.Join(s.writeDifference(ctx, table.Name, before, rows), gob.NewEncoder(&now).Encode(sample{cqn.FieldNames(rows.Columns), rows.Rows})); err != nil {
		return err
	}
	return s.db.Exec("REPLACE INTO sample VALUES (?, ?, ?)", table.Name, digest, now.Bytes())
}

// writeDifference leaves rows alone that the edit did not touch, such as those that a flow wrote.
func (s *Sandbox) writeDifference(ctx context.Context, name string, before sample, now Table) error {
	writer, table, err := s.writer(name)
	if err != nil {
		return err
	}
	keys := cqn.KeyNames(table.Columns)
	old := Table{Rows: before.Rows}
	for _, name := range before.Columns {
		old.Columns = append(old.Columns, cqn.Field{Name: name})
	}
	oldKeys, newKeys := old.Pick(keys), now.Pick(keys)
	if len(keys) == 0 || len(oldKeys.Columns) < len(keys) { // nothing tells an update from another row
		if before.Rows != nil {
			err = writer.Empty(ctx)
		}
		return errors.Join(err, writer.Upsert(ctx, now))
	}
	newKeys.Rows = oldKeys.Without(newKeys).Rows
	if slices.Equal(before.Columns, cqn.FieldNames(now.Columns)) {
		now = now.Without(old)
	}
	return errors.Join(writer.Delete(ctx, newKeys, s.options.DeletesCarryKeysOnly), writer.Upsert(ctx, now))
}
