package core

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
)

// parseWords reads a search: words, "phrases" and -exclusions, all of which
// must hold. Any text is a search, so that a pasted log line needs no escaping:
// a quote with no partner and a dash before anything but a letter are themselves.
func parseWords(search string) (logs.Filter, error) {
	var terms []logs.Filter
	seen := map[logs.Filter]bool{}
	for rest := strings.TrimSpace(search); rest != ""; rest = strings.TrimSpace(rest) {
		var term logs.Filter
		if term, rest = nextTerm(rest); term != nil && !seen[term] {
			seen[term] = true
			terms = append(terms, term)
		}
	}
	if len(terms) > maxQueryTerms {
		return nil, invalid("query has %d different words, and the limit is %d", len(terms), maxQueryTerms).
			WithHint("Search for a part of the text, or put it in double quotes as one phrase.")
	}
	return logs.And(terms...), nil
}

func nextTerm(text string) (term logs.Filter, rest string) {
	body, dashed := strings.CutPrefix(text, "-")
	if phrase, rest, ok := cutPhrase(body); ok {
		switch {
		case strings.TrimSpace(phrase) == "":
			return nil, rest
		case dashed:
			return logs.Not{Filter: logs.Text{Phrase: phrase}}, rest
		}
		return logs.Text{Phrase: phrase}, rest
	}
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	if first, _ := utf8.DecodeRuneInString(body); dashed && unicode.IsLetter(first) {
		return logs.Not{Filter: logs.Text{Phrase: text[1:end]}}, text[end:]
	}
	return logs.Text{Phrase: text[:end]}, text[end:]
}

// cutPhrase takes a leading phrase in straight or typographic quotes. The
// closing quote has to end a word, which leaves pasted JSON such as "a":"b" alone.
func cutPhrase(text string) (phrase, rest string, ok bool) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		inside, opened := strings.CutPrefix(text, quotes[0])
		if !opened {
			continue
		}
		phrase, rest, closed := strings.Cut(inside, quotes[1])
		next, _ := utf8.DecodeRuneInString(rest)
		return phrase, rest, closed && (rest == "" || unicode.IsSpace(next))
	}
	return "", "", false
}

// withPhrase narrows a search to a phrase. It goes first, where a stray quote
// in the search cannot pair with one of its own.
func withPhrase(search, phrase string) string {
	if strings.Contains(phrase, `"`) {
		return strings.TrimSpace("“" + phrase + "” " + search)
	}
	return strings.TrimSpace(`"` + phrase + `" ` + search)
}
