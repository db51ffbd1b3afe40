-- Keeps the latest row of each key.
-- option key: list of column
-- option latest_by: list of column
{{unique .key}}
SELECT {{.input.Columns}}
FROM (
  SELECT {{.input.Columns}},
    ROW_NUMBER() OVER (PARTITION BY {{.key}} ORDER BY {{(tiebreak .latest_by .input).Descending.Order}}) AS DSPGEN_POSITION
  FROM {{.input}}
) AS RANKED
WHERE DSPGEN_POSITION = 1
