# Every change of a price. The third load brings none.
version: 1
name: change_log
objects: tables
transformations:
  - name: Log prices
    input_data_frames: [PRICES]
    output_data_frame: PRICE_LOG
    type: pattern
    configuration:
      pattern: change_log
