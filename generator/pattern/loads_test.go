package pattern_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func pick(random *rand.Rand, texts ...string) string { return texts[random.IntN(len(texts))] }

// runThroughFailure breaks the chain at a random flow, if at any, and then runs it again from its start.
func (w *world) runThroughFailure(random *rand.Rand, rows []string) {
	w.t.Helper()
	w.fill("IN", rows...)
	w.fuse = random.IntN(4)
	if failure := w.run(); failure != "" && !strings.Contains(failure, errFuse.Error()) {
		w.t.Fatal(failure)
	}
	w.fuse = -1
	w.load(rows...)
}

// On each past day, a key's version has the tracked value of that day's last load, and there is none where that lacked the key.
func TestSCD2TellsWhatEachDayEndedWith(t *testing.T) {
	t.Chdir(t.TempDir())
	// Split by IS_CURRENT, a version's end and its successor are in different flows.
	splits := []string{"", "partitions: [{flow: TF_S, column: IS_CURRENT, values: [true]}]\n", "partitions: [{flow: TF_S, column: IS_CURRENT, values: [false]}]\n"}
	for seed, split := range splits {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		w := deploy(t, step("scd2", "track: T, surrogate_key: SK")+split, table(t, "IN", "*K INT", "T NVARCHAR(1)", "U NVARCHAR(1)"))
		truth, ids := map[string]map[string]string{}, map[string]string{}
		for range 25 {
			w.now = w.now.AddDate(0, 0, random.IntN(2))
			today := w.now.Format(time.DateOnly)
			truth[today] = map[string]string{}
			var rows, current []string
			for _, key := range []string{"1", "2", "3", "4"} {
				if random.IntN(4) > 0 {
					truth[today][key] = pick(random, "a", "a", "", "?")
					rows = append(rows, key+","+truth[today][key]+","+pick(random, "x", "?"))
				}
			}
			w.runThroughFailure(random, rows)

			valid := map[string]map[string]string{}
			for _, row := range w.rows("OUT") {
				v := strings.Split(row, ",")
				key, from, to, isCurrent, id := v[0], v[3], v[4], v[5] == "TRUE", v[6]
				if owner, used := ids[id]; id == "?" || used && owner != key+from || isCurrent != (to == "9999-12-31") {
					t.Fatalf("seed %d: %s has a wrong flag or surrogate key", seed, row)
				}
				if ids[id] = key + from; isCurrent {
					current = append(current, strings.Join(v[:3], ","))
				}
				for day := range truth {
					if from <= day && day <= to {
						if valid[day] == nil {
							valid[day] = map[string]string{}
						} else if _, twice := valid[day][key]; twice {
							t.Fatalf("seed %d: key %s has two versions on %s", seed, key, day)
						}
						valid[day][key] = v[1]
					}
				}
			}
			for day, want := range truth {
				if !maps.Equal(valid[day], want) {
					t.Fatalf("seed %d: on %s the history has %v, want %v", seed, day, valid[day], want)
				}
			}
			if !slices.Equal(current, rows) || len(ids) != len(w.rows("OUT")) {
				t.Fatalf("seed %d: current are %q, want %q; %d surrogate keys were used for %q", seed, current, rows, len(ids), w.rows("OUT"))
			}
		}
	}
}

func TestSCD2Options(t *testing.T) {
	t.Chdir(t.TempDir())
	w := deploy(t, step("scd2", "key: k, missing: keep, first_valid_from: 1000-01-01, valid_to: DATETO"), table(t, "IN", "K INT", "T NVARCHAR(1)"))
	w.load("1,a", "2,a")
	w.load("1,b")
	history := []string{"1,a,1000-01-01,2024-12-31,FALSE", "1,b,2025-01-01,9999-12-31,TRUE", "2,a,1000-01-01,9999-12-31,TRUE"}
	w.expect("OUT", history...)

	for want, rows := range map[string][]string{"two rows with the key": {"1,b", "1,c"}, "NULL is not allowed": {"?,a", "2,b"}} {
		w.fill("IN", rows...)
		if failure := w.run(); !strings.Contains(failure, want) {
			t.Errorf("%q: got %q, want %q", rows, failure, want)
		}
		w.expect("OUT", history...)
	}

	w.now = w.now.AddDate(0, 0, -3)
	w.load("1,c")
	w.expect("OUT", history[0], "1,c,2025-01-01,9999-12-31,TRUE", history[2])

	// A load broke off before it ended a version, and the next does not have that key.
	w.fill("OUT", "1,a,1000-01-01,9999-12-31,TRUE", history[1], history[2])
	w.load()
	w.expect("OUT", history...)
}

