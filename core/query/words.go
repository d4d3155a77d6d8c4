package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

const maxQueryTerms = 256

// ParseWords reads a search: words, "phrases" and -exclusions, all of which
// must hold. Any text is a search, so that a pasted log line needs no escaping:
// a quote with no partner and a dash before anything but a letter are themselves.
func ParseWords(search string) (logs.Filter, error) {
	if strings.Trim(search, `" `) == redact.Mask {
		return logs.All{logs.Text{Phrase: redact.Mask}}, nil // a log can hold the word itself
	}
	var filters []logs.Filter
	seen := map[term]bool{}
	for rest := strings.TrimSpace(search); rest != ""; rest = strings.TrimSpace(rest) {
		var next term
		if next, rest = nextTerm(rest); !seen[next] {
			seen[next] = true
			filters = append(filters, next.filter())
		}
	}
	if len(filters) > maxQueryTerms {
		return nil, fault.Invalid("query has %d different words, and the limit is %d", len(filters), maxQueryTerms).
			WithHint("Search for a part of the text, or put it in double quotes as one phrase.")
	}
	return logs.And(filters...), nil
}

// term is a word or a phrase.
type term struct {
	text     string
	excluded bool
}

func nextTerm(text string) (_ term, rest string) {
	body, dashed := strings.CutPrefix(text, "-")
	if phrase, rest, ok := cutPhrase(body); ok {
		return term{phrase, dashed}, rest
	}
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		end = len(text)
	}
	if first, _ := utf8.DecodeRuneInString(body); dashed && unicode.IsLetter(first) {
		return term{text[1:end], true}, text[end:]
	}
	return term{text[:end], false}, text[end:]
}

// filter looks for what stands around the marks that searchops puts for a
// secret, a cut or a line break, so that a line copied from it finds its event.
func (t term) filter() logs.Filter {
	const gap = "…"
	var parts []logs.Filter
	for part := range strings.SplitSeq(strings.NewReplacer(redact.Mask, gap, " ↵ ", gap, "↵", gap).Replace(t.text), gap) {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, logs.Text{Phrase: part})
		}
	}
	switch {
	case len(parts) == 0:
		return nil
	case !t.excluded:
		return logs.And(parts...)
	case len(parts) == 1:
		return logs.Not{Filter: parts[0]}
	}
	return logs.Not{Filter: logs.And(parts...)}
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
