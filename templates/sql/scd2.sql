-- Keeps the history of each key: one version for each day on which its tracked columns changed.
-- option key: list of column = the input's key
-- option track: optional list of column
-- option missing: choice(close keep) = close
-- option first_valid_from: optional date
-- option surrogate_key: optional name
-- option valid_from: name = VALID_FROM
-- option valid_to: name = VALID_TO
-- option current: name = IS_CURRENT
-- option staging: table = *_CHANGES
{{$data := .input.Columns}}
{{$tracked := or .track (without $data .key).Comparable}}
{{$untracked := without $data .key $tracked}}
{{$all := list $data (typed .valid_from "DATE") (typed .valid_to "DATE") (typed .current "BOOLEAN") (typed .surrogate_key "BIGINT")}}
{{if and (not .track) $untracked}}{{refuse "track" "HANA cannot compare" $untracked "; add this option, with the columns whose changes start a version"}}{{end}}
{{define "same key"}}{{range $i, $c := .}}{{if $i}} AND {{end}}H.{{.}} = S.{{.}}{{end}}{{end}}
{{define "or differ"}}{{range .}}
      OR {{if .Is "large"}}1 = 1{{else}}S.{{.}} != H.{{.}} OR S.{{.}} IS NULL AND H.{{.}} IS NOT NULL OR S.{{.}} IS NOT NULL AND H.{{.}} IS NULL{{end}}
{{- end}}{{end}}

{{/* All rows to write are worked out first, from the history as it is. Writing them twice changes nothing. */}}
{{stage "CHANGES" .staging}}{{keys .key .valid_from}}
WITH HISTORY AS (
  SELECT {{$all}},
    LEAD({{.valid_from}}) OVER (PARTITION BY {{.key}} ORDER BY {{.valid_from}}) AS DSPGEN_NEXT_FROM,
    -- The day on which a successor would start: today, unless the clock is behind the history.
    GREATEST(CURRENT_DATE, CASE WHEN {{.current}} = TRUE OR {{.valid_to}} = DATE'9999-12-31' THEN {{.valid_from}} ELSE ADD_DAYS({{.valid_to}}, 1) END) AS DSPGEN_DAY
  FROM {{.output}}
),
-- Each row of the input beside the last version of its key. Two rows of one key both count as changed,
-- so that they meet in the staging table's key and fail the run.
COMPARED AS (
  SELECT {{$data.Of "S"}},
    H.{{.valid_from}} AS DSPGEN_LAST_FROM,
    {{with .surrogate_key}}H.{{.}} AS DSPGEN_LAST_ID,{{end}}
    CASE WHEN H.{{.valid_from}} IS NULL THEN {{or .first_valid_from "CURRENT_DATE"}}
    WHEN S.DSPGEN_COPIES > 1 OR H.{{.current}} = FALSE {{template "or differ" $tracked}}
    THEN H.DSPGEN_DAY ELSE H.{{.valid_from}} END AS DSPGEN_FROM,
    CASE WHEN S.DSPGEN_COPIES > 1 OR H.{{.current}} IS NULL OR H.{{.current}} = FALSE {{with .surrogate_key}}OR H.{{.}} IS NULL{{end}}
      {{- template "or differ" (without $data .key)}}
    THEN 1 ELSE 0 END AS DSPGEN_CHANGED
  FROM (SELECT {{$data}}, COUNT(*) OVER (PARTITION BY {{.key}}) AS DSPGEN_COPIES FROM {{.input}}) AS S
  LEFT JOIN HISTORY AS H ON {{template "same key" .key}} AND H.DSPGEN_NEXT_FROM IS NULL
)
-- New versions, and those that are rewritten: for an untracked change, or a second change on their first day.
SELECT {{$data.Of "S"}}, S.DSPGEN_FROM AS {{.valid_from}}, DATE'9999-12-31' AS {{.valid_to}}, TRUE AS {{.current}}
{{- with .surrogate_key}},
  {{- $kept := "CASE WHEN S.DSPGEN_FROM = S.DSPGEN_LAST_FROM THEN S.DSPGEN_LAST_ID END"}}
  COALESCE({{$kept}}, COALESCE(USED.LAST_ID, 0) + ROW_NUMBER() OVER (PARTITION BY {{$kept}} ORDER BY {{$.key.Of "S"}})) AS {{.}}
{{- end}}
FROM COMPARED AS S
{{with .surrogate_key}}CROSS JOIN (SELECT MAX({{.}}) AS LAST_ID FROM {{$.output}}) AS USED{{end}}
WHERE S.DSPGEN_CHANGED = 1
UNION ALL
-- Versions that end: replaced now, replaced by a load that broke off, or gone from the input.
SELECT {{$data.Of "H"}}, H.{{.valid_from}}, ADD_DAYS(COALESCE(H.DSPGEN_NEXT_FROM, H.DSPGEN_DAY), -1), FALSE{{with .surrogate_key}}, H.{{.}}{{end}}
FROM HISTORY AS H
LEFT JOIN COMPARED AS S ON {{template "same key" .key}}
WHERE H.{{.current}} = TRUE
  AND (H.DSPGEN_NEXT_FROM IS NOT NULL OR S.DSPGEN_FROM > H.{{.valid_from}}{{if eq .missing "close"}} OR S.DSPGEN_FROM IS NULL{{end}})

{{/* A version must end in the same flow that starts the next, or a failure could leave days with none. */}}
{{main}}{{declare $all}}{{upsert .key .valid_from}}{{alone}}{{splitBy .key}}
SELECT {{$all}} FROM {{.staging}}
