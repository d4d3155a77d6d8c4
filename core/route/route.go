// Package route turns the path of a request into its route, so that requests
// for different ids count as one kind: /api/cart/17?x=1 is /api/cart/<num>.
package route

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// maxSegments bounds a route. What follows becomes one "<*>".
const maxSegments = 12

// Of is Append for strings.
func Of(target string) string { return string(Append(nil, []byte(target))) }

// Append appends the route of a path or a URL. The scheme, host, query and fragment
// are left out, and each segment that is a value becomes the slot that Slot names.
// The route of a route is that route.
func Append(dst, target []byte) []byte {
	path := Path(target)
	for count := 0; len(path) > 0; count++ {
		if count > maxSegments {
			return append(dst, "<*>"...)
		}
		segment, rest, more := bytes.Cut(path, []byte("/"))
		if slot, length := Slot(segment); slot != "" {
			dst, segment = append(dst, slot...), segment[length:]
		}
		if dst, path = append(dst, segment...), rest; more {
			dst = append(dst, '/')
		}
	}
	return dst
}

// Path gives the path of a URL or of a request's target.
func Path(target []byte) []byte {
	if end := bytes.IndexAny(target, "?#;"); end >= 0 {
		target = target[:end]
	}
	if scheme := ascii.Skip(target, 0, ascii.IsAlnum); scheme > 0 && ascii.HasAt(target, scheme, "://") {
		target = target[scheme+len("://"):]
		if slash := bytes.IndexByte(target, '/'); slash >= 0 {
			return target[slash:]
		}
		return root
	}
	return target
}

var root = []byte("/")

// Slot names the value that a segment of a path is, as patterns do: <num>, <uuid>,
// <hex>, <email> or <id>. The value is the segment's first length bytes, as an
// extension such as ".json" stays. A word, such as "cart", "v2" or "oauth2", has no slot.
func Slot(segment []byte) (slot string, length int) {
	if bytes.IndexByte(segment, '@') > 0 || bytes.Contains(segment, []byte("%40")) {
		return "<email>", len(segment)
	}
	if dot := bytes.LastIndexByte(segment, '.'); dot > 0 && len(segment)-dot <= 6 && ascii.IsLetter(ascii.At(segment, dot+1)) {
		segment = segment[:dot]
	}
	digits, runs := 0, 0
	for i, c := range segment {
		if ascii.IsDigit(c) {
			if digits++; !ascii.IsDigit(ascii.At(segment, i-1)) {
				runs++
			}
		}
	}
	switch {
	case digits == 0 && !ascii.IsUUID(segment), isVersion(segment):
		return "", 0
	case digits == len(segment):
		slot = "<num>"
	case ascii.IsUUID(segment):
		slot = "<uuid>"
	case len(segment) >= 8 && ascii.All(segment, ascii.IsHex):
		slot = "<hex>"
	case digits >= 3, runs >= 2, len(segment) >= 20, endsInNumber(segment):
		slot = "<id>"
	default:
		return "", 0
	}
	return slot, len(segment)
}

// isVersion knows "v2", "v2.1", "v1beta1" and "2.0".
func isVersion(segment []byte) bool {
	if len(segment) == 3 && segment[1] == '.' {
		return true
	}
	major := ascii.Skip(segment, 1, ascii.IsDigit)
	return ascii.Lower(segment[0]) == 'v' && major > 1 && major <= 3 &&
		(major == len(segment) || segment[major] == '.' || ascii.HasAnyPrefix(segment[major:], "alpha", "beta"))
}

// endsInNumber knows "user-7" and "sku_12".
func endsInNumber(segment []byte) bool {
	start := ascii.SkipBack(segment, len(segment), ascii.IsDigit)
	mark := ascii.At(segment, start-1)
	return start < len(segment) && (mark == '-' || mark == '_' || mark == ':')
}

// IsMethod reports the method of an HTTP request.
func IsMethod[T ascii.Text](word T) bool {
	switch string(word) {
	case "GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT", "PROPFIND":
		return true
	default:
		return false
	}
}
