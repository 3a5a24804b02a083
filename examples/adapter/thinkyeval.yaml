# A deployed Thinky against the assistant that it replaces. One toy script plays both.
models:
  thinky:
    command: [python3, adapter.py, warmquery_read_query, warmQueryLookup]
    revision: "1"                      # change it when the assistant changes
    price: {input: 0.75, output: 3.00}
  old-assistant:
    command: [python3, adapter.py, GetQuery, lookup]
    revision: "1"
    price: {input: 1.00, output: 4.00}
assistant:
  model: thinky
review_list:
  warmquery_read_query: read
