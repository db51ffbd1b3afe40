# Good invoices go to INVOICES, and the others to INVOICES_ERRORS. By the second load, two are mended.
version: 1
name: validate
objects: tables
transformations:
  - name: Check invoices
    input_data_frames: [RAW_INVOICES, COMPANIES]
    output_data_frame: INVOICES
    type: pattern
    configuration:
      pattern: validate
      options:
        rules:
          amount not positive: AMOUNT > 0
          unknown company: BUKRS IN (SELECT BUKRS FROM COMPANIES)
        unique: BELNR
