kind: warmquery
guide: >-
  A warm query is a saved KQL query over recent plant telemetry. Its panel shows
  the text and the latest rows. Each one is known by its lookup.
shares: [warmQueryLookup]
context: {warmQueryLookup: hot-pumps}
tools:
  - name: warmquery_read_query
    title: Read a warm query
    model_description: >-
      Reads the text of a saved warm query. Use it when the user asks to show,
      read or explain a query. Do not use it to change one. Returns the KQL text.
    input_schema: {type: object, properties: {warmQueryLookup: {type: string}}, required: [warmQueryLookup]}
    effect: read
