package lint

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dspgen/generator"
	"dspgen/internal/cqn"
	"dspgen/internal/fixture"
	"dspgen/internal/jsontext"
	"dspgen/internal/object"
)

// ruleCase is a set of objects with one finding of that severity, whose text has `says`; or with none at all.
type ruleCase struct {
	severity Severity
	says     string
	objects  []generator.Generated
}

func fails(says string, objects ...generator.Generated) ruleCase {
	return ruleCase{Error, says, objects}
}
func warns(says string, objects ...generator.Generated) ruleCase {
	return ruleCase{Warning, says, objects}
}
func passes(objects ...generator.Generated) ruleCase { return ruleCase{objects: objects} }

const (
	all        = `SELECT * FROM SRC`
	changes    = `SELECT * FROM "DSRC_Delta"`
	withLookup = `SELECT ID, "Change_Type", LAND AS CODE FROM "DSRC_Delta" `
	fromBridge = `SELECT ID, "Change_Type" FROM "BW.SALES"(REQTSN_LOW: :REQTSN_LOW)`
	transform  = "contents.processes.sqltransform1.metadata.config.definition."
)

func deltaCases() map[rule][]ruleCase {
	plain := `SELECT ID, 'I' AS "Change_Type" FROM `
	totals := `SELECT MIN(ID) AS ID, MAX("Change_Type") AS "Change_Type" FROM "DSRC_Delta" GROUP BY `
	ranked := func(by string) string {
		return `SELECT ID, "Change_Type", ROW_NUMBER() OVER (PARTITION BY ` + by + ` ORDER BY AMOUNT) AS N FROM (` + changes + `) C`
	}
	dated := `SELECT ID, "Change_Type", YEAR("Change_Date") AS Y FROM "DSRC_Delta"`
	keyedByDate := deltaTable("T", id)
	keyedByDate.JSON = []byte(strings.Replace(string(keyedByDate.JSON), `"cds.Timestamp"`, `"cds.Timestamp","key":true`, 1))
	return map[rule][]ruleCase{
		deltaSourceMissing: {
			fails("SRC, which has no delta capture", deltaFlow(plain+"SRC")), fails("read DSRC_Delta", deltaFlow(plain+"DSRC")),
			fails("SRC, which has no delta capture", deltaFlow(plain+`"SRC_Delta"`)),
			passes(deltaFlow(changes)), passes(deltaFlow(plain + "UNKNOWN")), passes(deltaFlow(plain + `"UNKNOWN_Delta"`)),
			passes(deltaFlow(fromBridge, parameter("REQTSN_LOW"))),
		},
		deltaSourceView: {fails("view V_SRC", deltaFlow(plain+"V_SRC")), passes(flow(`SELECT * FROM V_SRC`, "TGT"))},
		deltaSourcesMany: {
			fails("DSRC_Delta and DSRC2_Delta", deltaFlow(changes+` UNION ALL SELECT * FROM "DSRC2_Delta"`)),
			fails("BW.SALES and DSRC_Delta", deltaFlow(fromBridge+` UNION ALL SELECT ID, "Change_Type" FROM "DSRC_Delta"`, parameter("REQTSN_LOW"))),
			passes(deltaFlow(`SELECT A.* FROM "DSRC_Delta" A LEFT JOIN DSRC2 B ON A.ID = B.ID`)),
		},
		deltaTargetMissing: {fails("into TGT", flow(changes, "TGT", delta)), passes(flow(changes, "UNKNOWN", delta))},
		deltaTruncate: {
			fails("empties DTGT", flow(all, "DTGT_Delta", truncating)), fails("empties DTGT", flow(all, "DTGT", truncating)),
			fails("empties UNKNOWN", flow(all, "UNKNOWN_Delta", truncating)), passes(flow(all, "TGT", truncating)), passes(flow(all, "DTGT_Delta")),
		},
		deltaChangeUnmapped: {
			fails("deleted rows", deltaFlow(`SELECT ID FROM "DSRC_Delta"`)), warns("deleted rows", clone(deltaFlow(`SELECT ID FROM "DSRC_Delta"`))),
			passes(deltaFlow(`SELECT ID, "Change_Type" FROM "DSRC_Delta"`)),
		},
		deltaDateCalculated: {fails(`"Y"`, graphical(deltaFlow(dated))), passes(deltaFlow(dated)), passes(graphical(deltaFlow(changes)))},
		deltaJoin: {
			warns("inner join", deltaFlow(withLookup+`JOIN LOOKUP ON CODE = K`)),
			warns(`"LAND" of LOOKUP`, deltaFlow(withLookup+`LEFT JOIN LOOKUP ON CODE = K WHERE ID > 0 AND LAND IS NOT NULL`)),
			warns(`"LAND" of LOOKUP`, deltaFlow(`SELECT * FROM (`+withLookup+`LEFT JOIN LOOKUP ON CODE = K) J WHERE CODE = 'DE'`)),
			passes(deltaFlow(withLookup + `LEFT JOIN LOOKUP ON CODE = K AND LAND = 'DE' WHERE ID > 0`)),
			passes(deltaFlow(withLookup + `LEFT JOIN LOOKUP ON CODE = K WHERE LAND IS NULL OR LAND = 'DE'`)),
			passes(flow(`SELECT ID FROM SRC JOIN LOOKUP ON CODE = K`, "TGT")),
		},
		deltaTooComplex: {
			fails("an aggregation", deltaFlow(totals+"CODE")), warns("an aggregation", usersOwn(deltaFlow(totals+"CODE"))), passes(deltaFlow(totals + "ID")),
			fails("ROW_NUMBER", deltaFlow(ranked("CODE"))), fails("ROW_NUMBER", deltaFlow(ranked("ID / 10"))), passes(deltaFlow(ranked("ID"))),
			fails("DISTINCT", deltaFlow(`SELECT DISTINCT LENGTH(CODE) AS ID, "Change_Type" FROM "DSRC_Delta"`)), passes(deltaFlow(`SELECT DISTINCT * FROM "DSRC_Delta"`)),
			fails("LIMIT", deltaFlow(changes+" LIMIT 5")), fails("EXCEPT", deltaFlow(changes+" EXCEPT "+changes)),
			fails("UNION", graphical(deltaFlow(changes+" UNION ALL "+changes))), passes(deltaFlow(changes + " UNION ALL " + changes)),
			fails("a subquery", deltaFlow(plain+`SRC WHERE ID IN (SELECT ID FROM "DSRC_Delta")`)),
			fails("both sides", deltaFlow(`SELECT A.* FROM "DSRC_Delta" A LEFT JOIN "DSRC_Delta" B ON A.CODE = B.CODE`)),
			fails("optional side", deltaFlow(withLookup+`RIGHT JOIN LOOKUP ON CODE = K`)),
			fails("SQLScript", with(deltaFlow(fromBridge, parameter("REQTSN_LOW")), transform+object.ScriptKey, jsontext.String("RETURN SELECT 1 FROM DUMMY;"))),
			passes(deltaFlow(withLookup + `LEFT JOIN (SELECT K, MAX(LAND) AS LAND FROM LOOKUP GROUP BY K) L ON CODE = K`)),
		},
		deltaChangeKey: {
			fails("Change_Type", with(flow(changes, "NEW_Delta", delta), "contents.processes.target1.metadata.config.definition.elements.Change_Type.key", jsontext.Bool(true))),
			fails("Change_Date", keyedByDate), passes(table("T", cqn.Field{Name: object.ChangeDate, Type: text(8), Key: true})),
		},
		deltaKeyMissing:     {fails("no key", deltaTable("T", code)), passes(deltaTable("T", id)), passes(table("T", code))},
		deltaCaptureChanged: {fails("switched on", deltaTable("LIVE", id)), fails("switched off", table("LIVE_D", id)), passes(table("LIVE", id, code), deltaTable("LIVE_D", id))},
		deltaDataFlowTarget: {fails("DTGT", dataFlow("DTGT", upserts, "", "ID")), passes(dataFlow("TGT", upserts, "", "ID"))},
	}
}

