// Package read fetches the documents of a layout, and hands them to core/parse
// to become events.
package read

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"time"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Doc is one event as the server has it. Its time, service and level are the
// server's own copies, so they agree with what it filters and groups by.
type Doc struct {
	dsl.Ref
	Layout *mapping.Layout
	// At is the time in Unix nanoseconds, or logs.NoTime. Of several times it is one within
	// the periods, and SortedAt the one that the server sorts by. Seq orders the documents of one time.
	At, SortedAt, Seq int64
	// Service and Level are empty where no field with doc values states them.
	Service string
	Level   logs.Level
	Source  []byte
	// Following holds the documents that continue this one, as the lines of a stack trace do.
	Following [][]byte
}

// Compare orders documents as Page does, oldest first. Those of different shards may tie.
func Compare(a, b *Doc) int {
	return cmp.Or(cmp.Compare(a.SortedAt, b.SortedAt), cmp.Compare(a.Seq, b.Seq))
}

// ByRef is an order in which no two documents tie.
func ByRef(a, b *Doc) int { return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID)) }

// SortAsWritten puts documents in time order, and those of one time in the order in which they were sent.
func SortAsWritten(docs []*Doc) {
	slices.SortFunc(docs, func(a, b *Doc) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return cmp.Or(cmp.Compare(arrival(a.ID), arrival(b.ID)), cmp.Compare(a.Seq, b.Seq), ByRef(a, b))
	})
}

// arrival reads the millisecond and the counter out of an id that the server made up, and
// gives 0 for any other. Nothing else orders the lines of a trace that lie on several shards.
func arrival(id string) uint64 {
	var b [15]byte
	if len(id) != base64.RawURLEncoding.EncodedLen(len(b)) {
		return 0
	}
	if _, err := base64.RawURLEncoding.Decode(b[:], []byte(id)); err != nil || b[5] != 1 { // the top byte of any time from 2004 to 2039
		return 0
	}
	var order uint64
	for _, at := range []int{4, 3, 2, 12, 14, 1, 13, 0} {
		order = order<<8 | uint64(b[at])
	}
	return order
}

// decode takes the doc values and the sort values of a hit.
func decode(l *mapping.Layout, hit *rest.Hit, periods []logs.Range) *Doc {
	doc := &Doc{Ref: dsl.Ref{Index: hit.Index, ID: hit.ID}, Layout: l, At: logs.NoTime, Source: hit.Source}
	eachValue(hit.Fields, l.Clock.Path(), func(value string) {
		if at := l.Clock.Stored(value); doc.At == logs.NoTime || !Within(periods, doc.At) {
			doc.At = at
		}
	})
	eachValue(hit.Fields, l.Role(logs.RoleService).Group, func(value string) { doc.Service = cmp.Or(doc.Service, value) })
	for _, field := range l.Levels {
		if doc.Level != "" {
			break
		}
		eachValue(hit.Fields, field.Group, func(value string) {
			if level := field.Level(value); level.Rank() > doc.Level.Rank() {
				doc.Level = level
			}
		})
	}
	doc.SortedAt = doc.At
	seq, _ := FirstValue(hit, "_seq_no")
	if last := len(hit.Sort) - 1; last > 0 {
		doc.SortedAt, seq = l.Clock.Sorted(string(hit.Sort[last-1])), string(hit.Sort[last])
	}
	if doc.Seq, _ = strconv.ParseInt(seq, 10, 64); doc.At == logs.NoTime {
		doc.At = doc.SortedAt
	}
	return doc
}

// Within reports whether a time in Unix nanoseconds lies in one of the periods.
func Within(periods []logs.Range, at int64) bool {
	var t time.Time
	if at != logs.NoTime {
		t = time.Unix(0, at)
	}
	return slices.ContainsFunc(periods, func(r logs.Range) bool { return r.Contains(t) })
}

// eachValue visits the list that a hit has for a field. The reply was valid JSON as a whole.
func eachValue(fields []byte, path string, visit func(string)) {
	if path == "" {
		return
	}
	_, _ = jsonparser.ArrayEach(fields, func(raw []byte, kind jsonparser.ValueType, _ int, _ error) {
		text, err := jsonparser.ParseString(raw)
		if kind != jsonparser.String || err != nil {
			text = string(raw)
		}
		visit(text)
	}, path)
}

// FirstValue gives the first of the doc values that a hit has for a field.
func FirstValue(hit *rest.Hit, path string) (first string, ok bool) {
	eachValue(hit.Fields, path, func(value string) {
		if !ok {
			first, ok = value, true
		}
	})
	return first, ok
}
