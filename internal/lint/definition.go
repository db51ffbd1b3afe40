package lint

import (
	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/object"
	"dspgen/internal/space"
)

// checkDefinition checks a table or a view.
func (c *checker) checkDefinition(s *subject) error {
	if s.origin != authored && s.IsShared() {
		return nil
	}
	checkName(s)
	entity, err := c.catalog.FindEntity(s.Name)
	if entity == nil {
		return err
	}
	checkColumnNames(s, entity.Columns)
	checkParameterNames(s, entity.Params)
	if s.Type == object.View {
		checkText(s, entity)
	}
	if s.Type != object.LocalTable {
		return nil
	}
	if entity.DeltaTable != "" {
		delta, err := c.catalog.FindEntity(entity.DeltaTable)
		if err != nil {
			return err
		}
		if delta != nil {
			entity = delta
		}
	}
	if entity.CapturesDelta() {
		checkChangeKeys(s, entity)
		if len(cqn.KeyNames(entity.Columns)) == 0 {
			s.report(deltaKeyMissing, "mark its key columns", "it has delta capture and no key")
		}
	}
	return c.checkCaptureStays(s, entity.CapturesDelta())
}

func changeColumnsOf(table *object.Entity) object.ChangeColumns {
	if table.Changes != nil {
		return *table.Changes
	}
	return object.ChangeColumns{Type: object.ChangeType, Date: object.ChangeDate}
}

func checkChangeKeys(s *subject, table *object.Entity) {
	changes := changeColumnsOf(table)
	for _, key := range cqn.KeyNames(table.Columns) {
		if key == changes.Type || key == changes.Date {
			s.report(deltaChangeKey, "take it out of the key", "%s belongs to delta capture, and cannot be a key of %s", key, generator.TableOf(table.Name))
		}
	}
}

func (c *checker) checkCaptureStays(s *subject, wanted bool) error {
	if c.deployed == nil {
		return nil
	}
	tables, err := c.deployed.Entries(object.LocalTable)
	if entry, found := tables[s.Name]; !found || entry.NeverDeployed() {
		return err
	}
	current, err := c.deployed.Read(object.LocalTable, s.Name)
	if space.Is(err, space.NotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if captures := current.Get(`\@DataWarehouse\.delta`).Exists(); captures != wanted {
		change := map[bool]string{true: "on", false: "off"}[wanted]
		s.report(deltaCaptureChanged, "keep the setting, or load a table of a new name", "delta capture cannot be switched %s once a table is deployed", change)
	}
	return nil
}
