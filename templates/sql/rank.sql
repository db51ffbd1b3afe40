-- Adds each row's rank, and can keep the first ranks alone.
-- option order_by: list of order
-- option within: optional list of column
-- option method: choice(RANK DENSE_RANK ROW_NUMBER) = RANK
-- option top: optional number(1..)
-- option result: name = RANK
{{$order := .order_by}}
{{if eq .method "ROW_NUMBER"}}{{$order = tiebreak .order_by .input}}{{end}}
{{if .top}}SELECT * FROM ({{end}}
SELECT {{.input.Columns}},
  {{.method}}() OVER ({{with .within}}PARTITION BY {{.}} {{end}}ORDER BY {{$order.Order}}) AS {{.result}}
FROM {{.input}}
{{if .top}}) AS RANKED WHERE {{.result}} <= {{.top}}{{end}}
