# A stand-in for the assistant that Thinky replaces in the page editor.
# Its prompt, its cases and their expected tools are model-written: replace them
# with the real assistant's. With no model of its own, it runs on Thinky's.
kinds: [interface]
prompt_file: page-assistant.md

tools:
  - name: GetPage
    description: Get the page layout, widgets and URL.
    counts_as: interface_read_page
    input_schema:
      type: object
      properties:
        interfaceLookup: {type: string}
      required: [interfaceLookup]
  - name: SetWidgetQuery
    description: Add or change a chart, gauge or tile query.
    counts_as: interface_draft_query
    input_schema:
      type: object
      properties:
        interfaceLookup: {type: string}
        instruction: {type: string}
        widget: {type: string}
      required: [interfaceLookup, instruction]

# Cases use Thinky's tool names. The set runs from plain wording to hard paraphrases.
sets:
  pages:
    - {id: layout, ask: "What's the layout of this page?", must_pick: interface_read_page}
    - {id: widgets, ask: "Describe the widgets on the page.", must_pick: interface_read_page}
    - {id: url, ask: "Send me the page URL.", must_pick: interface_read_page}
    - {id: published, ask: "Has the dashboard been published?", must_pick: interface_read_page}
    - {id: refresh, ask: "How often do the numbers refresh?", must_pick: interface_read_page}
    - {id: contractors, ask: "Can contractors view this dashboard?", must_pick: interface_read_page}
    - {id: sources, ask: "Which sources do the widgets get their data from?", must_pick: interface_read_page}
    - {id: vibration, ask: "Add a vibration chart.", must_pick: interface_draft_query}
    - {id: motor-speed, ask: "Add a gauge for motor speed.", must_pick: interface_draft_query}
    - {id: running, ask: "Add a tile with the number of pumps running.", must_pick: interface_draft_query}
    - {id: psi, ask: "Change the gauge to display psi.", must_pick: interface_draft_query}
    - {id: hourly, ask: "Change the chart to plot hourly means.", must_pick: interface_draft_query}
    - {id: work-orders, ask: "Bind the tile to open work orders.", must_pick: interface_draft_query}
    - {id: both-lines, ask: "Plot lines 2 and 3 on the same chart.", must_pick: interface_draft_query}
    - {id: feed, ask: "Feed the gauge from tank 4.", must_pick: interface_draft_query}
    - {id: operators, ask: "What will the operators see when they open this?", must_pick: interface_read_page}
    - {id: live, ask: "Is it live, or can only I see it?", must_pick: interface_read_page}
    - {id: dial, ask: "The dial says 4.2. Where's that coming from?", must_pick: interface_read_page}
    - {id: at-a-glance, ask: "The boss wants downtime up there at a glance.", must_pick: interface_draft_query}
    - {id: spaghetti, ask: "That graph is spaghetti. Keep the three hottest pumps.", must_pick: interface_draft_query}
    - id: same-again
      ask: Same again for line 3.
      history: [{user: "Put line 2's flow on here.", assistant: "I drafted a Flow chart for line 2."}]
      must_pick: interface_draft_query
    - {id: looks-good, ask: "Looks great, thanks.", must_not_pick: "*"}
    - {id: dark-mode, ask: "Make the background darker.", must_not_pick: interface_draft_query}
    - {id: oee, ask: "What does OEE stand for?", must_not_pick: "*"}