// Whatever the order of the batches, and however often one is sent, each key ends with its latest change.
func TestMergeEndsWithTheLatestChange(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	w := deploy(t, step("merge", "key: K, latest_by: [DAY, SEQ], delete_flag: GONE, active: LIVE", "partition: {column: V, cuts: [20]}"),
		table(t, "IN", "K INT", "DAY INT", "SEQ INT", "V INT", "GONE BOOLEAN"))
	changes := make([]string, 60)
	for i := range changes {
		changes[i] = fmt.Sprintf("%d,%d,%d,%d,%s", random.IntN(6), i/7, i%7, random.IntN(40), pick(random, "TRUE", "FALSE", "?"))
	}
	latest := map[byte]int{}
	for round := range 25 {
		var batch, all, live []string
		for _, i := range random.Perm(10 + 2*round)[:4] {
			batch, latest[changes[i][0]] = append(batch, changes[i]), max(i, latest[changes[i][0]])
		}
		w.runThroughFailure(random, batch)
		for _, i := range latest {
			row := strings.Replace(changes[i], "?", "FALSE", 1)
			all = append(all, row)
			if data, kept := strings.CutSuffix(row, ",FALSE"); kept {
				live = append(live, data)
			}
		}
		w.expect("OUT", all...)
		w.expect("LIVE", live...)
	}
}

func TestMergeIntoATableOfTheUser(t *testing.T) {
	t.Chdir(t.TempDir())
	in, out := table(t, "IN", "K INT", "V INT", "IS_DELETED NVARCHAR(1)"), table(t, "OUT", "*K INT", "V INT", "NOTE NVARCHAR(9)", "IS_DELETED BOOLEAN")
	w := deploy(t, step("merge", "key: K, delete_flag: IS_DELETED, delete_values: [D, R], active: LIVE"), in, out)
	w.fill("OUT", "1,10,old,?", "2,20,old,?", "3,30,old,?")
	w.load("1,?,R", "2,?,?")
	w.expect("OUT", "1,10,old,TRUE", "2,?,old,FALSE", "3,30,old,?")
	w.expect("LIVE", "2,?", "3,30")
	if w.fill("IN", "2,1,?", "2,2,?"); !strings.Contains(w.run(), "two rows with the key") {
		t.Error("one of two changes was dropped, with nothing to tell the later")
	}

	plain := deploy(t, step("merge", "key: K"), in)
	plain.load("1,1,a", "2,2,a")
	plain.load("2,3,b")
	plain.expect("OUT", "1,1,a", "2,3,b")
}

// The copy equals the source after each whole run, though rows come up to a day late, and change after a run broke off.
func TestWatermarkMissesNoRow(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ kind, layout, initial string }{
		{"TIMESTAMP", "2006-01-02 15:04:05.0000000", "?"}, {"DATE", time.DateOnly, "?"}, {"NVARCHAR(8)", "20060102", "00000000"}, {"DECIMAL(15,0)", "20060102150405", "0"},
	} {
		random := rand.New(rand.NewPCG(3, 4))
		w := deploy(t, step("watermark", "changed_at: AT", "partition: {column: K, cuts: [10, 20]}"), table(t, "IN", "*K INT", "V INT", "AT "+c.kind))
		source, skipped := map[int]string{}, false
		for round := range 30 {
			w.now = w.now.Add(time.Duration(random.IntN(4)) * 12 * time.Hour)
			for range 3 {
				key, at := random.IntN(30), w.now.Add(-time.Duration(random.IntN(3))*12*time.Hour).Format(c.layout)
				source[key] = fmt.Sprintf("%d,%d,%s", key, round, pick(random, at, at, at, at, c.initial, w.now.AddDate(70, 0, 0).Format(c.layout)))
			}
			rows := slices.Collect(maps.Values(source))
			if round == 20 {
				w.fill("OUT")
			}
			if w.fill("IN", rows...); round%3 == 2 {
				w.fuse = random.IntN(5)
				if w.run() == "" {
					t.Fatal("the chain did not break")
				}
				continue
			}
			w.load(rows...)
			w.expect("OUT", rows...)
			skipped = skipped || !strings.HasPrefix(w.rows("OUT_RANGE")[0], "?")
		}
		if !skipped {
			t.Errorf("%s: every load was a full one", c.kind)
		}
	}
}

