package redact

import "strings"

// How many letters and digits in a row make a word look like a secret, where
// nothing but a space stands between it and its name.
const (
	shortestPassword = 6
	shortestToken    = 10
)

// prose reports whether s[start:end] carries on a sentence, as in "cannot
// refresh token: connection refused". A password can be any word, so after
// one only the words that error messages start with count.
func prose(s, key string, start, end int) bool {
	value := s[start:end]
	if sentenceWord(value) || plainWord(value) && strings.HasPrefix(s[end:], ": ") {
		return true
	}
	key = strings.ToLower(key)
	switch key {
	case "credential", "credentials", "authorization", "cookie", "cookies", "secret", "secrets", "jwt", "pass":
	default:
		if !strings.HasSuffix(key, "token") && !strings.HasSuffix(key, " key") {
			return false
		}
	}
	const statusOrPort = 5
	if len(value) == 1 || len(value) <= statusOrPort && skip(value, 0, isDigit) == len(value) {
		return true
	}
	next := skip(s, end, func(c byte) bool { return c == ',' })
	return plainWord(value) && byteAt(s, next) == ' ' && next+1 < len(s) && !startsPair(s, next+1)
}

// mentioned finds the secret in a sentence such as "bad token 9f8e7d6c5b4a",
// given the word s[start:end], which a space follows.
func mentioned(s string, start, end int) span {
	word, at := s[start:end], end+1
	is := func(name string) bool { return len(word) == len(name) && strings.EqualFold(word, name) }
	password := is("password") || is("passwd") || is("passphrase") || word == "BY" && strings.HasSuffix(s[:start], "IDENTIFIED ")
	if !password && !is("token") && !is("secret") && !is("apikey") && (!is("key") || !endsSecret(s[keyBefore(s, end):end])) {
		return span{}
	}
	if strings.HasPrefix(s[at:], "is ") {
		at += len("is ")
	}
	shortest := shortestToken
	if password {
		shortest = shortestPassword
	}
	if isQuote(byteAt(s, at)) {
		// Other secrets have names, as in: secret "db-login" not found.
		if at++; password && !isSpace(byteAt(s, at)) && byteAt(s, at) != ',' {
			return quoted(s, at-1, 0)
		}
	}
	if !random(s[at:skip(s, at, isName)], shortest) || startsPair(s, at) {
		return span{}
	}
	return secret(s, at, bareEnd(s, at))
}

// random reports whether s has a run of at least n letters and digits with some of each.
func random(s string, n int) bool {
	for at := 0; at < len(s); at++ {
		end := skip(s, at, isAlnum)
		if end-at >= n && skip(s, at, isLetter) < end && skip(s, at, isDigit) < end {
			return true
		}
		at = end
	}
	return false
}

// plainWord reports whether s is written like a word: token, Token or TOKEN.
func plainWord(s string) bool {
	const longest = 15
	return s != "" && len(s) <= longest && isLetter(s[0]) && (skip(s, 1, isLower) == len(s) || skip(s, 0, isUpper) == len(s))
}

func sentenceWord(word string) bool {
	const words = " a access an authentication bad can cannot can't changed connection context could denied does done empty eof error " +
		"expired failed failure field forbidden granted has header illegal incorrect invalid is malformed mismatch missing must " +
		"no not ok permission rejected required revoked should signature success the timeout token too unable " +
		"tokens auth authorization credentials challenge format prefix provided scheme string " +
		"unauthorized unexpected unknown user valid value was wrong yes "
	return word != "" && len(word) < 16 && strings.Contains(words, " "+strings.ToLower(word)+" ")
}
