package main

import (
	"strings"

	"github.com/spf13/cobra"

	"dspgen/internal/deploy"
	"dspgen/internal/object"
	"dspgen/internal/problem"
	"dspgen/internal/terminal"
)

type pullReport struct {
	Out     string       `json:"out"`
	Objects []pulledFile `json:"objects"`
	Outside []string     `json:"outside,omitempty"`
}

type pulledFile struct {
	Type object.Type `json:"type"`
	Name string      `json:"name"`
	File string      `json:"file"`
}

func newPullCommand(a *app) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "pull --out DIR [NAME...]",
		Short: "Copy objects from a space to a folder",
		Long: `Pull writes the named objects and all that they depend on, or else the whole
space, as DIR/<type>/<NAME>.json. The same objects give the same bytes, so the
folder suits git. It also serves push, --from and --sandbox.`,
		Example: `  dspgen pull --space DEV --out objects TF_SALES
  dspgen pull --space DEV --out snapshot`,
		RunE: func(cmd *cobra.Command, names []string) error {
			inventory, err := a.openInventory(cmd.Context())
			if err != nil {
				return err
			}
			a.err.Status("reading")
			pulled, err := deploy.Pull(inventory, names)
			if err == nil {
				err = object.Write(out, pulled.Objects)
			}
			if err != nil {
				return err
			}
			report := pullReport{Out: out, Objects: []pulledFile{}, Outside: pulled.Outside}
			for _, o := range pulled.Objects {
				report.Objects = append(report.Objects, pulledFile{o.Type, o.Name, object.File(out, o.Type, o.Name)})
			}
			return a.report(report, report.print)
		},
	}
	a.addSpaceFlags(cmd)
	a.addJSONFlag(cmd)
	addOutFlag(cmd, &out)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (r pullReport) print(out *terminal.Stream) {
	rows := make([]terminal.Row, len(r.Objects))
	for i, o := range r.Objects {
		rows[i].Cells = []string{o.Name, o.Type.Noun()}
	}
	out.Table(nil, rows)
	if len(r.Outside) > 0 {
		out.Paragraph(terminal.Cyan, "note: ", "Not pulled, and needed wherever these objects go: "+strings.Join(r.Outside, ", ")+".")
	}
	out.Line(terminal.Plain, "%s written to %s", problem.Count(len(r.Objects), "object"), r.Out)
}
