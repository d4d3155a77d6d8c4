package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// The rules of this file find a value whose name stands beside it as data:
// {"name":"DB_PASSWORD","value":"x"}, ("x-api-key", "x"), <password>x</password>.

var (
	nameLabels  = setOf("name key k header field param parameter property attribute parameterkey parametername optionname")
	valueLabels = setOf("value values val v stringvalue parametervalue rejectedvalue")
)

// afterLabel gives the start of what a label that ends at s[end] introduces, or 0.
func afterLabel(s string, end int) int {
	s = near(s, end)
	at := ascii.Skip(s, ascii.Skip(s, end, isQuoting), ascii.IsBlank)
	if !among(ascii.At(s, at), ":=>") {
		return 0
	}
	if ascii.HasAt(s, at, "=>") {
		at++
	}
	return ascii.Skip(s, at+1, ascii.IsBlank)
}

// pairValue finds the value after the word s[start:end], if that is a label
// such as "value" and the same object has a secret's name under another.
func pairValue(s string, start, end int) Range {
	if !among(ascii.Lower(s[start]), "vpr") || !valueLabels.has(s[start:end]) || ascii.At(s, start-1) == '/' {
		return Range{}
	}
	at := afterLabel(s, end)
	if at == 0 {
		return Range{}
	}
	name := pairName(s, start, at)
	kind := kindOfPath(name)
	// OpenTelemetry wraps a value in an object that states its type.
	if inner := ascii.Skip(near(s, at), at+1, func(c byte) bool { return isQuoting(c) || c == ' ' }); ascii.At(s, at) == '{' && ascii.HasAt(s, inner, "stringValue") {
		at = max(at, afterLabel(s, inner+len("stringValue")))
	}
	if kind == keyPlain || kind == keyUnsure && !looksSecret(name, s[contentStart(s, at):]) {
		return Range{}
	}
	if s[at-1] == '>' && ascii.At(s, start-1) == '<' {
		return elementText(s, at, kind)
	}
	if found, ok := afterHeaderScheme(s, kind, at); ok {
		return found
	}
	found := valueAt(s, at, kind)
	found.End = phraseEnd(s, found, at, kind)
	return found
}

// pairName gives the name in the object whose value has its label at s[label]
// and starts at s[value]: the nearest one before it, or else the next one.
func pairName(s string, label, value int) string {
	floor := max(0, label-reach/2)
	floor += strings.LastIndexAny(s[floor:label], "{}") + 1
	if name := labelledName(s[floor:label], true); name != "" {
		return name
	}
	rest := near(s, value)[value:]
	if end := strings.IndexAny(rest, "}>)"); end >= 0 {
		rest = rest[:end]
	}
	return labelledName(rest, false)
}

// labelledName gives the last or the first name in s that no other value follows or precedes.
func labelledName(s string, last bool) (name string) {
	for at := 0; at < len(s); at++ {
		end := ascii.Skip(s, at, ascii.IsAlnum)
		if start := afterLabel(s, end); end > at && start > 0 && ascii.At(s, at-1) != '/' {
			switch word := s[at:end]; {
			case nameLabels.has(word):
				start = contentStart(s, start)
				if name = s[start:ascii.Skip(s, start, func(c byte) bool { return isName(c) || c == '/' })]; !last {
					return name
				}
			case valueLabels.has(word):
				if name = ""; !last {
					return ""
				}
			}
		}
		at = end
	}
	return name
}

// tuple finds the value in ("x-api-key", "value") or {password, "value"}, whose comma is s[at].
func tuple(s string, at int) Range {
	end := ascii.SkipBack(s, at, func(c byte) bool { return isQuoting(c) || c == '>' })
	start := ascii.Skip(s, at+1, isSpace)
	content := contentStart(s, start)
	if content == start {
		return Range{}
	}
	key := nameBefore(s, end)
	name, kind := s[key:end], kindOf(s[key:end])
	opener := ascii.SkipBack(s, key, func(c byte) bool { return isQuoting(c) || among(c, "bu< ") })
	if ascii.At(s, opener-1) == '(' && end < at && takesLogin(s[:opener-1]) {
		return valueAt(s, start, keyPassword)
	}
	if kind == keyPlain || end == at && ascii.At(s, key-1) != '{' || end < at && !isQuote(ascii.At(s, key-1)) {
		return Range{}
	}
	value := s[content:quotedEnd(near(s, content), content)]
	closer := ascii.Skip(s, content+len(value), func(c byte) bool { return isQuoting(c) || among(c, "> ") })
	// A list of names, as in ["password", "email"], is no pair. Nor is {"type": "password", "next": 1}.
	isPair := among(ascii.At(s, opener-1), "({") && among(ascii.At(s, closer), ")}") && kindOf(value) == keyPlain
	isColumns := ascii.HasAnyPrefix(s[closer:], ") VALUES", ") values")
	if isColumns || ascii.At(s, closer) == ':' || ascii.At(s, opener-1) == ':' || !random(value, shortestPassword) && (!isPair && !strings.Contains(name, "-") || madeOfWords(value) && !isPair) {
		return Range{}
	}
	if kind == keyUnsure && !looksSecret(name, value) {
		return Range{}
	}
	return valueAt(s, start, kind)
}

