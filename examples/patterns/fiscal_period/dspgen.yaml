# A fiscal year from April to March, named after the year in which it starts.
version: 1
name: fiscal_period
objects: tables
transformations:
  - name: Fiscal periods
    input_data_frames: [POSTINGS]
    output_data_frame: POSTINGS_BY_PERIOD
    type: pattern
    configuration:
      pattern: fiscal_period
      options:
        date: BUDAT
        start_month: 4
        year_named_after: start
