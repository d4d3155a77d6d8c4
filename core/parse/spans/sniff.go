package spans

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/logs"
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

// IsLog reports whether a document has a field in which logs keep their text.
func IsLog(document []byte) (is bool) {
	_ = jsonparser.ObjectEach(document, func(key, _ []byte, _ jsonparser.ValueType, _ int) error { // it may be cut short
		is = is || slices.Contains(logFields, string(key))
		return nil
	})
	return is
}

// Sorter tells the spans from the log records where the documents of several indices are in one file. Its zero value is ready.
type Sorter struct {
	// last is of the last span's layout, and knows another far sooner than Sniff.
	last *Decoder
}

// IsSpan reports whether a record, or the start of one, is a span as an index holds it.
func (s *Sorter) IsSpan(record []byte) bool {
	if !bytes.Contains(record, []byte(`"trace`)) || !bytes.Contains(record, []byte(`"span`)) && !bytes.Contains(record, []byte(`"transaction`)) {
		return false
	}
	if record = DocumentOf(record); IsLog(record) {
		return false
	}
	if s.last != nil && s.last.Decode(record, func(*logs.Span) {}) == nil {
		return true
	}
	layout, _ := Sniff(record)
	if layout == nil || layout.Index == "" {
		return false
	}
	s.last = NewDecoder(layout)
	s.last.Keep = func([]byte, int64) bool { return false }
	return true
}
