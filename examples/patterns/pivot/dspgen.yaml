# Actual and plan side by side. Other versions are not lost: they go to OTHER.
version: 1
name: pivot
objects: tables
transformations:
  - name: Versions as columns
    input_data_frames: [COSTS]
    output_data_frame: COSTS_BY_VERSION
    type: pattern
    configuration:
      pattern: pivot
      options:
        group_by: KOSTL
        column: VERSN
        values: {"000": ACTUAL, "001": PLAN}
        value: AMOUNT
