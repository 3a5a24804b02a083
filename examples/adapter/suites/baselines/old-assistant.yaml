# It builds its own turn, so it has no prompt. Its tools are listed to be scored, and are not sent.
kinds: [warmquery]
model: old-assistant
tools:
  - name: GetQuery
    description: Gets a query.
    input_schema: {type: object, properties: {lookup: {type: string}}, required: [lookup]}
    counts_as: warmquery_read_query
sets:
  reading:
    - {id: r1, ask: Read the query., must_pick: warmquery_read_query}
    - {id: r2, ask: Show me this query., must_pick: warmquery_read_query}
    - {id: r3, ask: Explain the saved query., must_pick: warmquery_read_query}
    - {id: r4, ask: Read me the text of the warm query., must_pick: warmquery_read_query}
    - {id: r5, ask: Good morning., must_not_pick: "*"}
