// Package starter writes the files of a new project.
package starter

import (
	"cmp"
	_ "embed" // for the project file
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dspgen/generator"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/project"
)

const workbookFile = "flows.xlsx"

//go:embed dspgen.yaml
var projectText string

// Report is what Write has written.
type Report struct {
	Project  string `json:"project"`
	Workbook string `json:"workbook"`
	Name     string `json:"name"`
	Tables   int    `json:"tables"`
}

// Check refuses a folder that has one of the files already, or cannot hold them.
func Check(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return problem.Place(dir).Errorf("is a file; name a folder")
	}
	var problems problem.List
	for _, name := range []string{project.DefaultFile, workbookFile} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			problems.Add(problem.Place(path).Errorf("is there already, and init never overwrites; name another folder, or move the file away"))
		}
	}
	return problems.Err()
}

// Write writes a commented project and its workbook, both or neither. An empty name is taken from the folder's.
func Write(dir, name, space string, catalog *object.Catalog) (Report, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Report{}, err
	}
	lists, err := listsOf(catalog)
	if err != nil {
		return Report{}, err
	}
	book, err := workbook(lists)
	if err != nil {
		return Report{}, err
	}
	report := Report{
		Project: filepath.Join(dir, project.DefaultFile), Workbook: filepath.Join(dir, workbookFile),
		Name: cmp.Or(name, generator.Name(object.TaskChain, filepath.Base(absolute), "")), Tables: len(lists.tables),
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return report, problem.Place(dir).Errorf("cannot be made: %w", errors.Unwrap(err))
	}
	if err := create(report.Workbook, book); err != nil {
		return report, err
	}
	if err := create(report.Project, projectFile(report.Name, space)); err != nil {
		return report, cmp.Or(os.Remove(report.Workbook), err)
	}
	return report, nil
}

func projectFile(name, space string) []byte {
	quote := func(text string) string { return string(jsontext.String(strings.ReplaceAll(text, "${", "$${"))) }
	spaceLine := "# space: SALES"
	if space != "" {
		spaceLine = "space: " + quote(space)
	}
	return []byte(strings.NewReplacer("<name>", quote(name), "<space>", spaceLine).Replace(projectText))
}

func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if failure, isPath := errors.AsType[*fs.PathError](err); isPath {
		return problem.Place(path).Errorf("cannot be created: %w", failure.Err)
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
