package workspace

// Builtin is the name of the model that needs no entry and no key.
const Builtin = "builtin"

// Platform is thinkyeval.yaml: the only file that can name a command, a URL or an environment variable.
type Platform struct {
	Name         PlatformName          `json:"platform,omitempty"` // OpenX if unset
	Models       map[string]Model      `json:"models,omitempty"`
	Assistant    Assistant             `json:"assistant"`
	ReviewList   map[string]Effect     `json:"review_list,omitempty"`
	SecretFields map[string]Names      `json:"secret_fields,omitempty"`
	Kinds        map[string]KindSource `json:"kinds,omitempty"`
	Server       *Server               `json:"server,omitempty"`
}

// Assistant is what the assistant under test brings to every turn.
type Assistant struct {
	Model       string     `json:"model,omitempty"`
	Posture     string     `json:"posture,omitempty"`
	PostureFile string     `json:"posture_file,omitempty"` // read into Posture and cleared
	Now         string     `json:"now,omitempty"`
	CoreTools   []CoreTool `json:"core_tools,omitempty"`
	Intents     []Intent   `json:"intents,omitempty"`

	// Bare leaves out search_tools, the guides and the description of the
	// scene, for benchmarks that offer a model nothing but tools.
	Bare bool `json:"bare,omitempty"`
}

// A CoreTool is one of the platform's own tools, bound on every turn.
type CoreTool struct {
	At          Position `json:"-"`
	Name        string   `json:"name"`
	Description string   `json:"description" also:"model_description"`
	InputSchema JSON     `json:"input_schema,omitempty"` // EmptySchema once loaded, if unset
	Returns     string   `json:"returns,omitempty"`      // ReturnsProfile, or empty
}

// ReturnsProfile marks the core tool that answers with a kind's profile.md.
// If none is marked, loading marks the first one with "profile" in its name.
const ReturnsProfile = "profile"

// A Model is a way to reach a language model, or a deployed assistant.
type Model struct {
	At        Position `json:"-"`
	BaseURL   string   `json:"base_url,omitempty"` // may carry a query, such as Azure's api-version
	Model     string   `json:"model,omitempty"`
	API       string   `json:"api,omitempty"` // APIChat if unset
	APIKeyEnv string   `json:"api_key_env,omitempty"`
	KeyHeader string   `json:"key_header,omitempty"` // sends the key in this header, not as a bearer token
	Price     *Price   `json:"price,omitempty"`

	Params     map[string]JSON   `json:"params,omitempty"` // added to every request's body
	Headers    map[string]string `json:"headers,omitempty"`
	HeadersEnv map[string]string `json:"headers_env,omitempty"` // header to environment variable
	NoUsage    bool              `json:"no_usage,omitempty"`    // for servers that refuse stream_options
	// PastCallFields are added to each tool call of an ask's history, for
	// providers that want a signature on calls.
	PastCallFields map[string]JSON `json:"past_call_fields,omitempty"`
	// PastMessageFields are added to each assistant message that has no reasoning
	// of its own, for providers that want a field for it on every one.
	PastMessageFields map[string]JSON `json:"past_message_fields,omitempty"`

	CacheMark  string `json:"cache_mark,omitempty"`  // how the end of the shared prefix is marked; the default depends on API
	FoundTools string `json:"found_tools,omitempty"` // how tools that a search found are sent; the default depends on API

	Limits Limits `json:"limits,omitzero"`

	// Deployed marks a running assistant that builds its own turn. Command implies it.
	Deployed bool   `json:"deployed,omitempty"`
	Command  Texts  `json:"command,omitempty"`
	Env      Names  `json:"env,omitempty"` // variables that Command is handed
	Revision string `json:"revision,omitempty"`
}

// RequestSettings returns the settings, beside Model and Params, that shape a request's body. They name no address and hold no key.
func (m Model) RequestSettings() Model {
	return Model{}.WithRequestSettings(m)
}

// WithRequestSettings returns the entry with the RequestSettings of another.
func (m Model) WithRequestSettings(from Model) Model {
	m.PastCallFields, m.PastMessageFields, m.CacheMark, m.FoundTools = from.PastCallFields, from.PastMessageFields, from.CacheMark, from.FoundTools
	return m
}

// The values of Model.API.
const (
	APIChat      = "chat"
	APIResponses = "responses"
	APIMessages  = "messages"
)

// The values of Model.CacheMark. A mark is named after the member that carries it.
const (
	MarkNone       = "none"
	MarkAnthropic  = "cache_control"
	MarkBreakpoint = "prompt_cache_breakpoint"
)

// The values of Model.FoundTools.
const (
	FoundInTools  = "in_tools"  // they join the request's list of tools
	FoundInResult = "in_result" // they enter the conversation at the search's result, so that nothing before it changes
)

// Limits pace a model's requests. They change no answer, so they are not among the conditions.
// Zero means the default.
type Limits struct {
	RequestsPerMinute int     `json:"requests_per_minute,omitempty"`
	TokensPerMinute   int     `json:"tokens_per_minute,omitempty"`
	Attempts          int     `json:"attempts,omitempty"`        // for one request, the first included
	OutageSeconds     float64 `json:"outage_seconds,omitempty"`  // how long an overloaded provider is waited for
	StallSeconds      float64 `json:"stall_seconds,omitempty"`   // longest silence in a stream
	TimeoutSeconds    float64 `json:"timeout_seconds,omitempty"` // longest request
}

// A Price is in US dollars per million tokens. A nil rate is the input rate.
type Price struct {
	Input       float64  `json:"input"`
	CachedInput *float64 `json:"cached_input,omitempty"`
	CacheWrite  *float64 `json:"cache_write,omitempty"`
	Output      float64  `json:"output"`
}

// A KindSource says where a kind's contribution comes from: a hook, which is a command
// that prints it as JSON, or an MCP server whose listing replaces the tools in the kind's file.
type KindSource struct {
	At             Position `json:"-"`
	Hook           Texts    `json:"hook,omitempty"`
	Server         *Server  `json:"server,omitempty"`
	Env            Names    `json:"env,omitempty"` // variables that the hook is handed
	TimeoutSeconds float64  `json:"timeout_seconds,omitempty"`
}

// HasHook reports whether a hook prints the kind's contribution, so that no file holds it.
func (p *Platform) HasHook(kind string) bool { return len(p.Kinds[kind].Hook) > 0 }

// A Server is a live MCP server, the platform's or one kind's, reached by URL or by Command.
type Server struct {
	At         Position          `json:"-"`
	URL        string            `json:"url,omitempty"`
	TokenEnv   string            `json:"token_env,omitempty"`
	HeadersEnv map[string]string `json:"headers_env,omitempty"` // header to environment variable
	Command    Texts             `json:"command,omitempty"`
	Env        Names             `json:"env,omitempty"`

	// Variables and Headers hold values from an MCP client's settings. They may be keys, so no workspace file has them.
	Variables map[string]string `json:"-"`
	Headers   map[string]string `json:"-"`

	// These are for the platform's server only.
	PosturePrompt string `json:"posture_prompt,omitempty"`  // the prompt that replaces assistant.posture
	CoreTools     bool   `json:"core_tools,omitempty"`      // its tools of no kind replace assistant.core_tools
	Search        bool   `json:"search,omitempty"`          // its search_tools answers searches
	CallReadTools bool   `json:"call_read_tools,omitempty"` // tools reviewed as read are really called
}
