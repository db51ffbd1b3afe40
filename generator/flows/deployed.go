package flows

import (
	"dspgen/generator"
	"dspgen/internal/object"
	"dspgen/internal/problem"
)

// takesOverWatermark is true of a delta flow without partitions. The plan looks after those of partitions.
func (b *builder) takesOverWatermark(d *draft) bool {
	_, elsewhere := b.env.Partitioned[d.name]
	return d.name != "" && d.delta && d.PartitionColumn == "" && !elsewhere
}

// checkDeployed compares a delta flow with the deployed one, whose watermark it keeps.
func (b *builder) checkDeployed(d *draft, wanted object.Object) error {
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
