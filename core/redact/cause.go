package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// What follows the name of a secret is often not the secret but what went wrong
// with it. This file tells the two apart.

var (
	troubleWords = setOf("error errors err exception fault failed failure fail failing denied invalid expired revoked missing required unauthorized " +
		"unauthenticated unauthorised forbidden refused rejected timeout timed unavailable unreachable unknown unsupported unexpected malformed mismatch " +
		"incorrect wrong bad not no cannot can't couldn't could unable exceeded throttled throttling canceled cancelled corrupt corrupted illegal " +
		"insufficient locked disabled exists aborted exhausted conflict eof problem violation")
	// states say only whether there is a secret, and how it fared.
	states = setOf("null nil none undefined true false yes no ok valid present absent empty set unset omitted hidden masked filtered sanitized redacted " +
		"accepted granted verified refreshed renewed rotated changed updated created loaded success succeeded n/a optional.empty")
	// sentenceWords join or open the parts of a sentence.
	sentenceWords = setOf("a an the this that it its is was are were has have had does did do can will would must should may might " +
		"for from to in on at by with of and or but as if when while because after before via using too now again here then doesn't isn't won't")
	// messageWords open the usual error messages.
	messageWords = setOf("access authentication authorization auth connection context done field header permission signature user value request " +
		"token tokens credentials challenge format prefix provided scheme string flag option argument attempt attempts")
	// complaints open what a validator says of a field.
	complaints = setOf("must is can't cannot should required invalid this field value password too does doesn't may has not")
)

func sentenceWord(word string) bool {
	return sentenceWords.has(word) || messageWords.has(word) || troubleWords.has(word) || states.has(word)
}

// harmless reports a whole value that is a state, the name of an error, or a sentence about the secret.
func harmless(kind keyKind, value string) bool {
	first, _, several := strings.Cut(value, " ")
	switch {
	case len(value) > reach:
		return false
	case !several:
		return states.has(strings.Trim(value, "<>")) || troubleWords.has(value) || isErrorName(value) && (kind != keyPassword || endsInError(value) || isErrno(value)) ||
			kind == keyToken && isProvider(value) || kind == keyCookie && (value != "" && ascii.All(strings.TrimSuffix(value, "L"), ascii.IsDigit) || ascii.HasPrefix(value, "0x")) // a number in a network protocol
	case random(value, shortestPassword+1) && !isErrorName(strings.TrimSuffix(first, ":")):
		return false
	case kind == keyPassword:
		return complaints.has(first)
	}
	if isStatus(first) || isErrorName(strings.TrimSuffix(first, ":")) || complaints.has(first) && kind != keyAuthorization {
		return true
	}
	return reportsTrouble(value)
}

// reportsTrouble reads the first sentence of a text.
func reportsTrouble(text string) bool {
	if end := strings.IndexAny(text, ",;\n"); end >= 0 {
		text = text[:end]
	}
	for word := range strings.FieldsSeq(text) {
		if troubleWords.has(strings.TrimRight(word, ".:")) {
			return true
		}
	}
	return false
}

func endsInError(name string) bool {
	return ascii.HasSuffix(name, "Error") || ascii.HasSuffix(name, "Exception")
}

// isErrno knows the usual ones by name, for places where any word could be a password.
func isErrno(value string) bool {
	return ascii.All(value, func(c byte) bool { return ascii.IsUpper(c) || c == '_' }) &&
		ascii.HasAnyPrefix(value, "ETIMEDOUT", "ECONN", "ENO", "EAI_", "EHOST", "ENET", "EPIPE", "EACCES", "EPERM", "EINVAL", "EEXIST", "EAGAIN", "EBUSY", "EPROTO", "EMFILE", "EAUTH", "ERR_")
}