func mappingCases() map[rule][]ruleCase {
	amounts, codes := `SELECT ID, AMOUNT FROM SRC`, `SELECT ID, CODE FROM SRC`
	unsized := `SELECT ID, CAST(CODE AS NVARCHAR(5000)) AS CODE FROM SRC`
	return map[rule][]ruleCase{
		flowUnfinished: {warns("not checked", with(flow(all, "TGT"), "contents.processes", jsontext.Raw("{}"))), passes(flow(all, "TGT"))},
		targetNotLocal: {fails("V_TGT is a view", flow(all, "V_TGT")), passes(flow(all, "UNKNOWN"))},
		columnMissing: {
			fails(`reads "AMUONT", which the flow does not yield; did you mean "AMOUNT"?`, flow(amounts, "TGT", mapping("AMUONT", "CODE"))),
			fails(`fills "WAERS", which is not a column of TGT`, clone(flow(all, "TGT", mapping("CODE", "WAERS")))),
			fails(`reads "AMOUNT"`, dataFlow("TGT", upserts, "", "ID", "AMOUNT")), passes(flow(all, "TGT")),
			// The table itself counts, and not the flow's outdated copy of it.
			fails(`fills "AMOUNT"`, flow(all, "TGT"), table("TGT", id, code)),
		},
		columnMappedTwice: {fails(`"CODE"`, flow(all, "TGT", mapping("CODE", "CODE"))), passes(flow(`SELECT ID FROM SRC`, "TGT", mapping("ID", "AMOUNT")))},
		keyUnmapped: {
			fails(`"ID", a key of TGT`, flow(`SELECT CODE FROM SRC`, "TGT")), fails(`"ID"`, dataFlow("TGT", truncates, "", "CODE")),
			warns("the default", flow(`SELECT CODE FROM SRC`, "TGT"), table("TGT", code, cqn.Field{Name: "ID", Type: id.Type, Key: true, Default: new(cqn.Number("1"))})),
			passes(flow(codes, "TGT")), passes(dataFlow("TGT", deletes, "", "CODE")),
		},
		notNullUnmapped: {fails(`"CODE" of STRICT`, flow(amounts, "STRICT")), passes(flow(codes, "STRICT"))},
		typeCut: {
			fails(`"AMOUNT", Decimal(15,2), is mapped to "AMOUNT" of NARROW, Decimal(9,1)`, flow(amounts, "NARROW")),
			fails("String(2)", usersOwn(flow(codes, "NARROW"))), warns("String(2)", clone(flow(codes, "NARROW"))),
			fails("String(5000)", flow(unsized, "TGT")), warns("String(5000)", usersOwn(flow(unsized, "TGT"))),
			fails("String(2)", dataFlow("NARROW", upserts, "", "ID", "CODE")), passes(dataFlow("NARROW", deletes, "", "CODE")),
			passes(flow(`SELECT * FROM NARROW`, "TGT")), passes(flow(`SELECT ID, CAST(AMOUNT AS DECIMAL(9,1)) AS AMOUNT FROM SRC`, "NARROW")),
		},
		typeClash:     {fails("no such conversion", flow(amounts, "DATES")), passes(flow(`SELECT * FROM DATES`, "DATES"))},
		typeConverted: {warns("does not convert", flow(codes, "DATES")), passes(flow(`SELECT ID, TO_DATE(CODE) AS CODE FROM SRC`, "DATES"))},
		rerunDoubles: {
			fails("KEYLESS has no key", flow(all, "KEYLESS")), warns("no key", clone(flow(all, "KEYLESS"))), warns("no key", usersOwn(flow(all, "KEYLESS"))),
			fails("no key to upsert by", dataFlow("KEYLESS", upserts, "", "CODE")), fails("no key", flow(all, "KEYLESS"), chain("C", "TF")),
			passes(flow(all, "KEYLESS", truncating)), passes(flow(all, "KEYLESS"), chain("C", "-KEYLESS TF")),
		},
		rerunAppends: {
			warns("adds its rows", dataFlow("KEYLESS", appends, "", "CODE")), warns("first key", dataFlow("TGT", appends, "", "ID")),
			passes(dataFlow("KEYLESS", truncates, "", "CODE")), passes(dataFlow("TGT", appends, "", "ID"), chain("C", "-TGT DF")),
		},
	}
}

