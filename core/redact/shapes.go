package redact

import "strings"

const slackWebhook = "hooks.slack.com/services/"

// tokenPrefixes start the keys of well-known services.
var tokenPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "tvly-", "ghp_", "gho_", "ghs_", "ghu_", "ghr_",
	"github_pat_", "glpat-", "glsa_", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "whsec_",
}

// fromWord finds a secret that the word s[start:end] opens or announces.
func fromWord(s string, start, end int) span {
	word, after := s[start:end], byteAt(s, end)
	switch {
	case after == ' ' && (strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || word == "ApiKey"):
		return afterScheme(s, word, end)
	case after == ' ' && len(word) <= len("passphrase"):
		return mentioned(s, start, end)
	case word == "hooks" && strings.HasPrefix(s[start:], slackWebhook):
		start += len(slackWebhook)
		return secret(s, start, skip(s, start, func(c byte) bool { return isAlnum(c) || c == '/' }))
	case len(word) >= 10 && word[:3] == "eyJ":
		return jwt(s, start)
	case len(word) == 20 && (word[:4] == "AKIA" || word[:4] == "ASIA") && word == strings.ToUpper(word):
		return span{start, end}
	case len(word) >= 4 && word[:4] == "AIza":
		if stop := skip(s, end, isWord); stop-start >= 39 {
			return span{start, stop}
		}
	case (after == '-' || after == '_') && len(word) <= len("github") && !isWord(byteAt(s, start-1)):
		return prefixed(s, start)
	}
	return span{}
}

func prefixed(s string, start int) span {
	const shortest = 10
	for _, prefix := range tokenPrefixes {
		if prefix[0] != s[start] || !strings.HasPrefix(s[start:], prefix) {
			continue
		}
		body := start + len(prefix)
		if end := skip(s, body, isWord); end-body >= shortest && !hyphenatedWords(s[body:end]) {
			return span{start, end}
		}
	}
	return span{}
}

// hyphenatedWords tells a name such as sk-payment-worker from a key.
func hyphenatedWords(s string) bool {
	return strings.Contains(s, "-") && skip(s, 0, func(c byte) bool { return isLower(c) || c == '-' }) == len(s)
}

func jwt(s string, start int) span {
	header := skip(s, start, isWord)
	if byteAt(s, header) != '.' {
		return span{header, header}
	}
	end := skipBack(s, skip(s, header, isName), func(c byte) bool { return c == '.' })
	if end <= header {
		return span{header, header}
	}
	return span{start, end}
}

// afterScheme finds the credential in "Bearer x" but not in "Bearer token missing".
func afterScheme(s, scheme string, at int) span {
	start := skip(s, at, isBlank)
	end := skip(s, start, func(c byte) bool { return isName(c) || strings.IndexByte("+/~", c) >= 0 })
	end = max(start, skipBack(s, end, func(c byte) bool { return c == '.' }))
	padded := skip(s, end, func(c byte) bool { return c == '=' })
	value := s[start:end]
	switch {
	case padded > end && (isAlnum(byteAt(s, padded)) || byteAt(s, padded) == '"' || byteAt(s, padded) == '<' || byteAt(s, padded) == '['):
		return span{} // a parameter, as in Basic realm="x"
	case len(value) < shortestPassword, hyphenatedWords(value) && scheme != "Bearer":
		return span{}
	case plainWord(value) && (scheme != "Bearer" || sentenceWord(value) || strings.HasSuffix(value, "ed") || strings.HasSuffix(value, "ing")):
		return span{}
	case strings.EqualFold(scheme, "basic") && (len(value) < 8 || strings.ContainsAny(value, "._-") || value == strings.ToLower(value)):
		return span{} // "basic" is an everyday word, and its credential is base64
	}
	return secret(s, start, padded)
}

