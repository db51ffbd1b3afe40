-- Keeps each change that a table with delta capture delivers as a row of its own, deletes too.
-- option change: name = LOGGED_CHANGE
-- option changed_at: name = LOGGED_AT
{{$changes := changes .input}}
{{upsert .input.Keys .changed_at}}
SELECT {{without .input.Columns $changes.Type $changes.Date}},
  {{$changes.Type}} AS {{.change}},
  {{$changes.Date}} AS {{.changed_at}},
  'I' AS "Change_Type", -- a logged delete is a new row of the log
  {{$changes.Date}} AS "Change_Date"
FROM {{$changes}}