func TestFiscalPeriodsOfEveryStartMonth(t *testing.T) {
	t.Chdir(t.TempDir())
	for start := time.January; start <= time.December; start++ {
		for _, named := range []string{"start", "end"} {
			first := time.Date(2023, start, 1, 0, 0, 0, 0, time.UTC)
			year := map[string]int{"start": first.Year(), "end": first.AddDate(1, 0, -1).Year()}[named]
			rows, want := []string{"?"}, []string{"?,?,?,?,?"}
			for i := range 12 {
				for _, day := range []time.Time{first.AddDate(0, i, 0), first.AddDate(0, i+1, -1)} {
					rows = append(rows, day.Format(time.DateOnly))
					want = append(want, fmt.Sprintf("%s,%d,%d,%d,%[2]d%03[4]d", day.Format(time.DateOnly), year, i/3+1, i+1))
				}
			}
			w := deploy(t, step("fiscal_period", fmt.Sprintf("date: D, start_month: %d, year_named_after: %s", start, named)), table(t, "IN", "D DATE"))
			w.load(rows...)
			w.expect("OUT", want...)
		}
	}
}

// The input has no key here, and the second load brings the same rows in reverse.
func TestRowsOfOneLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	rows := []string{"a,1,5", "a,1,7", "a,1,7", "a,?,9", "?,2,?"}
	for _, c := range []struct {
		step string
		want []string
	}{
		{step("dedup", "key: G, latest_by: N", "partition: {column: G, values: [a]}"), []string{"a,1,7", "?,2,?"}},
		{step("rank", "order_by: [N DESC], method: dense_rank"), []string{"?,2,?,1", "a,1,5,2", "a,1,7,2", "a,1,7,2", "a,?,9,3"}},
		{step("rank", "order_by: N, within: G, method: row_number, top: 2"), []string{"?,2,?,1", "a,1,5,1", "a,1,7,2"}},
		{step("running_total", "value: V, order_by: N"), []string{"a,1,5,5", "a,1,7,12", "a,1,7,19", "?,2,?,19", "a,?,9,28"}},
		{step("pivot", "group_by: G, column: N, values: {1: V, -3: N}, value: V, aggregate: count"), []string{"a,3,0,1", "?,0,0,0"}},
		{step("unpivot", "columns: [N, V], nulls: drop", "partition: {column: NAME, values: [N]}"),
			[]string{"a,N,1", "a,N,1", "a,N,1", "?,N,2", "a,V,5", "a,V,7", "a,V,7", "a,V,9"}},
		{step("validate", `rules: {low: "V > :LEAST -- why", odd: "IN_.N = 1 OR G IS NULL"}`, "parameters: {LEAST: 6}"), []string{"a,1,7", "a,1,7"}},
	} {
		t.Run("", func(t *testing.T) {
			w := deploy(t, strings.Replace(c.step, "IN_", `\"IN\"`, 1), table(t, "IN", "G NVARCHAR(1)", "N INT", "V INT"))
			for range 2 {
				w.load(rows...)
				w.expect("OUT", c.want...)
				slices.Reverse(rows)
			}
		})
	}
}

func TestCastLoadsADelta(t *testing.T) {
	t.Chdir(t.TempDir())
	in := table(t, "IN", "*K INT", "D NVARCHAR(8)")
	in.DeltaCapture = true
	w := deploy(t, step("cast", "types: {D: DATE}", "load: delta"), in)
	w.load("1,20240229", "2,20240301")
	w.load("1,00000000")
	w.expect("OUT", "1,?")
}

// The universal journal has about this many columns.
func TestSCD2OfAWideTable(t *testing.T) {
	t.Chdir(t.TempDir())
	columns := []string{"*K INT"}
	for i := range 500 {
		columns = append(columns, fmt.Sprintf("C%d INT", i))
	}
	w, row := deploy(t, step("scd2", ""), table(t, "IN", columns...)), strings.Repeat("1,", 500)
	w.load(row + "?")
	w.now = w.now.AddDate(0, 0, 1)
	w.load(row + "2")
	w.expect("OUT", row+"?,2025-01-01,2025-01-01,FALSE", row+"2,2025-01-02,9999-12-31,TRUE")
}