// urlPassword finds the password in the authority that starts at s[at].
// Passwords are often left unescaped, so the last @ ends it.
func urlPassword(s string, at int) span {
	user := skip(s, at, func(c byte) bool { return c > ' ' && c != ':' && c != '/' && c != '"' })
	if token, _, found := strings.Cut(s[at:user], "@"); found && random(token, 2*shortestToken) && byteAt(s, user) != ':' {
		return span{at, at + len(token)}
	}
	if byteAt(s, user) != ':' {
		return span{}
	}
	start, end := user+1, 0
	port := skip(s, start, isDigit)
	if byteAt(s, start) == '<' {
		port = slotEnd(s, start)
	}
	if port > start && strings.IndexByte("/?,;)]'", byteAt(s, port)) >= 0 || byteAt(s, at) == '[' && !strings.HasPrefix(s[at:], Mask) {
		return span{}
	}
	for i := start; i < len(s) && s[i] > ' ' && s[i] != '"' && !strings.HasPrefix(s[i:], "://"); i++ {
		if s[i] == '@' {
			end = i
		} else if end > 0 && strings.IndexByte("/?,", s[i]) >= 0 {
			break
		}
	}
	if end == 0 {
		return span{}
	}
	return secret(s, start, end)
}

// login finds the password in user:password, whose colon is s[at], where that
// follows curl's -u or starts a Go MySQL address.
func login(s string, at int) span {
	before := s[:skipBack(s, skipBack(s, at, isName), isQuote)]
	const reach = 200
	if (strings.HasSuffix(before, " -u ") || strings.HasSuffix(before, " --user ")) && strings.Contains(before[max(0, len(before)-reach):], "curl ") {
		return secret(s, at+1, bareEnd(s, at+1))
	}
	end := skip(s, at+1, func(c byte) bool { return c > ' ' && c != ':' && c != '(' })
	if password, found := strings.CutSuffix(s[at+1:end], "@tcp"); found && byteAt(s, end) == '(' {
		return secret(s, at+1, at+1+len(password))
	}
	return span{}
}

// tuple finds the value in ("x-api-key", "value"), whose comma is s[at].
func tuple(s string, at int) span {
	name, value := skipBack(s, at-1, isName), skip(s, at+1, isBlank)
	if !isQuote(byteAt(s, name-1)) || byteAt(s, name-2) != '(' && byteAt(s, name-2) != 'b' || !endsSecret(s[name:at-1]) {
		return span{}
	}
	if byteAt(s, value) == 'b' {
		value++
	}
	if !isQuote(byteAt(s, value)) {
		return span{}
	}
	return quoted(s, value, 0)
}

// fromDashes finds a PEM private key, or the value in "--password value".
func fromDashes(s string, at int) span {
	if strings.HasPrefix(s[at:], "-----BEGIN ") {
		return privateKey(s, at)
	}
	if at > 0 && !isBlank(s[at-1]) {
		return span{}
	}
	end := skip(s, at, isName)
	start := skip(s, end, isBlank)
	if start == end || byteAt(s, start) == '-' || !endsSecret(s[at:end]) {
		return span{}
	}
	return valueAt(s, start, s[at:end], true)
}

// privateKey hides to the end of the text when the key was cut short.
func privateKey(s string, at int) span {
	const dashes = "-----"
	label := at + len("-----BEGIN ")
	body := skip(s, label, func(c byte) bool { return isAlnum(c) || c == ' ' })
	if !strings.Contains(s[label:body], "PRIVATE KEY") {
		return span{}
	}
	footer := strings.Index(s[body:], "-----END ")
	if footer < 0 {
		return span{at, len(s)}
	}
	end := skip(s, body+footer+len(dashes), func(c byte) bool { return isAlnum(c) || c == ' ' })
	return span{at, skip(s, end, func(c byte) bool { return c == '-' })}
}

// element finds the content of <password>…</password>, whose first > is s[at].
func element(s string, at int) span {
	name := skipBack(s, at, func(c byte) bool { return isName(c) || c == ':' })
	if byteAt(s, name-1) != '<' || !endsSecret(s[name:at]) {
		return span{}
	}
	end := skip(s, at+1, func(c byte) bool { return c != '<' })
	if !strings.HasPrefix(s[end:], "</") {
		return span{}
	}
	return secret(s, at+1, end)
}
