version: 1
name: employees
objects: tables   # the two source tables; leave this out where the space has them
transformations:
  - name: Prefix French IDs
    input_data_frames: [employees_france]
    output_data_frame: employees_france_unique
    type: sql_inline
    configuration:
      statement: SELECT * EXCLUDE empid, 'FR-' || empid AS empid

  - name: Combine
    input_data_frames: [employees_france_unique, employees_germany]
    output_data_frame: employees
    type: sql_file
    configuration:
      file_name: combine.sql
