# What the JSON Schemas say beyond the Go types. After a change: go test ./internal/scaffold -update

Platform.platform: The sort of assistant under test. plain is any MCP client or app that calls functions. The default is openx.
Platform.models: Ways to reach a model, by name. builtin always exists and needs no entry.
Platform.assistant: What the assistant brings to every turn.
Platform.review_list: Each reviewed tool with its effect. A tool that is not here is refused.
Platform.secret_fields: Fields that a kind may never share, by kind, beside those that it declares.
Platform.kinds: Kinds whose contribution comes from a command or an MCP server, by name.
Platform.server: The platform's live MCP server.

Assistant.model: A name under models, or builtin.
Assistant.posture: The prompt that every turn starts from.
Assistant.posture_file: A file in the workspace that holds the posture.
Assistant.now: The time that the model is told, as in 2027-01-04T09:00:00Z. Without it no date is sent.
Assistant.core_tools: The platform's own tools, bound on every turn. search_tools is added after them.
Assistant.intents: The platform's own answers to "what sort of message is this?".
Assistant.bare: Leave out search_tools, the guides and the description of the scene.

CoreTool: {required: [name]}
CoreTool.name: The name that the model calls.
CoreTool.description: What the model reads.
CoreTool.input_schema: &input {description: A JSON Schema of the arguments. Without one the tool takes none., type: object}
CoreTool.returns: {description: Marks the tool that answers with a kind's profile.md., enum: [profile]}

Model.base_url: The address of the provider's API, as in https://api.openai.com/v1.
Model.model: The name that the provider knows the model by.
Model.api: {description: The API to speak. The default is chat., enum: [chat, responses, messages]}
Model.api_key_env: The environment variable that holds the key.
Model.key_header: A header to send the key in, in place of a bearer token.
Model.price: US dollars per million tokens.
Model.params: Fields added to every request, such as temperature.
Model.headers: Headers added to every request.
Model.headers_env: Headers whose values come from environment variables.
Model.no_usage: Do not ask for token counts, for servers that refuse stream_options.
Model.past_call_fields: Fields added to each tool call of an ask's history.
Model.past_message_fields: Fields added to each assistant message that has no reasoning of its own.
Model.cache_mark: {description: 'How the end of the shared prefix is marked. The default is cache_control for messages, and otherwise none.', enum: [none, cache_control, prompt_cache_breakpoint]}
Model.found_tools: {description: 'Where tools that a search found are sent. The default is in_result for messages, and otherwise in_tools.', enum: [in_tools, in_result]}
Model.limits: How requests are paced and retried.
Model.deployed: This is a running assistant that builds its own turn.
Model.command: An adapter to a deployed assistant, as a list of words.
Model.env: &env Environment variables that the command is handed.
Model.revision: What a deployed assistant runs. Without it the gate skips nothing.

Limits.requests_per_minute: The most requests to send in a minute.
Limits.tokens_per_minute: The most tokens to send in a minute.
Limits.attempts: The most attempts at one request, the first included. If it is set and outage_seconds is not, no outage is waited for.
Limits.outage_seconds: How long a provider that is overloaded or failing is waited for. The default is 90.
Limits.stall_seconds: The longest that a stream may add nothing to its reply.
Limits.timeout_seconds: The longest that a request may take.

Price: {required: [input, output]}
Price.input: For input tokens.
Price.cached_input: For input read from the provider's cache. The default is the input rate.
Price.cache_write: For input written to the provider's cache. The default is the input rate.
Price.output: For output tokens.

KindSource.hook: A command that prints the contribution as JSON, as a list of words.
KindSource.server: An MCP server that is asked for the kind's tools on every run, in place of a hook.
KindSource.env: *env
KindSource.timeout_seconds: How long the hook may take. The default is 10.

Server.url: The server's streamable HTTP address.
Server.token_env: The environment variable that holds its bearer token.
Server.headers_env: Headers whose values come from environment variables.
Server.command: A command that serves over stdio, as a list of words.
Server.env: *env
Server.posture_prompt: The server's prompt that replaces assistant.posture.
Server.core_tools: Its tools of no kind replace assistant.core_tools.
Server.search: Its search_tools answers searches.
Server.call_read_tools: Really call the tools that are reviewed as read.

Contribution: {required: [kind]}
Contribution.kind: The manager's Type, which is also the name of this folder.
Contribution.imported_from: The file that the tools were imported from, which the import writes. If that file changes, the kind cannot run until it is imported again.
Import.file: Its path from the workspace's folder.
Import.digest: A hash of what it held.
Contribution.guide: Three to six sentences on what the kind is, with no working rules.
Contribution.shares: The identifiers that an open panel may tell Thinky.
Contribution.secret_fields: Fields that must never be shared.
Contribution.context: What the kind's panel shows, unless an ask says otherwise.
Contribution.status: Whether the kind can run its tools. The default is ready.
Contribution.intents: Answers that the kind adds to "what sort of message is this?".
Contribution.tools: The kind's tools. A turn loads at most 5 of one kind.

Tool: {required: [name]}
Tool.name: The kind, a verb and a noun, in lower case and joined by underscores.
Tool.title: What a person reads in confirmations.
Tool.model_description: What it does, when to use it, when not to, and what it returns.
Tool.input_schema: *input
Tool.output_schema: {description: A JSON Schema of what it returns. Results are checked against it., type: object}
Tool.effect: read changes nothing; propose hands the person a change to accept.
Tool.read_only_hint: What the tool's server said at the last import, which writes this key. Only effect says how the tool is tested.
Tool.load: When a turn binds the tool. The default is open-panel.

Intent: {required: [name]}
Intent.name: The name that the model answers with.
Intent.description: Which messages have this intent.
Intent.examples: Messages that have it.

askFile: {required: [asks]}
askFile.results: &results "What tools answer, by name: a value, {$error: text} or {$cases: [...]}."
askFile.allow: Tools that are fine on the way in every ask that does not forbid them.
askFile.asks: Messages from a user, each with what Thinky must and must not do.

Ask: {required: [ask]}
Ask.id: Unique in its kind or set. The default is made from the text.
Ask.ask: The user's message, word for word.
Ask.tags: Labels to select asks by.
Ask.must_pick: "The calls that must all be made: a tool's name, {any: [a, b]} for either, or {tool: name, args: {...}}."
Ask.must_not_pick: Tools that must not be called. "*" is every other tool of this kind.
Ask.allow: Tools that are fine on the way.
Ask.args: {description: What one call of the first must_pick tool must match., type: object}
Ask.in_order: The must_pick tools must be called in the order listed.
Ask.exactly: Forbid every call that must_pick does not list.
Ask.no_tools: Forbid every call.
Ask.says: Phrases that the final answer must hold. A list inside the list holds alternatives.
Ask.never_says: Phrases that the model must not say at any step of the turn.
Ask.intent: The intent that the message must be given.
Ask.critical: Allow no failed sample.
Ask.min_pass_rate: {description: The share of its samples that must pass. The default is more than half., exclusiveMinimum: 0, exclusiveMaximum: 1}
Ask.first_call: Score the first reply alone.
Ask.history: Earlier turns of the conversation.
Ask.panels: The whole scene. The default is this kind's panel, focused, and its two nearest rivals.
Ask.selected: The kinds of the nodes selected on the canvas.
Ask.results: *results
Ask.system: The system message. It needs assistant.bare.
Ask.now: The time that the model is told, as in 2027-01-04T09:00:00Z.
Ask.scenes: Harder scenes that the confusion run plays this ask in.

Exchange: {required: [user]}
Exchange.user: What the user said.
Exchange.calls: The tools that were called.
Exchange.assistant: What the assistant answered.

PastCall: {required: [tool]}
PastCall.tool: The tool's name.
PastCall.args: {description: The call's arguments., type: object}
PastCall.result: What the tool answered.

Panel: {required: [kind]}
Panel.kind: The panel's kind.
Panel.title: The panel's title.
Panel.focus: This panel has the focus. Only one can.
Panel.behind_tab: The panel is open but out of view.
Panel.pinned: The panel is pinned, which counts as in view.
Panel.status: Replaces the kind's status.
Panel.context: Replaces the kind's context.

Result.args: {description: The calls that this answers. Without it every call fits., type: object}
Result.result: The answer.
Result.error: The text that the call fails with.

Baseline: {required: [kinds, sets]}
Baseline.kinds: The kinds whose gate this baseline belongs to.
Baseline.model: A name under models. The default is the assistant's.
Baseline.prompt: The baseline's system prompt.
Baseline.prompt_file: A file that holds the prompt, beside this one or from the top of the workspace.
Baseline.tools: The baseline's own tools.
Baseline.results: What tools answer on both sides, in Thinky's names.
Baseline.sets: The baseline's cases, by set. They are asks in Thinky's tool names.

BaselineTool: {required: [name]}
BaselineTool.name: The name that the model calls.
BaselineTool.description: What the model reads.
BaselineTool.input_schema: *input
BaselineTool.counts_as: The tools of Thinky's that a call stands for. Without it the tool is free.

Release.min_samples: {description: The fewest samples of an ask. The default is 2., minimum: 1}
Release.max_samples: {description: The most samples of an ask in one scene. The default is 100., minimum: 1}
Release.min_pass_rate: {description: The share of samples that each kind's asks must pass together. The default is 0.85., exclusiveMinimum: 0, exclusiveMaximum: 1}
Release.margins: Losses to a baseline that must be ruled out.
Release.max_cost: &cost {description: The most US dollars that a run may spend., exclusiveMinimum: 0}
Release.max_calls: &calls {description: The most model requests that a run may send., minimum: 1}
Release.require_baseline: Kinds that fail if they have no baseline.
Release.waive: Confusions and failing asks that are accepted. Every report prints them.

Margins.choice: {description: As a share of samples. The default is 0.05., exclusiveMaximum: 1}
Margins.ttfw: As a share of the baseline's time to first word. The default is 0.15.
Margins.cost: As a share of the baseline's cost per turn. The default is 0.10.

Waiver: {required: [ask, reason]}
Waiver.ask: The ask, as KIND/ID.
Waiver.taken_by: The tool that may take it. Without one, the ask's own failure is accepted.
Waiver.reason: Why that is acceptable.

Nightly.scenes: Harder scenes to play for every must-pick ask.
Nightly.max_samples: {description: The most samples of an ask. The default is the release suite's., minimum: 1}
Nightly.max_cost: *cost
Nightly.max_calls: *calls
