package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// assigned finds the value of a secret key, given the separator at s[at].
func assigned(s string, at int) Range {
	keyEnd := beforeColour(s, ascii.SkipBack(s, at, ascii.IsBlank))
	closed := ascii.SkipBack(s, keyEnd, func(c byte) bool { return isQuoting(c) || c == ']' })
	key := Range{keyBefore(s, closed), closed}
	name := s[key.Start:key.End]
	kind := kindOf(name)
	if kind == keyPlain && s[at] == '=' && urlParameters.has(name) && inQuery(s, key.Start, at) {
		kind = keyUnsure
	} else if name == "sig" && among(ascii.At(s, key.Start-1), "?&") {
		kind = keyToken
	}
	if kind == keyPlain {
		return Range{}
	}
	// Only a colon after a bare word may be that of a sentence.
	certain := s[at] != ':' || closed < keyEnd && isQuote(s[keyEnd-1])
	after := at + 1
	switch next := ascii.At(s, after); {
	case s[at] == ':' && (next == ':' || closed < keyEnd && !certain):
		return Range{} // Token::parse, or a logger's name as in [token]: text
	case s[at] != ':' && next == '>', next == '=':
		after, certain = after+1, true
	}
	start := afterColour(s, ascii.Skip(s, after, ascii.IsBlank))
	if s[at] == ':' && after == at+1 && ascii.IsLetter(ascii.At(s, start)) && contentStart(s, start) == start {
		certain = false // as in: Post "https://example.com/token": context canceled
	}
	switch word := s[start:bareEnd(near(s, start), start)]; {
	case ascii.HasSuffix(s[:at], "--- PASS"):
		return Range{} // a test's result
	case ascii.IsBlank(ascii.At(s, after)) && s[at] == '=' && keyEnd == at && startsPair(s, start):
		return Range{} // an empty value, as in "password= user=bob"
	case ascii.HasSuffix(name, "PWD") && len(name) <= len("OLDPWD") && ascii.At(s, start) == '/':
		return Range{} // the shell's working directory
	case ascii.EqualFold(name, "pass") && len(word) < 4 && ascii.All(word, ascii.IsDigit):
		return Range{} // a count of passes
	case kind == keyUnsure && !looksSecret(name, s[contentStart(s, start):]):
		return Range{}
	case s[at] == '-' && isStatus(word):
		return Range{} // POST /token -> 401
	}
	if found, ok := afterHeaderScheme(s, kind, start); ok {
		return found
	}
	if !certain && kind != keyUnsure && causeFollows(s, key, kind, start) {
		return Range{}
	}
	found := valueAt(s, start, kind)
	if end := phraseEnd(s, found, start, kind); !inQuery(s, key.Start, at) || ascii.At(s, end) == '&' {
		found.End = end
	}
	return found
}

// inQuery reports whether s[start:end] is the name of a parameter in a URL or a form.
func inQuery(s string, start, end int) bool {
	if among(ascii.At(s, start-1), "?&") || ascii.HasSuffix(s[:start], "&amp;") {
		return true
	}
	s = near(s, end)
	return ascii.At(s, ascii.Skip(s, end, isEncoded)) == '&'
}

// keyBefore returns the start of the key that ends at end. "API key" is one key.
func keyBefore(s string, end int) int {
	start := nameBefore(s, end)
	if word, earlier := wordBefore(s, start); ascii.EqualFold(s[start:end], "key") && secretKeys.has(word) {
		return earlier
	}
	// In text that spells its line breaks out, the n of \n is no part of the name.
	if ascii.At(s, start-1) == '\\' && start < end && among(s[start], "nrt") {
		return start + 1
	}
	return start
}

func isColourCode(c byte) bool { return ascii.IsDigit(c) || c == ';' }

// beforeColour steps back over the escape with which a coloured log ends a key.
func beforeColour(s string, end int) int {
	if ascii.At(s, end-1) == 'm' {
		if start := ascii.SkipBack(s, end-1, isColourCode); ascii.HasSuffix(s[:start], "\x1b[") {
			return start - len("\x1b[")
		}
	}
	return end
}

// afterColour steps over the escapes with which it opens a value.
func afterColour(s string, at int) int {
	for ascii.HasAt(s, at, "\x1b[") {
		end := ascii.Skip(s, at+len("\x1b["), isColourCode)
		if ascii.At(s, end) != 'm' {
			break
		}
		at = end + 1
	}
	return at
}

