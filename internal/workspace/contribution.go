package workspace

// A Contribution is what a kind tells the assistant about itself.
type Contribution struct {
	At           Position `json:"-"`
	GuideAt      Position `json:"-"`
	SharesAt     Position `json:"-"`
	Kind         string   `json:"kind"`
	ImportedFrom *Import  `json:"imported_from,omitempty"` // no part of the Version
	Guide        string   `json:"guide,omitempty"`
	Shares       Names    `json:"shares,omitempty"`
	SecretFields Names    `json:"secret_fields,omitempty"`
	Context      Context  `json:"context,omitempty"`
	Status       Status   `json:"status,omitempty"` // Ready once loaded, if unset
	Intents      []Intent `json:"intents,omitempty"`
	Tools        []Tool   `json:"tools,omitempty"`
}

// A Tool is one tool that a kind contributes.
type Tool struct {
	At            Position `json:"-"`
	DescriptionAt Position `json:"-"`
	Name          string   `json:"name"`
	Title         string   `json:"title,omitempty"`
	Description   string   `json:"model_description" also:"description"`
	InputSchema   JSON     `json:"input_schema,omitempty"` // EmptySchema once loaded, if unset
	OutputSchema  JSON     `json:"output_schema,omitempty"`
	Effect        Effect   `json:"effect,omitempty"` // as declared, valid or not: the review judges it
	Load          Loading  `json:"load,omitempty"`   // LoadOpenPanel once loaded, if unset
	// ReadOnlyHint is what the tool's server said of it at the last import, if anything. It tells
	// an effect that came from the server from one that a person set, and is no part of the Version.
	ReadOnlyHint *bool `json:"read_only_hint,omitempty"`

	RenamedFrom string `json:"-"` // the declared name, if NameTools changed it
}

// EmptySchema is the input schema of a tool that takes no arguments.
const EmptySchema = `{"type":"object","properties":{}}`

// An Intent is one answer that the step before a turn may give to "what sort of message is this?".
type Intent struct {
	At          Position `json:"-"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Examples    Texts    `json:"examples,omitempty"`
}

// A Context is what a panel shows, by identifier. Values are kept as written,
// so that a turn can drop a context that holds a record.
type Context map[string]JSON

// An Effect is what a tool may do to a workspace.
type Effect string

// The two effects.
const (
	Read    Effect = "read"
	Propose Effect = "propose"
)

// A Loading says when a turn binds a tool.
type Loading string

// The three loads.
const (
	LoadOpenPanel Loading = "open-panel"
	LoadSelected  Loading = "selected"
	LoadSearch    Loading = "search"
)

// A Status says whether a kind can run its tools now.
type Status string

// The three statuses.
const (
	Ready       Status = "ready"
	NeedsSignIn Status = "needs-sign-in"
	Unavailable Status = "unavailable"
)

// The platform's limits on what a turn loads and what a panel shares.
const (
	MaxToolsPerKind  = 5
	MaxToolsPerTurn  = 20
	MaxIdentifiers   = 8
	MaxIdentifierLen = 120
)

// SearchTool is the name of the core tool that finds the others.
const SearchTool = "search_tools"
