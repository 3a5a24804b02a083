package prose

// A clause is judged by its form: its words, with each synonym replaced by the name of its class and the words
// that change nothing left out. "Please do not call this tool for refunds" has the form "NOT USE THIS for refunds".
// THIS stands for "this tool" or the tool's name, and OTHER for another tool.
var classes = table(map[string]string{
	"": `the a an your do would should must shall may please always just simply so also then but however oh basically there
		most very especially particularly mainly typically usually commonly much more merely otherwise`,
	"IT":      "it this here",
	"BE":      "is are be",
	"DOES":    "does will",
	"CAN":     "can",
	"NOT":     "not never no",
	"WHEN":    "when whenever if once while where anytime during before after",
	"USE":     "use call pick choose invoke run select prefer using calling",
	"TRY":     "try start turn reach consult consider rely bother want need go", // these speak of a tool only with it as their object
	"NOT USE": "skip avoid ignore",
	"FIT": `used called picked chosen selected invoked preferred recommended needed meant intended designed suited
		useful helpful handy good best better ideal suitable perfect great appropriate right essential relevant applicable valuable helps help fits suits applies go-to`,
	"NOT FIT": "unsuitable unsuited inappropriate unnecessary irrelevant useless pointless overkill wrong bad poor",
	"RETURNS": "returns return returning yields outputs emits responds",
	"RESULT":  "result results output response responses reply answer payload",
	"HOLDS":   "includes include contains contain holds hold carries consists comprises lists",
	"HAS":     "has have",
	"WHAT":    "what which that who",
	"GIVES":   "gives provides reports produces shows delivers",
})

const (
	it      = `(IT|THIS) `
	subject = `((IT|THIS|BE|DOES|CAN|NOT|you|callers|only|to|of|works|comes in) )*`
	other   = `((OTHER (or |, )*)+|([a-z]\S* ){1,3}(tools?|mcp) )`
	inCase  = `(WHEN|unless|for|to|on|in|at|as|prior|ahead|:) `
	holds   = `(HAS|HOLDS|GIVES) `
)

