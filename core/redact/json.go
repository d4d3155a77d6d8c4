package redact

import (
	"bytes"
	"encoding/json"
	"strings"
)

// JSON returns the document with its strings redacted and with Mask for the
// value of each secret key, and of each pair like {"name":"PASSWORD","value":…}.
// All other bytes stay as they are, so numbers are exact and keys keep their
// order. What is not JSON comes back as one redacted JSON string.
func JSON(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return raw
	}
	s := string(raw)
	if !json.Valid(raw) {
		return quote(Text(s))
	}
	out := make([]byte, 0, len(s))
	key, secretPair := "", false
	for at := 0; at < len(s); {
		if strings.IndexByte(" \t\r\n,:]}", s[at]) >= 0 {
			secretPair = secretPair && s[at] != '}'
			out = append(out, s[at])
			at++
			continue
		}
		owner := key
		key = ""
		end := tokenEnd(s, at)
		switch c := s[at]; {
		case c == 't' || c == 'f' || c == 'n':
			out = append(out, s[at:end]...)
		case SecretKey(owner) || secretPair && strings.EqualFold(owner, "value"):
			end = valueEnd(s, at)
			out = append(out, `"`+Mask+`"`...)
		default:
			text := unquote(s[at:end])
			if byteAt(s, skip(s, end, isSpace)) == ':' {
				key = text
			} else if strings.EqualFold(owner, "name") || strings.EqualFold(owner, "key") {
				secretPair = SecretKey(text)
			}
			if hidden := Text(text); hidden != text {
				out = append(out, quote(hidden)...)
			} else {
				out = append(out, s[at:end]...)
			}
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
		return skip(s, at, func(c byte) bool { return isName(c) || c == '+' })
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
