package query

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// proseFields are the last words of the fields that hold sentences. Dashboards
// learns that from the mapping; going by name gives files and clusters one answer.
var proseFields = []string{"message", "msg", "log", "body", "text", "error", "err", "exception", "reason", "stack", "stacktrace", "stack_trace"}

func holdsProse(field string) bool {
	return slices.Contains(proseFields, strings.ToLower(strings.TrimPrefix(field[strings.LastIndexByte(field, '.')+1:], "@")))
}

// valueFilter is the meaning of a phrase, or of some words, in a field or in
// the whole event for "". In prose any one of the words is enough, as in
// Dashboards. In any other field they are together its whole value.
func valueFilter(field string, words []token) logs.Filter {
	if field == "" || holdsProse(field) {
		filters := make([]logs.Filter, len(words))
		for i, word := range words {
			filters[i] = proseFilter(field, word)
		}
		return either(filters...)
	}
	whole := words[0]
	for _, word := range words[1:] {
		last := len(whole.parts) - 1
		whole.parts = slices.Concat(whole.parts[:last], []string{whole.parts[last] + " " + word.parts[0]}, word.parts[1:])
		whole.text += " " + word.text
	}
	return wholeValueFilter(field, whole)
}

func wholeValueFilter(field string, value token) logs.Filter {
	switch {
	case value.matchesAll():
		return logs.Exists{Field: field}
	case value.hasWildcard():
		return logs.Wildcard{Field: field, Parts: value.parts}
	}
	return logs.Equals{Field: field, Value: value.text}
}

// proseFilter looks for a word or a phrase anywhere in the text, so a wildcard at either end adds nothing.
func proseFilter(field string, word token) logs.Filter {
	parts := word.parts
	if word.kind == tokenPhrase {
		parts = []string{word.text}
	}
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	switch {
	case len(parts) > 1:
		if field == "" {
			field = string(logs.RoleMessage)
		}
		return logs.Wildcard{Field: field, Parts: slices.Concat([]string{""}, parts, []string{""})}
	case len(parts) == 0 && field == "":
		return nil
	case len(parts) == 0:
		return logs.Exists{Field: field}
	case field == "":
		return logs.Text{Phrase: parts[0]}
	}
	return logs.Contains{Field: field, Phrase: parts[0]}
}

// either holds when one of the filters does. A nil one holds for every event, and so then does the whole.
func either(filters ...logs.Filter) logs.Filter {
	switch {
	case len(filters) == 0, slices.Contains(filters, nil):
		return nil
	case len(filters) == 1:
		return filters[0]
	}
	return logs.Any(filters)
}
