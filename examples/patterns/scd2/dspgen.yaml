# The history of cost centres over three days. The third load repeats the second.
version: 1
name: scd2
objects: tables
transformations:
  - name: Cost centre history
    input_data_frames: [COST_CENTRES]
    output_data_frame: COST_CENTRE_HISTORY
    type: pattern
    partition: {column: KOSTL, cuts: [3000]}
    configuration:
      pattern: scd2
      options:
        track: MANAGER
        surrogate_key: VERSION_ID
