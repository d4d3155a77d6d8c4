package parse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// Scale is a convention for writing levels as numbers.
type Scale string

// The scales.
const (
	// Unsettled stands for small numbers that could be on several scales. It has no levels.
	Unsettled Scale = "unsettled"
	Syslog    Scale = "syslog"
	OTel      Scale = "OpenTelemetry"
	Pino      Scale = "pino"
	Python    Scale = "Python"
	Logback   Scale = "logback"
	Slog      Scale = "slog"
	GCP       Scale = "Google Cloud"
	Monolog   Scale = "Monolog"
)

// bands gives the inclusive range of numbers for each of Levels. A level that
// the scale lacks has an empty range.
func (s Scale) bands() [6][2]int64 {
	none := [2]int64{1, 0}
	switch s {
	case Syslog:
		return [6][2]int64{none, {7, 7}, {5, 6}, {4, 4}, {3, 3}, {0, 2}}
	case OTel:
		return [6][2]int64{{1, 4}, {5, 8}, {9, 12}, {13, 16}, {17, 20}, {21, 24}}
	case Pino:
		return [6][2]int64{{1, 19}, {20, 29}, {30, 39}, {40, 49}, {50, 59}, {60, 99}}
	case Python:
		return [6][2]int64{{1, 9}, {10, 19}, {20, 29}, {30, 39}, {40, 49}, {50, 99}}
	case Logback:
		return [6][2]int64{{1000, 9999}, {10000, 19999}, {20000, 29999}, {30000, 39999}, {40000, 49999}, {50000, math.MaxInt32}}
	case Slog:
		return [6][2]int64{{-99, -5}, {-4, -1}, {0, 3}, {4, 7}, {8, 11}, {12, 99}}
	case GCP:
		return [6][2]int64{none, {100, 199}, {200, 399}, {400, 499}, {500, 599}, {600, 999}}
	case Monolog:
		return [6][2]int64{none, {100, 199}, {200, 299}, {300, 399}, {400, 499}, {500, 999}}
	default:
		return [6][2]int64{none, none, none, none, none, none}
	}
}

// Level gives the level of a number, and "" for one that is not on the scale.
func (s Scale) Level(number int64) logs.Level {
	for i, band := range s.bands() {
		if band[0] <= number && number <= band[1] {
			return logs.Levels[i]
		}
	}
	return ""
}

// Range gives the numbers, both inclusive, that stand for exactly this level.
func (s Scale) Range(level logs.Level) (low, high int64, ok bool) {
	if level.Rank() == 0 {
		return 0, 0, false
	}
	band := s.bands()[level.Rank()-1]
	return band[0], band[1], band[0] <= band[1]
}

// Parse reads any value of a level field: a number on this scale, a word in any
// letter case, a word with a step ("ERROR+2", "WARN3"), or an initial ("E").
// It gives "" for anything else.
func (s Scale) Parse(value string) logs.Level {
	value = strings.Trim(value, " \t[]<>:")
	if number, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, 64); err == nil {
		return s.Level(number)
	}
	word := strings.TrimRight(value, "+-.0123456789")
	if len(word) == 1 {
		if at := strings.IndexByte("TDIWEF", word[0]); at >= 0 {
			return logs.Levels[at]
		}
	}
	return logs.ParseLevel(word)
}

// ScaleFor picks the scale of a level field by its name where that tells, and
// otherwise by numbers seen in it. The more distinct numbers, the surer.
func ScaleFor(field string, numbers []int64) Scale {
	name := strings.ToLower(field)
	switch {
	case strings.Contains(name, "syslog"), name == "priority":
		return Syslog
	case strings.Contains(name, "severity") && strings.HasSuffix(name, "number"):
		return OTel
	case normalName(name) == "levelvalue":
		return Logback
	case name == "levelno":
		return Python
	case len(numbers) == 0:
		return Syslog
	}
	multiplesOf := func(step int64) bool {
		return !slices.ContainsFunc(numbers, func(n int64) bool { return n%step != 0 })
	}
	switch low, high := slices.Min(numbers), slices.Max(numbers); {
	case high >= 1000:
		return Logback
	case high >= 100 && strings.Contains(name, "severity"):
		return GCP
	case high >= 100:
		return Monolog
	case high > 24, low > 0 && multiplesOf(10):
		return Pino
	case low < 0, high <= 12 && multiplesOf(4):
		return Slog
	case low <= 2 && high <= 5: // 2 is critical in syslog, an error in zap, a warning in zerolog and information in .NET
		return Unsettled
	case high <= 7:
		return Syslog
	default:
		return OTel
	}
}

// ScaleAmong is ScaleFor for one number of a field that several programs may
// write to. Only the numbers that could be on one scale with it have a say.
func ScaleAmong(field string, number int64, seen []int64) Scale {
	syslog := slices.ContainsFunc(seen, func(n int64) bool { return n == 1 || n == 2 || n == 3 || n == 6 || n == 7 })
	tens := slices.ContainsFunc(seen, func(n int64) bool { return n > 24 && n < 100 })
	family := func(n int64) int {
		switch {
		case n >= 1000:
			return 4
		case n >= 100:
			return 3
		case n > 24, tens && (n == 10 || n == 20):
			return 2
		case syslog && n >= 0 && n <= 7:
			return 1
		default:
			return 0
		}
	}
	peers := slices.DeleteFunc(slices.Clone(seen), func(n int64) bool { return family(n) != family(number) })
	return ScaleFor(field, append(peers, number))
}
