-- Adds the sum of a column up to and including each row.
-- option value: column(number)
-- option order_by: list of order
-- option within: optional list of column
-- option result: name = RUNNING_TOTAL
SELECT {{.input.Columns}},
  SUM(COALESCE({{.value}}, 0)) OVER (
    {{with .within}}PARTITION BY {{.}}{{end}}
    ORDER BY {{(tiebreak .order_by .input).Order}}
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
  ) AS {{.result}}
FROM {{.input}}
