# One row for each period of a totals table.
version: 1
name: unpivot
objects: tables
transformations:
  - name: Periods as rows
    input_data_frames: [TOTALS]
    output_data_frame: TOTALS_BY_PERIOD
    type: pattern
    configuration:
      pattern: unpivot
      options:
        columns: {HSL01: "001", HSL02: "002", HSL03: "003"}
        name: POPER
        value: HSL
