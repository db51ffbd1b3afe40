package flows

import (
	"dspgen/generator"
	"dspgen/generator/partition"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// deployedNames are what checkDeployed will ask the catalog for.
func (d *draft) deployedNames() []string {
	if d.name == "" || d.PartitionColumn != "" {
		return nil
	}
	if d.delta {
		return []string{d.name, partition.ChainName(d.name)}
	}
	return []string{partition.ChainName(d.name)}
}

// checkDeployed looks at what a flow without partitions takes over from the space. The plan does that for partitions.
func (b *builder) checkDeployed(d *draft, wanted object.Object) error {
	if _, elsewhere := b.env.Partitioned[d.name]; elsewhere {
		return nil
	}
	chain, found, err := b.env.Catalog.Find(partition.ChainName(d.name))
	if found && generator.FlowOwner(d.name).Owns(chain.Name, chain.Label()) {
		handOver := ""
		if d.delta {
			handOver = "once it has run, run " + chain.Name + " a last time for the deletes in between; then "
		}
		b.note("%s is no longer partitioned: %sremove its partitions with `dspgen destroy %[1]s`.", d.name, handOver)
	}
	if err != nil || !d.delta {
		return err
	}
	deployed, found, err := b.env.Catalog.Find(d.name)
	if !found || !b.env.Owner.Owns(d.name, deployed.Label()) {
		return err
	}
	before, err := deployed.Flow()
	if err != nil || !before.Delta {
		return err
	}
	after, err := wanted.Flow()
	if err != nil {
		return err
	}
	if was, is := generator.TableOf(before.Target.Entity.Name), generator.TableOf(after.Target.Entity.Name); was != is {
		return problem.New("%s loads the delta into %s, and would go on from that watermark, so %s would lack the older rows; give the flow a new name", d.name, was, is)
	}
	if generator.LogicOf(before) != generator.LogicOf(after) {
		b.note("%s changes and keeps its watermark, so rows loaded or skipped before stay as they are; give it a new name under Flow to load in full.", d.name)
	}
	return nil
}
