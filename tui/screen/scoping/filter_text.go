package scoping

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/query"
)

// syntax is how the user asked for the bar's text to be read.
type syntax int

const (
	byItsLook syntax = iota
	asDQL
	asWords
)

// reading is what the bar's text asks for: conditions, and either words or DQL.
type reading struct {
	where      []string
	words, dql string
}

// text writes the scope's filters. Of a scope with both DQL and words, the bar edits the DQL.
func (f *filterBar) text() string {
	text := ""
	for _, where := range f.scope.Where {
		if condition, err := query.ParseCondition(where); err == nil {
			where = asTerm(condition)
		}
		text += where + " "
	}
	if rest := cmp.Or(f.scope.DQL, f.scope.Query); rest != "" {
		text += rest + " "
	}
	return text
}

// asTerm writes a condition as one term of the bar.
func asTerm(c query.Condition) string {
	if text := c.String(); !strings.ContainsAny(text, ` "`) {
		return text
	}
	quoted := func(text string) string {
		if strings.ContainsAny(text, ` "=!<>`) || strconv.Quote(text) != `"`+text+`"` {
			return strconv.Quote(text)
		}
		return text
	}
	return quoted(c.Field) + c.Op + quoted(c.Value)
}

// terms splits text at the spaces outside double quotes. A quote with no partner is itself.
func terms(text string) []string {
	var out []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := 0
		for end < len(text) && text[end] != ' ' {
			quoted, err := strconv.QuotedPrefix(text[end:])
			if err != nil || text[end] != '"' {
				quoted = text[end : end+1]
			}
			end += len(quoted)
		}
		out, text = append(out, text[:end]), text[end:]
	}
	return out
}

// read takes conditions from the front of the text, and the rest as DQL if it looks like it.
func (f *filterBar) read(text string) reading {
	where, rest := f.leadingConditions(text)
	if f.syntax == asDQL || f.syntax == byItsLook && f.looksLikeDQL(rest) && query.ReadsAsDQL(rest) {
		return reading{where: where, dql: rest}
	}
	where, words := f.conditionsAndWords(text)
	return reading{where: where, words: words}
}

func isConnective(term string) bool {
	return strings.EqualFold(term, "and") || strings.EqualFold(term, "or")
}

// leadingConditions leaves a comparison in the rest when "and" or "or" ties it to what follows.
func (f *filterBar) leadingConditions(text string) (where []string, rest string) {
	rest = strings.TrimSpace(text)
	all := terms(rest)
	for i, term := range all {
		condition, err := query.ParseCondition(term)
		if err != nil || !f.isField(condition.Field, term) || i+1 < len(all) && isConnective(all[i+1]) {
			break
		}
		where, rest = append(where, condition.String()), strings.TrimSpace(rest[len(term):])
	}
	return where, rest
}

// dqlField finds a name before one of DQL's operators. A colon with a space only
// after it is that of a sentence, as in "error: connection refused".
var dqlField = regexp.MustCompile(`(?:^|[\s(])([\pL\pN_@.-]+)(:\S|\s+[:<>]|[<>])`)

var phrase = regexp.MustCompile(`"[^"]*"`)

// looksLikeDQL holds for text that asks about a field of the source in a way that
// conditions cannot, or that has OR or AND in capitals. Log text seldom does either.
func (f *filterBar) looksLikeDQL(text string) bool {
	all := terms(text)
	if slices.Contains(all, "OR") || slices.Contains(all, "AND") {
		return true
	}
	for _, match := range dqlField.FindAllStringSubmatch(phrase.ReplaceAllString(text, `""`), -1) {
		isCondition := len(match[2]) == 1 && !slices.ContainsFunc(all, isConnective)
		if !isCondition && f.ui.Fields.Has(match[1]) {
			return true
		}
	}
	return false
}

// conditionsAndWords takes as conditions the terms that name a field of the source. The rest
// are words, so that pasted log text such as "retries=3" is searched for.
func (f *filterBar) conditionsAndWords(text string) (where []string, rest string) {
	var words []string
	for _, term := range terms(text) {
		if condition, err := query.ParseCondition(term); err == nil && f.isField(condition.Field, term) {
			where = append(where, condition.String())
		} else {
			words = append(words, term)
		}
	}
	if len(where) == 0 {
		return nil, strings.TrimSpace(text)
	}
	return where, strings.Join(words, " ")
}

func (f *filterBar) isField(name, term string) bool {
	inUse := func(where string) bool {
		condition, err := query.ParseCondition(where)
		return err == nil && condition.Field == name
	}
	notInName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._@", r)
	}
	switch {
	case f.ui.Fields.Has(name), slices.ContainsFunc(f.scope.Where, inUse), strings.HasPrefix(term, strconv.Quote(name)):
		return true
	}
	return len(f.ui.Fields.All) == 0 && !strings.ContainsFunc(name, notInName)
}
