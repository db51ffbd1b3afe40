# Orders from a source with no delta capture, loaded on 1, 2 and 3 January 2025. The third load repeats the second.
version: 1
name: watermark
objects: tables
transformations:
  - name: Changed orders
    input_data_frames: [ORDERS]
    output_data_frame: ORDERS_COPY
    type: pattern
    partition: {column: VBELN, cuts: [O4]}
    configuration:
      pattern: watermark
      options:
        changed_at: CHANGED_AT
