package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// Candidates lists the fields that are known to play a role, best first. The
// first is the convention. Spellings that differ only in letter case or in the
// separators "._-" and an inner "@" are one name, and are listed once.
func Candidates(role logs.Role) []string {
	switch role {
	case logs.RoleTimestamp:
		return []string{
			"@timestamp", "timestamp", "time", "ts", "@t", "@time", "datetime", "date", "asctime", "created_at",
			"event.timestamp", "event.time", "__REALTIME_TIMESTAMP", "timeUnixNano", "timeMillis", "t.$date", "t",
			"time_iso8601", "time_local", "start_time", "log_time", "observedTimestamp", "observedTime", "receiveTimestamp",
		}
	case logs.RoleMessage:
		return []string{
			"message", "msg", "@m", "@message", "short_message", "log_processed.message", "log_processed.msg",
			"log", "text", "event.message", "body.text", "body.structured.message", "body.stringValue", "body",
			"textPayload", "jsonPayload.message", "jsonPayload.msg", "protoPayload.status.message", "fields.message",
			"RenderedMessage", "@mt", "messageTemplate", "event", "line", "content", "error.message", "error",
		}
	case logs.RoleService:
		return []string{
			"service.name", "service", "resource.attributes.service.name", "resource.service.name",
			"app", "application", "app_name", "application_name", "fields.service", "fields.application",
			"log_processed.service", "jsonPayload.service", "Properties.Application", "dd.service",
			"kubernetes.container_name", "kubernetes.labels.app", "kubernetes.labels.app.kubernetes.io/name",
			"resource.labels.service_name", "resource.labels.container_name", "attrs.service", "attrs.tag",
			"container.name", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "@log_group",
			"component", "logger", "process.name", "name", "source", "logger_name",
		}
	case logs.RoleLevel:
		return []string{
			"log.level", "level_name", "level", "severity_text", "severity", "log_processed.level", "jsonPayload.level",
			"lvl", "@l", "@level", "event.severity", "fields.level", "error_severity",
			"log.syslog.severity.code", "severity_number", "level_value", "levelno", "priority", "s",
		}
	case logs.RoleTraceID:
		return []string{
			"trace.id", "@tr", "trace", "logging.googleapis.com/trace", "dd.trace_id", "otelTraceID",
			"log_processed.trace_id", "jsonPayload.trace_id", "fields.trace_id", "mdc.trace_id", "contextMap.trace_id",
			"request.id", "req.id", "http.request.id", "correlation.id", "x-request-id",
		}
	case logs.RoleStack:
		return []string{
			"error.stack_trace", "stack_trace", "exception.stacktrace", "attributes.exception.stacktrace",
			"log.attributes.exception.stacktrace", "@x", "err.stack", "error.stack", "stack", "exc_info", "traceback",
			"exceptions.StackTraceString", "exception", "full_message",
		}
	default:
		return nil
	}
}

// Players picks the fields that are known to play a role, best first.
func Players(role logs.Role, fields []string) []string {
	candidates := Candidates(role)
	rank := func(field string) int {
		at := slices.IndexFunc(candidates, func(c string) bool { return sameName(c, field) })
		if at < 0 || candidates[at] == field {
			return 2 * at
		}
		return 2*at + 1
	}
	var players []string
	for _, field := range fields {
		if rank(field) >= 0 {
			players = append(players, field)
		}
	}
	slices.SortFunc(players, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	return players
}

// Bind gives each of Roles its field: the profile's, else the best player among
// the dotted paths of a source's leaves, else the convention. Fits may turn a
// player down, say for its type; nil accepts all.
func Bind(profile logs.Profile, fields []string, fits func(role logs.Role, field string) bool) logs.Bindings {
	bindings := make(logs.Bindings, len(logs.Roles))
	for _, role := range logs.Roles {
		players := Players(role, fields)
		at := slices.IndexFunc(players, func(field string) bool { return fits == nil || fits(role, field) })
		switch {
		case profile[role] != "":
			bindings[role] = logs.Binding{Name: profile[role], Origin: logs.FromProfile}
		case at >= 0:
			bindings[role] = logs.Binding{Name: players[at], Origin: logs.Detected}
		default:
			bindings[role] = logs.Binding{Name: Candidates(role)[0], Origin: logs.ByConvention}
		}
	}
	return bindings
}

// sameName ignores letter case and the separators that shippers put for a dot.
// A leading mark counts: "@t" is not "t", and journald's "_PID" is not "pid".
func sameName(a, b string) bool {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		i, j = skipSeparators(a, i), skipSeparators(b, j)
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if lower(a[i]) != lower(b[j]) {
			return false
		}
	}
}

func skipSeparators(name string, i int) int {
	for i > 0 && i < len(name) && (name[i] == '.' || name[i] == '_' || name[i] == '-' || name[i] == '@') {
		i++
	}
	return i
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