func textCases() map[rule][]ruleCase {
	retold := func(sql string) generator.Generated {
		return with(usersOwn(flow(`SELECT ID FROM SRC WHERE CODE = 'A'`, "TGT")), transform+object.SQLKey, jsontext.String(sql))
	}
	treeless := usersOwn(view("V", all))
	treeless.Object = must(treeless.Without("query"))
	labelled := func(name, label string) generator.Generated {
		return with(usersOwn(flow(all, "TGT", named(name))), object.LabelKey, jsontext.String(label))
	}
	return map[rule][]ruleCase{
		sqlDisagrees: {
			fails("only the tree has a WHERE", retold(`SELECT ID FROM SRC`)), fails("'A'", retold(`SELECT ID FROM SRC WHERE CODE = 'B'`)),
			fails("only the text has a WHERE", with(usersOwn(view("V", all)), object.SQLKey, jsontext.String(all+" WHERE ID = 1"))),
			passes(retold("select \"ID\" from SRC -- all\nwhere (CODE='A')")),
		},
		sqlWithoutTree: {fails("no rows", treeless), passes(with(treeless, object.ScriptKey, jsontext.String("RETURN SELECT * FROM SRC;")))},
		nameCharacters: {
			fails("new transformation flow", flow(all, "TGT", named("TF-1"))), warns("new local table", usersOwn(table("MY TABLE", id))),
			fails(`"p_year"`, flow(all, "TGT", parameter("p_year"))), passes(flow(all, "TGT", parameter("P_YEAR"))),
			passes(usersOwn(table("sap.fin.T", id, cqn.Field{Name: "/BIC/Z", Type: text(1)}))),
		},
		nameTooLong: {
			fails("51 characters", flow(all, "TGT", named(strings.Repeat("F", 51)))), fails("101 characters", table(strings.Repeat("T", 101), id)),
			fails("the column", table("T", cqn.Field{Name: strings.Repeat("C", 101), Type: text(1)})),
			passes(flow(all, "TGT", named(strings.Repeat("F", 50))), table(strings.Repeat("T", 100), id)),
		},
		businessNameRepeated: {
			fails(`A has the business name "Sales"`, labelled("A", "Sales"), labelled("B", "Sales")), fails("TF_LIVE has", labelled("A", "TF_LIVE")),
			passes(labelled("A", "Sales"), labelled("B", "Costs"), labelled("TF_LIVE", "TF_LIVE")),
		},
		pythonNoTransform: {
			fails("transform(data)", script("def convert(data):\n    return data")), fails("transform(data)", script("# def transform(data):\nx = 1")),
			fails("transform(data)", script("def transform():\n    pass")), passes(script("def transform(\r\n  rows):\r\n    return rows")),
		},
		pythonImport: {
			fails("line 1 ", script("import pandas as pd\ndef transform(data):\n    return data")),
			fails("line 4 ", script("def transform(data):\n    '''two\n    lines'''\n    from re import sub\n    return data")),
			fails("line 2 ", script("def transform(data):\n    x = '#'; import os")),
			passes(script("def transform(data): # import\n    important = \"\"\"\nimport os\"\"\"\n    return data['import']")),
		},
		pythonBuiltin: {
			fails("calls print", script("def transform(data):\n    print(data)")), warns("calls print", clone(script("def transform(data):\n    print(data)"))),
			passes(script("def transform(data):\n    id = valid(data)\n    return data.eval('a').astype(object)")),
		},
	}
}

