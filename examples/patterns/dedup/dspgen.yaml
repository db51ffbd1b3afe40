# The latest address of each customer.
version: 1
name: dedup
objects: tables
transformations:
  - name: Latest address
    input_data_frames: [ADDRESSES]
    output_data_frame: CUSTOMER_ADDRESS
    type: pattern
    configuration:
      pattern: dedup
      options:
        key: KUNNR
        latest_by: CHANGED_ON