// takesLogin reports text that ends in a name whose arguments are a user and a password: auth=, basicAuth.
func takesLogin(before string) bool {
	before = strings.TrimRight(before[max(0, len(before)-longestKey):], "=: ")
	return hasSuffixFold(before, "auth") || hasSuffixFold(before, "credentials") || hasSuffixFold(before, "credential")
}

// serialized finds the value in PHP's "password";s:6:"secret", given the end of the name.
func serialized(s string, end int) Range {
	at := ascii.Skip(s, end, isQuoting)
	colon := ascii.Skip(s, at+len(";s:"), ascii.IsDigit)
	if !ascii.HasAt(s, at, ";s:") || ascii.At(s, colon) != ':' || kindOf(s[nameBefore(s, end):end]) <= keyUnsure {
		return Range{}
	}
	return valueAt(s, colon+1, keyPassword)
}

// formPart finds the content of a multipart form's name="password", given the end of the name.
func formPart(s string, end int) Range {
	at := ascii.Skip(near(s, end), end, isQuote)
	if ascii.HasAt(s, end, `\"`) {
		at += len(`\"`)
	}
	for _, lineBreak := range [...]string{"\r\n", "\n", `\r\n`} {
		if !ascii.HasAt(s, at, lineBreak) {
			continue
		}
		name, start := nameBefore(s, end), at+len(lineBreak)
		if ascii.HasAt(s, start, lineBreak) { // the empty line, which patterns drop
			start += len(lineBreak)
		}
		if !ascii.HasSuffix(s[:ascii.SkipBack(s, name, isQuoting)], "; name=") || !SecretKey(s[name:end]) {
			break
		}
		content, _, _ := strings.Cut(s[start:], lineBreak)
		return secret(s, start, start+len(content))
	}
	return Range{}
}

// element finds the content of <password>…</password> or <entry key="password">…</entry>, whose < is s[at].
func element(s string, at int) Range {
	tag := near(s, at)[at+1:]
	length := strings.IndexAny(tag, "<>")
	if length <= 0 || tag[length] != '>' || !ascii.IsLetter(tag[0]) || tag[length-1] == '/' {
		return Range{}
	}
	name, attributes, _ := strings.Cut(tag[:length], " ")
	if kindOf(name) == keyPlain {
		name = labelledName(attributes, true)
	}
	start := at + length + len("<>")
	kind := kindOf(name)
	if kind == keyPlain || kind == keyUnsure && !looksSecret(name, s[start:]) {
		return Range{}
	}
	return elementText(s, start, kind)
}

func elementText(s string, start int, kind keyKind) Range {
	const cdata = "<![CDATA["
	if ascii.HasAt(s, start, cdata) {
		content, _, _ := strings.Cut(s[start+len(cdata):], "]]>")
		return secret(s, start+len(cdata), start+len(cdata)+len(content))
	}
	end := ascii.Skip(s, start, func(c byte) bool { return c != '<' })
	if !ascii.HasAt(s, end, "</") || harmless(kind, s[start:end]) || ascii.All(s[start:end], isSpace) {
		return Range{}
	}
	return secret(s, start, end)
}

// inCall finds the argument of PASSWORD('x') or setPassword("x"), whose bracket is s[at].
// Functions named after other secrets mostly take a secret's name.
func inCall(s string, at int) Range {
	content := contentStart(s, at)
	if content == at || content-at > len(`(\"`) {
		return Range{}
	}
	kind := kindOf(s[nameBefore(s, at):at])
	if kind == keyPlain || kind != keyPassword && !looksSecret("", s[content:]) {
		return Range{}
	}
	return valueAt(s, at, kind)
}
