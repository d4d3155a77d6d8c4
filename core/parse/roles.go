package parse

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// role is a row of the table of roles.
type role uint8

// The roles before instanceRole are read from every line. The others are read
// when a method of the Record asks for them.
const (
	timeRole role = iota
	messageRole
	serviceRole
	levelRole
	traceRole
	stackRole
	errorRole
	instanceRole
	versionRole
	routeRole
	statusRole
	durationRole
	spanRole
	methodRole
	targetRole
	streamRole
	roleCount

	eagerRoles = instanceRole
)

// roles lists the fields that are known to play each role, best first. The first is
// the convention. Spellings that differ only in letter case or in the separators
// "._-" and an inner "@" are one name. A name that ends in "?" is vague: it plays the
// role in some layouts and is an ordinary attribute in others, so it counts only in a
// file whose records mostly have it, or, for the message, where nothing else would do.
var roles = [roleCount]struct {
	name logs.Role
	// internal roles serve the others and cannot be asked for by name.
	internal bool
	fields   string
}{
	timeRole: {name: logs.RoleTimestamp, fields: `@timestamp timestamp time ts @t @time datetime date? asctime created_at?
		event.timestamp event.time __REALTIME_TIMESTAMP timeUnixNano timeMillis instant.epochSecond timestamp.seconds timestampSeconds t.$date t?
		time_iso8601 time_local start_time? started_at? log_time StartUTC EdgeStartTimestamp TimeGenerated TimeCreated requestReceivedTimestamp record.time.timestamp
		eventTimestamp time_stamp unix_time date_time logged_at _time _timestamp dt? created? millis? observedTimestamp observedTime observedTimeUnixNano receiveTimestamp`},
	messageRole: {name: logs.RoleMessage, fields: `message msg @m @message short_message log_processed.message log_processed.msg record.message
		log text? event.message body.text body.structured.message body.stringValue body.message body?
		textPayload jsonPayload.message jsonPayload.msg protoPayload.status.message fields.message
		RenderedMessage formattedMessage log_message _msg @mt messageTemplate event? line? content? _raw error.message error?`},
	serviceRole: {name: logs.RoleService, fields: `service.name service resource.attributes.service.name resource.service.name
		app application app_name application_name fields.service fields.application
		log_processed.service jsonPayload.service Properties.Application dd.service serviceContext.service labels.service_name labels.service labels.app
		kubernetes.container_name kubernetes.labels.app kubernetes.labels.app.kubernetes.io/name
		resource.labels.service_name resource.labels.container_name attrs.service attrs.tag
		container.name labels.container SYSLOG_IDENTIFIER _SYSTEMD_UNIT program @log_group labels.job
		component? process.name name? source?`},
	levelRole: {name: logs.RoleLevel, fields: `log.level level_name level severity_text severity log_processed.level jsonPayload.level
		lvl @l @level event.severity fields.level error_severity record.level.name LevelDisplayName labels.level labels.detected_level
		log.syslog.severity.code severity_number level_value levelno priority? s?`},
	traceRole: {name: logs.RoleTraceID, fields: `trace.id @tr trace logging.googleapis.com/trace dd.trace_id otelTraceID x-b3-traceid traceparent
		request.id req.id http.request.id correlation.id x-request-id http_x_request_id x-correlation-id rid corr.id aws_request_id`},
	stackRole: {name: logs.RoleStack, fields: `error.stack_trace stack_trace exception.stacktrace @x err.stack error.stack stack exc_info traceback
		exceptions.StackTraceString thrown.extendedStackTrace backtrace errorVerbose exception full_message`},
	errorRole: {name: logs.RoleError, fields: `error.message err.message exception.message thrown.message error.msg error err err.msg
		exception.exception_message exc_message cause exception`},
	instanceRole: {name: logs.RoleInstance, fields: `kubernetes.pod.name k8s.pod.name pod.name pod service.instance.id service.node.name instance
		host.name host.hostname host _HOSTNAME MachineName node.name @log_stream logStreamName container.id`},
	versionRole: {name: logs.RoleVersion, fields: `service.version app.version application.version dd.version serviceContext.version
		kubernetes.labels.app.kubernetes.io/version kubernetes.labels.version version release build.version git.sha git.commit`},
	routeRole: {name: logs.RoleRoute, fields: `http.route route route.path route.pattern url.template path.template endpoint`},
	statusRole: {name: logs.RoleStatus, fields: `http.response.status_code http.status_code status status_code http.status httpStatusCode response.status response.status_code
		res.statusCode res.status response_code httpRequest.status DownstreamStatus elb_status_code EdgeResponseStatus sc-status responseStatus.code response`},
	durationRole: {name: logs.RoleDuration, fields: `event.duration duration duration_ms duration_millis duration_us duration_micros duration_ns duration_nanos
		duration_s duration_sec duration_secs duration_seconds request_time request_time_ms request_duration request_duration_ms rt
		response_time response_time_ms latency_human latency latency_ms latency_us latency_ns latency_seconds httpRequest.latency latencies.request
		elapsed elapsed_ms elapsed_time elapsed_time_ms elapsed_millis ElapsedMilliseconds elapsed_seconds took took_ms time_ms time_taken time_taken_ms
		dur dur_ms total_time total_time_ms execution_time execution_time_ms exec_time_ms processing_time_ms grpc.time_ms query_time
		target_processing_time upstream_response_time`},
	spanRole: {name: logs.RoleSpanID, fields: `span.id @sp logging.googleapis.com/spanId dd.span_id otelSpanID x-b3-spanid`},
	methodRole: {name: "method", internal: true, fields: `method request.method req.method http.request.method http.method httpRequest.requestMethod
		ClientRequestMethod cs-method verb`},
	targetRole: {name: "path", internal: true, fields: `request path uri request_uri url url.path url.original url.full http.url http.path http.target
		request.path request.url req.url req.path httpRequest.requestUrl ClientRequestURI ClientRequestPath cs-uri-stem cs-uri`},
	streamRole: {name: "stream", internal: true, fields: `stream log.iostream`},
}

