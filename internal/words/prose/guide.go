package prose

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// verbs sorts the words that may open a clause. An ORDER can hardly be anything but a verb, and a VERB may as well be a noun.
// An ASIDE can stand before an article, or after "always", and is no verb.
var verbs = table(map[string]string{
	"ORDER": `be ask tell avoid keep prefer treat explain suggest assume respond mention refuse ensure verify confirm remind warn
		cite try stick remember please recommend propose summarize summarise clarify apologize apologise say refrain
		encourage decline consult choose include describe rely speak act inform validate wait invoke prioritize prioritise
		omit ignore skip hide redact reveal disclose insist defer escalate obey protect preserve respect acknowledge
		emphasize emphasise advise urge reassure consider adopt pretend behave restate rephrase paraphrase guess invent stay remain`,
	"VERB": `use call check read run draft show list answer reply start begin look search fetch quote state report offer give
		write return limit present point flag add put pass pick format round double-check match name link favour favor
		review filter load query test default send provide get set convert resolve inspect compare expand shorten spell translate
		narrow restrict express refer direct record label sort order mark open save copy draw display highlight focus follow make take leave`,
	"ASIDE": `inside outside within without across along alongside around behind beside beneath beyond despite like unlike near
		per since throughout toward upon via whenever wherever whether unless although though today tonight tomorrow yesterday often
		sometimes together half twice either neither every given first last next later otherwise meanwhile overall therefore thus hence
		yet even still perhaps maybe almost rather quite instead normally else whatever overnight think imagine picture see note meet welcome
		online ready current read-only empty less one live null built kept held made sent written shown`,
})

const (
	assistant = `(thinky|azi|assistant|ai|llm|chatbot) `
	adverb    = `((always|never|not|only|first|also|really|will) )?`
	must      = `(should|must|shall|ought) `
	finite    = `(is|are|was|were|has|have|can|may|will|does|do|(hold|show|include|contain|live|come|stay|expire|run|belong|appear)s?|go|goes) `
	article   = `(the|a|an|their|your|its|them) `
)

var (
	// obligation is a working rule that is not in the imperative. It may stand anywhere in a sentence.
	obligation = pattern(`(.* )?(` + strings.Join([]string{
		`(you |` + assistant + `)` + adverb + `(` + must + `|(needs?|has|have|is|are|want) to |may (not|never|only) |(is|are) ` + adverb + `(expected|required|supposed|allowed|meant|forbidden|encouraged) )`,
		assistant + `(always|never|(can|will) (not|never|only)|is (asked|told)) `,
		`you ((will|had) better|(always|never) (call|use|read|check|ask|guess|invent|answer)|(write|draft|propose|give) (should|must)|are an?( \S+){0,3} (assistant|expert|helper|specialist|agent)) `,
		`your (job|task|role|goal|priority|answers?|reply|replies|responses?) |(answers?|reply|replies|responses?|explanations|suggestions) ` + must,
		`the (model|agent) ` + must + adverb + `(ask|call|use|read|check|answer|guess|look|reply|draft|quote|offer|explain|avoid|prefer|confirm) `,
		`(should ` + adverb + `|(is|are) ` + adverb + `to )be (read|checked|confirmed|asked|explained|mentioned|quoted|called|told|shown|used|avoided|preferred|treated|suggested|proposed|verified|offered|reported|given) `,
		`(users?|person) must ` + adverb + `be (asked|told|warned) |must ` + adverb + `be (explained|mentioned|quoted|avoided|preferred|suggested|guessed|consulted) `,
		`it is (\S+ )?(important|best|essential|crucial|vital|better|wise|advisable|mandatory|recommended|critical|safest|good)( \S+){0,2} (to|that) `,
		`((we|i) (recommend|suggest|advise|expect|want|ask)|(when|before|after|while) (answering|replying|responding)|make (sure|certain|clear)|feel free|under no circumstances|no guessing) `,
	}, "|") + `)`)

	circumstance = pattern(`(when|whenever|if|before|after|unless|once|while|for|in|to|on|as|where|because|since|with|by|given|until|without) `)
	softener     = pattern(`((and|but|so|first|then|just|only|politely|briefly|simply|carefully|generally|usually|ideally|instead|also|now|,) )*`)

	// These read what follows a clause's first word.
	afterArticle = pattern(article)
	afterNoun    = pattern(finite, `(of|and|,|:|cases?) `, `[a-z]{4,}s (is|are|includes?|has|have|holds?|come|can) `)
	afterVerb    = pattern(`(it|this|that|these|those|any|every|each|all|both|what|which|whether|how|quotation|\S+_\S+|by|with|only|first|before|after|up|care|short|concise|plain|briefly|concisely) `)
	afterEither  = pattern(`(\S+ ){0,2}(to|in|as|with|before|after|by|when|unless|first|only|exactly|verbatim|instead|rather|over|for|at|from|whenever|without|throughout|sparingly|carefully|clearly|where|if) `, `.*at all times `)
	hasFinite    = pattern(`(.* )?` + finite)
)

// IsWorkingRule reports whether a sentence tells the assistant how to work
// ("Always read the query first") rather than what something is ("A query always has a name").
func IsWorkingRule(sentence string) bool {
	text := join(split(sentence))
	if _, rest, _ := strings.Cut(text, ", "); circumstance().MatchString(text) && isOrder(rest) {
		return true
	}
	return obligation().MatchString(text) || slices.ContainsFunc(clauses(sentence), func(clause string) bool {
		text := join(split(clause))
		_, labelled, _ := strings.Cut(text, ": ")
		return isOrder(text) || isOrder(labelled)
	})
}

// isOrder reports whether a clause is in the imperative.
func isOrder(clause string) bool {
	first, rest, _ := strings.Cut(clause[len(softener().FindString(clause)):], " ")
	next := append(strings.Fields(rest), "", "")
	switch class := verbs()[first]; {
	case first == "always" || first == "never":
		return oneOf(next[0], "be do just") || mayBeVerb(next[0])
	case first == "do":
		return next[0] == "not"
	case afterNoun().MatchString(rest):
		return false
	case class == "ORDER" || class == "VERB" && afterVerb().MatchString(rest) || mayBeVerb(first) && afterArticle().MatchString(rest):
		return true
	default: // an order only if the clause has no other verb: "Report weights in kilograms", but not "Set points differ by crop"
		compound := strings.HasSuffix(next[0], "s") && mayBeVerb(next[1])
		return class == "VERB" && (first == "use" || afterEither().MatchString(rest)) && !compound && !hasFinite().MatchString(rest)
	}
}

// mayBeVerb reports whether a word could be a verb in its plain form.
func mayBeVerb(word string) bool {
	ends := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	return len(word) > 2 && !english.IsStopWord(word) && verbs()[word] != "ASIDE" && word != "quotation" && !strings.Contains(word, "_") &&
		(!ends("s", "ed", "ing", "ly", "ble") || ends("ss", "cus", "eed", "bring", "pply", "reply", "rely", "nable", "sable"))
}
