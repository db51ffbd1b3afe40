package demo

import (
	"fmt"
	"math/rand/v2"
)

// document is a row of the source, with each value as a file of sample rows spells it.
type document struct {
	id            int
	year, company string
	cents         int
	text          string
}

func firstDocuments() []document {
	random := rand.New(rand.NewPCG(2, 2))
	documents := make([]document, 5000)
	for i := range documents {
		documents[i] = newDocument(i+1, random)
	}
	documents[2].year, documents[3].year = "NULL", "''" // so that the preview shows them
	return documents
}

func newDocument(id int, random *rand.Rand) document {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	d := document{id, pick("2023", "2024", "2024", "2025", "2025"), pick("0100", "1000", "1000", "2000", "3000"), random.IntN(2_000_000), fmt.Sprint(1 + random.IntN(35))}
	if random.IntN(20) == 0 {
		d.year = pick("2021", "2022", "NULL", "''")
	}
	if random.IntN(50) == 0 {
		d.text = pick("NULL", "''")
	}
	return d
}

// editDocuments makes a day's changes, and says what they are.
func editDocuments(documents []document) ([]document, string) {
	const added = 300
	random := rand.New(rand.NewPCG(3, 3))
	var edited []document
	var changed, moved, deleted int
	for _, d := range documents {
		switch dice := random.IntN(100); {
		case dice < 2:
			deleted++
			continue
		case dice < 6:
			d.cents += 100
			changed++
		case dice < 7 && d.year != "2025":
			d.year = "2025"
			moved++
		}
		edited = append(edited, d)
	}
	for i := range added {
		edited = append(edited, newDocument(len(documents)+i+1, random))
	}
	return edited, fmt.Sprintf("%d rows are new, %d changed, %d deleted, and %d move to another partition", added, changed, deleted, moved)
}

func csvOf(documents []document) []byte {
	text := []byte("ID,GJAHR,BUKRS,AMOUNT,SOMESTRING\n")
	for _, d := range documents {
		text = fmt.Appendf(text, "%d,%s,%s,%d.%02d,%s\n", d.id, d.year, d.company, d.cents/100, d.cents%100, d.text)
	}
	return text
}
