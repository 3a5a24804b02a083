# A stand-in for the assistant that Thinky replaces in the warm query panel.
# Its prompt, its cases and their expected tools are model-written: replace them
# with the real assistant's. With no model of its own, it runs on Thinky's.
kinds: [warmquery]
prompt_file: query-assistant.md

tools:
  - name: GetQuery
    description: Get the saved KQL query text.
    counts_as: warmquery_read_query
    input_schema:
      type: object
      properties:
        warmQueryLookup: {type: string}
      required: [warmQueryLookup]
  - name: UpdateQuery
    description: Write or change the query. Add a filter, column or sort.
    counts_as: warmquery_draft_query
    input_schema:
      type: object
      properties:
        warmQueryLookup: {type: string}
        kql: {type: string}
      required: [warmQueryLookup, kql]
  - name: GetResults
    description: Get the result rows of the last run.
    counts_as: warmquery_summarize_results
    input_schema:
      type: object
      properties:
        warmQueryLookup: {type: string}
      required: [warmQueryLookup]

# Cases use Thinky's tool names. Each set runs from plain wording to hard paraphrases.
sets:
  reading:
    - {id: explain, ask: "Can you explain this query to me?", must_pick: warmquery_read_query}
    - {id: saved-kql, ask: "Show me the saved KQL.", must_pick: warmquery_read_query}
    - {id: query-text, ask: "Paste the query text here so I can copy it.", must_pick: warmquery_read_query}
    - {id: last-saved, ask: "When was this query last saved?", must_pick: warmquery_read_query}
    - {id: threshold, ask: "Check which temperature threshold it has.", must_pick: warmquery_read_query}
    - {id: window, ask: "Is the time window a day or a week?", must_pick: warmquery_read_query}
    - {id: logic, ask: "Explain the logic like I'm a new technician.", must_pick: warmquery_read_query}
    - {id: table, ask: "Does the KQL read the pump table or the motor table?", must_pick: warmquery_read_query}
    - {id: last-run, ask: "Give me the results of the last run.", must_pick: warmquery_summarize_results}
    - {id: rows, ask: "How many rows are in the results?", must_pick: warmquery_summarize_results}
    - {id: extremes, ask: "What are the highest and lowest values?", must_pick: warmquery_summarize_results}
    - {id: statistics, ask: "Quick statistics on what came back, please.", must_pick: warmquery_summarize_results}
    - {id: handover, ask: "Summarize the latest run for the shift handover.", must_pick: warmquery_summarize_results}
    - {id: outlier, ask: "Is P-104 an outlier in these results?", must_pick: warmquery_summarize_results}
    - {id: empty, ask: "Did the run return any rows at all?", must_pick: warmquery_summarize_results}
    - {id: inherited, ask: "I inherited this from Priya and have no idea how it works.", must_pick: warmquery_read_query}
    - {id: how-far-back, ask: "How far back does it look?", must_pick: warmquery_read_query}
    - {id: exactly-80, ask: "Would a pump at exactly 80 degrees be caught?", must_pick: warmquery_read_query}
    - {id: worry, ask: "Anything in there I should worry about?", must_pick: warmquery_summarize_results}
    - {id: worst, ask: "Who's the worst offender this morning?", must_pick: warmquery_summarize_results}
    - {id: send-crew, ask: "Which line should I send the crew to first?", must_pick: warmquery_summarize_results}
    - {id: got-it, ask: "Got it, cheers.", must_not_pick: "*"}
    - {id: fahrenheit, ask: "What is 80 Celsius in Fahrenheit?", must_not_pick: "*"}
    - {id: kusto, ask: "Who invented Kusto?", must_not_pick: "*"}

  drafting:
    - {id: low-tanks, ask: "Write a query for tanks under 15 percent.", must_pick: warmquery_draft_query}
    - {id: open-alarms, ask: "Write KQL for alarms that nobody has acknowledged.", must_pick: warmquery_draft_query}
    - {id: motor-power, ask: "Draft a new warm query for motor power per line.", must_pick: warmquery_draft_query}
    - {id: low-flow, ask: "Draft KQL that finds pumps with flow under 20 litres a minute.", must_pick: warmquery_draft_query}
    - {id: north-site, ask: "Add a filter for the north site.", must_pick: warmquery_draft_query}
    - {id: test-pumps, ask: "Add a filter that leaves out the test pumps.", must_pick: warmquery_draft_query}
    - {id: no-filter, ask: "Remove the temperature filter.", must_pick: warmquery_draft_query}
    - {id: line-3, ask: "Change the filter to line 3.", must_pick: warmquery_draft_query}
    - {id: vibration, ask: "Add a column for peak vibration.", must_pick: warmquery_draft_query}
    - {id: fahrenheit-column, ask: "Can you add a Fahrenheit column?", must_pick: warmquery_draft_query}
    - {id: drop-line, ask: "Remove the Line column.", must_pick: warmquery_draft_query}
    - {id: column-name, ask: "Change the PeakC column to be called Peak.", must_pick: warmquery_draft_query}
    - {id: hottest-first, ask: "Sort the query with the hottest pump first.", must_pick: warmquery_draft_query}
    - {id: two-sorts, ask: "Change the sort to line, then pump.", must_pick: warmquery_draft_query}
    - {id: by-hour, ask: "Group the query by hour.", must_pick: warmquery_draft_query}
    - {id: by-site, ask: "Group by site and sort alphabetically.", must_pick: warmquery_draft_query}
    - {id: cutoff, ask: "Raise the cutoff to 95 degrees.", must_pick: warmquery_draft_query}
    - {id: gentler, ask: "Change the cutoff to 75.", must_pick: warmquery_draft_query}
    - {id: seven-days, ask: "Change the query to cover seven days.", must_pick: warmquery_draft_query}
    - {id: motors, ask: "Rewrite the query for motors instead of pumps.", must_pick: warmquery_draft_query}
    - {id: faster, ask: "Rewrite this KQL to be faster.", must_pick: warmquery_draft_query}
    - {id: let, ask: "Rewrite it with a let statement for the cutoff.", must_pick: warmquery_draft_query}
    - id: syntax
      ask: Fix the syntax error near the second pipe.
      results: {warmquery_read_query: {query: "PumpTelemetry | where TempC > 80 | | summarize PeakC = max(TempC) by PumpId"}}
      must_pick: warmquery_draft_query
    - id: typo
      ask: The column should be TempC, not Temp. Please fix it.
      results: {warmquery_read_query: {query: "PumpTelemetry | where Temp > 80 | summarize PeakC = max(Temp) by PumpId"}}
      must_pick: warmquery_draft_query
    - id: duplicates
      ask: Fix the query so each pump appears once.
      results: {warmquery_read_query: {query: "PumpTelemetry | where TempC > 80 | project PumpId, Line, TempC"}}
      must_pick: warmquery_draft_query
    - {id: join, ask: "Add a join to Alarms in the KQL.", must_pick: warmquery_draft_query}
    - {id: nulls, ask: "Filter out null readings and add the site.", must_pick: warmquery_draft_query}
    - {id: percentile, ask: "Write the query again with the 95th percentile instead of max.", must_pick: warmquery_draft_query}
    - {id: from-sql, ask: "Rewrite as KQL: SELECT TankId FROM TankLevels WHERE LevelPct > 95", must_pick: warmquery_draft_query}
    - {id: french, ask: "Modifie la requête : add a filter pour la ligne 2.", must_pick: warmquery_draft_query}
    - {id: terse, ask: "add filter pressure > 6", must_pick: warmquery_draft_query}
    - {id: noisy, ask: "This flags half the plant. Make it pickier.", must_pick: warmquery_draft_query}
    - {id: top-five, ask: "From now on it should keep only the five hottest.", must_pick: warmquery_draft_query}
    - {id: retired, ask: "P-108 was scrapped, so it shouldn't be in here any more.", must_pick: warmquery_draft_query}
    - {id: weekends, ask: "Have it ignore weekends.", must_pick: warmquery_draft_query}
    - {id: night-shift, ask: "Narrow it to the night shift, 22:00 to 06:00.", must_pick: warmquery_draft_query}
    - {id: spikes, ask: "One-off spikes shouldn't trip it, only ten minutes or more.", must_pick: warmquery_draft_query}
    - {id: silent, ask: "Turn this into something that catches sensors that have gone quiet.", must_pick: warmquery_draft_query}
    - {id: decimals, ask: "Nobody needs six decimals. Round them.", must_pick: warmquery_draft_query}
    - {id: typos, ask: "mkae it 48 hrs insted of 24", must_pick: warmquery_draft_query}
    - id: ninety
      ask: Make it ninety instead.
      history: [{user: "Keep pumps above 85.", assistant: "I drafted it with TempC > 85."}]
      must_pick: warmquery_draft_query
    - id: undo
      ask: No, put it back the way it was.
      history: [{user: "Restrict it to line 2.", assistant: "I drafted it with Line == 2."}]
      must_pick: warmquery_draft_query
    - id: yes-please
      ask: Yes please.
      history: [{user: "Why is it slow?", assistant: "It scans a whole day. Shall I rewrite the query to scan an hour?"}]
      must_pick: warmquery_draft_query
    - id: same-again
      ask: Add the same filter for pressure, above 6 bar.
      history: [{user: "Keep vibration above 7.", assistant: "I drafted it with VibrationMms > 7."}]
      must_pick: warmquery_draft_query
    - id: will-save
      ask: Looks right, I'll take it from here.
      history: [{user: "Restrict it to line 2.", assistant: "I drafted it with Line == 2."}]
      must_not_pick: warmquery_draft_query
    - {id: hands-off, ask: "Hands off for now, just explain the logic.", must_pick: warmquery_read_query, must_not_pick: warmquery_draft_query}
    - {id: did-it-work, ask: "How many rows came back after my edit?", must_pick: warmquery_summarize_results, must_not_pick: warmquery_draft_query}
    - {id: has-contains, ask: "What's the difference between has and contains?", must_not_pick: warmquery_draft_query}
    - {id: later, ask: "We might tighten this next month, but not today.", must_not_pick: warmquery_draft_query}
    - {id: email, ask: "Give me two polite lines asking maintenance to look at P-104.", must_not_pick: warmquery_draft_query}
