package prose

import (
	"strings"
	"sync"
)

type wordLists struct {
	when, whenNot, returns, gives, does, aside cues // of descriptions
	rule, condition, order, statement          cues // of guides
	clauseBreak                                cues
	openers, filler                            map[string]bool
}

var lexicon = sync.OnceValue(func() *wordLists {
	return &wordLists{
		when: parseCues(whenCues), whenNot: parseCues(whenNotCues), returns: parseCues(returnsCues),
		gives: parseCues(givesCues), does: parseCues(doesCues), aside: parseCues(asideCues),
		rule: parseCues(ruleCues), condition: parseCues(conditionCues), order: parseCues(orderCues),
		statement: parseCues(statementCues), clauseBreak: parseCues(clauseBreakCues),
		openers: set(openers), filler: set(filler),
	}
})

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// openers often start a sentence and are no proper nouns.
const openers = `a an the it its this that these those each every they their there you your we use call pick do does not never
	always skip avoid prefer if when whenever for return returns gives get gets output outputs result results reads only best
	good useful handy ideal no nothing people users one some most all any in on with once after before reach leave what ask
	yields responds response answers back great helpful meant intended choose try but and so`

// filler says nothing of any one tool.
const filler = `use uses used using call tool tools return returns result results output outputs data value values thing things
	stuff something anything everything nothing else otherwise needed necessary appropriate relevant required applicable useful
	job work works task get gets give gives back skip avoid makes sense right wrong time times todo tbd whatever whenever
	response answer information info fits helps supposed user asks case cases`

// class returns the words for which a name stands in a pattern.
func class(name string) string {
	switch name {
	case "@use":
		return "use call pick choose invoke run try select prefer reach grab employ trigger fire apply"
	case "@used":
		return "used called picked chosen invoked preferred triggered reserved"
	case "@if":
		return "when whenever if for before after once while where anytime"
	case "@apt":
		return `useful helpful handy good best ideal suitable suited meant intended designed perfect great appropriate right
			made built essential recommended needed relevant applicable valuable worth correct`
	case "@who":
		return `user users person people someone somebody anyone they you operator operators engineer engineers customer
			customers caller author analyst folks ask request question message conversation`
	case "@wants":
		return `ask asks asked asking want wants wanted need needs needed wonder wonders wondering say says request requests
			mention mentions describe describes wish wishes looking curious trying would`
	case "@will":
		return "will would always only also then just simply usually can should"
	case "@answer":
		return "result results output outputs response responses reply answer payload"
	case "@the":
		return "a an the it them this that these those its their your any every each all both what which whether how _tool _quote"
	case "@must":
		return "should must shall ought"
	case "@assistant":
		return "thinky azi assistant ai llm chatbot"
	case "@verb": // may as well be a noun or an adjective
		return `use call check read run draft show list answer reply start begin look search fetch quote state report offer give
			write return limit present point flag add put pass pick format round double-check match name link favour favor
			review filter load query test default send provide get set convert display highlight focus follow make take leave`
	case "@order": // can hardly be anything but a verb
		return `ask tell avoid keep prefer treat explain suggest assume respond mention refuse ensure verify confirm remind warn
			cite try stick remember please recommend propose summarize summarise clarify apologize apologise say refrain
			encourage decline consult choose include describe rely speak act inform validate wait invoke prioritize prioritise`
	}
	panic("prose: no class " + name)
}

// clauseBreakCues match the two or three words with which a sentence turns to something else.
const clauseBreakCues = `
^ , but|not|never|otherwise|though|although|whereas|except|unless|returning|so
^ [,] but|and not|never|skip|avoid|returns
^ [,] but|and do|does|is not
^ , and you|it|@use
^ , returns|skip|avoid
^ , do not
^ except|unless
`

const whenCues = `
^|,|:|should|can|to [always|only|please|you] @use it|this|me|@if|to|on|with|during|only|as|at|in|first|any|every|:
^ [always|only] reach|go|turn|come|look|start|begin [for|to|with] it|this|here
^|,|: [most|especially|particularly|very|really|mainly|typically|only] @apt|@used ~2 @if|to|on|at|as|:
it|this|tool|one|and|^ [should|can|may|to] is|be ~2 @apt|@used ~2 @if|to|on|at|as|:
^ [a|the] @apt|first|natural|usual choice|pick|fit|tool|call|stop|step|option|one
when|whenever|if|once|anytime|time|where|moment ~2 @who ~3 @wants
when|whenever|if asked|requested|you|someone|somebody|anyone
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
^|it|this|tool|one applies|fits|suits|helps|shines|serves|belongs|works [best|well] @if|with|questions|requests|asks|cases|in|any
answers|handles|covers|suits|fits|serves|for|to|on ~2 questions|requests|asks|prompts like|such|about|that|of|:|for|to
typical|example|common|sample asks|requests|questions|prompts|triggers|uses|use
^ need|want|wondering|looking|curious ~20 ?
`

