kind: pump
guide: A pump moves water. Its panel shows the level of its tank. An alarm warns of a high level.
shares: [pumpLookup]
context: {pumpLookup: north}
tools:
  - name: pump_read_level
    title: Read the level
    model_description: Reads the level of the pump's tank. Use it when asked how full the tank is. Do not use it for alarms. Returns the level.
    input_schema: {type: object, properties: {pumpLookup: {type: string}}}
    effect: read
  - name: pump_draft_alarm
    title: Draft an alarm
    model_description: Drafts an alarm. Use it when asked to warn someone. Do not use it for readings. Returns the draft.
    effect: propose
