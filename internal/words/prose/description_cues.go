package prose

const whenCues = `
^|,|:|should|can|to [always|only|please|you] @use it|this|me|@if|to|on|with|during|only|as|at|in|first|any|every|:
^ [always|only] reach|go|turn|come|look|start|begin [for|to|with] it|this|here
^|,|: [most|especially|particularly|very|really|mainly|typically|only] @apt|@used ~2 @if|to|on|at|as|:
it|this|tool|one|and|^ [should|can|may|to] is|be ~2 @apt|@used ~2 @if|to|on|at|as|:
^ [a|the] @apt|first|natural|usual choice|pick|fit|tool|call|stop|step|option|one
when|whenever|if|once|anytime|time|where|moment ~2 @who ~3 @wants
when|whenever|if asked|requested|you|someone|somebody|anyone
^|,|should|can start|begin with|from it|this
should|can start|begin|look|come here
^ when|whenever|usage|trigger|triggers|scenarios|situations|use-case ~4 :
when to use|call|pick
use case|cases
^ [only] for !example|instance|each|every
^ only when|if|after
it|this [tool|one] is [only|there|here] for|when
is|^ the|your [right|best|only|first] tool|one|choice|pick|call|way|place|go-to|friend|stop|thing|step|option|move ~2 @if|to|$
is what you ~1 want|need|use|call|reach
you [will] want|need it|this
comes in handy|useful
^|it|this|tool works best|well|great @if|with|on|in
^|it|this|tool|one applies|fits|suits|helps|shines|serves|belongs [best|well] @if|with|questions|requests|asks|cases|in|any
answers|handles|covers|suits|fits|serves|for|to|on ~2 questions|requests|asks|prompts like|such|about|that|of|:|for|to
typical|example|common|sample asks|requests|questions|prompts|triggers|uses|use
^ need|want|wondering|looking|curious ~20 ?
`

const whenNotCues = `
^ not|never !only|others|all|always|sure|yet|_quote|paged|cached|null|empty|returns|changes|modifies|writes|saves|sends|runs|alters|touches|fails|throws
^|,|: [please] do not !worry|forget|expect|hesitate|guess|invent
^|,|: [please] skip|avoid|ignore|forget|except|unless !,
can|may|should|safe|best|to|safely skip|avoid|ignore|omit|bypass|forgo it|this
^|,|: omit|bypass|forgo|spare|drop it|this
^|,|: prefer|favour|favor !it|this|me|using|calling|to|for|when|whenever|if|over
^|, otherwise [,] @use|skip|avoid|do|leave|see
^ exclusions|anti-pattern|anti-patterns|anti-trigger|anti-triggers|non-goals
not|never [to|be|ever] @use|bother
it|this|tool|^ [is] not|never @used
not|never ~2 be @used
not|never|less|rarely|hardly|nor [really|very|the|a|an|your] @apt|tool|one|choice|way|place|substitute|replacement|fit|necessary
is|are not|never for|what|how|here
^|,|: never|not for|when|if|to|on
no|little need|use|good|help|point|reason
wrong|poor|bad tool|choice|fit|pick|call|one|place|for|idea|match|option
unsuitable|unsuited|inappropriate|useless|unnecessary|overkill|pointless|unhelpful|irrelevant|out-of-scope|off-limits|ill-suited|ill-advised|unneeded|unwise|inadvisable|discouraged|needless
be|is|best avoided|skipped
need|want|takes|needs|use|try something|somewhere|anything else
when not
out|outside|beyond [of] [its|the] scope|remit|reach
instead !of
elsewhere
leave|keep|stay|steer|hold|pass ~2 alone|away|clear|off|out|aside|on|be
^|, leave|send|route|hand|defer ~8 to ~3 tool|tools|kind|_tool
^|,|: [you] [@will] @use|see|want|need|go|switch|turn [for|to|with] _tool !first|before|to|afterwards
^|,|: [you] [@will] @use|see|want|need|go|switch|turn [for|to|with] another|other|something
^|,|: [you] [@will] @use|see|want|need|go|switch|turn [for|to|with] the|a|that ~4 tool|tools|kind
^ @use _tool to !get|find|list|look
_tool ~1 does|handles|covers|is|fits|suits|serves that|this|those|it|for|better|the|there|what
belong|belongs|go|goes to|with ~4 _tool|tool|tools|kind
is|are [a] job|jobs|work|task|matter for|of
is|are ~3 _tool|tool|kind job|business|territory|for
is|are for|what ~3 _tool|kind
another|different|other|separate|sibling tool|tools|kind|kinds
better served|handled|done|answered|off|choice|fit|left|suited
^|it|this|tool|and can not !change|modify|fail|be|alter|write
^|it|this|tool|and does|will|do not|never help|handle|cover|support|work|answer|know|explain|tell|suit|fit|do|deal|search|see|reach|look
does|will not apply to|when|if
do|will not need|want it|this
has|knows nothing|no ~1 about|do|say|offer|idea|knowledge|business|place
refrain|resist
better tool|tools|way|ways|option|options
, leave it|this $
than|of using|calling|picking this|it
^ for|to|if|when ~8 @use|see _tool !first|before
^ for|to ~8 , @use|see|open|ask|go|read|check|consult|contact [to] the|a|an|your
not supported|covered|handled|eligible
^|, for that|those ,
^ no [,] not
more trouble|effort|work than
left alone|out
off limits
is|are unrelated
`

