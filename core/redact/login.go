package redact

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// How many random letters and digits in a row make a word look like a secret,
// where nothing but a space stands between it and its name.
const (
	shortestPassword = 6
	shortestToken    = 10
)

// mentioned finds the secret in a sentence such as "bad token 9f8e7d6c5b4a",
// given the end of a word that a space follows.
func mentioned(s string, end int) Range {
	// Most words are followed by nothing that could be a secret.
	at := end + 1
	links := []string{"is ", "was ", "to ", "value "}
	next := s[at:ascii.Skip(near(s, at), at, isEncoded)]
	if !isQuoting(ascii.At(s, at)) && !slices.Contains(links, s[at:min(len(s), at+len(next)+1)]) && (len(next) < shortestPassword || !random(next, shortestPassword)) {
		return Range{}
	}
	start := keyBefore(s, end)
	name, kind := s[start:end], keyPlain
	if previous, _ := wordBefore(s, start); ascii.EqualFold(name, "by") {
		if recent := s[max(0, start-longestKey):start]; ascii.EqualFold(previous, "identified") || strings.Contains(recent, "IDENTIFIED WITH ") {
			kind = keyPassword
		}
	} else if len(name) > len("pass") {
		kind = kindOf(name)
	}
	if kind != keyPassword && kind != keyToken {
		return Range{}
	}
	for _, link := range links {
		if ascii.HasAt(s, at, link) {
			at += len(link)
		}
	}
	content, shortest := ascii.Skip(s, at, isQuoting), shortestToken
	if kind == keyPassword {
		// Other secrets have names, as in: secret "db-login" not found.
		if next := ascii.At(s, content); content > at && isQuote(s[content-1]) && !isSpace(next) && !among(next, ",\x00") {
			return valueAt(s, at, kind)
		}
		shortest = shortestPassword
	}
	word := s[content:ascii.Skip(near(s, content), content, isEncoded)]
	isName := strings.ContainsAny(word, "/-") && word == strings.ToLower(word) && ascii.HasSuffix(strings.ToLower(name), "secret")
	if !random(word, shortest) || startsPair(s, content) || isName || isErrorName(word) {
		return Range{}
	}
	found := secret(s, content, bareEnd(s, content))
	if end := phraseEnd(s, found, at, kind); random(s[found.End:end], shortestPassword) {
		found.End = end
	}
	return found
}

// afterScheme finds the credential in "Bearer x" but not in "Bearer token missing".
func afterScheme(s, scheme string, at int) Range {
	start := ascii.Skip(s, at, ascii.IsBlank)
	end := ascii.Skip(s, start, func(c byte) bool { return isName(c) || among(c, "+/~|") })
	end = max(start, ascii.SkipBack(s, end, func(c byte) bool { return c == '.' }))
	padded := ascii.Skip(s, end, func(c byte) bool { return c == '=' })
	value := s[start:end]
	switch next := ascii.At(s, padded); {
	case padded > end && (ascii.IsAlnum(next) || among(next, "<[") || next == '"' && plainWord(value)):
		return Range{} // a parameter, as in Basic realm="x"
	case len(value) < shortestPassword, isErrorName(value), scheme != "Bearer" && madeOfWords(value) && strings.Contains(value, "-"):
		return Range{}
	case plainWord(value) && (scheme != "Bearer" || sentenceWord(value) || isDerived(value) || attributes.has(value)):
		return Range{}
	case ascii.EqualFold(scheme, "basic") && (len(value) < 8 || strings.ContainsAny(value, "._-") || value == strings.ToLower(value)):
		return Range{} // "basic" is an everyday word, and its credential is base64
	}
	return secret(s, start, padded)
}

// urlPassword finds the password in the authority that starts at s[at].
// Passwords are often left unescaped, so the last @ ends it.
func urlPassword(s string, at int) Range {
	user := ascii.Skip(s, at, func(c byte) bool { return c > ' ' && c != ':' && c != '/' && c != '"' })
	if token, _, found := strings.Cut(s[at:user], "@"); found && random(token, 2*shortestToken) {
		return Range{at, at + len(token)}
	}
	if ascii.At(s, user) != ':' {
		return Range{}
	}
	start, end := user+1, 0
	port := ascii.Skip(s, start, ascii.IsDigit)
	if ascii.At(s, start) == '<' {
		port = slotEnd(s, start)
	}
	if port > start && among(ascii.At(s, port), "/?,;)]'") || ascii.At(s, at) == '[' && !ascii.HasAt(s, at, Mask) {
		return Range{}
	}
	for i := start; i < len(s) && s[i] > ' ' && s[i] != '"' && !ascii.HasAt(s, i, "://"); i++ {
		if s[i] == '@' {
			end = i
		} else if end > 0 && among(s[i], "/?,") {
			break
		}
	}
	if end == 0 {
		return Range{}
	}
	if random(s[at:user], 2*shortestToken) { // a token in the place of the user
		start = at
	}
	return secret(s, start, end)
}

// login finds the password in an address without a scheme, given the colon at
// s[at]: user:password@tcp(host) of Go's MySQL driver, and Oracle's thin:user/password@host.
func login(s string, at int) Range {
	end := ascii.Skip(s, at+1, func(c byte) bool { return c > ' ' && c != ':' && c != '(' })
	rest := s[at+1 : end]
	if sign := strings.LastIndexByte(rest, '@'); sign > 0 {
		if (rest[sign:] == "@tcp" || rest[sign:] == "@unix") && ascii.At(s, end) == '(' {
			return secret(s, at+1, at+1+sign)
		}
		if found := beforeHost(s, at+1); found.End > 0 {
			return found
		}
		if slash := strings.IndexByte(rest[:sign], '/'); slash > 0 && (ascii.HasSuffix(s[:at], ":thin") || ascii.HasSuffix(s[:at], ":oci")) {
			return secret(s, at+1+slash+1, at+1+sign)
		}
	}
	return Range{}
}

// beforeHost finds the password at s[start] in bob:…@db:5432 or bob/…@db:1521.
// Mail addresses and images are written much the same, so it must be scrambled and have a port.
func beforeHost(s string, start int) Range {
	const shortest = 10
	s = near(s, start)
	end := ascii.Skip(s, start, func(c byte) bool { return c > ' ' && !among(c, `@:/"`) })
	if end-start < shortest || ascii.At(s, end) != '@' {
		return Range{}
	}
	host := ascii.Skip(s, end+1, isName)
	if ascii.At(s, host) != ':' || !isPort(s[host+1:]) || !scrambled(s[start:end]) {
		return Range{}
	}
	return Range{start, end}
}

// passwordHash finds a hash in the form of crypt(3), such as bcrypt's $2b$…, whose first $ is s[at].
func passwordHash(s string, at int) Range {
	if !ascii.HasAnyPrefix(s[at+1:], "2a$", "2b$", "2y$", "5$", "6$", "y$", "apr1$", "argon2", "scrypt$", "pbkdf2") {
		return Range{}
	}
	const shortest = 30
	end := ascii.Skip(s, at, func(c byte) bool { return isEncoded(c) || c == '$' || c == ',' })
	if end-at < shortest {
		return Range{}
	}
	return Range{at, end}
}
