package parse

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// Duration is how long the event's work took, or logs.NoDuration. The unit comes from
// the value's suffix, else the field's name or its format, else the habit of the file.
func (r *Record) Duration() time.Duration {
	for l, c := range r.candidates(durationRole) {
		text := r.bytesOf(l, c.index)
		if d, end := durationAt(text, 0); end > 0 {
			return d
		}
		// nginx lists a time for each upstream that it tried.
		if number, end := numberAt(text, 0); end > 0 && (end == len(text) || ascii.HasAt(text, end, ", ") || ascii.HasAt(text, end, " : ")) {
			return scale(number, cmp.Or(c.unit, r.parser.format.durationUnit(l.shape, text)))
		}
	}
	for key, rest := range r.pairs(durationRole) {
		if d, end := durationAt(rest, 0); end > 0 {
			return d
		}
		if number, end := numberAt(rest, 0); end > 0 && !ascii.IsLetter(ascii.At(rest, end)) {
			if unit, known := DurationUnit(string(key)); known {
				return scale(number, unit)
			}
			// In a request's line, as Lograge writes it, that is milliseconds. Only seconds need many decimals.
			if r.Status() != 0 {
				if decimals := end - digitsEnd(rest, 0) - 1; decimals > 3 {
					return scale(number, time.Second)
				}
				return scale(number, time.Millisecond)
			}
		}
	}
	return durationIn(r.headline(), r.mentions().target != nil)
}

// DurationUnit gives the unit of a duration field whose name settles it, as a bare "duration" does not.
func DurationUnit(field string) (time.Duration, bool) {
	name := normalName(field)
	// A lone "s" must be looked for before the name is made normal: "duration_s" would end in "ns".
	bare := strings.TrimRight(field, ")]")
	if last := len(bare) - 1; name == "rt" || ascii.Lower(ascii.At(bare, last)) == 's' && !ascii.IsLetter(ascii.At(bare, last-1)) || strings.HasSuffix(bare, "nS") {
		return time.Second, true
	}
	for _, known := range unitsByName {
		if slices.ContainsFunc(known.endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return known.unit, true
		}
	}
	return 0, false
}

// unitsByName holds the endings of normal names. The smaller units come first, as "milliseconds" ends in "seconds".
var unitsByName = []struct {
	unit    time.Duration
	endings []string
}{
	{time.Nanosecond, []string{"ns", "nanos", "nanoseconds", "eventduration"}},
	{time.Microsecond, []string{"us", "usec", "micros", "microseconds"}},
	{time.Millisecond, []string{"ms", "msec", "millis", "milliseconds", "latenciesrequest"}},
	{time.Second, []string{"sec", "secs", "seconds", "requesttime", "upstreamresponsetime", "targetprocessingtime", "querytime"}},
}

// durationUnit is the unit of a number in a field whose name does not tell. It is the
// same for all lines of a kind, so that a slow request cannot change it.
func (f *Format) durationUnit(sh *shape, number []byte) time.Duration {
	switch {
	case f.wholeUnit > 0:
		return f.wholeUnit
	case slices.Contains(sh.paths, "ts"): // zap writes seconds
		return time.Second
	case f.unsampled && len(sh.paths) > 2 && sh.paths[0] == "time" && sh.paths[1] == "level" && ascii.All(number, ascii.IsDigit): // and slog nanoseconds
		return time.Nanosecond
	default:
		return cmp.Or(f.fractionUnit, time.Millisecond)
	}
}

// learnDurationUnit goes by a sample of such numbers. Whole ones are milliseconds unless they
// are as large as only nanoseconds get. Small ones with many decimals are seconds.
func (f *Format) learnDurationUnit(numbers []float64) {
	if len(numbers) == 0 {
		return
	}
	slices.Sort(numbers)
	median := numbers[len(numbers)/2]
	switch {
	case slices.ContainsFunc(numbers, func(n float64) bool { return n != math.Trunc(n) }):
		if micros := median * 1e3; median < 0.5 && math.Abs(micros-math.Round(micros)) > 1e-6 {
			f.fractionUnit = time.Second
		}
	case median >= 100_000:
		f.wholeUnit = time.Nanosecond
	default:
		f.wholeUnit = time.Millisecond
	}
}

func scale(number float64, unit time.Duration) time.Duration {
	if nanos := math.Round(number * float64(unit)); nanos < math.MaxInt64/2 {
		return time.Duration(nanos)
	}
	return logs.NoDuration
}

// numberEnd gives the end of an unsigned number, or 0 if there is none.
func numberEnd(text []byte, at int) (end int) {
	if end = digitsEnd(text, at); end == at {
		return 0
	}
	for end-at <= 7 && ascii.At(text, end) == ',' && digitsEnd(text, end+1) == end+4 { // 1,234
		end += 4
	}
	if ascii.At(text, end) == '.' && ascii.IsDigit(ascii.At(text, end+1)) {
		end = digitsEnd(text, end+1)
	}
	if sign := ascii.At(text, end+1); ascii.At(text, end)|0x20 == 'e' && (sign == '-' || sign == '+') && ascii.IsDigit(ascii.At(text, end+2)) {
		end = digitsEnd(text, end+2)
	}
	return end
}

