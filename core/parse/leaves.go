package parse

import (
	"bytes"
	"errors"
	"strings"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/ascii"
)

// leaves takes a JSON or logfmt line apart the plain way.
type leaves struct {
	values []value
	// names holds the path of each value, each followed by a NUL.
	names []byte
	path  []byte
	spare []byte
	// collapsed counts the values that were too wide to take apart.
	collapsed int
}

var (
	errMalformed = errors.New("malformed JSON")
	errTooWide   = errors.New("too many fields")
)

func (l *leaves) reset() {
	l.values, l.names, l.path, l.collapsed = l.values[:0], l.names[:0], l.path[:0], 0
}

func (l *leaves) add(path []byte, start, end int, k kind, escaped bool) {
	l.values = append(l.values, value{start: int32(start), end: int32(end), kind: k, escaped: escaped})
	for _, c := range path {
		l.names = append(l.names, max(c, ' '))
	}
	l.names = append(l.names, 0)
}

// json reports whether text is one whole object. If not, the leaves are those before the fault.
func (l *leaves) json(text []byte) bool {
	l.reset()
	err := l.object(text, 0, 0)
	if err != nil && l.repair(text) {
		l.reset()
		err = l.object(l.spare, 0, 0)
	}
	return err == nil
}

// repair fills spare with text as strict JSON would have it, at the same offsets,
// and reports whether that differs. Home-made loggers leave tabs and colours in
// strings, Python's writes NaN and Infinity as numbers, and an edit leaves a last comma.
func (l *leaves) repair(text []byte) bool {
	l.spare = append(l.spare[:0], text...)
	for i, c := range l.spare {
		if l.spare[i] = max(c, ' '); c == ',' && ascii.At(text, blanksEnd(text, i+1))|0x20 == '}' { // or ']'
			l.spare[i] = ' '
		}
		for _, word := range [...]string{"NaN", "Infinity"} {
			if c == word[0] && i > 0 && strings.IndexByte(":,[ -", text[i-1]) >= 0 && ascii.HasPrefix(text[i:], word) {
				copy(l.spare[i:i+len(word)], "11111111")
			}
		}
	}
	return !bytes.Equal(l.spare, text)
}

func (l *leaves) object(text []byte, base, depth int) error {
	parent, last := len(l.path), 1
	err := jsonparser.ObjectEach(text, func(key, raw []byte, t jsonparser.ValueType, end int) error {
		if l.path = l.path[:parent]; depth > 0 {
			l.path = append(l.path, '.')
		}
		l.path, last = append(l.path, key...), end
		return l.value(raw, t, base+end, depth)
	})
	if l.path = l.path[:parent]; err == nil && string(bytes.Trim(text[last:], ", \t\r\n")) != "}" {
		return errMalformed
	}
	return err
}

func (l *leaves) array(text []byte, base, depth int) error {
	if string(bytes.TrimSpace(text[1:])) == "]" {
		return nil
	}
	for at := 1; ; at++ {
		raw, t, length, err := jsonparser.Get(text[at:])
		if err != nil {
			return err
		}
		if err := l.value(raw, t, base+at+length, depth); err != nil {
			return err
		}
		if at = blanksEnd(text, at+length); at == len(text)-1 {
			return nil
		} else if ascii.At(text, at) != ',' {
			return errMalformed
		}
	}
}

// value adds a value that ends, closing quote included, at end.
func (l *leaves) value(raw []byte, t jsonparser.ValueType, end, depth int) error {
	start := end - len(raw)
	switch {
	case depth > 0 && (len(l.values) >= maxFields || len(l.names) > maxShapeBytes):
		return errTooWide
	case t == jsonparser.String:
		l.add(l.path, start-1, end-1, quoted, bytes.IndexByte(raw, '\\') >= 0)
	case t == jsonparser.Null:
		l.add(l.path, start, end, absent, false)
	case t != jsonparser.Object && t != jsonparser.Array:
		l.add(l.path, start, end, literal, false)
	case depth == maxDepth, l.collapsed == maxCollapsed:
		l.add(l.path, start, end, opaque, false)
	default:
		return l.container(raw, start, depth)
	}
	return nil
}

// container adds the leaves of an object or an array, or the whole as one value if they are too many.
func (l *leaves) container(raw []byte, start, depth int) (err error) {
	values, names := len(l.values), len(l.names)
	if raw[0] == '{' {
		err = l.object(raw, start, depth+1)
	} else {
		err = l.array(raw, start, depth+1)
	}
	if depth > 0 || !errors.Is(err, errTooWide) {
		return err
	}
	l.values, l.names = l.values[:values], l.names[:names]
	l.add(l.path, start, start+len(raw), opaque, false)
	l.collapsed++
	return nil
}

// logfmt reports whether text opens with a key=value pair and has two or more.
// Words that are no pair continue the value before them, as in msg=not quoted.
func (l *leaves) logfmt(text []byte) bool { return l.pairs(text, 2) }

func (l *leaves) pairs(text []byte, fewest int) bool {
	l.reset()
	pairs := 0
	for at := 0; at < len(text); at = ascii.Skip(text, at, func(c byte) bool { return c == ' ' }) {
		start := keyChars.end(text, at) + 1
		key := text[at : start-1]
		switch isPair := len(key) > 0 && ascii.At(text, start-1) == '='; {
		case isPair && ascii.At(text, start) == '"':
			end, escaped := stringEnd(text, start+1)
			if at = end + 1; end < 0 || at < len(text) && text[at] != ' ' {
				return false
			}
			l.add(key, start+1, end, quoted, escaped)
			pairs++
		case isPair:
			at = wordEnd(text, start)
			l.add(key, start, at, word, false)
			pairs++
		case pairs == 0:
			return false
		default:
			if l.values[len(l.values)-1].kind == quoted {
				l.add([]byte("unparsed"), at, at, opaque, false)
			}
			at = ascii.Skip(text, at, func(c byte) bool { return c != ' ' })
			l.values[len(l.values)-1].end = int32(at)
		}
	}
	return pairs >= fewest
}
