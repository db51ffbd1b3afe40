-- Makes a row of each of the listed columns.
-- option columns: map of column to text
-- option name: name = NAME
-- option value: name = VALUE
-- option nulls: choice(keep drop) = keep
{{$kept := without .input.Columns .columns}}
{{if not (list .columns).Alike}}{{refuse "columns" "they are of types that one column cannot hold; convert them in an earlier step, as with the pattern cast"}}{{end}}
{{range $i, $a := .columns}}{{range $j, $b := $.columns}}
  {{- if and (lt $i $j) (eq $a.Value $b.Value)}}{{refuse "columns" $a.Key "and" $b.Key "are both called" $a.Value "; tell them apart"}}{{end}}
{{- end}}{{end}}
{{if and .input.Keys (not (without .input.Keys $kept))}}{{unique .input.Keys .name}}{{end}}
{{range $i, $c := .columns}}
{{if $i}}UNION ALL{{end}}
SELECT {{range $kept}}{{.}}, {{end}}{{.Value}} AS {{$.name}}, {{.Key}} AS {{$.value}}
FROM {{$.input}}
{{if eq $.nulls "drop"}}WHERE {{.Key}} IS NOT NULL{{end}}
{{end}}
