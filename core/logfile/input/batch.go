package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/fastjson"
)

// batchStart matches the start of a document that holds many records with their labels apart from
// them: an OTLP/JSON export, or the reply to a Loki query.
var batchStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\A\{\s*"status"\s*:\s*"success"\s*,\s*"data"\s*:\s*\{\s*"resultType"\s*:\s*"streams"|^\{\s*"resource(?:Logs|Spans|Metrics)"\s*:`)
})

func hasBatch(start []byte) bool {
	return (bytes.Contains(start, []byte(`"resource`)) || bytes.Contains(start, []byte(`"resultType"`))) && batchStart().Match(start)
}

// batchWriter writes the log records of batches to dst, and after each batch hands its spans, if any, to setAside.
type batchWriter struct {
	dst      *bufio.Writer
	setAside func(spans []byte)
}

// lastComma is what an edit leaves before a closing bracket.
var lastComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([}\]"\d]),(\s*[}\]])`) })

// convertBatchLines reads a batch from each line, as the collector's file exporter writes them.
// Any other line is passed on, so that a damaged one costs no more than itself.
func convertBatchLines(w batchWriter, src io.Reader) error {
	for in := bufio.NewReader(src); ; {
		line, err := in.ReadBytes('\n')
		if opensWith(line, spansKey) && !bytes.Contains(line, []byte(logsKey)) && fastjson.Unmarshal(line, &struct{}{}) == nil {
			w.setAside(line)
		} else if !w.writeBatch(line) && !w.writeBatch(lastComma().ReplaceAll(line, []byte("$1$2"))) {
			_, _ = w.dst.Write(line) // the error sticks
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// batch is either layout.
type batch struct {
	ResourceLogs []struct {
		Resource  struct{ Attributes otlpAttributes }
		ScopeLogs []struct {
			Scope      struct{ Name string }
			LogRecords []otlpRecord
		}
	}
	ResourceSpans, ResourceMetrics json.RawMessage
	Data                           struct {
		ResultType string
		Result     []struct {
			Stream map[string]string
			// Values holds a time, a line, and maybe more labels.
			Values [][]json.RawMessage
		}
	}
}

// otlpRecord is read with the names of OTLP, and written with those of the collector's OpenSearch exporter.
type otlpRecord struct {
	TimeUnixNano         json.RawMessage `json:"timeUnixNano,omitempty"`
	ObservedTimeUnixNano json.RawMessage `json:"observedTimeUnixNano,omitempty"`
	SeverityText         string          `json:"severityText,omitempty"`
	SeverityNumber       any             `json:"severityNumber,omitempty"`
	EventName            string          `json:"eventName,omitempty"`
	Body                 *otlpValue      `json:"body,omitempty"`
	TraceID              string          `json:"traceId,omitempty"`
	SpanID               string          `json:"spanId,omitempty"`
	Attributes           otlpAttributes  `json:"attributes,omitempty"`
	Resource             otlpAttributes  `json:"resource,omitempty"`
	Scope                string          `json:"scope.name,omitempty"`
}

type otlpAttributes []otlpAttribute

type otlpAttribute struct {
	Key   string
	Value otlpValue
}

type otlpValue struct {
	StringValue, BoolValue, IntValue, DoubleValue, BytesValue json.RawMessage
	ArrayValue                                                *struct{ Values []otlpValue }
	KvlistValue                                               *struct{ Values otlpAttributes }
}

// MarshalJSON writes the attributes as an object.
func (a otlpAttributes) MarshalJSON() ([]byte, error) {
	return a.appendTo(make([]byte, 0, 32*len(a))), nil
}

// MarshalJSON writes the value without the object that names its type.
func (v *otlpValue) MarshalJSON() ([]byte, error) { return v.appendTo(nil), nil }

// appendTo sorts the keys, as lines of one structure are quicker to read.
func (a otlpAttributes) appendTo(out []byte) []byte {
	slices.SortStableFunc(a, func(x, y otlpAttribute) int { return strings.Compare(x.Key, y.Key) })
	out = append(out, '{')
	for i := range a {
		if i > 0 {
			out = append(out, ',')
		}
		out = a[i].Value.appendTo(append(json.AppendEscape(out, a[i].Key, 0), ':'))
	}
	return append(out, '}')
}

func (v *otlpValue) appendTo(out []byte) []byte {
	switch number := bytes.Trim(v.IntValue, `"`); {
	case v.ArrayValue != nil:
		out = append(out, '[')
		for i := range v.ArrayValue.Values {
			if i > 0 {
				out = append(out, ',')
			}
			out = v.ArrayValue.Values[i].appendTo(out)
		}
		return append(out, ']')
	case v.KvlistValue != nil:
		return v.KvlistValue.Values.appendTo(out)
	case len(number) > 0 && (number[0] == '-' || ascii.IsDigit(number[0])) && json.Valid(number): // a 64-bit number is written as a string
		return append(out, number...)
	}
	for _, plain := range [...]json.RawMessage{v.StringValue, v.BoolValue, v.IntValue, v.DoubleValue, v.BytesValue} {
		if plain != nil {
			return append(out, plain...)
		}
	}
	return append(out, "null"...)
}

// writeBatch writes each record of a batch on a line, and is false if the text is no batch.
func (w batchWriter) writeBatch(text []byte) bool {
	var b batch
	if fastjson.Unmarshal(text, &b) != nil || b.ResourceLogs == nil && b.ResourceSpans == nil && b.ResourceMetrics == nil && b.Data.ResultType != "streams" {
		return false
	}
	var spans []byte
	if bytes.IndexByte(b.ResourceSpans, '{') >= 0 {
		spans = slices.Concat([]byte("{"+spansKey+":"), b.ResourceSpans, []byte("}\n"))
	}
	w.setAside(spans)
	out := json.NewEncoder(w.dst) // what was decoded can be encoded, and an error of dst sticks
	out.SetEscapeHTML(false)
	for _, resource := range b.ResourceLogs {
		for _, scope := range resource.ScopeLogs {
			for _, record := range scope.LogRecords {
				if name, spelled := record.SeverityNumber.(string); spelled {
					record.SeverityNumber = strings.TrimPrefix(name, "SEVERITY_NUMBER_")
				}
				record.Resource, record.Scope = resource.Resource.Attributes, scope.Scope.Name
				_ = out.Encode(record)
			}
		}
	}
	for _, stream := range b.Data.Result {
		for _, entry := range stream.Values {
			if len(entry) >= 2 {
				_ = out.Encode(map[string]any{"timestamp": entry[0], "line": entry[1], "labels": stream.Stream})
			}
		}
	}
	return true
}
