package query

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

const (
	maxDQLDepth = 32
	// excerptChars is how much of a query an error shows on either side of the mistake.
	excerptChars = 30
)

// ParseDQL reads the query language of OpenSearch Dashboards:
//
//	query  = all {"or" all}
//	all    = one {"and" one}
//	one    = "not" one | "(" query ")" | field ":" one | field comparison value | value
//	value  = "phrase" | word {word}
//
// An error has the Position of the character at fault. Name is the parameter that held the text.
func ParseDQL(name, text string) (logs.Filter, error) {
	filter, _, mistake := parseDQL(text)
	if mistake != nil {
		return nil, mistake.explain(name, text)
	}
	return filter, nil
}

// ReadsAsDQL reports whether a search is valid DQL that uses its syntax: a field, an operator or a wildcard.
func ReadsAsDQL(search string) bool {
	_, tokens, mistake := parseDQL(search)
	return mistake == nil && slices.ContainsFunc(tokens, func(t token) bool {
		return t.kind == tokenKeyword || t.is(":") || t.isComparison() || t.hasWildcard()
	})
}

// AndDQL joins queries that must all hold, and leaves out the empty ones.
func AndDQL(queries ...string) string {
	queries = slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return strings.TrimSpace(q) == "" })
	if len(queries) < 2 {
		return strings.Join(queries, "")
	}
	return "(" + strings.Join(queries, ") and (") + ")"
}

func parseDQL(text string) (logs.Filter, []token, *syntaxError) {
	tokens, mistake := scanDQL(text)
	if mistake != nil || len(tokens) == 1 {
		return nil, nil, mistake
	}
	p := dqlParser{rest: tokens}
	filter := p.anyOf("")
	if p.next().kind != tokenEnd {
		p.unexpected()
	}
	return filter, tokens, p.mistake
}

// dqlParser descends the grammar. Each method takes the field that its values
// belong to, which is empty outside field:(…). A nil filter holds for every event.
type dqlParser struct {
	rest         []token
	depth, terms int
	// mistake is the first one. After it the parser sees only the end of the query.
	mistake *syntaxError
}

func (p *dqlParser) next() token { return p.rest[0] }

func (p *dqlParser) take() token {
	taken := p.rest[0]
	if taken.kind != tokenEnd {
		p.rest = p.rest[1:]
	}
	return taken
}

func (p *dqlParser) accept(text string) bool {
	found := p.next().is(text)
	if found {
		p.take()
	}
	return found
}

// atField reports whether the next token names a field, as what follows it shows.
func (p *dqlParser) atField() bool {
	kind := p.next().kind
	return (kind == tokenWord || kind == tokenPhrase) && (p.rest[1].is(":") || p.rest[1].isComparison())
}

func (p *dqlParser) fail(at token, problem, fix string) logs.Filter {
	if p.mistake == nil {
		p.mistake = &syntaxError{at.at, problem, fix}
	}
	p.rest = p.rest[len(p.rest)-1:]
	return nil
}

// unexpected explains what stands where a condition should have ended.
func (p *dqlParser) unexpected() {
	switch t := p.next(); {
	case t.is(")"):
		p.fail(t, "this bracket closes nothing", "Remove it, or put the text in double quotes.")
	case t.kind == tokenSymbol && !t.is("("):
		p.fail(t, strconv.Quote(t.text)+" cannot stand here", "Put a value that holds it in double quotes.")
	default:
		p.fail(t, `"and" or "or" is missing`, "Join conditions with and or or, and put a phrase in double quotes.")
	}
}

func (p *dqlParser) anyOf(field string) logs.Filter {
	filters := []logs.Filter{p.allOf(field)}
	for p.accept("or") {
		filters = append(filters, p.allOf(field))
	}
	return either(filters...)
}

func (p *dqlParser) allOf(field string) logs.Filter {
	filter := p.one(field)
	for p.accept("and") {
		filter = logs.And(filter, p.one(field))
	}
	return filter
}

func (p *dqlParser) one(field string) logs.Filter {
	first := p.next()
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDQLDepth:
		return p.fail(first, "conditions nest more than "+strconv.Itoa(maxDQLDepth)+" deep", "Use fewer brackets.")
	case p.accept("not"):
		if filter := p.one(field); filter != nil {
			return logs.Not{Filter: filter}
		}
		return p.fail(first, "this leaves out every event", "To find events without a field, write not field:*.")
	case p.accept("("):
		filter := p.anyOf(field)
		if p.next().kind == tokenEnd {
			return p.fail(first, "this bracket is never closed", "Close it, or put the text in double quotes.")
		}
		if !p.accept(")") {
			p.unexpected()
		}
		return filter
	case field == "" && p.atField():
		return p.condition()
	case field != "" && first.isComparison():
		return p.comparison(field)
	}
	return p.value(field)
}

