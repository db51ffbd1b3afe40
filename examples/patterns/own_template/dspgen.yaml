# A pattern of the project's own, in signed.sql.
version: 1
name: own_template
objects: tables
transformations:
  - name: Signed amounts
    input_data_frames: [ITEMS]
    output_data_frame: SIGNED_ITEMS
    type: pattern
    configuration:
      file_name: signed.sql
      options:
        amounts: [DMBTR, WRBTR]
        indicator: SHKZG