// containers are the objects in which libraries and shippers put an application's own fields.
// A field inside one plays the roles from traceRole on as it would outside, after those outside.
var containers = []string{
	"log_processed.", "jsonPayload.", "fields.", "attributes.", "log.attributes.", "resource.attributes.", "resource.labels.", "resource.",
	"Properties.", "properties.", "State.", "mdc.", "contextMap.", "context.", "extra.", "record.extra.", "labels.", "attr.", "span.", "json.", "body.",
}

// aptitude says how well a field suits each role: 0 for not at all, and then the lower the better.
type aptitude struct {
	rank [roleCount]uint16
	// vague has a bit for each role for which the name is vague.
	vague uint32
}

// knownFields finds a field by its normal name.
var knownFields = sync.OnceValue(func() map[string]aptitude {
	known := map[string]aptitude{}
	for role := range roleCount {
		for i, field := range strings.Fields(roles[role].fields) {
			name, vague := strings.CutSuffix(field, "?")
			a := known[normalName(name)]
			if a.rank[role] = cmp.Or(a.rank[role], uint16(i+1)); vague {
				a.vague |= 1 << role
			}
			known[normalName(name)] = a
		}
	}
	return known
})

// normalName drops letter case and the separators that shippers put for a dot, or people in a column's title.
// A leading mark counts: "@t" is not "t", and journald's "_PID" is not "pid".
func normalName(name string) string { return string(appendNormal(make([]byte, 0, maxKey), name)) }

func appendNormal(normal []byte, name string) []byte {
	for i := range len(name) {
		if i == 0 || ascii.IsAlnum(name[i]) || strings.IndexByte("._-@ ()[]", name[i]) < 0 {
			normal = append(normal, ascii.Lower(name[i]))
		}
	}
	return normal
}

func aptitudeOf(path string) aptitude {
	const inContainer = 1000
	a := knownFields()[normalName(path)]
	if path != strings.ToLower(path) { // a capital marks a column or a system's own field: journald's PRIORITY
		a.vague = 0
	}
	for _, container := range containers {
		if inner, found := strings.CutPrefix(path, container); found {
			for role, rank := range knownFields()[normalName(inner)].rank {
				if rank > 0 && a.rank[role] == 0 && role >= int(traceRole) {
					a.rank[role] = rank + inContainer
				}
			}
		}
	}
	return a
}

func roleNamed(name logs.Role) (role, bool) {
	for role := range roleCount {
		if roles[role].name == name {
			return role, true
		}
	}
	return 0, false
}

// Candidates lists the fields that are known to play a role, best first. The first is the convention.
func Candidates(name logs.Role) []string {
	role, known := roleNamed(name)
	if !known {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(roles[role].fields, "?", ""))
}

// FieldsFor picks the fields that are known to play a role, best first.
func FieldsFor(name logs.Role, fields []string) []string {
	role, known := roleNamed(name)
	if !known {
		return nil
	}
	var found []string
	for _, field := range fields {
		if aptitudeOf(field).rank[role] > 0 {
			found = append(found, field)
		}
	}
	listed := Candidates(name)
	rank := func(field string) int {
		if slices.Contains(listed, field) { // of two spellings, the listed one
			return 2 * int(aptitudeOf(field).rank[role])
		}
		return 2*int(aptitudeOf(field).rank[role]) + 1
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	return found
}

// Bind gives each of logs.Roles its field: the profile's, else the best known one among
// the dotted paths of a source's leaves, else the convention. Fits may turn a
// field down, say for its type; nil accepts all.
func Bind(profile logs.Profile, fields []string, fits func(role logs.Role, field string) bool) logs.Bindings {
	bindings := make(logs.Bindings, len(logs.Roles))
	for _, role := range logs.Roles {
		known := FieldsFor(role, fields)
		at := slices.IndexFunc(known, func(field string) bool { return fits == nil || fits(role, field) })
		switch {
		case profile[role] != "":
			bindings[role] = logs.Binding{Name: profile[role], Origin: logs.FromProfile}
		case at >= 0:
			bindings[role] = logs.Binding{Name: known[at], Origin: logs.Detected}
		default:
			bindings[role] = logs.Binding{Name: Candidates(role)[0], Origin: logs.ByConvention}
		}
	}
	return bindings
}

// carriers are the message fields in which a shipper puts an application's whole line.
var carriers = []string{"log", "@message", "MESSAGE", "textPayload", "line", "_raw"}

// Carries reports a message field in which a shipper puts an application's whole line.
func Carries(field string) bool { return slices.Contains(carriers, field) }
