-- Makes credits negative.
-- option amounts: list of column(number)
-- option indicator: column
-- option credit: value(indicator) = H
SELECT {{without .input.Columns .amounts}}
{{- range .amounts}},
  CASE WHEN {{$.indicator}} = {{$.credit}} THEN -{{.}} ELSE {{.}} END AS {{.}}
{{- end}}
FROM {{.input}}
