// Package spans reads the spans of traces as stores and tracers write them:
// as documents of an index, as lines of a file, or as one large JSON value.
package spans

import "slices"

// Layout says where one writer keeps the parts of a span. Fields are named by
// their dotted paths, so nested and flattened documents read alike.
type Layout struct {
	// Name is for people.
	Name string
	// Index is the pattern of the indices that the writer makes by default; empty for file formats.
	Index string
	// TraceField and StartField are the fields to query by trace id and by time.
	TraceField, StartField string

	// marks are the fields by which the layout is known: one of each group must be there.
	marks [][]string
	// fields lists the paths of each part, the preferred first.
	fields map[part][]string
	// attributes are the prefixes under which the names of attributeNames are found.
	attributes []string
	// wrappers are the keys that lead from the top of a file to its list of batches.
	wrappers []string
	batch    batchKind
}

// part is a piece of a span as it is written.
type part uint8

const (
	noPart part = iota
	traceID
	spanID
	parentID
	service
	instance
	version
	name
	kind
	startText // RFC 3339, or epoch milliseconds as a date field takes them
	startMicros
	startNanos
	endText
	endNanos
	durationMicros
	durationNanos
	statusCode
	errorFlag // "true" on a failed span
	errorTag  // present on a failed span, and holds the message
	errorText
	errorType
	method
	httpRoute
	httpTarget
	httpStatus
	peer
	processID
	references
	parts
)

// batchKind says how a format groups spans that share a service.
type batchKind uint8

const (
	single batchKind = iota
	otlpResource
	jaegerTrace
)

// Layouts lists every layout. The first whose marks fit is taken.
var Layouts = []*Layout{
	{
		Name: "Data Prepper", Index: "otel-v1-apm-span-*", TraceField: "traceId", StartField: "startTime",
		marks:      [][]string{{"traceId"}, {"spanId"}, {"startTime"}, {"durationInNanos"}},
		fields:     openSearchFields,
		attributes: openSearchAttributes,
	},
	{
		Name: "OpenTelemetry Collector", Index: "ss4o_traces-*", TraceField: "traceId", StartField: "startTime",
		marks:      [][]string{{"traceId"}, {"spanId"}, {"startTime"}, {"endTime"}, {"name"}},
		fields:     openSearchFields,
		attributes: openSearchAttributes,
	},
	{
		Name: "Jaeger", Index: "jaeger-span-*", TraceField: "traceID", StartField: "startTimeMillis",
		marks:      [][]string{{"traceID"}, {"spanID"}, {"operationName"}, {"duration"}},
		fields:     jaegerFields,
		attributes: jaegerAttributes,
	},
	{
		Name: "Elastic APM", Index: "traces-apm*", TraceField: "trace.id", StartField: "@timestamp",
		marks: [][]string{{"trace.id"}, {"processor.event"}, {"transaction.duration.us", "span.duration.us"}},
		// A span also carries the id and name of its transaction, so its own come first.
		fields: map[part][]string{
			traceID: {"trace.id"}, spanID: {"span.id", "transaction.id"}, parentID: {"parent.id"},
			name: {"span.name", "transaction.name"}, kind: {"processor.event"},
			startMicros: {"timestamp.us"}, startText: {"@timestamp"},
			durationMicros: {"span.duration.us", "transaction.duration.us"}, statusCode: {"event.outcome"},
			instance: {"kubernetes.pod.name", "service.node.name"}, peer: {"service.target.name", "span.destination.service.resource"},
		},
		attributes: []string{""},
	},
	{
		Name: "Elastic OpenTelemetry", Index: "traces-*.otel-*", TraceField: "trace_id", StartField: "@timestamp",
		marks: [][]string{{"trace_id"}, {"span_id"}, {"@timestamp"}, {"duration"}, {"name"}, {"kind"}},
		fields: map[part][]string{
			traceID: {"trace_id"}, spanID: {"span_id"}, parentID: {"parent_span_id"}, name: {"name"}, kind: {"kind"},
			startText: {"@timestamp"}, durationNanos: {"duration"}, statusCode: {"status.code"}, errorText: {"status.message"},
		},
		attributes: []string{"resource.attributes.", "attributes."},
	},
	{
		Name:  "OTLP/JSON",
		marks: [][]string{{"resourceSpans", "result.resourceSpans", "batches.scopeSpans", "batches.instrumentationLibrarySpans"}},
		fields: map[part][]string{
			traceID: {"traceId"}, spanID: {"spanId"}, parentID: {"parentSpanId"}, name: {"name"}, kind: {"kind"},
			startNanos: {"startTimeUnixNano"}, endNanos: {"endTimeUnixNano"}, statusCode: {"status.code"}, errorText: {"status.message"},
		},
		attributes: []string{"attributes.", "events.attributes."},
		// Jaeger's API puts the export under "result", and Tempo calls its list "batches".
		wrappers: []string{"resourceSpans", "result", "batches"}, batch: otlpResource,
	},
	{
		Name: "Jaeger JSON", marks: [][]string{{"data.spans.spanID"}},
		fields: jaegerFields, attributes: jaegerAttributes, wrappers: []string{"data"}, batch: jaegerTrace,
	},
	{
		Name: "Jaeger JSON", marks: [][]string{{"spans.spanID"}, {"spans.operationName"}},
		fields: jaegerFields, attributes: jaegerAttributes, batch: jaegerTrace,
	},
	{
		Name:  "Zipkin",
		marks: [][]string{{"traceId"}, {"id"}, {"localEndpoint.serviceName"}},
		fields: map[part][]string{
			traceID: {"traceId"}, spanID: {"id"}, parentID: {"parentId"}, name: {"name"}, kind: {"kind"},
			service: {"localEndpoint.serviceName"}, peer: {"remoteEndpoint.serviceName"},
			startMicros: {"timestamp"}, durationMicros: {"duration"}, errorTag: {"tags.error"},
		},
		attributes: []string{"tags."},
	},
}