// condition reads a field and what is asked of it.
func (p *dqlParser) condition() logs.Filter {
	name := p.take()
	switch {
	case name.matchesAll() && p.next().is(":") && p.rest[1].matchesAll():
		p.rest = p.rest[2:]
		return nil
	case name.hasWildcard() || name.text == "":
		return p.fail(name, "a field needs its whole name", "The mapping command lists the fields. Words without a field are looked for in the whole event.")
	case name.kind == tokenWord && strings.ContainsAny(name.text[:1], "-+!"):
		return p.fail(name, strconv.Quote(name.text[:1])+" is no operator in DQL", "Write not field:value, and join conditions with and.")
	case redact.SecretKey(name.text):
		return p.fail(name, "the field "+strconv.Quote(fault.Echo(name.text))+" holds secrets and cannot be filtered on", "Choose another field.")
	case name.text == "@timestamp" || name.text == string(logs.RoleTimestamp):
		return p.fail(name, "the time is not set in the query", "Give from and to (--from, --to).")
	case p.accept(":"):
		return p.one(name.text)
	}
	return p.comparison(name.text)
}

func (p *dqlParser) comparison(field string) logs.Filter {
	operator, value := p.take(), p.take()
	if value.kind != tokenWord && value.kind != tokenPhrase || value.hasWildcard() {
		return p.fail(value, "a number or a text is missing after "+operator.text, "Write a range as durationMs > 500.")
	}
	p.count(value)
	condition, ok := Condition{Field: field, Op: operator.text, Value: value.text}.inMilliseconds()
	if !ok {
		return p.fail(value, "a plain number is needed", unitHint)
	}
	return condition.filter()
}

// lookalikes are the operators of other languages, which as words would silently find nothing.
var lookalikes = map[string]string{"=": "field:value", "==": "field:value", "!=": "not field:value", "&&": "and", "||": "or", "!": "not"}

// value reads a phrase, or the words up to the next operator.
func (p *dqlParser) value(field string) logs.Filter {
	first := p.take()
	switch {
	case first.is("{"):
		return p.fail(first, "nested queries are not supported", "Name the field by its whole path, as in items.name:value.")
	case first.kind == tokenPhrase:
		p.count(first)
		return valueFilter(field, []token{first})
	case first.kind != tokenWord:
		return p.fail(first, "a value is missing", `Write field:value. Put a value in double quotes if it holds ( ) : < > or is the word and, or or not.`)
	case field != "" && strings.HasPrefix(first.text, "[") && strings.EqualFold(p.next().text, "to"):
		return p.fail(first, "a range is not written in brackets", "Write field >= 1 and field <= 5.")
	}
	words := []token{first}
	for p.next().kind == tokenWord && !p.atField() {
		words = append(words, p.take())
	}
	for _, word := range words {
		if meant, found := lookalikes[word.text]; found {
			return p.fail(word, strconv.Quote(word.text)+" is no operator in DQL", "Write "+meant+".")
		}
		if operator := gluedOperator(word); field == "" && operator != "" {
			return p.fail(word, strconv.Quote(operator)+" is no operator in DQL", "Write "+cmp.Or(lookalikes[operator], "not")+", or put the text in double quotes.")
		}
		p.count(word)
	}
	return valueFilter(field, words)
}

// glued matches what --where and --query take, as in status=502, status!=200 and -healthcheck.
var glued = regexp.MustCompile(`^(?:([-!])\pL|[\pL@_][\pL\d_.]*(!=|==?))`)

// gluedOperator is the operator of another language that a word starts with or holds, unless it is escaped.
func gluedOperator(word token) string {
	found := glued.FindStringSubmatch(word.written)
	if found == nil {
		return ""
	}
	return found[1] + found[2]
}

func (p *dqlParser) count(term token) {
	if p.terms++; p.terms > maxQueryTerms {
		p.fail(term, "there are more than "+strconv.Itoa(maxQueryTerms)+" values", "Ask in several steps.")
	}
}

// syntaxError is a mistake at a byte of a query.
type syntaxError struct {
	at           int
	problem, fix string
}

func (e *syntaxError) explain(name, text string) *fault.Error {
	position := utf8.RuneCountInString(text[:e.at]) + 1
	failure := fault.Invalid("%s, at character %d: %s", name, position, e.problem).WithHint("%s", e.fix)
	// A part of a query may no longer show that it holds a secret.
	if redact.Text(text) == text {
		before, after := []rune(text[:e.at]), []rune(text[e.at:])
		failure.Message += ", in " + string(before[max(0, len(before)-excerptChars):]) + "▶" + string(after[:min(len(after), excerptChars)])
	}
	failure.Position = position
	return failure
}
