version: 1
name: orders
objects: tables

data_flows:
  # A union, a join and an aggregation. dspgen creates the table, and replaces its rows at each run.
  - source: [ORDERS, ORDERS_ARCHIVE]
    as: O
    joins:
      - {source: CUSTOMERS, as: C, type: left, on: O.KUNNR = C.KUNNR}
    filter: O.STATUS <> 'X'
    columns:
      - C.LAND
      - SUM(O.NETWR) AS REVENUE
      - COUNT(*) AS ORDER_COUNT
    group_by: C.LAND
    target: REVENUE_BY_COUNTRY

  # An input parameter. Rows are updated by key, and stay once they have left the source.
  - source: ORDERS
    filter: BUKRS = :COMPANY
    columns: [VBELN, NETWR]
    parameters: {COMPANY: "1000"}
    target: COMPANY_ORDERS

  # Cancelled orders leave that table again.
  - name: DF_DROP_CANCELLED
    source: ORDERS
    filter: STATUS = 'X'
    columns: VBELN
    target: COMPANY_ORDERS
    mode: delete