// contentStart passes over what a language prints between a name and the quote
// of its value: u', Some(", []string{", string(8) ", <<". It gives the start of
// the text within the quotes, or start if no quote follows.
func contentStart(s string, start int) int {
	const longestWrapper = 48
	s = s[:min(len(s), start+longestWrapper)]
	at := start
	for at < len(s) && !isQuoting(s[at]) && (isName(s[at]) || among(s[at], "[]{}()<>*&@:") || continuesWrapper(s, start, at)) {
		at++
	}
	quote := ascii.Skip(s, at, isBackslash)
	switch before := ascii.At(s, at-1); {
	case !isQuote(ascii.At(s, quote)):
		return start
	case at == start, among(before, "({[<@ "), among(before, "burLN") && (at-1 == start || among(s[at-2], "({[")):
		return quote + 1
	}
	return start
}

// continuesWrapper allows the spaces and the = of `string(8) "`, `(string) (len=8) "` and `[ "`.
func continuesWrapper(s string, start, at int) bool {
	if s[at] == '=' {
		return ascii.HasSuffix(s[:at], "(len")
	}
	return s[at] == ' ' && at > start && (among(s[at-1], "[{(") || s[at-1] == ')' && ascii.HasAnyPrefix(s[start:], "string(", "(string"))
}

// valueAt finds the value of a secret key at s[start].
func valueAt(s string, start int, kind keyKind) Range {
	content := contentStart(s, start)
	wrapper := s[start:content]
	if opener := strings.LastIndexAny(wrapper, "{["); opener >= 0 {
		// A list is hidden whole, unless it starts with a validator's complaint.
		if end := quotedEnd(near(s, content), content); end < content+reach && strings.Contains(s[content:end], " ") && harmless(kind, s[content:end]) {
			return Range{}
		}
		opener = start + strings.IndexAny(wrapper, "{[")
		for ascii.HasAt(s, opener, "[]") || ascii.HasAt(s, opener, "{}") {
			opener += 2 + max(0, strings.IndexAny(s[opener+2:content], "{["))
		}
		return secret(s, opener, bracketEnd(s, opener))
	}
	end := 0
	switch c := ascii.At(s, start); {
	case content > start && isErrorName(wrapper[:ascii.Skip(wrapper, 0, isName)]):
		return Range{}
	case content > start:
		start, end = content, quotedEnd(s, content)
	case c == '{' || c == '[' || c == '(':
		if end = bracketEnd(s, start); ascii.IsAlnum(ascii.At(s, end)) { // {noop}hunter2
			end = bareEnd(s, end)
		}
		if harmless(kind, strings.Trim(s[start:end], "[]{}()")) {
			return Range{}
		}
	case kind == keyCookie:
		end = cookiesEnd(s, start)
	default:
		end = bareEnd(s, start)
	}
	if harmless(kind, s[start:end]) {
		return Range{}
	}
	return secret(s, start, end)
}

// afterHeaderScheme finds the credential of a header whose value, at s[at], starts with a scheme.
func afterHeaderScheme(s string, kind keyKind, at int) (_ Range, isScheme bool) {
	word := s[at:ascii.Skip(near(s, at), at, isDashed)]
	start := ascii.Skip(s, at+len(word), ascii.IsBlank)
	if start == at+len(word) || start == len(s) || kind != keyAuthorization && !ascii.EqualFold(word, "bearer") {
		return Range{}, false
	}
	if isQuote(s[start]) && plainWord(word) && !sentenceWord(word) {
		return secret(s, start+1, quotedEnd(s, start+1)), true
	}
	credential := s[start:bareEnd(near(s, start), start)]
	switch strings.ToLower(word) {
	case "digest", "oauth", "aws4-hmac-sha256", "signature", "hawk":
		if !sentenceWord(credential) {
			return secret(s, start, ascii.Skip(s, start, func(c byte) bool { return c != '\n' })), true
		}
	case "bearer", "basic", "apikey", "token", "negotiate", "ntlm":
	default:
		if sentenceWord(word) || !madeOfWords(word) || !random(credential, shortestPassword) {
			return Range{}, false
		}
	}
	if sentenceWord(credential) {
		return Range{}, true
	}
	return secret(s, start, bareEnd(s, start)), true
}
