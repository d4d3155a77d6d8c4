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
	var n Nesting
	n.Read(text)
	return n.deepest > maxDepth
}

// Nesting follows the brackets of one object or array, which may come in pieces. The zero value is ready.
type Nesting struct {
	depth, deepest  int
	quoted, escaped bool
}

// Read takes the next piece, and gives how much of it belongs to the value and whether that has ended.
func (n *Nesting) Read(piece []byte) (length int, ended bool) {
	for at, c := range piece {
		switch {
		case n.quoted:
			n.quoted, n.escaped = n.escaped || c != '"', !n.escaped && c == '\\'
		case c == '"':
			n.quoted = true
		case c == '{' || c == '[':
			n.depth++
			n.deepest = max(n.deepest, n.depth)
		case c == '}' || c == ']':
			if n.depth--; n.depth <= 0 {
				return at + 1, true
			}
		}
	}
	return len(piece), false
}
