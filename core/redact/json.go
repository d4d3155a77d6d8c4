package redact

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// JSON returns the document with its strings redacted and with Mask for the
// value of each secret key, of each pair like {"name":"PASSWORD","value":…} and
// of each secret in a list of arguments. All other bytes stay as they are, so
// numbers are exact and keys keep their order. What is not JSON comes back as
// one redacted JSON string.
func JSON(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return raw
	}
	s := string(raw)
	if !json.Valid(raw) {
		return quote(Text(s))
	}
	// Read as text, the document shows the secrets that their neighbours give away.
	inContext := Find(s)
	out := make([]byte, 0, len(s))
	key := ""
	for at := 0; at < len(s); {
		if among(s[at], " \t\r\n,:]}") {
			out = append(out, s[at])
			at++
			continue
		}
		owner, end := key, tokenEnd(s, at)
		text := unquote(s[at:end])
		if key = ""; ascii.At(s, ascii.Skip(s, end, isSpace)) == ':' {
			key = text
		}
		for len(inContext) > 0 && inContext[0].End <= at {
			inContext = inContext[1:]
		}
		hidden := Text(text)
		switch c := s[at]; {
		case c == 't' || c == 'f' || c == 'n':
		case c == '"' && hidesField(owner, text), c != '"' && SecretKey(owner):
			hidden, end = Mask, valueEnd(s, at)
		case key == "" && len(inContext) > 0 && inContext[0].Start >= at && inContext[0].Start < end && (hidden == text || inContext[0].Start <= at+1):
			hidden, end = Mask, valueEnd(s, at)
		}
		if hidden != text {
			out = append(out, quote(hidden)...)
		} else {
			out = append(out, s[at:end]...)
		}
		at = end
	}
	return out
}

// tokenEnd returns the end of the token at s[at] in valid JSON.
func tokenEnd(s string, at int) int {
	switch s[at] {
	case '"':
		for at++; s[at] != '"'; at++ {
			if s[at] == '\\' {
				at++
			}
		}
	case '{', '[', '}', ']', ',', ':', ' ', '\t', '\r', '\n':
	default:
		return ascii.Skip(s, at, func(c byte) bool { return isName(c) || c == '+' })
	}
	return at + 1
}

// valueEnd returns the end of the value at s[at] in valid JSON.
func valueEnd(s string, at int) int {
	for depth := 0; ; {
		switch s[at] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if at = tokenEnd(s, at); depth == 0 {
			return at
		}
	}
}

// unquote returns the text of a string token, and any other token as it is.
func unquote(token string) string {
	if token[0] != '"' {
		return token
	}
	if !strings.Contains(token, `\`) {
		return token[1 : len(token)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(token), &text) // the document was validated
	return text
}

func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
