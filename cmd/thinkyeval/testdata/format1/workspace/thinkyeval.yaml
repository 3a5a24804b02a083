models:
  main: {base_url: "https://models.invalid/v1", model: m, api_key_env: MAIN_KEY, price: {input: 1, output: 2}}
assistant:
  model: builtin
  posture: Help the operator of a plant.
  core_tools:
    - {name: read_workspace, description: Gives the workspace's nodes.}
review_list:
  pump_read_level: read
  pump_draft_alarm: propose
