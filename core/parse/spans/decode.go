package spans

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/buger/jsonparser"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// ErrNoSpan is the error for JSON that lacks a trace id, a span id or a start time.
var ErrNoSpan = errors.New("a span needs a trace id, a span id and a start time")

// Decoder turns the JSON of one layout into spans. It is for one goroutine.
type Decoder struct {
	// Keep, if set, is asked once for each span, before the rest of it is read
	// where the layout allows. The id is in lower case and valid during the call.
	Keep func(traceID []byte, start int64) bool
	// Incomplete counts the spans of batches and arrays that were passed over for ErrNoSpan.
	Incomplete int

	layout *Layout
	slots  map[string]slot
	head   head
	clock  parse.Clock

	path, scratch []byte
	names         map[string]string
	current       written
	span          logs.Span
}

// NewDecoder makes a decoder for a layout.
func NewDecoder(layout *Layout) *Decoder {
	return &Decoder{layout: layout, slots: layout.slots(), head: headOf(layout), clock: parse.NewClock(time.UTC, time.Time{}), names: map[string]string{}}
}

// Decode visits the spans in one JSON value: a document, a line, a batch or an
// array of those. The span is reused after visit returns; its strings may be kept.
// A blank text holds no span and is no error.
func (d *Decoder) Decode(text []byte, visit func(*logs.Span)) error {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, byteOrderMark))
	switch {
	case len(text) == 0:
		return nil
	case text[0] == '[':
		return eachObject(text, func(object []byte) error { return d.tolerate(d.decodeBatch(object, visit)) })
	case len(d.layout.wrappers) > 0:
		return d.unwrap(text, 0, visit)
	}
	return d.decodeBatch(text, visit)
}

// unwrap goes down the layout's wrappers to its list of batches.
func (d *Decoder) unwrap(object []byte, depth int, visit func(*logs.Span)) error {
	return jsonparser.ObjectEach(object, func(key, value []byte, t jsonparser.ValueType, _ int) error {
		switch {
		case !slices.Contains(d.layout.wrappers, string(key)):
		case t == jsonparser.Array:
			return d.Decode(value, visit)
		case t == jsonparser.Object && depth < maxDepth:
			return d.unwrap(value, depth+1, visit)
		}
		return nil
	})
}

func (d *Decoder) decodeBatch(object []byte, visit func(*logs.Span)) error {
	switch d.layout.batch {
	case otlpResource:
		return d.decodeResource(object, visit)
	case jaegerTrace:
		return d.decodeTrace(object, visit)
	default:
		return d.decodeSpan(object, nil, visit)
	}
}

// decodeResource reads one element of OTLP's resourceSpans.
func (d *Decoder) decodeResource(object []byte, visit func(*logs.Span)) error {
	var resource written
	if value, t, _, _ := jsonparser.Get(object, "resource"); t == jsonparser.Object {
		if err := d.readObject(value, 0, &resource); err != nil {
			return err
		}
	}
	return jsonparser.ObjectEach(object, func(key, scopes []byte, t jsonparser.ValueType, _ int) error {
		if t == jsonparser.Array && string(key) == "resourceSpans" { // the object is a whole export, in an array of them
			return d.Decode(scopes, visit)
		}
		// The second name is that of OTLP before 0.15.
		if t != jsonparser.Array || string(key) != "scopeSpans" && string(key) != "instrumentationLibrarySpans" {
			return nil
		}
		return eachObject(scopes, func(scope []byte) error {
			return eachObjectOf(scope, "spans", func(span []byte) error {
				return d.tolerate(d.decodeSpan(span, func(*written) *written { return &resource }, visit))
			})
		})
	})
}

// decodeTrace reads one trace of Jaeger's JSON, whose spans name their process by a key.
func (d *Decoder) decodeTrace(object []byte, visit func(*logs.Span)) error {
	processes := map[string]*written{}
	if value, t, _, _ := jsonparser.Get(object, "processes"); t == jsonparser.Object {
		err := jsonparser.ObjectEach(value, func(key, process []byte, _ jsonparser.ValueType, _ int) error {
			processes[string(key)] = &written{}
			return d.readObject(process, 0, processes[string(key)])
		})
		if err != nil {
			return err
		}
	}
	process := func(span *written) *written { return processes[string(span.text[processID])] }
	return eachObjectOf(object, "spans", func(span []byte) error { return d.tolerate(d.decodeSpan(span, process, visit)) })
}

// tolerate lets a batch go on past a span that is incomplete.
func (d *Decoder) tolerate(err error) error {
	if errors.Is(err, ErrNoSpan) {
		d.Incomplete++
		return nil
	}
	return err
}

// decodeSpan reads one span. shared, if not nil, gives the parts that its batch holds for it.
func (d *Decoder) decodeSpan(object []byte, shared func(*written) *written, visit func(*logs.Span)) error {
	asked := false
	if d.Keep != nil {
		if id, start, ok := d.head.read(&d.clock, object); ok {
			if d.scratch = appendID(d.scratch[:0], id); !d.Keep(d.scratch, start) {
				return nil
			}
			asked = true
		}
	}
	w := &d.current
	*w = written{}
	if err := d.readObject(object, 0, w); err != nil {
		return err
	}
	if shared != nil {
		w.inherit(shared(w))
	}
	start, timed := w.start(&d.clock)
	if d.scratch = appendID(d.scratch[:0], w.text[traceID]); !timed || len(d.scratch) == 0 || len(w.text[spanID]) == 0 {
		return ErrNoSpan
	}
	if asked || d.Keep == nil || d.Keep(d.scratch, start) {
		d.build(w, start)
		visit(&d.span)
	}
	return nil
}

// inherit takes the parts that w lacks from those of its batch.
func (w *written) inherit(batch *written) {
	if batch == nil {
		return
	}
	for p, rank := range batch.rank {
		if rank > w.rank[p] {
			w.text[p], w.rank[p] = batch.text[p], rank
		}
	}
}
