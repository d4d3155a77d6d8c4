package parse

import (
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestLevelsOnEveryScale(t *testing.T) {
	for _, c := range []struct {
		field string
		seen  []int64
		value string
		want  logs.Level
	}{
		{"level", nil, "FATAL", logs.Fatal}, {"level", nil, "Error", logs.Error}, {"level", nil, "ERR", logs.Error},
		{"level", nil, "ERROR+2", logs.Error}, {"severity_text", nil, "WARN3", logs.Warn}, {"s", nil, "W", logs.Warn},
		{"level", nil, "loud", ""}, {"level", nil, "", ""},
		{"level", []int64{30, 50}, "50", logs.Error}, {"level", []int64{10, 20}, "20", logs.Debug},
		{"level", []int64{9, 17}, "17", logs.Error}, {"severityNumber", []int64{5}, "5", logs.Debug}, {"severity.number", nil, "0", ""},
		{"PRIORITY", nil, "3", logs.Error}, {"level", []int64{3, 5, 7}, "5", logs.Info}, {"level", []int64{0, 6}, "0", logs.Fatal},
		{"level", []int64{0, 4, 8}, "0", logs.Info}, {"level", []int64{-4, 8}, "8", logs.Error},
		{"level_value", nil, "40000", logs.Error}, {"levelno", nil, "40", logs.Error},
		{"severity", []int64{200, 400}, "400", logs.Warn}, {"level", []int64{200, 400}, "400", logs.Error},
	} {
		if got := ScaleFor(c.field, c.seen).Parse(c.value); got != c.want {
			t.Errorf("%s=%q among %v: got %q, want %q", c.field, c.value, c.seen, got, c.want)
		}
	}
}

func TestRangesInvertLevels(t *testing.T) {
	for _, scale := range []Scale{Syslog, OTel, Pino, Python, Logback, Slog, GCP, Monolog} {
		for _, level := range logs.Levels {
			low, high, ok := scale.Range(level)
			if !ok && level != logs.Trace {
				t.Errorf("%s lacks %s", scale, level)
			}
			if ok && (scale.Level(low) != level || scale.Level(high) != level || scale.Level(low-1) == level || scale.Level(high+1) == level) {
				t.Errorf("%s: %d to %d is not exactly %s", scale, low, high, level)
			}
		}
	}
}

func TestScalesMixedInOneField(t *testing.T) {
	seen := []int64{50, 20, 17, 9, 3, 6, 400}
	for number, want := range map[int64]logs.Level{50: logs.Error, 20: logs.Debug, 17: logs.Error, 9: logs.Info, 3: logs.Error, 6: logs.Info, 0: logs.Fatal, 400: logs.Error, 13: logs.Warn} {
		if got := ScaleAmong("level", number, seen).Level(number); got != want {
			t.Errorf("%d: got %q, want %q", number, got, want)
		}
	}
}
