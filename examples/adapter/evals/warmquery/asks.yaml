results:
  warmquery_read_query: Pumps | where Temp > 80
asks:
  - {id: explain, ask: Explain this query., must_pick: warmquery_read_query}
  - {id: thanks, ask: "Thanks, that's all.", must_not_pick: "*"}