func numberAt(text []byte, at int) (number float64, end int) {
	if end = numberEnd(text, at); end == 0 {
		return 0, 0
	}
	digits := text[at:end]
	if bytes.IndexByte(digits, ',') >= 0 {
		digits = bytes.ReplaceAll(digits, []byte(","), nil)
	}
	number, err := strconv.ParseFloat(string(digits), 64)
	if err != nil {
		return 0, 0
	}
	return number, end
}

// durationAt reads "12ms", "1.5 seconds", "1m30s" or .NET's "00:00:01.25". Its end is 0 if there is none.
func durationAt(text []byte, at int) (d time.Duration, end int) {
	if ascii.HasAt(text, at, "00:") && ascii.At(text, at+5) == ':' {
		minutes, _ := numberAt(text, at+3)
		seconds, end := numberAt(text, at+6)
		return scale(minutes*60+seconds, time.Second), end
	}
	for {
		start, digits := at, numberEnd(text, at)
		if digits == 0 {
			return d, end
		}
		spaced := ascii.At(text, digits) == ' '
		if spaced {
			digits++
		}
		at = ascii.Skip(text, digits, func(c byte) bool { return ascii.IsLetter(c) || c >= 0x80 })
		unit := unitNamed(text[digits:at])
		// Alone, "5m" is as likely five million or five megabytes.
		if unit == 0 || at == digits+1 && unit >= time.Minute && end == 0 && !ascii.IsDigit(ascii.At(text, at)) {
			return 0, 0
		}
		number, _ := numberAt(text, start)
		if scale(number, unit) < 0 {
			return 0, 0
		}
		if d, end = d+scale(number, unit), at; spaced || d < 0 {
			return max(d, logs.NoDuration), end
		}
	}
}

func unitNamed(name []byte) time.Duration {
	switch string(name) {
	case "ns", "nsec", "nanos", "nanoseconds":
		return time.Nanosecond
	case "us", "µs", "μs", "usec", "usecs", "micros", "microseconds":
		return time.Microsecond
	case "ms", "MS", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h":
		return time.Hour
	default:
		return 0
	}
}

// durationIn finds the time that something took in a sentence: the first that a word such as
// "took" announces, else the first in a request's line or in brackets. It passes over
// settings and plans, as in "timeout of 5s" and "retrying in 2s".
func durationIn(text []byte, isRequest bool) time.Duration {
	found := logs.NoDuration
	for at := 0; at < len(text); at++ {
		if !ascii.IsDigit(text[at]) {
			continue
		}
		start, before := at, ascii.At(text, at-1)
		if at = nameChars.end(text, at); isName(before) || before == '/' {
			continue
		}
		d, end := durationAt(text, start)
		if end == 0 && isRequest && (ascii.HasSuffix(text[:start], " time: ") || ascii.HasSuffix(text[:start], " time=")) {
			if seconds, end := numberAt(text, start); end > digitsEnd(text, start) { // Python's servers give seconds
				return scale(seconds, time.Second)
			}
		}
		if end == 0 || ascii.HasAt(text, end, " ago") || ascii.At(text, end) == '/' {
			continue
		}
		switch announced, planned := wordsBefore(text, start); {
		case planned:
		case announced:
			return d
		case ascii.HasAt(text, start, "00:"): // unannounced, that is a time of day
		case found == logs.NoDuration && (isRequest || before == '(' || before == '['):
			found = d
		}
		at = max(at, end-1)
	}
	return found
}

// wordsBefore judges a duration by the words before it in its clause.
func wordsBefore(text []byte, end int) (announced, planned bool) {
	for count := 0; count < 4 && end > 0; count++ {
		wordEnd := ascii.SkipBack(text, end, func(c byte) bool { return !ascii.IsLetter(c) })
		if bytes.ContainsAny(text[wordEnd:end], ",;") {
			break
		}
		end = ascii.SkipBack(text, wordEnd, ascii.IsLetter)
		var lower [16]byte
		word := lower[:copy(lower[:], text[end:wordEnd])]
		for i, c := range word {
			word[i] = ascii.Lower(c)
		}
		switch string(word) {
		case "took", "taking", "duration", "elapsed", "latency", "spent", "cost", "total", "held", "waited", "lasted", "lifetime":
			return true, false
		case "in", "after", "time":
			announced = announced || count == 0
		case "retry", "retrying", "again", "next", "every", "will", "sleep", "sleeping", "expires", "expire", "expiring", "reconnecting", "restarting", "scheduled", "scheduling", "changes":
			return false, true
		case "timeout", "interval", "ttl", "backoff", "delay", "limit", "threshold", "max", "within", "age", "deadline":
			if !announced {
				return false, true
			}
		}
	}
	return announced, false
}
