# The two best ranks of customers in each company code.
version: 1
name: rank
objects: tables
transformations:
  - name: Top customers
    input_data_frames: [REVENUE]
    output_data_frame: TOP_CUSTOMERS
    type: pattern
    configuration:
      pattern: rank
      options:
        within: BUKRS
        order_by: AMOUNT desc
        top: 2
