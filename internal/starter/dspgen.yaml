# A dspgen project. `dspgen plan` shows what it would change, `dspgen apply`
# deploys it, and `dspgen run` runs its chains.
version: 1

# The name owns what this project generates. Keep it once you have deployed,
# and give every other project in the space another one.
name: <name>

# --space and DSPGEN_SPACE come first. ${VAR} reads an environment variable.
<space>

flows:
  # One flow for each row whose Active cell is yes.
  - sheet: flows.xlsx
  # A flow can be written out too, with the sheet's columns as keys.
  # - source: SALES
  #   target: SALES_2025
  #   filter: GJAHR = '2025'

# An SQL view <TABLE>_V, exposed for consumption, for each matching remote table.
# views:
#   - remote_tables: "*"

# Splits a flow into partitions, and makes a chain that runs them.
# partitions:
#   - flow: TF_SALES
#     column: GJAHR
#     values: [2024, 2025]

# Chains of flows, data flows, views to persist and other chains.
# chains:
#   - name: NIGHTLY
#     steps: [TF_SALES_2025, TF_SALES]
