package mapping

import (
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestTheHashOfPatternTextIsNotTheMessage(t *testing.T) {
	message := Of(map[string]string{"@timestamp": "date", "message": "pattern_text", "message.template_id": "keyword"}).Message()
	if message.Words != "message" || message.Whole != "" || message.Phrases {
		t.Errorf("the message is %+v", message)
	}
}

func TestARoleIsServedByAFieldThatHoldsItsValue(t *testing.T) {
	for _, c := range []struct {
		field, mapped, role, want string
		unit                      time.Duration
	}{
		{"request_time", "float", "durationMs", "request_time", time.Second},
		{"request_time", "keyword", "durationMs", "", 0},
		{"duration", "long", "durationMs", "", 0}, // its unit depends on the writer
		{"kubernetes.pod_name", "keyword", "instance", "kubernetes.pod_name", 0},
		{"status", "long", "role.status", "status", 0},
		{"host.name", "keyword", "role.instance", "host.name", 0},
		{"route", "keyword", "route", "route", 0},
		{"route", "keyword", "role.route", "", 0},
		{"http.route", "keyword", "route", "", 0}, // it lacks the method
	} {
		if got := Of(map[string]string{"message": "text", c.field: c.mapped}, c.role).Field(c.role); got.Group != c.want || got.Unit != c.unit {
			t.Errorf("%s as %s gives %+v", c.field, c.mapped, got)
		}
	}
}

func TestCovers(t *testing.T) {
	hours := func(from, to int64) logs.Range {
		return logs.Range{From: time.Unix(from*3600, 0), To: time.Unix(to*3600, 0)}
	}
	known := []logs.Range{hours(2, 3), hours(1, 2)}
	for period, want := range map[logs.Range]bool{hours(1, 3): true, hours(2, 4): false, {From: known[0].From}: false, {To: known[0].To}: false} {
		if Covers(known, []logs.Range{period}) != want || !Covers(nil, []logs.Range{period}) {
			t.Errorf("%v is covered: %v", period, !want)
		}
	}
}