// endorsesCues match a clause that opens by recommending the tool.
const endorsesCues = `
^ [always|only] @use [for] [it|this] [tool|one] [only] when|whenever|if|for|to|after|before|once|as|at|during|in|on|while|where
^ @apt for|when|if
`

const returnsCues = `
^|,|:|and|then [it|this|the] [tool|call|one] [@will] returns|return|returning|yields|yielding|outputs|emits|responds !nothing
^|,|:|and|then it|tool|call [@will] replies
^|,|:|and replies with|in|as|:
is|are|be|gets|get [@will] returned
return|returned value|values|type|shape|data|fields|:
^|,|:|and [the|its|each|a|your] @answer [@will] is|are|be|:|has|have|holds|hold|contains|contain|includes|include|lists|list|carries|gives|shows|comes|come|consists|looks|arrives|arrive|tells|names|reports
^ the|its @answer you|it
you [@will] get|receive|obtain|see|end !asked|to
you [@will] are|be handed|given|sent|shown|told
get|gets|give|gives|giving|hand|hands|handing|send|sends|come|comes|coming|report|reports|bring|brings|pass|passes|spits|handed|sent ~3 back !online|up|on|into|from
back|out come|comes
^|it|i|we|and|tool [@will] answers|answer|respond|reply|resolves|ends|finishes with|to|in
^|,|and|it|i|we gives|give|hands|hand you
i|we [@will] return|output|yield
^|it|tool|and spits|spit|churns|puts|prints|writes|dumps|pours|serves out|up
,|and tells you
^ expect|out|produces
what you|it get|gets|returns|gives
what comes out
in|as|from the|its @answer $|,|is|are
as|for output|result $
in return
as json|csv|markdown
`

// givesCues say what is returned, unless it is the first thing said of the tool.
const givesCues = `
^ [it|this|the] [tool|call] [@will] gives|give|provides|provide|reports|delivers|supplies|produces|produce|hands|lists|shows|prints|tells|furnishes|presents|offers|displays|renders|surfaces|sends|streams|exposes|echoes|states|lays !nothing|no|up
^ each|every ~1 entry|row|item|hit|match|record|result has|holds|carries|includes|contains|gives|shows|lists|comes
`

// doesCues find what a tool does where that is not the first thing said.
const doesCues = `
^ [what] [it] does|purpose|summary|description|action|function|what|overview :
^ @use it|this [tool] to
^ @use to
`

// asideCues mark remarks that say nothing of what a tool is for.
const asideCues = `
^ [it|this] [tool] requires|needs|takes|accepts|expects|supports|costs|has|does|results|arguments|parameters|inputs|notes|note|read-only|requests|calls|its|limits|always
^ it|this [tool] is read-only|safe|fast|cheap|slow|free|idempotent
^ [it|this] [tool] ~1 nothing|no|never|not
`

// The weak cues are too common to prove anything. They count only in a clause
// that has no other job, and only for a part that nothing else has said.

const weakWhenCues = `
whenever|anytime|wherever
^ when|if
@who [might|may|will|often|usually|typically] say|says|type|types|complain|complains
cue|cues|trigger|triggers|triggered|prompted|signal|occasion|occasions|audience
^ ~2 @use|consult|need|rely|open ~1 it|this
when|if|whether ~3 @who|@wants|needed|unclear|unsure|suspected|comes
ask|asks|asked|asking|question|questions|wants|want|wonders|wondering|curious|mentions|situation|situations|scenario|scenarios
any|every|each|the time|moment
main|typical|usual|common|primary|intended|natural|normal use|uses|purpose|case|job
it|this|tool is|exists ~2 for
@apt|helps|fits|suits|applies|belongs|go-to|shines ~3 @if|to|in|during|with|at
@use|@used|need|rely|lean|turn|consult ~1 it|this
^ before|after|during|while|once|think
`

