package query

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokenKind is the kind of a token of DQL.
type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenPhrase
	// tokenKeyword is and, or or not; its text is in lower case.
	tokenKeyword
	// tokenSymbol is a bracket, a colon or a comparison.
	tokenSymbol
)

type token struct {
	kind tokenKind
	// text has its escapes and quotes taken off.
	text string
	// written is a word as it was typed.
	written string
	// parts is a word's text, split at each * that was not escaped.
	parts []string
	// at is the offset of the token's first byte.
	at int
}

func (t token) is(text string) bool {
	return (t.kind == tokenKeyword || t.kind == tokenSymbol) && t.text == text
}

func (t token) isComparison() bool {
	return t.kind == tokenSymbol && (t.text[0] == '<' || t.text[0] == '>')
}

func (t token) hasWildcard() bool { return len(t.parts) > 1 }

// matchesAll reports whether the token is nothing but wildcards.
func (t token) matchesAll() bool { return t.hasWildcard() && strings.Join(t.parts, "") == "" }

const dqlSymbols = "(){}:<>"

// scanDQL splits a query into tokens, of which the last is a tokenEnd.
func scanDQL(text string) ([]token, *syntaxError) {
	var tokens []token
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		var next token
		switch {
		case unicode.IsSpace(r):
			at += size
			continue
		case strings.HasPrefix(text[at:], "<="), strings.HasPrefix(text[at:], ">="):
			next, size = token{kind: tokenSymbol, text: text[at : at+2]}, 2
		case strings.ContainsRune(dqlSymbols, r):
			next = token{kind: tokenSymbol, text: string(r)}
		case r == '"', r == '“':
			if next, size = scanPhrase(text[at:]); size == 0 {
				return nil, &syntaxError{at, "this quote is never closed", `Close it, or write \" for a quote in the text.`}
			}
		default:
			if next, size = scanWord(text[at:]); size == 0 {
				return nil, &syntaxError{len(text) - 1, "this backslash escapes nothing", `Write \\ for a backslash.`}
			}
		}
		next.at = at
		tokens, at = append(tokens, next), at+size
	}
	return append(tokens, token{at: len(text)}), nil
}

// scanPhrase reads text in straight or typographic quotes. Its size is 0 if the quote is not closed.
func scanPhrase(text string) (_ token, size int) {
	opening, start := utf8.DecodeRuneInString(text)
	closing := `"`
	if opening == '“' {
		closing = "”"
	}
	var phrase strings.Builder
	for i := start; i < len(text); i++ {
		if strings.HasPrefix(text[i:], closing) {
			return token{kind: tokenPhrase, text: phrase.String()}, i + len(closing)
		}
		if strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`) {
			i++
		}
		phrase.WriteByte(text[i])
	}
	return token{}, 0
}

// scanWord reads up to a space, a quote or a symbol. A backslash takes the
// meaning from any character but a letter or a digit, so a path such as logs\app keeps its own.
// The size is 0 if the query ends in such a backslash.
func scanWord(text string) (_ token, size int) {
	var parts []string
	var part strings.Builder
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		if unicode.IsSpace(r) || r == '"' || strings.ContainsRune(dqlSymbols, r) {
			break
		}
		if text[size:] == `\` {
			return token{}, 0
		}
		if after, afterWidth := utf8.DecodeRuneInString(text[size+width:]); r == '\\' && !unicode.IsLetter(after) && !unicode.IsDigit(after) {
			size, width = size+width, afterWidth
		}
		if r == '*' {
			parts = append(parts, part.String())
			part.Reset()
		} else {
			part.WriteString(text[size : size+width])
		}
		size += width
	}
	if word := strings.ToLower(text[:size]); word == "and" || word == "or" || word == "not" {
		return token{kind: tokenKeyword, text: word}, size
	}
	parts = append(parts, part.String())
	return token{kind: tokenWord, text: strings.Join(parts, "*"), written: text[:size], parts: parts}, size
}
