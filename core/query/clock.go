package query

import (
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// MaxWindow is the longest window of a source that needs one.
const MaxWindow = 31 * day

// Clock reads the times of one call against one present.
type Clock struct {
	Now time.Time
	// Zone is that of times which state none, and of rounding to a day.
	Zone *time.Location
}

// FormatTime writes an instant so that a scope reads it back exactly, and the zero time as "".
func FormatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// Window reads a scope's times. For a source that needs a range it closes the
// open ends, so that the window is as long as preset where the scope does not say.
func (c Clock) Window(scope Scope, traits logs.Traits, preset time.Duration) (logs.Range, error) {
	r, err := c.Range("", scope.From, scope.To)
	if err != nil || !traits.NeedsRange {
		return r, err
	}
	return c.Bound("", r, preset)
}

// Range reads the ends of a range, either of which may be empty. Prefix
// completes the names of the two parameters.
func (c Clock) Range(prefix, from, to string) (r logs.Range, err error) {
	if r.From, err = c.Time(prefix+"from", from); err != nil {
		return r, err
	}
	if r.To, err = c.Time(prefix+"to", to); err != nil {
		return r, err
	}
	return r, checkOrder(prefix, r)
}

func checkOrder(prefix string, r logs.Range) error {
	if r.Bounded() && !r.From.Before(r.To) {
		return fault.Invalid("%sfrom (%s) is not before %sto (%s)", prefix, FormatTime(r.From), prefix, FormatTime(r.To)).
			WithHint("From is inclusive, and to is exclusive and defaults to now. A length of time such as 15m means that long ago.")
	}
	return nil
}

// Bound closes the open ends of a cluster's range and holds it to the limit.
func (c Clock) Bound(prefix string, r logs.Range, window time.Duration) (logs.Range, error) {
	if r.To.IsZero() {
		r.To = c.Now
	}
	if r.From.IsZero() {
		r.From = r.To.Add(-window)
	}
	if r.Length() > MaxWindow {
		return r, fault.Invalid("%sfrom (%s) is more than %d days before %sto (%s)", prefix, FormatTime(r.From), MaxWindow/day, prefix, FormatTime(r.To)).
			WithHint("That is the longest window on a cluster. Give both ends, closer together.")
	}
	return r, checkOrder(prefix, r)
}

// Time gives the instant that a parameter names, and the zero time for "".
func (c Clock) Time(name, text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	at, ok := c.relative(text)
	if !ok {
		at, ok = c.absolute(text)
	}
	// Providers count in nanoseconds since 1970, which end in 2262.
	if !ok || at.Unix() < 0 || at.Year() >= 2200 {
		return time.Time{}, fault.Invalid("%s %q is not a time", name, fault.Echo(text)).
			WithHint("Write now-15m, 2h, now-1d/d, 2026-03-10T10:15:00Z, '2026-03-10 10:15', 10:15, or epoch seconds or milliseconds.")
	}
	return at.UTC(), nil
}

// relative reads now, today and yesterday, each with offsets and a rounding
// (now-1d/d), and a bare length of time, which lies in the past (15m, -15m, 2 hours ago).
func (c Clock) relative(text string) (time.Time, bool) {
	text = strings.TrimSuffix(strings.Join(strings.Fields(text), ""), "ago")
	for word, math := range map[string]string{"now": "", "today": "/d", "yesterday": "-1d/d"} {
		if len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) {
			return applyMath(c.Now.In(c.Zone), math+text[len(word):])
		}
	}
	return applyMath(c.Now.In(c.Zone), "-"+strings.TrimPrefix(text, "-"))
}

func applyMath(at time.Time, math string) (time.Time, bool) {
	for math != "" {
		end := 1 + strings.IndexAny(math[1:]+"/", "+-/")
		sign, operand := math[0], math[1:end]
		math = math[end:]
		var ok bool
		switch sign {
		case '/':
			at, ok = roundDown(at, operand)
		case '+':
			at, ok = shift(at, operand, 1)
		case '-':
			at, ok = shift(at, operand, -1)
		}
		if !ok {
			return at, false
		}
	}
	return at, true
}

func shift(at time.Time, text string, direction int) (time.Time, bool) {
	by, ok := parseLength(text)
	return at.AddDate(0, direction*by.months, 0).Add(time.Duration(direction) * by.fixed), ok
}

func roundDown(at time.Time, name string) (time.Time, bool) {
	unit, ok := unitNamed(name)
	year, month, date := at.Date()
	switch {
	case unit.months == 12:
		month, date = time.January, 1
	case unit.months == 1:
		date = 1
	case unit.fixed == week:
		date -= (int(at.Weekday()) + 6) % 7
	case unit.fixed != day:
		_, offset := at.Zone()
		east := time.Duration(offset) * time.Second
		return at.Add(east).Truncate(unit.fixed).Add(-east), ok
	}
	return time.Date(year, month, date, 0, 0, 0, 0, at.Location()), ok
}

// absolute reads a time as any log spells it, so that one can be pasted. A date
// that could be read two ways is refused.
func (c Clock) absolute(text string) (time.Time, bool) {
	if _, err := time.Parse("15:04", text); err == nil {
		text = strings.Repeat("0", len("15:04")-len(text)) + text + ":00"
	}
	reader := parse.NewClock(c.Zone, c.Now)
	nanos, ok := reader.Parse([]byte(text))
	return time.Unix(0, nanos), ok && reader.Assumed&parse.AssumedOrder == 0
}
