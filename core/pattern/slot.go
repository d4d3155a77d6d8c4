package pattern

// class is a set of kinds of token.
type class uint8

const (
	classWord class = 1 << iota
	classValue
	classSpace
	classNewline
	classQuote
	classPunctuation

	classAll = classWord | classValue | classSpace | classNewline | classQuote | classPunctuation
)

// slotType is what a slot's name stands for.
type slotType struct {
	name string
	// accepts holds the tokens that may fill it; a slot for a value leaves it
	// empty. forms, if set, narrows the values.
	accepts class
	forms   form
	// many is set if it takes one token or more, not exactly one.
	many bool
	// expr relates to the slot as fit says, if nothing around it interferes. A
	// slot whose fit is Superset has none.
	expr string
	fit  Fit
	// route, if set, narrows a slot for a path to those of one route.
	route []piece
}

// Pieces of regular expressions that mirror chars.go and form.go. No range starts
// with an escaped character, since Lucene 10 would not read it as a range.
const (
	wordChars  = `0-9A-Z_a-zµÀ-߿`
	reWord     = `[` + wordChars + `]`
	reJoin     = `[\-+./\@\~]`
	reToken    = reWord + `+(` + reJoin + reWord + `+)*`
	reLabels   = reWord + `+([\-.]` + reWord + `+)*`
	reMailbox  = reWord + `+([\-+.\~]` + reWord + `+)*`
	reUnsigned = `[0-9]+(\.[0-9]+)?`
	reNumber   = `\-?` + reUnsigned
	reIP       = `[0-9]{1,3}(\.[0-9]{1,3}){3}`
	reHex      = `[0-9A-Fa-f]`
	reUUID     = reHex + `{8}(\-` + reHex + `{4}){3}\-` + reHex + `{12}`
	pathChars  = wordChars + `\-+/\@\~%$*?=\&`
	rePathRest = reWord + rePathTail
	rePathTail = `([` + pathChars + `.\\]*[` + pathChars + `])?`
	urlLast    = `#-\&(*+\-/-9=@-\[^-|\~µÀ-߿`
	reID       = `(` + reWord + `+` + reJoin + `)*` + reWord + `*[0-9](` + reJoin + `?` + reWord + `)*`
	reLetters  = `[A-Za-zµÀ-߿]+`
	reNumeral  = `[0-9]+(\.[0-9]+)*`
	reSolid    = "[^ \t\r\n]"
)

// valueSlots are the slots for one value, narrowest first.
var valueSlots = [...]slotType{
	{name: "num", forms: formNumber, expr: reNumber},
	{name: "ip", forms: formIP, expr: reIP},
	{name: "uuid", forms: formUUID, expr: reUUID},
	{name: "hex", forms: formHex, expr: `(0x` + reHex + `+|` + reHex + `{8,})`},
	{name: "duration", forms: formDuration, expr: `((` + reUnsigned + `(` + timeUnits + `))+|` + reNumber + reSpace + `(` + spacedTimeUnits + `))`},
	{name: "size", forms: formSize, expr: `(` + reUnsigned + `|` + reNumber + reSpace + `)(` + sizeUnits + `)`},
	{name: "date", forms: formDate, expr: `[0-9]{4}(\-[0-9]{2}\-|/[0-9]{2}/)[0-9]{2}`},
	{name: "time", forms: formTime, expr: `([0-9]{4}(\-[0-9]{2}){2}T[0-9]{2}|[0-9]{1,2})(:[0-9]{2}){2}(\.[0-9]+)?(Z|[\-+][0-9]{2}:?[0-9]{2})?`},
	{name: "version", forms: formVersion, expr: `[0-9]+(\.[0-9]+){2,}`},
	{name: "ratio", forms: formRatio, expr: `[0-9]+/[0-9]+`},
	{name: "email", forms: formEmail, expr: reMailbox + `\@` + reMailbox + `\.[A-Za-z]{2,}`},
	{name: "file", forms: formFile, expr: reMailbox + `(/` + reMailbox + `)*(\.(` + extensions + `)|/` + reMailbox + `/[A-Za-z]` + reWord + `*)`, fit: Subset},
	{name: "host", forms: formHost, expr: `(` + reIP + `|` + reLabels + `\.(` + domains + `))`},
	{name: "path", forms: formPath, expr: `(((\.\.?|\~)?/|\\\\)\.?|[A-Za-z]:\\\\?)` + rePathRest},
	{name: "url", forms: formURL, expr: `[a-z][0-9a-z]*://[!#-;=?-\~µÀ-߿]*[` + urlLast + `]`, fit: Subset},
	{name: "mac", forms: formMAC, expr: reHex + `{2}(:` + reHex + `{2}){5,31}`, fit: Subset},
	{name: "ipv6", forms: formIPv6, fit: Superset},
	{name: "timestamp", forms: formTimestamp, fit: Superset},
	{name: "list", forms: formList, fit: Superset},
	{name: "id", forms: formID, expr: reID},
	{name: "value", expr: reID, fit: Subset},
}

// The other slots.
var (
	portSlot   = slotType{name: "port", forms: formNumber, expr: reNumber}
	nameSlot   = slotType{name: "name", accepts: classWord | classValue, forms: formToken, expr: reToken}
	anySlot    = slotType{name: "any", accepts: classWord | classValue, expr: reToken, fit: Subset}
	wordsSlot  = slotType{name: "words", accepts: classWord | classValue | classSpace, many: true, expr: reLetters + `( ` + reLetters + `)*`, fit: Subset}
	valuesSlot = slotType{name: "values", accepts: classAll &^ classWord, many: true, expr: reNumeral + `(,? ` + reNumeral + `)*`, fit: Subset}
	secretSlot = slotType{name: "secret", accepts: classWord | classValue | classPunctuation, many: true, expr: reSecret, fit: Subset}
	textSlot   = slotType{name: "*", accepts: classAll, many: true, expr: reSolid + "([^\n]*" + reSolid + ")?", fit: Subset}
	// querySlot ends a route. It takes the query of a path, or nothing.
	querySlot = slotType{name: "query", forms: formPath, expr: `(\?` + rePathTail + `)?`}
	// numberSlot also takes the numbers that the scanner keeps as status codes.
	numberSlot = slotType{name: "number", accepts: classWord | classValue, forms: formNumber, expr: reNumber}
)

// reSecret leaves out what could start a value that reaches past the secret.
const reSecret = `[!#-9;-\~]+`

// slotNamed gives the slot with this name, or nil.
func slotNamed(name string) *slotType {
	for i := range valueSlots {
		if valueSlots[i].name == name {
			return &valueSlots[i]
		}
	}
	for _, slot := range [...]*slotType{&portSlot, &nameSlot, &anySlot, &wordsSlot, &valuesSlot, &secretSlot, &textSlot, &numberSlot, &querySlot} {
		if slot.name == name {
			return slot
		}
	}
	return nil
}

// slotFor gives the narrowest slot for values that all have these forms.
func slotFor(forms form) *slotType {
	for i := range valueSlots {
		if valueSlots[i].forms&forms != 0 {
			return &valueSlots[i]
		}
	}
	return &valueSlots[len(valueSlots)-1]
}

// isValue reports a slot for exactly one value.
func (s *slotType) isValue() bool { return s.accepts == 0 }
