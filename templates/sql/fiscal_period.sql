-- Adds the fiscal year, quarter and period of a date, for a year of twelve calendar months.
-- option date: column(date timestamp text)
-- option start_month: number(1..12)
-- option year_named_after: optional choice(start end)
-- option year: name = FISCAL_YEAR
-- option quarter: name = FISCAL_QUARTER
-- option period: name = FISCAL_PERIOD
-- option year_period: name = FISCAL_YEAR_PERIOD
{{if and (ne .start_month 1) (not .year_named_after)}}
  {{refuse "year_named_after" "such a fiscal year lies in two calendar years; add this option, with start or end for the one that names it"}}
{{end}}
{{$day := print .date}}
{{if .date.Is "text"}}{{/* ABAP's initial date is zeros or blanks. */}}
  {{$day = print "TO_DATE(CASE WHEN LTRIM(" .date ", '0 ') != '' THEN " .date " END)"}}
{{end}}
{{$period := print "(MOD(MONTH(" $day ") + 12 - " .start_month ", 12) + 1)"}}
{{$year := print "YEAR(" $day ")"}}
{{if ne .start_month 1}}
  {{$shift := "-1 ELSE 0"}}{{if eq .year_named_after "end"}}{{$shift = "0 ELSE 1"}}{{end}}
  {{$year = print "(" $year " + CASE WHEN MONTH(" $day ") < " .start_month " THEN " $shift " END)"}}
{{end}}
SELECT {{.input.Columns}},
  {{$year}} AS {{.year}},
  CASE WHEN {{$period}} <= 3 THEN 1 WHEN {{$period}} <= 6 THEN 2 WHEN {{$period}} <= 9 THEN 3 WHEN {{$period}} <= 12 THEN 4 END AS {{.quarter}},
  {{$period}} AS {{.period}},
  {{$year}} * 1000 + {{$period}} AS {{.year_period}}
FROM {{.input}}