const weakWhenNotCues = `
it|this|tool ~2 not|never|no|nothing|neither|unable
^ [does|will|is|can] not|never|no
not|never|no|nor|neither|nothing|none|without ~4 it|its|this|here|tool|job|for|purpose|possible|available|included|part|need|needed|scope
outside|beyond|unsupported|off-topic|excluded|excludes|separate|separately|wasted|waste|wasteful|overkill|redundant|wrong|bad|poor|worse|mistake|misuse
_tool !first|before
else|better|rather|belongs|belong|leave|own
another|other|different|dedicated ~1 tool|tools|kind|kinds|matter|thing|things|job|question|story|way|means|route|place
^ [it|this] only
is|are only|limited|restricted
`

// harmlessCues match a denial that reassures, and warns off nothing.
const harmlessCues = `
not|never|no|nothing|without ~2 change|changes|changed|changing|modify|modifies|modified|modifying|alter|alters|altered|touch|touches|touched|mutate|mutates|write|writes|written|save|saves|saved|sent|sends|applied|applies|affect|affects
not|never|no|nothing|without ~2 cached|paged|harm|side|cost|charge|risk|arguments|parameters|input|required|fail|fails|found|exist|exists|case-sensitive|case|stored|logged|more|longer|limit|permission|permissions|sign-in|setup
changes|modifies|writes|alters|saves|touches|costs|needs|takes|requires nothing|no
^ [it|this] [tool] [does|will] not|never need|require|take
until
if|when ~5 not|no|none|nothing
only reads|works|accepts
`

const weakReturnsCues = `
returns|returned|returning|output|outputs|yields|produces|produced|emitted|back|json|csv|markdown|array
is|are|be [@will] given|reported|listed|shown|delivered|provided|included|presented|expressed|sorted|ordered|grouped|ranked|formatted|rendered|supplied|printed|displayed
arrive|arrives|come|comes|appear|appears ~2 as|in|with|oldest|newest|sorted|ordered|grouped|first|paged|ranked|per
^ the|a|an|its|each|every ~2 holds|contains|includes|lists|names|shows|carries|gives|states|tells|says|consists|follows
^ the|a|an|its|each|every @answer|list|table|summary|report|draft|proposal|object|entry|row|item|record|verdict
^ a|an|one ~2 list|table|summary|object|string|number|row|line|entry|record|draft|proposal|map|count
each|per with|row|entry|item
you ~2 get|see|have|receive|learn|find
@who [will] gets|receives|sees|get|receive|see
^ the ~2 is|are a|an|one|in|just|plain
^ includes|contains|fields|format|shape|gives|delivers
^ [the|all|each] figures|values|numbers|amounts|totals|rows|entries|items|matches|hits|readings|times|dates|scores|results|fields|columns are|is|come|comes|have|has|carry|include|show|hold
^|, one ~2 per|each|for
@answer
`

// The faint cues count only in the usual place of their part: when after what, when not after when, and the result last.

const faintWhenCues = `
wanting|needing|seeking|reason|purpose
^ !it|this ~4 it|this
@if|during|ahead|prior|whether|case|cases|moment|first
@wants|@apt|@use|@used|@who|helps|help|rely|relies|consult|typical|typically
`

const faintWhenNotCues = `
not|no|never|nothing|neither|nor|only|without|too|less|but|though|except|lacks|lack|ignores|omits|misses|fails|useless|unable|impossible|off|out|stop|wait
^ !it|this|the|its|each|every|you|all ~6 are|is|should|can|need|needs|have|has|go|goes|fall|falls|require|requires|call|calls|take|takes
`

const faintReturnsCues = `
each|every|per|one|plus|along|together|list|lists|listing|table|draft|summary|count|counts|link|true|yes|number|text|map|chart|rows
answers|gets|get|receives|receive|sees|see|says|tells|shows|names|gives|holds|carries|follow|follows|appear|appears|arrive|arrives|come|comes|ends
, ~4 and
is|are offered|totalled|totaled|summed|broken|laid|drawn|attached|marked|named|quoted|stated|split|counted|set|supplied|suggested
`

// upkeepCues mark remarks on how a tool is run or kept, which no faint cue can turn into a part.
const upkeepCues = `
cached|cache|rate|limit|limited|limits|quota|timeout|seconds|minute|minutes|fast|quick|quickly|slow|reliable|safe|secure|free|idempotent|read-only
required|requires|require|must|optional|argument|arguments|parameter|parameters|token|login|permission|permissions|rights
updated|refreshed|rebuilt|stored|kept|logged|maintained|owned|built|written|added|introduced|version|beta|deprecated|team|pack|api
cost|costs|exact|approximate|change|changes|nightly|daily|weekly|monthly|english|case-sensitive
`

// steeringCues tell advice from a remark on the result, in a sentence on what is returned.
const steeringCues = `
@use|@used|skip|avoid|instead|tool|_tool
not|never [@apt] for|when
`