// isErrorName reports ETIMEDOUT, invalid_grant, AccessDenied and jwt.ExpiredSignatureError.
func isErrorName(value string) bool {
	const longestErrno = 15
	if len(value) >= 3 && len(value) <= longestErrno && value[0] == 'E' && ascii.All(value, func(c byte) bool { return ascii.IsUpper(c) || c == '_' }) {
		return true
	}
	if endsInError(value) && ascii.All(value, func(c byte) bool { return isName(c) || among(c, `$:\`) }) {
		return true
	}
	isConstant := strings.Contains(value, "_") && ascii.All(value, func(c byte) bool { return ascii.IsWord(c) && !ascii.IsLower(c) }) && !random(value, shortestToken)
	// These are too long to turn up by chance, so acronyms may stand beside them.
	hasVerdict := ascii.All(value, ascii.IsLetter) && (strings.Contains(value, "Error") || strings.Contains(value, "Failed"))
	if !madeOfWords(value) && !isConstant && !hasVerdict {
		return false
	}
	for word := range wordsOf(value) {
		// A short word turns up in random letters by chance.
		if troubleWords.has(word) && (len(word) > 3 || strings.HasPrefix(value, word) || strings.Contains(value, word+"Found") || strings.Contains(value, "_")) {
			return true
		}
	}
	return false
}

func isStatus(word string) bool {
	return len(word) == 3 && '1' <= word[0] && word[0] <= '5' && ascii.All(word, ascii.IsDigit)
}

// isErrorCode reports AADSTS700082, ORA-01017 and x509.
func isErrorCode(word string) bool {
	digits := ascii.SkipBack(word, len(word), ascii.IsDigit)
	return digits < len(word) && plainWord(strings.TrimSuffix(word[:digits], "-"))
}

// wordBefore gives the word that a space parts from s[at], and its start.
func wordBefore(s string, at int) (word string, start int) {
	if ascii.At(s, at-1) != ' ' {
		return "", at
	}
	floor := max(0, at-longestKey)
	start = floor + ascii.SkipBack(s[floor:], at-1-floor, func(c byte) bool { return isName(c) || c == '\'' })
	return s[start : at-1], start
}

// endsFailedAction reports a key at s[at] that is the object of something that
// failed, as in "failed to load the admin password" or "Error refreshing token",
// but not in "login failed with password".
func endsFailedAction(s string, at int) bool {
	const mostWords = 8
	action := false
	for i := range mostWords {
		var word string
		switch word, at = wordBefore(s, at); {
		case word == "", !action && (ascii.EqualFold(word, "with") || ascii.EqualFold(word, "using")):
			return false
		case i > 0 && (ascii.EqualFold(word, "to") || ascii.EqualFold(word, "not")), hasSuffixFold(word, "ing") && !troubleWords.has(word):
			action = true
		case i > 0 && (hasSuffixFold(word, "n't") || ascii.EqualFold(word, "cannot")):
			return true
		case action && troubleWords.has(word):
			return true
		}
	}
	return false
}

// causeFollows reports whether the text at s[start], after a key and a colon,
// carries on a sentence, as in "cannot refresh token: connection refused".
func causeFollows(s string, key Range, kind keyKind, start int) bool {
	s = near(s, start)
	name, failed := s[key.Start:key.End], endsFailedAction(s, key.Start)
	previous, _ := wordBefore(s, key.Start)
	opened := ascii.Skip(s, start, func(c byte) bool { return isQuoting(c) || among(c, "([{<#") })
	end := bareEnd(s, opened)
	word, head := s[opened:end], s[opened:ascii.Skip(s, opened, isName)]
	next := ascii.Skip(s, end, func(c byte) bool { return c == ',' })
	goesOn := ascii.At(s, next) == ' ' && next+1 < len(s) && !startsPair(s, next+1)
	isToken := hasSuffixFold(name, "token") || hasSuffixFold(name, "jwt") // which no person chooses
	switch {
	case kind == keyToken && parserWords.has(previous), ascii.At(s, key.Start-1) == '/' && ascii.IsBlank(s[start-1]):
		return !random(word, shortestToken) // a parser's token, or the end of a path
	case failed && isToken && !couldBeToken(strings.TrimSuffix(word, ">")):
		return true
	case kind == keyToken && (failed || troubleWords.has(previous)) && isAbout(word, s[end:]), failed && isLabel(word) && ascii.HasAnyPrefix(s[end:], ": ", "]: "):
		return true
	case failed && (isHexCode(word) || ascii.HasPrefix(word, "Password") && madeOfWords(word) && !plainWord(word)):
		return true
	case opened > start:
		return failed && (isStatus(head) || sentenceWord(head) || isErrorName(head) || replyWords.has(head))
	case ascii.HasAt(s, end, ": ") && (madeOfWords(word) || isErrorCode(word) && (failed || kind != keyPassword)):
		return true // the next link of a chain, as in "oauth2: cannot fetch token"
	case kind == keyPassword:
		return opensMessage(word, s[end:wordsEnd(s, end)], s[end:]) || failed && (isErrorName(word) || isStatus(word) || madeOfWords(word) && goesOn)
	case sentenceWord(word), len(word) == 1, len(word) <= len("65535") && ascii.All(word, ascii.IsDigit), ascii.At(word, 0) >= 0x80:
		return true
	case failed && (madeOfWords(word) || isErrorName(head) || isErrorCode(head) || madeOfWords(head) && among(ascii.At(word, len(head)), "(=:[{")):
		return true
	}
	// The names of headers are seldom a part of a sentence.
	return madeOfWords(word) && (goesOn && !strings.Contains(name, "-") || !plainWord(word) && (isToken || troubleWords.has(previous)) && ascii.All(word, ascii.IsLetter))
}

// isLabel reports the name of a package, a code or a path: argon2id, SQLSTATE[23000, /run/secrets/db.
func isLabel(word string) bool {
	return inOneCase(word) && !random(word, shortestToken) && ascii.All(word, func(c byte) bool { return isName(c) || c == '/' || c == '[' })
}

// isAbout reports a name that the rest of its sentence finds fault with: "db-login" not found, RS256 is unsupported.
func isAbout(word, rest string) bool {
	rest = strings.TrimLeft(rest, `"'`)
	next, _, _ := strings.Cut(strings.TrimPrefix(rest, " "), " ")
	return ascii.HasPrefix(rest, " ") && isLabel(word) && !random(word, shortestPassword) && sentenceWord(next) && reportsTrouble(rest)
}

// isHexCode reports a status such as 0x80090308.
func isHexCode(word string) bool {
	return ascii.HasPrefix(word, "0x") && len(word) <= len("0x80090308") && ascii.All(word[2:], ascii.IsHex)
}

// isProvider reports the class that looks for credentials, such as DefaultAzureCredential.
func isProvider(value string) bool {
	_, last := lastWord(value)
	return providerWords.has(last) && last != value && ascii.IsUpper(value[0]) && madeOfWords(value)
}

func couldBeToken(word string) bool {
	return random(word, shortestPassword) || ascii.Skip(word, 0, ascii.IsDigit) >= shortestPassword || len(word) >= 2*shortestToken && !madeOfWords(word)
}

// opensMessage judges the text after "password:", given its first word, its other words if it
// were a password, and all that follows the first. A password can be any word or words, so it takes more to be sure.
func opensMessage(word, others, rest string) bool {
	goesOn := ascii.HasPrefix(rest, " ") && len(rest) > 1 && !startsPair(rest, 1)
	isNumber := len(word) <= len("503") && ascii.All(word, ascii.IsDigit)
	return !random(others, shortestPassword) && (troubleWords.has(word) || complaints.has(word) || (messageWords.has(word) || isNumber) && goesOn ||
		plainWord(word) && (reportsTrouble(others) && strings.Count(others, " ") > 1 || (sentenceWords.has(word) || variants.has(word)) && reportsTrouble(rest)))
}

var (
	parserWords   = setOf("unexpected unrecognized unrecognised illegal expected near")
	providerWords = setOf("credential credentials provider chain")
	// replyWords open what a server or a library answered.
	replyWords = setOf("errno code status message detail response http urlopen")
)