const whenNotCues = `
^ not|never !only|_quote|paged|cached|null|empty|returns|changes|modifies|writes|saves|runs|alters|touches|fails|throws
^|,|: [please] do not !worry|forget|expect|hesitate|guess|invent
^|,|: [please] skip|avoid|ignore|forget|except|unless|otherwise|exclusions|anti-pattern|anti-patterns
not|never [to|be|ever] @use|@used|bother
not|never|less|rarely|hardly|nor [really|very|the|a|an|your] @apt|tool|one|choice|way|place|substitute|replacement|fit|necessary
is|are not|never for|what|how|here
^|,|: never|not for|when|if|to|on
no|little need|use|good|help|point|reason
wrong|poor|bad tool|choice|fit|pick|call|one|place|for|idea|match|option
unsuitable|unsuited|inappropriate|useless|unnecessary|overkill|pointless|unhelpful|irrelevant|out-of-scope|off-limits|ill-suited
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
does|will|do not|never help|handle|cover|support|work|answer|know|explain|tell|suit|fit|do|deal|search|see|reach|look
does|will not apply to|when|if
do|will not need|want it|this
has|knows nothing|no ~1 about|do|say|offer|idea|knowledge|business|place
refrain|resist
^|, for that|those ,
not [to] be @used
^ no [,] not
`

const returnsCues = `
^|,|:|and|then [it|this|the] [tool|call|one] [@will] returns|return|returning|yields|yielding|outputs|emits|responds|replies !nothing
is|are|be|gets|get [@will] returned
return|returned value|values|type|shape|data|fields|:
^|,|:|and [the|its|each|a|your] @answer [@will] is|are|be|:|has|have|holds|hold|contains|contain|includes|include|lists|list|carries|gives|shows|comes|come|consists|looks|arrives|arrive|tells|names|reports
^ the|its @answer you|it
you [@will] get|receive|obtain|see|end !asked|to
get|gets|give|gives|giving|hand|hands|handing|send|sends|come|comes|coming|report|reports|bring|brings|pass|passes|spits|handed|sent ~3 back
back|out come|comes
^|it|and|tool [@will] answers|answer|respond|reply|resolves|ends|finishes with|to
^|,|and|it gives|give|hands|tells you
^ expect|out|produces
what you|it get|gets|returns|gives
in return
as json|csv|markdown
`

// givesCues say what is returned, unless it is the first thing said of the tool.
const givesCues = `
^ [it|this|the] [tool|call] [@will] gives|give|provides|provide|reports|delivers|supplies|produces|produce|hands|lists|shows|prints !nothing|no|up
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
^ it|this [tool] is !the|a|an|how
^ [it|this] [tool] ~1 nothing|no|never|not
`

const ruleCues = `
^|: [please] always|never !on|available|in|a|an|the|up|open|online|ready|visible|current|read-only|empty|more|less|one|_quote|$|,
^|: [please] do not
you [really|always|never|also|will] @must
you [will] [always] need|have|are|want to
you are [not|never] expected|required|supposed|allowed|meant
you may|can not|never|only ~1 @verb|@order|guess|invent
you always|never @verb|@order|guess|invent
you are a|an|the ~3 assistant|expert|helper|specialist|agent
your job|task|role|goal|answer|answers|reply|replies|response|responses|priority
@assistant [also|always|never|really] @must|always|never|needs|has|is to
@assistant [also|always|never|really] @must|always|never
@assistant is [not|never] expected|required|supposed|allowed|meant|forbidden
@assistant may|can not|never|only
the model|agent @must [always|never|not|first|only] @order|call|use|read|check|answer|guess
answers|replies|responses|explanations|suggestions @must
it is [always|very|usually] important|best|essential|crucial|vital|better|wise|advisable|mandatory|recommended|critical|safest|good ~2 to|that
^|,|: make|be sure|certain|careful
^|,|: take care
^ under no circumstances
^ feel free
^|,|: [please] be ~1 brief|concise|precise|polite|clear|specific|explicit|honest|cautious|conservative|friendly|accurate|direct|terse|helpful|thorough|mindful|aware|sparing
^ no guessing
should [always|never|not|only|first] be read|checked|confirmed|asked|explained|mentioned|quoted|called|told|shown|used|avoided|preferred|treated|suggested|proposed|answered|verified|guessed|drafted|offered|reported|given|summarised|summarized|consulted
must [always|never|not|only|first] be asked|explained|mentioned|quoted|told|avoided|preferred|suggested|guessed|consulted
^|: [first|only|politely|briefly|first] [,] @order !is|are|of|has|have|and|,|:|$
^|: [first|only|politely|briefly] [,] @verb @the|by|with|in|for|at|from|to|only|first|before|after|up|short|concise|plain|briefly|concisely
`

// statementCues match a sentence whose first word is a noun after all.
const statementCues = `
^ @order !@the|there|you|we|people|users|values is|are|include|includes|has|have|hold|holds|come|can
`

// conditionCues match a sentence that opens with a circumstance, after which orderCues find an order.
const conditionCues = `
^ when|whenever|if|before|after|unless|once|while|for|in|to|on|as|where|because|since|with|by
`

const orderCues = `
, [then|please|just|first|only] always|never @verb|@order|guess|invent|change|delete|modify|edit
, [then|please|just] do not
, [then|please|just|first|only] @order !is|are|of|has|have|and|or|,|$
, [then|please|just|first|only] @verb @the|by|with|only|first|up
`