// Patterns are tied to the start of a clause. The same words further in are as often about a parameter, a result or another tool.
var (
	// advice says when to use the tool, or when not to if what it matches holds a NOT.
	advice = pattern(
		`([a-z]+s )?`+subject+`(USE |TRY )((to )?USE )?((for|to|on|with) )?`+it+`([a-z]+ ){0,2}?(`+inCase+`|(with|instead|over|first|time) )`, // Use it when
		subject+`((USE|FIT|first) )*(USE|FIT) ((only|first|tool|choice|fit|place) )?`+inCase,                                                  // Best used for
		subject+`(NOT (USE|TRY|(reason|point)( to)? USE) `+it+`|NOT (THIS|tool|one|way|place|choice) (for|to) |FIT with |NOT TRY WHEN )`,      // Do not use it
		`(`+it+`)?(BE )?NOT (for|WHEN) |`+it+`BE (only |THIS |one )?(for|WHEN) |only WHEN `,                                                   // Not for
		`for (USE WHEN |(\S+ ){0,3}(questions|requests) (about |on |$))`,                                                                      // For questions about
		`WHEN (NOT )?(to USE )?(`+it+`)?: |(\S+ )?(USE cases?|triggers?|questions) : `,                                                        // When to use:
	)
	// limit names a job that the tool does not do.
	limit = pattern(`(`+it+`)?(CAN NOT [a-z]|DOES NOT (FIT|cover|handle|apply|RESULT|work (for|with|on)) )`,
		`(\S+ ){1,5}BE (out of|outside|beyond|NOT its) (its )?(scope|job|purpose) `)
	// noCase looks like advice or a limit, but is about the manner of a call or its side effects.
	noCase = pattern(`.*NOT USE `+it+`(than|twice|again|repeatedly|multiple|with|without|in parallel) `,
		`(`+it+`)?CAN NOT (change|modify|alter|write|fail|guarantee|exceed) `)

	// redirect sends the reader to another tool for some case, unless a word of sequence shows that both tools are needed.
	redirect = pattern(
		`(and )?(you )?(CAN )?(USE|TRY) (USE )?`+other+`(for |WHEN |over `+it+`|(\S+ ){0,12}instead )`,                          // Use OTHER for
		`for .* (USE|see) `+other+`|(WHEN|to) .* (USE|see) `+other+`(instead |, |$)|see `+other+`(instead |WHEN $)`,             // For edits see OTHER
		`OTHER (DOES )?BE (FIT|faster|quicker|cheaper|simpler|enough) (for|WHEN) `,                                              // OTHER is faster if
		`.*(belongs?|goes|job|TRY|served|handled|look) ((to|for|by|with) (OTHER|(another|different|separate) tool)|elsewhere) `, // Edits belong to OTHER
	)
	// These two say when not to only straight after advice: "Use it for A; use OTHER to do B", or "..., unless B".
	contrast      = pattern(`(and )?(USE )?OTHER (to|for) `)
	exception     = pattern(`(unless|except) `)
	sequence      = pattern(`(.* )?(first|then|before|after|afterwards|next|beforehand|again|returned|ids?) `)
	opensWithCase = pattern(`(WHEN|unless|for|to) `)

	// result says what the tool returns, unless noResult matches too. So does gives, except as the first thing said of the tool.
	result = pattern(
		`(.*(,|:|and) )?(`+it+`)?(DOES )?RETURNS |.*THIS (DOES )?RETURNS `,                                                                                   // Returns
		`(.*and )?(`+it+`)?((answers|replies) (with|in)|(GIVES|hands|sends|tells) (back|you|:)) |IT comes back `,                                             // It gives back
		`(its |each |one )?(RESULT|row|entry|item|hit|record|line|draft|proposal|report|list) ((DOES|format|fields) )?`+holds,                                // The output has
		`(RESULT (\S+ )?|(each \S+|\S+ RESULT) HOLDS ): |one \S+ per |(its )?RESULT BE (\S+ ){0,3}(list|array|table|object|json|text|markdown|csv|of|with) `, // The result is a list
		`(WHAT |and )?(you|user|person) (DOES )?(gets?|receives?|see) `,                                                                                      // You get
		`([a-z,]\S* |RESULT |WHAT ){1,9}((DOES )?BE (returned|given|reported|handed back)|comes? back) `,                                                     // Rows are returned
	)
	noResult = pattern(`.*(RETURNS (nothing|NOT|BE|errors?|immediately|null|to|or|and|by|of)|returned (WHEN|only)|back (online|up|to)|get asked) `)
	gives    = pattern(`(` + it + `)?(GIVES|expect) ([a-z]|RESULT|WHAT)`)

	// action says what the tool does. So does the opening clause, if it is "Use it to ..." or is neither advice nor a remark.
	action = pattern(`(WHAT|(WHAT )?(IT )?DOES|purpose|summary|description|action|overview) : |THIS ([a-z]+s|HOLDS|GIVES|RETURNS) `,
		`(IT )?(reads|gets|get|fetches|retrieves|searches|finds|drafts|creates|updates) [a-z]`)
	useTo  = pattern(subject + `(USE|FIT) (` + it + `)?(only |as (\S+ ){1,2})?to `)
	remark = pattern(`([a-z]\S*|RESULT) ([a-z]\S* )?(BE|HAS|NOT|was|were) |\S+ : |(WHEN |for |NOT |you |requires |needs |deprecated |RESULT ` + holds + `)`)

	// onParameter is a note on a parameter, after which advice counts only if it names a tool.
	onParameter = pattern(`(pass|set|omit|leave|specify|provide) |(.* )?(parameters?|arguments?|flag|option|optional|defaults) `)
	namesTool   = pattern(`.*(THIS|OTHER|tools?|mcp) `)
	// rulesOutNoun matches a word that is filler in "Returns results", but names a case in "Not for results".
	rulesOutNoun = pattern(`.*NOT (\S+ ){0,3}(for|on|get) (its |their )?(RESULT|RETURNS|data|(value|job|task|case|time|tool|call)s?|user|info(rmation)?) $`)
)

// filler says nothing of any one tool.
var filler = table(map[string]string{"filler": `uses tool tools data value values thing things stuff something anything everything nothing
	else necessary required job work works task get gets give back makes sense time times todo tbd whatever information info
	supposed unless user asks case cases needs`})
