# Three batches of changes. The third is the first one again, and changes nothing.
version: 1
name: merge
objects: tables
transformations:
  - name: Merge items
    input_data_frames: [ITEM_CHANGES]
    output_data_frame: ITEMS
    type: pattern
    configuration:
      pattern: merge
      options:
        key: BELNR
        latest_by: SEQ
        delete_flag: RECORDMODE
        delete_values: [D]
        active: OPEN_ITEMS
