-- Sends the rows that meet all rules to the output, and the others, with their reasons, to a table of errors.
-- inputs: any
-- option rules: optional map of text to condition
-- option unique: optional list of column
-- option reason: name = REASON
-- option errors: table = *_ERRORS
-- option staging: table = *_CHECKED
{{if not (or .rules .unique)}}{{refuse "rules" "there is nothing to check; add lines `reason: condition that a good row meets`"}}{{end}}

{{/* Each row is judged once. Two flows that each read the input could lose or double a row that changes between them. */}}
{{stage "CHECK" .staging}}
SELECT {{.input.Columns}},
  SUBSTRING(''
{{- range .rules}}
    || CASE WHEN {{.Value}} THEN '' ELSE '; ' || {{.Key}} END
{{- end}}
{{- with .unique}}
    || CASE WHEN COUNT(*) OVER (PARTITION BY {{.}}) = 1 THEN '' ELSE '; not unique' END
{{- end}}
  , 3, 5000) AS {{.reason}}
FROM {{.input}}
{{range .rules}}{{if eq .Key "''"}}{{refuse "rules" "a reason is empty; give each rule one"}}{{end}}{{end}}

{{stage "ERRORS" .errors}}
SELECT {{.input.Columns}}, {{.reason}} FROM {{.staging}} WHERE {{.reason}} != ''

{{main}}
SELECT {{.input.Columns}} FROM {{.staging}} WHERE {{.reason}} = ''
