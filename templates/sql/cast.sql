-- Gives the listed columns other types, and leaves each in its place. ABAP's initial dates and blanks become NULL.
-- option types: map of column(any) to type
SELECT
{{- range $i, $column := .input.Columns}}{{if $i}},{{end}}
  {{- $to := false}}{{range $.types}}{{if (list .Key).Has $column}}{{$to = .Value}}{{end}}{{end}}
  {{if not $to}}{{.}}
  {{- else if not (.Type.ConvertsTo $to)}}{{refuse "types" . "is a" .Type "and HANA cannot convert that to" $to "; choose another type"}}
  {{- else if and (.Is "text") ($to.Is "date" "timestamp")}}CAST(CASE WHEN LTRIM({{.}}, '0 ') != '' THEN {{.}} END AS {{$to}}) AS {{.}}
  {{- else if and (.Is "text") ($to.Is "number" "time")}}CAST(CASE WHEN LTRIM({{.}}) != '' THEN {{.}} END AS {{$to}}) AS {{.}}
  {{- else if and (.Is "text") ($to.Is "boolean")}}CAST(CASE WHEN {{.}} = 'X' THEN 'TRUE' WHEN LTRIM({{.}}) = '' THEN 'FALSE' ELSE {{.}} END AS {{$to}}) AS {{.}}
  {{- else}}CAST({{.}} AS {{$to}}) AS {{.}}
  {{- end}}
{{- end}}
FROM {{.input}}
