package investigate

import (
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestExplainEmpty(t *testing.T) {
	calm, plain, timeless := newLogbook(), newLogbook(), newLogbook()
	calm.log(at(10), "api", "info", "Served a page", "host", "web-1")
	calm.log(at(50), "jobs", "info", "Finished a job")
	plain.log(at(10), "", "", "Served a page")
	timeless.log(time.Time{}, "api", "error", "Connection refused")
	where := func(field, value string) logs.Query {
		return logs.Query{Filter: logs.Equals{Field: field, Value: value}}
	}
	for name, c := range map[string]struct {
		logs        *logbook
		query       logs.Query
		code, words string
	}{
		"no errors":          {calm, logs.Query{}, "", ""},
		"none in a service":  {calm, where("service", "api"), "", ""},
		"no such value":      {calm, where("host", "web-2"), "", ""},
		"no such field":      {calm, where("hots", "web-1"), "field_not_found", `"hots"`},
		"no such service":    {calm, where("service", "apu"), "unknown_service", "api, jobs"},
		"nor one of a list":  {calm, logs.Query{Filter: logs.Any{where("service", "apu").Filter, where("service", "job").Filter}}, "unknown_service", `"apu" or "job"`},
		"no levels":          {plain, logs.Query{}, "no_level_field", "level_field"},
		"between the data":   {calm, logs.Query{Range: minutes(20, 30)}, "no_data_in_window", "08:10:00.000Z, and the first one after it is at 2026-04-01T08:50"},
		"after the data":     {calm, where("service", "api").During(minutes(60, 70)), "no_data_in_window", "before it is at 2026-04-01T08:50"},
		"events lack a time": {timeless, logs.Query{Range: minutes(0, 60)}, "no_time", "timestamp_field"},
		"nothing at all":     {newLogbook(), logs.Query{}, "empty_input", "no events"},
	} {
		t.Run(name, func(t *testing.T) {
			warnings := ExplainEmpty(t.Context(), c.logs.provider(t), c.query, logs.Error, logs.Coverage{})
			if c.code == "" && len(warnings) == 0 {
				return
			}
			if len(warnings) != 1 || warnings[0].Code != c.code || !strings.Contains(warnings[0].Message, c.words) {
				t.Errorf("got %v, want %s with %q", warnings, c.code, c.words)
			}
		})
	}
}
