// Package fastjson decodes bulky JSON several times as fast as the standard library.
package fastjson

import (
	"bytes"
	"errors"

	"github.com/segmentio/encoding/json"
)

// maxDepth is twice what a cluster lets a document nest. The decoder has no limit of
// its own, and a stack that overflows ends the whole program.
const maxDepth = 2000

// ErrTooDeep is given for objects and arrays that nest past maxDepth.
var ErrTooDeep = errors.New("JSON is nested too deeply")

// Unmarshal is that of encoding/json.
func Unmarshal(text []byte, into any) error {
	if tooDeep(text) {
		return ErrTooDeep
	}
	return json.Unmarshal(text, into)
}

func tooDeep(text []byte) bool {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= maxDepth {
		return false
	}
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '{', '[':
			if depth++; depth > maxDepth {
				return true
			}
		case '}', ']':
			depth--
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		}
	}
	return false
}
