package logs

import "testing"

func TestLevelsOnEveryScale(t *testing.T) {
	for _, c := range []struct {
		field string
		seen  []int64
		value string
		want  Level
	}{
		{"level", nil, "FATAL", Fatal}, {"level", nil, "Error", Error}, {"level", nil, "ERR", Error},
		{"level", nil, "ERROR+2", Error}, {"severity_text", nil, "WARN3", Warn}, {"s", nil, "W", Warn},
		{"level", nil, "loud", ""}, {"level", nil, "", ""},
		{"level", []int64{30, 50}, "50", Error}, {"level", []int64{10, 20}, "20", Debug},
		{"level", []int64{9, 17}, "17", Error}, {"severityNumber", []int64{5}, "5", Debug}, {"severity.number", nil, "0", ""},
		{"PRIORITY", nil, "3", Error}, {"level", []int64{3, 5, 7}, "5", Info}, {"level", []int64{0, 6}, "0", Fatal},
		{"level", []int64{0, 4, 8}, "0", Info}, {"level", []int64{-4, 8}, "8", Error},
		{"level_value", nil, "40000", Error}, {"levelno", nil, "40", Error},
		{"severity", []int64{200, 400}, "400", Warn}, {"level", []int64{200, 400}, "400", Error},
	} {
		if got := ScaleFor(c.field, c.seen).Parse(c.value); got != c.want {
			t.Errorf("%s=%q among %v: got %q, want %q", c.field, c.value, c.seen, got, c.want)
		}
	}
}

func TestRangesInvertLevels(t *testing.T) {
	for _, scale := range []Scale{Syslog, OTel, Pino, Python, Logback, Slog, GCP, Monolog} {
		for _, level := range Levels {
			low, high, ok := scale.Range(level)
			if !ok && level != Trace {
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
	for number, want := range map[int64]Level{50: Error, 20: Debug, 17: Error, 9: Info, 3: Error, 6: Info, 0: Fatal, 400: Error, 13: Warn} {
		if got := ScaleAmong("level", number, seen).Level(number); got != want {
			t.Errorf("%d: got %q, want %q", number, got, want)
		}
	}
}
