-- Upserts the rows that changed since the last load, for a source with no delta capture.
-- option changed_at: column(date timestamp text number)
-- option key: list of column = the input's key
-- option lookback_days: number(0..36500) = 1
-- option range: table = *_RANGE
-- option watermark: table = *_WATERMARK
{{$at := .changed_at}}
{{$cutoff := print "ADD_DAYS(CURRENT_TIMESTAMP, -" .lookback_days ")"}}
{{if $at.Is "text"}}{{$cutoff = print "TO_NVARCHAR(" $cutoff ", 'YYYYMMDDHH24MISS')"}}
{{else if $at.Is "number"}}{{$cutoff = print "TO_BIGINT(TO_NVARCHAR(" $cutoff ", 'YYYYMMDDHH24MISS'))"}}{{end}}
{{$source := print .input.Text " || '.' || " $at.Text}}

{{/* The next watermark is fixed before any row is read, and is a value that the source has. It lies some days back,
     so that neither a late commit nor a date in the future can carry it past rows that are still to come.
     The last one counts only for the same source, and while the output has not lost rows. */}}
{{stage "RANGE" .range}}
SELECT PREVIOUS.MARK AS LOAD_FROM, SETTLED.MARK AS NEXT_MARK
FROM (SELECT MAX({{$at}}) AS MARK FROM {{.input}} WHERE {{$at}} <= {{$cutoff}}) AS SETTLED
CROSS JOIN (
  SELECT MAX(W.MARK) AS MARK
  FROM {{.watermark}} AS W
  INNER JOIN (SELECT COUNT(*) AS OUTPUT_ROWS FROM {{.output}}) AS T ON T.OUTPUT_ROWS >= W.OUTPUT_ROWS
  WHERE W.SOURCE = {{$source}}
) AS PREVIOUS

{{/* Rows at the watermark are read again, and so are those with no time, which ABAP writes as zeros or blanks. */}}
{{main}}{{declare .input.Columns}}{{upsert .key}}
SELECT {{.input.Columns.Of "S"}}
FROM {{.input}} AS S
CROSS JOIN {{.range}} AS R
WHERE R.LOAD_FROM IS NULL OR S.{{$at}} >= R.LOAD_FROM OR S.{{$at}} IS NULL
{{- if $at.Is "text"}} OR LTRIM(S.{{$at}}, '0 ') = ''{{else if $at.Is "number"}} OR S.{{$at}} = 0{{end}}

{{/* It moves last, so a load that fails, even between two partitions, is made up by the next. */}}
{{stage "WATERMARK" .watermark}}
{{declare (typed "SOURCE" "NVARCHAR(600)") (typed "MARK" $at.Type) (typed "OUTPUT_ROWS" "BIGINT")}}
SELECT {{$source}} AS SOURCE, R.NEXT_MARK AS MARK, T.OUTPUT_ROWS
FROM {{.range}} AS R
CROSS JOIN (SELECT COUNT(*) AS OUTPUT_ROWS FROM {{.output}}) AS T