func chainCases() map[rule][]ruleCase {
	full, more := flow(all, "TGT", named("FULL"), truncating), flow(all, "TGT", named("MORE"))
	again := flow(`SELECT * FROM OTHER`, "TGT", named("AGAIN"), truncating)
	onward, aside := flow(`SELECT * FROM V_TGT`, "OTHER", named("ONWARD")), flow(all, "OTHER", named("ASIDE"))
	return map[rule][]ruleCase{
		chainDangles:     {fails("node 3", with(chain("C", "A B"), "links.-1", link(2, 3))), passes(chain("C", "A B"))},
		chainJoins:       {fails("2 links lead into B", with(chain("C", "", "A", "B"), "links.-1", link(1, 2))), passes(chain("C", "", "A", "B"))},
		chainUnconnected: {fails("to B", with(chain("C", "A B"), "links", jsontext.Raw("["+string(link(0, 1))+"]"))), passes(chain("C", "A", "B", "E"))},
		chainCycle: {
			fails("back to A", with(chain("C", "A B"), "links.-1", link(2, 1))), fails("C runs C", chain("C", "A C")),
			passes(chain("C", "C2 A C2"), chain("C2", "B")),
		},
		chainErases: {
			fails("AGAIN empties TGT after FULL has filled it", full, again, chain("C", "FULL AGAIN")),
			fails("FULL empties TGT after MORE", full, more, aside, chain("C", "MORE ASIDE FULL")),
			fails("FULL empties TGT while MORE fills it", full, more, chain("C", "", "FULL", "MORE")),
			fails("a delete task empties TGT after MORE", more, chain("C", "C2 -TGT"), chain("C2", "MORE")),
			fails("DF empties TGT after MORE", more, dataFlow("TGT", truncates, "", "ID"), chain("C", "MORE DF")),
			fails("after MORE", full, more, again, onward, chain("C", "FULL ONWARD MORE AGAIN")),
			passes(full, more, chain("C", "FULL MORE")), passes(full, more, chain("C", "C2", "MORE", "A"), chain("C2", "FULL")),
			passes(full, again, onward, chain("C", "FULL ONWARD AGAIN ONWARD -TGT")), passes(full, again, chain("C", "FULL V_TGT AGAIN")),
			passes(full, again, chain("C", "FULL UNKNOWN AGAIN")),
			passes(full, again, with(chain("C", "FULL AGAIN"), "links.1.startNode.statusRequired", jsontext.String("FAILED"))),
		},
	}
}

