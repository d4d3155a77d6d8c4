package redact

import "strings"

// SecretKey reports whether a key or a dotted field path names a secret or a
// part of one: db_password, x-api-key, clientSecret, password.keyword. It
// does not allocate.
func SecretKey(name string) bool {
	for end := range len(name) + 1 {
		if (end == len(name) || name[end] == '.' || name[end] == '/') && endsSecret(name[:end]) {
			return true
		}
	}
	return false
}

// The last word of a key decides: access_token is a secret, token_count is not.
var (
	// secretSuffixes count even when run together with what precedes them, as in PGPASSWORD.
	secretSuffixes = [...]string{
		"password", "passwords", "passwd", "passphrase", "passcode", "secret", "secrets", "token",
		"authorization", "cookie", "cookies", "credential", "credentials", "jsessionid", "phpsessid",
	}
	// secretWords are too short for that: bypass is not a pass.
	secretWords = [...]string{"pwd", "pass", "pw", "jwt"}
	keyKinds    = [...]string{
		"api", "private", "secret", "access", "signing", "encryption", "master", "license",
		"account", "auth", "subscription", "session", "hmac",
	}
	// secretForms follow the name of a secret and leave it one, as in password_hash.
	secretForms = [...]string{"value", "hash", "confirm", "confirmation", "base", "string", "plain", "raw", "pem"}
)

func endsSecret(name string) bool {
	name = trimSeparators(name)
	if endsSecretWord(name) {
		return true
	}
	for _, form := range secretForms {
		if rest, ok := cutSuffixFold(name, form); ok {
			return endsSecretWord(trimSeparators(rest))
		}
	}
	return false
}

func endsSecretWord(name string) bool {
	for _, suffix := range secretSuffixes {
		if _, ok := cutSuffixFold(name, suffix); ok {
			return true
		}
	}
	for _, word := range secretWords {
		if rest, ok := cutSuffixFold(name, word); ok {
			return rest == "" || !isLetter(rest[len(rest)-1]) || isLower(rest[len(rest)-1]) && isUpper(name[len(rest)])
		}
	}
	if rest, ok := cutSuffixFold(name, "key"); ok {
		rest = trimSeparators(rest)
		for _, kind := range keyKinds {
			if _, ok := cutSuffixFold(rest, kind); ok {
				return true
			}
		}
	}
	_, signed := cutSuffixFold(name, "amz-signature")
	return signed
}

// trimSeparators also drops digits, so that password2 is a password.
func trimSeparators(name string) string {
	for name != "" {
		if c := name[len(name)-1]; isLetter(c) || c >= 0x80 {
			break
		}
		name = name[:len(name)-1]
	}
	return name
}

// cutSuffixFold cuts a lower-case suffix that ends in a letter from s in any case.
func cutSuffixFold(s, suffix string) (string, bool) {
	at := len(s) - len(suffix)
	if at < 0 || s[len(s)-1]|0x20 != suffix[len(suffix)-1] || !strings.EqualFold(s[at:], suffix) {
		return s, false
	}
	return s[:at], true
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return isBlank(c) || c == '\n' || c == '\r' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isName(c byte) bool   { return isWord(c) || c == '.' }

// skip returns the first index from at on whose byte is not in the class.
func skip(s string, at int, class func(byte) bool) int {
	for at < len(s) && class(s[at]) {
		at++
	}
	return at
}

// skipBack returns where the run of the class that ends at end starts.
func skipBack(s string, end int, class func(byte) bool) int {
	for end > 0 && class(s[end-1]) {
		end--
	}
	return end
}

// byteAt is s[at], and 0 outside s.
func byteAt(s string, at int) byte {
	if at < 0 || at >= len(s) {
		return 0
	}
	return s[at]
}
