# The balance of each account after each posting.
version: 1
name: running_total
objects: tables
transformations:
  - name: Balances
    input_data_frames: [POSTINGS]
    output_data_frame: BALANCES
    type: pattern
    partition: {column: HKONT, values: [113100]}
    configuration:
      pattern: running_total
      options:
        value: AMOUNT
        within: HKONT
        order_by: BUDAT
        result: BALANCE
