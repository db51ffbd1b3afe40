# Real types for a table that arrives as text.
version: 1
name: cast
objects: tables
transformations:
  - name: Typed documents
    input_data_frames: [RAW_DOCUMENTS]
    output_data_frame: DOCUMENTS
    type: pattern
    configuration:
      pattern: cast
      options:
        types:
          GJAHR: INTEGER
          BUDAT: DATE
          AMOUNT: DECIMAL(15,2)
          PARKED: BOOLEAN
