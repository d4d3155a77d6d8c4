package spans

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/ascii"
)

var byteOrderMark = []byte("\ufeff")

// maxDepth is how far into nested JSON the parts of a span are looked for.
const maxDepth = 12

// Sniff gives the layout of a file from its first bytes, or nil if it does not
// hold spans. The head should cover the first span; 64 KB does. If byLine is
// set each line can go to Decoder.Decode, and otherwise the file needs Decoder.Stream.
func Sniff(head []byte) (layout *Layout, byLine bool) {
	head = bytes.TrimSpace(bytes.TrimPrefix(head, byteOrderMark))
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return nil, false
	}
	tokens, paths := json.NewDecoder(bytes.NewReader(head)), map[string]bool{}
	whole := collectPaths(tokens, "", 0, paths)
	if layout = ForFields(func(field string) bool { return paths[field] }); layout == nil {
		return nil, false
	}
	// A line of a batch format has no bound on its length, so those are always streamed.
	return layout, whole && layout.batch == single && head[0] == '{' && bytes.IndexByte(head[:tokens.InputOffset()], '\n') < 0
}

// collectPaths notes the dotted path of every key in the next value, and
// reports whether the value was whole. Arrays add nothing to a path.
func collectPaths(tokens *json.Decoder, prefix string, depth int, paths map[string]bool) bool {
	token, err := tokens.Token()
	opening, nested := token.(json.Delim)
	if !nested || depth > maxDepth {
		return err == nil && !nested
	}
	for tokens.More() {
		inner := prefix
		if opening == '{' {
			token, _ := tokens.Token()
			key, isKey := token.(string)
			if !isKey {
				return false
			}
			paths[prefix+key], inner = true, prefix+key+"."
		}
		if !collectPaths(tokens, inner, depth+1, paths) {
			return false
		}
	}
	_, err = tokens.Token()
	return err == nil
}

// DocumentOf takes the document out of a hit of a saved search, and leaves any other record as it is.
func DocumentOf(record []byte) []byte {
	if source, kind, _, _ := jsonparser.Get(record, "_source"); kind == jsonparser.Object {
		return source
	}
	return record
}

// Sort is a parse.Sorter. The kind of a span is the place of its layout in Layouts, counted from 1.
func Sort(has func(field string) bool) (kind int) { return slices.Index(Layouts, ForFields(has)) + 1 }

// Opening gives the start of a span's line up to its first value, for Resembles. It is
// empty for a layout whose time goes by a name that logs use too.
func (l *Layout) Opening(line []byte) string {
	if !strings.HasPrefix(l.StartField, "start") {
		return ""
	}
	line = bytes.TrimPrefix(line, byteOrderMark)
	return string(line[:bytes.IndexByte(line, ':')+1])
}

// Resembles reports whether a line opens as a span of the file did, and has a span's start
// time. That knows the usual line of a span file at a fraction of the cost of its fields.
func (d *Decoder) Resembles(line []byte, opening string) bool {
	return opening != "" && ascii.HasPrefix(line, opening) && d.head.start.valueIn(line) != nil
}
