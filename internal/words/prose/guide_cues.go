package prose

// ruleCues match a working rule that is not in the imperative.
const ruleCues = `
you [really|always|never|also|will] @must
you [will] [always] need|have|are|want to
you [had|will] better
you are [not|never] expected|required|supposed|allowed|meant
you may|can not|never|only ~1 @order|guess|invent
you may not|never
you always|never @verb|@order|guess|invent
you are a|an|the ~3 assistant|expert|helper|specialist|agent
your job|task|role|goal|answer|answers|reply|replies|response|responses|priority
@assistant [also|always|never|really|will] @must|always|never
@assistant [also|always|never|really] needs|has|is to
@assistant is [not|never] expected|required|supposed|allowed|meant|forbidden|encouraged|asked|told
@assistant may|can|will not|never|only
the model|agent @must [always|never|not|first|only] @order|call|use|read|check|answer|guess|look|reply|draft|quote|offer
answers|replies|responses|explanations|suggestions|answer|reply|response @must
it is [always|very|usually] important|best|essential|crucial|vital|better|wise|advisable|mandatory|recommended|critical|safest|good ~2 to|that
^|,|: make|be sure|certain|careful|clear
^|,|: stay|remain neutral|calm|polite|brief|factual|within|on|focused|objective
^ keep ~1 answers|replies|responses|explanations
^|,|: take care
^|,|and be ~1 brief|concise|precise|polite|clear|specific|explicit|honest|cautious|friendly|accurate|direct|helpful|thorough
you write|draft|propose|give|suggest|produce|send @must
^ we|i recommend|suggest|advise|expect|want|ask [that] @assistant|you
^ under no circumstances
^ feel free
^ no guessing
when|before|after|while answering|replying|responding
is|are [always|never|not] to be reported|given|shown|quoted|used|avoided|mentioned|confirmed|checked|treated
should [always|never|not|only|first] be read|checked|confirmed|asked|explained|mentioned|quoted|called|told|shown|used|avoided|preferred|treated|suggested|proposed|answered|verified|guessed|drafted|offered|reported|given|summarised|summarized|consulted
user|users|person must [always|never|not|only|first] be asked|told|warned
must [always|never|not|only|first] be explained|mentioned|quoted|avoided|preferred|suggested|guessed|consulted
`

// conditionCues match a sentence that opens with a circumstance, after which an order may come.
const conditionCues = `
^ when|whenever|if|before|after|unless|once|while|for|in|to|on|as|where|because|since|with|by|given|until|without
`

const orderCues = `
^ do not
^ be
^ @order !of|and|,|:
^ @verb @the|by|with|only|first|before|after|up|short|concise|plain|briefly|concisely
`

// weakOrderCues match an order only if the clause has no other verb: "Report weights in kilograms".
const weakOrderCues = `
^ !a|an|the ~6 at all times
^ use !of|and|case|cases|,|:
^ @verb ~2 to|in|as|with|before|after|by|when|unless|first|only|exactly|verbatim|instead|rather|over|for|at|from|whenever|without|throughout|sparingly|carefully|clearly|where|if
`

// statementCues match a clause whose first word is a noun after all, or speaks to the reader.
const statementCues = `
^ !always|never is|are|has|have|can|of
^ @order|@verb !@the|there|you|we|people|users|not is|are|include|includes|has|have|hold|holds|come|can
^ use case|cases
^ think|imagine|picture|see|note|meet|welcome
`

// softeners may stand before an order.
const softeners = `please first then just only politely briefly simply carefully generally usually ideally instead also , now`

const determiners = `the a an their your its them`

const finite = `is are was were has have can may will does do hold holds show shows include includes contain contains live lives
	come comes stay stays expire expires run runs go goes belong belongs appear appears`

// notVerbs are words that can stand before a determiner at the start of a statement, or after "always".
const notVerbs = `inside outside within without across along alongside around behind beside beneath beyond despite like unlike near
	per since throughout toward upon via whenever wherever whether unless although though today tonight tomorrow yesterday often
	sometimes together half twice either neither every given first last next later otherwise meanwhile overall therefore thus hence
	yet even still perhaps maybe almost rather quite instead normally else whatever overnight
	online open ready current read-only empty less one live null built kept held made sent written shown`
