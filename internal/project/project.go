// Package project reads dspgen.yaml, and builds the objects that it asks for.
package project

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"dspgen/generator"
	"dspgen/generator/chains"
	"dspgen/generator/dataflow"
	"dspgen/generator/flows"
	"dspgen/generator/partition"
	"dspgen/generator/transform"
	"dspgen/generator/views"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

// DefaultFile is the project file that commands read where none is named.
const DefaultFile = "dspgen.yaml"

const formatVersion = 1

// Project is a project file.
type Project struct {
	Version  int               `json:"version" jsonschema:"enum=1" jsonschema_description:"The format of this file."`
	Name     string            `json:"name,omitempty" jsonschema_description:"Owns what the project generates. Without it, nothing is pruned or destroyed."`
	Space    string            `json:"space,omitempty" jsonschema_description:"The space to deploy to, unless --space or DSPGEN_SPACE names one."`
	Objects  string            `json:"objects,omitempty" jsonschema_description:"A folder or export of hand-made objects, deployed in the same plan."`
	MapSpace map[string]string `json:"map_space,omitempty" jsonschema_description:"Renames the spaces that sources are shared from, as in DEV: PROD."`

	Views []views.Spec `json:"views,omitempty" jsonschema_description:"SQL views over remote tables."`
	Flows []flows.Spec `json:"flows,omitempty" jsonschema_description:"Flows in bulk: sheets with one flow per row, or single flows written out."`

	Transformations []transform.Spec `json:"transformations,omitempty" jsonschema_description:"Steps in SQL or SQLScript, or from patterns. Each becomes a flow, and together they become one chain."`

	DataFlows []dataflow.Spec `json:"data_flows,omitempty" jsonschema_description:"Data flows, with or without Python."`

	Chains []chains.Spec `json:"chains,omitempty" jsonschema_description:"Task chains of flows, data flows, views to persist and other chains."`

	Partitions []partition.Spec `json:"partitions,omitempty" jsonschema_description:"Flows to split. The keys are the flags of dspgen partition."`

	path string
}

// Load reads a project file and reports all its mistakes at once. lookupEnv gives the values for ${VAR}.
func Load(path string, lookupEnv func(string) (string, bool)) (*Project, error) {
	root, err := readYAML(path)
	if errors.Is(err, fs.ErrNotExist) && path == DefaultFile {
		return nil, problem.New("there is no %s in this folder; name a project with -f, or start one with `dspgen init`", DefaultFile)
	}
	if err != nil {
		return nil, err
	}
	p := &Project{path: path}
	d := decoder{file: path, lookupEnv: lookupEnv}
	d.decode(root, p)
	if p.Version != formatVersion && (p.Version != 0 || len(d.problems) == 0) {
		return nil, problem.Place(path).Errorf("has version %d, and this dspgen reads version %d; write `version: %[2]d`, or update dspgen", p.Version, formatVersion)
	}
	return p, d.problems.Err()
}

// Title is the project's name, or else its file's stem.
func (p *Project) Title() string {
	if p.Name != "" {
		return p.Name
	}
	return strings.TrimSuffix(filepath.Base(p.path), filepath.Ext(p.path))
}

// Owner owns what the project generates.
func (p *Project) Owner() generator.Owner {
	if p.Name == "" {
		return generator.UnnamedOwner(p.Title())
	}
	return generator.ProjectOwner(p.Name)
}

// Path resolves a path that the file gives. Either slash works on every system, as teams share the file.
func (p *Project) Path(path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.path), path)
}

func (p *Project) readFile(path string) ([]byte, error) { return userfile.Read(p.Path(path)) }
