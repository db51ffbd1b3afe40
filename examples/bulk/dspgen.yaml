# Three flows from a sheet. `dspgen test` runs them on data/ and compares with expected/.
version: 1
name: FI
objects: sources

flows:
  - sheet: flows.csv
    mappings: mappings.csv
