-- Gives each listed value of a column a column of its own. A last column takes all other rows.
-- option group_by: list of column
-- option column: column
-- option values: map of value(column) to name(any)
-- option value: column
-- option aggregate: choice(SUM MIN MAX AVG COUNT) = SUM
-- option other: name(any) = OTHER
{{if and (eq .aggregate "SUM" "AVG") (not (.value.Is "number"))}}
  {{refuse "value" .value "is not a number; name another column, or set aggregate to MIN, MAX or COUNT"}}
{{end}}
{{if .group_by.Has .column}}{{refuse "group_by" .column "is the column that is pivoted; leave it out"}}{{end}}
SELECT {{.group_by}},
{{- range .values}}
  {{$.aggregate}}(CASE WHEN {{$.column}} = {{.Key}} THEN {{$.value}} END) AS {{.Value}},
{{- end}}
  {{.aggregate}}(CASE WHEN {{.column}} IS NULL OR {{.column}} NOT IN ({{range $i, $v := .values}}{{if $i}}, {{end}}{{.Key}}{{end}})
    THEN {{.value}} END) AS {{.other}}
FROM {{.input}}
GROUP BY {{.group_by}}
