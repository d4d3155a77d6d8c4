package parse

import (
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestBindKnowsTheShippers(t *testing.T) {
	// The first five fields play Roles in order ("-" for none); the rest are decoys.
	for shipper, paths := range map[string]string{
		"ECS":          "@timestamp message service.name log.level trace.id error.message host.name log.logger",
		"almost ECS":   "@timestamp message - level -",
		"Fluent Bit":   "@timestamp log kubernetes.container_name level trace_id time kubernetes.labels.app",
		"OTel":         "@timestamp body.text resource.attributes.service.name severity_text trace_id severity_number",
		"ss4o":         "@timestamp body resource.service.name severity.text traceId observedTimestamp severity.number",
		"Data Prepper": "time body resource.attributes.service@name severityText traceId observedTime",
		"Serilog":      "@t @m - @l @tr @mt",
		"zap":          "ts msg - level - error logger",
		"journald":     "__REALTIME_TIMESTAMP MESSAGE SYSLOG_IDENTIFIER PRIORITY - _SYSTEMD_UNIT",
		"GCP":          "timestamp textPayload resource.labels.service_name severity trace receiveTimestamp",
		"CloudWatch":   "@timestamp @message @log_group - -",
		"Monolog":      "datetime message - level_name - level",
	} {
		fields := strings.Fields(paths)
		bindings := Bind(nil, fields, nil)
		for i, role := range logs.Roles {
			want := logs.Binding{Name: fields[i], Origin: logs.Detected}
			if fields[i] == "-" {
				want = logs.Binding{Name: Candidates(role)[0], Origin: logs.ByConvention}
			}
			if bindings[role] != want {
				t.Errorf("%s, %s: got %v, want %v", shipper, role, bindings[role], want)
			}
		}
	}
}

func TestBindPrefersTheProfileAndHeedsAVeto(t *testing.T) {
	bindings := Bind(logs.Profile{logs.RoleMessage: "what"}, []string{"message", "timestamp", "ts"}, func(_ logs.Role, field string) bool { return field != "timestamp" })
	if got := bindings[logs.RoleMessage]; got != (logs.Binding{Name: "what", Origin: logs.FromProfile}) {
		t.Errorf("message: %v", got)
	}
	if got := bindings[logs.RoleTimestamp]; got != (logs.Binding{Name: "ts", Origin: logs.Detected}) {
		t.Errorf("timestamp: %v", got)
	}
}
