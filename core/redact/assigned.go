package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// assigned finds the value of a secret key, given the separator at s[at].
func assigned(s string, at int) Range {
	keyEnd := beforeColour(s, ascii.SkipBack(s, at, ascii.IsBlank))
	closed := ascii.SkipBack(s, keyEnd, func(c byte) bool { return isQuoting(c) || c == ']' || c == ')' && ascii.HasAt(s, at, "=(") })
	key := Range{keyBefore(s, closed), closed}
	kind := kindAt(s, key, at)
	if kind == keyPlain {
		return Range{}
	}
	quotedKey, after := closed < keyEnd && isQuote(s[keyEnd-1]), at+1
	switch next := ascii.At(s, after); {
	case s[at] == ':' && (next == ':' || closed < keyEnd && !quotedKey):
		return Range{} // Token::parse, or a logger's name as in [token]: text
	case s[at] != ':' && next == '>', next == '=':
		after++
	}
	start := afterColour(s, ascii.Skip(s, after, ascii.IsBlank))
	// A lone colon may be that of a sentence, unless it stands as in JSON.
	isBare := ascii.IsLetter(ascii.At(s, start)) && contentStart(s, start) == start
	mayBeProse := s[at:after] == ":" && (!quotedKey || isBare) && kind != keyUnsure
	if ascii.HasAt(s, start, "rejected value [") { // as Spring reports a field that is not valid
		start, mayBeProse = start+len("rejected value "), false
	}
	if holdsNoSecret(s, key, kind, at, start) {
		return Range{}
	}
	if found := below(s, key.Start, start); s[at] == ':' && found.End > 0 {
		return secret(s, found.Start, found.End)
	}
	if found, ok := afterHeaderScheme(s, kind, start); ok {
		return found
	}
	if mayBeProse && causeFollows(s, key, kind, start) {
		return Range{}
	}
	found := valueAt(s, start, kind)
	if end := phraseEnd(s, found, start, kind); !inQuery(s, key.Start, at) || ascii.At(s, end) == '&' {
		found.End = end
	}
	return found
}

// kindAt also knows the names that stand for a secret only in a URL or a command.
func kindAt(s string, key Range, separator int) keyKind {
	switch name := s[key.Start:key.End]; {
	case name == "sig" && among(ascii.At(s, key.Start-1), "?&"):
		return keyToken
	case name == "p" && s[separator] == ':' && ascii.HasSuffix(s[:key.Start], " /") && strings.Contains(s[max(0, key.Start-reach):key.Start], " /u:"):
		return keyToken // the flags of Windows
	case s[separator] == '=' && urlParameters.has(name) && inQuery(s, key.Start, separator):
		return keyUnsure
	default:
		return kindOf(name)
	}
}

// holdsNoSecret knows where the name of a secret means something else, or has no value.
func holdsNoSecret(s string, key Range, kind keyKind, separator, start int) bool {
	name, word := s[key.Start:key.End], s[start:bareEnd(near(s, start), start)]
	switch {
	case kind == keyUnsure:
		return !looksSecret(name, s[contentStart(s, start):])
	case s[separator] == '=' && key.End == separator && ascii.IsBlank(ascii.At(s, separator+1)) && startsPair(s, start):
		return true // password= user=bob
	case ascii.HasSuffix(name, "PWD") && len(name) <= len("OLDPWD") && ascii.At(s, start) == '/':
		return true // the shell's working directory
	case (ascii.EqualFold(name, "pass") || ascii.EqualFold(name, "token")) && len(word) < 4 && ascii.All(word, ascii.IsDigit):
		return true // a count
	case ascii.EqualFold(name, "secret") && (strings.Contains(word, "/") && madeOfWords(word) && word == strings.ToLower(word) || inARN(s, key.Start)):
		return true // where it is kept, as in secret=payments/db-login
	}
	return ascii.HasSuffix(s[:separator], "--- PASS") || s[separator] == '-' && isStatus(word) // a test's result; POST /token -> 401
}

// inARN reports whether s[at] follows the account in an AWS resource name.
func inARN(s string, at int) bool {
	const accountDigits = 12
	return ascii.At(s, at-1) == ':' && at-1-ascii.SkipBack(s, at-1, ascii.IsDigit) == accountDigits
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
	case opensStruct(s, start) > 0 && !isErrorName(s[start:ascii.Skip(s, start, isName)]):
		end = bracketEnd(s, opensStruct(s, start))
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

// opensStruct gives the place of the brace in a value such as Secret { value: "x" }, or 0.
func opensStruct(s string, start int) int {
	end := ascii.Skip(near(s, start), start, ascii.IsLetter)
	if !ascii.IsUpper(ascii.At(s, start)) || !ascii.HasAt(s, end, " { ") {
		return 0
	}
	return end + 1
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
