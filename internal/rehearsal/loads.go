package rehearsal

import (
	"os"
	"path/filepath"
	"strconv"

	"dspgen/internal/problem"
	"dspgen/internal/sandbox"
)

const (
	expectedDir = "expected"
	mostLoads   = 100
)

// load is one run of the project: the first has its files in data and expected, the second in data/2 and expected/2.
type load struct {
	number         int
	dataDir        string
	data, expected []sandbox.RowFile
}

func findLoads(dir string) ([]load, error) {
	var problems problem.List
	count := 1
	for _, folder := range []string{sandbox.DataDir, expectedDir} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // listing its files words a failure
		for _, entry := range entries {
			number, err := strconv.Atoi(entry.Name())
			switch {
			case err != nil || !entry.IsDir():
			case number < 2 || number > mostLoads || entry.Name() != strconv.Itoa(number):
				problems.Add(problem.Place(filepath.Join(dir, folder, entry.Name())).Errorf(
					"is not a load; the first load's files are in %s itself, and those of later loads in folders named 2 to %d", folder, mostLoads))
			default:
				count = max(count, number)
			}
		}
	}
	loads := make([]load, count)
	for i := range loads {
		sub := ""
		if i > 0 {
			sub = strconv.Itoa(i + 1)
		}
		l := load{number: i + 1, dataDir: filepath.Join(dir, sandbox.DataDir, sub)}
		var err error
		l.data, err = sandbox.RowFiles(l.dataDir)
		problems.Add(err)
		l.expected, err = sandbox.RowFiles(filepath.Join(dir, expectedDir, sub))
		problems.Add(err)
		loads[i] = l
	}
	if len(problems) == 0 && len(loads[0].data)+len(loads[0].expected) == 0 {
		return nil, problem.Place(loads[0].dataDir).Errorf("has no sample rows; add a file <TABLE>.csv for each source, with the columns' names in its first line")
	}
	return loads, problems.Err()
}

// relative is a file's path as it is the same on every machine.
func (r *rehearsal) relative(path string) string {
	if relative, err := filepath.Rel(r.Dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
