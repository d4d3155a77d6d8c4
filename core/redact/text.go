// Package redact hides credentials in text, JSON and results. It goes by the
// name in front of a value, by the shape of well-known tokens and by the
// values of our own credentials, so prose, ids and hashes stay readable.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Range is a secret's place in a text, in bytes.
//
// The rules of this package each give one. A rule keeps the search linear by
// reading at most reach bytes that it does not then hide or pass over: a Range
// of no length hides nothing, and says that no secret starts before its end.
type Range struct{ Start, End int }

const reach = 256

// Text returns s with each secret replaced by Mask. It is idempotent, takes
// linear time, and does not allocate for ordinary text. A template's slot, as
// in password=<*>, is not a secret.
func Text(s string) string {
	hidden, _ := hideAll(s)
	return hidden
}

// Find gives the places that Text hides, in order and apart from each other.
func Find(s string) []Range {
	_, secrets := hideAll(s)
	return secrets
}

func hideAll(s string) (hidden string, secrets []Range) {
	// Hiding a secret changes the context of its neighbours, so look again.
	const maxPasses = 8
	hidden = s
	for range maxPasses {
		before := hidden
		for _, find := range [...]func(string) []Range{findRegistered, findPlain, findEscaped} {
			if found := find(hidden); len(found) > 0 {
				secrets = union(secrets, unmasked(found, secrets))
				hidden = Hide(s, Range{0, len(s)}, secrets)
			}
		}
		if hidden == before {
			return hidden, secrets
		}
	}
	return Mask, []Range{{0, len(s)}}
}

// Hide gives a stretch of s with Mask for each of the secrets that Find gave for s.
func Hide(s string, within Range, secrets []Range) string {
	var out strings.Builder
	at := within.Start
	for _, secret := range secrets {
		if secret.Start < within.End && secret.End > at {
			out.WriteString(s[at:max(at, secret.Start)])
			out.WriteString(Mask)
			at = min(secret.End, within.End)
		}
	}
	out.WriteString(s[at:within.End])
	return out.String()
}

// unmasked turns ordered places in a text whose secrets are masked into places in the original.
func unmasked(found, secrets []Range) []Range {
	shift := 0
	original := func(at int) int {
		for ; len(secrets) > 0 && secrets[0].Start+len(Mask) <= at+shift; secrets = secrets[1:] {
			shift += secrets[0].End - secrets[0].Start - len(Mask)
		}
		if len(secrets) > 0 && secrets[0].Start < at+shift {
			return secrets[0].Start + 1 // within a mask, which union then takes whole
		}
		return at + shift
	}
	for i, r := range found {
		found[i] = Range{original(r.Start), original(r.End)}
	}
	return found
}

// union sorts ranges and joins those that overlap or touch.
func union(a, b []Range) []Range {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y Range) int { return x.Start - y.Start })
	joined := all[:0]
	for _, r := range all {
		if n := len(joined); n > 0 && r.Start <= joined[n-1].End {
			joined[n-1].End = max(joined[n-1].End, r.End)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// findPlain hands each word and each mark of punctuation to the rules that start from it.
func findPlain(s string) (secrets []Range) {
	for at := 0; at < len(s); {
		var found Range
		next := at + 1
		switch c := s[at]; {
		case ascii.IsAlnum(c):
			next = ascii.Skip(s, at, ascii.IsAlnum)
			found = fromWord(s, at, next)
		case c == ':' && ascii.HasAt(s, at, "://"):
			found = urlPassword(s, at+len("://"))
		case c == '=' || c == ':' || c == '-' && ascii.At(s, at+1) == '>':
			if found = assigned(s, at); found.End == 0 && c == ':' {
				found = login(s, at)
			}
		case c == ',':
			found = tuple(s, at)
		case c == '$':
			found = passwordHash(s, at)
		case c == '-' && ascii.HasAt(s, at, "-----BEGIN "):
			found = privateKey(s, at)
		case c == '-':
			found = afterFlag(s, at)
		case c == '<':
			found = element(s, at)
		}
		if found.End == 0 && ascii.At(s, next) == ' ' && isLink(s[at:next]) {
			found = announced(s, Range{at, next})
		}
		if found.Start < found.End {
			secrets = append(secrets, found)
		}
		at = max(next, found.End)
	}
	if line := keyLine(s); line.End > 0 {
		secrets = union(secrets, []Range{line})
	}
	return secrets
}

// fromWord finds a secret that the word s[start:end] opens or announces.
func fromWord(s string, start, end int) Range {
	if found := vendorToken(s, start, end); found.End > 0 {
		return found
	}
	if found := pairValue(s, start, end); found.End > 0 {
		return found
	}
	if found := bareArgument(s, start, end); found.End > 0 {
		return found
	}
	word := s[start:end]
	if ascii.EqualFold(word, "values") {
		if found := inserted(s, start, end); found.End > 0 {
			return found
		}
	}
	switch ascii.At(s, end) {
	case '/':
		if found := beforeHost(s, end+1); found.End > 0 {
			return found
		}
		return inPath(s, start, end)
	case '(':
		return inCall(s, end)
	case ' ', '\t', '"', '\'', '\\', ',':
		if ascii.EqualFold(word, "bearer") || ascii.EqualFold(word, "basic") || word == "ApiKey" || word == "SSWS" {
			return afterScheme(s, word, end)
		}
		if found := afterCommandWord(s, start, end); found.End > 0 {
			return found
		}
		switch {
		case s[end] != ' ':
			return cmp.Or(serialized(s, end), formPart(s, end))
		case word == "entry":
			return duplicate(s, end)
		}
		return mentioned(s, end)
	}
	return Range{}
}

// placeholder reports whether a value says nothing: it is made of masks,
// template slots and punctuation, such as ****, <*> or <ip>:<port>.
func placeholder(value string) bool {
	plain := true
	for at := 0; at < len(value); at++ {
		switch c := value[at]; {
		case c == '[' && len(value)-at >= len(Mask) && strings.EqualFold(value[at:at+len(Mask)], Mask):
			at += len(Mask) - 1
		case c == '<' && slotEnd(value, at) > at:
			at = slotEnd(value, at) - 1
		case ascii.HasAt(value, at, "⏎"): // a template's line break
			at += len("⏎") - 1
		case ascii.IsAlnum(c) || c >= 0x80:
			return false
		default:
			plain = plain && strings.IndexByte(`*.,:;-_/=+?"'\()[]{}<>| `, c) >= 0
		}
	}
	return plain
}

// slotEnd returns the end of the template slot that starts at s[at], or at.
func slotEnd(s string, at int) int {
	const longestName = 12
	if ascii.HasAt(s, at, "<*>") {
		return at + len("<*>")
	}
	if end := ascii.Skip(s, at+1, ascii.IsLower); end > at+1 && end-at <= longestName+1 && ascii.At(s, end) == '>' {
		return end + 1
	}
	return at
}

// secret returns the range unless it holds a placeholder.
func secret(s string, start, end int) Range {
	if placeholder(s[start:end]) {
		return Range{end, end}
	}
	return Range{start, end}
}

// Shorten returns Text(s) cut to limit characters, with … for the rest. Redaction
// comes first because half a secret would no longer be recognised.
func Shorten(s string, limit int) (short string, cut bool) {
	s = Text(s)
	for at := range s {
		if limit--; limit < 0 {
			return s[:at] + "…", true
		}
	}
	return s, false
}
