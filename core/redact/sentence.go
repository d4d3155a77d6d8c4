package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// identified are things whose ids turn up in a sentence about a secret.
var identified = setOf("id ids uid kid jti request trace span client user account tenant session order device subject job pod key secret name hash fingerprint thumbprint nonce")

// announced finds a secret whose name stands some words before it, as in "Invalid
// API key provided: …" or "password for bob is …". The link is the colon, comma,
// equals sign or word that leads to the value, and a space follows it.
func announced(s string, link Range) Range {
	start := ascii.Skip(near(s, link.End), link.End+1, isQuoting)
	const shortest = 12
	if ascii.Skip(near(s, start), start, func(c byte) bool { return c > ' ' })-start < shortest {
		return Range{}
	}
	value := s[start:bareEnd(near(s, start), start)]
	isAddress := strings.Contains(value, ".") && strings.ContainsAny(value, "@/(")
	if len(value) < shortest || isAddress || isResourceName(value) || !scrambled(value) || startsPair(s, start) {
		return Range{}
	}
	mostWords := 6
	if s[link.Start] == ',' {
		mostWords = 1
	}
	if !namesSecret(s[max(0, link.Start-reach/2):link.Start], mostWords) {
		return Range{}
	}
	return secret(s, start, bareEnd(s, start))
}

// isResourceName reports a name with a generated end, such as ShopStack-Bucket1A2B3C4D.
func isResourceName(value string) bool {
	head := value[:max(0, strings.IndexAny(value, "-_"))]
	return len(head) > 3 && ascii.All(head, ascii.IsLetter) && !scrambled(head)
}

// namesSecret reports whether one of the last words of a sentence names a
// secret, unless the very last says that an id follows.
func namesSecret(s string, mostWords int) bool {
	end := ascii.SkipBack(s, len(s), ascii.IsBlank)
	for i := range mostWords {
		name := s[keyBefore(s, end):end]
		if _, last := lastWord(name); i == 0 && identified.has(last) {
			return false
		}
		if kind := kindOf(name); kind == keyToken || kind == keyPassword {
			return true
		}
		start := ascii.SkipBack(s, end, func(c byte) bool { return !isSpace(c) })
		end = ascii.SkipBack(s, start, ascii.IsBlank)
		if end == 0 || among(s[end-1], ".,;:\n") || strings.Contains(s[start:], "=") {
			break
		}
	}
	return false
}

func isLink(text string) bool {
	return len(text) == 1 && among(text[0], ":=,") || text == "is" || text == "to"
}
