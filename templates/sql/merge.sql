-- Upserts a batch of changes. A flow cannot delete single rows, so a deleted row stays, and is marked.
-- option key: list of column
-- option latest_by: optional list of column
-- option delete_flag: optional column
-- option delete_values: optional list of value(delete_flag)
-- option deleted: name(any) = IS_DELETED
-- option active: optional table
-- option staging: table = *_CHANGES
{{$data := without .input.Columns .delete_flag}}
{{$all := $data}}
{{$deletes := ""}}
{{if .delete_flag}}
  {{$all = list $data (typed .deleted "BOOLEAN")}}
  {{if $data.Has .deleted}}{{refuse "deleted" .deleted "is a column of the input; set this option to another name"}}{{end}}
  {{if (list .key .latest_by).Has .delete_flag}}{{refuse "delete_flag" .delete_flag "is also in key or latest_by; leave it out there"}}{{end}}
  {{if .delete_values}}{{$deletes = print "S." .delete_flag " IN (" .delete_values ")"}}
  {{else if .delete_flag.Is "boolean"}}{{$deletes = print "S." .delete_flag " = TRUE"}}
  {{else}}{{refuse "delete_flag" "which of its values mean a delete is not known; list them in delete_values, as in [X]"}}{{end}}
{{else if .active}}{{refuse "active" "no row is ever deleted without delete_flag; add that option, or leave this one out"}}
{{end}}

{{if or .latest_by .delete_flag}}
{{/* The key of the staging table fails the run where nothing decides between two rows of one key. */}}
{{stage "CHANGES" .staging}}{{keys .key}}
SELECT
{{- range $i, $c := $data}}{{if $i}},{{end}}
  {{if and $deletes (not ($.key.Has .))}}{{/* A delete may carry nothing but its key. */ -}}
    CASE WHEN {{$deletes}} AND S.{{.}} IS NULL THEN T.{{.}} ELSE S.{{.}} END{{else}}S.{{.}}{{end}} AS {{.}}
{{- end}}
{{- if $deletes}},
  CASE WHEN {{$deletes}} THEN TRUE ELSE FALSE END AS {{.deleted}}
{{- end}}
FROM {{if .latest_by}}(
  SELECT {{.input.Columns}},
    ROW_NUMBER() OVER (PARTITION BY {{.key}} ORDER BY {{(tiebreak .latest_by .input).Descending.Order}}) AS DSPGEN_POSITION
  FROM {{.input}}
){{else}}{{.input}}{{end}} AS S
LEFT JOIN {{.output}} AS T ON {{range $i, $c := .key}}{{if $i}} AND {{end}}T.{{.}} = S.{{.}}{{end}}
{{- if .latest_by}}{{/* A change that is older than the output's row comes from a batch that is sent again. */}}
WHERE S.DSPGEN_POSITION = 1
  AND CASE {{range .latest_by}}WHEN S.{{.}} > T.{{.}} THEN 1 WHEN S.{{.}} < T.{{.}} THEN 0 {{end}}ELSE 1 END = 1
{{- end}}
{{end}}

{{main}}{{declare $all}}{{upsert .key}}
SELECT {{$all}} FROM {{if or .latest_by .delete_flag}}{{.staging}}{{else}}{{.input}}{{end}}

{{if .active}}
{{stage "ACTIVE" .active}}
SELECT {{$data}} FROM {{.output}} WHERE {{.deleted}} IS NULL OR {{.deleted}} = FALSE
{{end}}
