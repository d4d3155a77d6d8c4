package redact

import "strings"

// assigned finds the value of a secret key, given the separator s[at:after].
func assigned(s string, at, after int) span {
	keyEnd := beforeColour(s, skipBack(s, at, isBlank))
	closed := skipBack(s, keyEnd, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' })
	keyStart := keyBefore(s, closed)
	key := s[keyStart:closed]
	if !endsSecret(key) && (key != "sig" || byteAt(s, keyStart-1) != '&') {
		return span{}
	}
	certain := s[at] != ':' || closed < keyEnd && isQuote(s[keyEnd-1])
	switch next := byteAt(s, after); {
	case s[at] == ':' && (next == ':' || closed < keyEnd && !certain):
		return span{} // Token::parse, or a logger's name as in [token]: text
	case s[at] == '=' && next == '>', next == '=':
		after, certain = after+1, true
	}
	start := skip(s, after, isBlank)
	if start > after && s[at] == '=' && keyEnd == at && startsPair(s, start) {
		return span{} // an empty value, as in "password= user=bob"
	}
	if strings.HasSuffix(key, "PWD") && len(key) <= len("OLDPWD") && byteAt(s, start) == '/' {
		return span{} // the shell's working directory
	}
	if !certain && byteAt(s, keyStart-1) == '/' && start > after && plainWord(s[start:skip(s, start, isName)]) {
		return span{} // open /etc/passwd: operation not permitted
	}
	return valueAt(s, start, key, certain)
}

// keyBefore returns the start of the key that ends at end. "API key" is one key.
func keyBefore(s string, end int) int {
	start := skipBack(s, end, isName)
	if byteAt(s, start-1) == ' ' && strings.EqualFold(s[start:end], "key") {
		return skipBack(s, start-1, isLetter)
	}
	return start
}

// beforeColour steps back over the escape with which a coloured log ends a key.
func beforeColour(s string, end int) int {
	if byteAt(s, end-1) == 'm' {
		if start := skipBack(s, end-1, func(c byte) bool { return isDigit(c) || c == ';' }); strings.HasSuffix(s[:start], "\x1b[") {
			return start - len("\x1b[")
		}
	}
	return end
}

// valueAt finds the value of a secret key at s[start]. Unless the syntax makes
// it certain that a value follows, the text may be a sentence that goes on.
func valueAt(s string, start int, key string, certain bool) span {
	if byteAt(s, start) == 'b' && byteAt(s, start+1) == '\'' {
		start++
	}
	if quote := skip(s, start, func(c byte) bool { return c == '\\' }); isQuote(byteAt(s, quote)) {
		return quoted(s, quote, quote-start)
	}
	if c := byteAt(s, start); c == '{' || c == '[' {
		end := bracketEnd(s, start)
		if isAlnum(byteAt(s, end)) { // {noop}hunter2
			end = bareEnd(s, end)
		}
		return secret(s, start, end)
	}
	end := bareEnd(s, start)
	value := s[start:end]
	if next := skip(s, end, isBlank); next > end && next < len(s) {
		if found, ok := afterHeaderScheme(s, key, value, next); ok {
			return found
		}
	}
	if harmless(key, value) || !certain && prose(s, key, start, end) {
		return span{}
	}
	if _, cookie := cutSuffixFold(key, "cookie"); cookie {
		for strings.HasPrefix(s[end:], "; ") && startsPair(s, end+2) {
			end = bareEnd(s, end+2)
		}
	}
	return secret(s, start, end)
}

// afterHeaderScheme finds the credential at s[start], if the word before it is a scheme.
func afterHeaderScheme(s, key, word string, start int) (_ span, isScheme bool) {
	_, header := cutSuffixFold(key, "authorization")
	if !header && !strings.EqualFold(word, "bearer") {
		return span{}, false
	}
	if isQuote(s[start]) {
		return quoted(s, start, 0), plainWord(word)
	}
	end := skip(s, start, isName)
	switch strings.ToLower(word) {
	case "digest", "oauth", "aws4-hmac-sha256":
		return secret(s, start, skip(s, start, func(c byte) bool { return c != '\n' })), true
	case "bearer", "basic", "apikey", "token", "negotiate", "ntlm":
	default:
		if !plainWord(word) || sentenceWord(word) || !random(s[start:end], shortestPassword) {
			return span{}, false
		}
	}
	if end = bareEnd(s, start); sentenceWord(s[start:end]) {
		return span{}, true
	}
	return secret(s, start, end), true
}

// quoted finds the content of the string that opens at s[quote]. In JSON that
// is nested in a string, the quotes come with that many backslashes.
func quoted(s string, quote, backslashes int) span {
	run := 0
	for at := quote + 1; at < len(s); at++ {
		switch {
		case s[at] == '\\':
			run++
			continue
		case s[at] == s[quote] && run%(2*backslashes+2) == backslashes:
			return secret(s, quote+1, at-backslashes)
		}
		run = 0
	}
	return secret(s, quote+1, len(s))
}

// bracketEnd returns the end of the list or object that opens at s[start].
func bracketEnd(s string, start int) int {
	depth := 0
	for at := start; at < len(s); at++ {
		switch s[at] {
		case '"':
			at = quoted(s, at, at-skipBack(s, at, func(c byte) bool { return c == '\\' })).end
			at = skip(s, at, func(c byte) bool { return c == '\\' })
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(s)
}

// bareEnd returns the end of an unquoted value. A password may hold any
// punctuation, so that ends it only in front of the next pair or the next space.
func bareEnd(s string, start int) int {
	end := start
	for ; end < len(s) && !isSpace(s[end]); end++ {
		c := s[end]
		if strings.IndexByte("&,;|", c) >= 0 && startsPair(s, end+1) || c == '"' && strings.IndexByte(",}]", byteAt(s, end+1)) >= 0 {
			break
		}
	}
	for end > start && strings.IndexByte(`,;:.)]}"'\`, s[end-1]) >= 0 && !strings.HasSuffix(s[start:end], Mask) {
		end--
	}
	return end
}

// startsPair reports whether name= or "name": stands at s[at].
func startsPair(s string, at int) bool {
	if byteAt(s, at) == '"' {
		return strings.HasPrefix(s[skip(s, at+1, isName):], `":`)
	}
	end := skip(s, at, isName)
	return end > at && byteAt(s, end) == '=' && byteAt(s, end+1) != '=' && byteAt(s, end+1) > ' '
}

// harmless reports values that say only whether there is a secret, and the count in pass=3.
func harmless(key, value string) bool {
	switch strings.ToLower(value) {
	case "null", "nil", "none", "undefined", "true", "false":
		return true
	}
	return strings.EqualFold(key, "pass") && len(value) < 4 && skip(value, 0, isDigit) == len(value)
}