func TestEachRuleTripsAndPasses(t *testing.T) {
	deployed := deployedSpace{table("LIVE", id), deltaTable("LIVE_D", id), usersOwn(flow(all, "TGT", named("TF_LIVE")))}
	var tested []string
	for _, group := range []map[rule][]ruleCase{deltaCases(), mappingCases(), textCases(), chainCases()} {
		for r, cases := range group {
			passing := 0
			for i, c := range cases {
				findings := check(t, generator.Result{Objects: c.objects}, deployed)
				if c.severity == "" {
					passing++
				}
				if c.severity == "" && len(findings) > 0 || c.severity != "" &&
					(len(findings) != 1 || findings[0].Code != r.code || findings[0].Severity != c.severity || !strings.Contains(findings[0].String(), c.says)) {
					t.Errorf("%s, case %d: want %s %q, got %v", r.code, i, c.severity, c.says, findings)
				}
			}
			if passing > 0 && passing < len(cases) {
				tested = append(tested, r.code)
			}
		}
	}
	for _, declared := range declaredRules(t) {
		if !slices.Contains(tested, declared[1]) {
			t.Errorf("%s needs a case that trips it and one that does not", declared[1])
		}
	}
}

// declaredRules gives each rule's code and the origin from which it warns, at 1 and 2.
func declaredRules(t *testing.T) [][]string {
	rules := regexp.MustCompile(`rule\{"([a-z-]+)", (\w+)\}`).FindAllStringSubmatch(string(must(os.ReadFile("rules.go"))), -1)
	if len(rules) == 0 {
		t.Fatal("rules.go declares no rules")
	}
	return rules
}

func TestManualListsEveryRule(t *testing.T) {
	levels := map[string]string{"nobody": "error", "cloned": "error, except in copies", "handMade": "error in what dspgen authors", "authored": "warning"}
	manual := string(must(os.ReadFile(fixture.Root(t, "docs", "lint.md"))))
	rules := declaredRules(t)
	for _, declared := range rules {
		if row := "\n| `" + declared[1] + "` | " + levels[declared[2]] + " |"; !strings.Contains(manual, row) {
			t.Errorf("docs/lint.md lacks the row%s", row)
		}
	}
	if rows := strings.Count(manual, "\n| `"); rows != len(rules) {
		t.Errorf("docs/lint.md lists %d rules, and there are %d", rows, len(rules))
	}
}
