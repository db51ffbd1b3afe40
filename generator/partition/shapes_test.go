package partition

import (
	"strings"
	"testing"

	"dspgen/internal/object"
)

const (
	joined      = ` FROM SALES S LEFT JOIN CUSTOMER C ON S.KUNNR = C.KUNNR`
	deltaSelect = `SELECT D.ID, D.SOMESTRING, D.Change_Type, D.Change_Date`
	deltaJoined = deltaSelect + `, C.LAND FROM UC2_DLT_SRC_Delta D LEFT JOIN CUSTOMER C ON D.SOMESTRING = C.KUNNR`
	latest      = `SELECT DOC, BUKRS, KUNNR FROM (SELECT DOC, BUKRS, KUNNR, ROW_NUMBER() OVER (PARTITION BY KUNNR ORDER BY %s) AS N FROM SALES) R WHERE N = 1`
	twoColumns  = `SELECT DOC, BUKRS FROM SALES`
)

func latestBy(order string) string { return strings.Replace(latest, "%s", order, 1) }

func byCompany() Options { return cuts("BUKRS", "1000", "2500") }

func TestShapes(t *testing.T) {
	w := cases(t).view(t, "V", twoColumns)
	for name, c := range map[string]struct {
		flow    authored
		options Options
		// want is in the first clone's text, or in the notes.
		want string
	}{
		"source column":      {authored{sql: `SELECT DOC FROM SALES ORDER BY DOC`}, byCompany(), `WHERE "BUKRS" < '1000' ORDER BY`},
		"output before":      {authored{sql: `SELECT KUNNR AS BUKRS FROM SALES`}, cuts("BUKRS", "K2"), `WHERE "KUNNR" <`},
		"hidden source":      {authored{sql: `SELECT KUNNR AS BUKRS FROM SALES`}, cuts("SALES.BUKRS", "2"), `WHERE "BUKRS" <`},
		"computed":           {authored{sql: `SELECT DOC, DOC - BIGNO AS N FROM SALES`}, cuts("N", "100"), `WHERE ("DOC" - "BIGNO") < 100`},
		"star":               {authored{sql: `SELECT * FROM SALES`}, byCompany(), `"BUKRS" <`},
		"parameter":          {authored{sql: twoColumns + ` WHERE BUKRS != :P`, parameters: []object.Parameter{{Name: "P", Default: new("A")}}}, byCompany(), `(BUKRS != :P) AND`},
		"key of outer side":  {authored{sql: `SELECT S.DOC, C.KUNNR` + joined}, cuts("KUNNR", "K2"), "Memory will not shrink: KUNNR comes from CUSTOMER, on the optional side of an outer join, so each partition reads all of SALES. Better: DOC"},
		"inner lookup":       {authored{sql: `SELECT S.DOC, C.LAND FROM SALES S JOIN CUSTOMER C ON S.KUNNR = C.KUNNR`}, cuts("LAND", "E"), "Memory may not shrink"},
		"full join":          {authored{sql: `SELECT S.DOC, C.LAND FROM SALES S FULL JOIN CUSTOMER C ON S.KUNNR = C.KUNNR`}, cuts("DOC", "99"), `"S"."DOC" < 99`},
		"function of group":  {authored{sql: `SELECT LEFT(BUKRS, 1) AS G, COUNT(*) AS N FROM SALES GROUP BY BUKRS HAVING COUNT(*) > 1`}, cuts("G", "1"), `LEFT("BUKRS", 1) <`},
		"group not put out":  {authored{sql: `SELECT SUM(AMOUNT) AS N FROM SALES GROUP BY SALES.BUKRS`}, byCompany(), `"BUKRS" <`},
		"total of subselect": {authored{sql: `SELECT * FROM (SELECT BUKRS, SUM(AMOUNT) AS N FROM SALES GROUP BY BUKRS) X`}, cuts("N", "180"), "applies only after a GROUP BY, which each partition computes in full. Better: BUKRS."},
		"window":             {authored{sql: `SELECT DOC, BUKRS, SUM(AMOUNT) OVER (PARTITION BY BIGNO, BUKRS) AS N FROM SALES`}, byCompany(), `"BUKRS" <`},
		"winner is certain":  {authored{sql: latestBy("BUDAT, DOC DESC")}, byCompany(), "applies only after a window"},
		"except":             {authored{sql: `SELECT BUKRS FROM SALES EXCEPT SELECT BUKRS FROM CUSTOMER`}, byCompany(), "CUSTOMER\nWHERE"},
		"union of two types": {authored{sql: `SELECT DOC, BUKRS AS X FROM SALES WHERE BUKRS LIKE '1%' UNION ALL SELECT DOC, DOC FROM SALES`}, cuts("X", "1200"), `CAST("BUKRS" AS INTEGER) < 1200`},
		"constant of branch": {authored{sql: `SELECT DOC, 'NEW' AS AGE FROM SALES UNION SELECT BELNR, 'OLD' FROM SALES_OLD`}, values("AGE", "OLD"), `WHERE 'NEW' = 'OLD'`},
		"null in a branch":   {authored{sql: `SELECT DOC FROM SALES UNION ALL SELECT NULL FROM CUSTOMER`}, cuts("DOC", "99"), `CAST(NULL AS INTEGER)`},
		"repeated keys":      {authored{sql: twoColumns + ` UNION ALL SELECT BELNR, COMPANY FROM SALES_OLD`, keys: []string{"DOC"}}, byCompany(), "runs last decides"},
		"with":               {authored{sql: `WITH W AS (` + twoColumns + ` WHERE DOC > 9) SELECT DOC, BUKRS FROM W`}, byCompany(), "FROM W\nWHERE"},
		"graphical union":    {authored{sql: `SELECT DOC, BUKRS FROM (` + twoColumns + ` UNION SELECT BELNR, COMPANY FROM SALES_OLD) "Union 1"`, graphical: true}, byCompany(), ""},
		"view":               {authored{sql: `SELECT DOC, BUKRS FROM V`}, cuts("DOC", "99"), ""},
		"clock elsewhere":    {authored{sql: `SELECT S.DOC, C.LAND` + joined + ` WHERE S.BUDAT < CURRENT_DATE`}, cuts("LAND", "E"), ""},
		"delta join":         {authored{sql: deltaJoined, delta: true, keys: []string{"ID"}}, cuts("SOMESTRING", "2"), ""},
		"script": {authored{sql: twoColumns, script: "rows = select doc, bukrs from sales; -- all\nreturn select doc, bukrs from :rows where doc > 9 or doc = 0;"},
			byCompany(), "return SELECT * FROM (select doc, bukrs from :rows where doc > 9 or doc = 0) AS \"ALL_ROWS\"\nWHERE \"BUKRS\" < '1000';"},
		"script variable": {authored{sql: twoColumns, script: "t = " + twoColumns + ";\nRETURN :t;"}, byCompany(), "RETURN SELECT * FROM :t\nWHERE"},
	} {
		t.Run(name, func(t *testing.T) {
			w := w.flow(t, c.flow)
			result, err := w.split("F", c.options)
			must(t, err)
			wantParts(t, textOf(t, result.Objects[0].Object)+strings.Join(result.Notes, "\n"), c.want)
			if w.keepsRows(t, result) == 0 {
				t.Error("the case has no rows")
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	w := cases(t).view(t, "V_TOP", twoColumns+" LIMIT 5").view(t, "V_NOW", "SELECT DOC, CURRENT_DATE AS BUKRS FROM SALES").
		view(t, "V_OWN", "SELECT DOC FROM T").view(t, "V_LATEST", latestBy("BUDAT"))
	inLanes := cuts("SOMESTRING", "2")
	inLanes.Lanes = 2
	vouched := cuts("LAND", "E")
	vouched.AllowNonKey = true
	script := func(text string) authored { return authored{sql: twoColumns, script: text} }
	delta := func(sql string) authored { return authored{sql: sql, delta: true, keys: []string{"ID"}} }
	for name, c := range map[string]struct {
		flow    authored
		options Options
		want    string
	}{
		"bare aggregate":    {authored{sql: `SELECT COUNT(*) AS N FROM SALES`}, byCompany(), "aggregates all its rows into one, so each partition would load a part of that result. No column would work"},
		"other group":       {authored{sql: `SELECT KUNNR, COUNT(*) AS N FROM SALES GROUP BY KUNNR`}, byCompany(), "These would work: KUNNR$"},
		"part of a group":   {authored{sql: `SELECT LEFT(BUKRS, 1) AS G, COUNT(*) AS N FROM SALES GROUP BY LEFT(BUKRS, 1)`}, byCompany(), "These would work: G$"},
		"distinct":          {authored{sql: `SELECT DISTINCT KUNNR FROM SALES`}, byCompany(), "DISTINCT"},
		"group, distinct":   {authored{sql: `SELECT DISTINCT KUNNR FROM SALES GROUP BY KUNNR, BUKRS`}, byCompany(), "DISTINCT"},
		"one window":        {authored{sql: `SELECT BUKRS, COUNT(*) OVER (PARTITION BY BUKRS) AS A, COUNT(*) OVER () AS B FROM SALES`}, byCompany(), "every window"},
		"union, source":     {authored{sql: `SELECT KUNNR FROM SALES UNION SELECT KUNNR FROM CUSTOMER`}, byCompany(), "no output column"},
		"union, two types":  {authored{sql: `SELECT BUKRS FROM SALES UNION SELECT BELNR FROM SALES_OLD`}, byCompany(), "String(4) in one SELECT and Integer in another"},
		"one branch lacks":  {authored{sql: `SELECT DOC FROM SALES UNION ALL SELECT BELNR FROM SALES_OLD`}, byCompany(), "SELECT 2 has no source column"},
		"limit":             {authored{sql: twoColumns + ` WHERE DOC IN (SELECT BELNR FROM SALES_OLD LIMIT 1)`}, byCompany(), "it uses LIMIT"},
		"limit in a view":   {authored{sql: `SELECT DOC, BUKRS FROM V_TOP`}, byCompany(), "its view V_TOP uses LIMIT"},
		"rand":              {authored{sql: twoColumns + ` WHERE rand() < 0.5`}, byCompany(), "it uses RAND"},
		"now":               {authored{sql: `SELECT * FROM (SELECT DOC, DAYS_BETWEEN(BUDAT, NOW()) AS BUKRS FROM SALES) X`}, byCompany(), "it comes from NOW. These would work: DOC$"},
		"now in a view":     {authored{sql: `SELECT DOC, BUKRS FROM V_NOW`}, byCompany(), "CURRENT_DATE"},
		"looked up by date": {authored{sql: `SELECT S.DOC, C.BUKRS` + joined + ` AND C.LAND < TO_DATS(CURRENT_DATE)`}, byCompany(), "looked up by CURRENT_DATE"},
		"tied winner":       {authored{sql: latestBy("BUDAT")}, byCompany(), "break its ties another way. These would work: KUNNR$"},
		"tied in a view":    {authored{sql: `SELECT S.DOC, C.BUKRS FROM V_LATEST S JOIN CUSTOMER C ON S.BUKRS = C.BUKRS`}, byCompany(), "break its ties"},
		"order picks a row": {authored{sql: `SELECT BIGNO, BUKRS FROM SALES ORDER BY BUDAT`, keys: []string{"BIGNO"}}, byCompany(), "not the ORDER BY"},
		"own maximum":       {authored{sql: twoColumns + ` WHERE DOC > (SELECT MAX(DOC) FROM T)`}, byCompany(), "reads its own target T, so"},
		"own, by a view":    {authored{sql: twoColumns + ` WHERE DOC NOT IN (SELECT DOC FROM V_OWN)`}, byCompany(), "its own target T through the view V_OWN"},
		"own active rows":   {delta(deltaSelect + ` FROM UC2_DLT_SRC_Delta D WHERE ID NOT IN (SELECT ID FROM T)`), cuts("ID", "1"), "its own target T"},
		"no default":        {authored{sql: twoColumns + ` WHERE BUKRS = :P`, parameters: []object.Parameter{{Name: "P"}}}, byCompany(), "P has no default"},
		"delta in lanes":    {delta(deltaSelect + ` FROM UC2_DLT_SRC_Delta D`), inLanes, "leave out --lanes"},
		"delta lookup":      {delta(deltaJoined), vouched, "lookup table CUSTOMER"},
		"delta subquery":    {delta(deltaSelect + `, (SELECT MAX(LAND) FROM CUSTOMER WHERE KUNNR = D.SOMESTRING) AS LAND FROM UC2_DLT_SRC_Delta D`), vouched, "lookup table CUSTOMER"},
		"delta, nested":     {delta(`SELECT * FROM (` + deltaJoined + `) "Join 1"`), vouched, "lookup table CUSTOMER"},
		"unknown delta":     {delta(deltaSelect + ` FROM "BW.SALES_Delta" D`), cuts("SOMESTRING", "2"), "unless the source is a local delta table"},
		"coarser key":       {authored{sql: deltaSelect + ` FROM UC2_DLT_SRC_Delta D`, delta: true, keys: []string{"SOMESTRING"}}, cuts("ID", "5"), "lacks the source's ID"},
		"change date":       {delta(deltaSelect + `, YEAR(D.Change_Date) AS Y FROM UC2_DLT_SRC_Delta D`), cuts("Y", "2024"), "describes the change"},
		"two returns":       {script("IF 1 = 1 THEN RETURN " + twoColumns + "; END IF; RETURN :t;"), byCompany(), "line 1, column 15: this RETURN is not the last"},
		"script's target":   {script("DECLARE m INT; SELECT MAX(t.doc) INTO m FROM sales s, t; RETURN " + twoColumns + " WHERE doc > :m;"), byCompany(), "its own target T"},
		"script's view":     {script("DECLARE m INT; RETURN SELECT doc, bukrs FROM (v_top JOIN sales ON 1 = 1);"), byCompany(), "its view V_TOP uses LIMIT"},
		"script's top":      {script("RETURN SELECT TOP 5 doc, bukrs FROM sales;"), byCompany(), "it uses TOP"},
		"script calls":      {script("CALL p(t1); RETURN :t1;"), byCompany(), "it uses CALL"},
		"script's clock":    {script("DECLARE d DATE = CURRENT_DATE; RETURN SELECT doc, :d AS bukrs FROM sales;"), byCompany(), "a script that uses CURRENT_DATE"},
		"script's ties":     {script("RETURN " + strings.Replace(latestBy("BUDAT"), "BUKRS, KUNNR", "BUKRS", 1) + ";"), byCompany(), "break its ties"},
		"script's names":    {script("RETURN SELECT bukrs, doc FROM sales;"), byCompany(), `add AS "BUKRS"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := w.flow(t, c.flow).split("F", c.options)
			wantRefusal(t, err, c.want)
		})
	}
}

func TestRefusedDefinitions(t *testing.T) {
	w := cases(t).flow(t, authored{sql: twoColumns})
	for _, c := range [][3]string{
		{transformPath + object.SQLKey, `"` + twoColumns + ` WHERE DOC = 1"`, "disagree: only the text has a WHERE"},
		{transformPath + "query.SELECT.where", `[{"ref":["DOC"]},"=",{"val":1}]`, "disagree: only the tree has a WHERE"},
		{transformPath + object.SQLKey, `"SELECT 'a"`, "its SQL text has a fault at line 1, column 8"},
		{transformPath + "query.SELECT.qualify", `[]`, "a clause that dspgen does not know"},
		{"contents.processes.python1", `{"component":"com.sap.dwc.python"}`, "Python operator python1"},
		{"contents.processes.other", `{"component":"com.sap.dwc.other"}`, "the operator other"},
		{"contents.processes.target1.metadata.config.attributeMappings.0.aggregation", `"SUM"`, "aggregates incrementally"},
	} {
		_, err := w.edited(t, c[0], c[1]).split("F", byCompany())
		wantRefusal(t, err, c[2])
	}
}

func TestUnknownSyntaxIsNoObstacle(t *testing.T) {
	w := cases(t).flow(t, authored{sql: twoColumns}).
		edited(t, transformPath+object.SQLKey, `"`+twoColumns+` WHERE KUNNR IS DISTINCT FROM BUKRS"`).
		edited(t, transformPath+"query.SELECT.where", `[{"ref":["KUNNR"]},"is","distinct","from",{"ref":["BUKRS"]}]`)
	result, err := w.split("F", byCompany())
	must(t, err)
	wantParts(t, string(result.Objects[0].JSON), `WHERE (KUNNR IS DISTINCT FROM BUKRS) AND (`, `[{"xpr":[{"ref":["KUNNR"]},"is","distinct","from",{"ref":["BUKRS"]}]},"and"`)
}

func TestRemainderNeedsProof(t *testing.T) {
	w := cases(t).view(t, "V", twoColumns)
	view := &w.objects[len(w.objects)-1]
	*view, _ = view.With("elements.DOC.notNull", []byte("true"))
	for sql, want := range map[string]bool{
		twoColumns:          false,
		`SELECT DOC FROM V`: true,
		`SELECT S.DOC FROM SALES S RIGHT JOIN CUSTOMER C ON S.KUNNR = C.KUNNR`:        true,
		`SELECT (SELECT DOC FROM SALES WHERE BUKRS = C.BUKRS) AS DOC FROM CUSTOMER C`: true,
	} {
		result, err := w.flow(t, authored{sql: sql}).split("F", cuts("DOC", "9"))
		must(t, err)
		if got := len(result.Splits[0].Slices) == 3; got != want {
			t.Errorf("%s: remainder is %v, want %v", sql, got, want)
		}
	}
}

func TestRollupMakesNulls(t *testing.T) {
	w := cases(t).flow(t, authored{sql: `SELECT DOC FROM (SELECT DOC FROM SALES) X`, graphical: true}).
		edited(t, transformPath+"query.SELECT.from.SELECT.groupBy", `[{"func":"ROLLUP","args":[{"ref":["DOC"]}]}]`)
	result, err := w.split("F", cuts("DOC", "9"))
	must(t, err)
	wantParts(t, result.Objects[2].Detail, `"DOC" IS NULL`)
}

func TestScriptThatWeCannotFollow(t *testing.T) {
	const loop = "DECLARE i INT; DECLARE t1 TABLE (doc INT, bukrs NVARCHAR(4));\nFOR i IN 1..3 DO INSERT INTO :t1 VALUES (:i, 'return'); END FOR;\n"
	result, err := cases(t).flow(t, authored{sql: twoColumns, script: loop + "RETURN:t1; -- done"}).split("F", cuts("DOC", "2"))
	must(t, err)
	if got := textOf(t, result.Objects[0].Object); got != loop+"RETURN SELECT * FROM :t1\nWHERE CAST(\"DOC\" AS INTEGER) < 2; -- done" {
		t.Error(got)
	}
	wantParts(t, strings.Join(result.Notes, "\n"), "Memory will not shrink: the filter on DOC applies only after a script")
}

func TestSourceWiredToTarget(t *testing.T) {
	for source, flow := range map[string]authored{
		"SALES":       {sql: `SELECT * FROM SALES`},
		"UC2_DLT_SRC": {sql: `SELECT * FROM UC2_DLT_SRC_Delta`, delta: true, keys: []string{"ID"}},
	} {
		w := cases(t).flow(t, flow)
		read := w.objects[len(w.objects)-1].Get(transformPath + "query.SELECT.from.ref.0").Str
		w = w.edited(t, "contents.processes", `{"sourcetable1":{"component":"com.sap.dwc.source.table","metadata":{"config":{"name":"`+read+`"}}},"target1":`+
			w.objects[len(w.objects)-1].Get("contents.processes.target1").Raw+`}`).edited(t, "contents.connections.0.src.process", `"sourcetable1"`)
		fields, _ := w.catalog().Fields(source)
		result, err := w.split("F", cuts(fields[1].Name, "2"))
		must(t, err)
		if clone := string(result.Objects[0].JSON); strings.Contains(clone, "sourcetable1") || w.keepsRows(t, result) != len(w.rows[source]) {
			t.Errorf("%s: %s", source, clone)
		}
	}
}
