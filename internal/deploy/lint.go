package deploy

import (
	"slices"

	"dspgen/internal/lint"
)

// lint checks the wanted objects. Only findings in those that the plan writes are shown, or stop it.
func (p *planner) lint() error {
	var deployed lint.Deployed
	if p.inventory != nil {
		deployed = p.inventory
	}
	if !p.writesAnywhere() {
		return nil
	}
	findings, err := lint.Check(p.Result, p.Catalog, deployed)
	isWritten := func(name string) bool { return p.byName[name] != nil && p.byName[name].Action != Unchanged }
	findings = slices.DeleteFunc(findings, func(f lint.Finding) bool { return !isWritten(f.Object) && !slices.ContainsFunc(f.Others, isWritten) })
	p.Warnings = findings.Of(lint.Warning)
	p.refusals.Add(findings.Err())
	return err
}

func (p *Plan) writesAnywhere() bool { return p.Writes() || p.Count(Write) > 0 }