// Data Prepper and the collector's exporter share index templates, so each reads the other's fields too.
var (
	openSearchFields = map[part][]string{
		traceID: {"traceId"}, spanID: {"spanId"}, parentID: {"parentSpanId"}, service: {"serviceName"}, name: {"name"}, kind: {"kind"},
		startText: {"startTime"}, endText: {"endTime"}, durationNanos: {"durationInNanos"},
		statusCode: {"status.code"}, errorText: {"status.message"},
	}
	openSearchAttributes = []string{"span.attributes.", "resource.attributes.", "resource.", "attributes.", "events.attributes."}

	jaegerFields = map[part][]string{
		traceID: {"traceID"}, spanID: {"spanID"}, parentID: {"parentSpanID"}, references: {"references"},
		service: {"process.serviceName", "serviceName"}, processID: {"processID"}, name: {"operationName"},
		startMicros: {"startTime"}, durationMicros: {"duration"},
		kind: {"tags.span.kind", "tag.span@kind"}, errorFlag: {"tags.error", "tag.error"},
	}
	jaegerAttributes = []string{"tags.", "tag.", "process.tags.", "process.tag.", "logs.fields."}
)

// attributeNames lists OpenTelemetry's names, present and past, the preferred
// first. They give way to a layout's own fields.
var attributeNames = map[part][]string{
	service:    {"service.name"},
	instance:   {"k8s.pod.name", "service.instance.id", "host.name", "hostname"},
	version:    {"service.version"},
	statusCode: {"otel.status_code"},
	errorText:  {"otel.status_description", "exception.message", "error.message", "error.object"},
	errorType:  {"exception.type", "error.kind", "error.type"},
	method:     {"http.request.method", "http.method"},
	httpRoute:  {"http.route"},
	httpTarget: {"url.path", "http.target", "http.path", "url.full", "http.url"},
	httpStatus: {"http.response.status_code", "http.status_code"},
	peer:       {"peer.service", "db.system.name", "db.system", "messaging.system", "server.address", "net.peer.name"},
}

// logFields are where a log line keeps its text. No span has them.
var logFields = []string{"message", "msg", "body", "body.text", "log"}

// ForFields gives the layout of an index or a document from the dotted names
// of its fields, or nil if it does not hold spans. Log lines that carry a span
// id, or a duration as well, have none.
func ForFields(has func(field string) bool) *Layout {
	if slices.ContainsFunc(logFields, has) {
		return nil
	}
	for _, layout := range Layouts {
		lacks := func(group []string) bool { return !slices.ContainsFunc(group, has) }
		if !slices.ContainsFunc(layout.marks, lacks) {
			return layout
		}
	}
	return nil
}

// MarkFields lists the fields that ForFields needs to know of to recognise an
// index, and those that queries use.
func MarkFields() []string {
	fields := slices.Clone(logFields)
	for _, layout := range Layouts {
		if layout.Index != "" {
			fields = append(append(fields, slices.Concat(layout.marks...)...), layout.TraceField, layout.StartField)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
